"""Says why a cell has no value in its column's style."""

import re

from slr_cli.options.read_options import EPOCH
from slr_cli.reading.values.date_shapes import any_zone_formats, date_formats, unknown_zone
from slr_cli.reading.values.dates import EIGHT_DIGITS, DateStyle
from slr_cli.reading.values.numbers import NumberStyle
from slr_cli.reading.values.parse import Style
from slr_cli.reading.values.spelling import Kind, Spelling, shape_of, spelling_of
from slr_cli.reading.values.times import HOURS_FIRST, MINUTES_FIRST, TimeStyle
from slr_cli.wording import quoted

LOOKS_LIKE_TIME = r"\d[:/]\d|\d[-. ]+[A-Z]\w\w|[A-Z]\w\w[-. ]+\d|\d-?[QWMm]\d"


def _about_date(cell: str, spelling: Spelling, style: DateStyle, is_doubtful: bool) -> str:
    formats = {each.family: each.strptime for each in date_formats(spelling.shape)}
    if is_doubtful:
        flags = [f"--date-format '{formats.get(family, family)}'" for family in (style.family, style.rival)]
        return f"reads two ways; settle it with {' or '.join(flags)}"
    if style.family == EIGHT_DIGITS:
        return "is not a date like the YYYYMMDD above it (--date-format none reads them all as numbers)"
    if style.family == EPOCH:
        return "is not a time since 1970 like those above it"
    if "%y" in style.family and (
        re.search(r"(?<!\d)[4-6]\d(?!\d)", cell) if style.is_given else style.family in formats
    ):
        return "is not a date, or its century is unsure (write the years in full)"
    return f"is not a date in the column's format, {style.family} (--date-format sets another)"


def _about_time(spelling: Spelling, style: TimeStyle, is_doubtful: bool) -> str:
    if is_doubtful:
        return f"reads two ways; settle it with --date-format {HOURS_FIRST} or --date-format {MINUTES_FIRST}"
    return f"is not a time in the column's format, {style.format or 'h:mm:ss'} (--date-format sets another)"


def _about_number(cell: str, spelling: Spelling, style: NumberStyle, is_doubtful: bool) -> str:
    if style.has_unclear_unit(spelling):
        return f"beside {quoted(style.unit)} could step by 1,000 or by 1,024; write the units in full, as MB or MiB"
    if is_doubtful:
        cause = "reads two ways" if spelling.two_way else "has a decimal mark that the rows above it do not"
        return f"{cause}; settle it with --decimal , or --decimal ."
    if spelling.kind == Kind.INFINITY:
        return "is infinite"
    if spelling.kind in (Kind.DATE, Kind.TIME):
        return f"is a {spelling.kind.name.lower()} in a column of numbers"
    if spelling.kind != Kind.NUMBER:
        hint = " (if x is dates or times, give its --date-format)" if re.search(LOOKS_LIKE_TIME, cell) else ""
        return f"is not a number{hint}"
    if not style.factor(spelling.unit):
        return (
            f"lacks the column's unit, {quoted(style.unit)}"
            if style.unit
            else "has a unit or mark that other cells lack"
        )
    if spelling.currency not in ("", style.currency):
        return "has a currency that the rest of the column does not"
    if style.reads(spelling):
        return "is too large for float64"
    return f"does not fit the column's decimal mark, {quoted(style.mark)} (--decimal sets it)"


def complaint(cell: str, style: Style, is_doubtful: bool) -> str:
    """A sentence about the cell. For a doubtful one, it ends with the flags that settle it."""
    spelling, shape = spelling_of(shape_of(cell)), shape_of(cell).decode(errors="replace").strip()
    if zone := unknown_zone(shape):
        as_written = any_zone_formats(shape)[0].strptime
        cause = (
            f"is in the zone {zone}, which is unknown or has several meanings (--date-format '{as_written}' ignores it)"
        )
    elif isinstance(style, DateStyle):
        cause = _about_date(cell, spelling, style, is_doubtful)
    elif isinstance(style, TimeStyle):
        cause = _about_time(spelling, style, is_doubtful)
    else:
        cause = _about_number(cell, spelling, style, is_doubtful)
    return f"{quoted(cell)} {cause}"
