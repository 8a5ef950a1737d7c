"""What a column's values mean for the line: numbers, their logarithms, dates or elapsed time.

A value is what the user reads and types; for dates, microseconds since 1970. A coordinate is what the line is
fitted to. An axis turns each into the other, and knows how its values are written.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from slr_cli import instants, wording
from slr_cli.arrays import Array, Bools, Floats, Ints
from slr_cli.instants import DAY, MICROSECONDS, SECOND


class OffsetValues(NamedTuple):
    """Numbers as origin + offset, which holds more digits than either alone."""

    origin: Floats | float
    offsets: Floats

    @property
    def rounded(self) -> Floats:
        return self.origin + self.offsets

    def measured_from(self, origin: Floats) -> Floats:
        return self.offsets + (self.origin - origin)


class Axis:
    """Numbers as they are. Each other axis overrides what differs."""

    holds = "numbers"
    scale: Literal["linear", "log", "date"] = "linear"  # on a chart
    is_linear = True  # coordinates differ as the values do
    is_time = False
    holds_instants = False  # values are dates, and results count from each fit's first
    unit_name: str | None = None
    unit = 1.0  # the coordinates that make one unit of the slope
    domain_fault = ""  # what is wrong with a value that has no coordinate
    low_side, high_side = "below", "above"

    def forward(self, values: OffsetValues) -> OffsetValues:
        """Values as coordinates; NaN outside the domain."""
        return values

    def inverse(self, coordinates: Floats) -> Floats:
        """Coordinates as values; NaN where there is none."""
        return coordinates

    def is_outside_domain(self, values: Floats) -> Bools:
        return np.zeros(values.shape, bool)

    def past_midnight(self, values: OffsetValues, next_day_before: Floats) -> OffsetValues:
        """With a day added to the times of day that come after a fit's midnight."""
        return values

    def as_reported(self, values: Floats, span: Floats) -> Floats:
        """Solutions without false precision, for data whose coordinates span this much."""
        return values

    def spread_at(self, values: Floats, spread: Floats) -> Floats:
        """A small spread of the fitted coordinate as one of these values; for time, in its unit."""
        return spread

    def to_chart(self, coordinates: Floats) -> Floats:
        return coordinates

    def from_chart(self, positions: Floats) -> Floats:
        """The values at these positions on a chart."""
        return self.inverse(positions)

    def term(self, name: str, zero: float | None = None) -> str:
        """The column as it stands in the equation. `zero` is the coordinate that a fit counts from."""
        return name

    def label(self, name: str) -> str:
        """The column beside a chart's axis."""
        return name

    def write(self, value: float, digits: int = wording.DIGITS) -> str:
        return wording.brief(value, digits)

    def __reduce__(self) -> tuple[Callable[[int], "Axis"], tuple[int]]:
        """Axes are told apart by identity, so one that comes from another process must be this process's own."""
        return _axis_at, (_EVERY_AXIS.index(self),)

    def write_roughly(self, value: float, width: float) -> str:
        """With no more detail than a value that is known to within this width deserves."""
        return self.write(value, wording.digits_to_show(value, width, 3))

    def write_interval(self, low: float, high: float, digits: int = wording.DIGITS) -> str:
        return wording.interval(low, high, digits)


class LogAxis(Axis):
    scale = "log"
    is_linear = False
    domain_fault = "has no logarithm"

    def forward(self, values: OffsetValues) -> OffsetValues:
        numbers = values.rounded
        return OffsetValues(0.0, np.where(numbers > 0, np.log(numbers), np.nan))

    def inverse(self, coordinates: Floats) -> Floats:
        values = np.exp(coordinates)
        return np.where(values > 0, values, np.nan)

    def is_outside_domain(self, values: Floats) -> Bools:
        return values <= 0

    def spread_at(self, values: Floats, spread: Floats) -> Floats:
        return values * spread

    def term(self, name: str, zero: float | None = None) -> str:
        return f"ln({name})"

    def label(self, name: str) -> str:
        return f"{name} (log scale)"


class DateAxis(Axis):
    holds = "dates"
    scale = "date"
    is_time = holds_instants = True
    low_side, high_side = "before", "after"

    def __init__(self, unit_name: str) -> None:
        self.unit_name, self.unit = unit_name, MICROSECONDS[unit_name]

    def as_reported(self, values: Floats, span: Floats) -> Floats:
        step = np.where(span >= DAY, SECOND, 1)
        return np.where(instants.is_on_calendar(values), np.round(values / step) * step, np.nan)

    def to_chart(self, coordinates: Floats) -> Floats:
        return self.inverse(coordinates) / DAY

    def from_chart(self, positions: Floats) -> Floats:
        return positions * DAY

    def term(self, name: str, zero: float | None = None) -> str:
        if zero is None:
            return f"{name}, in {self.unit_name}s since each fit's first date"
        return f"({self.unit_name}s since {self.write(self.inverse(np.array([zero]))[0])})"

    def write(self, value: float, digits: int = wording.DIGITS) -> str:
        return instants.to_words(value) if math.isfinite(value) else wording.UNDEFINED

    def write_roughly(self, value: float, width: float) -> str:
        text = self.write(value)
        return (
            text[: len("2000-01-01")]
            if width > 4 * DAY
            else text[: len("2000-01-01 00:00")]
            if width > DAY / 24
            else text
        )

    def write_interval(self, low: float, high: float, digits: int = wording.DIGITS) -> str:
        if math.isnan(low) or math.isnan(high):
            return wording.UNDEFINED
        # The time of day is noise beside a width of days.
        if high - low > 4 * DAY:
            return " to ".join(instants.to_datetime(end).date().isoformat() for end in (low, high))
        precision = "minutes" if high - low > DAY / 24 else "auto"
        return " to ".join(instants.to_datetime(end).isoformat(" ", precision) for end in (low, high))


class MonthAxis(DateAxis):
    """Dates on a calendar whose months are stretched to one length, so that monthly data step evenly."""

    is_linear = False
    MONTH = MICROSECONDS["month"]

    @staticmethod
    def _bounds(months: Floats) -> tuple[Floats, Floats]:
        """The first instant and the length of each month, counted from January 1970."""
        start, end = instants.month_starts(months), instants.month_starts(months + 1)
        return start, end - start

    def forward(self, values: OffsetValues) -> OffsetValues:
        dates = values.rounded
        months = instants.months_since_1970(dates)
        start, length = self._bounds(months)
        return OffsetValues(0.0, months * self.MONTH + np.round((dates - start) / length * self.MONTH))

    def inverse(self, coordinates: Floats) -> Floats:
        months, rest = np.divmod(coordinates, self.MONTH)
        start, length = self._bounds(months)
        dates = start + np.round(rest / self.MONTH * length, -2)  # rounding undoes that of the stretch
        return np.where(abs(months) < 1e6, dates, np.nan)


class ElapsedAxis(Axis):
    """Time counted from zero. Its values are numbers of the unit."""

    holds = "times"
    is_time = True
    low_side, high_side = "before", "after"

    def __init__(self, unit_name: str) -> None:
        self.unit_name = unit_name
        self.day = DAY / MICROSECONDS[unit_name]

    def past_midnight(self, values: OffsetValues, next_day_before: Floats) -> OffsetValues:
        times = values.rounded
        return OffsetValues(0.0, np.where((times >= 0) & (times < next_day_before), times + self.day, times))

    def term(self, name: str, zero: float | None = None) -> str:
        return self.label(name) if zero is None else f"({self.label(name)})"

    def label(self, name: str) -> str:
        return f"{name} in {self.unit_name}s"

    def write(self, value: float, digits: int = wording.DIGITS) -> str:
        seconds = abs(value) / self.day * (DAY / SECOND)
        if not seconds < 1e12:
            return wording.brief(value, digits)
        minutes, rest = divmod(round(seconds, 0 if seconds > 600 and digits < 10 else 6), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{rest:09.6f}".rstrip("0").rstrip(".")
        return f"-{clock}" if value < 0 else clock

    def write_interval(self, low: float, high: float, digits: int = wording.DIGITS) -> str:
        return wording.UNDEFINED if math.isnan(low + high) else f"{self.write(low)} to {self.write(high)}"


NUMBERS, LOGARITHMS = Axis(), LogAxis()
DATES = {name: MonthAxis(name) if name in ("month", "quarter") else DateAxis(name) for name in MICROSECONDS}
ELAPSED = {name: ElapsedAxis(name) for name in MICROSECONDS}
_EVERY_AXIS = [NUMBERS, LOGARITHMS, *DATES.values(), *ELAPSED.values()]


def _axis_at(index: int) -> Axis:
    return _EVERY_AXIS[index]


class FitAxes:
    """Each fit's x axis. They differ only when some files of a run hold dates and others numbers."""

    def __init__(self, axes: Sequence[Axis]) -> None:
        self.distinct = list(dict.fromkeys(axes))
        self._choices = np.fromiter(map(self.distinct.index, axes), np.intp, len(axes))

    def __getitem__(self, fit: int) -> Axis:
        axis: Axis = self.distinct[self._choices[fit]]
        return axis

    def per_fit(self, under: Callable[[Axis], Any], fits: Ints | None = None) -> Array:
        """What `under` gives for each fit's own axis: a scalar, or an array whose last index is the fit."""
        choices, found = self._choices if fits is None else self._choices[fits], [*map(under, self.distinct)]
        is_whole = len(found) == 1 and np.shape(found[0])[-1:] >= choices.shape
        chosen: Array = found[0] if is_whole else np.choose(choices, found)
        return chosen
