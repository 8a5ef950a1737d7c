"""The choices that shape a line. A saved model holds them under these names."""

from typing import NamedTuple

from slr_cli.core.axes import LOGARITHMS, NUMBERS, Axis

WEIGHT_POWERS = {"1/x": 1, "1/x2": 2}
LOGS = ("x", "y", "xy")


class ModelOptions(NamedTuple):
    has_intercept: bool = True
    weights: str | None = None
    log: str | None = None
    method: str = "ols"
    se_type: str = "classic"
    level: float = 0.95
    season: str | None = None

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
        return {"weights": self.weight_column} if self.weight_column else {}

    @property
    def needs_true_zero(self) -> str | None:
        """The flag, if any, whose meaning depends on where x = 0 lies."""
        if not self.has_intercept:
            return "--no-intercept"
        if not self.x_axis.is_linear:
            return f"--log {self.log}"
        return f"--weights {self.weights}" if self.weight_power else None
