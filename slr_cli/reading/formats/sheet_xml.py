"""What calamine does not tell, read from a workbook's XML before it loads a sheet.

It builds a dense grid out to the farthest cell, and shows a formula that was never calculated as blank or 0.
openpyxl could tell both, but takes ten times as long as the whole fit.
"""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from slr_cli.errors import InputError
from slr_cli.reading import limits
from slr_cli.wording import quoted

Place = tuple[int, int]  # row from 1, column from 0

FILLED_COLUMN = re.compile(rb' r="([A-Z]+)\d+"[^>/]*>')
FILLED_ROW = re.compile(rb'(?s:.*) r="[A-Z]+(\d+)"[^>/]*>')
FORMULA = rb' r="([A-Z]+)(\d+)"([^>/]*)>\s*<(?:\w+:)?f\b(?:[^>]*/>|[^>]*>[^<]*</[^>]*>)\s*'
NO_VALUE = rb"(?:<(?:\w+:)?v\s*/>|<(?:\w+:)?v></|</)"
UNCALCULATED = re.compile(FORMULA + NO_VALUE)
UNCALCULATED_OR_ZERO = re.compile(FORMULA + rb"(?:" + NO_VALUE + rb"|<(?:\w+:)?v>0</)")
ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(\s[^>]*|/?)>")
ODS_REPEAT = re.compile(rb'-repeated="(\d+)"')


def column_letters(index: int) -> str:
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _column_index(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def check_unpacked_size(archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
        raise InputError(f"this workbook unpacks to over {limits.WORKBOOK_BYTES >> 30} GB, the limit; save it as CSV")


def _check_extent(sheet: str, rows: int, columns: int, filled: int) -> None:
    extent = rows * columns
    if extent > (limits.SPARSE_SHEET_CELLS if extent > 20 * filled else limits.SHEET_CELLS):
        raise InputError(
            f"sheet {quoted(sheet)} reaches to row {rows} and column {column_letters(columns - 1)}, past the limit "
            "on a sheet's extent; clear any stray cells out there, or save the table as CSV"
        )


def _pieces(archive: zipfile.ZipFile, member: str, boundary: bytes) -> Iterator[bytes]:
    rest = b""
    with archive.open(member) as stream:
        while piece := stream.read(limits.BLOCK_BYTES):
            whole, found, rest = (rest + piece).rpartition(boundary)
            yield whole + found
            if len(rest) > limits.RECORD_BYTES:
                yield rest
                rest = b""
    yield rest


class XlsxParts:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = {link.get("Id"): link.get("Target", "") for link in links}
        self.members = {
            sheet.get("name"): posixpath.normpath(posixpath.join("/xl", targets[link])).lstrip("/").lower()
            for sheet in book.iterfind(".//{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id") and link in targets
        }
        is_stale = any(part.get("fullCalcOnLoad") in ("1", "true") for part in book.iterfind("{*}calcPr"))
        self.uncalculated = UNCALCULATED_OR_ZERO if is_stale else UNCALCULATED

    def inspect(self, sheet: str) -> list[Place]:
        """Refuse a sheet that is too large; return its uncalculated cells."""
        member = {name.lower().replace("\\", "/"): name for name in self.archive.namelist()}[self.members[sheet]]
        rows = columns = filled = 0
        places = []
        for piece in _pieces(self.archive, member, b"row>"):
            letters = FILLED_COLUMN.findall(piece)
            if letters and (last := FILLED_ROW.match(piece)):
                filled += len(letters)
                rows = max(rows, int(last[1]))
                columns = max(columns, *(_column_index(found) + 1 for found in set(letters)))
            if b"<f" in piece or b":f" in piece:
                # A formula whose result is the empty text has an empty value too.
                found = self.uncalculated.findall(piece)
                places += [(int(row), _column_index(at)) for at, row, kind in found if b'"str"' not in kind]
        _check_extent(sheet, rows, columns, filled)
        return places


def inspect_ods(archive: zipfile.ZipFile) -> list[list[Place]]:
    """Refuse a workbook with a sheet that is too large; return each sheet's uncalculated cells."""
    sheets: list[list[Place]] = []
    name, row, column, height, rows, columns, filled = "", 0, 0, 1, 0, 0, 0
    for piece in _pieces(archive, "content.xml", b"row>"):
        for tag, attributes in ODS_TAG.findall(piece):
            repeat = int(found[1]) if b"-repeated" in attributes and (found := ODS_REPEAT.search(attributes)) else 1
            if tag == b"table-row":
                row, column, height = row + repeat, 0, repeat
            elif tag == b"table":
                _check_extent(name, rows, columns, filled)
                name = attributes.partition(b'name="')[2].partition(b'"')[0].decode(errors="replace")
                row = rows = columns = filled = 0
                sheets.append([])
            else:
                column += repeat
                if b"value-type" in attributes:
                    rows, columns, filled = row, max(columns, column), filled + repeat * height
                elif b"formula=" in attributes and attributes.endswith(b"/"):
                    sheets[-1].append((row, column - 1))
    _check_extent(name, rows, columns, filled)
    return sheets
