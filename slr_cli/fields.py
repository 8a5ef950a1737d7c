"""The one flat vocabulary of JSON, CSV, --get and --require. Estimators and extra analyses declare their own fields."""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any

import numpy as np

from slr_cli import instants
from slr_cli.arrays import Array, Bools


class FieldType(Enum):
    NUMBER = auto()
    COUNT = auto()
    BOOLEAN = auto()
    TEXT = auto()
    P_VALUE = auto()  # 0 stands for one below the range of float64
    # These are in a column's units, so --require reads its value as a cell of that column.
    X_VALUE = auto()  # a number, or an instant for a fit whose x is dates
    Y_VALUE = auto()
    X_COORDINATE = auto()  # in those units only if the axis is plain numbers
    Y_COORDINATE = auto()
    SLOPE = auto()


NUMBER, COUNT, BOOLEAN, TEXT, P_VALUE, X_VALUE, Y_VALUE, X_COORDINATE, Y_COORDINATE, SLOPE = FieldType
Fields = dict[str, FieldType]


def numbers(*names: str) -> Fields:
    return dict.fromkeys(names, NUMBER)


def error_metrics(prefix: str) -> Fields:
    errors = dict.fromkeys((f"{prefix}rmse", f"{prefix}mae"), Y_COORDINATE)
    return {f"{prefix}mse": NUMBER, **errors, f"{prefix}r_squared": NUMBER}


def _coefficient(name: str, field_type: FieldType) -> Fields:
    tests = {f"{name}_t": NUMBER, f"{name}_p": P_VALUE}
    return {name: field_type, f"{name}_se": field_type, **tests, f"{name}_low": field_type, f"{name}_high": field_type}


def answer_per_row(name: str, field_type: FieldType) -> Fields:
    return dict.fromkeys((name, f"{name}_low", f"{name}_high"), field_type) | {f"{name}_extrapolated": BOOLEAN}


def _answer(name: str, field_type: FieldType) -> Fields:
    limits = name, f"{name}_low", f"{name}_high", f"{name}_mean_low", f"{name}_mean_high"
    return dict.fromkeys(limits, field_type) | {f"{name}_extrapolated": BOOLEAN}


SETTINGS = dict.fromkeys(("x", "y", "method", "se_type", "log", "weights"), TEXT)
SETTINGS |= {"has_intercept": BOOLEAN, "level": NUMBER}
COEFFICIENTS = _coefficient("slope", SLOPE) | _coefficient("intercept", Y_COORDINATE)
RANGE = {"x_min": X_COORDINATE, "x_max": X_COORDINATE}
ESTIMATES = {
    **dict.fromkeys(("n", "n_dropped", "df"), COUNT),
    **COEFFICIENTS,
    **numbers("r", "r_squared", "adj_r_squared", "mse"),
    **dict.fromkeys(("rmse", "mae", "residual_se", "loo_rmse"), Y_COORDINATE),
    "x_mean": X_COORDINATE,
    "y_mean": Y_COORDINATE,
    **numbers("x_variance", "y_variance", "covariance"),
    **RANGE,
}
SAVED_ESTIMATES = {"n": COUNT, "df": COUNT} | COEFFICIENTS | RANGE
TIME = {"x_unit": TEXT, "x_origin": X_VALUE}
PREDICTION = {"at": X_VALUE} | _answer("predicted", Y_VALUE)
SOLUTION = {"target": Y_VALUE} | _answer("solved", X_VALUE) | {"solved_se": X_COORDINATE}
BIAS = {"bias": Y_VALUE}
WARNINGS = {"warnings": TEXT}
EXCLUSIONS = {"n_excluded": COUNT}
# These follow the warnings, so that the columns of older releases keep their places in CSV.
LAST = (
    "n_excluded",
    "equal_slopes_p",
    "equal_intercepts_p",
    "common_slope",
    "common_slope_se",
    "kendall_tau",
    "solved_se",
)


def group_field(column: str) -> str:
    return f"group_{column}"


def outcome(by: tuple[str, ...]) -> Fields:
    """The fields that open a record."""
    return dict.fromkeys(("source", *map(group_field, by), "status", "message"), TEXT)


def is_defined(field_type: FieldType, values: Array) -> Bools:
    return values > 0 if field_type is P_VALUE else ~np.isnan(values)


def plain_values(
    field_type: FieldType, values: Array, holds_instants: Bools, spell: Callable[[float], Any] = instants.to_iso
) -> list[Any]:
    """As Python's own types, with None where undefined. `spell` turns an instant into what the format holds."""
    if field_type is TEXT:
        return list(values)
    defined = is_defined(field_type, values)
    boxed = (values == 1 if field_type is BOOLEAN else values + 0.0).astype(object)
    if field_type is COUNT:
        is_whole = np.floor(values) == values
        boxed[is_whole] = values[is_whole].astype(int).astype(object)
    if field_type is X_VALUE:
        boxed[defined & holds_instants] = [*map(spell, values[defined & holds_instants])]
    boxed[~defined] = None
    return list(boxed)
