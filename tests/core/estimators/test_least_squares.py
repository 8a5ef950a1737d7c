from decimal import Decimal

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import FIVE, XY, assert_fields, codes, exact_line, noisy

PAIRS = st.lists(st.tuples(st.integers(-999, 999), st.integers(-999, 999)), min_size=3, max_size=60).filter(
    lambda pairs: all(len(set(values)) > 1 for values in zip(*pairs, strict=True))
)
# Without these, a last row that happens to equal the sums above it, or a lone -999, would be refused.
ALL_ROWS = (*XY, "--keep-total", "--na", "none")


def statsmodels_fields(x, y, weights, has_intercept, level):
    design = sm.add_constant(x) if has_intercept else x[:, None]
    fit = sm.WLS(y, design, weights).fit()
    left_out = [
        y[i] - design[i] @ sm.WLS(*(np.delete(a, i, 0) for a in (y, design, weights))).fit().params
        for i in range(len(x))
    ]
    spread = np.cov(x, y, aweights=weights, ddof=0) * len(x) / (len(x) - 1)
    fields = {
        "df": fit.df_resid,
        "r": spread[0, 1] / np.sqrt(spread[0, 0] * spread[1, 1]),
        "r_squared": fit.rsquared,
        "adj_r_squared": fit.rsquared_adj,
        "residual_se": fit.scale**0.5,
        "mse": np.mean(fit.resid**2),
        "rmse": np.mean(fit.resid**2) ** 0.5,
        "mae": np.mean(abs(fit.resid)),
        "loo_rmse": np.mean(np.square(left_out)) ** 0.5,
        "x_mean": np.average(x, weights=weights),
        "y_mean": np.average(y, weights=weights),
        "x_variance": spread[0, 0],
        "y_variance": spread[1, 1],
        "covariance": spread[0, 1],
        "x_min": x.min(),
        "x_max": x.max(),
    }
    columns = fit.params, fit.bse, fit.tvalues, fit.pvalues, *fit.conf_int(1 - level).T
    for at, name in enumerate(["intercept", "slope"][not has_intercept :]):
        fields |= {
            name + end: column[at]
            for end, column in zip(["", "_se", "_t", "_p", "_low", "_high"], columns, strict=True)
        }
    return fields


@pytest.mark.parametrize("has_intercept", [True, False])
@pytest.mark.parametrize("weights", [None, "w", "1/x", "1/x2"])
@pytest.mark.parametrize("log", [None, "x", "xy"])
def test_every_field_equals_statsmodels(slr, small_blocks, has_intercept, weights, log):
    small_blocks()
    data = noisy()
    flags = (
        ["--no-intercept"] * (not has_intercept) + ["--weights", weights] * bool(weights) + ["--log", log] * bool(log)
    )
    x, y = (np.log(data[name]) if name in (log or "") else data[name] for name in "xy")
    w = {None: np.ones(40), "w": data["w"], "1/x": 1 / data["x"], "1/x2": data["x"] ** -2}[weights]
    assert_fields(slr.fit(data, *XY, "--level", 0.9, *flags), statsmodels_fields(x, y, w, has_intercept, 0.9))


@given(pairs=PAIRS, size=st.integers(16, 300))
def test_any_block_size_gives_the_exact_answer(slr, small_blocks, pairs, size):
    small_blocks(size)
    x, y = zip(*pairs, strict=True)
    record, expected = slr.fit({"x": x, "y": y}, *ALL_ROWS), exact_line(x, y)
    assert {name: record[name] for name in expected} == pytest.approx(expected, rel=1e-12, abs=1e-12)


@given(
    pairs=PAIRS,
    shifts=st.tuples(*[st.sampled_from([0, 1_700_000_000, -(10**15), 17 * 10**17])] * 2),
    places=st.sampled_from([0, -3]),
)
def test_shifting_changes_only_the_intercept(slr, pairs, shifts, places):
    small = [[Decimal(value).scaleb(places) for value in values] for values in zip(*pairs, strict=True)]
    x, y = ([value + shift for value in values] for values, shift in zip(small, shifts, strict=True))
    record, unshifted = (slr.fit({"x": x, "y": y}, *ALL_ROWS), slr.fit(dict(zip("xy", small, strict=True)), *ALL_ROWS))
    assert record["slope"] == pytest.approx(exact_line(x, y)["slope"], rel=1e-11, abs=1e-13)
    for name in "slope_se", "rmse", "r_squared", "x_variance":
        assert record[name] == pytest.approx(unshifted[name], rel=1e-9, abs=1e-13)


@pytest.mark.parametrize(("x_power", "y_power"), [(160, 160), (-170, -170), (300, 10), (-150, 150), (20, -20)])
def test_rescaling_scales_the_answer(slr, x_power, y_power):
    data = {"x": [f"{x}e{x_power}" for x in range(1, 6)], "y": [f"{y}e{y_power}" for y in (3, 5, 4, 8, 10)]}
    record = slr.fit(data, *XY, "--at", f"3e{x_power}", "--diagnose", "--cv", 5)
    ratio, unit = 10.0 ** (y_power - x_power), 10.0**y_power
    assert_fields(
        record, {"slope": 1.7 * ratio, "slope_se": 0.17**0.5 * ratio, "rmse": 1.02**0.5 * unit, "r_squared": 0.85}
    )
    assert record["predictions"][0]["predicted"] == pytest.approx(6 * unit, rel=1e-12, abs=0)
    assert record["cv_rmse"] == pytest.approx(record["loo_rmse"], rel=1e-12, abs=0)
    assert (record["mse"] is None) == (abs(y_power) > 154)


def test_a_nearly_perfect_fit_keeps_its_errors(slr):
    errors = np.array([1, -1, 0, -1, 1])
    record = slr.fit({"x": range(1, 6), "y": 10**9 * np.arange(1, 6) + errors}, *XY)
    assert_fields(record, {"mse": 0.8, "slope_se": (4 / 3 / 10) ** 0.5}, rel=1e-6)


def test_differences_lost_to_rounding_are_refused(slr):
    assert "precision" in slr.refusal("x,y\n0.5000000000000001,1\n0.5000000000000003,2\n0.5000000000000008,4\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y\n0.1,1\n0.1,2\n0.1,4\n", "same in every row"),
        ("x,y\n1,2\n", "at least 2 rows"),
        ("x,y\n", "at least 2 rows"),
    ],
)
def test_no_line_is_an_error(slr, text, cause):
    assert cause in slr.refusal(text, *XY)


@pytest.mark.parametrize(
    "first", [["1700000000000000001", "1700000000000000003"], ["1700000000.001", "1700000000.002"]]
)
def test_a_group_is_never_flattened_by_rounding(slr, small_blocks, first):
    small_blocks(1 << 20 if "." not in first[0] else 200)
    data = {"g": ["a"] * 20 + ["b"] * 3, "x": range(23), "y": [*first * 10, 1e-8, 2e-8, 4e-8]}
    records = slr.fits(data, "--by", "g")
    assert sorted(record["status"] for record in records) == ["error", "ok"]
    assert all(record["slope"] or "precision" in record["message"] for record in records)


def test_two_rows_give_a_line_without_inference(slr):
    record = slr.fit("x,y\n1,3\n2,5\n")
    assert (record["slope"], record["intercept"], codes(record)) == (2, 1, ["few_rows"])
    assert {record[name] for name in ("slope_se", "slope_p", "slope_low", "residual_se", "loo_rmse")} == {None}


def test_constant_y(slr, small_blocks):
    small_blocks(32)
    record = slr.fit({"x": range(30), "y": [0.1] * 30})
    assert [record[name] for name in ("slope", "intercept", "r_squared", "slope_p")] == [0, 0.1, None, None]
    assert codes(record) == ["constant_y"]


def test_an_exact_line_has_no_noise_to_test(slr):
    record = slr.fit({"x": range(50), "y": [f"{1000 + 0.1 * x:.1f}" for x in range(50)]})
    assert (record["r_squared"], record["rmse"], record["slope_p"], codes(record)) == (1, 0, None, ["exact_fit"])


def test_a_p_value_below_float64_is_null_but_passes_a_gate(slr):
    data = {"x": range(2000), "y": np.arange(2000) + np.random.default_rng(0).normal(size=2000)}
    assert slr.fit(data)["slope_p"] is None
    assert "<1e-300" in slr.screen(data, "--require", "slope_p<0.05", "--require", "slope_p>0").out


def test_a_zero_weight_drops_the_row(slr):
    record = slr.fit("x,y,w\n1,3,1\n2,5,1\n3,4,1\n60,500,0\n4,8,1\n5,10,1\n", *XY, "--weights", "w")
    assert_fields(record, {"n": 5, "df": 3, "n_dropped": 1, "slope": 1.7, "x_max": 5})


def test_the_size_of_the_weights_is_irrelevant(slr):
    data = noisy()
    usual, huge = (slr.fit(data | {"w": data["w"] * factor}, *XY, "--weights", "w") for factor in (1, 1e200))
    assert_fields(huge, {"slope_se": usual["slope_se"], "residual_se": usual["residual_se"] * 1e100})


@pytest.mark.parametrize(
    ("row", "flags", "cause"),
    [
        ("6,1,-1", ["--weights", "w"], "negative weight"),
        ("6,1,inf", ["--weights", "w"], "infinite"),
        ("0,1,1", ["--weights", "1/x"], "weight 1/x"),
        ("6,0,1", ["--log", "y"], "no logarithm"),
        ("-6,1,1", ["--log", "x"], "no logarithm"),
    ],
)
def test_values_outside_the_model_name_their_line(slr, row, flags, cause):
    message = slr.refusal(FIVE.replace("\n", ",1\n").replace("y,1", "y,w") + row + "\n", *XY, *flags)
    assert "line 7" in message and cause in message
