"""Reads a table's rows in blocks, so that each is either used or accounted for."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from slr_cli.arrays import Bools, Floats, Ints, quietly
from slr_cli.errors import InputError, shown
from slr_cli.parallel import WORKERS, ordered_map
from slr_cli.progress import Progress
from slr_cli.reading import totals
from slr_cli.reading.dates import DateStyle
from slr_cli.reading.formats import grids_of
from slr_cli.reading.grid import Cells
from slr_cli.reading.labels import Groups, distinct_labels
from slr_cli.reading.lines import is_excluded
from slr_cli.reading.source import Source, on_disk
from slr_cli.reading.survey import Certainty, Role, assumed_style, survey
from slr_cli.reading.table import Table, Wanted, find_table
from slr_cli.reading.values import (
    DOUBTFUL,
    EMPTY,
    MISSING,
    ODD,
    TEXT,
    VALUE,
    Parsed,
    Style,
    complaint,
    read_values,
)
from slr_cli.request import ReadOptions

LONGEST_NOTE = 8  # blocks; rows without values that run on longer than this are not footnotes


class Part(NamedTuple):
    """A block of rows. Blank rows, notes and totals are not counted; a counted row may still lack a value."""

    cells: Cells
    values: list[Floats]  # the keys, then any weight
    states: list[Ints | None]
    counted: Bools | None  # None: all of them
    groups: Ints | None


class _Block(NamedTuple):
    cells: Cells
    parsed: list[Parsed]
    labels: tuple[Ints, list[bytes]] | None
    present: Bools | None  # neither blank nor excluded; None if every row is plain data
    is_data: Bools | None
    sums: Floats  # of the values in each key column
    counts: Ints


class Reader:
    def __init__(self, table: Table, roles: list[Role], options: ReadOptions, stack: ExitStack) -> None:
        self.table, self.options = table, options
        self.value_positions = table.keys + ([] if table.weight is None else [table.weight])
        self.positions = sorted({*self.value_positions, *table.labels}) or [0]
        self.is_lenient = False  # count unreadable cells instead of refusing them
        self.groups = Groups(options.na)
        self.note_lines: list[int] = []  # the first few
        self.note_count = 0
        self.total_line: int | None = None
        self._has_begun = False
        self._sums, self._counts = np.zeros(len(table.keys)), np.zeros(len(table.keys), int)
        self._has_gaps = bool(options.exclude)
        self.first_cells: Cells | None = None
        self._chunks = table.grid.chunks(table.layout, self.positions)
        self.styles = self._survey(roles + [Role(may_shift=False)] * (table.weight is not None), stack)

    def _split(self, chunk: Any) -> Cells:
        if isinstance(chunk, Cells):
            return chunk
        return self.table.grid.split(chunk, self.table.layout, self.positions)

    def _survey(self, roles: list[Role], stack: ExitStack) -> list[Style]:
        """Decide the styles from the first block, reading ahead only while one is still open."""
        assumed = assumed_style(self.table.grid.delimiter, self.options.decimal)
        decided: list[tuple[Style, Certainty]] = [(assumed, Certainty.NO_VALUES)] * len(roles)
        ahead = _ReadAhead(stack)
        for chunk in self._chunks:
            cells = self._split(chunk)
            if self.first_cells:
                ahead.keep(chunk)
            self.first_cells = self.first_cells or cells
            for at, (position, role) in enumerate(zip(self.value_positions, roles, strict=True)):
                if decided[at][1] in OPEN:
                    found = survey(cells, position, role, assumed, self.options)
                    if decided[at][1] == Certainty.NO_VALUES or found[1] == Certainty.PROVEN:
                        decided[at] = found
            if not any(certainty in OPEN for _, certainty in decided):
                break
        self._chunks = chain([self.first_cells] if self.first_cells else [], ahead.replay(), self._chunks)
        return [style for style, _ in decided]

    def cells(self) -> Iterator[Cells]:
        return map(self._split, self._chunks)

    def is_included(self, cells: Cells) -> Bools:
        return ~is_excluded(cells.lines, self.options.exclude)

    @quietly
    def _parse(self, chunk: Any) -> _Block:
        cells = self._split(chunk)
        columns = cells.columns(self.value_positions)
        parsed = [read_values(*pair, self.options.na) for pair in zip(columns, self.styles, strict=True)]
        labels = distinct_labels(cells.columns(self.table.labels)) if self.table.labels else None
        keys, rows = parsed[: len(self.table.keys)], len(cells.lines)
        present = is_data = None
        if self.options.exclude or cells.fault or not keys or any(each.states is not None for each in parsed):
            states = np.array([_states(each) for each in keys], np.uint8).reshape(len(keys), rows)
            present = self.is_included(cells)
            if (is_empty := (states == EMPTY).all(axis=0)).any():
                present &= ~(is_empty & cells.is_blank())
            is_data = present & (
                ((states == VALUE) | (states == DOUBTFUL)).any(axis=0) | (states == ODD).all(axis=0)
            )
        known = [
            each.values if present is None else each.values[present & ~np.isnan(each.values)] for each in keys
        ]
        sums, counts = np.array([each.sum() for each in known]), np.array([len(each) for each in known], int)
        return _Block(cells, parsed, labels, present, is_data, sums, counts)

    def _is_total(self, block: _Block, row: int) -> bool:
        keys = range(len(self.table.keys))
        last = np.array([block.parsed[at].values[row] for at in keys])
        origins = np.array(
            [np.nan if isinstance(self.styles[at], DateStyle) else self.styles[at].origin for at in keys]
        )
        above = self._counts - ~np.isnan(last)
        sums = self._sums - np.nan_to_num(last) + above * origins

        def is_labelled() -> bool:
            return any(totals.is_total_label(column.cell(row)) for column in block.cells.all_columns())

        if totals.is_total(last + origins, sums, above.max(), is_labelled):
            return True
        if self._has_gaps and not self.is_lenient and is_labelled():
            raise InputError(
                f"{self._place(block.cells, row)} is labelled a total, but with rows left out its sums cannot be "
                f"checked; use --exclude {block.cells.lines[row]}, or --keep-total"
            )
        return False

    def _place(self, cells: Cells, row: int) -> str:
        return f"{self.table.grid.line_word} {cells.lines[row]}"

    def _refuse_faults(self, block: _Block, counted: Bools) -> None:
        cells, fault = block.cells, block.cells.fault
        problems: list[tuple[int, Callable[[int], str]]] = []
        if (
            fault
            and (broken := fault.rows & (self.is_included(cells) if fault.is_certain else counted)).any()
        ):
            problems.append((int(broken.argmax()), fault.explain))
        least = DOUBTFUL if self.options.skip_invalid else TEXT
        for at, (_, states) in enumerate([] if self.is_lenient else block.parsed):
            if states is not None and (invalid := counted & (states >= least)).any():
                problems.append(
                    (
                        int(invalid.argmax()),
                        lambda row, at=at: self.explain(block.cells, block.parsed[at].states, at, row),
                    )
                )
        if problems:
            row, explain = min(problems, key=lambda problem: problem[0])
            raise InputError(explain(row))

    def explain(self, cells: Cells, states: Ints, at: int, row: int) -> str:
        """Why a cell of the value column `at` has no value, and the ways on."""
        position = self.value_positions[at]
        cell, is_doubtful = cells.columns([position])[0].cell(row), states[row] == DOUBTFUL
        ways_on = f"; use --na {shown(cell)} if it marks a missing value, --exclude {cells.lines[row]}, or --skip-invalid"
        place = f"{self._place(cells, row)}, column {shown(self.table.name(position))}"
        return f"{place}: {complaint(cell, self.styles[at], is_doubtful)}{'' if is_doubtful else ways_on}"

    def _settle(self, block: _Block, data_end: int | None = None, total_row: int | None = None) -> Part:
        """Sort a block's rows. Those before the table's first data row, or from `data_end` on, may be notes."""
        rows, counted = len(block.cells.lines), None
        if block.present is not None and block.is_data is not None:
            is_outside = np.zeros(rows, bool)
            if not self._has_begun:
                is_outside[: block.is_data.argmax() if block.is_data.any() else rows] = True
            is_outside[rows if data_end is None else data_end :] = True
            states = np.array([_states(each) for each in block.parsed[: len(self.table.keys)]]).reshape(
                -1, rows
            )
            is_marked_missing = (states <= MISSING).all(axis=0) & (states == MISSING).any(axis=0)
            is_note = block.present & is_outside & ~is_marked_missing
            self.note_count += int(is_note.sum())
            self.note_lines = [*self.note_lines, *block.cells.lines[is_note][:10].tolist()][:10]
            counted = block.present & ~is_note
        if total_row is not None:
            self.total_line = int(block.cells.lines[total_row])
            counted = (np.arange(rows) != total_row) & (True if counted is None else counted)
        if counted is not None:
            self._refuse_faults(block, counted)
        self._has_begun |= block.is_data is None or bool(block.is_data.any())
        groups = self.groups.number(*block.labels, counted) if block.labels else None
        return Part(
            block.cells,
            [each.values for each in block.parsed],
            [each.states for each in block.parsed],
            counted,
            groups,
        )

    def parts(self, workers: int = WORKERS) -> Iterator[Part]:
        """The last block with data is held back, since what ends it may be a total or a footnote."""
        held: list[_Block] = []
        for block in ordered_map(self._parse, self._chunks, workers):
            is_blank = block.present is not None and not block.present.any()
            if is_blank and not block.cells.fault and not self.table.grid.copies_rows:
                continue
            if block.is_data is None or block.is_data.any() or len(held) > LONGEST_NOTE:
                yield from map(self._settle, held)
                held = []
            held.append(block)
            self._sums, self._counts = self._sums + block.sums, self._counts + block.counts
            if self.options.skip_invalid and block.is_data is not None:
                self._has_gaps |= any((_states(each)[block.is_data] >= TEXT).any() for each in block.parsed)
        for block in held:
            data = (
                np.arange(len(block.cells.lines)) if block.is_data is None else np.flatnonzero(block.is_data)
            )
            last = int(data[-1]) if len(data) else -1
            is_total = (
                last >= 0
                and bool(self.table.keys)
                and not self.options.keep_total
                and self._is_total(block, last)
            )
            yield self._settle(block, last + 1, last if is_total else None)


OPEN = (Certainty.NO_VALUES, Certainty.TWO_WAYS)


def _states(parsed: Parsed) -> Ints:
    return np.zeros(len(parsed.values), np.uint8) if parsed.states is None else parsed.states


class _ReadAhead:
    """Chunks that were looked at early, kept in a temporary file until their turn."""

    def __init__(self, stack: ExitStack) -> None:
        self.stack, self.count = stack, 0

    def keep(self, chunk: Any) -> None:
        import pickle

        if not self.count:
            self.file = on_disk(iter(()), self.stack)
        pickle.dump(chunk, self.file)
        self.count += 1

    def replay(self) -> Iterator[Any]:
        import pickle

        if self.count:
            self.file.seek(0)
            yield from (pickle.load(self.file) for _ in range(self.count))


@contextmanager
def open_table(
    source: Source, wanted: Wanted, options: ReadOptions, progress: Progress, copies_rows: bool = False
) -> Iterator[Reader]:
    """With no keys wanted, every column of numbers or dates is one."""
    with source.open(progress) as content, ExitStack() as stack:
        table = find_table(grids_of(content, options), wanted, options)
        table.grid.copies_rows = copies_rows
        roles = list(wanted.roles) or [Role(may_be_dates=True)] * len(table.keys)
        yield Reader(table, roles, options, stack)
