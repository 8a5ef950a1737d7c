"""Some cells of one column, as Arrow or Python holds them."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from slr_cli import arrow
from slr_cli.arrays import Array, Floats, Ints
from slr_cli.arrow import Arrow, Strings
from slr_cli.errors import InputError
from slr_cli.wording import quoted


class Column(ABC):
    """Some cells of one column. A typed format stores numbers; all else is spelled out."""

    text: Strings  # every cell, the stored numbers too
    is_decimal = False  # the text of its stored numbers may have digits that float64 lacks
    is_float32 = False

    @abstractmethod
    def parts(self) -> tuple[Strings | None, Floats | None]:
        """The spelled cells (empty beside a stored number) and the stored numbers (NaN elsewhere)."""

    @abstractmethod
    def values(self) -> list[Any]: ...

    def cast(self, kind: Any, translation: bytes | None = None) -> Array | None:
        """The cells as 64-bit values of this Arrow type, if Arrow takes every one as it stands."""
        return None

    def stored_zones(self) -> Floats | None:
        """If it stores instants beside a time zone, the microseconds by which each is then ahead of UTC."""
        return None

    def text_of(self, rows: Ints) -> Strings:
        return arrow.take(self.text, rows)

    def cell(self, row: int) -> str:
        return bytes(self.text[row].as_buffer()).decode(errors="replace")


def elapsed_text(durations: Arrow) -> Strings:
    """As h:mm:ss, which is how the same times would stand in a text file."""
    per_second = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}[durations.type.unit]
    ticks = arrow.to_numpy(durations, np.int64)
    seconds, fraction = np.divmod(abs(ticks), per_second)

    def digits(numbers: Ints, width: int = 0) -> Strings:
        """Padded with zeros to this width, if there is one."""
        text = arrow.cast(arrow.from_numpy(numbers + 10**width if width else numbers), pa.string())
        return arrow.cut(text, 1, width + 1) if width else text

    text = arrow.join([digits(seconds // 3600), digits(seconds // 60 % 60, 2), digits(seconds % 60, 2)], ":")
    if fraction.any():
        text = arrow.join([text, digits(fraction, len(str(per_second)) - 1)], ".")
    text = arrow.where(ticks < 0, arrow.join([arrow.scalar("-"), text], ""), text)
    return arrow.where(np.isnan(arrow.nulls_as_nan(np.zeros(len(ticks)), durations)), arrow.scalar(""), text)


class ArrowColumn(Column):
    def __init__(self, array: Arrow) -> None:
        self.array = array.dictionary_decode() if pa.types.is_dictionary(array.type) else array
        self.is_decimal, self.is_float32 = pa.types.is_decimal(self.array.type), pa.types.is_float32(self.array.type)

    @cached_property
    def text(self) -> Strings:
        array = self.array
        if pa.types.is_timestamp(array.type) and array.type.tz:
            array = array.view(pa.timestamp(array.type.unit))  # stored as UTC
        if pa.types.is_duration(array.type):
            return elapsed_text(array)
        if isinstance(array.type, pa.BaseExtensionType) or pa.types.is_fixed_size_binary(array.type):
            return PythonColumn(self.values()).text
        try:
            text = array if array.type == pa.string() else arrow.cast(array, pa.string())
        except pa.ArrowException:
            return PythonColumn(self.values()).text
        return arrow.call("coalesce", text, arrow.scalar("")) if text.null_count else text

    def cast(self, kind: Any, translation: bytes | None = None) -> Array | None:
        is_time = pa.types.is_timestamp(self.array.type) or pa.types.is_date(self.array.type)
        is_castable = pa.types.is_timestamp(kind) if is_time else self.array.type == pa.string()
        return arrow.try_cast(self.array, kind, translation) if is_castable and not self.array.null_count else None

    def stored_zones(self) -> Floats | None:
        zone = self.array.type.tz if pa.types.is_timestamp(self.array.type) else None
        if zone in (None, "UTC"):
            return np.zeros(len(self.array)) if zone else None
        try:
            # pandas brings its own table of zones, which Arrow lacks on Windows.
            times = self.array.to_pandas().dt
            return np.asarray((times.tz_localize(None) - times.tz_convert(None)) / np.timedelta64(1, "us"))
        except (ValueError, LookupError, OverflowError) as error:
            raise InputError(f"the times cannot be put in their zone, {quoted(zone)}; convert them to UTC") from error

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
        def value(cell: Any) -> Any:
            try:
                return cell.as_py()
            except (OverflowError, ValueError):  # a date beyond Python's calendar, such as a database's infinity
                return "out of range"

        return (
            [*map(value, self.array)]
            if pa.types.is_temporal(self.array.type) or pa.types.is_nested(self.array.type)
            else list(self.array.to_pylist())
        )


def spell(value: Any) -> str:
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, bytes):
        return f"0x{value.hex()}"
    if isinstance(value, dict | list):
        import json

        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)


class PythonColumn(Column):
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
        return arrow.take(others, np.where(is_number, 0, (~is_number).cumsum())), numbers

    def text_of(self, rows: Ints) -> Strings:
        return arrow.strings([spell(self._values[row]) for row in rows.tolist()])

    def cell(self, row: int) -> str:
        return spell(self._values[row])

    def values(self) -> list[Any]:
        return self._values


class _JoinedColumn(Column):
    def __init__(self, pieces: list[tuple[Column, int, Ints]]) -> None:
        self._pieces = pieces
        self.is_decimal = any(column.is_decimal for column, _, _ in pieces)
        self.is_float32 = any(column.is_float32 for column, _, _ in pieces)

    @cached_property
    def text(self) -> Strings:
        return pa.concat_arrays([arrow.strings([]), *(column.text_of(rows) for column, _, rows in self._pieces)])

    @cached_property
    def _parts(self) -> tuple[Strings | None, Floats | None]:
        parts = [(*column.parts(), rows) for column, _, rows in self._pieces]
        texts = [arrow.blanks(len(rows)) if text is None else arrow.take(text, rows) for text, _, rows in parts]
        numbers = [np.full(len(rows), np.nan) if stored is None else stored[rows] for _, stored, rows in parts]
        if all(stored is None for _, stored, _ in parts):
            return pa.concat_arrays([arrow.strings([]), *texts]), None
        return pa.concat_arrays(texts) if any(text is not None for text, _, _ in parts) else None, np.concatenate(
            numbers
        )

    def parts(self) -> tuple[Strings | None, Floats | None]:
        return self._parts

    def cast(self, kind: Any, translation: bytes | None = None) -> Array | None:
        spelled, stored = self._parts
        return arrow.try_cast(spelled, kind, translation) if stored is None else None

    def values(self) -> list[Any]:
        values: list[Any] = self.text.to_pylist()
        return values


def joined(pieces: list[tuple[Column, int, Ints]]) -> Column:
    """Some rows of each of several columns, as one. Each piece is a column, its length, and the rows to take."""
    is_one_whole = len(pieces) == 1 and all(length == len(rows) for _, length, rows in pieces)
    return pieces[0][0] if is_one_whole else _JoinedColumn(pieces)
