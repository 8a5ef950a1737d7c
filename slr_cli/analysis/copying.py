"""The input's own rows and names, for output that appends columns to them."""

from collections.abc import Iterator, Sequence

from slr_cli.reading.formats.grid import Cells
from slr_cli.reading.reader import Reader
from slr_cli.reading.table.names import loose
from slr_cli.reading.values.infer_style import table_mark
from slr_cli.result import Columns, RowBlock, RowTable


def input_names(reader: Reader) -> list[str]:
    table = reader.table
    header = table.layout.header
    if header is None:
        return [*map(table.name, range(len(table.layout.names)))]
    return table.layout.names if header.is_comment else [""] * table.layout.has_row_names + header.cells


def _unused(name: str, taken: set[str]) -> str:
    candidates = (name if number == 1 else f"{name}_{number}" for number in range(1, len(taken) + 2))
    return next(candidate for candidate in candidates if loose(candidate) not in taken)


def row_block(reader: Reader, cells: Cells, appended: Columns) -> RowBlock:
    return RowBlock(
        cells.records if cells.is_verbatim else None, cells.all_columns, reader.is_included(cells), appended
    )


def row_table(reader: Reader, appended: Sequence[str], blocks: Iterator[RowBlock], is_dated: bool = False) -> RowTable:
    grid, names = reader.table.grid, input_names(reader)
    taken = set(map(loose, names))
    mark = (
        reader.options.decimal
        or (reader.first_cells and grid.delimiter and table_mark(reader.first_cells, reader.table.labels))
        or "."
    )
    return RowTable(
        names, [_unused(name, taken) for name in appended], blocks, grid.delimiter, mark, grid.newline, is_dated
    )
