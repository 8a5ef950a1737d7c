"""The choices that shape a line. A saved model holds them under these names."""

from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats
from slr_cli.core.axes import LOGARITHMS, NUMBERS, Axis
from slr_cli.core.distributions import NORMAL_DF

WEIGHT_POWERS = {"1/x": 1, "1/x2": 2}
LOGS = ("x", "y", "xy")
KNOWN = "known"  # the kind of standard error that --y-error gives


def as_constant(error: str | None) -> float | None:
    try:
        return float(error or "")
    except ValueError:
        return None


class ModelOptions(NamedTuple):
    has_intercept: bool = True
    weights: str | None = None
    log: str | None = None
    method: str = "ols"
    se_type: str = "classic"
    level: float = 0.95
    season: str | None = None
    x_error: str | None = None  # a known standard deviation: a number, or a selector
    y_error: str | None = None

    @property
    def has_known_errors(self) -> bool:
        """Whether each row's scatter is given, and not estimated from the residuals."""
        return self.se_type == KNOWN

    def interval_df(self, df: Floats) -> Floats:
        """With known errors, intervals are normal."""
        return np.where(np.isnan(df), np.nan, NORMAL_DF) if self.has_known_errors else df

    def constant_error(self, option: str) -> float | None:
        return as_constant(getattr(self, option)) if self.has_known_errors else None

    @property
    def x_axis(self) -> Axis:
        """The axis of an x that holds numbers."""
        return LOGARITHMS if self.log in ("x", "xy") else NUMBERS

    @property
    def y_axis(self) -> Axis:
        return LOGARITHMS if self.log in ("y", "xy") else NUMBERS

    @property
    def weight_power(self) -> int:
        """The k of weights 1/xᵏ, or 0."""
        return WEIGHT_POWERS.get(self.weights or "", 0)

    @property
    def weight_column(self) -> str | None:
        return None if self.weight_power else self.weights

    @property
    def other_columns(self) -> dict[str, str]:
        """The selectors of the columns that it needs besides x and y, by the name of their option."""
        errors = {"x_error": self.x_error, "y_error": self.y_error}
        columns = {"weights": self.weight_column} | {
            name: each for name, each in errors.items() if as_constant(each) is None
        }
        return {name: selector for name, selector in columns.items() if selector}

    @property
    def needs_true_zero(self) -> str | None:
        """The flag, if any, whose meaning depends on where x = 0 lies."""
        if not self.has_intercept:
            return "--no-intercept"
        if not self.x_axis.is_linear:
            return f"--log {self.log}"
        return f"--weights {self.weights}" if self.weight_power else None
