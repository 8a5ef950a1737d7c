"""One x and one y of a file: their usable rows as stored blocks, and the account of the others."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Bools, Floats, Ints
from slr_cli.core.axes import ElapsedAxis
from slr_cli.core.estimators import ESTIMATORS
from slr_cli.core.model import as_constant
from slr_cli.core.rows import Block, GroupSlices
from slr_cli.core.seasons import SEASONS
from slr_cli.data.store import StoredBlock
from slr_cli.data.tally import Tally
from slr_cli.data.variable import Variable, axis_for
from slr_cli.errors import InputError
from slr_cli.instants import SECOND
from slr_cli.options.declaration import flag_name
from slr_cli.options.fit_options import FitOptions
from slr_cli.reading.reader import Reader
from slr_cli.reading.rows.classify import ParsedBlock
from slr_cli.reading.rows.groups import NO_LABEL
from slr_cli.reading.terms import Computed, Term, has_inputs
from slr_cli.reading.values.literals import Literals
from slr_cli.wording import quoted


class _Objection(NamedTuple):
    """Rows whose value of a term cannot be fitted, so that their groups fail."""

    rows: Bools
    term: Term
    cause: str


def _count(tally: Tally, parsed: ParsedBlock, is_counted: Bools) -> None:
    if len(rows := np.flatnonzero(is_counted)):
        tally.add(np.zeros(len(rows), int) if parsed.groups is None else parsed.groups[rows], parsed.cells.lines[rows])


class ColumnPair:
    """Its groups have the numbers that its file gives them."""

    def __init__(self, x: Variable, y: Variable, error: str | None = None) -> None:
        self.x, self.y, self.error = x, y, error
        self.blocks: list[StoredBlock] = []
        self.dropped = Tally()
        self.blanks = Tally()  # the standards at x = 0, which a calibration's weights set aside
        self.faults: dict[int, str] = {}  # why a group cannot be fitted
        self.next_day_before: Floats | None = None  # for each group, if x is times that pass midnight
        self.zones_seen: set[float] = set()  # some of them: enough to tell none, from UTC alone, from others

    def fail(self, message: str) -> None:
        self.error, self.blocks = self.error or message, []

    def pass_midnight(self, axis: ElapsedAxis, group_count: int, first_place: int, line_word: str) -> None:
        from slr_cli.data.midnight import find_midnights, past_midnight

        found = find_midnights((block.load() for block in self.blocks), group_count, axis.day)
        for group in np.flatnonzero(found.unsure_places >= 0).tolist():
            line = found.unsure_places[group] - first_place
            self.faults.setdefault(
                group,
                f"{line_word} {line}: the time jumps back by over 12 hours into times already passed, so a "
                f"run may have restarted or a day have passed; --exclude {line}- fits the first part, and "
                "--date-format none takes all the times as they stand",
            )
        if not np.isnan(found.next_day_before).all():
            self.next_day_before = found.next_day_before
            change = partial(past_midnight, next_day_before=found.next_day_before, day=axis.day)
            self.blocks = [block.changed(change) for block in self.blocks]


class PairReader:
    """Turns parsed rows into a pair's blocks, as the model takes them."""

    def __init__(self, reader: Reader, x: Term, y: Term, options: FitOptions, first_place: int) -> None:
        self.reader, self.x, self.y, self.options, self.first_place = reader, x, y, options, first_place
        self.model = options.model
        self._waiting: list[Block] = []
        self._waiting_groups: list[Ints] = []
        self.pair = ColumnPair(
            Variable.of(x, axis_for(x.style, options.per, self.model.x_axis), reader.table),
            Variable.of(y, self.model.y_axis, reader.table),
        )

    def check_columns(self) -> None:
        x_axis = self.pair.x.axis
        if self.x.selector == self.y.selector:
            raise InputError(f"--x and --y are both {quoted(self.x.name)}; choose two columns")
        for term in self.y, *self.reader.others.values():
            if (axis := axis_for(term.style)).is_time:
                raise InputError(f"{quoted(term.name)} holds {axis.holds}, which can only be --x")
        if x_axis.is_time and (self.options.calibration or not ESTIMATORS[self.model.method].takes_time):
            method = "--calibration" if self.options.calibration else f"--method {self.model.method}"
            raise InputError(f"{method} needs a measurement as x, but {quoted(self.x.name)} holds {x_axis.holds}")
        for option, term in ("x_error", self.x), ("y_error", self.y):
            self._check_error_unit(option, term)
        if x_axis.is_time and (flag := self.model.needs_true_zero):
            raise InputError(f"{flag} has no meaning when x is {x_axis.holds}, whose origin is arbitrary; leave it out")

    def _check_error_unit(self, option: str, term: Term) -> None:
        if (constant := as_constant(getattr(self.model, option))) is not None:
            Literals(flag_name(option), [constant], self.options, may_be_time=False).read(term.style)
        elif errors := self.reader.others.get(option):
            units = {errors.style.written_in, term.style.written_in}
            if len(units) > 1 and ("%" in units or "" not in units):
                raise InputError(
                    f"{quoted(errors.name)} is not in the unit of {quoted(term.name)}; "
                    f"convert it with arithmetic, as in {flag_name(option)} 'y * error'"
                )

    def _errors(self, parsed: ParsedBlock, option: str, objections: list[_Objection]) -> Floats | None:
        """The known standard deviations of x or y."""
        if term := self.reader.others.get(option):
            errors = parsed.values(term)
            objections.append(_Objection(errors <= 0, term, "is no standard deviation, which must be above 0"))
            return errors
        constant = self.model.constant_error(option)
        return None if constant is None else np.full(len(parsed.counted), constant)

    def _check_time(self, x: Floats) -> None:
        """Only a value shows what x is; a cell that cannot be read has its own error."""
        axis, options = self.pair.x.axis, self.options
        lacks_dates, lacks_time = options.season and not axis.holds_instants, options.per and not axis.is_time
        if (lacks_dates or lacks_time) and len(known := x[~np.isnan(x)]):
            need = "--season needs dates" if lacks_dates else "--per needs dates or times"
            raise InputError(
                f"{need} as x, but {quoted(self.x.name)} holds {axis.holds} such as "
                f"{quoted(axis.write(known[0] + self.x.style.origin, 15))} (and y is {quoted(self.y.name)}); "
                "give their --date-format, or leave it out"
            )

    def _weights(self, parsed: ParsedBlock, x: Floats, objections: list[_Objection]) -> Floats | None:
        if term := self.reader.others.get("weights"):
            weights = parsed.values(term)
            objections.append(_Objection(weights < 0, term, "is a negative weight"))
            return weights
        if (errors := self._errors(parsed, "y_error", objections)) is not None:
            weights = 1 / errors**2
            is_extreme = (weights == 0) | np.isinf(weights)
            objections.append(_Objection(is_extreme, self.y, "has an error whose square is beyond float64"))
            return np.where(is_extreme, np.nan, weights)
        if power := self.model.weight_power:
            weights = 1 / x**power
            cause = f"gives no positive, finite weight {self.model.weights}"
            objections.append(_Objection((weights < 0) | np.isinf(weights), self.x, cause))
            return weights
        return None

    def _seasons(self, parsed: ParsedBlock, x: Floats) -> tuple[Ints | None, Ints | None]:
        """Each row's season by its own clock, and its zone."""
        if not self.model.season:
            return None, None
        season, instants = SEASONS[self.model.season], x + self.x.style.origin
        if (zones := self.x.zones(parsed.inputs)) is None:
            return season.of(instants), np.zeros(len(x), np.int32)
        self.pair.zones_seen |= {zones.min(), zones.max()}
        return season.of(instants + zones), (zones / SECOND).round().astype(np.int32)

    def _fail_groups(self, parsed: ParsedBlock, objection: _Objection) -> None:
        index = np.flatnonzero(objection.rows)
        groups = np.zeros(len(index), int) if parsed.groups is None else parsed.groups[index]
        for group, first in zip(*np.unique(groups, return_index=True), strict=True):
            if group not in self.pair.faults:
                message = self.reader.objection(parsed.cells, objection.term, int(index[first]), objection.cause)
                self.pair.faults[int(group)] = message

    def take(self, parsed: ParsedBlock) -> None:
        pair, lines, groups = self.pair, parsed.cells.lines, parsed.groups
        usable = parsed.counted if groups is None else parsed.counted & (groups != NO_LABEL)
        x, y, objections = parsed.values(self.x), parsed.values(self.y), []
        self._check_time(x)
        for term, values in (
            (self.x, x),
            (self.y, y),
            *((each, parsed.values(each)) for each in self.reader.others.values()),
        ):
            if any(parsed.columns[column].states is not None for column in term.columns):
                usable = usable & has_inputs(term, parsed.inputs)
            if isinstance(term, Computed):
                objections.append(_Objection(np.isnan(values), term, "is undefined"))
        weights, x_errors = self._weights(parsed, x, objections), self._errors(parsed, "x_error", objections)
        for axis, values, term in (pair.x.axis, x, self.x), (pair.y.axis, y, self.y):
            if axis.domain_fault:
                objections.append(_Objection(axis.is_outside_domain(values), term, axis.domain_fault))
        usable = usable if weights is None else usable & (weights != 0)
        if usable is not parsed.counted:  # as it still is in a block without a flaw
            _count(pair.dropped, parsed, parsed.counted & ~usable)
        if self.options.calibration and self.model.weight_power:
            _count(pair.blanks, parsed, usable & (x == 0))
            usable = usable & (x != 0)
        for objection in objections:
            if (is_wrong := usable & objection.rows).any():
                self._fail_groups(parsed, objection._replace(rows=is_wrong))
                usable = usable & ~is_wrong
        are_consecutive = lines[-1] - lines[0] == len(lines) - 1
        seasons, zones = self._seasons(parsed, x)
        block = Block(
            slices=GroupSlices.single(len(lines)),
            x=pair.x.offsets(x),
            y=pair.y.offsets(y),
            weights=weights,
            x_errors=x_errors,
            seasons=seasons,
            zones=zones,
            places=self.first_place + (int(lines[0]) if are_consecutive else lines),
        ).where(usable)
        if len(block.x):
            self._waiting.append(block)
            self._waiting_groups += [] if groups is None else [groups if usable.all() else groups[usable]]

    def batch(self, least_rows: int) -> Callable[[], Block] | None:
        """What makes one block of the rows taken so far, if there are enough."""
        blocks, groups = self._waiting, self._waiting_groups
        if sum(len(block.x) for block in blocks) < least_rows:
            return None
        self._waiting, self._waiting_groups = [], []

        def joined() -> Block:
            block = Block.end_to_end(blocks)
            return block.regrouped(np.concatenate(groups)) if groups else block

        return joined
