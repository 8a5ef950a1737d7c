import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.helpers import XY, codes, exact_line

# F. J. Anscombe, "Graphs in Statistical Analysis", The American Statistician 27 (1973).
X = [10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5]
ANSCOMBE = [
    {"x": X, "y": [8.04, 6.95, 7.58, 8.81, 8.33, 9.96, 7.24, 4.26, 10.84, 4.82, 5.68]},
    {"x": X, "y": [9.14, 8.14, 8.74, 8.77, 9.26, 8.10, 6.13, 3.10, 9.13, 7.26, 4.74]},
    {"x": X, "y": [7.46, 6.77, 12.74, 7.11, 7.81, 8.84, 6.08, 5.39, 8.15, 6.42, 5.73]},
    {"x": [8] * 7 + [19] + [8] * 3, "y": [6.58, 5.76, 7.71, 8.84, 8.47, 7.04, 5.25, 12.5, 5.56, 7.91, 6.89]},
]


def many(slr, x, y):
    """The warning codes of each row of these tables, fitted as groups."""
    groups = np.repeat(range(len(y)), y.shape[1])
    data = {"g": groups, "x": np.broadcast_to(x, y.shape).ravel().round(5), "y": y.ravel().round(5)}
    return [codes(record) for record in slr.fits(data, "--by", "g")]


def test_anscombes_quartet_is_told_apart(slr):
    found = [[(each["code"], each["line"]) for each in slr.fit(data)["warnings"]] for data in ANSCOMBE]
    assert found == [[], [("curvature", None)], [("influential_row", 4)], [("influential_row", 9)]]


def test_an_influential_row_comes_with_the_slope_without_it(slr):
    x, y = (np.delete(values, 2) for values in ANSCOMBE[2].values())
    assert f"{exact_line(x, y)['slope']:.4g}" in slr.fit(ANSCOMBE[2])["warnings"][0]["message"]


@pytest.mark.parametrize(
    ("n", "sets"), [(4, 2000), (5, 2000), (6, 2000), (8, 2000), (12, 1500), (30, 1000), (200, 300), (20_000, 10)]
)
@pytest.mark.parametrize("is_series", [False, True])
def test_clean_data_draws_no_warning_nine_times_in_ten(slr, n, sets, is_series):
    random = np.random.default_rng(n)
    x = np.arange(n) if is_series else random.normal(size=(sets, n))
    assert np.mean([not found for found in many(slr, x, 2 * x + random.normal(size=(sets, n)))]) >= 0.9


def test_millions_of_clean_rows_draw_no_warning(slr):
    quiet = 0
    for seed in range(10):
        x, noise = np.random.default_rng(seed).normal(size=(2, 2_000_000))
        pq.write_table(pa.table({"x": x, "y": 2 * x + noise}), "data.parquet", compression=None, use_dictionary=False)
        quiet += not slr.fit(Path("data.parquet"))["warnings"]
    assert quiet >= 9


def wander(noise):
    return np.apply_along_axis(np.convolve, 1, noise, 0.8 ** np.arange(20), "same")


CAUSES = {
    "outlier": lambda x, noise: noise + 9 * (x == x[100]),
    "influential_row": lambda x, noise: noise + 90 * (x == x[-1]),
    "curvature": lambda x, noise: noise + 30 * x**2,
    "unequal_variance": lambda x, noise: noise * (0.2 + 3 * x),
    "autocorrelation": lambda x, noise: wander(noise),
}


@pytest.mark.parametrize("cause", CAUSES)
def test_one_cause_gives_one_warning(slr, cause):
    x, noise = np.linspace(0, 1, 200), np.random.default_rng(4).normal(size=(100, 200))
    found = many(slr, x, 5 * x + CAUSES[cause](x, noise))
    assert np.mean([each == [cause] for each in found]) >= 0.9


STANDARDS, LEVELS, YEARS = (
    np.array([1, 2, 5, 10, 50, 100, 500, 1000]),
    np.repeat(np.arange(1, 9), 4),
    np.repeat(np.arange(15), 12),
)
SPREAD = np.random.default_rng(0).uniform(1, 10, 200)
DESIGNS = {
    "a wide calibration": (STANDARDS, lambda x, noise: x * (1 + 0.04 * noise), ["unequal_variance"]),
    "the same in triplicate": (np.repeat(STANDARDS, 3), lambda x, noise: x * (1 + 0.04 * noise), ["unequal_variance"]),
    "the same with even noise": (STANDARDS, lambda x, noise: x + noise, []),
    "one wild top standard": (np.arange(1, 11), lambda x, noise: x + 0.3 * noise + 6 * (x == 10), ["influential_row"]),
    "a bend on few rows": (np.arange(1, 11), lambda x, noise: 5 * np.log(x) + 0.2 * noise, ["curvature"]),
    "a bend and a fan": (SPREAD, lambda x, noise: 0.3 * x**2 + 0.4 * x * noise, ["curvature", "unequal_variance"]),
    "a steep bend alone": (SPREAD, lambda x, noise: np.exp(x / 3) + noise, ["curvature"]),
    "clean replicates": (LEVELS, lambda x, noise: x + noise, []),
    "replicates sorted by y": (LEVELS, lambda x, noise: x + np.sort(noise.reshape(-1, 8, 4)).reshape(-1, 32), []),
    "badly made levels": (LEVELS, lambda x, noise: 3 * x + 0.3 * noise + np.roll(noise, 1, 0)[:, x], ["lack_of_fit"]),
    "replicates on a bend": (LEVELS, lambda x, noise: 0.2 * x**2 + 0.5 * noise, ["curvature"]),
    "months under their year": (YEARS, lambda x, noise: x / 10 + wander(noise), ["autocorrelation"]),
}


@pytest.mark.parametrize("design", DESIGNS)
def test_each_cause_is_told_from_the_others_nine_times_in_ten(slr, design):
    x, y_of, expected = DESIGNS[design]
    found = many(slr, x, y_of(x, np.random.default_rng(7).normal(size=(500, len(x)))))
    assert np.mean([each == expected for each in found]) >= 0.9


def test_drifting_series_need_their_dates_in_order(slr):
    x, y = np.random.default_rng(8).normal(size=(2, 200)).cumsum(axis=1).round(3)
    days = np.datetime64("2024-01-01") + np.arange(200)
    assert "autocorrelation" in codes(slr.fit({"day": days, "x": x, "y": y}, *XY))
    assert "autocorrelation" not in codes(
        slr.fit({"day": np.random.default_rng(8).permutation(days), "x": x, "y": y}, *XY)
    )


@pytest.mark.parametrize(
    ("y", "flags"),
    [
        (SPREAD * (1 + 0.1 * np.random.default_rng(1).normal(size=200)), ["--weights", "1/x2"]),
        ((11 - SPREAD) * np.random.default_rng(1).normal(size=200), ["--se", "hc3"]),
    ],
)
def test_a_warning_gives_the_interval_that_its_advice_would(slr, y, flags):
    [warning] = slr.fit({"x": SPREAD, "y": y})["warnings"]
    mended = slr.fit({"x": SPREAD, "y": y}, *flags)
    low, high = re.search(rf"interval is (\S+) to (\S+)\. Use {' '.join(flags)}\.", warning["message"]).groups()
    assert [float(low), float(high)] == pytest.approx([mended["slope_low"], mended["slope_high"]], rel=0.01)


@pytest.mark.parametrize(
    ("y", "advice"),
    [
        (1.5**SPREAD, "--log y."),
        (np.log(SPREAD), "--log x."),
        (SPREAD**3, "--log xy."),
        ((SPREAD - 5) ** 2 - 3, "--where."),
    ],
)
def test_only_a_logarithm_that_straightens_is_offered(slr, y, advice):
    assert slr.fit({"x": SPREAD, "y": y})["warnings"][0]["message"].endswith(advice)


def test_a_far_row_on_the_line_decides_nothing(slr):
    x = np.append(SPREAD, 5000)
    assert codes(slr.fit({"x": x, "y": 2 * x + np.random.default_rng(2).normal(size=201)})) == []


def test_one_step_of_rounding_is_no_outlier(slr):
    x = np.arange(30)
    assert codes(slr.fit({"x": x, "y": (0.3 * x + 0.1 * (x == 12)).round(1)})) == []
    assert codes(slr.fit({"x": x, "y": (0.3 * x + 0.9 * (x == 12)).round(1)})) == ["outlier"]


def test_growth_is_curvature_not_a_wild_last_row(slr):
    assert codes(slr.fit({"x": range(20), "y": (1.2 ** np.arange(20)).round(2)})) == ["curvature"]


def test_a_departure_too_small_to_matter_is_quiet_however_significant(slr):
    random = np.random.default_rng(5)
    x = random.uniform(-1, 1, 100_000).round(4)
    record = slr.fit({"x": x, "y": (x + 0.1 * x**2 + random.normal(size=len(x))).round(4)}, "--diagnose")
    assert record["curvature_p"] < 1e-6 and codes(record) == []


def test_autocorrelation_needs_rows_in_order(slr):
    y = wander(np.random.default_rng(6).normal(size=(1, 200)))[0].round(3)
    assert codes(slr.fit({"x": range(200, 0, -1), "y": y})) == ["autocorrelation"]
    assert codes(slr.fit({"x": range(200), "y": y}, "--se", "ar1")) == []
    assert codes(slr.fit({"x": np.random.default_rng(6).permutation(200), "y": y})) == []
