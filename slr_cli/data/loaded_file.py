"""Reads one input into a pair of columns, or into several."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from itertools import chain, product
from typing import Any

from slr_cli.arrays import ignoring_float_errors
from slr_cli.core.axes import ElapsedAxis
from slr_cli.core.rows import Block
from slr_cli.data.column_pair import ColumnPair, PairReader
from slr_cli.data.store import StoredBlock
from slr_cli.data.variable import Variable
from slr_cli.errors import InputError
from slr_cli.options.fit_options import FitOptions
from slr_cli.options.read_options import NO_DATES
from slr_cli.parallel import ordered_map
from slr_cli.progress import Progress
from slr_cli.reading import limits
from slr_cli.reading.decisions import decisions, shown_in_utc
from slr_cli.reading.formats.source import Source
from slr_cli.reading.reader import Reader, open_table
from slr_cli.reading.rows.account import RowAccount
from slr_cli.reading.rows.classify import RowClassifier
from slr_cli.reading.rows.groups import Label
from slr_cli.reading.table.selection import ColumnSelection, Key
from slr_cli.reading.terms import ChosenColumn
from slr_cli.reading.values.infer_style import Role
from slr_cli.reading.values.parse import Style
from slr_cli.wording import quoted

LINE_BITS = 36  # a row's place is its file's number, then its line in this many bits
FULL_BLOCKS_WAITING = 4  # with more pairs of columns than this, their blocks are smaller

Keeper = Callable[[Block], StoredBlock]
_Batch = tuple[ColumnPair, Callable[[], Block]]


def _ready(readers: list[PairReader], least_rows: int) -> list[_Batch]:
    return [(each.pair, batch) for each in readers if (batch := each.batch(least_rows))]


def selection_of(options: FitOptions) -> ColumnSelection:
    model = options.model
    x = Role(may_be_time=True, may_shift=not model.needs_true_zero, is_x=True, time_unit=options.per or "day")
    y = Role(may_shift=model.has_intercept and model.y_axis.is_linear)
    return ColumnSelection(
        keys=(Key(tuple(options.x), x), Key(tuple(options.y), y)),
        labels=tuple(options.by),
        conditions=options.conditions,
        others=model.other_columns,
        has_local_seasons=model.season is not None,
    )


class LoadedFile:
    def __init__(self, source: Source, number: int, options: FitOptions, selection: ColumnSelection) -> None:
        self.source, self.number, self.options, self.selection = source, number, options, selection
        self.error: str | None = None
        self.pairs: list[ColumnPair] = []
        self.labels: list[Label] = []
        self.columns: list[ChosenColumn] = []  # all that were read as values
        self.other_selectors: dict[str, str] = {}  # what finds its weights and errors in another file of its kind
        self.weight_name: str | None = None  # if the weights are a plain column
        self.is_computed = False  # something was worked out from its columns
        self.first_dates: list[list[str]] = []
        self.note = ""
        self.line_word = "line"
        self.delimiter: str | None = None
        self.account = RowAccount()

    def afresh(self, likes: Mapping[str, Style]) -> "LoadedFile":
        """To be read again, in the styles that its columns have in the other files of a pool."""
        return LoadedFile(self.source, self.number, self.options, self.selection._replace(likes=likes))

    @property
    def first_place(self) -> int:
        """The place of its line 0."""
        return self.number << LINE_BITS

    @cached_property
    def has_dates_in_order(self) -> bool:
        if not self.first_dates:
            return False
        from slr_cli.reading.date_order import are_in_order

        return any(map(are_in_order, self.first_dates))

    @contextmanager
    def _failing_alone(self, pair: ColumnPair) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if len(self.pairs) == 1:
                raise
            pair.fail(str(error))

    def _take_columns(self, reader: Reader) -> list[PairReader]:
        self.line_word, self.delimiter = reader.grid.line_word, reader.grid.delimiter
        self.columns = [reader.as_written.get(column, column) for column in reader.columns]
        self.other_selectors = {use: term.selector for use, term in reader.others.items()}
        self.weight_name = weights.name if isinstance(weights := reader.others.get("weights"), ChosenColumn) else None
        self.is_computed = reader.computes
        self.first_dates = reader.table.first_dates
        xs, ys = reader.sides
        self.options.check_column_counts(len(xs), len(ys))
        readers = [PairReader(reader, x, y, self.options, self.first_place) for x, y in product(xs, ys)]
        self.pairs = [each.pair for each in readers]
        for each in readers:
            with self._failing_alone(each.pair):
                each.check_columns()
        return readers

    def _check_rows(self, reader: Reader) -> None:
        if self.account.notes and not any(pair.blocks or pair.dropped.counts or pair.faults for pair in self.pairs):
            names = " or ".join(quoted(column.name) for column in reader.keys[:3])
            raise InputError(
                f"no row has a number or date in {names}, as {self.line_word} {self.account.notes.lines[-1]} shows: "
                f"{quoted(self.account.last_note)}; slr describe tells what each column holds"
            )
        if not self.labels:
            raise InputError("no row has a label for --by, so there is nothing to fit")

    def _batches(self, readers: list[PairReader], classifier: RowClassifier) -> Iterator[list[_Batch]]:
        least_rows = max(limits.BLOCK_ROWS * FULL_BLOCKS_WAITING // max(len(readers), FULL_BLOCKS_WAITING), 1)
        for parsed in classifier.blocks():
            for each in (each for each in readers if not each.pair.error):
                with self._failing_alone(each.pair):
                    each.take(parsed)
            if ready := _ready(readers, least_rows):
                yield ready
        if rest := _ready(readers, least_rows=1):
            yield rest

    def _read_table(self, reader: Reader, keep: Keeper) -> None:
        readers, classifier = self._take_columns(reader), RowClassifier(reader)

        @ignoring_float_errors
        def stored(batches: list[_Batch]) -> list[tuple[ColumnPair, StoredBlock]]:
            return [(pair, keep(make_block())) for pair, make_block in batches]

        for pair, block in chain.from_iterable(ordered_map(stored, self._batches(readers, classifier))):
            pair.blocks += [] if pair.error else [block]
        self.labels = list(classifier.groups.numbers) if self.options.by else [()]
        self.account = classifier.account
        notes = decisions(reader, self.account) + shown_in_utc(reader)
        self.note = "; ".join(notes)
        self._check_rows(reader)
        is_optional = [x.may_be_empty or y.may_be_empty for x, y in product(*reader.table.keys)]
        kept = [pair for pair, may_go in zip(self.pairs, is_optional, strict=True) if pair.blocks or not may_go]
        self.pairs = kept or self.pairs
        column_errors = classifier.checks.column_errors
        for pair in self.pairs:
            if error := next(filter(None, map(column_errors.get, pair.x.columns + pair.y.columns)), None):
                pair.fail(error)
            elif isinstance(pair.x.axis, ElapsedAxis) and self.options.date_format != NO_DATES:
                pair.pass_midnight(pair.x.axis, len(self.labels), self.first_place, self.line_word)
        if any(pair.next_day_before is not None for pair in self.pairs):
            self.note = "; ".join([*notes, "times that pass midnight"])

    @ignoring_float_errors
    def read(self, keep: Keeper, progress: Progress) -> None:
        """Hands each block to `keep`. If the file cannot be read, `error` then says why."""
        try:
            with open_table(self.source, self.selection, self.options, progress) as reader:
                self._read_table(reader, keep)
        except InputError as error:
            self.fail(str(error))
            error.__traceback__ = None  # its frames hold the file's blocks, in a cycle

    def outcome(self) -> dict[str, Any]:
        """All that reading it has set, for another process's copy of it. Its blocks must be in memory."""
        return {name: value for name, value in vars(self).items() if name not in ("source", "options", "selection")}

    def adopt(self, outcome: dict[str, Any], keep: Keeper) -> None:
        vars(self).update(outcome)
        for pair in self.pairs:
            pair.blocks = [keep(block.load()) for block in pair.blocks]

    def fail(self, message: str) -> None:
        if len(self.pairs) != 1:
            x, y = (Variable(", ".join(given) or None) for given in (self.options.x, self.options.y))
            self.pairs = [ColumnPair(x, y)]
        self.error, self.labels = message, []
        self.pairs[0].fail(message)
