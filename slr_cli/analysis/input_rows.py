"""The input's own rows and names, for output that appends columns to them."""

from collections.abc import Iterator

from slr_cli.arrays import Columns
from slr_cli.fields import Fields
from slr_cli.reading.formats.grid import Cells
from slr_cli.reading.reader import Reader
from slr_cli.reading.table.names import loose
from slr_cli.row_table import RowBlock, RowTable


def input_names(reader: Reader) -> list[str]:
    """The header as it was written."""
    table, layout = reader.table, reader.table.layout
    if layout.header is None:
        return [*map(table.name, range(len(layout.names)))]
    if layout.header.is_comment:
        return layout.names
    return ["", *layout.header.cells] if layout.has_row_names else layout.header.cells


def _unused(name: str, taken: set[str]) -> str:
    candidates = (name if number == 1 else f"{name}_{number}" for number in range(1, len(taken) + 2))
    return next(candidate for candidate in candidates if loose(candidate) not in taken)


def row_block(reader: Reader, cells: Cells, appended: Columns) -> RowBlock:
    return RowBlock(
        verbatim=cells.records if cells.is_verbatim else None,
        columns=cells.all_columns,
        kept=reader.is_included(cells),
        appended=appended,
    )


def row_table(reader: Reader, appended: Fields, blocks: Iterator[RowBlock], holds_instants: bool = False) -> RowTable:
    names = input_names(reader)
    taken = set(map(loose, names))
    return RowTable(
        names=names,
        appended=appended,
        appended_names=[_unused(name, taken) for name in appended],
        blocks=blocks,
        delimiter=reader.grid.delimiter,
        decimal_mark=reader.decimal_mark(),
        newline=reader.grid.newline,
        is_verbatim=reader.grid.delimiter is not None and not (reader.grid.is_aligned or reader.options.transpose),
        value_positions=[column.position for column in reader.columns],
        holds_instants=holds_instants,
    )
