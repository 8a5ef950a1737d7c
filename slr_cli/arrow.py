"""Arrow arrays without their hidden imports.

`pyarrow.compute` costs 28 ms to import, and `pyarrow.array` and `to_numpy` load pandas (190 ms). So kernels
are called by name, and arrays cross to NumPy through their buffers.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from pyarrow import _compute as kernels

from slr_cli.arrays import Array, Bools, Floats, Ints

Arrow: TypeAlias = Any
Strings: TypeAlias = Any


def call(kernel: str, *arguments: Arrow, options: Any = None) -> Arrow:
    return kernels.call_function(kernel, list(arguments), options)


def cast(array: Arrow, kind: Any, safe: bool = True) -> Arrow:
    options = kernels.CastOptions.safe(kind) if safe else kernels.CastOptions.unsafe(kind)
    return call("cast", array, options=options)


def _bitmap(flags: Bools) -> Any:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))


def _flags(bitmap: Any, array: Arrow) -> Bools:
    bits = np.unpackbits(np.frombuffer(bitmap, np.uint8), count=array.offset + len(array), bitorder="little")
    return bits[array.offset :].view(bool)


def from_numpy(values: Array, valid: Bools | None = None) -> Arrow:
    data = _bitmap(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    validity = None if valid is None else _bitmap(valid)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, data])


def to_numpy(array: Arrow, dtype: type) -> Array:
    """A view of the values; those under a null are arbitrary."""
    if not len(array):
        return np.empty(0, dtype)
    if dtype is bool:
        return _flags(array.buffers()[1], array)
    return np.frombuffer(array.buffers()[1], dtype, array.offset + len(array))[array.offset :]


def nulls_as_nan(values: Floats, array: Arrow) -> Floats:
    return np.where(_flags(array.buffers()[0], array), values, np.nan) if array.null_count else values


def pack_strings(offsets: Ints, data: Any, validity: Any = None) -> Strings:
    """`validity` has a bit for each string, the lowest first."""
    buffers = [None if validity is None else pa.py_buffer(validity), pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


def unpack_strings(array: Strings) -> tuple[Ints, Array]:
    """The offsets of the strings, from 0, and their bytes."""
    _, offset_buffer, data = array.buffers()
    offsets = np.frombuffer(offset_buffer, np.int32, len(array) + 1, 4 * array.offset)
    used = np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]]
    return offsets - offsets[0] if offsets[0] else offsets, used


def offsets_of(lengths: Ints) -> Ints:
    offsets = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def strings(texts: Sequence[str] | Sequence[bytes]) -> Strings:
    encoded = [text.encode(errors="replace") if isinstance(text, str) else text for text in texts]
    return pack_strings(offsets_of(np.fromiter(map(len, encoded), np.int32, len(encoded))), b"".join(encoded))


def blanks(count: int) -> Strings:
    return pack_strings(np.zeros(count + 1, np.int32), b"")


def scalar(text: str) -> Arrow:
    return strings([text])[0]


def take(array: Arrow, index: Ints) -> Arrow:
    return call("take", array, from_numpy(index))


def join(parts: Sequence[Strings], separator: str) -> Strings:
    """Row by row; a null counts as empty."""
    options = kernels.JoinOptions(null_handling="replace")
    return call("binary_join_element_wise", *parts, scalar(separator), options=options)


def replace(array: Strings, old: str, new: str) -> Strings:
    return call("replace_substring", array, options=kernels.ReplaceSubstringOptions(old, new))


def replace_matches(array: Strings, pattern: str, new: str) -> Strings:
    return call("replace_substring_regex", array, options=kernels.ReplaceSubstringOptions(pattern, new))


def matches(array: Strings, pattern: str) -> Bools:
    found = call("match_substring_regex", array, options=kernels.MatchSubstringOptions(pattern))
    return to_numpy(found, bool)


def is_in(array: Strings, texts: Sequence[str]) -> Bools:
    return to_numpy(call("is_in", array, options=kernels.SetLookupOptions(strings(texts))), bool)


def index_in(array: Strings, texts: Strings) -> Ints:
    """−1 for a string that is not among them."""
    found = call("index_in", array, options=kernels.SetLookupOptions(texts))
    return (
        np.where(_flags(found.buffers()[0], found), to_numpy(found, np.int32), -1)
        if found.null_count
        else to_numpy(found, np.int32)
    )


def where(condition: Bools, chosen: Arrow, otherwise: Arrow) -> Arrow:
    return call("if_else", from_numpy(condition), chosen, otherwise)


def cut(array: Strings, start: int, stop: int) -> Strings:
    return call("utf8_slice_codeunits", array, options=kernels.SliceOptions(start, stop))


def trim(array: Strings) -> Strings:
    return call("utf8_trim_whitespace", array)


def distinct(array: Strings) -> tuple[Ints, Strings]:
    """Each string's index among the distinct strings, and those in order of first appearance."""
    encoded = call("dictionary_encode", array)
    return to_numpy(encoded.indices, np.int32), encoded.dictionary


def translated(array: Strings, table: bytes) -> Strings:
    offsets, data = unpack_strings(array)
    return pack_strings(offsets, data.tobytes().translate(table))


def try_cast(array: Arrow, kind: Any, translation: bytes | None = None) -> Array | None:
    """To float64 or a timestamp; None if any value does not convert."""
    array = translated(array, translation) if translation else array
    try:
        # A cast goes on to the end after a failure, and is slow to fail, so a few values are tried first.
        if len(array) > 2000:
            cast(array.slice(0, 200), kind)
        return to_numpy(cast(array, kind), float if kind == pa.float64() else np.int64)
    except pa.ArrowInvalid:
        return None


def to_bytes(array: Strings) -> list[bytes]:
    offsets, data = unpack_strings(array)
    joined = data.tobytes()
    return [joined[start:stop] for start, stop in pairwise(offsets.tolist())]
