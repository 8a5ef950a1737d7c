"""Cells as instants: microseconds in UTC, counted from an origin near the column's first date."""

import re
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from slr_cli import arrow
from slr_cli.arrays import Floats
from slr_cli.arrow import Strings
from slr_cli.errors import InputError
from slr_cli.instants import DAY, SECOND, is_on_calendar
from slr_cli.options.read_options import EPOCH
from slr_cli.reading.formats.columns import Column
from slr_cli.reading.values.date_shapes import DateFormat, date_formats
from slr_cli.reading.values.spelling import Kind, Shapes, Spelling

ISO = "%Y-%m-%d"
EIGHT_DIGITS = "YYYYMMDD"
UNSURE_CENTURY = np.datetime64("2040", "us").astype(int)  # pandas reads the years 40 to 68 as from here on
LEAP_YEAR = "1904"  # for a format without a year, whose dates are otherwise in 1900


class DateStyle(NamedTuple):
    """How a column writes its dates."""

    family: str
    is_given: bool = False  # by --date-format, which is then the whole format
    rival: str = ""  # a family that fits the column as well
    origin: float = 0.0
    tick: float = SECOND  # the microseconds in one unit of an epoch
    has_leap_day: bool = False  # though the given format has no year

    @property
    def written_in(self) -> str:
        return ""

    @property
    def is_numeric(self) -> bool:
        return self.family in (EIGHT_DIGITS, EPOCH)

    def format_of(self, spelling: Spelling) -> DateFormat | None:
        formats = date_formats(spelling.shape) if spelling.kind == Kind.DATE else ()
        return next((format for format in formats if format.family == self.family), None)


def epoch_tick(numbers: Floats) -> float:
    """Seconds, ms, µs or ns: the largest under which the middle number falls before the year 5000."""
    size = float(np.median(abs(numbers))) if len(numbers) else 0.0
    return next((tick for tick in (SECOND, 1e3, 1.0) if size * tick < 1e11 * SECOND), 1e-3)


def from_eight_digits(numbers: Floats) -> Floats:
    """Integers such as 20240301 as instants; NaN where one is not a date."""
    from slr_cli.reading.values.date_parts import days_since_1970

    plausible = (numbers >= 1600_00_00) & (numbers < 2300_00_00) & (numbers % 1 == 0)
    whole = np.where(plausible, numbers, 0).astype(int)
    return days_since_1970(whole // 10000, whole // 100 % 100, whole % 100) * DAY


def read_iso(column: Column, style: DateStyle) -> Floats | None:
    """The instants if every cell is a bare ISO 8601 date; else None."""
    if style.is_given or style.family.removesuffix("%z") != ISO:
        return None
    instants = column.cast(pa.timestamp("us", "UTC" if style.family != ISO else None))
    if instants is None or not is_on_calendar(instants).all():
        return None
    return (instants - int(style.origin)).astype(float)


def read_given(cells: Strings, style: DateStyle) -> Floats:
    """By a format of `strptime`."""
    import pandas as pd

    codes, distinct = arrow.distinct(arrow.trim(cells))
    texts, format = distinct.to_pandas(), style.family
    texts = texts.mask(texts.isin(["now", "today"]))  # pandas would take these for the present moment
    if "%p" in format:
        format = format.replace("%H", "%I")  # beside %H, PM would be ignored
    if style.has_leap_day:
        texts, format = f"{LEAP_YEAR} " + texts, f"%Y {format}"
    try:
        parsed = pd.to_datetime(texts, format=format, errors="coerce", utc=True, cache=False)
    except (ValueError, re.error) as error:
        raise InputError(f"--date-format cannot be used: {error}") from error
    instants = parsed.dt.tz_localize(None).to_numpy()
    whole = instants.astype("datetime64[us]")
    nanoseconds = (instants - whole) / np.timedelta64(1, "ns")  # NaN where there is no date
    values: Floats = whole.view(np.int64) - int(style.origin) + nanoseconds / 1000
    if "%y" in format or "%D" in format:
        values[values + style.origin >= UNSURE_CENTURY] = np.nan
    return values[codes]


def read_spelled(cells: Strings, shapes: Shapes, style: DateStyle) -> Floats:
    """The instants; NaN where a cell is not a date in this style."""
    if style.is_given:
        return read_given(cells, style)
    from slr_cli.reading.values.date_parts import instants_of, read_by_shape

    values = read_by_shape(cells, shapes, style.format_of, partial(instants_of, origin=style.origin))
    return np.where(is_on_calendar(values + style.origin), values, np.nan)
