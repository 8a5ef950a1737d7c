"""The facts of each sheet of an .ods workbook, from its XML."""

import re
import zipfile
from xml.parsers import expat

from slr_cli.reading.formats.sheet_facts import Area, SheetFacts, sums_up_own_column

TABLE, OFFICE = (f"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0 " for name in ("table", "office"))
SHEET, ROW, CELL, COVERED_CELL = (TABLE + tag for tag in ("table", "table-row", "table-cell", "covered-table-cell"))
COLUMNS_REPEATED, ROWS_SPANNED = TABLE + "number-columns-repeated", TABLE + "number-rows-spanned"
FORMULA, VALUE_TYPE = TABLE + "formula", OFFICE + "value-type"


class _ContentParser:
    def __init__(self) -> None:
        self.sheets: list[SheetFacts] = []
        self.rows = range(1, 1)  # those that the row at hand stands for
        self.column = self.copies = 0
        self.valueless_formula: int | None = None  # its column, until the cell proves to have text

    def _start_cell(self, attributes: dict[str, str]) -> None:
        facts, column, row = self.sheets[-1], self.column, self.rows.start
        width = int(attributes.get(COLUMNS_REPEATED, 1))
        self.column += width
        self.copies = width * len(self.rows)
        if VALUE_TYPE in attributes:
            facts.add_filled(self.rows[-1], self.column - 1, self.copies)
        if FORMULA in attributes:
            if VALUE_TYPE not in attributes:
                facts.uncalculated[column].append(row)
                self.valueless_formula = column
            if sums_up_own_column(re.sub(r"^\w*:?=|\[\.|(?<=:)\.|\]", "", attributes[FORMULA]), column):
                facts.aggregates[column].append(row)
        if ROWS_SPANNED in attributes and facts.merged is not None:
            facts.merged.append(Area(range(row, row + int(attributes[ROWS_SPANNED])), range(column, column + 1)))

    def text(self, text: str) -> None:
        if self.sheets and not text.isspace():
            self.sheets[-1].character_count += len(text) * self.copies

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        valueless_formula, self.valueless_formula = self.valueless_formula, None
        if tag in (CELL, COVERED_CELL):
            self._start_cell(attributes)
        elif tag == ROW:
            height = int(attributes.get(TABLE + "number-rows-repeated", 1))
            self.rows, self.column = range(self.rows.stop, self.rows.stop + height), 0
            hidden_rows = self.sheets[-1].hidden_rows
            if attributes.get(TABLE + "visibility") in ("collapse", "filter") and hidden_rows is not None:
                hidden_rows.append(self.rows)
        elif tag == SHEET:
            self.sheets.append(SheetFacts(attributes.get(TABLE + "name", "")))
            self.rows = range(1, 1)
        elif valueless_formula is not None and tag.endswith(" p"):  # a paragraph: the result is the empty text
            self.sheets[-1].uncalculated[valueless_formula].pop()


def ods_facts(archive: zipfile.ZipFile) -> list[SheetFacts]:
    content, parser = _ContentParser(), expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler, parser.CharacterDataHandler = content.start, content.text
    with archive.open("content.xml") as stream:
        parser.ParseFile(stream)
    return content.sheets
