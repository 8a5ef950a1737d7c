"""What must hold whatever the estimator. A new one is tested here as soon as it is listed."""

import numpy as np
import pytest

from slr_cli.core.estimators import ESTIMATORS
from tests.helpers import XY, assert_fields, noisy

pytestmark = pytest.mark.parametrize("method", ESTIMATORS)
COEFFICIENTS = [name + end for name in ("slope", "intercept") for end in ("", "_se", "_low", "_high")]


def defined(record, names):
    return {name: record[name] for name in names if record[name] is not None}


def test_points_on_a_line_give_that_line(slr, method):
    x = np.array([1, 2, 4, 7, 11, 16])
    assert_fields(slr.fit({"x": x, "y": 3 + 2 * x}, "--method", method), {"slope": 2, "intercept": 3, "r_squared": 1})


@pytest.mark.parametrize(("unit", "offset"), [(1e-100, 0), (1e80, 0), (1, 1e6)])
def test_a_common_unit_or_offset_leaves_the_slope(slr, method, unit, offset):
    data = noisy()
    usual = slr.fit(data, *XY, "--method", method)
    moved = slr.fit({name: data[name] * unit + offset for name in "xy"}, "--method", method)
    assert_fields(moved, defined(usual, ["slope", "slope_se", "slope_low", "slope_high", "r_squared"]), rel=1e-7)


def test_groups_equal_separate_fits(slr, small_blocks, method):
    data, flags = noisy(60), (*XY, "--method", method, "--cv", 3)
    alone = [slr.fit({name: values[start::2] for name, values in data.items()}, *flags) for start in (0, 1)]
    small_blocks()
    for group, expected in zip(slr.fits(data | {"g": list("ab" * 30)}, *flags, "--by", "g"), alone, strict=True):
        assert_fields(group, defined(expected, [*COEFFICIENTS, "rmse", "cv_rmse"]))


def test_a_saved_model_keeps_its_intervals(slr, method):
    fitted = slr.fit(noisy(), *XY, "--method", method, "--at", 7, "--save", "model.json")
    [asked] = slr("predict", "model.json", "--at", 7, "--format", "json").records
    assert asked["slope_low"] < asked["slope"] and asked["predictions"] == fitted["predictions"]
    assert [asked[name] for name in COEFFICIENTS] == [fitted[name] for name in COEFFICIENTS]
    [other_level] = slr("predict", "model.json", "--at", 7, "--level", 0.5, "--format", "json").records
    assert other_level["slope_low"] != fitted["slope_low"]
