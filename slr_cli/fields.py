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
    X_VALUE = auto()  # a number, or an instant for a fit whose x is dates


NUMBER, COUNT, BOOLEAN, TEXT, P_VALUE, X_VALUE = FieldType
Fields = dict[str, FieldType]


def numbers(*names: str) -> Fields:
    return dict.fromkeys(names, NUMBER)


def _coefficient(name: str) -> Fields:
    return numbers(name, f"{name}_se", f"{name}_t") | {f"{name}_p": P_VALUE} | numbers(f"{name}_low", f"{name}_high")


def _answer(name: str, field_type: FieldType) -> Fields:
    limits = name, f"{name}_low", f"{name}_high", f"{name}_mean_low", f"{name}_mean_high"
    return dict.fromkeys(limits, field_type) | {f"{name}_extrapolated": BOOLEAN}


SETTINGS = dict.fromkeys(("x", "y", "method", "se_type", "log", "weights"), TEXT)
SETTINGS |= {"has_intercept": BOOLEAN, "level": NUMBER}
COEFFICIENTS = _coefficient("slope") | _coefficient("intercept")
RANGE = numbers("x_min", "x_max")
ESTIMATES = {
    **dict.fromkeys(("n", "n_dropped", "df"), COUNT),
    **COEFFICIENTS,
    **numbers("r", "r_squared", "adj_r_squared", "mse", "rmse", "mae", "residual_se", "loo_rmse"),
    **numbers("x_mean", "y_mean", "x_variance", "y_variance", "covariance"),
    **RANGE,
}
SAVED_ESTIMATES = {"n": COUNT, "df": COUNT} | COEFFICIENTS | RANGE
TIME = {"x_unit": TEXT, "x_origin": X_VALUE}
PREDICTION = {"at": X_VALUE} | _answer("predicted", NUMBER)
SOLUTION = {"target": NUMBER} | _answer("solved", X_VALUE)
WARNINGS = {"warnings": TEXT}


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
