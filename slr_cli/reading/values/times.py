"""Cells as elapsed time, or as times of day: a count of some unit from zero."""

import re
from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats
from slr_cli.arrow import Strings
from slr_cli.instants import MICROSECONDS
from slr_cli.reading.values.date_shapes import DateFormat, time_format
from slr_cli.reading.values.dates import DateStyle, read_given
from slr_cli.reading.values.spelling import Kind, Shapes, Spelling

HOURS_FIRST, MINUTES_FIRST = "%H:%M", "%M:%S"
STRPTIME_ZERO = float(np.datetime64("1900", "us").astype(int))  # the day of a format that has none


class TimeStyle(NamedTuple):
    """How a column writes its times."""

    unit_name: str = "day"  # what its values count
    format: str = ""  # as given; without one, 12:30 could be hours or minutes

    @property
    def origin(self) -> float:
        return 0.0

    @property
    def written_in(self) -> str:
        return ""

    def is_in_doubt(self, spelling: Spelling) -> bool:
        format = time_format(spelling.shape) if spelling.kind == Kind.TIME else None
        return bool(format and not (self.format or format.has("S") or format.half))


TIME_OF_DAY = TimeStyle("second", HOURS_FIRST)  # beside a date, 12:30 has one meaning


def has_only_times(format: str) -> bool:
    """Whether a format of `strptime` has no part of a date."""
    return "%" in format and set(re.findall("%(.)", format)) <= set("HIMSfp")


def read_spelled(cells: Strings, shapes: Shapes, style: TimeStyle) -> Floats:
    """The times in the style's unit; NaN where a cell is not one."""
    from slr_cli.reading.values.date_parts import Parts, elapsed_of, read_by_shape

    def format_of(spelling: Spelling) -> DateFormat | None:
        return time_format(spelling.shape) if spelling.kind == Kind.TIME and not style.is_in_doubt(spelling) else None

    def value_of(parts: Parts, format: DateFormat) -> Floats:
        if format.has("S"):
            return elapsed_of(parts, format)
        if style.format.startswith(MINUTES_FIRST):
            parts = parts | {"H": parts["H"] // 60, "M": parts["H"] % 60, "S": parts["M"]}
        elif format.has("f"):  # a fraction of a minute is more likely one of a second
            return np.full(len(parts["H"]), np.nan)
        return elapsed_of(parts, format)

    # strptime stops at 23 hours and 59 minutes, so it reads only what has no colons.
    if not style.format or re.match("%[HI]:%M|%M:%S", style.format):
        elapsed = read_by_shape(cells, shapes, format_of, value_of)
    else:
        elapsed = read_given(cells, DateStyle(style.format, is_given=True, origin=STRPTIME_ZERO))
    return elapsed / MICROSECONDS[style.unit_name]
