"""The sheets of .xlsx, .xlsm, .xls and .ods workbooks."""

import threading
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, time, timedelta
from functools import cached_property
from itertools import chain, islice
from operator import itemgetter
from typing import IO, Any

import numpy as np
from python_calamine import CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from slr_cli.errors import InputError
from slr_cli.reading import limits
from slr_cli.reading.formats.columns import Column, PythonColumn, spell
from slr_cli.reading.formats.grid import Cells, Fault, Grid, Layout, Row, TypedCells
from slr_cli.reading.formats.sheet_facts import Area, SheetFacts, column_letters
from slr_cli.reading.formats.sheet_times import exact_time, may_be_inexact
from slr_cli.reading.table.names import loose
from slr_cli.wording import quoted

SheetChunk = tuple[int, list[list[Any]]]


def _has_password(file: IO[bytes]) -> bool:
    """calamine tells this only of a path, whose extension names the format."""
    import shutil
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        for extension in "xlsx", "xls", "ods":
            file.seek(0)
            with open(path := f"{folder}/book.{extension}", "wb") as copy:
                shutil.copyfileobj(file, copy)
            try:
                CalamineWorkbook.from_path(path).close()
            except PasswordError:
                return True
            except BaseException:
                continue
    return False


@contextmanager
def _corruption_explained(file: IO[bytes] | None = None) -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit, GeneratorExit, MemoryError):
        raise
    except BaseException as error:  # damage raises anything from KeyError to a Rust panic, which is no Exception
        if file and _has_password(file):
            raise InputError("this workbook has a password; save a copy without one") from error
        raise InputError(
            "this is not a whole workbook: it is cut off, corrupt, or an archive of something else; "
            "unpack it or save it again"
        ) from error


def _plain(values: list[Any]) -> list[Any]:
    if CellError not in set(map(type, values)):
        return values
    return [value.value if isinstance(value, CellError) else value for value in values]


class SheetGrid(Grid):
    def __init__(self, book: CalamineWorkbook, name: str, inspect: Callable[[str], SheetFacts]) -> None:
        self.book, self.name, self.inspect = book, name, inspect
        self.sheet = name
        self._lock = threading.Lock()

    @cached_property
    def _facts(self) -> SheetFacts:
        with _corruption_explained():
            facts = self.inspect(self.name)
        facts.check_extent()
        return facts

    @cached_property
    def _loaded(self) -> Any:
        asks_for_merges = self._facts.merged is None
        with _corruption_explained():
            return self.book.get_sheet_by_name(self.name, load_merged_cells=asks_for_merges)

    def _rows(self) -> Iterator[list[Any]]:
        """From row 1, and from the first column that holds anything."""
        sheet = self._loaded
        with _corruption_explained():
            yield from sheet.iter_rows(preserve_errors=True) if sheet.start else ()

    @cached_property
    def _stored(self) -> tuple[list[list[Any]], datetime]:
        """The rows from the first that holds anything, with times as numbers of days; and the day they count from."""
        assert self._facts.without_styles
        with _corruption_explained():
            copy, day_zero = self._facts.without_styles()
            copy.seek(0)
            return CalamineWorkbook.from_filelike(copy).get_sheet_by_name(
                self.name, load_merged_cells=False
            ).to_python(), day_zero

    def _with_exact_times(self, values: list[Any], first_line: int, position: int) -> list[Any]:
        has_times = not {time, timedelta, datetime}.isdisjoint(map(type, values))
        if not (has_times and self._facts.without_styles and any(map(may_be_inexact, values))):
            return values
        with self._lock:
            rows, day_zero = self._stored
        indexes = enumerate(values, first_line - 1 - self._loaded.start[0])
        return [exact_time(value, rows[at][position], day_zero) if value != "" else value for at, value in indexes]

    def _column_of(self, position: int) -> int:
        return int(self._loaded.start[1]) + position

    def has_uncalculated_cells(self) -> bool:
        return any(self._facts.uncalculated.values())

    def tells_hidden_rows(self) -> bool:
        return self._facts.hidden_rows is not None

    def head(self) -> Iterator[Row]:
        for number, values in enumerate(self._rows(), 1):
            cells = [*map(spell, _plain(values))]
            if "".join(cells).strip():
                yield Row(number, number, cells)

    def _spans(self, position: int) -> dict[int, int]:
        """The last row of each merged cell in this column, by its first."""
        merged = self._facts.merged
        if merged is None:
            corners = self._loaded.merged_cell_ranges
            merged = [
                Area(range(top + 1, bottom + 2), range(left, right + 1)) for (top, left), (bottom, right) in corners
            ]
        return {area.rows[0]: area.rows[-1] for area in merged if area.columns[0] == self._column_of(position)}

    def _filled_down(self, rows: Iterator[list[Any]], first_line: int, position: int) -> Iterator[list[Any]]:
        spans, value, last_line = self._spans(position), "", 0
        for line, row in enumerate(rows, first_line):
            if line in spans:
                value, last_line = row[position], spans[line]
            elif line <= last_line and any(cell != "" for cell in row):
                row[position] = value
            yield row

    def chunks(self, layout: Layout, positions: Sequence[int]) -> Iterator[SheetChunk]:
        line, width = layout.first_line, len(layout.names)
        rows: Iterator[list[Any]] = islice(self._rows(), line - 1, None)
        for position in filter(self._spans, self.spanning_positions):
            rows = self._filled_down(rows, line, position)
        # Formulas below the last stored value are beyond the rows that calamine knows of.
        last_line = max(chain([0], *self._facts.uncalculated.values()))
        height = max(min(limits.BLOCK_ROWS, 8 * limits.BLOCK_ROWS // width), 1)
        while block := list(islice(rows, height)) or [[""] * width] * min(last_line - line + 1, height):
            yield line, block
            line += len(block)

    def _rows_among(
        self, by_column: dict[int, list[int]], lines: range, positions: Sequence[int]
    ) -> dict[int, list[int]]:
        """By position, the indexes among these lines of the listed rows."""
        listed = {position: by_column.get(self._column_of(position), []) for position in positions}
        found = {position: [row - lines.start for row in rows if row in lines] for position, rows in listed.items()}
        return {position: rows for position, rows in found.items() if rows}

    def _fault(self, lines: range, positions: Sequence[int]) -> Fault | None:
        uncalculated = self._rows_among(self._facts.uncalculated, lines, positions)
        position_at = {row: position for position, rows in uncalculated.items() for row in rows}

        def explain(row: int) -> str:
            return (
                f"cell {column_letters(self._column_of(position_at[row]))}{lines[row]} holds a formula that was never "
                "calculated; open the workbook in a spreadsheet program, recalculate it and save it"
            )

        return (
            Fault(np.isin(np.arange(len(lines)), list(position_at)), explain, is_certain=True) if position_at else None
        )

    def split(self, chunk: SheetChunk, layout: Layout, positions: Sequence[int]) -> Cells:
        first_line, rows = chunk
        lines = range(first_line, first_line + len(rows))

        def column(position: int) -> Column:
            return PythonColumn(
                self._with_exact_times(_plain([*map(itemgetter(position), rows)]), first_line, position)
            )

        cells = TypedCells(first_line, len(rows), len(layout.names), column, self._fault(lines, positions))
        cells.aggregates = self._rows_among(self._facts.aggregates, lines, positions)
        if hidden := self._facts.hidden_rows:
            cells.is_hidden = np.zeros(len(rows), bool)
            for span in hidden:
                cells.is_hidden[max(span.start - first_line, 0) : max(span.stop - first_line, 0)] = True
        return cells


def _unknown_facts(name: str) -> SheetFacts:
    facts = SheetFacts(name)
    facts.hidden_rows = facts.merged = None
    return facts


def _inspector(file: IO[bytes]) -> Callable[[str], SheetFacts]:
    """What gives the facts of a sheet. Of the binary formats, none are known."""
    if file.read(2) != b"PK":
        return _unknown_facts
    archive = zipfile.ZipFile(file)
    if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
        raise InputError(f"this workbook unpacks to over {limits.WORKBOOK_BYTES >> 30} GB, the limit; save it as CSV")
    if "content.xml" in archive.namelist():
        from slr_cli.reading.formats.ods_facts import ods_facts

        by_name = {facts.name: facts for facts in ods_facts(archive)}
        for facts in by_name.values():
            facts.check_extent()  # calamine loads all the sheets of an .ods at once
        return by_name.__getitem__
    from slr_cli.reading.formats.xlsx_facts import XlsxParts

    return _unknown_facts if "xl/workbook.bin" in archive.namelist() else XlsxParts(archive).facts


def sheet_grids(file: IO[bytes], wanted: str | None) -> list[Grid]:
    """The worksheets, hidden ones last. None is loaded yet."""
    with _corruption_explained(file):
        inspect = _inspector(file)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sorted(sheets, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)]
    if wanted is not None:
        chosen = [name for name in names if name == wanted] or [n for n in names if loose(n) == loose(wanted)]
        if not chosen:
            raise InputError(f"there is no sheet {quoted(wanted)}; the sheets are {', '.join(map(quoted, names))}")
        names = chosen[:1]
    return [SheetGrid(book, name, inspect) for name in names]
