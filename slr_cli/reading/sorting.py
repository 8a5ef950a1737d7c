"""Sorts a table's rows into data, blanks, notes and a total, so that each is used or accounted for."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from slr_cli.arrays import Bools, Floats, Ints, quietly
from slr_cli.errors import InputError
from slr_cli.parallel import WORKERS, ordered_map
from slr_cli.reading import totals
from slr_cli.reading.grid import Cells
from slr_cli.reading.labels import Groups, distinct_labels
from slr_cli.reading.numbers import NumberStyle
from slr_cli.reading.reader import Reader
from slr_cli.reading.values import DOUBTFUL, EMPTY, MISSING, ODD, TEXT, VALUE, Parsed

LONGEST_NOTE = 4  # blocks; rows without values that run on longer than this are not footnotes
NOTE_LINES_KEPT = 10


class Part(NamedTuple):
    """A block of rows. Blank rows, notes and totals are not counted; a counted row may still lack a value."""

    cells: Cells
    parsed: list[Parsed]  # the keys, then any weight
    counted: Bools
    groups: Ints | None


class _Block(NamedTuple):
    cells: Cells
    parsed: list[Parsed]
    labels: tuple[Ints, list[bytes]] | None
    is_present: Bools  # neither blank nor excluded
    is_data: Bools  # has a value in a key column
    is_missing: Bools  # has only marks such as NA there
    sums: Floats  # of each key column, and then how many values each has


@quietly
def _parse(reader: Reader, chunk: Any) -> _Block:
    cells = reader.split(chunk)
    parsed = reader.parse(cells)
    labels = distinct_labels(cells.columns(reader.table.labels)) if reader.table.labels else None
    keys = parsed[: len(reader.table.keys)]
    states = np.array([each.every_state() for each in keys], np.uint8).reshape(len(keys), len(cells.lines))
    is_present = is_data = reader.is_included(cells)
    is_missing = np.zeros_like(is_present)
    if not any(each.states is None for each in keys):
        worst = states.max(axis=0, initial=EMPTY)
        if len(empty := np.flatnonzero((states == EMPTY).all(axis=0))):
            is_present[empty[cells.is_blank(empty)]] = False
        has_value = (states == VALUE).any(axis=0) | (worst == DOUBTFUL) | (states == ODD).all(axis=0)
        is_data, is_missing = is_present & has_value, worst == MISSING
    known = [
        each.values if mask.all() else each.values[mask]
        for each, mask in zip(keys, is_present & (states == VALUE), strict=True)
    ]
    sums = np.array([[each.sum() for each in known], [len(each) for each in known]], float)
    if not reader.table.grid.copies_rows:
        cells.release()
    return _Block(cells, parsed, labels, is_present, is_data, is_missing, sums)


class RowSorter:
    def __init__(self, reader: Reader, is_lenient: bool = False) -> None:
        self.reader = reader
        self.is_lenient = is_lenient  # let unreadable cells through, to be counted
        self.groups = Groups(reader.options.na)
        self.note_lines: list[int] = []
        self.note_count = 0
        self.total_line: int | None = None
        self._has_begun = False
        self._has_gaps = bool(
            reader.options.exclude or reader.options.na
        )  # rows that a total would count are out of sight
        self._sums = np.zeros((2, len(reader.table.keys)))

    def _is_total(self, block: _Block, row: int) -> bool:
        reader, keys = self.reader, range(len(self.reader.table.keys))
        if reader.options.keep_total or not keys:
            return False
        last = np.array([block.parsed[at].values[row] for at in keys])
        origins = np.array([each.origin if isinstance(each, NumberStyle) else np.nan for each in reader.styles])[keys]
        sums, counts = self._sums - [np.nan_to_num(last), ~np.isnan(last)]

        def is_labelled() -> bool:
            return any(totals.is_total_label(column.cell(row)) for column in block.cells.all_columns())

        if totals.is_total(last + origins, sums + counts * origins, counts.max(), is_labelled):
            return True
        if self._has_gaps and not self.is_lenient and is_labelled():
            line = block.cells.lines[row]
            raise InputError(
                f"{reader.table.grid.line_word} {line} is labelled a total, but with rows left out its sums "
                f"cannot be checked; use --exclude {line}, or --keep-total"
            )
        return False

    def _refuse_faults(self, block: _Block, counted: Bools) -> None:
        """Raise the error of the first row that has one."""
        reader, cells, fault = self.reader, block.cells, block.cells.fault
        problems = []
        if fault and (broken := fault.rows & (reader.is_included(cells) if fault.is_certain else counted)).any():
            problems.append((int(broken.argmax()), fault.explain(int(broken.argmax()))))
        for at, parsed in enumerate([] if self.is_lenient else block.parsed):
            if parsed.states is not None and (invalid := counted & reader.is_unreadable(parsed)).any():
                problems.append((int(invalid.argmax()), reader.explain(cells, at, parsed, int(invalid.argmax()))))
        if problems:
            raise InputError(min(problems, key=lambda problem: problem[0])[1])

    def _settle(self, block: _Block, is_last: bool = False) -> Part:
        """Rows without values are notes if they come before the table's first data row or after its last."""
        cells, is_data, has_data = block.cells, block.is_data, bool(block.is_data.any())
        end = len(is_data) - int(is_data[::-1].argmax()) if is_last and has_data else len(is_data) * (not is_last)
        is_note = block.is_present & ~block.is_missing
        start = 0 if self._has_begun else int(is_data.argmax()) if has_data else len(is_data)
        is_note[start:end] = False
        self._has_begun |= has_data
        self.note_count += int(np.count_nonzero(is_note))
        self.note_lines += cells.lines[is_note][: NOTE_LINES_KEPT - len(self.note_lines)].tolist()
        counted = block.is_present & ~is_note
        if is_last and has_data and self._is_total(block, end - 1):
            self.total_line, counted[end - 1] = int(cells.lines[end - 1]), False
        self._refuse_faults(block, counted)
        return Part(cells, block.parsed, counted, self.groups.number(*block.labels, counted) if block.labels else None)

    def parts(self, workers: int = WORKERS) -> Iterator[Part]:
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
                self._has_gaps |= any((block.is_data & (each.every_state() >= TEXT)).any() for each in block.parsed)
        for block in held:
            yield self._settle(block, is_last=True)
