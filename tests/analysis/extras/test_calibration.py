import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

from tests.helpers import ROOT, assert_fields

X = np.repeat([0.0, 1, 2, 5, 10, 50], 3)
Y = (0.02 + 0.1 * X * np.random.default_rng(0).normal(1, 0.04, 18) + np.tile([-0.002, 0, 0.002], 6)).round(4)


@pytest.mark.parametrize(("flags", "power"), [([], 0), (["--weights", "1/x"], 1), (["--weights", "1/x2"], 2)])
def test_limits_and_deviations(slr, flags, power):
    x, y = (X[3:], Y[3:]) if power else (X, Y)
    fitted = sm.WLS(y, sm.add_constant(x), weights=x**-power).fit()
    intercept, slope = fitted.params
    deviations, noise = 100 * ((Y[3:] - intercept) / slope / X[3:] - 1), fitted.scale**0.5 / slope
    record = slr.fit({"x": X, "y": Y}, "--calibration", *flags)
    expected = {"lod": 3.3 * noise, "loq": 10 * noise, "max_deviation_percent": abs(deviations).max()}
    assert_fields(record, expected | {"n": len(x), "n_dropped": 18 - len(x)})
    rows = slr("fit", "data.csv", "--calibration", *flags, "--residuals", "-").rows
    assert [float(row["deviation_percent"]) for row in rows[3:]] == pytest.approx(deviations)
    found, screen = (Y[3:6] - intercept) / slope, slr("fit", "data.csv", "--calibration", *flags).prose
    assert f"{deviations[:3].mean():+.1f}% {100 * found.std(ddof=1) / found.mean():.1f}%" in screen
    assert f"{abs(deviations).sum():.0f}% with 1/x2" in screen or power != 2


def test_the_noise_is_that_of_the_lowest_standard(slr):
    plain, scaled = (slr.fit({"x": X * unit, "y": Y}, "--calibration", "--weights", "1/x2") for unit in (1, 1e-30))
    assert scaled["lod"] == pytest.approx(plain["lod"] * 1e-30, rel=1e-9, abs=0)


def test_blanks_under_weights_need_a_way_on(slr):
    assert "--where" in slr.refusal({"x": X, "y": Y}, "--weights", "1/x")


@pytest.mark.parametrize("count", [1, 3])
def test_an_unknown_read_several_times(slr, count):
    fitted = sm.OLS(Y, sm.add_constant(X)).fit()
    intercept, slope = fitted.params

    def spread(x):
        return (fitted.scale / count + np.array([1, x]) @ fitted.cov_params() @ np.array([1, x])) ** 0.5

    solved = (2 - intercept) / slope
    low = optimize.brentq(lambda x: intercept + slope * x + stats.t.ppf(0.975, 16) * spread(x) - 2, 0, solved)
    record = slr.fit({"x": X, "y": Y}, "--solve", 2, "--replicates", count, "--save", "m.json")
    assert_fields(record["solutions"][0], {"solved_low": low, "solved_se": spread(solved) / slope})
    [row] = slr("predict", "m.json", slr.write("y\n2\n"), "--inverse", "--replicates", count).rows
    assert [float(row["solved_low"]), float(row["solved_se"])] == pytest.approx([low, spread(solved) / slope])


@pytest.mark.parametrize("drift", [-0.01, 0, 0.01])
@pytest.mark.parametrize("power", [0, 1, 2])
def test_a_stable_product_has_a_shelf_life(slr, drift, power):
    x = np.array([3.0, 6, 9, 12, 15, 18])
    y = 100 + drift * x + np.array([0.3, -0.3, 0, 0, -0.3, 0.3])
    fitted = sm.WLS(y, sm.add_constant(x), weights=x**-power).fit()

    def gap(at, column):
        return fitted.get_prediction([1, at], weights=at**-power).summary_frame(0.1)[column].iloc[0] - 95

    flags = ["--weights", ["1/x", "1/x2"][power - 1]] if power else []
    [answer] = slr.fit({"x": x, "y": y}, "--solve", 95, "--level", 0.9, *flags)["solutions"]
    for name, column in ("solved_mean", "mean_ci_lower"), ("solved", "obs_ci_lower"):
        assert_fields(answer, {f"{name}_low": optimize.brentq(gap, 18, 1e4, args=column), f"{name}_high": None})
    assert slr.fit({"x": x, "y": y}, "--solve", 100)["solutions"][0]["solved_mean_low"] is None


def test_blanks_do_not_hide_the_need_for_weights(slr):
    record = slr.fit(ROOT / "sample_data/standards.csv", "--calibration")
    assert ["--weights 1/x" in each["message"] for each in record["warnings"]] == [True]
