"""Sizes past which an input is refused, each set above what people bring."""

from slr_cli.errors import InputError

BLOCK_BYTES = 1 << 20  # a block of text fits in a core's cache
BLOCK_ROWS = 100_000  # parsed rows go on this many at a time, so that each call has enough to do
OPENING_ROWS, OPENING_BYTES = 20_000, 16 << 20  # a column's style is decided from this much
OPENING_CELLS = 200_000
HEAD_ROWS = 1_000  # the header must be among this many non-blank rows
RECORD_BYTES = 16 << 20
COLUMNS = 20_000
DESCRIBED_COLUMNS = 500
BLOCK_CELLS = 50_000_000  # rows × columns in one block of text, once short rows are padded
WORKBOOK_BYTES = 2 << 30  # unpacked
SHEET_CELLS = 50_000_000  # the rectangle from A1 to the farthest filled cell
SPARSE_SHEET_CELLS = 5_000_000  # the same, when under one cell in twenty is filled
SHEET_CHARACTERS = 500_000_000  # with shared or repeated text counted each time
TRANSPOSED_CHARACTERS = 8_000_000
GROUPS = 1_000_000


def check_column_count(count: int) -> None:
    if count > COLUMNS:
        raise InputError(f"the table has over {COLUMNS:,} columns, the limit; cut it down to those you need")
