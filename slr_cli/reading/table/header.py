"""Finds the table among the first rows of a grid: by the names in its header, or else by its shape."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from slr_cli.options.read_options import ReadOptions
from slr_cli.reading import limits
from slr_cli.reading.formats.grid import Grid, Layout, Row
from slr_cli.reading.table import names, row_shapes
from slr_cli.reading.table.row_shapes import filled_count, holds_values, is_words
from slr_cli.reading.values.spelling import Kind, is_value, kind_of

SAMPLE_ROWS = 30
MOST_CELLS = 500_000  # of a wide table, fewer rows are looked at


class Candidate(NamedTuple):
    """One reading of a grid as a table."""

    grid: Grid
    layout: Layout
    sample: list[Row]  # rows below the header that hold values
    is_regular: bool  # those rows all fit the header
    date_format: str | None = None  # text in this format is dates too

    @property
    def own_names(self) -> list[str]:
        """Those of the columns proper, without the row names."""
        return self.layout.names[self.layout.first_column :]

    @property
    def names_every_field(self) -> bool:
        return not (self.layout.has_row_names or self.layout.lacks_a_name)


def _head(grid: Grid, options: ReadOptions) -> Iterator[Row]:
    rows = grid.head()
    if ranges := options.excluded_lines:
        rows = (row for row in rows if not any(first <= row.line <= last for first, last in ranges))
    cell_count = 0
    for count, row in enumerate(islice(rows, limits.HEAD_ROWS + SAMPLE_ROWS)):
        yield row
        if (cell_count := cell_count + len(row.cells)) > MOST_CELLS and count > SAMPLE_ROWS:
            return


def _filled_width(cells: list[str]) -> int:
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def _usual_width(rows: Sequence[Row]) -> int:
    return Counter(len(row.cells) for row in rows).most_common(1)[0][0] if rows else 0


def _is_one_name_short(header: Row, sample: list[Row]) -> bool:
    is_one_wider = all(len(row.cells) == len(header.cells) + 1 for row in sample)
    return is_one_wider and any(row.cells[-1].strip() for row in sample)


def _starts_with_row_names(sample: list[Row], is_unbroken: bool) -> bool:
    """The first field must be words, be quoted, or count the rows. One that is always empty is a margin."""
    firsts = [row.cells[0].strip() for row in sample]
    if not any(firsts) or all(row.starts_quoted for row in sample) or {Kind.TEXT} == set(map(kind_of, firsts)):
        return True
    if not all(re.fullmatch("[0-9]{1,18}", first) for first in firsts):
        return False
    numbers = [*map(int, firsts)]
    counts_up = (
        numbers == list(range(numbers[0], numbers[0] + len(numbers))) if is_unbroken else numbers == sorted({*numbers})
    )
    return counts_up and numbers[0] <= 1


def _candidate(grid: Grid, header: Row | None, below: list[Row], title_rows: int) -> Candidate:
    """`below` has the first rows after the header, or those of the data if there is none."""
    passed_over = row_shapes.under_header(below) if header else []
    rest = below[len(passed_over) :]
    sample = [row for row in rest if holds_values(row)]
    first_line = header.last_line + 1 if header else below[0].line
    column_names = [*map(names.tidy, header.cells)] if header else [""] * _usual_width(sample)
    if header and header.is_comment:
        column_names[0] = names.uncommented(column_names[0])
    is_short = header is not None and _is_one_name_short(header, sample[:SAMPLE_ROWS])
    has_row_names = is_short and _starts_with_row_names(sample[:SAMPLE_ROWS], is_unbroken=len(sample) == len(rest))
    if is_short:
        column_names = ["", *column_names] if has_row_names else [""] * (len(column_names) + 1)
    units = [row for row in passed_over if not row_shapes.is_ruling(row, ())]
    layout = Layout(
        header=header,
        names=column_names,
        first_line=first_line,
        data_line=passed_over[-1].last_line + 1 if passed_over else first_line,
        title_rows=title_rows,
        has_row_names=has_row_names,
        lacks_a_name=is_short and not has_row_names,
        units=next((row.cells for row in units if len(row.cells) == len(column_names)), ()),
    )
    width = len(column_names)
    fits = (len(row.cells) == width or not (grid.is_aligned or _filled_width(row.cells) > width) for row in sample)
    return Candidate(grid, layout, sample, is_regular=all(fits))


def _could_be_header(row: Row, selectors: Sequence[str], is_first: bool) -> bool:
    needed: list[str] = []
    for selector in selectors:
        if (columns := names.columns_of(selector, row.cells)) is None:
            return False
        needed += columns
    by_name = [selector for selector in needed if not names.is_position(selector, len(row.cells))]
    if not by_name and any(map(names.has_names, selectors)):
        return is_words(row)  # only a pattern speaks of it
    if not all(re.fullmatch(r"[-+]?[\d.,]+", names.as_name(selector)) for selector in by_name):
        return True
    # A row of data may hold these numbers too.
    return bool(by_name) and (Kind.TEXT in map(kind_of, row.cells) or (is_first and "`" in "".join(by_name)))


def _has_values_under(row: Row, header: Row, selectors: Sequence[str]) -> bool:
    """Whether the row has a value in each of these columns, or one further along in case of row names."""
    reach = 2 if len(row.cells) == len(header.cells) + 1 else 1
    return holds_values(row) and all(
        any(is_value(cell) for at in names.matching(selector, header.cells) for cell in row.cells[at : at + reach])
        for key in selectors
        for selector in names.columns_of(key, header.cells) or ()
    )


def by_names(grid: Grid, selectors: Sequence[str], key_count: int, options: ReadOptions) -> Candidate | None:
    """The table under the last row that holds the names, before a row has values in all the key columns."""
    header, title_rows = None, 0
    below: list[Row] = []
    rows = _head(grid, options)
    for count, row in enumerate(rows):
        if _could_be_header(row, selectors, is_first=header is None):
            header, title_rows, below = row, count, []
        elif header:
            below.append(row)
            if _has_values_under(row, header, selectors[:key_count]):
                below += islice(rows, SAMPLE_ROWS)
                break
    if header is None:
        return None
    found = _candidate(grid, header, below, title_rows)
    # Any sentence splits at its spaces, so only the rows below can show that this one is a header.
    is_sentence = grid.is_aligned and _usual_width(found.sample) not in (0, len(found.layout.names))
    return None if is_sentence else found


def _heads(upper: Row, lower: Row) -> bool:
    """Of two rows of words above the data, whether the upper has the names."""
    if row_shapes.is_units(lower):
        return True
    is_sentence = any(cell.startswith(" ") for cell in upper.cells[1:]) and not lower.cells[-1].startswith(" ")
    is_as_full = upper.last_line + 1 == lower.line and filled_count(upper) >= filled_count(lower)
    return (
        is_as_full and not is_sentence and row_shapes.may_be_no_names(lower) and not row_shapes.may_be_no_names(upper)
    )


def _header_above(rows: list[Row], first_data: int, width: int, keys: list[int]) -> int | None:
    """The index of the row of names, passing over units, rulings, comments and flawed data rows."""
    found = None
    for at in reversed(range(first_data)):
        row = rows[at]
        if row_shapes.is_ruling(row, rows[at + 1 : at + 2]):
            continue
        chosen = {kind_of(cell) for key in keys for cell in row.cells[key : key + 1]}
        is_names = is_words(row) or (Kind.TEXT in chosen and (chosen <= {Kind.TEXT, Kind.EMPTY} or found is not None))
        is_wide = len(row.cells) >= width - 1 and filled_count(row) >= min(2, width)
        if not row.is_comment and is_wide and is_names and (found is None or _heads(row, rows[found])):
            found = at
        elif found is not None:
            break
    if found is None:
        comments = [at for at in range(first_data) if rows[at].is_comment and "".join(rows[at].cells).strip("# ")]
        if comments and len(rows[comments[-1]].cells) == width and is_words(rows[comments[-1]]):
            return comments[-1]
    return found


def _first_data(rows: list[Row], width: int, keys: list[int]) -> int | None:
    """The first row of the table's width with values where they usually are."""
    for at, row in enumerate(rows):
        if (
            len(row.cells) != width
            or row.is_comment
            or sum(is_value(row.cells[key]) for key in keys) < min(2, len(keys))
        ):
            continue
        following = rows[at + 1 : at + 2]
        has_text = any(kind_of(row.cells[key]) == Kind.TEXT for key in keys)
        is_names_with_numbers = has_text and any(map(row_shapes.is_units, following))
        if not (is_names_with_numbers or row_shapes.is_ruling(row, following)):
            return at
    return None


def by_shape(grid: Grid, options: ReadOptions) -> Candidate | None:
    """The table whose data are the rows of the usual width, with values in the usual places."""
    rows = list(_head(grid, options))
    if not rows:
        return None
    if grid.has_fixed_header:
        layout = Layout(header=rows[0], names=[*map(names.tidy, rows[0].cells)], first_line=1, data_line=1)
        return Candidate(grid, layout, rows[1:], is_regular=True)
    spread = [row for row in rows[:: len(rows) // 100 + 1] if holds_values(row)]
    if not spread:
        words = max(rows[:SAMPLE_ROWS], key=filled_count)
        return _candidate(grid, words, [], rows.index(words))
    width = _usual_width(spread)
    spread = [row for row in spread if len(row.cells) == width]
    counts = [sum(is_value(row.cells[at]) for row in spread) for at in range(width)]
    most = max(counts)
    keys = [at for at in range(width) if 2 * counts[at] > most]
    first = _first_data(rows, width, keys)
    first = rows.index(spread[0]) if first is None else first
    is_year_header = row_shapes.is_years(rows[first]) and not any(map(row_shapes.is_years, rows[first + 1 : first + 3]))
    is_pandas_header = rows[first].cells == ["", *map(str, range(width - 1))]
    header = first if is_year_header or is_pandas_header else _header_above(rows, first, width, keys)
    if header is None:
        # Every row above that holds a value is data, however flawed.
        wide = (at for at, row in enumerate(rows) if len(row.cells) > min(1, width - 1))
        start = next(at for at in wide if holds_values(rows[at]) or row_shapes.is_all_missing(rows[at]))
        found = _candidate(grid, None, [rows[start], *spread], start)
    else:
        below = rows[header + 1 : first + SAMPLE_ROWS]
        found = _candidate(
            grid, rows[header], [row for row in below if len(row.cells) == width or not holds_values(row)], header
        )
    return found._replace(sample=[row for row in spread if row.line >= found.layout.data_line])


def likelihood(found: Candidate) -> tuple[bool, bool, bool, float, float]:
    """How well a delimiter explains the rows, to compare it with the others."""
    cells = [cell for row in found.sample[:SAMPLE_ROWS] for cell in row.cells]
    others = [cell for cell in cells if not is_value(cell)]
    values = len(cells) - len(others)
    unsplit = sum(any(mark in cell for mark in (",;\t|" if found.grid.is_aligned else ";\t|")) for cell in others)
    is_headed = found.layout.header is not None and len(found.own_names) > 1
    fits = is_headed and _usual_width(found.sample) in (0, len(found.layout.names))
    rows = min(len(found.sample), SAMPLE_ROWS) or 1
    is_all_values = not others and len(found.layout.names) > 1
    share = values / (len(cells) or 1)
    return bool(found.sample), fits and found.names_every_field, is_all_values, (values - unsplit) / rows, share
