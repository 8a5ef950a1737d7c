"""The sheets of .xlsx, .xlsm, .xls and .ods workbooks."""

import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from operator import itemgetter
from typing import IO, Any

import numpy as np
from python_calamine import CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from slr_cli.errors import InputError
from slr_cli.reading import limits
from slr_cli.reading.formats import sheet_xml
from slr_cli.reading.formats.columns import Column, PythonColumn, spell
from slr_cli.reading.formats.grid import Cells, Fault, Grid, Layout, Row, TypedCells
from slr_cli.reading.formats.sheet_xml import Place
from slr_cli.reading.table.names import loose
from slr_cli.wording import quoted

SheetChunk = tuple[int, list[list[Any]]]


@contextmanager
def _corruption_explained() -> Iterator[None]:
    try:
        yield
    except PasswordError as error:
        raise InputError("this workbook has a password; save a copy without one") from error
    except (InputError, KeyboardInterrupt, SystemExit, GeneratorExit, MemoryError):
        raise
    except BaseException as error:  # damage raises anything from KeyError to a Rust panic, which is no Exception
        raise InputError(
            "this is not a whole workbook: it is cut off, corrupt, or an archive of something else; "
            "unpack it or save it again"
        ) from error


def _plain(values: list[Any]) -> list[Any]:
    if CellError not in set(map(type, values)):
        return values
    return [value.value if isinstance(value, CellError) else value for value in values]


class SheetGrid(Grid):
    def __init__(self, book: CalamineWorkbook, name: str, inspect: Callable[[str], list[Place]]) -> None:
        self.book, self.name, self.inspect = book, name, inspect
        self.sheet = name

    @cached_property
    def _loaded(self) -> tuple[Any, list[Place]]:
        with _corruption_explained():
            uncalculated = self.inspect(self.name)
            return self.book.get_sheet_by_name(self.name, load_merged_cells=False), uncalculated

    def _rows(self) -> Iterator[list[Any]]:
        """From row 1, and from the first column that holds anything."""
        sheet = self._loaded[0]
        with _corruption_explained():
            yield from sheet.iter_rows(preserve_errors=True) if sheet.start else ()

    def has_hidden_values(self) -> bool:
        return bool(self._loaded[1])

    def head(self) -> Iterator[Row]:
        for number, values in enumerate(self._rows(), 1):
            cells = [*map(spell, _plain(values))]
            if "".join(cells).strip():
                yield Row(number, number, cells)

    def chunks(self, layout: Layout, positions: Sequence[int]) -> Iterator[SheetChunk]:
        line, width = layout.first_line, len(layout.names)
        rows = islice(self._rows(), line - 1, None)
        # Formulas below the last stored value are beyond the rows that calamine knows of.
        last_line = max((row for row, _ in self._loaded[1]), default=0)
        height = min(limits.BLOCK_ROWS, 8 * limits.BLOCK_ROWS // width)
        while block := list(islice(rows, height)) or [[""] * width] * min(last_line - line + 1, height):
            yield line, block
            line += len(block)

    def _fault(self, first_line: int, count: int, positions: Sequence[int]) -> Fault | None:
        sheet, places = self._loaded
        wanted = {sheet.start[1] + position for position in positions}
        found = {row - first_line: at for row, at in places if 0 <= row - first_line < count and at in wanted}
        if not found:
            return None

        def explain(row: int) -> str:
            return (
                f"cell {sheet_xml.column_letters(found[row])}{first_line + row} holds a formula that was never "
                "calculated; open the workbook in a spreadsheet program, recalculate it and save it"
            )

        return Fault(np.isin(np.arange(count), list(found)), explain, is_certain=True)

    def split(self, chunk: SheetChunk, layout: Layout, positions: Sequence[int]) -> Cells:
        first_line, rows = chunk

        def column(position: int) -> Column:
            return PythonColumn(_plain([*map(itemgetter(position), rows)]))

        fault = self._fault(first_line, len(rows), positions)
        return TypedCells(first_line, len(rows), len(layout.names), column, fault)


def _open(file: IO[bytes]) -> tuple[CalamineWorkbook, Callable[[str], list[Place]]]:
    inspect: Callable[[str], list[Place]] = lambda name: []  # noqa: E731
    if file.read(2) == b"PK":
        archive = zipfile.ZipFile(file)
        sheet_xml.check_unpacked_size(archive)
        if "content.xml" in archive.namelist():
            by_sheet = sheet_xml.inspect_ods(archive)
            inspect = lambda name: by_sheet[book.sheet_names.index(name)]  # noqa: E731
        elif "xl/workbook.bin" not in archive.namelist():
            inspect = sheet_xml.XlsxParts(archive).inspect
    file.seek(0)
    book = CalamineWorkbook.from_filelike(file)
    return book, inspect


def sheet_grids(file: IO[bytes], wanted: str | None) -> list[Grid]:
    """The worksheets, hidden ones last. None is loaded yet."""
    with _corruption_explained():
        book, inspect = _open(file)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sorted(sheets, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)]
    if wanted is not None:
        chosen = [name for name in names if name == wanted] or [n for n in names if loose(n) == loose(wanted)]
        if not chosen:
            raise InputError(f"there is no sheet {quoted(wanted)}; the sheets are {', '.join(map(quoted, names))}")
        names = chosen[:1]
    return [SheetGrid(book, name, inspect) for name in names]
