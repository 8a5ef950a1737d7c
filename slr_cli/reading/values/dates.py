"""Text to instants: microseconds in UTC, counted from an origin near the column's first date."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from slr_cli import arrow
from slr_cli.arrays import Floats
from slr_cli.arrow import Strings
from slr_cli.errors import InputError
from slr_cli.instants import DAY, is_on_calendar
from slr_cli.reading.formats.columns import ArrowColumn, Column
from slr_cli.reading.values.date_shapes import DateFormat, date_formats
from slr_cli.reading.values.spelling import LONGEST_VALUE, Kind, Shapes

ISO = "%Y-%m-%d"
EIGHT_DIGITS = "YYYYMMDD"
# With two digits, 40 to 68 are read as 2040 to 2068, but are far likelier to be of the century before.
UNSURE_CENTURY = np.datetime64("2040", "us").astype(int)


class DateStyle(NamedTuple):
    """How a column writes its dates."""

    family: str
    is_given: bool = False  # by --date-format, which is then the whole format
    rival: str = ""  # a family that fits the column as well
    origin: float = 0.0

    @property
    def written_in(self) -> str:
        return ""

    @property
    def example(self) -> str:
        return "a date, such as 2027-03-01"


def from_eight_digits(numbers: Floats) -> Floats:
    """Integers such as 20240301 as instants; NaN where one is not a date."""
    plausible = (numbers >= 1600_00_00) & (numbers < 2300_00_00) & (numbers % 1 == 0)
    whole = np.where(plausible, numbers, 1970_01_01).astype(int)
    year, month, day = whole // 10000, whole // 100 % 100, whole % 100
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    is_date = plausible & (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    return np.where(is_date, days.astype(int) * DAY, np.nan)


def read_iso(column: Column, style: DateStyle) -> Floats | None:
    """The instants if every cell is a bare ISO 8601 date; else None."""
    if style.is_given or style.family.removesuffix("%z") != ISO:
        return None
    instants = column.cast(pa.timestamp("us", "UTC" if style.family != ISO else None))
    if instants is None or not is_on_calendar(instants).all():
        return None
    return (instants - int(style.origin)).astype(float)


def _parse(cells: Strings, format: str, origin: float) -> Floats:
    import pandas as pd

    codes, distinct = arrow.distinct(cells)
    try:
        parsed = pd.to_datetime(distinct.to_pandas(), format=format, errors="coerce", utc=True, cache=False)
    except (ValueError, re.error) as error:
        raise InputError(f"--date-format cannot be used: {error}") from error
    instants = parsed.dt.tz_localize(None).to_numpy()
    whole = instants.astype("datetime64[us]")
    nanoseconds = (instants - whole) / np.timedelta64(1, "ns")  # NaN where there is no date
    values: Floats = whole.view(np.int64) - int(origin) + nanoseconds / 1000
    return values[codes]


def _read_alike(cells: Strings, format: DateFormat, style: DateStyle) -> Floats:
    """Cells of one shape. A long column repeats its days, so those are parsed apart from the times."""
    if (instants := read_iso(ArrowColumn(cells), style)) is not None:
        return instants
    origin_time = style.origin % DAY if format.time else 0
    date = arrow.cut(cells, 0, format.gap_span[0])
    date = arrow.replace(date, "Sept", "Sep") if "%b" in format.date else date
    days = _parse(date, format.date, style.origin - origin_time)
    if not format.time:
        return days
    times = arrow.join([arrow.scalar("1970-01-01"), arrow.cut(cells, format.gap_span[1], LONGEST_VALUE)], " ")
    clock = read_iso(ArrowColumn(times), DateStyle(f"{ISO}%z" if "%z" in format.time else ISO, origin=origin_time))
    return days + (_parse(times, f"{ISO} {format.time}", origin_time) if clock is None else clock)


def read_spelled(cells: Strings, shapes: Shapes, style: DateStyle) -> Floats:
    """The instants; NaN where a cell is not a date in this style."""
    cells = arrow.trim(cells)
    if style.is_given:
        return _parse(cells, style.family, style.origin)
    formats: dict[DateFormat, list[int]] = {}
    for code, spelling in enumerate(shapes.spellings):
        for format in date_formats(spelling.shape) if spelling.kind == Kind.DATE else ():
            if format.family == style.family:
                formats.setdefault(format, []).append(code)
    values = np.full(len(cells), np.nan)
    for format, codes in formats.items():
        if len(rows := np.flatnonzero(np.isin(shapes.codes, codes))):
            values[rows] = _read_alike(arrow.take(cells, rows), format, style)
    if "%y" in style.family:
        values[values + style.origin >= UNSURE_CENTURY] = np.nan
    return np.where(is_on_calendar(values + style.origin), values, np.nan)
