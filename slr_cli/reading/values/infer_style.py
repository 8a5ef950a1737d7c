"""Decides each column's style from its cells. Any later cell that contradicts the style is refused."""

from collections import Counter
from collections.abc import Callable, Sequence
from enum import Enum
from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats
from slr_cli.arrow import Strings
from slr_cli.errors import InputError
from slr_cli.options.read_options import NO_DATES, ReadOptions
from slr_cli.reading.formats.columns import Column
from slr_cli.reading.formats.grid import Cells
from slr_cli.reading.values import dates, numbers
from slr_cli.reading.values.date_shapes import date_formats
from slr_cli.reading.values.dates import EIGHT_DIGITS, DateStyle
from slr_cli.reading.values.numbers import NumberStyle
from slr_cli.reading.values.parse import Style, marked_parts, read_values
from slr_cli.reading.values.spelling import Kind, Shapes, Spelling, shapes_of


class Role(NamedTuple):
    """What a column may be."""

    may_be_dates: bool = False
    may_shift: bool = True  # only differences matter, so an origin may be subtracted
    is_x: bool = False  # rather than any column that is being described


class Certainty(Enum):
    NO_VALUES = 0
    TWO_WAYS = 1
    ASSUMED = 2
    PROVEN = 3


def _commonest(counts: list[tuple[str, int]]) -> str:
    totals: Counter[str] = Counter()
    for text, count in counts:
        totals[text] += count
    return max(totals, key=totals.__getitem__, default="")


def table_mark(cells: Cells, labels: Sequence[int]) -> str:
    """The decimal mark that the table's columns of numbers agree on, if any."""
    marks = set()
    for position, column in enumerate(cells.all_columns()):
        spelled = None if position in labels else column.parts()[0]
        counts = shapes_of(spelled).counts() if spelled is not None else []
        kinds = [(spelling.kind.name, count) for spelling, count in counts if spelling.kind > Kind.MISSING]
        if _commonest(kinds) == Kind.NUMBER.name:
            unit = _unit([each for each in counts if each[0].kind == Kind.NUMBER], 0)
            marks |= {spelling.proof for spelling, _ in counts if spelling.proof and spelling.unit == unit}
    return marks.pop() if len(marks) == 1 else ""


def assumed_style(delimiter: str | None, decimal: str | None) -> NumberStyle:
    if decimal:
        return NumberStyle(decimal, is_proven=True)
    if delimiter == ";":
        return NumberStyle(",", refused=".,")
    return NumberStyle(".", refused="" if delimiter in (",", None) else ",")


def _unit(counts: list[tuple[Spelling, int]], stored_count: int) -> str:
    """A unit is written throughout. Letters on only some cells are flags, such as "125 b"."""
    units = [(spelling.unit, count) for spelling, count in counts if spelling.sign]
    unit = _commonest([each for each in units if each[0]])
    # A stored 0.12 is what 12% means, so it does not count against that unit.
    bare = sum(count for each, count in units if not each) + stored_count * (unit not in numbers.DIVISORS)
    return unit if 10 * bare < sum(count for _, count in units) else ""


def _number_style(
    counts: list[tuple[Spelling, int]], stored_count: int, other_mark: Callable[[], str], assumed: NumberStyle
) -> tuple[NumberStyle, Certainty]:
    counts = [(spelling, count) for spelling, count in counts if spelling.kind == Kind.NUMBER]
    unit = _unit(counts, stored_count)
    currency = _commonest([(spelling.currency, count) for spelling, count in counts if spelling.currency])
    style = assumed._replace(unit=unit, currency=currency)
    if not style.is_proven:
        mark = _commonest([(each.proof, count) for each, count in counts if each.proof and each.unit == unit])
        if not mark and any(spelling.two_way for spelling, _ in counts):
            mark = other_mark()
        style = style._replace(mark=mark, is_proven=True) if mark else style
    if not counts and not stored_count:
        return style, Certainty.NO_VALUES
    if any(style.is_in_doubt(spelling) for spelling, _ in counts):
        return style, Certainty.TWO_WAYS
    return style, Certainty.PROVEN if style.is_proven else Certainty.ASSUMED


def _runs_by_month(instants: Floats) -> bool:
    """Jan-24 is a month if the month changes from row to row more often than the number; else it may be a day."""
    years, months = np.divmod(
        instants[np.isfinite(instants)].astype("datetime64[us]").astype("datetime64[M]").astype(int), 12
    )
    return bool(np.count_nonzero(np.diff(months)) > np.count_nonzero(np.diff(years)))


def _refuse_months(values: Floats) -> None:
    """12.2024 and 202412 read as numbers too, but then the step into a new year is wrong."""
    if len(values) < 4 or not (1 <= values[0] < 13 or 190_000 < values[0] < 210_000):
        return
    six_digits, four_decimals = np.divmod(values, 100), (values % 1 * 10_000, np.floor(values))
    for format, (year, month) in ("%Y%m", six_digits), ("%m.%Y", four_decimals):
        is_whole = (abs(year - year.round()) < 1e-6) & (month % 1 == 0)
        if (is_whole & (abs(year - 2000) < 100) & (month >= 1) & (month <= 12)).all() and np.ptp(year) > 0.5:
            raise InputError(
                f"x looks like months; use --date-format {format} for dates, or --date-format none for numbers"
            )


def _date_style(spelled: Strings, shapes: Shapes) -> tuple[DateStyle, Certainty]:
    """The family that reads the most cells."""
    counts: Counter[str] = Counter()
    for spelling, count in shapes.counts():
        for format in date_formats(spelling.shape) if spelling.kind == Kind.DATE else ():
            counts[format.family] += count
    families = [family for family, count in counts.items() if count == max(counts.values())]
    if len(families) > 1:
        read = {f: np.isfinite(dates.read_spelled(spelled, shapes, DateStyle(f))).sum() for f in families}
        families = [family for family in families if read[family] == max(read.values())]
    rivals = [family for family in families[1:] if sorted(family.lower()) == sorted(families[0].lower())]
    if rivals:
        return DateStyle(families[0], rival=rivals[0]), Certainty.TWO_WAYS
    style = DateStyle(families[0])
    if (
        "%y" in style.family
        and "%d" not in style.family
        and not _runs_by_month(dates.read_spelled(spelled, shapes, style))
    ):
        return style._replace(rival=style.family.replace("%y", "%d")), Certainty.TWO_WAYS
    return style, Certainty.PROVEN


def _with_origin(style: Style, column: Column, role: Role, options: ReadOptions) -> Style:
    values = read_values(column, style._replace(rival="") if isinstance(style, DateStyle) else style, options.na)[0]
    values = values[~np.isnan(values)]
    if not len(values):
        return style
    if isinstance(style, NumberStyle):
        may_be_dates = role.may_be_dates and options.date_format != NO_DATES and not (style.unit or style.currency)
        if not (may_be_dates and values[0] > 1e7 and np.isfinite(dates.from_eight_digits(values)).all()):
            if may_be_dates and role.is_x:
                _refuse_months(values)
            may_shift = role.may_shift and style.unit not in numbers.DIVISORS
            return style._replace(origin=numbers.origin_for(values)) if may_shift else style
        style, values = DateStyle(EIGHT_DIGITS), dates.from_eight_digits(values[:1])
    return style._replace(origin=values[0] // 1e6 * 1e6)


def infer_style(
    column: Column, role: Role, assumed: NumberStyle, other_mark: Callable[[], str], options: ReadOptions
) -> tuple[Style, Certainty]:
    """`other_mark` gives the decimal mark of the rest of the table."""
    spelled, stored = marked_parts(column, options.na)
    stored_count = 0 if stored is None else int(np.isfinite(stored).sum())
    shapes = None if spelled is None else shapes_of(spelled)
    counts = shapes.counts() if shapes else []
    found = Counter({Kind.NUMBER: stored_count})
    for spelling, count in counts:
        found[spelling.kind] += count
    style: Style
    given = DateStyle(options.date_format or NO_DATES, is_given=True)
    is_given = role.may_be_dates and given.family != NO_DATES
    if is_given and (role.is_x or not np.isnan(read_values(column, given, options.na).values).all()):
        style, certainty = given, Certainty.PROVEN
    elif shapes and found[Kind.DATE] > found[Kind.NUMBER] and options.date_format != NO_DATES:
        style, certainty = _date_style(spelled, shapes)
    else:
        style, certainty = _number_style(counts, stored_count, other_mark, assumed)
    return _with_origin(style, column, role, options), certainty
