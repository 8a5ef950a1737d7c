"""What one of a table's first rows looks like: names, units, a rule or data."""

import re
from collections.abc import Sequence

from slr_cli.reading.formats.grid import Row
from slr_cli.reading.values.spelling import Kind, is_value, kind_of

UNIT = (
    r"[(\[].*[)\]]|\S*[°%$€£/^]\S*|[kcmµμun]?(?:m|M|g|s|l|L|V|A|W|J|Hz|Pa|mol)[23²³]?|-*|"
    r"sec|min|h|hrs?|K|N|C|USD|EUR|ft|in|lbs?|AU|a\.u\.|pp[mb]|rpm|dB|psi|bar|kWh|[KMGT]B|"
    r"(?i:deg\w*|(?:second|minute|volt|amp|ampere|ohm|gram|met(?:er|re)|lit(?:er|re)|dollar|euro)s?|percent)"
)
NO_READING = r"(?i)n\.?d\.?|bdl|b?l?lo[dq]|<.*|trace|error|missing|blank"


def _filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row.cells if cell.strip()]


def filled_count(row: Row) -> int:
    return len(_filled(row))


def holds_values(row: Row) -> bool:
    return not row.is_comment and any(map(is_value, row.cells))


def is_words(row: Row) -> bool:
    kinds = set(map(kind_of, row.cells))
    return Kind.TEXT in kinds and max(kinds) < Kind.NUMBER


def is_all_missing(row: Row) -> bool:
    return set(map(kind_of, row.cells)) == {Kind.MISSING}


def is_years(row: Row) -> bool:
    """A name, and then different years."""
    years = [cell.strip() for cell in row.cells if is_value(cell)]
    are_years = all(re.fullmatch(r"(?:1[89]|2[01])\d\d", year) for year in years)
    return len(years) > 1 and are_years and len(years) == len(set(years)) and Kind.TEXT in map(kind_of, row.cells)


def is_units(row: Row) -> bool:
    return is_words(row) and all(re.fullmatch(UNIT, cell) for cell in _filled(row))


def may_be_no_names(row: Row) -> bool:
    """Whether one of its cells is a unit, or a word that stands for a missing reading."""
    return any(
        kind_of(cell) == Kind.MISSING or re.fullmatch(f"{NO_READING}|(?-i:{UNIT})", cell) for cell in _filled(row)
    )


def _is_widths(row: Row) -> bool:
    """Such as 5s 20d 14n, in the RDB format."""
    return all(re.fullmatch(r"\d+[sdn]", cell) for cell in _filled(row)) and any(c[-1] != "s" for c in _filled(row))


def is_ruling(row: Row, following: Sequence[Row]) -> bool:
    """A rule, the widths of the fields, or their numbers: (1), (2), (3)."""
    cells = _filled(row)
    if all(re.fullmatch(r"[-=_+~:| ]{2,}", cell) for cell in cells):
        return True
    is_numbering = len(cells) > 1 and cells == [f"({number})" for number in range(1, len(cells) + 1)]
    return is_numbering or (_is_widths(row) and not any(map(_is_widths, following[:1])))


def under_header(rows: Sequence[Row]) -> Sequence[Row]:
    """The first of these rows, as long as they are units or rulings."""
    for at, row in enumerate(rows):
        if not (is_units(row) or is_ruling(row, rows[at + 1 : at + 2])):
            return rows[:at]
    return rows
