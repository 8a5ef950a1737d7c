"""Recognises a last row that is the sum of the rows above it."""

import re
from collections.abc import Callable

import numpy as np

from slr_cli.arrays import Floats, quietly

LABEL = (
    r"(?i)\W*(?:(?:grand|sub|overall)[ -]?)?(?:totals?|totaal|totale|totalt|sum|summe|somme|suma|soma|summa|"
    r"gesamt\w*|insgesamt|razem|итого|всего|合计|合計|总计|總計)\b.*|.*\btotal\W*"
)
LEAST_ROWS_UNLABELLED = 5
ROUNDING = 0.005  # a labelled total may have been summed before its rows were rounded


def is_total_label(cell: str) -> bool:
    return re.fullmatch(LABEL, cell.strip()) is not None


@quietly
def is_total(last: Floats, sums: Floats, rows_above: int, is_labelled: Callable[[], bool]) -> bool:
    """`last` and `sums` have an entry for each column of numbers."""
    gaps = np.where(sums != 0, abs(last / sums - 1), np.inf)
    if rows_above >= LEAST_ROWS_UNLABELLED and np.count_nonzero(gaps < 1e-12) >= 2:
        return True
    return rows_above >= 2 and bool((gaps < ROUNDING).any()) and is_labelled()
