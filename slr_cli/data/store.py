"""Keeps parsed rows between passes: in memory while they are few, and then in a temporary file.

What remains of a block that went to the file is plain Python values. Even a tiny array, kept for each block,
would pin a hole in the heap, and memory would grow with the input.
"""

import io
import threading
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Array, Floats, Ints, ignoring_float_errors
from slr_cli.core.moments import Moments
from slr_cli.core.ordering import RowReader
from slr_cli.core.rows import SMALL_BLOCK_ROWS, Block, GroupSlices
from slr_cli.errors import OutputError

MEMORY_BYTES = 4 << 20


class _Measured(NamedTuple):
    groups: list[int]
    moments: list[list[float]]


class StoredBlock(NamedTuple):
    length: int
    load: Callable[[], Block]
    measured: _Measured | None = None  # its moments, if they were taken on the way in

    @ignoring_float_errors
    def moments(self) -> tuple[Ints, Moments]:
        """Its groups, and the moments of each."""
        if self.measured:
            return np.array(self.measured.groups), Moments._make(np.array(self.measured.moments))
        block = self.load()
        return block.slices.groups, Moments.of(block)

    def renumbered(self, numbers: Ints) -> "StoredBlock":
        """With each group under its entry in `numbers`."""
        measured = self.measured and self.measured._replace(groups=numbers[self.measured.groups].tolist())
        return StoredBlock(self.length, lambda: self.load().renumbered(numbers), measured)

    def changed(self, change: Callable[[Block], Block]) -> "StoredBlock":
        """With the same rows, but other values."""
        return StoredBlock(self.length, partial(_changed, self.load, change))


def _changed(load: Callable[[], Block], change: Callable[[Block], Block]) -> Block:
    return change(load())


def _same(block: Block) -> Block:
    return block


def in_memory(block: Block) -> StoredBlock:
    """It can be pickled."""
    return StoredBlock(len(block.x), partial(_same, block))


class Store:
    def __init__(self) -> None:
        self._room = MEMORY_BYTES
        self._file: io.BufferedRandom | None = None
        self._lock = threading.Lock()
        self._is_closed = False

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._file:
                self._file.raw.close()  # the buffer is not flushed: after a full disk, that would fail again

    def _has_room(self, size: int) -> bool:
        with self._lock:
            if self._is_closed:
                raise OutputError("the run was interrupted")  # stops a thread that is still reading
            self._room -= size
            return self._room >= 0

    def _write(self, arrays: Iterable[Array]) -> int:
        """Returns the offset of the first."""
        import tempfile

        with self._lock:
            try:
                self._file = self._file or tempfile.TemporaryFile()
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

    def keep_table(self, table: Floats) -> RowReader:
        """Returns a function that gives back any run of the table's rows."""
        if self._has_room(table.nbytes):
            return lambda start, stop: table[start:stop]
        offset, width, row_size = self._write([table]), table.shape[1], table[0].nbytes
        return lambda start, stop: (
            self._read(offset + start * row_size, (stop - start) * row_size).view(float).reshape(-1, width)
        )

    def _loader(self, block: Block) -> Callable[[], Block]:
        arrays = block.arrays() | block.slices._asdict()
        size = sum(array.nbytes for array in arrays.values())
        if self._has_room(size):
            return lambda: block
        offset = self._write(arrays.values())
        layout = [(name, array.dtype, array.nbytes) for name, array in arrays.items()]
        first_place = block.places if isinstance(block.places, int) else 0

        def load() -> Block:
            data, loaded = self._read(offset, size), {}
            for name, dtype, length in layout:
                loaded[name], data = data[:length].view(dtype), data[length:]
            slices = GroupSlices._make(loaded.pop(name) for name in GroupSlices._fields)
            return Block(slices=slices, places=loaded.pop("places", first_place), **loaded)

        return load

    def add(self, block: Block) -> StoredBlock:
        measured = None
        # Taking the moments now saves loading the block for them; those of many groups are too big to keep.
        if len(block.x) > SMALL_BLOCK_ROWS * len(block.slices.groups):
            measured = _Measured(block.slices.groups.tolist(), np.array(Moments.of(block)).tolist())
        return StoredBlock(len(block.x), self._loader(block), measured)
