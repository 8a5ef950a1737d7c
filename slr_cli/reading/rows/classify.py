"""Takes a table's blocks in order, so that each row is used or accounted for, or the table is refused.

`kinds.py` says what each row looks like, `summaries.py` which rows sum up others, `extent.py` where the table ends,
and `digit_rows.py` which notes are really data.
Each carries its state from block to block, so the outcome does not depend on where a block ends.
"""

from collections import deque
from collections.abc import Iterator
from enum import Enum, auto
from functools import partial
from itertools import chain, takewhile
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from slr_cli import arrow
from slr_cli.arrays import Bools, Floats, Ints
from slr_cli.errors import InputError
from slr_cli.parallel import ordered_map
from slr_cli.reading.formats.grid import Cells
from slr_cli.reading.reader import Reader
from slr_cli.reading.rows import kinds as kind
from slr_cli.reading.rows.account import RowAccount, count_excluded
from slr_cli.reading.rows.digit_rows import DigitRows
from slr_cli.reading.rows.extent import Extent
from slr_cli.reading.rows.groups import Groups
from slr_cli.reading.rows.kinds import Refusal, ScannedBlock, scan
from slr_cli.reading.rows.missing_marks import MissingMarks
from slr_cli.reading.rows.summaries import CLOSING_ROWS, Summaries
from slr_cli.reading.terms import ChosenColumn, Computed, Inputs, Term, counts_rows, has_inputs, term_of
from slr_cli.reading.values import parse
from slr_cli.reading.values.numbers import NumberStyle
from slr_cli.reading.values.parse import Parsed

MOST_WAITING_ROWS = 200_000


class Purpose(Enum):
    FIT = auto()
    PREDICT = auto()  # a doubtful row gets an answer of its own, and spoils no other
    DESCRIBE = auto()  # nothing in the rows is refused; it is reported


class ParsedBlock(NamedTuple):
    """A block of rows. Blank rows, notes and summaries are not counted; a counted row may still lack a value."""

    scanned: ScannedBlock
    inputs: Inputs
    counted: Bools
    groups: Ints | None

    @property
    def cells(self) -> Cells:
        return self.scanned.cells

    @property
    def columns(self) -> dict[ChosenColumn, Parsed]:
        return self.scanned.columns

    def values(self, term: Term) -> Floats:
        return term.values(self.inputs)


class RowClassifier:
    def __init__(self, reader: Reader, purpose: Purpose = Purpose.FIT) -> None:
        self.reader, self.purpose, options = reader, purpose, reader.options
        self.groups, self.account = Groups(options.na), RowAccount()
        self.problems: list[str] = []  # what would be refused, if the purpose is to describe
        # Among several columns for x or y, each fails alone.
        shared = {column for side in reader.sides if len(side) == 1 for column in side[0].columns}
        self._separate = set(reader.keys) - shared
        self.column_errors: dict[ChosenColumn, str] = {}
        self._filter = None
        if reader.tests:
            from slr_cli.reading.rows.filtering import RowFilter

            self._filter = RowFilter(reader.tests)
        self._tested = {column for term in filter(None, map(term_of, reader.tests)) for column in term.columns}
        self._left_out_lines: set[int] = set()  # by --where, of those that a refusal may be about
        self._counts_rows, self._row_count = any(map(counts_rows, reader.terms)), 0
        self._extent = Extent(reader.grid)
        self._summaries = None if options.keep_total or not reader.keys else Summaries(reader)
        self._marks = {
            at: MissingMarks(reader, key, key.style)
            for at, key in enumerate(reader.keys)
            if isinstance(key.style, NumberStyle) and purpose is not Purpose.PREDICT and not options.keeps_nines
        }
        self._excluded: list[Ints] = []
        self._least_fields = np.inf  # in a row of data
        self._last_kinds = np.full(2, kind.FULL)  # of the latest two rows
        self._digit_rows = DigitRows(reader)
        self._waiting: deque[ScannedBlock] = deque()  # for a look at whether they close the table
        self._held: deque[ScannedBlock] = deque()  # until it is known which of their rows are notes
        self._coming: Iterator[ScannedBlock] = iter(())

    def _drop_cut_line(self, block: ScannedBlock) -> ScannedBlock:
        """A last line without its end, and with fewer fields than every other, was cut off: its values are unsure."""
        cells, counts = block.cells, block.cells.field_counts
        self._last_kinds = np.append(self._last_kinds, block.kinds[-2:])[-2:]
        if counts is None:
            if block.is_plain or block.is_data.any():
                self._least_fields = min(self._least_fields, cells.width)
            return block
        is_data = block.is_data
        is_data[-1] &= not cells.ends_abruptly
        self._least_fields = min(self._least_fields, counts[is_data].min(initial=cells.width))
        is_note = self._last_kinds[0] < kind.STRAY == self._last_kinds[1]  # as "slope,2" under a blank row is
        if is_note or not (cells.ends_abruptly and block.is_data[-1] and counts[-1] < self._least_fields):
            return block
        self.account.cut_line, block.kinds[-1] = int(block.lines[-1]), kind.PARTIAL
        is_last = np.arange(len(counts)) == len(counts) - 1
        if cells.fault:
            cells.fault.rows[-1] = False
        columns = {
            column: Parsed(np.where(is_last, np.nan, each.values), np.where(is_last, parse.MISSING, each.every_state()))
            for column, each in block.columns.items()
        }
        kept = [columns[key].values[block.is_data & columns[key].has_value] for key in self.reader.keys]
        return block._replace(columns=columns, is_plain=False, totals=kind.Totals.of(kept))

    def _count_filled_rows_as_data(self, block: ScannedBlock) -> None:
        """With one key column, only the other columns can tell a flawed row from a note."""
        cells, layout = block.cells, self.reader.table.layout
        keys = {key.position for key in self.reader.keys}
        others = [at for at, name in enumerate(layout.names) if name and at not in keys]
        is_doubtful = ((block.kinds == kind.WORDS) | (block.kinds == kind.UNFILLED)) & (block.lines >= layout.data_line)
        rows = np.flatnonzero(is_doubtful & ~cells.fault.rows if cells.fault else is_doubtful)
        for position in others if len(rows) else ():
            rows = rows[arrow.matches(arrow.take(cells.column(position).text, rows), r"\S")]
        if others:
            block.kinds[rows] = np.where(block.kinds[rows] == kind.WORDS, kind.FULL, kind.PARTIAL)

    def _refuse(self, *refusals: Refusal | None) -> None:
        found = sorted(filter(None, refusals))
        if found and self.purpose is not Purpose.DESCRIBE:
            raise InputError(found[0].message)
        self.problems += [each.message for each in found if each.message not in self.problems]

    def _refusals_so_far(self) -> list[Refusal]:
        about_summaries = self._summaries.refusals if self._summaries and self.purpose is not Purpose.PREDICT else []
        about_summaries = [each for each in about_summaries if not self._left_out_lines.issuperset(each.about)]
        return [*about_summaries, *filter(None, [self._extent.refusal])]

    def _explain(self, block: ScannedBlock, column: ChosenColumn, row: int) -> str:
        from slr_cli.reading.rows.stray_cells import explain

        # Blocks that are still to come can be looked at only if the reading is to stop.
        following = chain([block], self._held, self._waiting, () if column in self._separate else self._coming)
        return explain(self.reader, block, column, row, following)

    def _check(self, block: ScannedBlock, counted: Bools, undecided: Bools) -> None:
        """Raises the error of the first row that has one. `undecided` rows are those that no condition rules out."""
        reader, fault = self.reader, block.cells.fault
        refusals = [each for each in self._refusals_so_far() if each.line <= block.lines[-1]]
        if fault and (broken := fault.rows & (block.kinds != kind.EXCLUDED if fault.is_certain else undecided)).any():
            broken_row = Refusal(int(block.lines[broken.argmax()]), fault.explain(int(broken.argmax())))
            if self.purpose is Purpose.DESCRIBE:
                raise InputError(broken_row.message)
            refusals.append(broken_row)
        unreadable = []
        for column, parsed in block.columns.items() if self.purpose is not Purpose.DESCRIBE else ():
            if parsed.states is None or column in self.column_errors:
                continue
            if (rows := (undecided if column in self._tested else counted) & reader.is_unreadable(parsed)).any():
                if column in self._separate:
                    self.column_errors[column] = self._explain(block, column, int(rows.argmax()))
                else:
                    unreadable.append((int(rows.argmax()), column))
        if unreadable:
            row, column = min(unreadable, key=itemgetter(0))
            if not any(each.line <= block.lines[row] for each in refusals):
                raise InputError(self._explain(block, column, row))
        self._refuse(*refusals)

    def _look_for_marks(self, block: ScannedBlock, counted: Bools) -> None:
        is_whole = bool(counted.all() or ((counted == block.is_data).all() and not (block.kinds == kind.SUMMARY).any()))
        for at, marks in self._marks.items():
            values, low, high = block.columns[marks.column].values, block.totals.lows[at], block.totals.highs[at]
            if not is_whole:
                values = np.where(counted, values, np.nan)
                low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
            marks.take(block, values, low, high)

    def _check_defined(self, block: ScannedBlock, inputs: Inputs, counted: Bools, undecided: Bools) -> None:
        """Arithmetic that chooses or groups the rows must have a result wherever it has its inputs."""
        for askers, rows in (self.reader.tests, undecided), (self.reader.groupings, counted):
            for term in (term for term in map(term_of, askers) if isinstance(term, Computed)):
                if (undefined := rows & has_inputs(term, inputs) & np.isnan(term.values(inputs))).any():
                    raise InputError(self.reader.objection(block.cells, term, int(undefined.argmax()), "is undefined"))

    def _inputs(self, block: ScannedBlock, counted: Bools) -> Inputs:
        row_numbers = None
        if self._counts_rows:
            row_numbers = self._row_count + counted.cumsum(dtype=float)
            self._row_count = int(row_numbers[-1])
        return Inputs(len(counted), block.columns, block.labels, row_numbers)

    def _note_left_out(self, block: ScannedBlock, meets: Bools) -> None:
        """Summaries are judged among all the rows, but one that is left out does no harm."""
        labelled = self._summaries.labelled_lines if self._summaries else []
        is_watched = np.isin(
            block.lines, [*takewhile(block.lines[0].__le__, reversed(labelled)), self._extent.last_data_line]
        )
        self._left_out_lines.update(block.lines[is_watched & ~meets].tolist())

    def _settle(self, block: ScannedBlock, is_at_end: bool) -> ParsedBlock:
        counted = block.kinds > kind.SUMMARY
        if not block.is_plain or self._extent.refusal:
            is_note = self._extent.is_note(block, is_at_end)
            counted &= ~is_note
            notes = self.account.notes
            notes.add(block.lines[is_note])
            if notes and block.lines[0] <= notes.lines[-1] and not self._extent.last_data_line:
                self.account.last_note = block.cells.row_text(int(np.searchsorted(block.lines, notes.lines[-1])))
            self._excluded.append(block.excluded_lines)
            if not self._extent.refusal:
                self._digit_rows.take(block, is_note)
        inputs, undecided = self._inputs(block, counted), counted
        summaries = np.zeros(0, int) if block.is_plain else np.flatnonzero(block.kinds == kind.SUMMARY)
        if self._filter:
            meets, fails = self._filter.judge(inputs, counted)
            counted, undecided, summaries = counted & meets, counted & ~fails, summaries[~fails[summaries]]
            self._note_left_out(block, meets)
        self.account.summaries.add(block.lines[summaries])
        if block.cells.is_hidden is not None:
            self.account.hidden.add(block.lines[counted & block.cells.is_hidden])
        self._check(block, counted, undecided)
        self._check_defined(block, inputs, counted, undecided)
        self._look_for_marks(block, counted)
        labels = [grouping.labels(inputs) for grouping in self.reader.groupings]
        return ParsedBlock(block, inputs, counted, self.groups.number(labels, counted) if labels else None)

    def _in_order(self) -> Iterator[tuple[ScannedBlock, bool]]:
        """Each block, and whether it is near the end of the data."""
        waiting, data_counts = self._waiting, deque[int]()
        for block in self._coming:
            waiting.append(block)
            data_counts.append(len(block.lines) if block.is_plain else int(np.count_nonzero(block.is_data)))
            while len(waiting) > 1 and (
                sum(data_counts) - data_counts[0] >= CLOSING_ROWS
                or waiting[-1].lines[0] - waiting[0].lines[-1] > MOST_WAITING_ROWS
            ):
                data_counts.popleft()
                yield waiting.popleft(), sum(data_counts) < CLOSING_ROWS
        while waiting:
            yield waiting.popleft(), True

    def blocks(self) -> Iterator[ParsedBlock]:
        extent, held = self._extent, self._held
        self._coming = ordered_map(partial(scan, self.reader), self.reader.chunks)
        for block, is_near_end in self._in_order():
            block = self._drop_cut_line(block)
            if self.purpose is Purpose.PREDICT and not block.is_plain:
                self._count_filled_rows_as_data(block)
            if self._summaries and not extent.refusal:
                block = self._summaries.take(block, is_near_end)
            extent.take(block)
            if block.is_plain or block.kinds.max() > kind.BLANK or block.cells.fault or self.reader.grid.copies_rows:
                held.append(block)
            else:
                self._excluded.append(block.excluded_lines)
            while held and (held[0].lines[-1] <= extent.last_data_line or not extent.is_undecided or extent.refusal):
                yield self._settle(held.popleft(), is_at_end=extent.refusal is not None)
        while held:
            yield self._settle(held.popleft(), is_at_end=True)
        if self._summaries and self.purpose is Purpose.FIT:
            self._summaries.finish()
        self._refuse(*self._refusals_so_far(), self._digit_rows.refusal(extent))
        for marks in self._marks.values():
            if (refusal := marks.refusal()) and marks.column in self._separate:
                self.column_errors.setdefault(marks.column, refusal.message)
            else:
                self._refuse(refusal)
        excluded = np.concatenate([np.zeros(0, int), *self._excluded, *self.reader.grid.removed_lines()])
        last_line = max([extent.last_data_line, *self.account.summaries.lines])
        self.account.excluded_count = count_excluded(excluded, self.reader.table.layout.first_line, last_line)
        if self._filter:
            self.account.excluded_count += self._filter.left_out_count
            self.account.unseen_values = self._filter.unseen_values()
            if reason := self._filter.why_none_is_left():
                raise InputError(reason)
