"""Decides each column's style from its cells. Any later cell that contradicts the style is refused."""

from collections import Counter
from collections.abc import Callable, Iterable
from enum import Enum
from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats, Ints
from slr_cli.arrow import Strings
from slr_cli.errors import InputError
from slr_cli.options.read_options import EPOCH, NO_DATES, ReadOptions
from slr_cli.reading.formats.columns import Column
from slr_cli.reading.values import dates, numbers, units
from slr_cli.reading.values.date_shapes import date_formats
from slr_cli.reading.values.dates import EIGHT_DIGITS, DateStyle
from slr_cli.reading.values.numbers import NumberStyle
from slr_cli.reading.values.parse import Style, marked_parts, read_values
from slr_cli.reading.values.spelling import Kind, Shapes, Spelling, shapes_of
from slr_cli.reading.values.times import TimeStyle, has_only_times

MOST_STRAY_BARE = 2  # cells without the unit, as in notes under a short table

Counts = list[tuple[Spelling, int]]  # in order of first appearance


class Role(NamedTuple):
    """What a column may be."""

    may_be_time: bool = False
    may_shift: bool = True  # only differences matter, so an origin may be subtracted
    is_x: bool = False  # rather than any column that is being described
    time_unit: str = "day"  # what an elapsed time counts
    like: Style | None = None  # the style of the same column elsewhere, whose decimal mark and unit it shares


class Certainty(Enum):
    NO_VALUES = 0
    TWO_WAYS = 1
    ASSUMED = 2
    PROVEN = 3


class Inference(NamedTuple):
    style: Style
    certainty: Certainty

    @property
    def is_undecided(self) -> bool:
        """Whether later rows may yet tell more."""
        return self.certainty in (Certainty.NO_VALUES, Certainty.TWO_WAYS)


def _commonest(counts: Iterable[tuple[str, int]]) -> str:
    totals: Counter[str] = Counter()
    for text, count in counts:
        totals[text] += count
    return max(totals, key=totals.__getitem__, default="")


def table_mark(columns: Iterable[Column]) -> str:
    """The decimal mark that these columns agree on, if any. One odd cell, such as a list 1,2, is no evidence."""
    marks = set()
    for column in columns:
        spelled, _ = column.parts()
        counts = [] if spelled is None else shapes_of(spelled).counts()
        if _commonest((each.kind.name, count) for each, count in counts if each.kind > Kind.MISSING) != "NUMBER":
            continue
        counts = [(each, count) for each, count in counts if each.kind == Kind.NUMBER]
        style, total = _with_unit(NumberStyle(), counts, 0), sum(count for _, count in counts)
        for mark in ".,":
            proofs = sum(count for each, count in counts if each.proof == mark and style.factor(each.unit))
            if proofs >= max(2, total / 4):
                marks.add(mark)
    return marks.pop() if len(marks) == 1 else ""


def assumed_style(delimiter: str | None, decimal: str | None) -> NumberStyle:
    if decimal:
        return NumberStyle(decimal, is_proven=True)
    if delimiter == ";":
        return NumberStyle(",", refused=".,")
    return NumberStyle(".", refused="" if delimiter in (",", None) else ",")


def _with_unit(style: NumberStyle, counts: Counts, stored_count: int) -> NumberStyle:
    """A unit, or one of its family, is written throughout. Letters on only some cells are flags, such as "125 b"."""
    written = [(spelling.unit, count) for spelling, count in counts if spelling.sign]
    style = style._replace(
        currency=_commonest((spelling.currency, count) for spelling, count in counts if spelling.currency),
        letters_are_bytes=any(unit in units.ONLY_BYTES for unit, _ in written),
    )
    usual = style._replace(unit=_commonest((unit, count) for unit, count in written if unit))
    members = list(dict.fromkeys(unit for unit, _ in written if usual.factor(unit)))
    total = sum(count for _, count in written)
    # A stored 0.12 is what 12% means, and a few lone digits may be zeros, which need no unit.
    bare = sum(count for unit, count in written if not unit) + (0 if usual.unit in units.DIVISORS else stored_count)
    zeros = sum(count for spelling, count in counts if usual.may_be_bare_zero(spelling))
    are_flags = 2 * bare > total or bare - zeros > max(total / 10, MOST_STRAY_BARE)
    if not members or ("" not in members and are_flags):
        return style
    return style._replace(unit=members[0], is_mixed=len(members) > 1)


def _number_style(
    counts: Counts, stored_count: int, assumed: NumberStyle, like: Style | None, other_mark: Callable[[], str]
) -> Inference:
    counts = [(spelling, count) for spelling, count in counts if spelling.kind == Kind.NUMBER]
    style = _with_unit(assumed, counts, stored_count)
    shared_mark = ""
    if isinstance(like, NumberStyle):
        style = style.in_unit_of(like)._replace(refused=like.refused or style.refused)
        shared_mark = like.mark if like.is_proven else ""
    if not style.is_proven:
        style = style._replace(has_two_way_cells=any(spelling.two_way for spelling, _ in counts))
        mark = _commonest((each.proof, count) for each, count in counts if each.proof and style.factor(each.unit))
        if not mark and style.has_two_way_cells:
            mark = shared_mark or other_mark()
        style = style._replace(mark=mark, is_proven=True) if mark else style
    if not counts and not stored_count:
        return Inference(style, Certainty.NO_VALUES)
    if any(style.lacks_mark_for(spelling) for spelling, _ in counts):
        return Inference(style, Certainty.TWO_WAYS)
    return Inference(style, Certainty.PROVEN if style.is_proven else Certainty.ASSUMED)


def _month_numbers(instants: Floats) -> Ints:
    return instants[np.isfinite(instants)].astype("datetime64[us]").astype("datetime64[M]").astype(int)


def _changes_by_month(instants: Floats) -> bool:
    """Jan-24 is a month if the month changes from row to row more often than the number; else it may be a day."""
    years, months = np.divmod(_month_numbers(instants), 12)
    return bool(np.count_nonzero(np.diff(months)) > np.count_nonzero(np.diff(years)))


def _runs_monthly_into_a_new_year(instants: Floats) -> bool:
    months = _month_numbers(np.unique(instants))
    return len(months) > 2 and bool((np.diff(months) == 1).all()) and months[0] // 12 < months[-1] // 12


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


def _date_style(spelled: Strings, shapes: Shapes) -> Inference:
    """The family that reads the most cells."""

    def instants(family: str) -> Floats:
        return dates.read_spelled(spelled, shapes, DateStyle(family))

    counts: Counter[str] = Counter()
    for spelling, count in shapes.counts():
        for format in date_formats(spelling.shape) if spelling.kind == Kind.DATE else ():
            counts[format.family] += count
    families = [family for family, count in counts.items() if count == max(counts.values())]
    if len(families) > 1:
        read = {family: np.isfinite(instants(family)).sum() for family in families}
        families = [family for family in families if read[family] == max(read.values())]
    first, *rivals = (family for family in families if sorted(family.lower()) == sorted(families[0].lower()))
    if rivals:
        monthly = [family for family in (first, *rivals) if _runs_monthly_into_a_new_year(instants(family))]
        return Inference(
            DateStyle(monthly[0]) if len(monthly) == 1 else DateStyle(first, rival=rivals[0]), Certainty.TWO_WAYS
        )
    if "%y" in first and "%d" not in first and not _changes_by_month(instants(first)):
        return Inference(DateStyle(first, rival=first.replace("%y", "%d")), Certainty.TWO_WAYS)
    return Inference(DateStyle(first), Certainty.PROVEN)


def _known(column: Column, style: Style, options: ReadOptions) -> Floats:
    values = read_values(column, style, options.na).values
    return values[~np.isnan(values)]


def given_style(column: Column, role: Role, options: ReadOptions) -> Style | None:
    """The style that --date-format gives the column, if it is one that the flag is about."""
    format = options.date_format
    if not role.may_be_time or format is None or format == NO_DATES:
        return None
    style: Style = DateStyle(format, is_given=True)
    if format == EPOCH:
        found = _known(column, NumberStyle(options.decimal or ".", is_proven=True), options)
        is_epoch = role.is_x or (len(found) and found.min() > 1e8)
        return DateStyle(EPOCH, tick=dates.epoch_tick(found)) if is_epoch else None
    if has_only_times(format) and not isinstance(role.like, DateStyle):
        style = TimeStyle(role.time_unit, format)
    elif "%y" not in format.lower() and not has_only_times(format):
        leap = DateStyle(format, is_given=True, has_leap_day=True)
        if "%d" in format and len(_known(column, leap, options)) > len(_known(column, style, options)):
            style = leap
    return style if role.is_x or len(_known(column, style, options)) else None


def _with_origin(style: Style, column: Column, role: Role, options: ReadOptions) -> Style:
    if isinstance(style, TimeStyle):
        return style
    values = _known(column, style._replace(rival="") if isinstance(style, DateStyle) else style, options)
    if not len(values):
        return style
    if isinstance(style, NumberStyle):
        may_be_dates = role.may_be_time and options.date_format != NO_DATES and not style.written_in
        if not (may_be_dates and values[0] > 1e7 and np.isfinite(dates.from_eight_digits(values)).all()):
            if may_be_dates and role.is_x:
                _refuse_months(values)
            may_shift = role.may_shift and style.unit not in units.DIVISORS and not style.is_mixed
            style = style._replace(may_be_fractions=style.may_be_fractions or bool(abs(values).max() <= 1))
            return style._replace(origin=numbers.origin_for(values, column)) if may_shift else style
        style, values = DateStyle(EIGHT_DIGITS), dates.from_eight_digits(values[:1])
    return style._replace(origin=values[0] // 1e6 * 1e6)


def infer_style(
    column: Column, role: Role, assumed: NumberStyle, other_mark: Callable[[], str], options: ReadOptions
) -> Inference:
    """`other_mark` gives the decimal mark of the rest of the table."""
    spelled, stored = marked_parts(column, options.na)
    stored_count = 0 if stored is None else int(np.isfinite(stored).sum())
    shapes = None if spelled is None else shapes_of(spelled)
    counts = shapes.counts() if shapes else []
    kinds = Counter({Kind.NUMBER: stored_count})
    for spelling, count in counts:
        kinds[spelling.kind] += count
    if style := given_style(column, role, options):
        found = Inference(style, Certainty.PROVEN)
    elif kinds[Kind.TIME] > max(kinds[Kind.NUMBER], kinds[Kind.DATE]):
        found = Inference(TimeStyle(role.time_unit), Certainty.PROVEN)
    elif shapes and kinds[Kind.DATE] > kinds[Kind.NUMBER] and options.date_format != NO_DATES:
        found = _date_style(spelled, shapes)
    else:
        assumed = assumed._replace(may_be_fractions=stored_count > 0)
        found = _number_style(counts, stored_count, assumed, role.like, other_mark)
    return found._replace(style=_with_origin(found.style, column, role, options))
