"""What every format offers: its first rows, to find the table in, and then its cells in blocks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from slr_cli import arrow
from slr_cli.arrays import Array, Bools, Floats, Ints
from slr_cli.arrow import Arrow, Strings
from slr_cli.errors import InputError
from slr_cli.reading import limits


class Column(ABC):
    """Some cells of one column. A typed format stores numbers; all else is spelled out."""

    text: Strings  # every cell, the stored numbers too

    @abstractmethod
    def parts(self) -> tuple[Strings | None, Floats | None]:
        """The spelled cells (empty beside a stored number) and the stored numbers (NaN elsewhere)."""

    @abstractmethod
    def values(self) -> list[Any]: ...

    def cast(self, kind: Any, translation: bytes | None = None) -> Array | None:
        """The cells as 64-bit values of this Arrow type, if Arrow takes every one as it stands."""
        return None

    def cell(self, row: int) -> str:
        return bytes(self.text[row].as_buffer()).decode(errors="replace")


class ArrowColumn(Column):
    def __init__(self, array: Arrow) -> None:
        self.array = array.dictionary_decode() if pa.types.is_dictionary(array.type) else array

    @cached_property
    def text(self) -> Strings:
        array = self.array
        if pa.types.is_timestamp(array.type) and array.type.tz:
            array = array.view(pa.timestamp(array.type.unit))  # stored as UTC
        try:
            text = array if array.type == pa.string() else arrow.cast(array, pa.string())
        except pa.ArrowException:
            return ValueColumn(array.to_pylist()).text
        return arrow.call("coalesce", text, arrow.scalar("")) if text.null_count else text

    def cast(self, kind: Any, translation: bytes | None = None) -> Array | None:
        is_time = pa.types.is_timestamp(self.array.type) or pa.types.is_date(self.array.type)
        is_castable = pa.types.is_timestamp(kind) if is_time else self.array.type == pa.string()
        return arrow.try_cast(self.array, kind, translation) if is_castable and not self.array.null_count else None

    def parts(self) -> tuple[Strings | None, Floats | None]:
        kind = self.array.type
        if pa.types.is_decimal(kind):  # by way of text, which rounds correctly
            return ArrowColumn(arrow.cast(arrow.cast(self.array, pa.string()), pa.float64())).parts()
        if kind == pa.string() or not (pa.types.is_floating(kind) or pa.types.is_integer(kind)):
            return self.text, None
        stored = arrow.cast(self.array, pa.float64(), safe=False)
        numbers = arrow.nulls_as_nan(arrow.to_numpy(stored, float), stored)
        if pa.types.is_integer(kind) and np.fmax.reduce(abs(numbers), initial=0) >= 2**53:
            return self.text, None  # as text they keep every digit
        return None, numbers

    def values(self) -> list[Any]:
        values: list[Any] = self.array.to_pylist()
        return values


def spell(value: Any) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, dict | list):
        import json

        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)


class ValueColumn(Column):
    def __init__(self, values: list[Any]) -> None:
        self._values = values

    @cached_property
    def text(self) -> Strings:
        return arrow.strings([*map(spell, self._values)])

    def parts(self) -> tuple[Strings | None, Floats | None]:
        values = np.fromiter(self._values, object, len(self._values))
        kinds = np.fromiter(map(type, self._values), object, len(values))
        is_number = kinds == float  # noqa: E721 (an array of types)
        is_integer = kinds == int  # noqa: E721
        is_number[is_integer] = abs(values[is_integer]) < 2**53
        numbers = np.full(len(values), np.nan)
        numbers[is_number] = values[is_number]
        if is_number.all():
            return None, numbers
        others = arrow.strings(["", *map(spell, values[~is_number])])
        return arrow.take(others, (~is_number).cumsum() * ~is_number), numbers

    def values(self) -> list[Any]:
        return self._values


class Row(NamedTuple):
    line: int
    last_line: int
    cells: list[str]
    is_comment: bool = False


class Layout(NamedTuple):
    """Where the table lies in a grid."""

    header: Row | None
    names: list[str]  # one for each field, that of the row names included
    first_line: int  # of the rows after the header
    has_row_names: bool
    title_rows: int


class Fault(NamedTuple):
    """Rows whose structure is broken, unless they prove to be notes above or below the data."""

    rows: Bools
    explain: Callable[[int], str]
    is_certain: bool = False  # not even a note may have it


class Cells(ABC):
    """A block of rows. Columns are parsed when they are first asked for."""

    is_verbatim = False  # `records` gives the rows as they stood in delimited text

    def __init__(self, lines: Ints, width: int, fault: Fault | None = None) -> None:
        self.lines, self.width, self.fault = lines, width, fault
        self._parsed: dict[int, Column] = {}

    @abstractmethod
    def _parse(self, position: int) -> Column: ...

    def columns(self, positions: Sequence[int]) -> list[Column]:
        for position in set(positions) - set(self._parsed):
            self._parsed[position] = self._parse(position)
        return [self._parsed[position] for position in positions]

    def all_columns(self) -> list[Column]:
        if len(self.lines) * self.width > limits.BLOCK_CELLS:
            raise InputError(f"the lines from {self.lines[0]} on are far too short for {self.width:,} columns")
        return self.columns(range(self.width))

    def is_blank(self, rows: Ints) -> Bools:
        texts = arrow.join([arrow.take(column.text, rows) for column in self.all_columns()], "")
        return arrow.matches(texts, r"^\s*$")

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


class Grid(ABC):
    """One way to see an input as rows: a sheet of a workbook, or text under one delimiter."""

    sheet: str | None = None
    delimiter: str | None = None
    is_aligned = False
    has_fixed_header = False  # the format names its columns itself
    copies_rows = False  # set when every cell will be written out again
    line_word = "row"
    newline = "\n"

    def has_hidden_values(self) -> bool:
        """Whether cells that look empty may not be, as with formulas that were never calculated."""
        return False

    @abstractmethod
    def head(self) -> Iterator[Row]:
        """The first non-blank rows."""

    @abstractmethod
    def chunks(self, layout: Layout, positions: Sequence[int]) -> Iterator[Any]:
        """The rows after the header, in pieces that can be pickled and split in any order."""

    @abstractmethod
    def split(self, chunk: Any, layout: Layout, positions: Sequence[int]) -> Cells: ...
