"""The facts of an .xlsx sheet, from its XML.

Parsing a sheet in Python takes twice as long as the rest of a fit. So a quick look at its bytes comes first, and
only a sheet with formulas, hidden rows or unusual spelling goes through the parser.
"""

import io
import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat

from slr_cli.reading import limits
from slr_cli.reading.formats.sheet_facts import Area, SheetFacts, column_index, sums_up_own_column

FILLED_COLUMN = re.compile(rb' r="([A-Z]+)\d+"[^>/]*>')
LAST_FILLED_ROW = re.compile(rb'(?s:.*) r="[A-Z]+(\d+)"[^>/]*>')
FORMULA_OR_HIDDEN = re.compile(rb"[<:]f[\s/>]|hidden\s*=\s*.(?:1|true)")
REFERENCE = re.compile(r"([A-Z]+)(\d+)")
TRUE = ("1", "true")


def _area(reference: str) -> Area:
    corners = [(int(row), column_index(letters)) for letters, row in REFERENCE.findall(reference)]
    (top, left), (bottom, right) = corners[0], corners[-1]
    return Area(range(top, bottom + 1), range(left, right + 1))


class _SheetParser:
    def __init__(self, facts: SheetFacts, may_be_stale: bool, text_lengths: list[int]) -> None:
        self.facts, self.may_be_stale, self.text_lengths = facts, may_be_stale, text_lengths
        self.row, self.column = 0, -1
        self.cell: dict[str, str] = {}  # the attributes of the cell at hand
        self.formula: dict[str, str] | None = None  # and of its formula
        self.value: str | None = None
        self.text: list[str] = []
        self.shared_aggregates: set[str | None] = set()
        self.arrays: list[Area] = []  # only the first cell of an array holds its formula
        self.zeros: defaultdict[int, list[int]] = defaultdict(list)  # the rows of formulas that show 0, by column
        self.calculated_columns: set[int] = set()
        self.column_indexes: dict[str, int] = {}

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        self.text.clear()
        if tag == "c":
            self.cell, self.formula, self.value = attributes, None, None
            if letters := attributes.get("r", "").rstrip("0123456789"):
                self.column = self.column_indexes.get(letters) or self.column_indexes.setdefault(
                    letters, column_index(letters)
                )
            else:
                self.column += 1
        elif tag == "f":
            self.formula = attributes
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), -1
            self.arrays = [area for area in self.arrays if self.row < area.rows.stop]
            if attributes.get("hidden") in TRUE and self.facts.hidden_rows is not None:
                self.facts.hidden_rows.append(range(self.row, self.row + 1))

    def _end_formula(self, formula: dict[str, str]) -> None:
        text = "".join(self.text)
        if formula.get("t") == "array":
            self.arrays.append(_area(formula["ref"]))
        if sums_up_own_column(text, self.column) if text else formula.get("si", "") in self.shared_aggregates:
            self.facts.aggregates[self.column].append(self.row)
            self.shared_aggregates.add(formula.get("si"))

    def _end_cell(self) -> None:
        if self.value is not None:
            self.facts.add_filled(self.row, self.column, 1)
            if self.text_lengths and self.value and self.cell.get("t") == "s":
                self.facts.character_count += self.text_lengths[int(self.value)]
        if self.formula is None and not any(self.column in area.columns for area in self.arrays):
            return
        # A formula whose result is the empty text has an empty value too.
        if not self.value and self.cell.get("t") != "str":
            self.facts.uncalculated[self.column].append(self.row)
        elif self.value == "0":
            self.zeros[self.column].append(self.row)
        else:
            self.calculated_columns.add(self.column)

    def end(self, tag: str) -> None:
        tag = tag.rpartition(":")[2]
        if tag in ("v", "t"):
            self.value = "".join(self.text).strip()
        elif tag == "c":
            self._end_cell()
        elif tag == "f" and self.formula is not None:
            self._end_formula(self.formula)
        elif tag == "sheetData":
            self.formula = None
            # Programs that cannot calculate write 0 for every formula, and ask the spreadsheet to do it.
            for column in self.zeros.keys() - self.calculated_columns if self.may_be_stale else ():
                self.facts.uncalculated[column] += self.zeros[column]

    def parse(self, pieces: Iterator[bytes]) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self.start, self.end
        parser.CharacterDataHandler = self.text.append
        for piece in pieces:
            parser.Parse(piece)


class XlsxParts:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.members = {"/" + name.lower().replace("\\", "/").lstrip("/"): name for name in archive.namelist()}
        roots = [path for _, kind, path in self._links("/") if kind == "officeDocument"]
        book_path = roots[0] if roots else "/xl/workbook.xml"
        book = ElementTree.fromstring(archive.read(self.members[book_path]))
        targets = {key: path for key, _, path in self._links(book_path)}
        parts = {kind: self.members.get(path) for _, kind, path in self._links(book_path)}
        self.shared_text = parts.get("sharedStrings") or self.members.get("/xl/sharedstrings.xml")
        self.styles = parts.get("styles") or self.members.get("/xl/styles.xml")
        is_1904 = any(settings.get("date1904") in TRUE for settings in book.iterfind("{*}workbookPr"))
        self.day_zero = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 30)
        self.sheet_paths = {
            sheet.get("name"): targets[link]
            for sheet in book.iterfind(".//{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id") and link in targets
        }
        self.may_be_stale = any(
            settings.get("fullCalcOnLoad") in TRUE or settings.get("calcMode") == "manual"
            for settings in book.iterfind("{*}calcPr")
        )

    def _links(self, path: str) -> Iterator[tuple[str, str, str]]:
        """The key, kind and path of each part that this one links to."""
        folder, name = posixpath.split(path)
        member = self.members.get(posixpath.join(folder, "_rels", f"{name}.rels"))
        for link in ElementTree.fromstring(self.archive.read(member)) if member else ():
            target = posixpath.normpath(posixpath.join(folder, link.get("Target", "").replace("\\", "/")))
            yield link.get("Id", ""), link.get("Type", "").rpartition("/")[2], target.lower()

    def _pieces(self, sheet: str) -> Iterator[bytes]:
        """Each ends with a row."""
        rest = b""
        with self.archive.open(self.members[self.sheet_paths[sheet]]) as stream:
            while piece := stream.read(limits.BLOCK_BYTES):
                whole, found, rest = (rest + piece).rpartition(b"row>")
                yield whole + found
                if len(rest) > limits.RECORD_BYTES:
                    yield rest
                    rest = b""
        yield rest

    def _long_text_lengths(self, cell_count: int) -> list[int]:
        """Those of the shared strings, if that many cells of the longest would pass the limit."""
        most = limits.SHEET_CHARACTERS / max(cell_count, 1)
        if not self.shared_text or self.archive.getinfo(self.shared_text).file_size < most:
            return []
        content = self.archive.read(self.shared_text)
        if max(map(len, content.split(b"si>"))) < most:
            return []
        return [sum(map(len, each.itertext())) for each in ElementTree.fromstring(content)]

    def _without_styles(self, sheet: str) -> tuple[IO[bytes], datetime]:
        copy, other_sheets = (
            io.BytesIO(),
            {self.members.get(path) for name, path in self.sheet_paths.items() if name != sheet},
        )
        with zipfile.ZipFile(copy, "w") as archive:
            for name in self.archive.namelist():
                if name != self.styles and name not in other_sheets:
                    archive.writestr(name, self.archive.read(name))
        return copy, self.day_zero

    def facts(self, sheet: str) -> SheetFacts:
        facts, needs_parser, has_merges = SheetFacts(sheet), False, False
        for piece in self._pieces(sheet):
            letters, has_merges = FILLED_COLUMN.findall(piece), has_merges or b"mergeCell" in piece
            if letters and (last := LAST_FILLED_ROW.match(piece)):
                facts.add_filled(int(last[1]), max(column_index(each.decode()) for each in set(letters)), len(letters))
            elif b"c>" in piece:
                needs_parser = True
            if b"<f" in piece or b":f" in piece or b"hidden" in piece:
                needs_parser = needs_parser or bool(FORMULA_OR_HIDDEN.search(piece))
        text_lengths = self._long_text_lengths(limits.SHEET_CELLS if needs_parser else facts.filled_count)
        if needs_parser or text_lengths:
            facts = SheetFacts(sheet)
            _SheetParser(facts, self.may_be_stale, text_lengths).parse(self._pieces(sheet))
        facts.without_styles = partial(self._without_styles, sheet)
        facts.merged = None if has_merges else []
        return facts
