"""The input rows, read again, each beside what the fit says of it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import numpy as np

from slr_cli.analysis.copying import input_names, row_block, row_table
from slr_cli.analysis.run import Study
from slr_cli.arrays import Floats, Ints
from slr_cli.core.checks.influence import Influence
from slr_cli.core.rows import Block
from slr_cli.core.validation import TEST
from slr_cli.data.loaded_file import LINE_BITS, LoadedFile, wanted_by
from slr_cli.errors import InputError
from slr_cli.progress import Progress
from slr_cli.reading.reader import Reader, open_table
from slr_cli.result import Columns, RowBlock, RowTable

NUMBERS = ("predicted", "residual", "leverage", "studentized", "cooks_distance")
SIDES = np.array(["train", "test", None], object)


def _numbers(block: Block, study: Study) -> tuple[Ints, Floats]:
    """The block's places in order, and for each its NUMBERS and its side of the split."""
    fitted, model = study.fitted, study.request.model
    found = Influence.of(block, fitted.fit)
    predicted = fitted.scaling.y.true_value(found.y - found.residual, found.group)
    residual = np.ldexp(found.residual, fitted.scaling.y.exponent[found.group])
    side = np.zeros(len(block.x)) if block.folds is None else block.folds
    # These three describe a row's part in a least-squares fit.
    took_part = np.where((side != TEST) & (model.method == "ols"), 1, np.nan)
    influence = [each * took_part for each in (found.leverage, found.studentized, found.cooks_distance)]
    numbers = np.array([np.exp(predicted) if model.log_y else predicted, residual, *influence, side])
    numbers[np.isinf(numbers)] = np.nan
    order = np.argsort(found.place, kind="stable")
    return found.place[order], numbers.take(order, axis=1)


class _Merge:
    """Hands out the fitted rows' numbers to the input's rows; both come in order of place."""

    def __init__(self, study: Study) -> None:
        rows = study.fitted.rows.of_groups(study.results.is_ok)
        self.coming = rows.map(lambda block: _numbers(block, study))
        self.places, self.numbers = np.zeros(0, int), np.zeros((len(NUMBERS) + 1, 0))

    def at(self, places: Ints) -> Floats:
        found = np.full((len(self.numbers), len(places)), np.nan)
        while True:
            count = np.searchsorted(self.places, places[-1], "right")
            found[:, np.searchsorted(places, self.places[:count])] = self.numbers[:, :count]
            self.places, self.numbers = self.places[count:], self.numbers[:, count:]
            if len(self.places) or not (following := next(self.coming, None)):
                return found
            self.places, self.numbers = following


@contextmanager
def residual_rows(study: Study, progress: Progress) -> Iterator[RowTable]:
    request, merge = study.request, _Merge(study)
    files = [file for file in study.data.files if not file.error]
    names = [*NUMBERS, *["split"] * bool(request.train_size), *["source"] * (len(request.files) > 1)]

    def reopened(file: LoadedFile) -> AbstractContextManager[Reader]:
        return open_table(file.source, wanted_by(request), request.reading, progress, copies_rows=True)

    def blocks_of(file: LoadedFile, reader: Reader) -> Iterator[RowBlock]:
        for cells in map(reader.split, reader.chunks):
            *numbers, side = merge.at((file.number << LINE_BITS) + cells.lines)
            columns: Columns = dict(zip(NUMBERS, numbers, strict=True))
            columns["split"] = SIDES[np.nan_to_num(side, nan=2).astype(int)]
            columns["source"] = np.broadcast_to(np.array(file.source.name, object), len(side))
            yield row_block(reader, cells, {name: columns[name] for name in names})

    def blocks(first: Reader) -> Iterator[RowBlock]:
        yield from blocks_of(files[0], first)
        for file in files[1:]:
            with reopened(file) as reader:
                if (input_names(reader), reader.table.grid.delimiter) != (
                    input_names(first),
                    first.table.grid.delimiter,
                ):
                    raise InputError(
                        f"{file.source.name} and {files[0].source.name} differ in columns or format, "
                        "so their rows cannot share a table; write each in a run of its own"
                    )
                yield from blocks_of(file, reader)

    progress.begin("Writing rows")
    with reopened(files[0]) as first:
        yield row_table(first, names, blocks(first))
