from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from slr_cli.core.estimators import pair_slopes
from tests.helpers import XY, assert_fields, codes, noisy

DATA = noisy()
X, Y, W = DATA.values()


def principal_axis(x, y, ratio):
    """Deming's line is the first principal axis, once y is in units of equal error."""
    across, up = np.linalg.svd(np.column_stack([x - x.mean(), (y - y.mean()) / ratio]))[2][0]
    slope = ratio * up / across
    return slope, y.mean() - slope * x.mean(), y.mean() + slope * (7 - x.mean())


@pytest.mark.parametrize(("flags", "ratio"), [([], 1), (["--x-error", 0.1, "--y-error", 0.5], 5)])
@pytest.mark.parametrize("sign", [1, -1])
def test_deming_and_its_jackknife(slr, flags, ratio, sign):
    slope, intercept, height = principal_axis(X, sign * Y, ratio)
    without_each = [principal_axis(np.delete(X, row), np.delete(sign * Y, row), ratio) for row in range(40)]
    slope_se, intercept_se, height_se = np.sqrt(39 * np.var(without_each, axis=0))
    record = slr.fit({"x": X, "y": sign * Y}, "--method", "deming", "--at", 7, *flags)
    assert_fields(record, {"slope": slope, "intercept": intercept, "slope_se": slope_se, "intercept_se": intercept_se})
    expected = {"bias": height - 7, "predicted_mean_high": height + stats.t.ppf(0.975, 38) * height_se}
    assert_fields(record["predictions"][0], expected)


def test_york_on_pearsons_data(slr):
    """With York's weights; the figures are those of York and others (2004), table II."""
    x_weights, y_weights = [1000, 1000, 500, 800, 200, 80, 60, 20, 1.8, 1], [1, 1.8, 4, 8, 20, 20, 70, 70, 100, 500]
    data = {
        "x": [0, 0.9, 1.8, 2.6, 3.3, 4.4, 5.2, 6.1, 6.5, 7.4],
        "y": [5.9, 5.4, 4.4, 4.6, 3.5, 3.7, 2.8, 2.8, 2.4, 1.5],
    }
    record = slr.fit(data | {"a": x_weights, "b": y_weights}, *XY, "--x-error", "1/sqrt(a)", "--y-error", "1/sqrt(b)")
    expected = {
        "slope": -0.48053,
        "intercept": 5.4799,
        "slope_se": 0.057985,
        "intercept_se": 0.29497,
        "chi_squared": 11.866,
    }
    assert_fields(record, expected | {"method": "york"}, rel=1e-4)


@pytest.mark.parametrize("scale", [3, 0.2])
def test_known_errors_are_not_rescaled(slr, scale):
    errors = scale * W
    (slope, intercept), covariance = np.polyfit(X, Y, 1, w=1 / errors, cov="unscaled")
    statistic, slope_se = (((Y - intercept - slope * X) / errors) ** 2).sum(), covariance[0, 0] ** 0.5
    record = slr.fit(DATA, *XY, "--y-error", f"{scale}*w")
    expected = {"slope_se": slope_se, "slope_low": slope - stats.norm.ppf(0.975) * slope_se, "chi_squared": statistic}
    assert_fields(record, expected | {"chi_squared_p": stats.chi2.sf(statistic, 38) or None, "df": 38}, rel=1e-8)
    assert ("chi_squared" in codes(record)) == (scale < 1)


def test_a_new_reading_has_its_known_error(slr):
    [answer] = slr.fit(DATA, *XY, "--y-error", 3, "--at", X.mean())["predictions"]
    assert answer["predicted_high"] - Y.mean() == pytest.approx(stats.norm.ppf(0.975) * 3 * (1 + 1 / 40) ** 0.5)


def by_all_pairs(x, y):
    points = [(Fraction(str(a)), Fraction(str(b))) for a, b in zip(x, y, strict=True)]
    slopes = [
        (d - b) / (c - a) if c != a else np.inf * (d - b)
        for (a, b), (c, d) in combinations(points, 2)
        if (a, b) != (c, d)
    ]
    slopes = sorted(slope for slope in slopes if slope != -1)
    count, shift, n = len(slopes), sum(slope < -1 for slope in slopes), len(x)
    low_rank = round((count - stats.norm.ppf(0.975) * (n * (n - 1) * (2 * n + 5) / 18) ** 0.5) / 2)
    slope = float(slopes[(count - 1) // 2 + shift] + slopes[count // 2 + shift]) / 2
    low, high = float(slopes[low_rank - 1 + shift]), float(slopes[count - low_rank + shift])
    intercepts = {
        f"intercept{end}": np.median(y - each * x) for end, each in (("", slope), ("_low", high), ("_high", low))
    }
    return {"slope": slope, "slope_low": low, "slope_high": high} | intercepts


@pytest.mark.parametrize("decimals", [0, 1, 4])
@pytest.mark.parametrize(("n", "offset"), [(25, 10), (150, 10), (60, 5000)])
def test_passing_bablok_equals_all_the_pairs(slr, monkeypatch, decimals, n, offset):
    monkeypatch.setattr(pair_slopes, "LEAST_SAMPLE", 100)
    truth, x_noise, y_noise = np.random.default_rng(n).normal(size=(3, n))
    x, y = (offset + 2 * truth + x_noise / 2).round(decimals), (offset + 2.3 * truth + y_noise / 2).round(decimals)
    record, expected = slr.fit({"x": x, "y": y}, "--method", "passing-bablok"), by_all_pairs(x, y)
    assert {name: record[name] for name in expected} == pytest.approx(expected, rel=1e-9, abs=1e-7)


@pytest.mark.parametrize(
    ("data", "flags", "said"),
    [
        ({"x": [1, 2, 3, 4], "y": [1, 2, 2, 1]}, ["--method", "deming"], "no correlation"),
        ({"x": X, "y": -Y}, ["--method", "passing-bablok"], "to rise with"),
        ({"x": ["2024-01-01", "2024-01-02"], "y": [1, 2]}, ["--method", "deming"], "needs a measurement"),
        ({"x": [1, 2, 3], "y": [1, 2, 4], "e": [1, 0, 1]}, [*XY, "--y-error", "e"], "line 3, column 'e'"),
        ({"x": [1, 2, 3], "y": [1, 2, 4], "e": ["1%"] * 3}, [*XY, "--y-error", "e"], "not in the unit"),
    ],
)
def test_degenerate_data(slr, data, flags, said):
    assert said in slr.refusal(data, *flags)


def test_an_iteration_that_does_not_settle(slr, monkeypatch):
    monkeypatch.setattr("slr_cli.core.estimators.york.MOST_ROUNDS", 1)
    assert "does not settle" in slr.refusal(DATA, *XY, "--x-error", "w", "--y-error", 1)


@pytest.mark.parametrize(("name", "is_warned"), [("sd_y", True), ("Sigma", True), ("weight", False), ("used", False)])
def test_errors_given_as_weights(slr, name, is_warned):
    assert ("errors_as_weights" in codes(slr.fit({"x": X, "y": Y, name: W}, "--weights", name))) == is_warned


def test_york_finds_the_least_of_several_minima(slr):
    random, slopes = np.random.default_rng(0), np.tan(np.linspace(-1.57, 1.57, 20_001))[:, np.newaxis]
    x, y, a, b = columns = random.uniform([0, 0, 0.3, 0.3], [8, 8, 3, 3], (300, 4, 4)).round(2).transpose(2, 0, 1)
    table = dict(zip("xyab", columns.reshape(4, -1), strict=True)) | {"g": np.repeat(np.arange(300), 4)}
    records = slr.fits(table, *XY, "--x-error", "a", "--y-error", "b", "--by", "g")
    fitted = [(at, each["chi_squared"]) for at, each in enumerate(records) if each["status"] == "ok"]
    assert len(fitted) > 280
    for at, found in fitted:
        weights, heights = 1 / (b[at] ** 2 + (slopes * a[at]) ** 2), y[at] - slopes * x[at]
        misses = heights - np.average(heights, axis=1, weights=weights, keepdims=True)
        assert found <= (weights * misses**2).sum(axis=1).min() * (1 + 1e-9)


def test_passing_bablok_has_no_interval_for_an_intercept_amid_the_data(slr):
    record = slr.fit({"x": X - 10, "y": Y}, "--method", "passing-bablok")
    assert (record["intercept_low"], record["intercept_high"]) == (None, None)
    assert record["slope_low"] < 2 < record["slope_high"]


def test_under_logarithms_an_intercept_is_a_proportional_bias(slr):
    table = {"x": X, "y": 1.5 * X * (1 + (W - 1.75) / 50)}
    screen = " ".join(slr.screen(table, "--method", "deming", "--log", "xy").out.split())
    assert "intercept 0 lies outside its interval (a proportional bias)" in screen
