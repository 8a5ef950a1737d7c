"""What the user asked for."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

STDIN = STDOUT = "-"
MICROSECONDS = {
    "second": 1e6,
    "minute": 60e6,
    "hour": 3_600e6,
    "day": 86_400e6,
    "week": 7 * 86_400e6,
    "year": 365.25 * 86_400e6,
}
DAY = MICROSECONDS["day"]
NO_DATES = "none"  # as --date-format
WEIGHT_POWERS = {"1/x": 1, "1/x2": 2}
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}


class ReadOptions(NamedTuple):
    sheet: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    date_format: str | None = None
    na: tuple[str, ...] = ()
    skip_invalid: bool = False
    exclude: tuple[tuple[int, int], ...] = ()  # first and last line of each range
    keep_total: bool = False


class ModelOptions(NamedTuple):
    has_intercept: bool = True
    weights: str | None = None
    log: str | None = None
    method: str = "ols"
    se_type: str = "classic"
    level: float = 0.95

    @property
    def log_x(self) -> bool:
        return self.log in ("x", "xy")

    @property
    def log_y(self) -> bool:
        return self.log in ("y", "xy")

    @property
    def weight_power(self) -> int:
        """The k of weights 1/xᵏ, or 0."""
        return WEIGHT_POWERS.get(self.weights or "", 0)

    @property
    def weight_column(self) -> str | None:
        return None if self.weight_power else self.weights

    @property
    def needs_true_zero(self) -> str | None:
        """The flag, if any, whose meaning depends on where x = 0 lies."""
        if not self.has_intercept:
            return "--no-intercept"
        if self.log_x:
            return f"--log {self.log}"
        return f"--weights {self.weights}" if self.weight_power else None


class FitRequest(NamedTuple):
    files: tuple[str, ...]
    x: str | None = None
    y: str | None = None
    by: tuple[str, ...] = ()
    pool: bool = False
    reading: ReadOptions = ReadOptions()
    model: ModelOptions = ModelOptions()
    per: str | None = None
    scale: str | None = None
    train_size: float | None = None
    cv: int | None = None
    seed: int = 0
    diagnose: bool = False
    at: tuple[str, ...] = ()
    solve: tuple[str, ...] = ()
    copies_rows: bool = False  # the input is read a second time, so a pipe must be kept


class Requirement(NamedTuple):
    text: str
    field: str
    operator: str
    value: float | str
    is_date: bool
