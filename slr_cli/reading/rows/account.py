"""The rows of a table that are neither fitted nor dropped, or that deserve a word."""

import numpy as np

from slr_cli.arrays import Ints

LINES_KEPT = 10


class LineCount:
    """How many rows of some kind there are, and the first few lines."""

    def __init__(self) -> None:
        self.count = 0
        self.lines: list[int] = []

    def __bool__(self) -> bool:
        return self.count > 0

    def add(self, lines: Ints) -> None:
        self.count += len(lines)
        self.lines += lines[: LINES_KEPT - len(self.lines)].tolist()


class RowAccount:
    def __init__(self) -> None:
        self.notes, self.summaries, self.hidden = LineCount(), LineCount(), LineCount()
        self.last_note = ""  # the text of the last row that `notes` lists
        self.excluded_count = 0
        self.unseen_values: list[str] = []  # remarks on those of --where
        self.cut_line: int | None = None  # a last line that was cut off


def count_excluded(lines: Ints, first_line: int, last_data_line: int) -> int:
    """How many of these excluded lines were the table's: from its first line to the first blank after its data."""
    if not len(lines):
        return 0
    trailing = np.sort(lines[lines > last_data_line])
    gaps = np.flatnonzero(np.diff(trailing, prepend=last_data_line) > 1)
    within = np.count_nonzero((lines >= first_line) & (lines <= last_data_line))
    return int(within + (gaps[0] if len(gaps) else len(trailing)))
