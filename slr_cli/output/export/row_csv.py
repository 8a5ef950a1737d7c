"""The input's rows with appended columns, as CSV."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

import numpy as np

from slr_cli import arrow
from slr_cli.fields import TEXT, X_VALUE
from slr_cli.output.export import cells
from slr_cli.parallel import ordered_map
from slr_cli.row_table import RowBlock, RowTable


def _render(block: RowBlock, table: RowTable, delimiter: str) -> memoryview:
    if block.verbatim:
        copied = [block.verbatim()]
    else:
        copied = [cells.csv_quoted(cells.defused(column.text), delimiter) for column in block.columns()]
    appended = []
    for name, kind in table.appended.items():
        text = cells.as_text(kind, block.appended[name], table.holds_instants)
        if kind is TEXT:
            text = cells.csv_quoted(cells.defused(text), delimiter)
        elif table.decimal_mark == "," and not (table.holds_instants and kind is X_VALUE):
            text = cells.csv_quoted(arrow.replace(text, ".", ","), delimiter)
        appended.append(text)
    rows = arrow.join(copied + appended, delimiter)
    if block.verbatim and len(table.names) > 1 and (is_empty := np.diff(arrow.unpack_strings(copied[0])[0]) == 0).any():
        rows = arrow.where(is_empty, copied[0], rows)  # an empty line stays one
    return cells.as_lines(rows if block.kept.all() else arrow.take(rows, np.flatnonzero(block.kept)), table.newline)


def csv_rows(table: RowTable) -> Iterator[bytes | memoryview]:
    """Delimited input keeps its delimiter and decimal mark, so that its rows need not change."""
    delimiter = table.delimiter if table.delimiter and table.delimiter != " " else ","
    blocks = ordered_map(partial(_render, table=table, delimiter=delimiter), table.blocks)
    first = list(islice(blocks, 1))  # so that a small file with an error prints nothing
    yield cells.header_line(table.names + table.appended_names, delimiter, table.newline, table.is_verbatim)
    yield from chain(first, blocks)
