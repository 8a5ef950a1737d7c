"""Keeps parsed rows between passes: in memory while they are few, and then in a temporary file.

What remains of a block that went to the file is plain Python values. Even a tiny array, kept for each block,
would pin a hole in the heap, and memory would grow with the input.
"""

import io
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np

from slr_cli.arrays import Array, Ints, ignoring_float_errors
from slr_cli.core.moments import Moments
from slr_cli.core.rows import SMALL_BLOCK_ROWS, Block, GroupSlices
from slr_cli.errors import OutputError

MEMORY_BYTES = 16 << 20

Slicer = Callable[[int, int], Array]


class Stored(NamedTuple):
    length: int
    load: Callable[[], Block]
    measured: tuple[list[int], list[list[float]]] | None  # its groups and their moments, if already taken

    @ignoring_float_errors
    def moments(self) -> tuple[Ints, Moments]:
        if self.measured:
            return np.array(self.measured[0]), Moments(*np.array(self.measured[1]))
        block = self.load()
        return block.slices.groups, Moments.of(block)


class Store:
    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._room = MEMORY_BYTES
        self._file: io.BufferedRandom | None = None
        self._lock = threading.Lock()

    def _has_room(self, size: int) -> bool:
        with self._lock:
            self._room -= size
            return self._room >= 0

    def _write(self, arrays: Sequence[Array]) -> int:
        """Returns the offset of the first."""
        import tempfile

        with self._lock:
            try:
                self._file = self._file or self._stack.enter_context(tempfile.TemporaryFile())
                offset = self._file.seek(0, io.SEEK_END)
                self._file.writelines(np.ascontiguousarray(array).data for array in arrays)
                self._file.flush()
            except OSError as error:
                raise OutputError(
                    f"cannot keep the rows in a temporary file: {error.strerror}; set TMPDIR to a folder with room"
                ) from error
        return offset

    def _read(self, offset: int, size: int) -> Array:
        data = np.empty(size, np.uint8)
        with self._lock:
            assert self._file
            self._file.seek(offset)
            self._file.readinto(data.data)
        return data

    def add_table(self, table: Array) -> Slicer:
        """Returns a function that gives back any run of the rows of this table of floats."""
        if self._has_room(table.nbytes):
            return lambda start, stop: table[start:stop]
        offset, width, row_size = self._write([table]), table.shape[1], table[0].nbytes
        return lambda start, stop: (
            self._read(offset + start * row_size, (stop - start) * row_size).view(float).reshape(-1, width)
        )

    def _loader(self, block: Block) -> Callable[[], Block]:
        fields: list[Any] = [block.x, block.y, block.weights, block.places, *block.slices]
        arrays = {at: field for at, field in enumerate(fields) if isinstance(field, np.ndarray)}
        size = sum(array.nbytes for array in arrays.values())
        if self._has_room(size):
            return lambda: block
        offset = self._write(list(arrays.values()))
        layout = [(at, array.dtype, array.nbytes) for at, array in arrays.items()]
        others: list[Any] = [None if at in arrays else field for at, field in enumerate(fields)]

        def load() -> Block:
            data, loaded = self._read(offset, size), others.copy()
            for at, dtype, length in layout:
                loaded[at], data = data[:length].view(dtype), data[length:]
            return Block(GroupSlices(*loaded[4:]), *loaded[:4])

        return load

    def add(self, block: Block) -> Stored:
        measured = None
        # Taking the moments now saves loading the block for them; those of many groups are too big to keep.
        if len(block.x) > SMALL_BLOCK_ROWS * len(block.slices.groups):
            measured = block.slices.groups.tolist(), np.array(Moments.of(block)).tolist()
        return Stored(len(block.x), self._loader(block), measured)
