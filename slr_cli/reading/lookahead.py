"""Looks at a table's rows before their turn, to decide how its columns are written."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import chain
from typing import IO, Any

import numpy as np

from slr_cli.arrays import Bools, Ints
from slr_cli.reading.formats.columns import Column, joined
from slr_cli.reading.formats.content import failure_explained, on_disk
from slr_cli.reading.formats.grid import Cells


class Excerpt:
    """Some rows of a table, from one block or several."""

    def __init__(self) -> None:
        self.pieces: list[tuple[Cells, Ints]] = []
        self.row_count = 0

    def add(self, cells: Cells, rows: Ints) -> None:
        self.pieces.append((cells, rows))
        self.row_count += len(rows)

    def only(self, is_kept: Callable[[Cells], Bools] | None) -> "Excerpt":
        if is_kept is None:
            return self
        kept = Excerpt()
        for cells, rows in self.pieces:
            kept.add(cells, rows[is_kept(cells)[rows]])
        return kept

    def column(self, position: int) -> Column:
        return joined([(cells.column(position), len(cells.lines), rows) for cells, rows in self.pieces])


class Lookahead:
    """The opening is a count of rows, not of blocks, so that no style depends on where a block ends."""

    def __init__(
        self,
        chunks: Iterator[Any],
        split: Callable[[Any], Cells],
        is_wanted: Callable[[Cells], Bools],
        opening_rows: int,
        stack: ExitStack,
    ) -> None:
        self._chunks, self._split, self._is_wanted, self._stack = chunks, split, is_wanted, stack
        self._file: IO[bytes] | None = None
        self._kept_count = 0
        self.opening, passed = Excerpt(), 0
        for cells in map(split, chunks):
            self.opening.add(cells, np.flatnonzero(is_wanted(cells)[: opening_rows - passed]))
            if (passed := passed + len(cells.lines)) >= opening_rows:
                break

    def _whole(self, cells: Cells) -> Excerpt:
        excerpt = Excerpt()
        excerpt.add(cells, np.flatnonzero(self._is_wanted(cells)))
        return excerpt

    def later(self) -> Iterator[Excerpt]:
        """The blocks from the opening's last on. Those after it wait for their turn in a temporary file."""
        import pickle

        yield from (self._whole(cells) for cells, _ in self.opening.pieces[-1:])
        yield from (self._whole(self._split(chunk)) for chunk in self._replayed())
        for chunk in self._chunks:
            with failure_explained():
                self._file = self._file or on_disk(iter(()), self._stack)
                self._file.seek(0, os.SEEK_END)
                pickle.dump(chunk, self._file)
                self._file.flush()
            self._kept_count += 1
            yield self._whole(self._split(chunk))

    def _replayed(self) -> Iterator[Any]:
        if self._file:
            import pickle

            self._file.seek(0)
            yield from (pickle.load(self._file) for _ in range(self._kept_count))

    def chunks(self) -> Iterator[Any]:
        """All of them, from the first. Those of the opening are already split into `Cells`."""
        return chain([cells for cells, _ in self.opening.pieces], self._replayed(), self._chunks)
