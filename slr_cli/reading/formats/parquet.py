"""Parquet, read a batch of the wanted columns at a time."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from slr_cli import arrow
from slr_cli.arrow import Arrow
from slr_cli.errors import InputError
from slr_cli.parallel import WORKERS
from slr_cli.reading import limits
from slr_cli.reading.formats.columns import ArrowColumn, Column, elapsed_text
from slr_cli.reading.formats.grid import SAMPLE_ROWS, Cells, Layout, RecordCells, RecordGrid

BATCH_BYTES = 4 << 20


class _Batch(NamedTuple):
    first_row: int
    row_count: int
    arrays: dict[int, Arrow]  # by position


@contextmanager
def _corruption_explained() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError("this Parquet file is cut off or corrupt; get a fresh copy") from error


def _pandas_text(array: Arrow, field: Any) -> Arrow | None:
    """A period or an interval as pandas prints it. They are stored as bare ticks and ends."""
    name = (
        getattr(field.type, "extension_name", None) or (field.metadata or {}).get(b"ARROW:extension:name", b"").decode()
    )
    if name not in ("pandas.period", "pandas.interval"):
        return None
    import_module("pandas.core.arrays.arrow.extension_types")  # it registers them with Arrow
    kind = pa.ipc.read_schema(pa.schema([field]).serialize()).field(0).type
    values = pa.ExtensionArray.from_storage(kind, getattr(array, "storage", array)).to_pandas()
    return arrow.strings(values.astype("str").fillna("").tolist())


def _interval_text(array: Arrow) -> Arrow:
    """Parquet's own intervals are twelve bytes: months, days and milliseconds."""
    parts = np.frombuffer(array.buffers()[1], "<u4").reshape(-1, 3)[array.offset : array.offset + len(array)]
    months, days, milliseconds = parts.astype(np.int64).T
    is_valid = arrow.to_numpy(arrow.call("is_valid", array), bool)
    text = elapsed_text(arrow.from_numpy(days * 86_400_000 + milliseconds, is_valid).view(pa.duration("ms")))
    with_months = arrow.join([arrow.cast(arrow.from_numpy(months), pa.string()), text], " months ")
    return arrow.where(is_valid & (months > 0), with_months, text)


class ParquetGrid(RecordGrid):
    """As in a DataFrame, a named pandas index is a column, and an unnamed one is not data."""

    def __init__(self, file: IO[bytes]) -> None:
        with _corruption_explained():
            # In nanoseconds, the old INT96 dates would wrap outside the years 1677 to 2262.
            self.file = ParquetFile(
                file, buffer_size=limits.BLOCK_BYTES, pre_buffer=False, coerce_int96_timestamp_unit="us"
            )
            self.schema = self.file.schema_arrow
            self.intervals = {each.path for each in self.file.schema if each.converted_type == "INTERVAL"}
        stored = self.schema.names
        self.stored = [at for at, name in enumerate(stored) if not name.startswith("__index_level_")]
        self.names = [stored[at] for at in self.stored]
        self.counted: range | None = None  # an index that only the metadata holds
        with suppress(ValueError, LookupError, TypeError):  # the metadata may be anyone's
            self._find_index(json.loads((self.schema.metadata or {})[b"pandas"])["index_columns"][0])

    def _find_index(self, index: Any) -> None:
        if isinstance(index, str):
            self.index_position = self.names.index(index)
        elif index["name"] is not None and str(index["name"]) not in self.names:
            counted = range(index["start"], index["stop"], index["step"])
            if len(counted) == self.file.metadata.num_rows:
                self.counted, self.index_position = counted, len(self.names)
                self.names.append(str(index["name"]))

    def _batches(self, positions: Sequence[int], row_count: int) -> Iterator[_Batch]:
        # Columns are asked for by name, which cannot tell twins apart.
        has_twins = len(set(self.schema.names)) < len(self.schema)
        stored = {at: self.stored[at] for at in positions if at < len(self.stored)}
        names = None if has_twins else [self.schema.field(at).name for at in stored.values()]
        first_row = 1
        with _corruption_explained():
            for batch in self.file.iter_batches(row_count, columns=names, use_threads=WORKERS > 2):
                batch.validate(full=True)
                arrays = {at: batch.column(index if has_twins else self.names[at]) for at, index in stored.items()}
                yield _Batch(first_row, batch.num_rows, arrays)
                first_row += batch.num_rows

    def _column(self, batch: _Batch, position: int) -> Column:
        if self.counted and position == self.index_position:
            rows = self.counted[batch.first_row - 1 :][: batch.row_count]
            return ArrowColumn(arrow.from_numpy(np.arange(rows.start, rows.stop, rows.step)))
        if position not in batch.arrays:
            return ArrowColumn(pa.nulls(batch.row_count))
        array, field = batch.arrays[position], self.schema.field(self.stored[position])
        if field.name in self.intervals:
            return ArrowColumn(_interval_text(array))
        text = _pandas_text(array, field)
        return ArrowColumn(array if text is None else text)

    def first_columns(self, count: int) -> list[Column]:
        positions = range(len(self.names))
        batch = next(self._batches(positions, count), None)
        return [self._column(batch, position) for position in positions] if batch else []

    def _batch_rows(self, positions: Sequence[int]) -> int:
        """Fewer where the rows are long. Repeated text is small in the file, so the first rows are weighed too."""
        first = next(self._batches(positions, SAMPLE_ROWS), _Batch(1, 1, {}))
        sizes = [sum(ArrowColumn(array).array.nbytes for array in first.arrays.values()) / first.row_count]
        if len(positions) == len(self.names):
            groups = map(self.file.metadata.row_group, range(self.file.num_row_groups))
            sizes += [group.total_byte_size / group.num_rows for group in groups if group.num_rows]
        return max(min(limits.BLOCK_ROWS, int(BATCH_BYTES / max(*sizes, 1))), 1)

    def chunks(self, layout: Layout, positions: Sequence[int]) -> Iterator[_Batch]:
        # A small file may be a report, with the labels of its totals in any column.
        if self.copies_rows or self.file.metadata.num_rows <= limits.OPENING_ROWS:
            positions = range(len(self.names))
        return self._batches(positions, self._batch_rows(positions))

    def split(self, chunk: _Batch, layout: Layout, positions: Sequence[int]) -> Cells:
        return RecordCells(chunk.first_row, chunk.row_count, len(self.names), lambda at: self._column(chunk, at))
