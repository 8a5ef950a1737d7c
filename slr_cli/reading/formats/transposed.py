"""A sheet or a small table of text, turned so that its rows are columns."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import dropwhile, zip_longest

from slr_cli.errors import InputError
from slr_cli.reading import limits
from slr_cli.reading.formats.columns import Column, PythonColumn
from slr_cli.reading.formats.grid import Cells, Grid, Layout, Row, TypedCells


def _filled_count(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


class TransposedGrid(Grid):
    line_word, column_word = "column", "row"

    def __init__(self, inner: Grid) -> None:
        self.inner, self.sheet, self.delimiter, self.newline = inner, inner.sheet, inner.delimiter, inner.newline
        self.problem = ""  # raised only if this proves to be the reading that is wanted

    def _inner_rows(self) -> list[Row]:
        rows, size = [], 0
        for row in self.inner.head():
            rows.append(row)
            size += sum(map(len, row.cells)) + len(row.cells)
            if size > limits.TRANSPOSED_CHARACTERS or len(rows) > limits.COLUMNS:
                raise InputError(
                    f"--transpose takes up to {limits.COLUMNS:,} rows and {limits.TRANSPOSED_CHARACTERS:,} "
                    "characters; cut the table down to the rows you need"
                )
        return [row for row in rows if not row.is_comment and _filled_count(row) > 1]

    @cached_property
    def _columns(self) -> list[list[str]]:
        """The inner rows, without the titles and notes."""
        rows = self._inner_rows()
        fullest = max(map(_filled_count, rows), default=0)
        rows = list(dropwhile(lambda row: 2 * _filled_count(row) < fullest, rows))
        columns = [row.cells for row in rows]
        if (
            len(rows) > 1
            and {len(cells) for cells in columns[1:]} == {len(columns[0]) + 1}
            and any(cells[-1] for cells in columns[1:])
        ):
            columns[0] = ["", *columns[0]]  # the corner above the names was left out
        if len(columns) * max(map(len, columns), default=0) > limits.TRANSPOSED_CHARACTERS:
            raise InputError("the rows differ too much in length for --transpose; cut the table down")
        short = [row.line for row, cells in zip(rows, columns, strict=True) if len(cells) != len(columns[0])]
        if self.inner.is_aligned and short:
            self.problem = f"line {short[0]} has another number of fields than the first; mark empty cells NA"
        elif self.inner.has_uncalculated_cells():
            self.problem = "the sheet has formulas that were never calculated; recalculate the workbook and save it"
        return columns

    def head(self) -> Iterator[Row]:
        for number, cells in enumerate(zip_longest(*self._columns, fillvalue=""), 1):
            if "".join(cells).strip():
                yield Row(number, number, list(cells))

    def chunks(self, layout: Layout, positions: Sequence[int]) -> Iterator[range]:
        if self.problem:
            raise InputError(self.problem)
        indexes = range(layout.first_line - 1, max(map(len, self._columns)))
        return iter([indexes] if indexes else [])

    def split(self, chunk: range, layout: Layout, positions: Sequence[int]) -> Cells:
        def column(position: int) -> Column:
            cells = self._columns[position][chunk.start :]
            return PythonColumn(cells + [""] * (len(chunk) - len(cells)))

        return TypedCells(chunk.start + 1, len(chunk), len(self._columns), column)
