"""A workbook's first sheet: what the screen says, in cells."""

import re
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font

from slr_cli.document import Paragraph, Section, Table
from slr_cli.output.export.sheets import BOLD, Sheet
from slr_cli.output.screen.layout import shortened, wrapped

COLUMN_WIDTHS = {"A": 29, "B": 18, "C": 21, "D": 22, "E": 12, "F": 12, "G": 10, "H": 2}
CHART_CELL = "I1"
LINE_WIDTH = 110  # characters of text that fit over those columns
FONTS = {
    "title": Font("Calibri", 14, bold=True),
    "heading": BOLD,
    "note": Font("Calibri", 11, color="666666"),
    "warning": Font("Calibri", 11, color="B45F06"),
    "code": Font("Consolas", 9),
}
RIGHT = Alignment(horizontal="right")


def _number_cell(sheet: Sheet, text: str) -> Any:
    """A number where the text is one, shown with the same digits."""
    found = re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?(e[-+][0-9]+)?", text)
    cell = WriteOnlyCell(sheet.sheet, float(text)) if found else sheet.text_cell(text)
    if found:
        cell.number_format = "0" + re.sub("[0-9]", "0", found[1] or "") + ("E+00" if found[2] else "")
    cell.alignment = RIGHT
    return cell


def _add_table(sheet: Sheet, table: Table) -> None:
    if table.header:
        titles = [*map(sheet.text_cell, table.header)]
        for cell in titles:
            cell.font, cell.alignment = BOLD, Alignment() if cell is titles[0] else RIGHT
        sheet.sheet.append(titles)
    for label, *cells in table.rows:
        numbers, prose = (cells[:-1], [f"  {cells[-1]}"]) if table.ends_in_text else (cells, [])
        texts = [_number_cell(sheet, text) for text in numbers]
        sheet.sheet.append([sheet.text_cell(shortened(label, 34)), *texts, *map(sheet.text_cell, prose)])


def add_summary(book: Workbook, sections: list[Section]) -> Sheet:
    sheet = Sheet(book, "Summary", header=[])
    sheet.sheet.sheet_view.showGridLines = False
    for column, width in COLUMN_WIDTHS.items():
        sheet.sheet.column_dimensions[column].width = width
    for section in sections:
        for block in section:
            if isinstance(block, Paragraph):
                for line in wrapped(block.text, 80 if block.style == "title" else LINE_WIDTH):
                    sheet.append_texts([line], FONTS.get(block.style, Font("Calibri", 11)))
            else:
                _add_table(sheet, block)
        sheet.sheet.append([])
    return sheet
