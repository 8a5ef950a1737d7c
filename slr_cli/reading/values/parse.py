"""A column's cells as values in a given style, and the reason for each cell that has none."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slr_cli import arrow
from slr_cli.arrays import Bools, Floats, Ints
from slr_cli.arrow import Strings
from slr_cli.reading.formats.columns import ArrowColumn, Column
from slr_cli.reading.values import dates, numbers
from slr_cli.reading.values.date_shapes import date_formats
from slr_cli.reading.values.dates import EIGHT_DIGITS, DateStyle
from slr_cli.reading.values.numbers import NumberStyle
from slr_cli.reading.values.spelling import PLAIN, TO_SHAPE, Kind, Spelling, shapes_of, spelling_of
from slr_cli.wording import quoted

Style = NumberStyle | DateStyle

# ODD is a number or date that does not belong in its column. DOUBTFUL needs a flag to be read at all.
VALUE, EMPTY, MISSING, TEXT, ODD, DOUBTFUL = range(6)
STATES = {Kind.EMPTY: EMPTY, Kind.MISSING: MISSING, Kind.TEXT: TEXT}


class Parsed(NamedTuple):
    values: Floats  # NaN where there is none
    states: Ints | None  # None if every cell has a value

    @property
    def has_value(self) -> Bools:
        return ~np.isnan(self.values)

    def every_state(self) -> Ints:
        return np.zeros(len(self.values), np.uint8) if self.states is None else self.states


def _is_plain(mark: str) -> bool:
    return PLAIN.fullmatch(mark.encode(errors="replace").translate(TO_SHAPE).decode()) is not None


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
    if isinstance(style, NumberStyle) and style.is_in_doubt(spelling):
        return DOUBTFUL
    return STATES.get(spelling.kind, ODD)


def _read_spelled(cells: Strings, style: Style) -> tuple[Floats, Ints]:
    shapes = shapes_of(cells)
    if isinstance(style, DateStyle):
        values = dates.read_spelled(cells, shapes, style)
    else:
        values = numbers.read_styled(cells, shapes, style)
    has_value = np.isfinite(values)
    states = np.array([_state(spelling, style) for spelling in shapes.spellings], np.uint8).take(shapes.codes)
    states *= ~has_value
    if isinstance(style, DateStyle) and style.rival:
        rival = dates.read_spelled(cells, shapes, style._replace(family=style.rival))
        states[(rival != values) & (has_value | np.isfinite(rival))] = DOUBTFUL
    return values, states


def _read_stored(stored: Floats, style: Style) -> tuple[Floats, Ints]:
    # A stored 0.12 is what 12% means, but beside "5 kg" a stored 5 has lost its unit.
    belongs = isinstance(style, NumberStyle) and style.unit in ("", *numbers.DIVISORS)
    states = np.uint8(ODD) * ~(np.isfinite(stored) & belongs)
    states[np.isnan(stored)] = EMPTY
    return stored - style.origin, states


def _read(column: Column, style: Style, na: Sequence[str]) -> Parsed:
    if isinstance(style, DateStyle) and style.family == EIGHT_DIGITS:
        whole = read_values(column, NumberStyle(is_proven=True), na)
        instants = dates.from_eight_digits(whole.values) - style.origin
        return Parsed(instants, np.where(np.isnan(instants) & ~np.isnan(whole.values), ODD, whole.every_state()))
    if all(_is_plain(mark) or not any(map(str.isdigit, mark)) for mark in na):
        plain = dates.read_iso(column, style) if isinstance(style, DateStyle) else numbers.read_plain(column, style)
        if plain is not None:
            return Parsed(plain, None)
    is_given_format = isinstance(style, DateStyle) and style.is_given
    spelled, stored = marked_parts(ArrowColumn(column.text) if is_given_format else column, na)
    if stored is None:
        return Parsed(*_read_spelled(spelled, style))
    if spelled is None:
        return Parsed(*_read_stored(stored, style))
    both = zip(_read_spelled(spelled, style), _read_stored(stored, style), strict=True)
    return Parsed(*(np.where(np.isnan(stored), *pair) for pair in both))


def read_values(column: Column, style: Style, na: Sequence[str]) -> Parsed:
    parsed = _read(column, style, na)
    if marks := [float(mark) for mark in na if _is_plain(mark)]:
        # 999 also marks 999.0, and a number that a workbook stores.
        stored = column.parts()[1] if isinstance(style, DateStyle) else parsed.values + style.origin
        if stored is not None:
            parsed = Parsed(parsed.values, np.where(np.isin(stored, marks), MISSING, parsed.every_state()))
    if parsed.states is None or not parsed.states.any():
        return Parsed(parsed.values, None)
    return Parsed(np.where(parsed.states == VALUE, parsed.values, np.nan), parsed.states)


def _date_complaint(spelling: Spelling, style: DateStyle, is_doubtful: bool) -> str:
    if is_doubtful:
        spelled = {each.family: each.strptime for each in date_formats(spelling.shape)}
        flags = [f"--date-format '{spelled.get(family, family)}'" for family in (style.family, style.rival)]
        return f"reads two ways; settle it with {' or '.join(flags)}"
    if style.family == EIGHT_DIGITS:
        return "is not a date like the YYYYMMDD above it (--date-format none reads them all as numbers)"
    if (
        "%y" in style.family
        and not style.is_given
        and style.family in (each.family for each in date_formats(spelling.shape))
    ):
        return "is not a date, or its century is unsure (write the years in full)"
    return f"is not a date in the column's format, {style.family} (--date-format sets another)"


def _number_complaint(cell: str, spelling: Spelling, style: NumberStyle, is_doubtful: bool) -> str:
    if is_doubtful:
        cause = "reads two ways" if spelling.two_way else "has a decimal mark that the rows above it do not"
        return f"{cause}; settle it with --decimal , or --decimal ."
    if spelling.kind == Kind.INFINITY:
        return "is infinite"
    if spelling.kind == Kind.DATE:
        return "is a date in a column of numbers"
    if spelling.kind != Kind.NUMBER:
        may_be_date = re.search(r"\d[:/]\d|\d[-. ]+[A-Z]\w\w|[A-Z]\w\w[-. ]+\d|\d-?[QW]\d", cell) is not None
        return "is not a number" + " (if x is dates or times, give its --date-format)" * may_be_date
    if spelling.unit != style.unit:
        return (
            f"lacks the column's unit, {quoted(style.unit)}"
            if style.unit
            else "has a unit or mark that other cells lack"
        )
    if spelling.currency not in ("", style.currency):
        return "has a currency that the rest of the column does not"
    if style.reads(spelling) and "e" in cell.lower():
        return "is too large for float64"
    return f"does not fit the column's decimal mark, {quoted(style.mark)} (--decimal sets it)"


def complaint(cell: str, style: Style, is_doubtful: bool) -> str:
    """Why a cell has no value, as a sentence about it."""
    spelling = spelling_of(cell.encode().translate(TO_SHAPE))
    if isinstance(style, DateStyle):
        return f"{quoted(cell)} {_date_complaint(spelling, style, is_doubtful)}"
    return f"{quoted(cell)} {_number_complaint(cell, spelling, style, is_doubtful)}"
