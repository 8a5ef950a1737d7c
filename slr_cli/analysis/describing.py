"""`slr describe`: each column as a fit would read it."""

import numpy as np

from slr_cli.arrays import Floats, ignoring_float_errors
from slr_cli.core.axes import FitAxes
from slr_cli.core.moments import NO_ROWS, Moments
from slr_cli.core.rows import Block, GroupSlices
from slr_cli.core.scaling import Scaling
from slr_cli.data.variable import axis_for
from slr_cli.description import ColumnSummary, Description
from slr_cli.errors import InputError
from slr_cli.options.read_options import ReadOptions
from slr_cli.progress import Progress
from slr_cli.reading import limits
from slr_cli.reading.decisions import decisions
from slr_cli.reading.formats.source import FileSource
from slr_cli.reading.reader import Reader, open_table
from slr_cli.reading.rows.checks import Purpose
from slr_cli.reading.rows.classify import ParsedBlock, RowClassifier
from slr_cli.reading.rows.stray_cells import explain
from slr_cli.reading.table.names import columns_of
from slr_cli.reading.table.search import find_table
from slr_cli.reading.table.selection import ColumnSelection
from slr_cli.reading.terms import ChosenColumn
from slr_cli.reading.values.parse import is_missing
from slr_cli.wording import lines_in_words


class _TextCounter:
    def __init__(self, reader: Reader, position: int) -> None:
        self.reader, self.position = reader, position
        self.filled = self.missing = self.unreadable = 0
        self.problem: str | None = None

    def add(self, block: ParsedBlock) -> None:
        is_absent = is_missing(block.cells.column(self.position), self.reader.options.na)
        self.missing += int((block.counted & is_absent).sum())
        self.filled += int((block.counted & ~is_absent).sum())

    def summary(self) -> ColumnSummary:
        return ColumnSummary(
            name=self.reader.table.name(self.position),
            kind="text" if self.filled or self.unreadable else "empty",
            axis=None,
            filled=self.filled,
            missing=self.missing,
            unreadable=self.unreadable,
        )


class _ValueCounter(_TextCounter):
    """Also takes the moments of the values, in working units that the first of them set."""

    def __init__(self, reader: Reader, column: ChosenColumn) -> None:
        super().__init__(reader, column.position)
        self.column, self.axis = column, axis_for(column.style)
        self.moments = NO_ROWS
        self.scaling: Scaling | None = None

    def _add_values(self, values: Floats) -> None:
        block = Block(GroupSlices.single(len(values)), x=values, y=values)
        if self.scaling is None:
            origin = np.array([self.column.style.origin])
            self.scaling = Scaling.around(Moments.of(block), origin, origin, FitAxes([self.axis]), may_shift=True)
        self.moments = self.moments.merge(Moments.of(self.scaling.apply(block)))
        self.filled += len(values)

    def add(self, block: ParsedBlock) -> None:
        parsed = block.columns[self.column]
        if len(known := parsed.values[block.counted & parsed.has_value]):
            self._add_values(known)
        is_unreadable = block.counted & self.reader.is_unreadable(parsed)
        self.unreadable += int(is_unreadable.sum())
        self.missing += int((block.counted & ~parsed.has_value & ~is_unreadable).sum())
        if is_unreadable.any() and not self.problem:
            self.problem = explain(
                self.reader, block.scanned, self.column, int(is_unreadable.argmax()), [block.scanned]
            )

    def summary(self) -> ColumnSummary:
        counts = super().summary()
        if counts.kind != "empty":
            counts = counts._replace(kind=self.axis.holds.removesuffix("s"))
        if self.scaling is None:
            return counts
        working = np.concatenate([self.moments.x_mean, self.moments.x_min, self.moments.x_max])
        mean, minimum, maximum = self.scaling.x.coordinates(working, np.zeros(1, int)).tolist()
        [mean] = self.axis.as_reported(np.array([mean]), span=np.array([maximum - minimum])).tolist()
        [variance] = self.scaling.restore(self.moments.x_variance, x=2).tolist()
        return counts._replace(axis=self.axis, mean=mean, variance=variance, minimum=minimum, maximum=maximum)


def _facts(classifier: RowClassifier) -> list[str]:
    table, grid = classifier.reader.table, classifier.reader.grid
    facts = [f"sheet '{grid.sheet}'"] if table.sheet_count == 1 else []
    if table.layout.header and table.layout.header.line:
        facts.append(f"header on {grid.line_word} {table.layout.header.line}")
    account = classifier.account
    facts += decisions(classifier.reader, account)
    for rows, what in (account.summaries, "totals or means on {} left out"), (account.hidden, "{} hidden"):
        if rows:
            facts.append(what.format(lines_in_words(grid.line_word, rows.lines, rows.count)))
    if account.excluded_count:
        facts.append(f"{account.excluded_count:,} excluded")
    return list(dict.fromkeys(facts))


@ignoring_float_errors
def describe(path: str, options: ReadOptions, progress: Progress) -> Description:
    source = FileSource(path)
    progress.begin("Reading", source.size)
    try:
        with open_table(source, ColumnSelection(), options, progress, copies_rows=True) as reader:
            classifier, layout = RowClassifier(reader, Purpose.DESCRIBE), reader.table.layout
            of_values = {column.position: _ValueCounter(reader, column) for column in reader.keys}
            positions = range(layout.first_column, len(layout.names))
            shown = positions[: limits.DESCRIBED_COLUMNS]
            counters = [of_values.get(position) or _TextCounter(reader, position) for position in shown]
            for block in classifier.blocks():
                block.cells.check_size()
                for counter in counters:
                    counter.add(block)
    except InputError as error:
        raise error.naming(source.name) from error
    columns = [each.summary() for each in counters]
    problems = [*classifier.checks.problems, *(each.problem for each in counters if each.problem)]
    return Description(source.name, reader.grid.delimiter, _facts(classifier), columns, len(positions), problems)


def column_names(path: str, sheet: str | None) -> list[str]:
    options = ReadOptions(sheet=sheet)
    with FileSource(path).grids(options, Progress()) as grids:
        return [name for name in find_table(grids, ColumnSelection(), options).layout.names if name]


def are_columns(selectors: list[str], path: str, options: ReadOptions) -> bool:
    try:
        with FileSource(path).grids(options, Progress()) as grids:
            header = find_table(grids, ColumnSelection(), options).layout.names
    except InputError:
        return False
    return all(columns_of(selector, header) for selector in selectors)


def sheet_names(path: str) -> list[str]:
    with FileSource(path).grids(ReadOptions(), Progress()) as grids:
        return [grid.sheet for grid in grids if grid.sheet]
