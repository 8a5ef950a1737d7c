"""What must hold whatever the estimator. A new one is tested here as soon as it is listed."""

import numpy as np
import pytest

from slr_cli.core.estimators import ESTIMATORS
from tests.helpers import XY, assert_fields, noisy

pytestmark = pytest.mark.parametrize("method", [*ESTIMATORS, "known errors"])
COEFFICIENTS = [name + end for name in ("slope", "intercept") for end in ("", "_se", "_low", "_high")]


def flags_for(method, error=1.0):
    special = {"known errors": ["--y-error", error], "york": ["--x-error", error, "--y-error", error]}
    return [*XY, "--na", "none", *special.get(method, ["--method", method])]


def defined(record, names):
    return {name: record[name] for name in names if record[name] is not None}


def test_points_on_a_line_give_that_line(slr, method):
    x = np.array([1, 2, 4, 7, 11, 16])
    assert_fields(slr.fit({"x": x, "y": 3 + 2 * x}, *flags_for(method)), {"slope": 2, "intercept": 3, "r_squared": 1})


@pytest.mark.parametrize(("unit", "offset"), [(1e-100, 0), (1e80, 0), (1, 1e6)])
def test_a_common_unit_or_offset_leaves_the_slope(slr, method, unit, offset):
    data = noisy()
    usual = slr.fit(data, *flags_for(method))
    moved = slr.fit({name: data[name] * unit + offset for name in "xy"}, *flags_for(method, unit))
    assert_fields(moved, defined(usual, ["slope", "slope_se", "slope_low", "slope_high", "r_squared"]), rel=1e-7)


def test_groups_and_columns_equal_separate_fits(slr, small_blocks, method):
    data, flags = noisy(60), (*flags_for(method), "--cv", 3)
    alone = [slr.fit({name: values[start::2] for name, values in data.items()}, *flags) for start in (0, 1)]
    small_blocks()
    data |= {"g": list("ab" * 30), "other": data["y"] + data["w"]}
    groups = slr.fits(data, *flags, "--by", "g")
    columns = slr.fits(data, *flags, "--y", "other", "--where", "g==b")
    for found, expected in zip([*groups, columns[0]], [*alone, alone[1]], strict=True):
        assert_fields(found, defined(expected, [*COEFFICIENTS, "rmse", "cv_rmse"]))


def test_a_saved_model_answers_as_the_fit_did(slr, method):
    questions = "--at", 7, "--solve", 50
    fitted = slr.fit(noisy(), *flags_for(method, 2), *questions, "--save", "model.json")
    [asked] = slr("predict", "model.json", *questions, "--format", "json").records
    names = [*COEFFICIENTS, "slope_p", "predictions", "solutions"]
    assert asked["slope_low"] < asked["slope"] and [asked[name] for name in names] == [fitted[name] for name in names]
    [other_level] = slr("predict", "model.json", "--at", 7, "--level", 0.5, "--format", "json").records
    assert other_level["slope_low"] != fitted["slope_low"]


def test_every_output_shows_it(slr, method):
    flags = *flags_for(method, 3), "--at", 7, "--solve", 50, "--plot", "-", "--residuals", "rows.csv"
    assert "slope" in slr.screen(noisy(), *flags, "--report", "out.html").out
    assert "Slope" in slr.screen(noisy() | {"g": list("ab" * 20)}, *flags, "--by", "g", "--report", "out.xlsx").out


def test_a_95_percent_interval_covers_the_truth(slr, method):
    random, runs, n = np.random.default_rng(0), 500, 30
    truth = random.uniform(5, 25, runs * n)
    x_noise = 1 if method in ("deming", "passing-bablok", "york") else 0
    x, y = truth + random.normal(0, x_noise, runs * n), truth + random.normal(size=runs * n)
    data = {"g": np.repeat(np.arange(runs), n), "x": x.round(5), "y": y.round(5)}
    records = slr.fits(data, *flags_for(method), "--by", "g", "--at", 10)
    for name, true_value in ("slope", 1), ("intercept", 0), ("predicted_mean", 10):
        limits = [(each | each["predictions"][0]) for each in records]
        if limits[0][f"{name}_low"] is not None:
            assert 0.92 <= np.mean([each[f"{name}_low"] < true_value < each[f"{name}_high"] for each in limits]) <= 0.98
