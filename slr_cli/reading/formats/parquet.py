"""Parquet, read a batch of the wanted columns at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from slr_cli.errors import InputError
from slr_cli.reading import limits
from slr_cli.reading.formats.columns import ArrowColumn, Column
from slr_cli.reading.formats.grid import Cells, Layout, RecordCells, RecordGrid


@contextmanager
def _corruption_explained() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError("this Parquet file is cut off or corrupt; get a fresh copy") from error


class ParquetGrid(RecordGrid):
    def __init__(self, file: IO[bytes]) -> None:
        with _corruption_explained():
            self.file = ParquetFile(file, buffer_size=limits.BLOCK_BYTES, pre_buffer=False)
            self.names = self.file.schema_arrow.names

    def first_columns(self, count: int) -> list[Column]:
        with _corruption_explained():
            batch = next(self.file.iter_batches(count, use_threads=False), None)
            if batch is None:
                return []
            batch.validate(full=True)
            return [*map(ArrowColumn, batch.columns)]

    def chunks(self, layout: Layout, positions: Sequence[int]) -> Iterator[tuple[int, list[int], Any]]:
        names = {self.names[at] for at in positions}
        # Columns are asked for by name, which cannot tell twins apart.
        has_twins = len(set(self.names)) < len(self.names)
        # A small file may be a report, with the labels of its totals in any column.
        wants_all = self.copies_rows or has_twins or self.file.metadata.num_rows <= limits.OPENING_ROWS
        held = [at for at, name in enumerate(self.names) if wants_all or name in names]
        first_row = 1
        with _corruption_explained():
            wanted = None if wants_all else [self.names[at] for at in held]
            for batch in self.file.iter_batches(limits.BLOCK_ROWS, columns=wanted, use_threads=False):
                batch.validate(full=True)
                yield first_row, held, batch
                first_row += batch.num_rows

    def split(self, chunk: tuple[int, list[int], Any], layout: Layout, positions: Sequence[int]) -> Cells:
        first_row, held, batch = chunk

        def column(position: int) -> Column:
            is_held = position in held
            return ArrowColumn(batch.column(held.index(position)) if is_held else pa.nulls(batch.num_rows))

        return RecordCells(first_row, batch.num_rows, len(self.names), column)
