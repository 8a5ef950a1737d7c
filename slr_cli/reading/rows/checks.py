"""Raises the error of a table's first bad row. Among several columns for x or y, each fails alone instead."""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from itertools import chain
from operator import itemgetter

import numpy as np

from slr_cli.arrays import Bools
from slr_cli.errors import InputError
from slr_cli.reading.reader import Reader
from slr_cli.reading.rows.kinds import EXCLUDED, SUMMARY, Refusal, ScannedBlock
from slr_cli.reading.rows.missing_marks import MissingMarks
from slr_cli.reading.terms import ChosenColumn, Computed, Inputs, has_inputs, term_of
from slr_cli.reading.values.numbers import NumberStyle

LaterBlocks = Callable[[bool], Iterable[ScannedBlock]]  # those at hand, and if the reading is to stop, all the rest


class Purpose(Enum):
    FIT = auto()
    PREDICT = auto()  # a doubtful row gets an answer of its own, and spoils no other
    DESCRIBE = auto()  # nothing in the rows is refused; it is reported


class RowChecks:
    """Takes the blocks in order. Their `counted` rows are used, and no condition rules out the `undecided` ones."""

    def __init__(self, reader: Reader, purpose: Purpose) -> None:
        self.reader, self.purpose = reader, purpose
        self.problems: list[str] = []  # what would be refused, if the purpose is to describe
        self.column_errors: dict[ChosenColumn, str] = {}
        shared = {column for side in reader.sides if len(side) == 1 for column in side[0].columns}
        self._separate = set(reader.keys) - shared
        self._tested = {column for term in filter(None, map(term_of, reader.tests)) for column in term.columns}
        self._marks = {
            at: MissingMarks(reader, key, key.style)
            for at, key in enumerate(reader.keys)
            if isinstance(key.style, NumberStyle) and purpose is not Purpose.PREDICT and not reader.options.keeps_nines
        }

    def _refuse(self, refusals: Iterable[Refusal | None]) -> None:
        found = sorted(filter(None, refusals))
        if found and self.purpose is not Purpose.DESCRIBE:
            raise InputError(found[0].message)
        self.problems += [each.message for each in found if each.message not in self.problems]

    def _explain(self, block: ScannedBlock, column: ChosenColumn, row: int, later: LaterBlocks) -> str:
        from slr_cli.reading.rows.stray_cells import explain

        return explain(self.reader, block, column, row, chain([block], later(column not in self._separate)))

    def check_cells(
        self, block: ScannedBlock, counted: Bools, undecided: Bools, refusals: list[Refusal], later: LaterBlocks
    ) -> None:
        """`refusals` are those of the other rules so far."""
        refusals, fault = [each for each in refusals if each.line <= block.lines[-1]], block.cells.fault
        if fault and (broken := fault.rows & (block.kinds != EXCLUDED if fault.is_certain else undecided)).any():
            broken_row = Refusal(int(block.lines[broken.argmax()]), fault.explain(int(broken.argmax())))
            if self.purpose is Purpose.DESCRIBE:
                raise InputError(broken_row.message)
            refusals.append(broken_row)
        unreadable = []
        for column, parsed in block.columns.items() if self.purpose is not Purpose.DESCRIBE else ():
            if parsed.states is None or column in self.column_errors:
                continue
            if (rows := (undecided if column in self._tested else counted) & self.reader.is_unreadable(parsed)).any():
                if column in self._separate:
                    self.column_errors[column] = self._explain(block, column, int(rows.argmax()), later)
                else:
                    unreadable.append((int(rows.argmax()), column))
        if unreadable:
            row, column = min(unreadable, key=itemgetter(0))
            if not any(each.line <= block.lines[row] for each in refusals):
                raise InputError(self._explain(block, column, row, later))
        self._refuse(refusals)

    def check_defined(self, block: ScannedBlock, counted: Bools, undecided: Bools, inputs: Inputs) -> None:
        """Arithmetic that chooses or groups the rows must have a result wherever it has its inputs."""
        for askers, rows in (self.reader.tests, undecided), (self.reader.groupings, counted):
            for term in (term for term in map(term_of, askers) if isinstance(term, Computed)):
                if (undefined := rows & has_inputs(term, inputs) & np.isnan(term.values(inputs))).any():
                    raise InputError(self.reader.objection(block.cells, term, int(undefined.argmax()), "is undefined"))

    def look_for_marks(self, block: ScannedBlock, counted: Bools) -> None:
        is_whole = bool(counted.all() or ((counted == block.is_data).all() and not (block.kinds == SUMMARY).any()))
        for at, marks in self._marks.items():
            values, low, high = block.columns[marks.column].values, block.totals.lows[at], block.totals.highs[at]
            if not is_whole:
                values = np.where(counted, values, np.nan)
                low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
            marks.take(block, values, low, high)

    def finish(self, refusals: Iterable[Refusal | None]) -> None:
        self._refuse(refusals)
        for marks in self._marks.values():
            if (refusal := marks.refusal()) and marks.column in self._separate:
                self.column_errors.setdefault(marks.column, refusal.message)
            else:
                self._refuse([refusal])
