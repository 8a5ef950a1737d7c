"""Reads one input into stored blocks of usable rows, and keeps the account of the others."""

from collections import Counter, defaultdict

import numpy as np

from slr_cli.arrays import Bools, Floats, Ints, ignoring_float_errors
from slr_cli.core.rows import Block, GroupSlices
from slr_cli.data.store import Store, Stored
from slr_cli.errors import InputError
from slr_cli.progress import Progress
from slr_cli.reading.decisions import decisions
from slr_cli.reading.formats.source import Source
from slr_cli.reading.reader import Reader, open_table
from slr_cli.reading.rows.classify import ParsedBlock, RowClassifier
from slr_cli.reading.rows.groups import NO_LABEL, Label
from slr_cli.reading.table.selection import ColumnSelection
from slr_cli.reading.values.dates import DateStyle
from slr_cli.reading.values.infer_style import Role
from slr_cli.reading.values.parse import Style
from slr_cli.request import FitRequest
from slr_cli.wording import quoted

LINE_BITS = 36  # a row's place is its file's number, then its line in this many bits
LINES_NAMED = 5


class Tally:
    """How many rows of each group were left out, and the first few lines."""

    def __init__(self) -> None:
        self.counts: Counter[int] = Counter()
        self.lines: defaultdict[int, list[int]] = defaultdict(list)

    def add(self, groups: Ints, lines: Ints) -> None:
        order = np.argsort(groups, kind="stable")
        for group, start, count in zip(*(field.tolist() for field in GroupSlices.of(groups[order])), strict=True):
            if (room := LINES_NAMED - self.counts[group]) > 0:
                self.lines[group] += lines[order[start : start + min(count, room)]].tolist()
            self.counts[group] += count


def wanted_by(request: FitRequest) -> ColumnSelection:
    model = request.model
    x = Role(may_be_dates=True, may_shift=model.needs_true_zero is None, is_x=True)
    y = Role(may_shift=model.has_intercept and not model.log_y)
    return ColumnSelection((request.x, request.y), (x, y), request.by, model.weight_column)


class LoadedFile:
    def __init__(self, source: Source, number: int, request: FitRequest) -> None:
        self.source, self.number, self.request = source, number, request
        self.error: str | None = None
        self.blocks: list[Stored] = []
        self.dropped = Tally()
        self.faults: dict[int, str] = {}  # why a group cannot be fitted
        self.labels: list[Label] = []
        self.names: list[str | None] = [request.x, request.y]
        self.selectors: list[str] = []  # that find x, y and any weight in a file like this one
        self.styles: list[Style] = []
        self.note = ""
        self.line_word = "line"
        self.total_line: int | None = None

    @property
    def is_dated(self) -> bool:
        return bool(self.styles) and isinstance(self.styles[0], DateStyle)

    def _check_kinds(self, reader: Reader) -> None:
        x, y = (quoted(str(name)) for name in self.names)
        if reader.table.keys[0] == reader.table.keys[1]:
            raise InputError(f"--x and --y are both {x}; choose two columns")
        for position, style in zip(reader.value_positions[1:], reader.styles[1:], strict=True):
            if isinstance(style, DateStyle):
                raise InputError(f"{quoted(reader.table.name(position))} holds dates, which can only be --x")
        if self.is_dated and (flag := self.request.model.needs_true_zero):
            raise InputError(f"{flag} has no meaning when x is dates, whose origin is arbitrary; leave it out")
        if self.request.per and not self.is_dated:
            raise InputError(f"--per needs dates as x, but {x} holds numbers (and y is {y}); leave it out")

    def _refuse(self, reader: Reader, part: ParsedBlock, rows: Bools, at: int, cause: str) -> None:
        """Fail the groups of these rows."""
        index = np.flatnonzero(rows)
        groups = np.zeros(len(index), int) if part.groups is None else part.groups[index]
        for group, first in zip(*np.unique(groups, return_index=True), strict=True):
            row = int(index[first])
            place, cell = reader.locate(part.cells, at, row)
            ways_on = f"use --exclude {part.cells.lines[row]}, or --na {quoted(cell)} if it marks a missing value"
            self.faults.setdefault(int(group), f"{place}: {quoted(cell)} {cause}; {ways_on}")

    def _modelled(
        self, reader: Reader, part: ParsedBlock, usable: Bools
    ) -> tuple[Floats, Floats, Floats | None, Bools]:
        """x, y and the weights as the model takes them, and the rows for which they are defined."""
        model = self.request.model
        x, y, *given = values = [each.values for each in part.parsed]
        weights = given[0] if given else 1 / x**model.weight_power if model.weight_power else None
        checks = []
        if weights is not None:
            cause = "is a negative weight" if given else f"gives no positive, finite weight {model.weights}"
            checks.append(((weights < 0) | np.isinf(weights), 2 if given else 0, cause))
            usable = usable & (weights != 0)
        for at in [0] * model.log_x + [1] * model.log_y:
            checks.append((values[at] <= 0, at, "has no logarithm"))
        for is_wrong, at, cause in checks:
            if (usable & is_wrong).any():
                self._refuse(reader, part, usable & is_wrong, at, cause)
                usable = usable & ~is_wrong
        return np.log(x) if model.log_x else x, np.log(y) if model.log_y else y, weights, usable

    def _block(self, reader: Reader, part: ParsedBlock) -> Block:
        lines, groups, counted = part.cells.lines, part.groups, part.counted
        usable = counted if groups is None else counted & (groups != NO_LABEL)
        for _, states in part.parsed:
            usable = usable if states is None else usable & (states == 0)
        x, y, weights, usable = self._modelled(reader, part, usable)
        if len(dropped := np.flatnonzero(counted & ~usable)):
            self.dropped.add(np.zeros(len(dropped), int) if groups is None else groups[dropped], lines[dropped])
        start = self.number << LINE_BITS
        places = start + int(lines[0]) if lines[-1] - lines[0] == len(lines) - 1 else start + lines
        block = Block(GroupSlices.single(len(lines)), x, y, weights, places).where(usable)
        return block if groups is None else block.regrouped(groups[usable])

    @ignoring_float_errors
    def read(self, store: Store, progress: Progress, workers: int) -> "LoadedFile":
        request = self.request
        try:
            with open_table(self.source, wanted_by(request), request.reading, progress) as reader:
                table = reader.table
                self.names, self.styles = [*map(table.name, table.keys)], reader.styles
                self.selectors = [*map(table.selector, reader.value_positions)]
                self.line_word = table.grid.line_word
                self._check_kinds(reader)
                classifier = RowClassifier(reader)
                for part in classifier.blocks(workers):
                    if len((block := self._block(reader, part)).x):
                        self.blocks.append(store.add(block))
                self.labels = list(classifier.groups.numbers) if request.by else [()]
                self.note, self.total_line = "; ".join(decisions(classifier)), classifier.total_line
                if classifier.note_count and not self.blocks and not self.dropped.counts:
                    raise InputError(
                        f"no row has a number or date in {' or '.join(quoted(str(name)) for name in self.names)}; "
                        "slr describe shows what each column holds"
                    )
                if not self.labels:
                    raise InputError("no row has a label for --by, so there is nothing to fit")
        except InputError as error:
            self.fail(str(error))
            error.__traceback__ = None  # its frames hold the file's blocks, in a cycle
        return self

    def fail(self, message: str) -> None:
        self.error, self.blocks, self.labels = message, [], []
