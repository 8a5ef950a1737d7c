"""Words the error for an unreadable cell. Its first way on must drop no good rows."""

import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from slr_cli.errors import InputError
from slr_cli.reading.reader import Reader
from slr_cli.reading.rows.kinds import STRAY, ScannedBlock, names_repeated
from slr_cli.reading.terms import ChosenColumn
from slr_cli.reading.values.complaints import complaint
from slr_cli.reading.values.parse import DOUBTFUL
from slr_cli.wording import quoted

LINES_LOOKED_AT = 10_000  # after the cell, to tell a few such rows from many
FEW_ROWS, FEW_SHARE = 2, 0.05


def _count_unreadable(reader: Reader, blocks: Iterable[ScannedBlock], line: int) -> tuple[int, int]:
    """How many rows of data after this line have an unreadable cell, and how many there are."""
    unreadable = total = 0
    with suppress(InputError):  # a later fault must not hide this one
        for block in blocks:
            is_near = block.is_data & (block.lines > line) & (block.lines <= line + LINES_LOOKED_AT)
            is_unreadable = np.any([reader.is_unreadable(parsed) for parsed in block.columns.values()], axis=0)
            unreadable, total = unreadable + int((is_near & is_unreadable).sum()), total + int(is_near.sum())
            if block.lines[-1] >= line + LINES_LOOKED_AT:
                break
    return unreadable, total


def explain(
    reader: Reader, block: ScannedBlock, column: ChosenColumn, row: int, following: Iterable[ScannedBlock] = ()
) -> str:
    """Why the cell has no value, and the ways on. `following` are the blocks from this one on."""
    line, word = int(block.lines[row]), reader.grid.line_word
    is_doubtful = block.columns[column].every_state()[row] == DOUBTFUL
    column = reader.at_fault(block.cells, column, row)
    place, cell = reader.locate(block.cells, column, row)
    cause = f"{place}: {complaint(cell, column.style, is_doubtful)}"
    if is_doubtful:
        return cause
    if names_repeated(reader, block.cells, np.array([row]))[0] == len(reader.keys):
        return (
            f"{place}: {quoted(cell)} repeats the header, as when files are joined; "
            f"--exclude {line} fits both parts, and --exclude {line}- only the first"
        )
    later_count, later_rows = _count_unreadable(reader, following, line)
    count, rows = later_count + 1, later_rows + 1 + line - reader.table.layout.data_line
    as_missing = f"--na {quoted(cell)} if it marks a missing value"
    has_digits = re.search(r"\d", cell)
    if count > max(FEW_ROWS, FEW_SHARE * rows):
        many = f"{count:,} rows from this {word} on cannot be read"
        return f"{cause}; {many}, so mend them" if has_digits else f"{cause}; {many}: use {as_missing}, or mend them"
    if has_digits or block.kinds[row] < STRAY:
        return f"{cause}; mend it, or use --exclude {line}, {as_missing}, or --skip-invalid"
    return f"{cause}; use {as_missing}, --exclude {line}, or --skip-invalid"
