"""Recognises rows that sum up the others. Arrays have a row for each column of numbers, and NaN for no value."""

import re
from collections.abc import Callable

import numpy as np

from slr_cli.arrays import Floats, ignoring_float_errors

TOTAL = (
    r"(?i)\W*(?:(?:grand|sub|overall)[ -]?)?(?:totals?|totaal|totale|totalt|sum|summe|somme|suma|soma|summa|"
    r"gesamt\w*|insgesamt|zwischensumme|razem|итого|всего|合计|合計|总计|總計)\b.*|.*\b(?:sub)?total\W*"
)
MEAN = r"(?i)\W*(?:average|avg|mean|mittel(?:wert)?|durchschnitt|moyenne|media|média|promedio|среднее|平均)\b.*"
LEAST_ROWS_UNLABELLED = 5
ROUNDING = 0.005  # a labelled total may have been summed before its rows were rounded
CLOSING_ROWS = 8  # summaries are looked for among this many last rows

HasLabel = Callable[[int, str], bool]  # whether a row has a cell that matches a pattern


def is_label(cell: str, pattern: str) -> bool:
    return re.fullmatch(pattern, cell.strip()) is not None


def _gaps(values: Floats, expected: Floats) -> Floats:
    return np.where(expected != 0, abs(values / expected - 1), np.inf)


@ignoring_float_errors
def is_total(row: Floats, sums: Floats, other_rows: int, is_labelled: Callable[[], bool]) -> bool:
    gaps = _gaps(row, sums)
    is_sum, is_zero_sum = gaps < 1e-12, (row == 0) & (abs(sums) < 1e-9)
    if other_rows >= LEAST_ROWS_UNLABELLED and is_sum.any() and np.count_nonzero(is_sum | is_zero_sum) >= 2:
        return True
    return other_rows >= 2 and bool((gaps < ROUNDING).any()) and is_labelled()


@ignoring_float_errors
def closing_summary(last_rows: Floats, sums: Floats, counts: Floats, has_label: HasLabel) -> int | None:
    """The first of the table's closing rows that is a labelled total, subtotal or mean of rows above it."""
    from_here = np.nancumsum(last_rows[:, ::-1], axis=1)[:, ::-1]
    for row in range(max(last_rows.shape[1] - CLOSING_ROWS, 0), last_rows.shape[1]):
        values, above = last_rows[:, row], sums - from_here[:, row]
        count = counts - np.isfinite(last_rows[:, row:]).sum(axis=1)
        runs = from_here[:, : max(row - 1, 0)] - from_here[:, [row]]  # the sums of the 2, 3, … rows just above
        is_sum = (_gaps(values, above) < ROUNDING).any() or (_gaps(values[:, None], runs) < 1e-6).any()
        is_mean = (_gaps(values, above / count) < ROUNDING).any()
        if count.max() >= 2 and ((is_sum and has_label(row, TOTAL)) or (is_mean and has_label(row, MEAN))):
            return row
    return None
