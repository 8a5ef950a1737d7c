"""Many rows of digits among a table's notes are data that could not be read, and are refused."""

import numpy as np

from slr_cli import arrow
from slr_cli.arrays import Bools
from slr_cli.reading.reader import Reader
from slr_cli.reading.rows import kinds as kind
from slr_cli.reading.rows.account import LineCount
from slr_cli.reading.rows.extent import Extent
from slr_cli.reading.rows.kinds import Refusal, ScannedBlock
from slr_cli.wording import quoted

MANY_DIGIT_ROWS = 3
TWO_NUMBERS = r"(?:^|[^\pL\d.])\d.*[^\pL\d.]\d"
ONE_WORD, TWO_WORDS = r"\pL{2}", r"\pL{2}.*\PL.*\pL{2}"


class DigitRows:
    def __init__(self, reader: Reader) -> None:
        self.reader, self._found, self._first_text = reader, LineCount(), ""

    def take(self, block: ScannedBlock, is_note: Bools) -> None:
        cells, kinds = block.cells, block.kinds
        is_unsplit = (kinds == kind.UNFILLED) & (cells.field_counts == 1)
        is_suspect = (
            is_note & ((kinds >= kind.WORDS) | is_unsplit) & (block.lines >= self.reader.table.layout.data_line)
        )
        if len(rows := np.flatnonzero(is_suspect)):
            texts = cells.row_texts(rows)
            # A word beside a readable value is a result, as in "slope, 2.5". Otherwise one word may be a label.
            is_prose = np.where(
                kinds[rows] >= kind.STRAY, arrow.matches(texts, ONE_WORD), arrow.matches(texts, TWO_WORDS)
            )
            found = np.flatnonzero(arrow.matches(texts, TWO_NUMBERS) & ~is_prose)
            if len(found) and not self._found:
                self._first_text = cells.row_text(int(rows[found[0]]))
            self._found.add(block.lines[rows[found]])

    def refusal(self, extent: Extent) -> Refusal | None:
        if self._found.count < MANY_DIGIT_ROWS or not extent.last_data_line:
            return None
        line, first_data_line = self._found.lines[0], extent.first_data_line
        lines = f"{line}-" if line > first_data_line else f"{line}-{first_data_line - 1}"
        return Refusal(
            line,
            f"{self.reader.grid.line_word} {line}, {quoted(self._first_text)}, begins {self._found.count:,} "
            f"rows of digits that do not read as the table's do; mend them, or leave them out with --exclude {lines}",
        )
