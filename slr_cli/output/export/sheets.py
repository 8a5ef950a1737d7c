"""Workbooks: rows with appended columns, and the report with its native chart."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import compress
from typing import IO, Any

import numpy as np
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from slr_cli import arrow, instants
from slr_cli.errors import OutputError
from slr_cli.fields import plain_values
from slr_cli.row_table import RowTable
from slr_cli.wording import harmless

SHEET_ROWS, SHEET_COLUMNS, CELL_CHARACTERS = 1_048_576, 16_384, 32_767
BOLD = Font("Calibri", 11, bold=True)


def check_row_count(rows: float) -> None:
    if rows >= SHEET_ROWS:
        raise OutputError(
            f"a sheet holds {SHEET_ROWS - 1:,} rows under its header, and there are more; "
            "write the rows as .csv, or the report as .html"
        )


class Sheet:
    def __init__(self, book: Workbook, title: str, header: list[str], least_width: int = 14) -> None:
        if len(header) > SHEET_COLUMNS:
            raise OutputError(f"a sheet holds {SHEET_COLUMNS:,} columns, and there are more; write the rows as .csv")
        self.sheet: Any = book.create_sheet(title)
        self.sheet.freeze_panes = "A2"
        for number, name in enumerate(header, 1):
            self.sheet.column_dimensions[get_column_letter(number)].width = min(max(len(name) + 3, least_width), 50)
        titles = [self._text(name) for name in header]
        for cell in titles:
            cell.font = BOLD
        self.sheet.append(titles)

    def _text(self, text: str) -> Any:
        """A string cell, even if the text starts as a formula does."""
        if len(text) > CELL_CHARACTERS:
            raise OutputError(f"a cell holds {CELL_CHARACTERS:,} characters, and one has more; write the rows as .csv")
        safe = ILLEGAL_CHARACTERS_RE.sub(lambda match: harmless(match[0]), text.encode(errors="replace").decode())
        cell = WriteOnlyCell(self.sheet, safe)
        cell.data_type = "s"
        return cell

    def _cell(self, value: Any) -> Any:
        if isinstance(value, float):
            return value if math.isfinite(value) else None if math.isnan(value) else self._text(str(value))
        if value is None or value == "":
            return None
        if isinstance(value, datetime) and (value.tzinfo or value.year < 1900):
            return self._text(value.isoformat())
        is_native = isinstance(value, date | time | timedelta | Decimal) or (
            isinstance(value, int) and abs(value) < 1e15
        )
        return value if is_native else self._text(str(value))

    def extend(self, rows: Iterable[Iterable[Any]]) -> None:
        for row in rows:
            self.sheet.append([*map(self._cell, row)])


def _typed(texts: Any, mark: str) -> list[Any]:
    """Text cells, with plain numbers as numbers. 007 and long identifiers would lose digits, so they stay text."""
    values: list[Any] = [text.decode(errors="replace") for text in arrow.to_bytes(texts)]
    plain = (
        rf"^ *-?((0|[1-9][0-9]{{0,14}})({re.escape(mark)}[0-9]+)?|{re.escape(mark)}[0-9]+)([eE][-+]?[0-9][0-9]?)? *$"
    )
    for at in np.flatnonzero(arrow.matches(texts, plain)).tolist():
        values[at] = float(values[at].replace(mark, "."))
    return values


def add_rows(book: Workbook, table: RowTable) -> None:
    sheet, count = Sheet(book, "Rows", table.names + table.appended_names), 0
    for block in table.blocks:
        count += int(block.kept.sum())
        check_row_count(count)
        copied = [
            _typed(each.text, table.decimal_mark) if table.delimiter else each.values() for each in block.columns()
        ]
        appended = [
            plain_values(kind, block.appended[name], np.array(table.holds_instants), instants.to_datetime)
            for name, kind in table.appended.items()
        ]
        sheet.extend(compress(zip(*copied, *appended, strict=True), block.kept))


@contextmanager
def new_workbook(file: IO[bytes]) -> Iterator[Workbook]:
    """Saved on a clean exit. openpyxl keeps each sheet in a temporary file, which must not outlive a failure."""
    import tempfile

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        usual, tempfile.tempdir = tempfile.tempdir, folder
        try:
            book = Workbook(write_only=True)
            yield book
            book.save(file)
        finally:
            tempfile.tempdir = usual
