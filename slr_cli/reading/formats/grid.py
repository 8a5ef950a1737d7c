"""What every format offers: its first rows, to find the table in, and then its cells in blocks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from slr_cli import arrow
from slr_cli.arrays import Bools, Ints
from slr_cli.arrow import Strings
from slr_cli.errors import InputError
from slr_cli.reading import limits
from slr_cli.reading.formats.columns import Column

SAMPLE_ROWS = 200
COMMENT_START = r"^\s*#(?:[^0-9A-Z]|[A-Z][a-z ]|$)"  # not a spreadsheet's error value, nor an identifier such as #12


class Row(NamedTuple):
    line: int
    last_line: int
    cells: list[str]
    is_comment: bool = False
    starts_quoted: bool = False


class Layout(NamedTuple):
    """Where the table lies in a grid."""

    header: Row | None
    names: list[str]  # one for each field, that of the row names included
    first_line: int  # of the rows after the header
    data_line: int  # of those after any units and rules
    title_rows: int = 0
    has_row_names: bool = False
    lacks_a_name: bool = False  # the header is one name short, and it is unclear whose
    units: Sequence[str] = ()  # the cells of a row of units under the header

    @property
    def first_column(self) -> int:
        """The position of the first column proper, after any row names."""
        return 1 if self.has_row_names else 0


class Fault(NamedTuple):
    """Rows whose structure is broken, unless they prove to be notes above or below the data."""

    rows: Bools
    explain: Callable[[int], str]
    is_certain: bool = False  # not even a note may have it


class Cells(ABC):
    """A block of rows. Columns are parsed when they are first asked for."""

    is_verbatim = False  # `records` gives the rows as they stood in delimited text
    separator = "\x1f"  # between the cells in `row_texts`
    field_counts: Ints | None = None  # of each row of text, unless all have the table's width
    ends_abruptly = False  # the input stops in its last row, without a line end
    is_hidden: Bools | None = None
    aggregates: Mapping[int, Sequence[int]] = {}  # by position, the rows whose formula sums up its own column

    def __init__(self, lines: Ints, width: int, fault: Fault | None = None) -> None:
        self.lines, self.width, self.fault = lines, width, fault
        self._parsed: dict[int, Column] = {}

    @abstractmethod
    def _parse(self, position: int) -> Column: ...

    def column(self, position: int) -> Column:
        if position not in self._parsed:
            self._parsed[position] = self._parse(position)
        return self._parsed[position]

    def columns(self, positions: Sequence[int]) -> list[Column]:
        return [*map(self.column, positions)]

    def check_size(self) -> None:
        """Refuses a block that would be far larger than its text, once all its columns were parsed."""
        if len(self.lines) * self.width > limits.BLOCK_CELLS:
            raise InputError(f"the lines from {self.lines[0]} on are far too short for {self.width:,} columns")

    def all_columns(self) -> list[Column]:
        self.check_size()
        return self.columns(range(self.width))

    def row_texts(self, rows: Ints) -> Strings:
        return arrow.join([column.text_of(rows) for column in self.all_columns()], self.separator)

    def row_text(self, row: int) -> str:
        """To quote in a message."""
        [text] = arrow.to_bytes(self.row_texts(np.array([row])))
        return text.decode(errors="replace").replace(Cells.separator, ", ")

    def is_blank(self, rows: Ints) -> Bools:
        return arrow.matches(self.row_texts(rows), rf"^[\s{self.separator}]*$")

    def _words(self, rows: Ints) -> Strings | None:
        spelled = [text for text, _ in (column.parts() for column in self.all_columns()) if text is not None]
        return arrow.join([arrow.take(text, rows) for text in spelled], self.separator) if spelled else None

    def words_match(self, pattern: str, rows: Ints) -> Bools:
        """Which of these rows match it, with their cells joined by the separator. Stored numbers are left out."""
        texts = self._words(rows)
        return np.zeros(len(rows), bool) if texts is None else arrow.matches(texts, pattern)

    def records(self) -> Strings:
        raise NotImplementedError

    def release(self) -> None:
        """Forget what can be parsed again, so that a block that waits its turn is small."""
        self._parsed.clear()


class TypedCells(Cells):
    """Of a format whose library has already told the cells apart."""

    def __init__(
        self, first_line: int, count: int, width: int, column: Callable[[int], Column], fault: Fault | None = None
    ) -> None:
        super().__init__(np.arange(first_line, first_line + count), width, fault)
        self._column = column

    def _parse(self, position: int) -> Column:
        return self._column(position)


class RecordCells(TypedCells):
    def is_blank(self, rows: Ints) -> Bools:
        """Never: a record of nulls is still a record."""
        return np.zeros(len(rows), bool)


class Grid(ABC):
    """One way to see an input as rows: a sheet of a workbook, or text under one delimiter."""

    sheet: str | None = None
    delimiter: str | None = None
    is_aligned = False
    has_fixed_header = False  # the format names its columns itself
    copies_rows = False  # set when every cell will be written out again
    line_word, column_word = "row", "column"
    newline = "\n"
    may_be_garbled = False  # the text is in an encoding that was only guessed
    index_position: int | None = None  # of a pandas index that stands after the columns
    spanning_positions: list[int] = []  # the columns in which a merged cell covers all its rows

    def tells_hidden_rows(self) -> bool:
        return False

    def removed_lines(self) -> list[Ints]:
        """Those that --exclude emptied before they were split, and that were not blank."""
        return []

    def has_uncalculated_cells(self) -> bool:
        """Whether cells that look empty may be formulas that were never calculated."""
        return False

    @abstractmethod
    def head(self) -> Iterator[Row]:
        """The first non-blank rows."""

    @abstractmethod
    def chunks(self, layout: Layout, positions: Sequence[int]) -> Iterator[Any]:
        """The rows after the header, in pieces that can be pickled and split in any order."""

    @abstractmethod
    def split(self, chunk: Any, layout: Layout, positions: Sequence[int]) -> Cells:
        """A chunk's cells. Only the columns at these positions need be there, unless the grid `copies_rows`."""


class RecordGrid(Grid):
    """A format that names and types its columns itself."""

    has_fixed_header = True
    names: list[str]

    @abstractmethod
    def first_columns(self, count: int) -> list[Column]:
        """Every column of the first `count` records."""

    def head(self) -> Iterator[Row]:
        yield Row(0, 0, self.names)
        columns = [column.text.to_pylist() for column in self.first_columns(SAMPLE_ROWS)]
        for number, cells in enumerate(zip(*columns, strict=True), 1):
            yield Row(number, number, list(cells))
