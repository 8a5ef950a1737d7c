"""A column's cells as values in a given style, and the reason for each cell that has none."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slr_cli import arrow
from slr_cli.arrays import Bools, Floats, Ints
from slr_cli.arrow import Strings
from slr_cli.instants import DAY, SECOND, is_on_calendar
from slr_cli.reading.formats.columns import ArrowColumn, Column
from slr_cli.reading.values import dates, numbers, times
from slr_cli.reading.values.dates import EIGHT_DIGITS, DateStyle
from slr_cli.reading.values.numbers import NumberStyle
from slr_cli.reading.values.spelling import Kind, Spelling, shapes_of
from slr_cli.reading.values.times import TimeStyle
from slr_cli.reading.values.units import DIVISORS

Style = NumberStyle | DateStyle | TimeStyle

# ODD is a number or date that does not belong in its column. DOUBTFUL needs a flag to be read at all.
VALUE, EMPTY, MISSING, TEXT, ODD, DOUBTFUL = range(6)
STATES = {Kind.EMPTY: EMPTY, Kind.MISSING: MISSING, Kind.TEXT: TEXT}


class Parsed(NamedTuple):
    values: Floats  # NaN where there is none
    states: Ints | None  # None if every cell has a value
    zones: Floats | None = None  # of dates, if their calendar is needed and they have any

    @property
    def has_value(self) -> Bools:
        return ~np.isnan(self.values)

    def every_state(self) -> Ints:
        return np.zeros(len(self.values), np.uint8) if self.states is None else self.states


def _is_plain(mark: str) -> bool:
    """Whether a mark for missing values is a plain number, and so also marks other spellings of it."""
    return re.fullmatch(r"-?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?", mark) is not None


def marked_parts(column: Column, na: Sequence[str]) -> tuple[Strings | None, Floats | None]:
    """The column's parts, with the user's own marks for a missing value turned into a usual one."""
    spelled, stored = column.parts()
    if na and spelled is not None:
        is_marked = arrow.is_in(arrow.trim(spelled), [mark.strip() for mark in na])
        spelled = arrow.where(is_marked, arrow.scalar("NA"), spelled) if is_marked.any() else spelled
    return spelled, stored


def is_missing(column: Column, na: Sequence[str]) -> Bools:
    """Which cells of any column, text included, are empty or mark a missing value."""
    spelled, stored = marked_parts(column, na)
    missing = np.ones(len(column.text), bool) if stored is None else np.isnan(stored)
    if spelled is not None:
        shapes = shapes_of(spelled)
        missing &= np.array([spelling.kind <= Kind.MISSING for spelling in shapes.spellings])[shapes.codes]
    return missing


def _state(spelling: Spelling, style: Style) -> int:
    """Of a cell with this spelling, if it gave no value."""
    if not isinstance(style, DateStyle) and style.is_in_doubt(spelling):
        return DOUBTFUL
    return STATES.get(spelling.kind, ODD)


def _read_spelled(cells: Strings, style: Style) -> tuple[Floats, Ints]:
    shapes = shapes_of(cells)
    if isinstance(style, DateStyle):
        values = dates.read_spelled(cells, shapes, style)
    elif isinstance(style, TimeStyle):
        values = times.read_spelled(cells, shapes, style)
    else:
        values = numbers.read_styled(cells, shapes, style)
    has_value = np.isfinite(values)
    states = np.array([_state(spelling, style) for spelling in shapes.spellings], np.uint8).take(shapes.codes)
    states *= ~has_value  # VALUE is 0
    if isinstance(style, DateStyle) and style.rival:
        rival = dates.read_spelled(cells, shapes, style._replace(family=style.rival))
        states[(rival != values) & (has_value | np.isfinite(rival))] = DOUBTFUL
    return values, states


def _read_stored(column: Column, stored: Floats, style: Style) -> tuple[Floats, Ints]:
    # A stored 0.12 is what 12% means, but beside "5 kg" a stored 5 has lost its unit.
    belongs = isinstance(style, NumberStyle) and style.unit in ("", *DIVISORS)
    states = np.full(len(stored), VALUE if belongs else ODD, np.uint8)
    if not (is_finite := np.isfinite(stored)).all():
        states[~is_finite] = np.where(np.isnan(stored[~is_finite]), EMPTY, ODD)
    if column.is_decimal and belongs and style.origin:
        digits = arrow.where(np.isfinite(stored), column.text, arrow.scalar("0"))
        return numbers.less_origin(digits, style.origin), states
    return stored - style.origin if style.origin else stored, states


def _read_numeric_dates(column: Column, style: DateStyle, na: Sequence[str]) -> Parsed:
    if style.family == EIGHT_DIGITS:
        whole = read_values(column, NumberStyle(is_proven=True), na)
        instants = dates.from_eight_digits(whole.values) - style.origin
    else:
        # Only nanoseconds have more digits than float64, and need the origin taken off before they are rounded.
        origin = style.origin if style.tick < 1 else 0.0
        whole = read_values(column, NumberStyle(is_proven=True, origin=origin / style.tick), na)
        instants = whole.values * style.tick + (origin - style.origin)
    is_odd = whole.has_value & ~is_on_calendar(instants + style.origin)
    return Parsed(instants, np.where(is_odd, ODD, whole.every_state()))


def _read_plain(column: Column, style: Style) -> Floats | None:
    """The values, if Arrow takes every cell as it stands."""
    if isinstance(style, DateStyle):
        return dates.read_iso(column, style)
    return numbers.read_plain(column, style) if isinstance(style, NumberStyle) else None


def _read(column: Column, style: Style, na: Sequence[str]) -> Parsed:
    if isinstance(style, DateStyle) and style.is_numeric:
        return _read_numeric_dates(column, style, na)
    marks_no_value = all(_is_plain(mark) or not any(map(str.isdigit, mark)) for mark in na)
    if marks_no_value and (plain := _read_plain(column, style)) is not None:
        return Parsed(plain, None)
    is_given_format = style.is_given if isinstance(style, DateStyle) else isinstance(style, TimeStyle) and style.format
    spelled, stored = marked_parts(ArrowColumn(column.text) if is_given_format else column, na)
    if stored is None:
        return Parsed(*_read_spelled(spelled, style))
    if spelled is None:
        return Parsed(*_read_stored(column, stored, style))
    both = zip(_read_spelled(spelled, style), _read_stored(column, stored, style), strict=True)
    return Parsed(*(np.where(np.isnan(stored), *pair) for pair in both))


def with_time_of_day(days: Parsed, seconds: Parsed) -> Parsed:
    """Dates and their times as one column. A row without both has no value."""
    is_too_late = (seconds.values < 0) | (seconds.values > DAY / SECOND)
    states = np.maximum(days.every_state(), np.where(is_too_late, ODD, seconds.every_state()))
    values = np.where(states == VALUE, days.values + seconds.values * SECOND, np.nan)
    return days._replace(values=values, states=states if states.any() else None)


def read_values(column: Column, style: Style, na: Sequence[str]) -> Parsed:
    parsed = _read(column, style, na)
    if marks := [float(mark) for mark in na if _is_plain(mark)]:
        # 999 also marks 999.0, and a number that a workbook stores.
        stored = parsed.values + style.origin if isinstance(style, NumberStyle) else column.parts()[1]
        if stored is not None:
            parsed = Parsed(parsed.values, np.where(np.isin(stored, marks), MISSING, parsed.every_state()))
    if parsed.states is None or not parsed.states.any():
        return Parsed(parsed.values, None)
    return Parsed(np.where(parsed.states == VALUE, parsed.values, np.nan), parsed.states)
