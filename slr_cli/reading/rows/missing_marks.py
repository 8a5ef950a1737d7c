"""Finds numbers such as -999 that stand for missing values."""

import re
from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats
from slr_cli.reading.reader import Reader
from slr_cli.reading.rows.kinds import Refusal, ScannedBlock
from slr_cli.reading.terms import ChosenColumn
from slr_cli.reading.values.numbers import NumberStyle
from slr_cli.reading.values.units import DIVISORS
from slr_cli.wording import quoted

HUGE = 1e20


def is_nines(value: float) -> bool:
    """Whether its digits are three or more nines, as in 999 and -99.99."""
    return re.fullmatch(r"-?9(?:\.?9){2,}", f"{value:.15g}") is not None


class _Suspect(NamedTuple):
    line: int
    place: str
    cell: str


class MissingMarks:
    """For one column. A mark lies farther from the rest of the column than the rest's whole range."""

    def __init__(self, reader: Reader, column: ChosenColumn, style: NumberStyle) -> None:
        self.reader, self.column, self.origin = reader, column, style.origin
        self._scale = DIVISORS.get(style.unit, 1)
        self._low, self._high = np.inf, -np.inf  # of the rest
        self._suspects: dict[float, _Suspect] = {}  # by offset from the origin

    def _is_negative_nines(self, offset: float) -> bool:
        return offset + self.origin < 0 and is_nines((offset + self.origin) * self._scale)

    def _is_huge(self, offset: float) -> bool:
        return HUGE <= abs(offset + self.origin) < np.inf

    def _set_aside(self, block: ScannedBlock, values: Floats, offset: float) -> Floats:
        is_suspect = values == offset
        if offset not in self._suspects:
            row = int(is_suspect.argmax())
            self._suspects[offset] = _Suspect(int(block.lines[row]), *self.reader.locate(block.cells, self.column, row))
        return np.where(is_suspect, np.nan, values)

    def _add_to_rest(self, low: float, high: float) -> None:
        self._low, self._high = min(self._low, low), max(self._high, high)

    def take(self, block: ScannedBlock, values: Floats, low: float, high: float) -> None:
        """`values` are NaN where a row does not count. Only the extremes can be marks, so only they are looked at."""
        huge = [each for each in {low, high} if self._is_huge(each)]
        while suspects := huge or [each for each in {low, high} if self._is_negative_nines(each)]:
            for offset in suspects:
                values = self._set_aside(block, values, offset)
            low, high, huge = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf), []
        self._add_to_rest(low, high)
        # Of huge values, only the highest and lowest so far can be marks.
        for offset in [each for each in sorted(self._suspects)[1:-1] if self._is_huge(each)]:
            del self._suspects[offset]
            self._add_to_rest(offset, offset)

    def refusal(self) -> Refusal | None:
        reach = self._high - self._low
        far = [each for offset, each in self._suspects.items() if max(self._low - offset, offset - self._high) > reach]
        if not far or reach < 0:
            return None
        line, place, cell = min(far)
        mark = cell.strip() if re.fullmatch(r"\s*[-+.\w]+\s*", cell) else quoted(cell)
        return Refusal(
            line,
            f"{place}: {quoted(cell)} lies far from the rest, as a mark for a missing value does; "
            f"--na {mark} drops such rows, and --na none keeps them",
        )
