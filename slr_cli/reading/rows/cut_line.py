"""A last line without its end, and with fewer fields than every other, was cut off: its values are unsure."""

import numpy as np

from slr_cli.reading.rows.kinds import FULL, PARTIAL, STRAY, ScannedBlock, Totals
from slr_cli.reading.terms import ChosenColumn
from slr_cli.reading.values.parse import MISSING


class CutLine:
    """Takes the blocks in order."""

    def __init__(self, keys: list[ChosenColumn]) -> None:
        self.keys = keys
        self.line: int | None = None
        self._least_fields = np.inf  # in a row of data
        self._last_kinds = np.full(2, FULL)  # of the latest two rows

    def _without_last_values(self, block: ScannedBlock) -> ScannedBlock:
        block.kinds[-1] = PARTIAL
        is_last = np.arange(len(block.lines)) == len(block.lines) - 1
        if block.cells.fault:
            block.cells.fault.rows[-1] = False
        columns = {
            column: each._replace(
                values=np.where(is_last, np.nan, each.values), states=np.where(is_last, MISSING, each.every_state())
            )
            for column, each in block.columns.items()
        }
        kept = [columns[key].values[block.is_data & columns[key].has_value] for key in self.keys]
        return block._replace(columns=columns, is_plain=False, totals=Totals.of(kept))

    def take(self, block: ScannedBlock) -> ScannedBlock:
        cells, counts = block.cells, block.cells.field_counts
        self._last_kinds = np.append(self._last_kinds, block.kinds[-2:])[-2:]
        if counts is None:
            if block.is_plain or block.is_data.any():
                self._least_fields = min(self._least_fields, cells.width)
            return block
        is_data = block.is_data
        is_data[-1] &= not cells.ends_abruptly
        self._least_fields = min(self._least_fields, counts[is_data].min(initial=cells.width))
        is_note = self._last_kinds[0] < STRAY == self._last_kinds[1]  # as "slope,2" under a blank row is
        if is_note or not (cells.ends_abruptly and block.is_data[-1] and counts[-1] < self._least_fields):
            return block
        self.line = int(block.lines[-1])
        return self._without_last_values(block)
