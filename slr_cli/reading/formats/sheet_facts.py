"""What calamine does not tell of a sheet: its formulas, its hidden rows, and whether it is too large to load."""

import re
from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from typing import IO, NamedTuple

from slr_cli.errors import InputError
from slr_cli.reading import limits
from slr_cli.wording import quoted

AGGREGATES = r"SUM|SUBTOTAL|AGGREGATE|AVERAGE|MEDIAN|MIN|MAX|COUNTA?|STDEV[\w.]*|VAR[\w.]*"
# One of those over a range of one column, or over a table's column; perhaps rounded.
AGGREGATE = re.compile(
    rf"(?:ROUND\()?(?:_xlfn\.)?(?:{AGGREGATES})\((?:\d+[,;])*(?:([A-Z]+)\d+:\1\d+|\w*\[[^][@#]+\])\)(?:[,;]\d\))?"
)


class Area(NamedTuple):
    """Rows count from 1, and columns from 0."""

    rows: range
    columns: range


def column_letters(index: int) -> str:
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def column_index(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def sums_up_own_column(formula: str, column: int) -> bool:
    found = AGGREGATE.fullmatch(formula.replace("$", "").replace(" ", ""))
    return found is not None and found[1] in (None, column_letters(column))


class SheetFacts:
    def __init__(self, name: str) -> None:
        self.name = name
        # These two hold the rows of such cells, by column.
        self.uncalculated: defaultdict[int, list[int]] = defaultdict(list)
        self.aggregates: defaultdict[int, list[int]] = defaultdict(list)  # formulas that sum up their own column
        self.hidden_rows: list[range] | None = []  # None if the format does not tell
        self.merged: list[Area] | None = []  # None if calamine is to tell
        self.filled_count = self.character_count = 0
        # Gives the sheet again with times as their stored numbers, and the day that those count from.
        self.without_styles: Callable[[], tuple[IO[bytes], datetime]] | None = None
        self._rows = self._columns = 0

    def add_filled(self, last_row: int, last_column: int, count: int) -> None:
        self._rows, self._columns = max(self._rows, last_row), max(self._columns, last_column + 1)
        self.filled_count += count

    def check_extent(self) -> None:
        """calamine builds a dense grid out to the farthest cell, with a copy of its text in each."""
        if self.character_count > limits.SHEET_CHARACTERS:
            raise InputError(
                f"sheet {quoted(self.name)} holds over {limits.SHEET_CHARACTERS:,} characters of text, the limit; "
                "save a copy without its columns of long text"
            )
        extent = self._rows * self._columns
        if extent > (limits.SPARSE_SHEET_CELLS if extent > 20 * self.filled_count else limits.SHEET_CELLS):
            raise InputError(
                f"sheet {quoted(self.name)} reaches to row {self._rows} and column "
                f"{column_letters(self._columns - 1)}, past the limit on a sheet's extent; "
                "clear any stray cells out there, or save the table as CSV"
            )
