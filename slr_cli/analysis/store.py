"""Keeps parsed rows between passes: in memory while they are few, and then in a temporary file."""

import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import IO

import numpy as np

from slr_cli.arrays import Array
from slr_cli.core.rows import Block, Runs
from slr_cli.errors import OutputError

MEMORY_BYTES = 36 << 20

Slicer = Callable[[int, int], Array]


class Store:
    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._room = MEMORY_BYTES
        self._file: IO[bytes] | None = None
        self._size = 0
        self._lock = threading.Lock()

    def _fits(self, size: int) -> bool:
        with self._lock:
            self._room -= size
            return self._room >= 0

    def _write(self, array: Array) -> int:
        import tempfile

        with self._lock:
            try:
                self._file = self._file or self._stack.enter_context(tempfile.TemporaryFile())
                offset = self._file.seek(self._size)
                self._size += self._file.write(np.ascontiguousarray(array).data)
                self._file.flush()
            except OSError as error:
                raise OutputError(
                    f"cannot keep the rows in a temporary file: {error.strerror}; set TMPDIR to a folder with room"
                ) from error
        return offset

    def _spill(self, array: Array) -> Slicer:
        offset, shape, dtype = self._write(array), array.shape[1:], array.dtype
        row_size = array[:1].nbytes

        def read(start: int, stop: int) -> Array:
            rows = np.empty((stop - start, *shape), dtype)
            with self._lock:
                assert self._file
                self._file.seek(offset + start * row_size)
                self._file.readinto(rows.data)  # type: ignore[attr-defined]
            return rows

        return read

    def add_array(self, array: Array) -> Slicer:
        """Returns a function that gives back any run of the array's rows."""
        return (lambda start, stop: array[start:stop]) if self._fits(array.nbytes) else self._spill(array)

    def add(self, block: Block) -> Callable[[], Block]:
        fields = (*block.runs, block.x, block.y, block.weights, block.places)
        if self._fits(sum(field.nbytes for field in fields if isinstance(field, np.ndarray))):
            return lambda: block
        # A lone run's three numbers are not worth a read each.
        kept = [
            partial(self._spill(field), 0, len(field))
            if isinstance(field, np.ndarray) and len(field) > 1
            else field
            for field in fields
        ]
        return partial(_reloaded, kept)


def _reloaded(kept: Sequence[object]) -> Block:
    groups, starts, counts, x, y, weights, places = (field() if callable(field) else field for field in kept)
    return Block(Runs(groups, starts, counts), x, y, weights, places)  # type: ignore[arg-type]
