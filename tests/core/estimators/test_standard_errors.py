import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from tests.helpers import XY, assert_fields


def wandering(n, seed=3):
    random = np.random.default_rng(seed)
    noise = np.convolve(random.normal(size=n + 3), [1, 0.7, 0.4, 0.2], "valid")
    return {"x": np.arange(n), "y": (5 + 0.01 * np.arange(n) + noise).round(3), "w": random.uniform(1, 3, n).round(2)}


@pytest.mark.parametrize("se", ["hc3", "hac"])
@pytest.mark.parametrize("has_intercept", [True, False])
@pytest.mark.parametrize("n", [5, 100, 400])
def test_sandwich_errors_equal_statsmodels(slr, small_blocks, se, has_intercept, n):
    small_blocks(40 if n < 400 else 512)
    data = wandering(n)
    design = np.column_stack([np.ones(n), data["x"]])[:, 1 - has_intercept :]
    root = np.sqrt(data["w"])
    options = {"maxlags": int(4 * (n / 100) ** (2 / 9)), "use_correction": True} if se == "hac" else None
    fit = sm.OLS(data["y"] * root, design * root[:, None]).fit(cov_type=se.upper(), cov_kwds=options, use_t=True)
    record = slr.fit(data, *XY, "--weights", "w", "--se", se, "--at", 3, *["--no-intercept"] * (not has_intercept))
    assert_fields(record, {"slope_se": fit.bse[-1], "slope_p": fit.pvalues[-1], "slope_low": fit.conf_int()[-1, 0]})
    low, high = fit.get_prediction(design[3]).conf_int()[0]
    assert_fields(record["predictions"][0], {"predicted_mean_low": low, "predicted_mean_high": high})
    assert record["intercept_se"] == (pytest.approx(fit.bse[0]) if has_intercept else None)


def test_a_large_group_does_not_swamp_a_small_one(slr):
    data = wandering(2000)
    both = {
        "g": ["large", "small"] * 2000,
        "x": np.repeat(data["x"], 2),
        "y": np.outer(data["y"], [1e13, 1e-3]).ravel(),
    }
    large, small = slr.fits(both, "--by", "g", "--se", "hac")
    expected = sm.OLS(data["y"], sm.add_constant(data["x"])).fit(
        cov_type="HAC", cov_kwds={"maxlags": 7, "use_correction": True}
    )
    assert (large["slope_se"] / 1e13, small["slope_se"] / 1e-3) == pytest.approx([expected.bse[1]] * 2, rel=1e-9)


def test_ar1_shrinks_the_sample(slr, small_blocks):
    small_blocks()
    data = wandering(200)
    fit = sm.OLS(data["y"], sm.add_constant(data["x"])).fit()
    rho = fit.resid[1:] @ fit.resid[:-1] / fit.ssr
    df = 200 * (1 - rho) / (1 + rho) - 2
    se = fit.bse[1] * np.sqrt(198 / df)
    expected = {"df": df, "slope_se": se, "slope_high": fit.params[1] + stats.t.isf(0.025, df) * se}
    assert_fields(slr.fit(data, *XY, "--se", "ar1"), expected)


def test_ar1_gives_no_inference_when_under_one_degree_of_freedom_is_left(slr):
    record = slr.fit({"x": range(60), "y": np.sin(np.arange(60) / 9).round(4)}, "--se", "ar1")
    assert record["df"] < 1 and record["slope_se"] is None and record["slope_low"] is None


@pytest.mark.parametrize("se", ["hac", "ar1"])
def test_dates_set_the_order_of_time(slr, small_blocks, se):
    small_blocks()
    data = wandering(300)
    shuffle = np.random.default_rng(0).permutation(300)
    shuffled = {
        "x": (np.datetime64("2020-01-01") + np.timedelta64(1, "D") * data["x"])[shuffle],
        "y": data["y"][shuffle],
    }
    assert slr.fit(shuffled, "--se", se)["slope_se"] == pytest.approx(slr.fit(data, *XY, "--se", se)["slope_se"])
