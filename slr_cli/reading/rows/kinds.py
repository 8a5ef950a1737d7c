"""What each row of a block is, as far as the row alone tells. Blocks go through this on any thread."""

from typing import Any, NamedTuple

import numpy as np

from slr_cli import arrow
from slr_cli.arrays import Bools, Floats, Ints, ignoring_float_errors
from slr_cli.reading.formats.grid import COMMENT_START, Cells
from slr_cli.reading.reader import Reader
from slr_cli.reading.terms import ChosenColumn, Labels
from slr_cli.reading.values import parse
from slr_cli.reading.values.parse import Parsed

# The kinds of row, by their cells in the key columns. Those from STRAY on are data.
(
    EXCLUDED,
    BLANK,
    SUMMARY,  # set later, when the rows above are known
    UNFILLED,  # the keys are empty, but other cells are not
    MISSING,  # marks such as NA
    COMMENT,
    WORDS,  # text, and no value
    HEADING,  # words, of which some are the header's and some are not
    STRAY,  # a value beside text
    PARTIAL,  # a value beside an empty or missing cell
    FULL,  # values in both
) = range(11)


class Totals(NamedTuple):
    """Of the values of each key column in some rows, as offsets from its origin."""

    sums: Floats
    counts: Floats
    lows: Floats
    highs: Floats

    @staticmethod
    def of(columns: list[Floats]) -> "Totals":
        """None of the values may be NaN."""
        return Totals(
            sums=np.array([values.sum() for values in columns]),
            counts=np.array([len(values) for values in columns], float),
            lows=np.array([values.min(initial=np.inf) for values in columns]),
            highs=np.array([values.max(initial=-np.inf) for values in columns]),
        )


class ScannedBlock(NamedTuple):
    cells: Cells
    columns: dict[ChosenColumn, Parsed]
    labels: dict[int, Labels]  # of the columns that are read as text
    kinds: Ints
    is_plain: bool  # every row is FULL, which spares the rules that go in order a look at each
    totals: Totals  # of the rows that are data
    excluded_lines: Ints  # that were not blank

    @property
    def lines(self) -> Ints:
        return self.cells.lines

    @property
    def is_data(self) -> Bools:
        return self.kinds >= STRAY


def _from_states(states: Ints) -> Ints:
    """`states` has a row for x and for y."""
    value_counts = ((states == parse.VALUE) | (states == parse.DOUBTFUL)).sum(axis=0, dtype=np.int16)
    has_text = ((states == parse.TEXT) | (states == parse.ODD)).any(axis=0)
    is_data = (value_counts > 0) | (states == parse.ODD).all(axis=0)
    conditions = {
        FULL: value_counts >= min(2, len(states)),
        STRAY: is_data & has_text,
        PARTIAL: is_data,
        WORDS: has_text,
        MISSING: (states == parse.MISSING).any(axis=0),
    }
    return np.select(list(conditions.values()), [*map(np.uint8, conditions)], np.uint8(UNFILLED))


def _state_of_side(columns: list[Parsed]) -> Ints:
    """Among several columns for x or y, one value is enough."""
    states = np.array([each.every_state() for each in columns], np.uint8)
    worst: Ints = states.max(axis=0)
    return worst if len(columns) == 1 else np.where(states.min(axis=0) == parse.VALUE, parse.VALUE, worst)


def names_repeated(reader: Reader, cells: Cells, rows: Ints) -> Ints:
    """For each of these rows, how many of its key cells are their column's name."""
    counts = np.zeros(len(rows), int)
    for key in reader.keys:
        counts += arrow.is_in(arrow.trim(arrow.take(cells.column(key.position).text, rows)), [key.name])
    return counts


def _tell_apart(reader: Reader, cells: Cells, kinds: Ints) -> None:
    """Finds the blank rows, comments and headings among those that are not data."""
    rows = np.flatnonzero(kinds < STRAY)
    kinds[rows[cells.is_blank(rows)]] = BLANK
    if len(rows := rows[kinds[rows] != BLANK]) and not reader.grid.has_fixed_header:
        kinds[rows[arrow.matches(cells.row_texts(rows), COMMENT_START)]] = COMMENT
    if len(rows := rows[kinds[rows] == WORDS]) and len(reader.sides) == 2:
        repeated = names_repeated(reader, cells, rows)
        kinds[rows[(repeated > 0) & (repeated < len(reader.keys))]] = HEADING


@ignoring_float_errors
def scan(reader: Reader, chunk: Any) -> ScannedBlock:
    cells = reader.split(chunk)
    columns = reader.parse(cells)
    keys = [columns[key] for key in reader.keys]
    kinds = np.full(len(cells.lines), FULL, np.uint8)
    has_every_value = bool(keys) and all(each.states is None for each in keys)
    if not has_every_value:
        sides = [_state_of_side([columns[key] for key in side]) for side in reader.key_sides if side]
        states = np.array(sides, np.uint8).reshape(len(sides), len(kinds))
        irregular = np.flatnonzero(states.any(axis=0))
        kinds[irregular] = _from_states(states[:, irregular])
        if not keys:
            kinds[cells.is_blank(np.arange(len(kinds)))] = BLANK
        elif (kinds < STRAY).any():
            _tell_apart(reader, cells, kinds)
    is_included, excluded_lines = reader.is_included(cells), np.zeros(0, int)
    is_plain = has_every_value and bool(is_included.all()) and cells.lines[0] >= reader.table.layout.data_line
    if not is_plain:
        excluded_lines = cells.lines[~is_included & (kinds != BLANK)]
        kinds[(cells.lines < reader.table.layout.data_line) & (kinds != BLANK)] = WORDS
        kinds[~is_included] = EXCLUDED
    is_data = None if is_plain else kinds >= STRAY
    totals = Totals.of([each.values if is_data is None else each.values[is_data & each.has_value] for each in keys])
    labels = reader.labels(cells)
    if not reader.grid.copies_rows:
        cells.release()
    return ScannedBlock(cells, columns, labels, kinds, is_plain, totals, excluded_lines)


class Refusal(NamedTuple):
    """Why the table cannot be read. Of several, the one with the first line is given."""

    line: int
    message: str
    about: tuple[int, ...] = ()  # if --where leaves all these lines out, it is void
