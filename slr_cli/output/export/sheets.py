"""Workbooks: rows with appended columns, and the report with its native chart."""

import errno
import math
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import date, time, timedelta
from decimal import Decimal
from itertools import accumulate, compress
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from lxml.etree import SerialisationError
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from openpyxl.writer.excel import ExcelWriter

from slr_cli import arrow, instants
from slr_cli.arrays import Bools
from slr_cli.arrow import Strings
from slr_cli.errors import OutputError
from slr_cli.fields import plain_values
from slr_cli.row_table import RowOpener, RowTable
from slr_cli.wording import harmless

SHEET_ROWS, SHEET_COLUMNS, CELL_CHARACTERS = 1_048_576, 16_384, 32_767
BOLD = Font("Calibri", 11, bold=True)

FIRST_DAY = date(1900, 3, 1)  # spreadsheets lack the days before, or disagree on them
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
LOOKS_ESCAPED = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")  # a reader would take _x0041_ for A


class Sheet:
    def __init__(self, book: Workbook, title: str, header: list[str], least_width: int = 14) -> None:
        if len(header) > SHEET_COLUMNS:
            raise OutputError(f"a sheet holds {SHEET_COLUMNS:,} columns, and there are more; write the rows as .csv")
        self.sheet: Any = book.create_sheet(title)
        for number, name in enumerate(header, 1):
            self.sheet.column_dimensions[get_column_letter(number)].width = min(max(len(name) + 3, least_width), 50)
        if header:
            self.sheet.freeze_panes = "A2"
            self.append_texts(header, BOLD)

    def append_texts(self, texts: Iterable[str], font: Font) -> None:
        cells = [*map(self.text_cell, texts)]
        for cell in cells:
            cell.font = font
        self.sheet.append(cells)

    def text_cell(self, text: str) -> Any:
        """A string cell, even if the text starts as a formula does."""
        if len(text) > CELL_CHARACTERS:
            raise OutputError(f"a cell holds {CELL_CHARACTERS:,} characters, and one has more; write the rows as .csv")
        cell = WriteOnlyCell(
            self.sheet, LOOKS_ESCAPED.sub("_x005F_", NOT_IN_XML.sub(lambda found: harmless(found[0]), text))
        )
        cell.data_type = "s"
        return cell

    def _cell(self, value: Any) -> Any:
        if isinstance(value, float):
            return value if math.isfinite(value) else None if math.isnan(value) else self.text_cell(str(value))
        if value is None or value == "":
            return None
        if isinstance(value, date) and (getattr(value, "tzinfo", None) or value.toordinal() < FIRST_DAY.toordinal()):
            return self.text_cell(value.isoformat())
        if isinstance(value, int | Decimal) and Decimal(f"{value:.15g}") == value and abs(int(value)) < 1e15:
            return value
        return (
            value
            if isinstance(value, date | time | timedelta)
            else self.text_cell(f"0x{value.hex()}" if isinstance(value, bytes) else str(value))
        )

    def extend(self, rows: Iterable[Iterable[Any]]) -> None:
        for row in rows:
            self.sheet.append([*map(self._cell, row)])


def _typed(texts: Strings, mark: str, holds_values: bool) -> list[Any]:
    """Text cells, with numbers as numbers. What may be an identifier (007, 1.10, 2310009E13) stays text."""
    values: list[Any] = [text.decode(errors="replace") for text in arrow.to_bytes(texts)]
    whole, point = "(0|[1-9][0-9]{0,14})", re.escape(mark)

    def matching(number: str) -> Bools:
        return arrow.matches(texts, f"^ *-?({number}) *$")

    is_number = matching(rf"{whole}({point}([0-9]*[1-9]|0))?|{whole}({point}[0-9]+[eE][-+]?|[eE][-+])[0-9][0-9]?")
    is_decimal = matching(rf"{whole}?{point}[0-9]+")
    # In a column of amounts such as 12.50 and 13.25, a last zero tells nothing.
    decimal_counts = {len(values[at].rstrip().rpartition(mark)[2]) for at in np.flatnonzero(is_decimal).tolist()}
    if holds_values or (len(decimal_counts) == 1 and 2 * is_decimal.sum() > sum(map(bool, values))):
        is_number |= is_decimal
    for at in np.flatnonzero(is_number).tolist():
        values[at] = float(values[at].replace(mark, "."))
    return values


def _check_row_count(table: RowTable) -> None:
    if any(count >= SHEET_ROWS for count in accumulate(int(block.kept.sum()) for block in table.blocks)):
        raise OutputError(
            f"a sheet holds {SHEET_ROWS - 1:,} rows under its header, and there are more; "
            "write the rows as .csv, or the report as .html"
        )


def add_rows(book: Workbook, open_rows: RowOpener) -> list[str]:
    """Returns the notes for the user."""
    with open_rows() as table:
        _check_row_count(table)  # beforehand, since reading takes a hundredth of the time of writing
    with open_rows() as table:
        sheet = Sheet(book, "Rows", table.names + table.appended_names)
        for block in table.blocks:
            copied = [
                _typed(each.text, table.decimal_mark, at in table.value_positions) if table.delimiter else each.values()
                for at, each in enumerate(block.columns())
            ]
            appended = [
                plain_values(kind, block.appended[name], np.array(table.holds_instants), instants.to_datetime)
                for name, kind in table.appended.items()
            ]
            sheet.extend(compress(zip(*copied, *appended, strict=True), block.kept))
    return table.renaming_notes()


def _discard(sheet: Any) -> None:
    """openpyxl keeps each sheet in a temporary file, and would complain of it at exit."""
    for step in sheet.close, lambda: sheet._writer.close(), lambda: sheet._writer.cleanup():
        with suppress(Exception):
            step()


@contextmanager
def new_workbook(file: IO[bytes]) -> Iterator[Workbook]:
    """Saved on a clean exit."""
    book = Workbook(write_only=True)
    try:
        yield book
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            ExcelWriter(book, archive).write_data()
    except BaseException as error:
        for sheet in book.worksheets:
            _discard(sheet)
        if isinstance(error, SerialisationError):  # such as IO_ENOSPC
            raise OSError(
                code := getattr(errno, str(error).removeprefix("IO_"), errno.EIO), os.strerror(code)
            ) from error
        raise
