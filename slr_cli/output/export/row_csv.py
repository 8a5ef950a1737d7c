"""The input's rows with appended columns, as CSV."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

import numpy as np

from slr_cli import arrow
from slr_cli.arrays import Array
from slr_cli.arrow import Strings
from slr_cli.fields import TEXT, X_VALUE, FieldType
from slr_cli.output.export import cells
from slr_cli.parallel import ordered_map
from slr_cli.row_table import RowBlock, RowTable

PIECE_ROWS = 16_384  # text takes several times the room of its numbers, so a block is written in pieces


def _appended_text(values: Array, kind: FieldType, table: RowTable, delimiter: str) -> Strings:
    text = cells.as_text(kind, values, table.holds_instants)
    if kind is TEXT:
        return cells.csv_quoted(cells.defused(text), delimiter)
    if table.decimal_mark == "," and not (table.holds_instants and kind is X_VALUE):
        return cells.csv_quoted(arrow.replace(text, ".", ","), delimiter)
    return text


def _render(block: RowBlock, table: RowTable, delimiter: str) -> list[memoryview]:
    if block.verbatim:
        copied = [block.verbatim()]
    else:
        copied = [cells.csv_quoted(cells.defused(column.text), delimiter) for column in block.columns()]

    def piece(rows: slice) -> memoryview:
        own, kept = [column[rows] for column in copied], block.kept[rows]
        appended = [
            _appended_text(block.appended[name][rows], kind, table, delimiter) for name, kind in table.appended.items()
        ]
        lines = arrow.join(own + appended, delimiter)
        if (
            block.verbatim
            and len(table.names) > 1
            and (is_empty := np.diff(arrow.unpack_strings(own[0])[0]) == 0).any()
        ):
            lines = arrow.where(is_empty, own[0], lines)  # an empty line stays one
        return cells.as_lines(lines if kept.all() else arrow.take(lines, np.flatnonzero(kept)), table.newline)

    return [piece(slice(start, start + PIECE_ROWS)) for start in range(0, len(block.kept), PIECE_ROWS)]


def csv_rows(table: RowTable) -> Iterator[bytes | memoryview]:
    """Delimited input keeps its delimiter and decimal mark, so that its rows need not change."""
    delimiter = table.delimiter if table.delimiter and table.delimiter != " " else ","
    blocks = ordered_map(partial(_render, table=table, delimiter=delimiter), table.blocks)
    first = next(blocks, [])  # so that a small file with an error prints nothing
    yield cells.header_line(table.names + table.appended_names, delimiter, table.newline, table.is_verbatim)
    yield from chain(first, chain.from_iterable(blocks))
