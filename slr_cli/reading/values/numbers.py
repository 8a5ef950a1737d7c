"""Text to float64, a whole column of cells at a time."""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from slr_cli import arrow
from slr_cli.arrays import Bools, Floats
from slr_cli.arrow import Strings
from slr_cli.reading.formats.columns import Column
from slr_cli.reading.values import units
from slr_cli.reading.values.spelling import CURRENCY, Kind, Shapes, Spelling
from slr_cli.reading.values.units import DIVISORS

SWAP_MARKS = bytes.maketrans(b",.", b".,")
KEPT = {char: char for char in "0eE+-"} | {"d": "e", "D": "e"}  # Fortran writes D for the exponent
LARGEST_ORIGIN = 1e30


class NumberStyle(NamedTuple):
    """How a column writes its numbers."""

    mark: str = "."
    is_proven: bool = False  # by a cell or by --decimal, rather than assumed
    refused: str = ""  # separators that cannot be read on an assumption where they read two ways
    unit: str = ""
    currency: str = ""
    origin: float = 0.0  # subtracted from each cell exactly, before it is rounded to float64
    is_mixed: bool = False  # other units of the family occur, and are converted to this one
    letters_are_bytes: bool = False  # K and M step by 1,024
    has_two_way_cells: bool = False  # so that another decimal mark would give other values
    may_be_fractions: bool = True  # 12% is then a fair way to ask for 0.12

    @property
    def written_in(self) -> str:
        return self.currency + self.unit

    @staticmethod
    def as_saved(written_in: str, is_mixed: bool) -> "NumberStyle":
        """What a saved model knows of a column."""
        found = re.match(f"(?:{CURRENCY})(?=[kKmMB]?$|bn$|/)", written_in) if written_in else None
        currency = found[0] if found else ""
        unit = written_in.removeprefix(currency)
        return NumberStyle(unit=unit, currency=currency, is_mixed=is_mixed, letters_are_bytes=is_mixed and not currency)

    def factor(self, unit: str) -> float:
        """One of that unit in the column's own; 0 if it is of another family."""
        if unit == self.unit:
            return 1.0
        family = units.family_of(unit, self.unit, bool(self.currency), self.letters_are_bytes)
        return family[unit] / family[self.unit] if family else 0.0

    def in_unit_of(self, other: "NumberStyle") -> "NumberStyle":
        """Converting to the other's unit, if that is of the same family."""
        joint = self._replace(letters_are_bytes=self.letters_are_bytes or other.letters_are_bytes)
        is_convertible = other.unit != self.unit and other.currency == self.currency and joint.factor(other.unit)
        return joint._replace(unit=other.unit, is_mixed=True) if is_convertible else joint

    def may_be_bare_zero(self, spelling: Spelling) -> bool:
        """A size or a time of 0 is often written without a unit."""
        return spelling.shape.strip() == "0" and units.has_family(self.unit) and not self.factor("")

    def reads(self, spelling: Spelling) -> bool:
        return (
            spelling.kind == Kind.NUMBER
            and self.mark in spelling.marks
            and not self.lacks_mark_for(spelling)
            and (bool(self.factor(spelling.unit)) or spelling.sign == 0 or self.may_be_bare_zero(spelling))
            and spelling.currency in ("", self.currency)
        )

    def lacks_mark_for(self, spelling: Spelling) -> bool:
        """Whether the cell needs a decimal mark that nothing has settled."""
        if self.is_proven or spelling.kind != Kind.NUMBER or not self.factor(spelling.unit):
            return False
        return self.mark not in spelling.marks or bool(spelling.two_way and spelling.two_way in self.refused)

    def has_unclear_unit(self, spelling: Spelling) -> bool:
        """As K beside M, which may be thousands and millions, or sizes."""
        return spelling.unit in units.LETTERS and self.unit in units.LETTERS and not self.factor(spelling.unit)

    def is_in_doubt(self, spelling: Spelling) -> bool:
        return self.lacks_mark_for(spelling) or self.has_unclear_unit(spelling)


def _cast(cells: Strings) -> Floats:
    return arrow.nulls_as_nan(arrow.to_numpy(arrow.cast(cells, pa.float64()), float), cells)


def less_origin(cells: Strings, origin: float) -> Floats:
    exact = pa.decimal256(72, 36)
    with suppress(pa.ArrowInvalid):  # a value too long for this is too far from the origin to need it
        origins = arrow.cast(arrow.strings([f"{origin:.0f}"]), exact)[0]
        return _cast(arrow.cast(arrow.call("subtract", arrow.cast(cells, exact), origins), pa.string()))
    return _cast(cells) - origin


def read_plain(column: Column, style: NumberStyle) -> Floats | None:
    """The values if every cell is a bare, finite number; else None."""
    if style.unit or style.currency or style.origin or (style.mark in style.refused and not style.is_proven):
        return None
    values = column.cast(pa.float64(), SWAP_MARKS if style.mark == "," else None)
    return values if values is not None and np.isfinite(values).all() else None


def _stencil(spelling: Spelling, mark: str, length: int) -> bytes:
    """For each byte of a cell: 0 keeps its digit, < takes the digit before, NUL drops it; others replace it."""
    if spelling.sign == 0:
        return bytes(length)
    digits = spelling.shape[spelling.start : spelling.stop]
    kept = ("." if char == mark else KEPT.get(char, "\0" * len(char.encode())) for char in digits)
    before = len(spelling.shape[: spelling.start].encode())
    unsigned = "".join(kept).encode()
    bare = b"-" + unsigned if spelling.sign < 0 else unsigned
    if spelling.sign < 0 and not before:
        return bare.ljust(length, b"\0").replace(b"0", b"<")  # a trailing minus moves to the front
    return bare.rjust(before + len(unsigned), b"\0").ljust(length, b"\0")


def _bare(cells: Strings, shapes: Shapes, readable: Bools, mark: str) -> Strings:
    """The readable cells as Arrow reads numbers, and null for the others."""
    offsets, data = arrow.unpack_strings(cells)
    codes, spellings = shapes
    lengths = np.zeros(len(spellings), int)
    lengths[codes] = np.diff(offsets)
    stencils = [
        _stencil(spelling, mark, length) if reads and length else bytes(length)
        for spelling, length, reads in zip(spellings, lengths.tolist(), readable, strict=True)
    ]
    bare_lengths = np.array([len(each) - each.count(0) for each in stencils], np.int32).take(codes)
    validity = np.packbits(bare_lengths > 0, bitorder="little")
    if all(stencil == each.shape.encode() for stencil, each in zip(stencils, spellings, strict=True) if any(stencil)):
        return arrow.pack_strings(offsets, data, validity)
    _, stencil = arrow.unpack_strings(arrow.take(arrow.strings(stencils), codes))
    filled = stencil + (stencil == ord("0")) * (data - stencil)  # as np.where, in a fraction of its time on bytes
    moved = np.flatnonzero(stencil == ord("<"))
    filled[moved] = data[moved - 1]
    bare = filled.tobytes().translate(None, b"\0")
    return arrow.pack_strings(arrow.offsets_of(bare_lengths), bare, validity)


def read_styled(cells: Strings, shapes: Shapes, style: NumberStyle) -> Floats:
    """The values; NaN where a cell is not a number in this style."""
    readable = np.array([style.reads(spelling) for spelling in shapes.spellings], bool)
    bare = _bare(cells, shapes, readable, style.mark)
    values = less_origin(bare, style.origin) if style.origin else _cast(bare)
    if len(zeros := [code for code, each in enumerate(shapes.spellings) if readable[code] and each.sign == 0]):
        values = np.where(np.isin(shapes.codes, zeros), -style.origin, values)
    factors = np.array([style.factor(each.unit) if each.sign else 1 for each in shapes.spellings])
    if (factors[readable] != 1).any():
        factor, numbers = factors[shapes.codes], values + style.origin
        converted = np.where((factor > 0) | (numbers == 0), numbers * factor - style.origin, np.nan)
        values = np.where(factor == 1, values, converted)
    return values / DIVISORS[style.unit] if style.unit in DIVISORS else values


def origin_for(values: Floats, column: Column) -> float:
    """A whole number to subtract from values so close together that rounding would blur them; else 0."""
    values = values[np.isfinite(values)]
    size = abs(values).max(initial=0)
    if not 1 <= size < LARGEST_ORIGIN or np.ptp(values) > 1e-6 * size:
        return 0.0
    is_exact = size < 2**53 and (np.ptp(values) == 0 or (values % 1 == 0).all())
    if is_exact and (column.is_decimal or column.parts()[1] is None):
        is_exact = not arrow.matches(column.text, r"[0-9][0-9.,]{15,}[1-9]").any()  # digits that float64 has dropped
    return 0.0 if is_exact else float(np.round(values[0]))
