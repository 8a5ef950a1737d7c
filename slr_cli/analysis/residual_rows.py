"""The input rows, read again, each beside what the fit says of it."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from slr_cli.analysis.extras import extras_of
from slr_cli.analysis.fitting import Analysis
from slr_cli.analysis.input_rows import input_names, row_block, row_table
from slr_cli.arrays import Columns, Ints, finite
from slr_cli.core.checks.influence import Influence
from slr_cli.core.folds import TRAINING
from slr_cli.core.rows import Block
from slr_cli.data.loaded_file import LoadedFile
from slr_cli.errors import InputError
from slr_cli.fields import TEXT, numbers
from slr_cli.progress import Progress
from slr_cli.reading.reader import Reader, open_table
from slr_cli.row_table import RowBlock, RowTable

ROW_FIELDS = numbers("predicted", "residual", "leverage", "studentized", "cooks_distance")


class _FittedRows:
    """Hands out the fitted rows' values to the input's rows; both come in order of place."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.extras = analysis, extras_of(analysis.options)
        self.fields = ROW_FIELDS | {name: kind for extra in self.extras for name, kind in extra.row_fields.items()}
        self._coming = analysis.whole.rows.of_groups(analysis.is_ok).map(self._values_of)
        self._places, self._values = np.zeros(0, int), self._blank(0)

    def _blank(self, count: int) -> Columns:
        return {name: np.full(count, None if kind is TEXT else np.nan) for name, kind in self.fields.items()}

    def _values_of(self, block: Block) -> tuple[Ints, Columns]:
        """The block's places in order, and the values at each."""
        analysis, y_scaling = self.analysis, self.analysis.scaling.y
        found = Influence.of(block, analysis.fit)
        predicted = y_scaling.coordinates(found.y - found.residual, found.group)
        took_part = analysis.estimator.has_influence and (block.folds is None or block.folds == TRAINING)
        values: Columns = {
            "predicted": finite(analysis.options.model.y_axis.inverse(predicted)),
            "residual": finite(np.ldexp(found.residual, y_scaling.exponent[found.group])),
            "leverage": np.where(took_part, found.leverage, np.nan),
            "studentized": np.where(took_part, finite(found.studentized), np.nan),
            "cooks_distance": np.where(took_part, finite(found.cooks_distance), np.nan),
        }
        for extra in self.extras:
            values |= extra.row_values(analysis, block)
        order = np.argsort(found.place, kind="stable")
        return found.place[order], {name: column[order] for name, column in values.items()}

    def at(self, places: Ints) -> Columns:
        """Blank for a row that was not fitted."""
        found = self._blank(len(places))
        while True:
            count = np.searchsorted(self._places, places[-1], "right")
            rows = np.searchsorted(places, self._places[:count])
            for name, column in self._values.items():
                found[name][rows], self._values[name] = column[:count], column[count:]
            self._places = self._places[count:]
            if len(self._places) or not (following := next(self._coming, None)):
                return found
            self._places, self._values = following


@contextmanager
def residual_rows(analysis: Analysis, progress: Progress) -> Iterator[RowTable]:
    options, fitted = analysis.options, _FittedRows(analysis)
    first_file, *other_files = (file for file in analysis.data.files if not file.error)
    names_source = len(options.inputs) > 1

    @contextmanager
    def reopened(file: LoadedFile) -> Iterator[Reader]:
        try:
            with open_table(file.source, file.selection, options, progress, copies_rows=True) as reader:
                yield reader
        except InputError as error:
            raise error.naming(file.source.name) from error

    def blocks_of(file: LoadedFile, reader: Reader) -> Iterator[RowBlock]:
        for cells in map(reader.split, reader.chunks):
            columns = fitted.at(file.first_place + cells.lines)
            if names_source:
                columns["source"] = np.broadcast_to(np.array(file.source.name, object), len(cells.lines))
            yield row_block(reader, cells, columns)

    def blocks(first: Reader) -> Iterator[RowBlock]:
        yield from blocks_of(first_file, first)
        for file in other_files:
            with reopened(file) as reader:
                if input_names(reader) != input_names(first) or reader.grid.delimiter != first.grid.delimiter:
                    raise InputError(
                        f"this and {first_file.source.name} differ in columns or format, "
                        "so their rows cannot share a table; write each in a run of its own"
                    )
                yield from blocks_of(file, reader)

    progress.begin("Writing rows")
    with reopened(first_file) as first:
        yield row_table(first, fitted.fields | {"source": TEXT} if names_source else fitted.fields, blocks(first))
