import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as formulas
from scipy.signal import lfilter

from tests.helpers import XY, assert_fields, codes

STEPS = {"month": "11D", "quarter": "20D", "weekday": "D", "hour": "5h"}


def series(season, n=150):
    random, dates = np.random.default_rng(1), pd.date_range("2019-03-07", periods=n + 1, freq=STEPS[season])
    frame = pd.DataFrame(
        {
            "x": dates,
            "s": getattr(dates, season.replace("weekday", "day_of_week")),
            "days": (dates - dates[0]) / pd.Timedelta("1D"),
        }
    )
    return frame.assign(
        y=0.01 * frame.days + 3 * np.sin(frame.s) + random.normal(size=n + 1), w=random.uniform(1, 2, n + 1)
    )


@pytest.mark.parametrize("season", STEPS)
@pytest.mark.parametrize(
    ("flags", "covariance"),
    [
        ([], {}),
        (["--weights", "w"], {}),
        (["--se", "hc3"], {"cov_type": "HC3"}),
        (["--se", "hac"], {"cov_type": "HAC", "cov_kwds": {"maxlags": 4, "use_correction": True}}),
    ],
)
def test_equals_a_regression_with_a_factor(slr, small_blocks, season, flags, covariance):
    small_blocks(900)
    frame = series(season)
    known, weights = frame[:-1], frame.w[:-1] if "w" in flags else 1.0
    expected = formulas.wls("y ~ days + C(s, Sum)", known, weights=weights).fit(use_t=True, **covariance)
    shuffled = known[["x", "y", "w"]].sample(frac=1, random_state=0).to_dict("list")
    record = slr.fit(shuffled, *XY, "--season", season, "--at", frame.x.iloc[-1], "--save", "m.json", *flags)
    fields = {"df": expected.df_resid, "r_squared": expected.rsquared, "adj_r_squared": expected.rsquared_adj}
    for name, term in ("slope", "days"), ("intercept", "Intercept"):
        fields |= {name: expected.params[term], f"{name}_se": expected.bse[term]}
    assert_fields(record, fields | {"season": season}, rel=1e-8)
    [ahead] = expected.get_prediction(frame[-1:]).summary_frame().itertuples()
    assert_fields(record["predictions"][0], {"predicted": ahead.mean, "predicted_mean_low": ahead.mean_ci_lower}, 1e-8)
    [asked] = slr("predict", "m.json", "--at", frame.x.iloc[-1], "--format", "json").records
    assert asked["predictions"] == record["predictions"]


def test_rows_follow_their_season(slr):
    frame = series("month")
    expected = formulas.ols("y ~ days + C(s)", frame).fit()
    rows = slr("fit", slr.write(frame[["x", "y"]].to_dict("list")), "--season", "month", "--residuals", "-").rows
    influence = expected.get_influence()
    for name, values in ("predicted", expected.fittedvalues), ("cooks_distance", influence.cooks_distance[0]):
        assert [float(row[name]) for row in rows] == pytest.approx(list(values))


@pytest.mark.parametrize(
    ("x", "said"),
    [
        ([1, 2, 3], "needs dates"),
        (["2024-01-01", "2024-02-01", "2024-03-01"], "second cycle"),
        (["2024-01-01", "2024-01-02", "2025-01-01"], "same month"),
    ],
)
def test_data_without_seasons(slr, x, said):
    assert said in slr.refusal({"x": x, "y": [1, 3, 2]}, "--season", "month")


def share_warned(slr, step, count, noise, runs=200):
    random, dates = np.random.default_rng(0), pd.date_range("2015-01-01", periods=count, freq=step)
    y = np.concatenate([noise(random, dates) + np.arange(count) / count for _ in range(runs)])
    records = slr.fits(
        {"g": np.repeat(np.arange(runs), count), "x": np.tile(dates.date, runs), "y": y.round(4)}, *XY, "--by", "g"
    )
    assert not any({"seasonal", "autocorrelation"} <= set(codes(each)) for each in records)
    return np.mean(["seasonal" in codes(each) for each in records])


def drifting(rho):
    return lambda random, dates: lfilter([1], [1, -rho], random.normal(size=len(dates)))


def test_a_cycle_as_strong_as_the_noise_is_found(slr):
    def cycle(random, dates):
        return np.sqrt(2) * np.sin(np.asarray(dates.month) * np.pi / 6 + random.uniform(0, 7)) + random.normal(
            size=len(dates)
        )

    assert share_warned(slr, "MS", 72, cycle) >= 0.9


@pytest.mark.parametrize(("step", "count"), [("MS", 72), ("MS", 26), ("D", 800)])
@pytest.mark.parametrize("rho", [0, 0.7, 0.95, 1])
def test_drift_is_not_taken_for_a_cycle(slr, step, count, rho):
    assert share_warned(slr, step, count, drifting(rho), runs=100) < 0.1
