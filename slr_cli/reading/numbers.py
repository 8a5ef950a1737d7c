"""Text to float64, a whole column of cells at a time."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from slr_cli import arrow
from slr_cli.arrays import Floats
from slr_cli.arrow import Strings
from slr_cli.reading.spelling import Kind, Shapes, Spelling

SWAP_MARKS = bytes.maketrans(b",.", b".,")
DIVISORS = {"%": 100, "‰": 1000}
LARGEST_ORIGIN = 1e30


class NumberStyle(NamedTuple):
    """How a column writes its numbers."""

    mark: str = "."
    is_proven: bool = False  # by a cell or by --decimal, rather than assumed
    refused: str = ""  # separators that cannot be read on an assumption where they read two ways
    unit: str = ""
    currency: str = ""
    origin: float = 0.0  # subtracted from each cell exactly, before it is rounded to float64

    def reads(self, spelling: Spelling) -> bool:
        return (
            spelling.kind == Kind.NUMBER
            and self.mark in spelling.marks
            and not self.is_in_doubt(spelling)
            and (spelling.unit == self.unit or spelling.sign == 0)
            and spelling.currency in ("", self.currency)
        )

    def is_in_doubt(self, spelling: Spelling) -> bool:
        """Whether the cell needs a decimal mark that nothing has settled."""
        if self.is_proven or spelling.kind != Kind.NUMBER:
            return False
        return self.mark not in spelling.marks or bool(spelling.two_way and spelling.two_way in self.refused)


def _cast(cells: Strings) -> Floats:
    return arrow.nulls_as_nan(arrow.to_numpy(arrow.cast(cells, pa.float64()), float), cells)


def _less_origin(cells: Strings, origin: float) -> Floats:
    exact = pa.decimal256(72, 36)
    with suppress(pa.ArrowInvalid):  # a value too long for this is too far from the origin to need it
        origins = arrow.cast(arrow.strings([f"{origin:.0f}"]), exact)[0]
        return _cast(arrow.cast(arrow.call("subtract", arrow.cast(cells, exact), origins), pa.string()))
    return _cast(cells) - origin


def read_plain(cells: Strings, style: NumberStyle) -> Floats | None:
    """The values if every cell is a bare, finite number; else None."""
    if style.unit or style.currency or style.origin or (style.mark in style.refused and not style.is_proven):
        return None
    if style.mark == ",":
        offsets, data = arrow.unpack_strings(cells)
        cells = arrow.pack_strings(offsets, data.tobytes().translate(SWAP_MARKS))
    try:
        # A cast goes on to the end after a failure, and is slow to fail, so a few cells are tried first.
        if len(cells) > 1000:
            _cast(cells.slice(0, 100))
        values = _cast(cells)
    except pa.ArrowInvalid:
        return None
    return values if np.isfinite(values).all() else None


def _stencil(spelling: Spelling, mark: str, length: int) -> bytes:
    """For each byte of a cell: 0 to copy its digit, NUL to drop it, or the byte to put in its place."""
    if spelling.sign == 0:
        return bytes(length)
    digits = spelling.shape[spelling.start : spelling.stop]
    kept = (
        "." if char == mark else char if char in "0eE+-" else "\0" * len(char.encode()) for char in digits
    )
    before = len(spelling.shape[: spelling.start].encode())
    return (bytes(before) + "".join(kept).encode()).ljust(length, b"\0")


def read_styled(cells: Strings, shapes: Shapes, style: NumberStyle) -> Floats:
    """The values, NaN where a cell is not a number in this style."""
    offsets, data = arrow.unpack_strings(cells)
    codes, spellings = shapes
    readable = np.array([style.reads(spelling) for spelling in spellings], bool)
    lengths = np.zeros(len(spellings), int)
    lengths[codes] = np.diff(offsets)
    stencils = [
        _stencil(spelling, style.mark, length) if reads and length else bytes(length)
        for spelling, length, reads in zip(spellings, lengths.tolist(), readable, strict=True)
    ]
    _, stencil = arrow.unpack_strings(arrow.take(arrow.strings(stencils), codes))
    bare = (stencil + (stencil == ord("0")) * (data - stencil)).tobytes().translate(None, b"\0")
    bare_lengths = np.array([len(each) - each.count(0) for each in stencils], np.int32).take(codes)
    magnitudes = arrow.pack_strings(arrow.offsets_of(bare_lengths), bare, bare_lengths > 0)
    signs = np.where(readable, [spelling.sign for spelling in spellings], np.nan).take(codes)
    values = np.where(signs == 0, 0, _cast(magnitudes)) * signs / DIVISORS.get(style.unit, 1)
    if style.origin:
        near = _less_origin(magnitudes, abs(style.origin)) * signs
        values = np.where(signs * style.origin > 0, near, values - style.origin)
    return values


def origin_for(values: Floats) -> float:
    """A whole number to subtract from values so close together that rounding would blur them; else 0."""
    values = values[np.isfinite(values)]
    size = abs(values).max(initial=0)
    if not 1 <= size < LARGEST_ORIGIN or np.ptp(values) > 1e-6 * size:
        return 0.0
    is_exact = size < 2**53 and (np.ptp(values) == 0 or (values % 1 == 0).all())
    return 0.0 if is_exact else float(np.round(values[0]))
