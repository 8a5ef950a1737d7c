"""Reads one input into stored blocks of usable rows, and keeps the account of the others."""

from functools import partial
from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Bools, Floats, ignoring_float_errors
from slr_cli.core.axes import DATES, ELAPSED, NUMBERS, Axis, ElapsedAxis, OffsetValues
from slr_cli.core.rows import Block, GroupSlices
from slr_cli.data.store import Store, StoredBlock
from slr_cli.data.tally import Tally
from slr_cli.errors import InputError
from slr_cli.options.fit_options import FitOptions
from slr_cli.options.read_options import NO_DATES
from slr_cli.progress import Progress
from slr_cli.reading.decisions import decisions
from slr_cli.reading.formats.source import Source
from slr_cli.reading.reader import ChosenColumn, Reader, open_table
from slr_cli.reading.rows.account import RowAccount
from slr_cli.reading.rows.classify import ParsedBlock, RowClassifier
from slr_cli.reading.rows.groups import NO_LABEL, Label
from slr_cli.reading.table.selection import ColumnSelection
from slr_cli.reading.values.dates import DateStyle
from slr_cli.reading.values.infer_style import Role
from slr_cli.reading.values.numbers import NumberStyle
from slr_cli.reading.values.parse import Style
from slr_cli.reading.values.times import TimeStyle
from slr_cli.wording import quoted

LINE_BITS = 36  # a row's place is its file's number, then its line in this many bits


def axis_for(style: Style, per: str | None = None, for_numbers: Axis = NUMBERS) -> Axis:
    """The axis of a column in this style."""
    if isinstance(style, TimeStyle):
        return ELAPSED[style.unit_name]
    return DATES[per or "day"] if isinstance(style, DateStyle) else for_numbers


class Variable(NamedTuple):
    """x or y, as one file has it."""

    name: str | None  # None if it was not given and the file could not be read
    selector: str = ""  # what finds it in another file of the same kind
    style: Style = NumberStyle()
    axis: Axis = NUMBERS
    clock: str | None = None  # the selector of the times of day that go with these dates

    @property
    def origin(self) -> float:
        """The coordinate that its stored values are offsets from."""
        return float(self.axis.forward(OffsetValues(self.style.origin, np.zeros(0))).origin)

    def offsets(self, values: Floats) -> Floats:
        """Values as they were read, as coordinates less the origin."""
        return self.axis.forward(OffsetValues(self.style.origin, values)).offsets


class LoadedFile:
    """`x_like` and `y_like` are the styles of the other files of a pool, if this one must be read as they were."""

    def __init__(
        self, source: Source, number: int, options: FitOptions, x_like: Style | None = None, y_like: Style | None = None
    ) -> None:
        self.source, self.number, self.options, model = source, number, options, options.model
        x = Role(
            may_be_time=True,
            may_shift=not model.needs_true_zero,
            is_x=True,
            time_unit=options.per or "day",
            like=x_like,
        )
        y = Role(may_shift=model.has_intercept and model.y_axis.is_linear, like=y_like)
        self.selection = ColumnSelection(
            keys=(options.x, options.y), roles=(x, y), labels=tuple(options.by), weight=model.weight_column
        )
        self.error: str | None = None
        self.blocks: list[StoredBlock] = []
        self.dropped = Tally()
        self.faults: dict[int, str] = {}  # why a group cannot be fitted
        self.labels: list[Label] = []
        self.x, self.y = Variable(options.x), Variable(options.y)
        self.weight_selector: str | None = None
        self.note = ""
        self.line_word = "line"
        self.delimiter: str | None = None
        self.account = RowAccount()
        self.next_day_before: Floats | None = None  # for each group, if x is times that pass midnight

    @property
    def first_place(self) -> int:
        """The place of its line 0."""
        return self.number << LINE_BITS

    def _take_columns(self, reader: Reader) -> None:
        options, model = self.options, self.options.model
        x, y = reader.keys
        x_axis = axis_for(x.style, options.per, model.x_axis)
        self.x = Variable(x.name, x.selector, x.style, x_axis, clock=x.clock.selector if x.clock else None)
        self.y = Variable(y.name, y.selector, y.style, model.y_axis)
        self.weight_selector = reader.weight.selector if reader.weight else None
        if x.position == y.position:
            raise InputError(f"--x and --y are both {quoted(x.name)}; choose two columns")
        for column in filter(None, (y, reader.weight)):
            if (axis := axis_for(column.style)).is_time:
                raise InputError(f"{quoted(column.name)} holds {axis.holds}, which can only be --x")
        if x_axis.is_time and (flag := model.needs_true_zero):
            raise InputError(f"{flag} has no meaning when x is {x_axis.holds}, whose origin is arbitrary; leave it out")

    def _check_per(self, reader: Reader, parsed: ParsedBlock) -> None:
        """Only a value shows that x is numbers; a cell that cannot be read has its own error."""
        x, y = reader.keys
        if self.options.per and not self.x.axis.is_time and len(rows := np.flatnonzero(parsed.columns[x].has_value)):
            _, cell = reader.locate(parsed.cells, x, int(rows[0]))
            raise InputError(
                f"--per needs dates or times as x, but {quoted(x.name)} holds numbers such as {quoted(cell)} "
                f"(and y is {quoted(y.name)}); give their --date-format, or leave it out"
            )

    def _pass_midnight(self, axis: ElapsedAxis) -> None:
        from slr_cli.data.midnight import find_midnights, past_midnight

        found = find_midnights((block.load() for block in self.blocks), len(self.labels), axis.day)
        for group in np.flatnonzero(found.unsure_places >= 0).tolist():
            line = found.unsure_places[group] - self.first_place
            self.faults.setdefault(
                group,
                f"{self.line_word} {line}: the time jumps back by over 12 hours into times already passed, so a "
                f"run may have restarted or a day have passed; --exclude {line}- fits the first part, and "
                "--date-format none takes all the times as they stand",
            )
        if not np.isnan(found.next_day_before).all():
            self.next_day_before = found.next_day_before
            change = partial(past_midnight, next_day_before=found.next_day_before, day=axis.day)
            self.blocks = [block.changed(change) for block in self.blocks]
            self.note = "; ".join(filter(None, [self.note, "times that pass midnight"]))

    def _refuse(self, reader: Reader, parsed: ParsedBlock, rows: Bools, column: ChosenColumn, cause: str) -> None:
        """Fail the groups of these rows."""
        index = np.flatnonzero(rows)
        groups = np.zeros(len(index), int) if parsed.groups is None else parsed.groups[index]
        for group, first in zip(*np.unique(groups, return_index=True), strict=True):
            row = int(index[first])
            place, cell = reader.locate(parsed.cells, column, row)
            ways_on = f"use --exclude {parsed.cells.lines[row]}, or --na {quoted(cell)} if it marks a missing value"
            self.faults.setdefault(int(group), f"{place}: {quoted(cell)} {cause}; {ways_on}")

    def _block(self, reader: Reader, parsed: ParsedBlock) -> Block:
        """The rows that can be fitted, as the model takes them."""
        model, lines, groups = self.options.model, parsed.cells.lines, parsed.groups
        usable = parsed.counted if groups is None else parsed.counted & (groups != NO_LABEL)
        for each in parsed.columns.values():
            usable = usable if each.states is None else usable & each.has_value
        x_column, y_column = reader.keys
        x, y, weights = parsed.values(x_column), parsed.values(y_column), None
        faults = []
        if reader.weight:
            weights = parsed.values(reader.weight)
            faults.append((weights < 0, reader.weight, "is a negative weight"))
        elif model.weight_power:
            weights = 1 / x**model.weight_power
            cause = f"gives no positive, finite weight {model.weights}"
            faults.append(((weights < 0) | np.isinf(weights), x_column, cause))
        for axis, values, column in (self.x.axis, x, x_column), (self.y.axis, y, y_column):
            if axis.domain_fault:
                faults.append((axis.is_outside_domain(values), column, axis.domain_fault))
        usable = usable if weights is None else usable & (weights != 0)
        for is_wrong, column, cause in faults:
            if (usable & is_wrong).any():
                self._refuse(reader, parsed, usable & is_wrong, column, cause)
                usable = usable & ~is_wrong
        if len(dropped := np.flatnonzero(parsed.counted & ~usable)):
            self.dropped.add(np.zeros(len(dropped), int) if groups is None else groups[dropped], lines[dropped])
        are_consecutive = lines[-1] - lines[0] == len(lines) - 1
        block = Block(
            slices=GroupSlices.single(len(lines)),
            x=self.x.offsets(x),
            y=self.y.offsets(y),
            weights=weights,
            places=self.first_place + (int(lines[0]) if are_consecutive else lines),
        ).where(usable)
        return block if groups is None else block.regrouped(groups[usable])

    def _read_table(self, reader: Reader, store: Store, workers: int) -> None:
        self.line_word, self.delimiter = reader.grid.line_word, reader.grid.delimiter
        self._take_columns(reader)
        classifier = RowClassifier(reader)
        for parsed in classifier.blocks(workers):
            self._check_per(reader, parsed)
            if len((block := self._block(reader, parsed)).x):
                self.blocks.append(store.add(block))
        self.labels = list(classifier.groups.numbers) if self.options.by else [()]
        self.account = classifier.account
        self.note = "; ".join(decisions(reader, self.account))
        if self.account.notes and not self.blocks and not self.dropped.counts:
            names = " or ".join(quoted(column.name) for column in reader.keys)
            raise InputError(
                f"no row has a number or date in {names}, as {self.line_word} {self.account.notes.lines[-1]} shows: "
                f"{quoted(self.account.last_note)}; slr describe tells what each column holds"
            )
        if not self.labels:
            raise InputError("no row has a label for --by, so there is nothing to fit")
        if isinstance(self.x.axis, ElapsedAxis) and self.options.date_format != NO_DATES:
            self._pass_midnight(self.x.axis)

    @ignoring_float_errors
    def read(self, store: Store, progress: Progress, workers: int) -> None:
        """Fills the store. If the file cannot be read, `error` then says why."""
        try:
            with open_table(self.source, self.selection, self.options, progress) as reader:
                self._read_table(reader, store, workers)
        except InputError as error:
            self.fail(str(error))
            error.__traceback__ = None  # its frames hold the file's blocks, in a cycle

    def fail(self, message: str) -> None:
        self.error, self.blocks, self.labels = message, [], []
