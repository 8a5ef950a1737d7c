"""An open table: its chosen columns with their styles, and its rows in chunks that can be parsed on any thread."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from slr_cli.arrays import Bools
from slr_cli.errors import InputError
from slr_cli.instants import DAY
from slr_cli.options.read_options import ReadOptions
from slr_cli.progress import Progress
from slr_cli.reading import limits
from slr_cli.reading.formats.grid import Cells
from slr_cli.reading.formats.lines import is_excluded
from slr_cli.reading.formats.source import Source
from slr_cli.reading.lookahead import Excerpt, Lookahead
from slr_cli.reading.table.selection import ColumnSelection, FoundTable, find_table
from slr_cli.reading.values.dates import DateStyle
from slr_cli.reading.values.infer_style import Certainty, Inference, Role, assumed_style, infer_style, table_mark
from slr_cli.reading.values.numbers import NumberStyle
from slr_cli.reading.values.parse import DOUBTFUL, TEXT, Parsed, Style, read_values, with_time_of_day
from slr_cli.reading.values.times import TIME_OF_DAY
from slr_cli.wording import quoted


class ChosenColumn(NamedTuple):
    """A column whose values are read."""

    position: int
    name: str
    selector: str  # what finds it in another file of the same kind
    style: Style
    clock: "ChosenColumn | None" = None  # the column with the times of day of these dates


class Reader:
    def __init__(self, table: FoundTable, wanted: ColumnSelection, options: ReadOptions, stack: ExitStack) -> None:
        self.table, self.grid, self.options = table, table.grid, options
        # With no keys wanted, every column of values is one.
        roles = list(zip(table.keys, wanted.roles or [Role(may_be_time=True)] * len(table.keys), strict=True))
        if table.weight is not None:
            roles.append((table.weight, Role(may_shift=False)))
        others = table.labels if table.clock is None else [*table.labels, table.clock]
        self.positions = sorted({*(position for position, _ in roles), *others})
        x_positions = [position for position, role in roles if role.is_x]
        self.grid.spanning_positions = [*table.labels, *x_positions]
        opening_rows = min(limits.OPENING_ROWS, max(int(limits.OPENING_BYTES / table.row_size), 100))
        chunks = self.grid.chunks(table.layout, self.positions)
        ahead = Lookahead(chunks, self.split, self._is_in_table, opening_rows, stack)
        self._opening = ahead.opening
        styles = self._infer_styles(roles, ahead)
        self.chunks = ahead.chunks()
        self.columns = [self._chosen(position, style) for (position, _), style in zip(roles, styles, strict=True)]
        if table.clock is not None and self._needs_clock(self.columns[0], is_remembered=wanted.clock is not None):
            self.columns[0] = self.columns[0]._replace(clock=self._chosen(table.clock, TIME_OF_DAY))
        self.keys = self.columns[: len(table.keys)]  # those whose values make a row data
        self.weight = None if table.weight is None else self.columns[-1]

    def _chosen(self, position: int, style: Style) -> ChosenColumn:
        return ChosenColumn(position, self.table.name(position), self.table.selector(position), style)

    def _is_in_table(self, cells: Cells) -> Bools:
        return self.is_included(cells) & (cells.lines >= self.table.layout.data_line)

    def _table_mark(self, excerpt: Excerpt) -> str:
        positions = [at for at in range(len(self.table.layout.names)) if at not in self.table.labels]
        for cells, _ in excerpt.pieces:
            cells.check_size()
        return table_mark(map(excerpt.column, positions))

    def _infer_styles(self, roles: list[tuple[int, Role]], ahead: Lookahead) -> list[Style]:
        """From the opening rows, reading on only while a style is undecided."""
        assumed = assumed_style(self.grid.delimiter, self.options.decimal)

        def infer(excerpt: Excerpt, indexes: list[int]) -> Iterator[tuple[int, Inference]]:
            other_mark = cache(partial(self._table_mark, excerpt))
            for at in indexes:
                position, role = roles[at]
                yield at, infer_style(excerpt.column(position), role, assumed, other_mark, self.options)

        found = [inference for _, inference in infer(ahead.opening, list(range(len(roles))))]
        later = ahead.later()
        while (undecided := [at for at, each in enumerate(found) if each.is_undecided]) and (
            excerpt := next(later, None)
        ):
            for at, inference in infer(excerpt, undecided):
                if found[at].certainty == Certainty.NO_VALUES or inference.certainty == Certainty.PROVEN:
                    found[at] = inference
        return [inference.style for inference in found]

    def _needs_clock(self, x: ChosenColumn, is_remembered: bool) -> bool:
        """Whether x is whole days that repeat, so that the times beside them must be part of it."""
        if not isinstance(x.style, DateStyle):
            return False
        days = read_values(self._opening.column(x.position), x.style, self.options.na).values
        days = days[~np.isnan(days)] + x.style.origin
        return not (days % DAY).any() and (is_remembered or len(np.unique(days)) < len(days))

    def split(self, chunk: Any) -> Cells:
        return chunk if isinstance(chunk, Cells) else self.grid.split(chunk, self.table.layout, self.positions)

    def _read(self, cells: Cells, column: ChosenColumn) -> Parsed:
        return read_values(cells.column(column.position), column.style, self.options.na)

    def parse(self, cells: Cells) -> dict[ChosenColumn, Parsed]:
        parsed = {column: self._read(cells, column) for column in self.columns}
        for column in self.keys[:1]:
            if column.clock:
                parsed[column] = with_time_of_day(parsed[column], self._read(cells, column.clock))
        return parsed

    def decimal_mark(self) -> str:
        """That of the table as a whole, for numbers that are appended to its rows."""
        if self.options.decimal or not self.grid.delimiter:
            return self.options.decimal or "."
        styles = [each.style for each in self.columns if isinstance(each.style, NumberStyle)]
        proven = {style.mark for style in styles if style.is_proven}
        return proven.pop() if len(proven) == 1 else self._table_mark(self._opening) or "."

    def is_included(self, cells: Cells) -> Bools:
        """False for the rows that --exclude names."""
        included = ~is_excluded(cells.lines, self.options.excluded_lines)
        return included & ~cells.is_hidden if self.options.excludes_hidden and cells.is_hidden is not None else included

    def is_unreadable(self, parsed: Parsed) -> Bools:
        """The cells that are an error, rather than a reason to drop the row."""
        return parsed.every_state() >= (DOUBTFUL if self.options.skip_invalid else TEXT)

    def at_fault(self, cells: Cells, column: ChosenColumn, row: int) -> ChosenColumn:
        """The column itself, or its times of day if its own cell has a value."""
        return column.clock if column.clock and self._read(cells, column).has_value[row] else column

    def locate(self, cells: Cells, column: ChosenColumn, row: int) -> tuple[str, str]:
        """A cell's place in words, and its text."""
        place = f"{self.grid.line_word} {cells.lines[row]}, column {quoted(column.name)}"
        return place, cells.column(column.position).cell(row)


@contextmanager
def open_table(
    source: Source, wanted: ColumnSelection, options: ReadOptions, progress: Progress, copies_rows: bool = False
) -> Iterator[Reader]:
    with source.grids(options, progress) as grids, ExitStack() as stack:
        table = find_table(grids, wanted, options)
        if options.excludes_hidden and not table.grid.tells_hidden_rows():
            raise InputError("--exclude hidden needs an .xlsx or .ods workbook, which tells its hidden rows")
        table.grid.copies_rows = copies_rows
        yield Reader(table, wanted, options, stack)
