"""Where a table's data begin and end.

A table ends at a blank row or comment that is followed by text in a key column. If no later row has values in both
key columns, the rest is notes. If one does, a second table has begun, unless each row up to it has a value of its
own: those hold stray cells.
"""

import numpy as np

from slr_cli.arrays import Bools, Ints
from slr_cli.reading.formats.grid import Grid
from slr_cli.reading.rows.kinds import (
    BLANK,
    COMMENT,
    EXCLUDED,
    FULL,
    HEADING,
    MISSING,
    STRAY,
    SUMMARY,
    WORDS,
    Refusal,
    ScannedBlock,
)

LONGEST_NOTES = 100_000  # rows; a longer run without data is not footnotes
NEVER = 1 << 62  # a line that no input reaches


def _is_text(kinds: Ints) -> Bools:
    return (kinds >= WORDS) & (kinds <= STRAY)


class Extent:
    """Takes the blocks in order. What it knows so far holds if the input ends here."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.first_data_line = NEVER
        self.last_data_line = 0
        self.refusal: Refusal | None = None
        self._previous_kind = FULL
        self._end_line = NEVER  # the first of the text that seems to end the table
        self._has_heading = False  # since then, a row has had words and no value
        self._rows_since_data = 0

    @property
    def is_undecided(self) -> bool:
        """Whether the rows after the last data may yet prove to be notes."""
        return self.first_data_line < NEVER and self._rows_since_data <= LONGEST_NOTES

    def _second_table(self) -> Refusal:
        line = self._end_line
        return Refusal(
            self.last_data_line + 1,
            f"a second table begins at {self.grid.line_word} {line}; "
            f"--exclude {line}- fits the first, and --exclude 1-{line - 1} the second",
        )

    def _take_table_rows(self, kinds: Ints, lines: Ints) -> None:
        """Rows before any text that ends the table."""
        if len(data := np.flatnonzero(kinds >= STRAY)):
            self.last_data_line, self._rows_since_data = int(lines[data[-1]]), 0
            kinds = kinds[data[-1] + 1 :]
        self._rows_since_data += int(np.count_nonzero(kinds != BLANK))

    def take(self, block: ScannedBlock) -> None:
        if block.is_plain and self._end_line == NEVER:
            self.first_data_line = min(self.first_data_line, int(block.lines[0]))
            self.last_data_line, self._rows_since_data, self._previous_kind = int(block.lines[-1]), 0, FULL
            return
        rows = np.flatnonzero((block.kinds != EXCLUDED) & (block.kinds != SUMMARY))
        kinds, lines = block.kinds[rows], block.lines[rows]
        if self.first_data_line == NEVER and (kinds >= STRAY).any():
            self.first_data_line = int(lines[(kinds >= STRAY).argmax()])
        kinds, lines = kinds[lines >= self.first_data_line], lines[lines >= self.first_data_line]
        if self.refusal or not len(kinds):
            return
        previous, self._previous_kind = np.append(self._previous_kind, kinds[:-1]), kinds[-1]
        may_end = ((previous == BLANK) | (previous == COMMENT)) & _is_text(kinds)
        may_end |= ((previous == BLANK) & (kinds == COMMENT)) | (kinds == HEADING)
        may_end &= not self.grid.has_fixed_header  # a file of records holds one table, and no notes
        endings, full_rows = (np.append(np.flatnonzero(each), len(kinds)) for each in (may_end, kinds == FULL))
        start = 0
        while start < len(kinds):
            if self._end_line == NEVER:
                ending = endings[np.searchsorted(endings, start)]
                self._take_table_rows(kinds[start:ending], lines[start:ending])
                self._end_line, start = int(lines[ending]) if ending < len(kinds) else NEVER, ending
                continue
            full = full_rows[np.searchsorted(full_rows, start)]
            between = kinds[start:full]
            self._has_heading |= bool(((between >= COMMENT) & (between <= HEADING)).any())
            self._rows_since_data += int(np.count_nonzero(between != BLANK))
            if full < len(kinds):
                if self._has_heading:
                    self.refusal = self._second_table()
                    return
                self._end_line = NEVER
            start = full

    def is_note(self, block: ScannedBlock, is_at_end: bool) -> Bools:
        """The rows without values before the data, and if the block is at the table's end, those after."""
        kinds, lines = block.kinds, block.lines
        is_outside = lines < self.first_data_line
        if is_at_end and self.is_undecided:
            is_outside |= lines > self.last_data_line
        # A row of missing values is one of the data, unless text has ended the table.
        is_outside &= (kinds != MISSING) | (lines >= self._end_line)
        return np.logical_and(is_outside, kinds > SUMMARY)
