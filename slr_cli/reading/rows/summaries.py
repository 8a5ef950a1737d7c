"""Finds the rows that sum up others: totals, subtotals and means.

A row is a summary if it is labelled as one and its values are the sum or mean of the rows above, or if it is a
workbook's formulas over their own columns. Where that is in doubt, the table is refused.
"""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from slr_cli import arrow
from slr_cli.arrays import Bools, Floats, Ints
from slr_cli.reading.reader import Reader
from slr_cli.reading.rows.kinds import EXCLUDED, PARTIAL, STRAY, SUMMARY, Refusal, ScannedBlock, Totals
from slr_cli.reading.values.numbers import NumberStyle
from slr_cli.wording import line_spans, quoted

TOTAL, MEAN, STATISTIC = "total", "mean", "statistic"
WORDS = {
    TOTAL: "totals?|totaal|totale|totalt|sum|summe|somme|suma|soma|summa|gesamt[a-z]*|insgesamt|zwischensumme|razem|"
    "итого|всего|合计|合計|总计|總計",
    MEAN: "average|avg|mean|mittel|mittelwert|durchschnitt|moyenne|media|média|promedio|среднее|平均",
    STATISTIC: "sd|sem|cv|rsd|st[a-z]*[. ]*(?:dev|err)[a-z]*|variance|median|min|minimum|max|maximum|range|count|"
    "last year|change|difference|slope|intercept|r[2²]",
}
PREFIX = "(?:(?:grand|sub|overall)[ -]?)?"
LABELS = {
    TOTAL: rf"\W*{PREFIX}(?:{WORDS[TOTAL]})\b.*|.*\b(?:sub)?total\W*",
    MEAN: rf"\W*(?:{WORDS[MEAN]})\b.*|.*\b(?:average|mean)\W*",
    STATISTIC: rf"\W*(?:{WORDS[STATISTIC]})\W*",
}
ROUNDING = 0.005  # a total may have been summed before its rows were rounded
EXACT = 1e-9
LEAST_ROWS_UNLABELLED = 5
OPENING_ROWS, CLOSING_ROWS = 2_000, 50  # labels are always looked for among this many first and last rows of data
RECENT_ROWS = 400  # a subtotal that follows no other may sum up to this many rows
MOST_BOUNDARIES = 400
FEW = 3  # more rows than this under one kind of label, none a summary, are a category of the data
MOST_ORDINARY = 1_000  # after this many, labels are no longer looked for


class _Label(NamedTuple):
    kind: str
    text: str


class _Point(NamedTuple):
    """The sums and counts of each column's values, from the top to some row."""

    sums: Floats
    counts: Floats


class _OpenTotal(NamedTuple):
    """A row labelled a total that is none of the rows above it, and so may be one of those below."""

    line: int
    values: Floats
    after: _Point


def _is_near(values: Floats, expected: Floats, tolerance: Floats | float) -> Bools:
    is_near: Bools = (abs(values - expected) <= tolerance * abs(expected)) & (expected != 0)
    return is_near


def _may_hold_label(separator: str) -> str:
    """A pattern for Arrow that passes over most rows without a label, so that few are looked at one by one."""
    edge, words = rf"\x{ord(separator):02x}", "|".join(WORDS.values())
    return rf"(?i)(?:^|{edge})\W*{PREFIX}(?:{words})(?:[^a-z]|$)|(?:total|average|mean)\W*(?:{edge}|$)"


def _label_of(text: str, separator: str) -> _Label | None:
    cells = [cell.strip(' "').casefold() for cell in text.split(separator)]
    found = (_Label(kind, cell) for kind, pattern in LABELS.items() for cell in cells if re.fullmatch(pattern, cell))
    return next(found, None)


class Summaries:
    """Takes the blocks in order, and marks their summary rows."""

    def __init__(self, reader: Reader) -> None:
        self.reader, keys = reader, reader.keys
        self.refusals: list[Refusal] = []
        self.labelled_lines: list[int] = []
        # Dates have no sums, so their values count as NaN.
        self._origins = np.array([key.style.origin if isinstance(key.style, NumberStyle) else np.nan for key in keys])
        self._top = self._here = _Point(np.zeros(len(keys)), np.zeros(len(keys)))
        self._lows, self._highs = np.full(len(keys), np.inf), np.full(len(keys), -np.inf)
        self._boundaries = [self._top]  # where each summary stood
        self._recent = np.zeros((len(keys), 0))  # the latest rows' values
        self._last_line = 0  # of the data
        self._has_gaps = False  # rows or values that a total would count are out of sight
        self._follows_summary = False
        self._statistics: list[tuple[int, Floats]] = []  # such rows just above, not yet in the sums
        self._statistics_stand_apart = False  # a blank row or a heading comes before them
        self._summary_kinds: set[str] = set()
        self._ordinary: dict[_Label, list[int]] = {}  # the lines of labelled rows that are data
        self._ordinary_counts: Counter[str] = Counter()
        self._unchecked: list[tuple[int, str]] = []
        self._open_totals: list[_OpenTotal] = []  # the first, and the latest
        self._leading_totals: list[int] = []

    def _refuse(self, lines: list[int], what: str) -> None:
        ways_on = f"leave it out with --exclude {line_spans(lines[:100], ',')}, or fit it with --keep-total"
        # It ranks by where it came to light, since an error before that may stop the reading first.
        found_at = max(lines[0], self._last_line)
        self.refusals.append(
            Refusal(found_at, f"{self.reader.grid.line_word} {lines[0]} is {what}; {ways_on}", tuple(lines))
        )

    def _add_totals(self, totals: Totals) -> None:
        sums = totals.sums + totals.counts * self._origins
        self._here = _Point(self._here.sums + sums, self._here.counts + totals.counts)
        self._lows, self._highs = np.fmin(self._lows, totals.lows), np.fmax(self._highs, totals.highs)

    def _add_values(self, values: Floats, totals: Totals | None = None) -> None:
        """Rows of data, as offsets from the origins. If there are `totals`, the last rows are enough."""
        if not values.shape[1]:
            return
        self._follows_summary = False
        if self._statistics and not np.isnan(values).any(axis=0).all():  # a whole row shows that they were data
            waiting, self._statistics = self._statistics, []
            self._add_values(np.array([row for _, row in waiting]).T)
        self._add_totals(totals or Totals.of([column[~np.isnan(column)] for column in values]))
        self._recent = np.hstack([self._recent, values[:, -RECENT_ROWS:]])[:, -RECENT_ROWS:]

    def _values(self, block: ScannedBlock, rows: slice | Ints) -> Floats:
        columns = [block.columns[key].values[rows] for key in self.reader.keys]
        return np.array(columns).reshape(len(columns), -1)

    def _add_rows(self, block: ScannedBlock, start: int, stop: int) -> None:
        options, is_whole = self.reader.options, stop - start == len(block.lines)
        if is_whole and block.is_plain:
            rows = np.arange(max(stop - RECENT_ROWS, 0), stop)
        else:
            kinds = block.kinds[start:stop]
            rows = start + np.flatnonzero(kinds >= STRAY)
            is_gap = (kinds == EXCLUDED) | (kinds == STRAY) | ((kinds == PARTIAL) & bool(options.na))
            self._has_gaps |= bool(is_gap.any())
        if len(rows):
            self._add_values(
                self._values(block, rows[-RECENT_ROWS:] if is_whole else rows), block.totals if is_whole else None
            )
            self._last_line = int(block.lines[rows[-1]])

    def _spans(self) -> _Point:
        """The sums and counts back to each summary and to the top, a row for each."""
        starts = np.array(self._boundaries)
        return _Point(self._here.sums - starts[:, 0], self._here.counts - starts[:, 1])

    def _sums_up(self, values: Floats, kind: str) -> tuple[bool, bool]:
        """Whether the values are near the sum or mean of rows above in one column, and whether exactly in all."""
        sums, counts = self._spans()
        has_value = ~np.isnan(values)
        if kind == MEAN:
            # Years, say, all lie within 0.5% of their mean, so the spread limits the tolerance too.
            expected = np.where(counts >= 2, sums / counts, np.nan)
            tolerance = np.minimum(ROUNDING, 0.02 * (self._highs - self._lows) / abs(expected))
            is_near = _is_near(values, expected, tolerance)
        else:
            runs = np.nancumsum((self._recent + self._origins[:, np.newaxis])[:, ::-1], axis=1).T[1:]
            expected = np.vstack([sums, runs])
            is_near = _is_near(values, np.where(counts >= 2, sums, np.nan), ROUNDING)
        is_equal = _is_near(values, expected, EXACT)
        is_exact = bool((is_equal.any(axis=1) & (is_equal | (values == expected) | ~has_value).all(axis=1)).any())
        return bool(is_near.any()) or (is_exact and (has_value.sum() > 1 or len(self._boundaries) > 1)), is_exact

    def _mark(self, block: ScannedBlock, row: int, kind: str) -> None:
        if self._statistics:
            self._refuse([line for line, _ in self._statistics], "a statistic of the rows above it")
        block.kinds[row], self._follows_summary = SUMMARY, True
        self._summary_kinds.add(kind)
        self._boundaries = [self._top, *self._boundaries[1:][-MOST_BOUNDARIES:], self._here]

    def _is_total_of_rows_since(self, total: _OpenTotal, tolerance: float) -> bool:
        below = np.where(self._here.counts - total.after.counts >= 2, self._here.sums - total.after.sums, np.nan)
        return bool(_is_near(total.values, below, tolerance).any())

    def _keep_as_data(self, line: int, offsets: Floats, label: _Label) -> None:
        if self._has_gaps:
            self._unchecked.append((line, label.kind))
        if label.kind == TOTAL and self._open_totals and self._is_total_of_rows_since(self._open_totals[-1], ROUNDING):
            self._leading_totals.append(self._open_totals[-1].line)
        self._ordinary.setdefault(label, []).append(line)
        self._ordinary_counts[label.kind] += 1
        self._add_values(offsets[:, np.newaxis])
        self._last_line = line
        if label.kind == TOTAL:
            self._open_totals[1:] = [_OpenTotal(line, offsets + self._origins, self._here)]

    def _judge(self, block: ScannedBlock, row: int, label: _Label) -> None:
        line, offsets = int(block.lines[row]), self._values(block, slice(row, row + 1))[:, 0]
        if label.kind == STATISTIC:
            if self._follows_summary:
                self._refuse([line], "a statistic of the rows above it")
            if block.kinds[row] == STRAY:
                return  # a note, or else an unreadable cell
            if not self._statistics:
                self._statistics_stand_apart = line > self._last_line + 1
            self._statistics.append((line, offsets))
            self._last_line = line
            return
        is_near, is_exact = self._sums_up(offsets + self._origins, label.kind)
        labelled = f"labelled {quoted(label.text)} as a summary is, but is not the {label.kind} of the rows above it"
        if is_near and label not in self._ordinary:
            self._mark(block, row, label.kind)
        elif is_exact and label.kind == TOTAL and len(self._ordinary.get(label, ())) in range(1, FEW + 1):
            self._refuse(self._ordinary[label], labelled)
        elif label.kind in self._summary_kinds and not is_near:
            self._refuse([line], labelled)
        else:
            self._keep_as_data(line, offsets, label)

    def _may_hold_summary(self, block: ScannedBlock, is_near_end: bool) -> bool:
        """Looking for labels in every row would slow a large file, so it is done only where they can be."""
        if sum(self._ordinary_counts.values()) > MOST_ORDINARY and not self._summary_kinds:
            return False
        if block.cells.aggregates or (not block.is_plain and (block.kinds == STRAY).any()):
            return True
        if block.cells.width == len(self.reader.keys) and block.is_plain:
            return False
        if self._summary_kinds:
            return True
        opening_count = max(OPENING_ROWS - int(self._here.counts.max(initial=0)), 0)
        if opening_count or is_near_end:
            rows = np.flatnonzero(block.is_data)
            rows = np.append(rows[:opening_count], rows[opening_count:][-CLOSING_ROWS:] if is_near_end else rows[:0])
            if len(rows) and block.cells.words_match(_may_hold_label(block.cells.separator), rows).any():
                return True
        # A total of so many rows dwarfs each of them.
        reach = self._highs - self._lows
        return bool(((block.totals.highs > self._highs + reach) | (block.totals.lows < self._lows - reach)).any())

    def _labels(self, block: ScannedBlock) -> dict[int, _Label]:
        cells = block.cells
        rows = np.flatnonzero(block.is_data)
        rows = rows[cells.words_match(_may_hold_label(cells.separator), rows)]
        texts = arrow.to_bytes(cells.row_texts(rows)) if len(rows) else []
        labels = (_label_of(text.decode(errors="replace"), cells.separator) for text in texts)
        return {row: label for row, label in zip(rows.tolist(), labels, strict=True) if label}

    def _formula_rows(self, block: ScannedBlock) -> set[int]:
        """Those in which every key that has a value has it from a formula over its own column."""
        rows = {row for rows in block.cells.aggregates.values() for row in rows if block.is_data[row]}
        for key in self.reader.keys:
            with_formula, has_value = set(block.cells.aggregates.get(key.position, ())), block.columns[key].has_value
            rows = {row for row in rows if row in with_formula or not has_value[row]}
        return rows

    def take(self, block: ScannedBlock, is_near_end: bool) -> ScannedBlock:
        labels, formula_rows, start = {}, set(), 0
        if self._may_hold_summary(block, is_near_end):
            labels, formula_rows = self._labels(block), self._formula_rows(block)
        self.labelled_lines += block.lines[list(labels)].tolist()
        for row in sorted({*labels, *formula_rows}):
            self._add_rows(block, start, row)
            if row in formula_rows:
                self._mark(block, row, "formula")
            else:
                self._judge(block, row, labels[row])
            start = row + 1
        self._add_rows(block, start, len(block.lines))
        return block._replace(is_plain=False) if labels or formula_rows else block

    def _ends_in_bare_total(self) -> bool:
        if self._follows_summary or self._statistics or not self._recent.size:
            return False
        last = self._recent[:, -1] + self._origins
        sums, counts = self._spans()
        if not (is_sum := _is_near(last, sums - last, 1e-12)).any():
            return False
        is_zero_sum = (last == 0) & (abs(sums) < 1e-9)
        are_enough = counts.max(axis=1) > LEAST_ROWS_UNLABELLED
        return bool((are_enough & is_sum.any(axis=1) & (is_sum | is_zero_sum).all(axis=1)).any())

    def finish(self) -> None:
        """Refuses what only the end of the table shows."""
        leading = [total.line for total in self._open_totals if self._is_total_of_rows_since(total, ROUNDING)]
        leading = sorted({*self._leading_totals, *leading})
        unchecked = [line for line, kind in self._unchecked if self._ordinary_counts[kind] <= FEW]
        starts_with_total = bool(self._open_totals) and self._open_totals[0].after.counts.max() == 1
        if 2 * len(leading) >= self._ordinary_counts[TOTAL] > 0 or (leading and starts_with_total):
            self._refuse(leading, "the total of the rows below it")
        elif unchecked or (starts_with_total and self._has_gaps and self._ordinary_counts[TOTAL] <= FEW):
            lines = unchecked or [self._open_totals[0].line]
            self._refuse(lines, "labelled a total or mean, which rows left out make impossible to check")
        elif self._statistics and self._statistics_stand_apart:
            self._refuse([line for line, _ in self._statistics], "a statistic of the rows above it")
        elif len(self.reader.keys) > 1 and self._ends_in_bare_total():
            self._refuse([self._last_line], "the sum of the rows above it, so it may be a total")
