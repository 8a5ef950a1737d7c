"""Cells of one shape as instants or elapsed times. The shape says where each part's digits lie, so arrays do it all."""

from collections.abc import Callable

import numpy as np

from slr_cli import arrow
from slr_cli.arrays import Array, Bools, Floats, Ints
from slr_cli.arrow import Strings
from slr_cli.instants import DAY, SECOND
from slr_cli.reading.values.date_shapes import DateFormat
from slr_cli.reading.values.spelling import Shapes, Spelling

LAST_SHORT_YEAR, FIRST_SHORT_YEAR = 39, 69  # those between could be of either century
FRACTION_DIGITS = 12

Parts = dict[str, Array]


def _parts(data: Array, starts: Ints, format: DateFormat) -> Parts:
    parts: Parts = {}
    for part, start, stop in format.digits:
        places = range(start, min(stop, start + FRACTION_DIGITS))
        number = np.zeros(len(starts), np.int64)
        for place in places:
            number = 10 * number + (data.take(starts + place) - ord("0"))
        parts[part] = number / 10 ** len(places) if part == "f" else number
    return parts


def read_by_shape(
    cells: Strings,
    shapes: Shapes,
    format_of: Callable[[Spelling], DateFormat | None],
    value_of: Callable[[Parts, DateFormat], Floats],
) -> Floats:
    """Each cell's value from its parts; NaN where its spelling has no format."""
    offsets, data = arrow.unpack_strings(arrow.trim(cells))
    values = np.full(len(cells), np.nan)
    for code, spelling in enumerate(shapes.spellings):
        if (format := format_of(spelling)) and len(rows := np.flatnonzero(shapes.codes == code)):
            values[rows] = value_of(_parts(data, offsets[rows], format), format)
    return values


def days_since_1970(year: Array, month: Array | int, day: Array | int) -> Floats:
    """NaN where there is no such day."""
    months = np.asarray((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    first, next_first = (each.astype("datetime64[D]").astype(np.int64) for each in (months, months + 1))
    exists = (year >= 1) & (month >= 1) & (month <= 12) & (day >= 1) & (first + day <= next_first)
    return np.where(exists, first + day - 1, np.nan)


def _clock_seconds(parts: Parts, format: DateFormat) -> Floats:
    """Without the fraction of a second."""
    hours, minutes, seconds = (parts.get(part, np.zeros(1, int)) for part in "HMS")
    exists: Bools = (minutes < 60) & (seconds <= 60)
    if format.half:
        exists = exists & (hours <= 12)
        hours = hours % 12 + (12 if format.half == "pm" else 0)
    return np.where(exists, 3600 * hours + 60 * minutes + seconds, np.nan)


def zone_of(parts: Parts, format: DateFormat) -> Floats:
    """Microseconds ahead of UTC."""
    seconds = 3600 * format.zone_hours + format.sign * (3600 * parts.get("z", 0) + 60 * parts.get("Z", 0))
    return np.asarray(seconds * SECOND)


def instants_of(parts: Parts, format: DateFormat, origin: float) -> Floats:
    """Microseconds in UTC since the origin, which is a whole second."""
    year = parts.get("Y", 0)
    if "y" in parts:
        short = parts["y"]
        year = np.select([short <= LAST_SHORT_YEAR, short >= FIRST_SHORT_YEAR], [2000 + short, 1900 + short], 0)
    month = 3 * parts["q"] - 2 if "q" in parts else parts.get("m", format.month)
    days = days_since_1970(np.asarray(year), month, parts.get("d", 1))
    clock = _clock_seconds(parts, format)
    clock = np.where(clock <= DAY / SECOND, clock, np.nan)  # 24:00 is the day's end
    zone = zone_of(parts, format) / SECOND
    instants: Floats = (days * (DAY / SECOND) + clock - zone - origin / SECOND) * SECOND + parts.get("f", 0) * SECOND
    return instants


def elapsed_of(parts: Parts, format: DateFormat) -> Floats:
    """Microseconds. Where there are days, a minus is theirs alone, as Python prints it."""
    clock = _clock_seconds(parts, format) * SECOND + parts.get("f", 0) * SECOND
    elapsed: Floats = format.sign * DAY * parts["D"] + clock if "D" in parts else format.sign * clock
    return elapsed
