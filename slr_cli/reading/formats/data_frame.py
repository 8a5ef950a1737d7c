"""A pandas DataFrame. A named index is a column, and an unnamed one is not data."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa

from slr_cli.reading import limits
from slr_cli.reading.formats.columns import ArrowColumn, Column, PythonColumn
from slr_cli.reading.formats.grid import Cells, Layout, RecordCells, RecordGrid


def _name(label: Any) -> str:
    return " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)


def _column(values: Any) -> Column:
    if values.dtype != object and not isinstance(values.dtype, pd.PeriodDtype | pd.IntervalDtype):
        try:
            array = pa.array(values, from_pandas=True)
            return ArrowColumn(array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array)
        except (pa.ArrowException, TypeError):
            pass
    # A type that Arrow lacks is read as the text that it prints.
    present = values.notna().tolist()
    return PythonColumn([value if is_there else None for value, is_there in zip(values, present, strict=True)])


class DataFrameGrid(RecordGrid):
    def __init__(self, frame: pd.DataFrame) -> None:
        index = frame.index
        levels = [at for at, name in enumerate(index.names) if name is not None and name not in frame.columns]
        self.series = [index.get_level_values(at).to_series() for at in levels]
        self.series += [series for _, series in frame.items()]
        self.names = [_name(series.name) for series in self.series]
        self.row_count = len(frame)

    def first_columns(self, count: int) -> list[Column]:
        return [_column(series.iloc[:count]) for series in self.series]

    def chunks(self, layout: Layout, positions: Sequence[int]) -> Iterator[range]:
        rows = range(self.row_count)
        return (rows[start : start + limits.BLOCK_ROWS] for start in rows[:: limits.BLOCK_ROWS])

    def split(self, chunk: range, layout: Layout, positions: Sequence[int]) -> Cells:
        def column(position: int) -> Column:
            return _column(self.series[position].iloc[chunk.start : chunk.stop])

        return RecordCells(chunk.start + 1, len(chunk), len(self.names), column)
