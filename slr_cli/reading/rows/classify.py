"""Sorts a table's rows into data, blanks, notes and a total, so that each is used or accounted for."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from slr_cli.arrays import Bools, Floats, Ints, ignoring_float_errors
from slr_cli.errors import InputError
from slr_cli.parallel import WORKERS, ordered_map
from slr_cli.reading.formats.grid import Cells
from slr_cli.reading.reader import ChosenColumn, Reader
from slr_cli.reading.rows import totals
from slr_cli.reading.rows.groups import Groups, distinct_labels
from slr_cli.reading.values.numbers import NumberStyle
from slr_cli.reading.values.parse import DOUBTFUL, EMPTY, MISSING, ODD, TEXT, VALUE, Parsed

LONGEST_NOTE = 4  # blocks; rows without values that run on longer than this are not footnotes
NOTE_LINES_KEPT = 10


class ParsedBlock(NamedTuple):
    """A block of rows. Blank rows, notes and totals are not counted; a counted row may still lack a value."""

    cells: Cells
    columns: dict[ChosenColumn, Parsed]
    counted: Bools
    groups: Ints | None

    def values(self, column: ChosenColumn) -> Floats:
        return self.columns[column].values


class _Block(NamedTuple):
    cells: Cells
    parsed: dict[ChosenColumn, Parsed]
    labels: tuple[Ints, list[bytes]] | None
    is_present: Bools  # neither blank nor excluded
    is_data: Bools  # has a value in a key column
    is_missing: Bools  # has only marks such as NA there
    sums: Floats  # of each key column, and then how many values each has


@ignoring_float_errors
def _parse(reader: Reader, chunk: Any) -> _Block:
    cells = reader.split(chunk)
    parsed = reader.parse(cells)
    labels = distinct_labels(cells.columns(reader.table.labels)) if reader.table.labels else None
    keys = [parsed[column] for column in reader.keys]
    is_present = is_data = reader.is_included(cells)
    is_missing = np.zeros(len(is_present), bool)
    if not any(each.states is None for each in keys):
        states = np.array([each.states for each in keys], np.uint8).reshape(len(keys), len(cells.lines))
        worst = states.max(axis=0, initial=EMPTY)
        if len(empty := np.flatnonzero((states == EMPTY).all(axis=0))):
            is_present[empty[cells.is_blank(empty)]] = False
        has_value = (states == VALUE).any(axis=0) | (worst == DOUBTFUL) | (states == ODD).all(axis=0)
        is_data, is_missing = is_present & has_value, worst == MISSING
    is_whole = not reader.options.excluded_lines
    known = [
        values if is_whole and states is None else values[is_present & ~np.isnan(values)] for values, states in keys
    ]
    sums = np.array([[each.sum() for each in known], [len(each) for each in known]], float)
    if not reader.table.grid.copies_rows:
        cells.release()
    return _Block(cells, parsed, labels, is_present, is_data, is_missing, sums)


def _has_label(cells: Cells, row: int, pattern: str) -> bool:
    return any(totals.is_label(column.cell(row), pattern) for column in cells.all_columns())


class RowClassifier:
    def __init__(self, reader: Reader, is_lenient: bool = False) -> None:
        self.reader = reader
        self.is_lenient = is_lenient  # let unreadable cells through, to be counted
        self.groups = Groups(reader.options.na)
        self.note_lines: list[int] = []
        self.note_count = 0
        self.total_line: int | None = None
        self._first: tuple[Cells, int, Floats] | None = None  # the first data row, and its values
        self._has_gaps = bool(
            reader.options.excluded_lines or reader.options.na
        )  # rows that a total would count are out of sight
        styles = [column.style for column in reader.keys]
        self._sums = np.zeros((2, len(styles)))
        self._origins = np.array([each.origin if isinstance(each, NumberStyle) else np.nan for each in styles])

    def _true_values(self, block: _Block, rows: Ints) -> Floats:
        values = [
            block.parsed[key].values[rows] + origin for key, origin in zip(self.reader.keys, self._origins, strict=True)
        ]
        return np.array(values).reshape(len(values), len(rows))

    def _not_data(self, line: int, last_line: int, what: str) -> InputError:
        lines = f"{line}-{last_line}" if last_line > line else line
        word = self.reader.table.grid.line_word
        return InputError(f"{word} {line} is {what}; leave it out with --exclude {lines}, or fit it with --keep-total")

    def _ends_in_total(self, block: _Block) -> bool:
        """Whether the last data row is a total. A row that sums up others in any other place is an error."""
        cells, (sums, counts) = block.cells, self._sums
        sums, rows = sums + counts * self._origins, np.flatnonzero(block.is_data)

        def is_total(cells: Cells, row: int, values: Floats, needs_label: bool) -> bool:
            is_labelled = partial(_has_label, cells, row, totals.TOTAL)
            others = counts.max(initial=0) - 1
            return totals.is_total(values, sums - values, others, is_labelled) and (not needs_label or is_labelled())

        is_last = is_total(cells, rows[-1], self._true_values(block, rows[-1:])[:, 0], needs_label=False)
        # Without a cell that could hold a label, or without a fit to spoil, there is nothing more to find.
        has_text = cells.width > len(sums) or any(each.states is not None for each in block.parsed.values())
        if not has_text or self.is_lenient or len(sums) < 2:
            return is_last
        if self._first and not is_last and is_total(*self._first, needs_label=True):
            line = int(self._first[0].lines[self._first[1]])
            raise self._not_data(line, line, "the total of the rows below it")
        values, lines = self._true_values(block, rows), cells.lines[rows].tolist()
        found = totals.closing_summary(values, sums, counts, lambda at, label: _has_label(cells, rows[at], label))
        if found is not None and not (is_last and found == len(rows) - 1):
            raise self._not_data(lines[found], lines[-1], "a total or mean of rows above it, as others may be")
        if self._has_gaps and not is_last and _has_label(cells, rows[-1], totals.TOTAL):
            raise self._not_data(lines[-1], lines[-1], "labelled a total, which rows left out make impossible to check")
        return is_last

    def _refuse_faults(self, block: _Block, counted: Bools) -> None:
        """Raise the error of the first row that has one."""
        reader, cells, fault = self.reader, block.cells, block.cells.fault
        problems = []
        if fault and (broken := fault.rows & (reader.is_included(cells) if fault.is_certain else counted)).any():
            problems.append((int(broken.argmax()), fault.explain(int(broken.argmax()))))
        for column, parsed in [] if self.is_lenient else block.parsed.items():
            if parsed.states is not None and (invalid := counted & reader.is_unreadable(parsed)).any():
                problems.append((int(invalid.argmax()), reader.explain(cells, column, parsed, int(invalid.argmax()))))
        if problems:
            raise InputError(min(problems, key=lambda problem: problem[0])[1])

    def _settle(self, block: _Block, is_last: bool = False) -> ParsedBlock:
        """Rows without values are notes if they come before the table's first data row or after its last."""
        cells, is_data, has_data = block.cells, block.is_data, bool(block.is_data.any())
        end = len(is_data) - int(is_data[::-1].argmax()) if is_last and has_data else len(is_data) * (not is_last)
        is_note = block.is_present & ~block.is_missing
        start = 0 if self._first else int(is_data.argmax()) if has_data else len(is_data)
        is_note[start:end] = False
        if has_data and not self._first:
            self._first = cells, start, self._true_values(block, np.array([start]))[:, 0]
        self.note_count += int(np.count_nonzero(is_note))
        self.note_lines += cells.lines[is_note][: NOTE_LINES_KEPT - len(self.note_lines)].tolist()
        counted = block.is_present & ~is_note
        if is_last and has_data and not self.reader.options.keep_total and self._ends_in_total(block):
            self.total_line, counted[end - 1] = int(cells.lines[end - 1]), False
        self._refuse_faults(block, counted)
        return ParsedBlock(
            cells, block.parsed, counted, self.groups.number(*block.labels, counted) if block.labels else None
        )

    def blocks(self, workers: int = WORKERS) -> Iterator[ParsedBlock]:
        """The last block with data is held back, since what ends it may be a total or a footnote."""
        reader = self.reader
        held: list[_Block] = []
        for block in ordered_map(partial(_parse, reader), reader.chunks, workers):
            if not (block.is_present.any() or block.cells.fault or reader.table.grid.copies_rows):
                continue
            if block.is_data.any() or len(held) > LONGEST_NOTE:
                yield from map(self._settle, held)
                held = []
            held.append(block)
            self._sums += block.sums
            if reader.options.skip_invalid:
                self._has_gaps |= any(
                    (block.is_data & (each.every_state() >= TEXT)).any() for each in block.parsed.values()
                )
        for block in held:
            yield self._settle(block, is_last=True)
