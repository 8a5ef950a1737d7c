"""Takes a table's blocks in order, so that each row is used or accounted for, or the table is refused.

`kinds.py` says what each row looks like, `summaries.py` which rows sum up others, `extent.py` where the table ends,
`digit_rows.py` which notes are really data, and `cut_line.py` whether the last line is whole; `checks.py` refuses.
Each carries its state from block to block, so the outcome does not depend on where a block ends.
"""

from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import chain, takewhile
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
from slr_cli.reading.rows.checks import Purpose, RowChecks
from slr_cli.reading.rows.cut_line import CutLine
from slr_cli.reading.rows.digit_rows import DigitRows
from slr_cli.reading.rows.extent import Extent
from slr_cli.reading.rows.groups import Groups
from slr_cli.reading.rows.kinds import Refusal, ScannedBlock, scan
from slr_cli.reading.rows.summaries import CLOSING_ROWS, Summaries
from slr_cli.reading.terms import ChosenColumn, Inputs, Term, counts_rows
from slr_cli.reading.values.parse import Parsed

MOST_WAITING_ROWS = 200_000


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
        self.checks = RowChecks(reader, purpose)
        self._filter = None
        if reader.tests:
            from slr_cli.reading.rows.filtering import RowFilter

            self._filter = RowFilter(reader.tests)
        self._left_out_lines: set[int] = set()  # by --where, of those that a refusal may be about
        self._counts_rows, self._row_count = any(map(counts_rows, reader.terms)), 0
        self._extent = Extent(reader.grid)
        self._summaries = None if options.keep_total or not reader.keys else Summaries(reader)
        self._digit_rows, self._cut_line = DigitRows(reader), CutLine(reader.keys)
        self._excluded: list[Ints] = []
        self._waiting: deque[ScannedBlock] = deque()  # for a look at whether they close the table
        self._held: deque[ScannedBlock] = deque()  # until it is known which of their rows are notes
        self._coming: Iterator[ScannedBlock] = iter(())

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

    def _refusals_so_far(self) -> list[Refusal]:
        about_summaries = self._summaries.refusals if self._summaries and self.purpose is not Purpose.PREDICT else []
        about_summaries = [each for each in about_summaries if not self._left_out_lines.issuperset(each.about)]
        return [*about_summaries, *filter(None, [self._extent.refusal])]

    def _later_blocks(self, is_stopping: bool) -> Iterator[ScannedBlock]:
        return chain(self._held, self._waiting, self._coming if is_stopping else ())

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
        self.checks.check_cells(block, counted, undecided, self._refusals_so_far(), self._later_blocks)
        self.checks.check_defined(block, counted, undecided, inputs)
        self.checks.look_for_marks(block, counted)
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
            block = self._cut_line.take(block)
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
        self.checks.finish([*self._refusals_so_far(), self._digit_rows.refusal(extent)])
        self.account.cut_line = self._cut_line.line
        excluded = np.concatenate([np.zeros(0, int), *self._excluded, *self.reader.grid.removed_lines()])
        last_line = max([extent.last_data_line, *self.account.summaries.lines])
        self.account.excluded_count = count_excluded(excluded, self.reader.table.layout.first_line, last_line)
        if self._filter:
            self.account.excluded_count += self._filter.left_out_count
            self.account.unseen_values = self._filter.unseen_values()
            if reason := self._filter.why_none_is_left():
                raise InputError(reason)
