"""Finds the table among the first rows of a grid: by the names in its header, or else by its shape."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from slr_cli.options.read_options import ReadOptions
from slr_cli.reading import limits
from slr_cli.reading.formats.grid import Grid, Layout, Row
from slr_cli.reading.table import names
from slr_cli.reading.values.spelling import Kind, is_value, kind_of

SAMPLE_ROWS = 30
UNIT = (
    r"[(\[].*[)\]]|\S*[°%$€£/]\S*|[kcmµμn]?(?:m|M|g|s|l|L|V|A|W|Hz|Pa|mol)[23²³]?|-*|"
    r"sec|min|h|hrs?|K|N|USD|EUR|ft|in|lbs?|AU|a\.u\.|pp[mb]|rpm|dB|psi|bar|kWh|[KMGT]B"
)


class Candidate(NamedTuple):
    grid: Grid
    layout: Layout
    sample: list[Row]  # rows below the header that hold values
    is_regular: bool  # those rows all fit the header

    @property
    def shift(self) -> int:
        return self.layout.first_column

    @property
    def own_names(self) -> list[str]:
        """Those of the columns proper, without the row names."""
        return self.layout.names[self.shift :]


def head_of(grid: Grid, options: ReadOptions) -> Iterator[Row]:
    rows = grid.head()
    if options.excluded_lines:
        rows = (row for row in rows if not any(first <= row.line <= last for first, last in options.excluded_lines))
    return islice(rows, limits.HEAD_ROWS + SAMPLE_ROWS)


def _filled_width(cells: list[str]) -> int:
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def _usual_width(rows: Sequence[Row]) -> int:
    return Counter(len(row.cells) for row in rows).most_common(1)[0][0] if rows else 0


def _holds_values(row: Row) -> bool:
    return not row.is_comment and any(map(is_value, row.cells))


def _has_row_names(header: Row, sample: list[Row]) -> bool:
    width = len(header.cells) + 1
    return (
        all(len(row.cells) == width and row.cells[0].strip() for row in sample)
        and any(row.cells[-1].strip() for row in sample)
        and not any(re.fullmatch(r"\s*-?\d*[.,]\d+\s*", row.cells[0]) for row in sample)
        and len({row.cells[0] for row in sample}) == len(sample)
    )


def candidate(grid: Grid, header: Row | None, sample: list[Row], first_line: int, title_rows: int) -> Candidate:
    column_names = [*map(names.tidy, header.cells)] if header else [""] * _usual_width(sample)
    if header and header.is_comment:
        column_names[0] = names.uncommented(column_names[0])
    has_row_names = bool(header and _has_row_names(header, sample))
    column_names = ["", *column_names] if has_row_names else column_names
    width = len(column_names)
    is_regular = all(
        len(row.cells) == width or not (grid.is_aligned or _filled_width(row.cells) > width) for row in sample
    )
    return Candidate(grid, Layout(header, column_names, first_line, has_row_names, title_rows), sample, is_regular)


def _named_positions(row: Row, selectors: Sequence[str]) -> list[int] | None:
    """The columns that the selectors may mean, if this row could be their header."""
    positions = []
    for selector in selectors:
        if not (found := names.matching(selector, row.cells)):
            return None
        positions += found
    by_name = [s for s in selectors if not 0 < (names.as_position(s) or 0) <= len(row.cells)]
    are_numbers = all(re.fullmatch(r"[-+]?[\d.,]+", selector) for selector in by_name)
    if not by_name or (are_numbers and Kind.TEXT not in map(kind_of, row.cells)):
        return None
    return positions


def by_names(grid: Grid, selectors: Sequence[str], key_count: int, options: ReadOptions) -> Candidate | None:
    """The table under the last row that holds the names before any values appear in the key columns."""
    header, title_rows = None, 0
    keys: list[int] = []
    sample: list[Row] = []
    rows = head_of(grid, options)
    for count, row in enumerate(rows):
        # One further along too, in case of row names.
        shift = len(row.cells) - len(header.cells) == 1 if header else False
        chosen = [cell for at in keys for cell in row.cells[at : at + 1 + shift]] if key_count else row.cells
        if _named_positions(row, selectors) is not None:
            header, title_rows = row, count
            keys = [at for selector in selectors[:key_count] for at in names.matching(selector, row.cells)]
        elif header and not row.is_comment and any(map(is_value, chosen)):
            sample = [row, *filter(_holds_values, islice(rows, SAMPLE_ROWS))]
            break
    if header is None:
        return None
    found = candidate(grid, header, sample, header.last_line + 1, title_rows)
    # Any sentence splits at its spaces, so only the rows below can show that this one is a header.
    is_sentence = grid.is_aligned and _usual_width(sample) not in (0, len(found.layout.names))
    return None if is_sentence else found


def _is_years(row: Row) -> bool:
    years = [cell.strip() for cell in row.cells if is_value(cell)]
    are_years = all(re.fullmatch(r"(?:1[89]|2[01])\d\d", year) for year in years)
    return len(years) > 1 and are_years and len(years) == len(set(years)) and Kind.TEXT in map(kind_of, row.cells)


def _is_all_missing(row: Row) -> bool:
    return set(map(kind_of, row.cells)) == {Kind.MISSING}


def _is_words(row: Row) -> bool:
    kinds = set(map(kind_of, row.cells))
    return Kind.TEXT in kinds and max(kinds) < Kind.NUMBER


def _header_above(rows: list[Row], first_data: int, width: int, keys: list[int]) -> int | None:
    """The nearest row of names above the data, passing over units, rules, comments and flawed data rows."""
    found = None
    for at in reversed(range(first_data)):
        row = rows[at]
        chosen = [kind_of(cell) for key in keys for cell in row.cells[key : key + 1]]
        is_names = _is_words(row) or (Kind.TEXT in chosen and set(chosen) <= {Kind.TEXT, Kind.EMPTY})
        is_wide = len(row.cells) >= width - 1 and sum(map(bool, row.cells)) >= min(2, width)
        if row.is_comment or not is_wide or not is_names:
            if found is not None:
                break
            continue
        found = at
        if not all(re.fullmatch(UNIT, cell.strip()) for cell in row.cells):
            break
    if found is None:
        comments = [at for at in range(first_data) if rows[at].is_comment and "".join(rows[at].cells).strip("# ")]
        if comments and len(rows[comments[-1]].cells) == width and _is_words(rows[comments[-1]]):
            return comments[-1]
    return found


def by_shape(grid: Grid, options: ReadOptions) -> Candidate | None:
    """The table whose data are the rows of the usual width, with values in the usual places."""
    rows = list(head_of(grid, options))
    if not rows:
        return None
    if grid.has_fixed_header:
        return candidate(grid, rows[0], rows[1:], 1, 0)
    spread = [row for row in rows[:: len(rows) // 100 + 1] if _holds_values(row)]
    if not spread:
        words = max(rows[:SAMPLE_ROWS], key=lambda row: sum(map(bool, row.cells)))
        return candidate(grid, words, [], words.last_line + 1, rows.index(words))
    width = _usual_width(spread)
    spread = [row for row in spread if len(row.cells) == width]
    counts = [sum(is_value(row.cells[at]) for row in spread) for at in range(width)]
    keys = [at for at in range(width) if 2 * counts[at] > max(counts)]
    wide = [at for at, row in enumerate(rows) if len(row.cells) == width and not row.is_comment]
    is_data = (at for at in wide if sum(is_value(rows[at].cells[key]) for key in keys) >= min(2, len(keys)))
    first = next(is_data, rows.index(spread[0]))
    is_year_header = _is_years(rows[first]) and not any(map(_is_years, rows[first + 1 : first + 3]))
    is_pandas_header = rows[first].cells == ["", *map(str, range(width - 1))]
    header = first if is_year_header or is_pandas_header else _header_above(rows, first, width, keys)
    if header is None:
        # Every row above that holds a value is data, however flawed.
        is_wide = [len(row.cells) > min(1, width - 1) for row in rows]
        start = next(at for at, row in enumerate(rows) if is_wide[at] and (_holds_values(row) or _is_all_missing(row)))
        sample = [row for row in spread if row.line >= rows[start].line]
        return candidate(grid, None, sample, rows[start].line, start)
    sample = [row for row in spread if row.line > rows[header].line]
    return candidate(grid, rows[header], sample, rows[header].last_line + 1, header)


def likelihood(found: Candidate) -> tuple[bool, bool, float, float]:
    """How well a delimiter explains the rows, to compare it with the others."""
    cells = [cell for row in found.sample[:SAMPLE_ROWS] for cell in row.cells]
    others = [cell for cell in cells if not is_value(cell)]
    values = len(cells) - len(others)
    unsplit = sum(any(mark in cell for mark in (",;\t|" if found.grid.is_aligned else ";\t|")) for cell in others)
    is_headed = found.layout.header is not None and len(found.own_names) > 1
    fits = is_headed and _usual_width(found.sample) in (0, len(found.layout.names))
    rows = min(len(found.sample), SAMPLE_ROWS) or 1
    return (
        bool(found.sample),
        fits and not found.layout.has_row_names,
        (values - unsplit) / rows,
        values / (len(cells) or 1),
    )
