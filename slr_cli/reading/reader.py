"""An open table: its columns' styles, and its rows in chunks that can be parsed on any thread."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from itertools import chain
from typing import IO, Any, NamedTuple

from slr_cli.arrays import Bools
from slr_cli.options.read_options import ReadOptions
from slr_cli.progress import Progress
from slr_cli.reading.formats.content import on_disk
from slr_cli.reading.formats.grid import Cells
from slr_cli.reading.formats.lines import is_excluded
from slr_cli.reading.formats.source import Source
from slr_cli.reading.table.selection import ColumnSelection, FoundTable, find_table
from slr_cli.reading.values.infer_style import Certainty, Role, assumed_style, infer_style, table_mark
from slr_cli.reading.values.parse import DOUBTFUL, TEXT, Parsed, Style, complaint, read_values
from slr_cli.wording import quoted

UNDECIDED = Certainty.NO_VALUES, Certainty.TWO_WAYS


class _ReadAhead:
    """Chunks that were looked at early, kept in a temporary file until their turn."""

    def __init__(self, stack: ExitStack) -> None:
        self.stack, self.count = stack, 0
        self.file: IO[bytes] | None = None

    def keep(self, chunk: Any) -> None:
        import pickle

        self.file = self.file or on_disk(iter(()), self.stack)
        pickle.dump(chunk, self.file)
        self.count += 1

    def replay(self) -> Iterator[Any]:
        if self.file:
            import pickle

            self.file.seek(0)
            yield from (pickle.load(self.file) for _ in range(self.count))


class ChosenColumn(NamedTuple):
    """A column whose values are read."""

    position: int
    name: str
    selector: str  # what finds it in another file of the same kind
    style: Style


class Reader:
    def __init__(self, table: FoundTable, roles: list[Role], options: ReadOptions, stack: ExitStack) -> None:
        self.table, self.grid, self.options = table, table.grid, options
        roles_at = list(zip(table.keys, roles, strict=True))
        if table.weight is not None:
            roles_at.append((table.weight, Role(may_shift=False)))
        self.positions = sorted({*(position for position, _ in roles_at), *table.labels})
        self.first_cells: Cells | None = None
        self.chunks = table.grid.chunks(table.layout, self.positions)
        self.columns = [
            ChosenColumn(position, table.name(position), table.selector(position), style)
            for (position, _), style in zip(roles_at, self._infer_styles(roles_at, stack), strict=True)
        ]
        self.keys = self.columns[: len(table.keys)]  # those whose values make a row data
        self.weight = None if table.weight is None else self.columns[-1]

    def _infer_styles(self, roles: list[tuple[int, Role]], stack: ExitStack) -> list[Style]:
        """Decide the styles from the first block, reading ahead only while one is undecided."""
        assumed = assumed_style(self.table.grid.delimiter, self.options.decimal)
        decided: list[tuple[Style, Certainty]] = [(assumed, Certainty.NO_VALUES)] * len(roles)
        ahead = _ReadAhead(stack)
        for chunk in self.chunks:
            cells = self.split(chunk)
            if self.first_cells:
                ahead.keep(chunk)
            self.first_cells = self.first_cells or cells
            other_mark = cache(partial(table_mark, cells, self.table.labels))
            for at, (position, role) in enumerate(roles):
                if decided[at][1] in UNDECIDED:
                    found = infer_style(cells.column(position), role, assumed, other_mark, self.options)
                    if decided[at][1] == Certainty.NO_VALUES or found[1] == Certainty.PROVEN:
                        decided[at] = found
            if not any(certainty in UNDECIDED for _, certainty in decided):
                break
        self.chunks = chain([self.first_cells] if self.first_cells else [], ahead.replay(), self.chunks)
        return [style for style, _ in decided]

    def split(self, chunk: Any) -> Cells:
        is_split = isinstance(chunk, Cells)  # the first was, for the survey
        cells: Cells = chunk if is_split else self.table.grid.split(chunk, self.table.layout, self.positions)
        return cells

    def parse(self, cells: Cells) -> dict[ChosenColumn, Parsed]:
        return {each: read_values(cells.column(each.position), each.style, self.options.na) for each in self.columns}

    def decimal_mark(self) -> str:
        """That of the table as a whole, for numbers that are appended to its rows."""
        if self.options.decimal or not (self.first_cells and self.grid.delimiter):
            return self.options.decimal or "."
        return table_mark(self.first_cells, self.table.labels) or "."

    def is_included(self, cells: Cells) -> Bools:
        return ~is_excluded(cells.lines, self.options.excluded_lines)

    def is_unreadable(self, parsed: Parsed) -> Bools:
        return parsed.every_state() >= (DOUBTFUL if self.options.skip_invalid else TEXT)

    def locate(self, cells: Cells, column: ChosenColumn, row: int) -> tuple[str, str]:
        """A cell's place in words, and its text."""
        place = f"{self.grid.line_word} {cells.lines[row]}, column {quoted(column.name)}"
        return place, cells.column(column.position).cell(row)

    def explain(self, cells: Cells, column: ChosenColumn, parsed: Parsed, row: int) -> str:
        """Why a cell has no value, and the ways on."""
        place, cell = self.locate(cells, column, row)
        is_doubtful = parsed.every_state()[row] == DOUBTFUL
        ways_on = (
            f"; use --na {quoted(cell)} if it marks a missing value, --exclude {cells.lines[row]}, or --skip-invalid"
        )
        return f"{place}: {complaint(cell, column.style, is_doubtful)}{'' if is_doubtful else ways_on}"


@contextmanager
def open_table(
    source: Source, wanted: ColumnSelection, options: ReadOptions, progress: Progress, copies_rows: bool = False
) -> Iterator[Reader]:
    """With no keys wanted, every column of numbers or dates is one."""
    with source.grids(options, progress) as grids, ExitStack() as stack:
        table = find_table(grids, wanted, options)
        table.grid.copies_rows = copies_rows
        roles = list(wanted.roles) or [Role(may_be_dates=True)] * len(table.keys)
        yield Reader(table, roles, options, stack)
