"""Chooses, among an input's sheets or delimiters, the table that holds the wanted columns."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from slr_cli.errors import InputError
from slr_cli.options.read_options import ReadOptions
from slr_cli.reading import limits
from slr_cli.reading.formats.grid import Grid, Layout
from slr_cli.reading.table import header, names
from slr_cli.reading.table.header import Candidate
from slr_cli.reading.values.infer_style import Role
from slr_cli.reading.values.spelling import Kind, is_value, kind_of
from slr_cli.wording import listing, quoted


class ColumnSelection(NamedTuple):
    keys: tuple[str | None, ...] = ()  # x and y, whose values make a row data; None is for slr to choose
    roles: tuple[Role, ...] = ()
    labels: tuple[str, ...] = ()
    weight: str | None = None
    weight_is_optional: bool = False

    @property
    def selectors(self) -> list[str]:
        """Those that the table must have, the keys first."""
        weight = None if self.weight_is_optional else self.weight
        return [selector for selector in (*self.keys, *self.labels, weight) if selector is not None]


class FoundTable(NamedTuple):
    grid: Grid
    layout: Layout
    keys: list[int]
    labels: list[int]
    weight: int | None
    sheet_count: int = 0
    other_sheets: tuple[str, ...] = ()  # that would fit too

    def name(self, position: int) -> str:
        return self.layout.names[position] or f"column {self.selector(position)}"

    def selector(self, position: int) -> str:
        """What picks this column in another file of the same kind."""
        name = self.layout.names[position]
        is_plain = name and names.matching(name, self.layout.names) == [position]
        return name if is_plain else str(position + 1 - self.layout.first_column)


def _kinds(found: Candidate, position: int) -> list[Kind]:
    return [kind_of(row.cells[position]) for row in found.sample if position < len(row.cells)]


def value_columns(found: Candidate) -> list[int]:
    """The columns that hold mostly numbers or dates."""
    columns = []
    for at in range(found.shift, len(found.layout.names)):
        kinds = _kinds(found, at)
        if sum(kind >= Kind.NUMBER for kind in kinds) > kinds.count(Kind.TEXT):
            columns.append(at)
    return columns


def _position(selector: str, found: Candidate, holds_values: bool) -> int:
    positions = [at + found.shift for at in names.matching(selector, found.own_names)]
    if not positions:
        raise names.no_such_column(selector, found.own_names, found.grid.delimiter is not None)
    if len(positions) > 1:
        is_usable = is_value if holds_values else str.strip
        usable = [at for at in positions if any(is_usable("".join(row.cells[at : at + 1])) for row in found.sample)]
        if len(usable) > 1:
            places = " and ".join(str(at + 1 - found.shift) for at in usable)
            raise InputError(f"more than one column is named {quoted(selector)}; choose by position: {places}")
        positions = usable or positions
    return positions[0]


def _chosen_keys(given: list[int | None], taken: list[int], found: Candidate) -> list[int]:
    free = [at for at in value_columns(found) if at not in given and at not in taken]
    if len(free) > given.count(None) and found.layout.header and not found.layout.names[free[0]] and free[0] == 0:
        free = free[1:]  # an index, as pandas and R write it
    if len(free) != given.count(None):
        if not found.sample:
            raise InputError("there are no rows of numbers to fit; slr describe shows how the file is read")
        known = [found.layout.names[at] or str(at + 1 - found.shift) for at in value_columns(found)]
        raise InputError(f"choose the columns with --x and --y; those with numbers or dates are {listing(known)}")
    if len(free) == 2 and 2 * _kinds(found, free[1]).count(Kind.DATE) > len(found.sample):
        free.reverse()  # dates can only be x
    return [free.pop(0) if at is None else at for at in given]


def _resolve(found: Candidate, wanted: ColumnSelection) -> FoundTable:
    if len(found.layout.names) > limits.COLUMNS:
        raise InputError(f"the table has over {limits.COLUMNS:,} columns, the limit; cut it down to those you need")
    given = [None if key is None else _position(key, found, True) for key in wanted.keys]
    labels = [_position(label, found, False) for label in wanted.labels]
    weight = None
    if wanted.weight is not None and (not wanted.weight_is_optional or names.matching(wanted.weight, found.own_names)):
        weight = _position(wanted.weight, found, True)
    if not wanted.keys:
        keys = value_columns(found)
    elif None in given:
        keys = _chosen_keys(given, labels + ([] if weight is None else [weight]), found)
    else:
        keys = [at for at in given if at is not None]
    return FoundTable(found.grid, found.layout, keys, labels, weight)


def _best_by_names(grids: list[Grid], wanted: ColumnSelection, options: ReadOptions) -> Candidate | None:
    key_count = len(wanted.keys) - wanted.keys.count(None)
    best, best_rank = None, (False, False, False)
    for grid in grids:
        if found := header.by_names(grid, wanted.selectors, key_count, options):
            rank = bool(found.sample), found.is_regular, not found.layout.has_row_names
            if all(rank):
                return found
            if best is None or rank > best_rank:
                best, best_rank = found, rank
    return best


def _best_by_shape(grids: list[Grid], options: ReadOptions) -> Candidate | None:
    found = [each for grid in grids if (each := header.by_shape(grid, options))]
    return max(found, key=header.likelihood, default=None)


def _best(grids: list[Grid], wanted: ColumnSelection, options: ReadOptions) -> Candidate | None:
    """The best reading of one sheet or text."""
    positions = [names.as_position(selector) for selector in wanted.selectors]
    if grids[0].has_fixed_header:
        return _best_by_shape(grids, options)
    if None in positions:
        return _best_by_names(grids, wanted, options) or _best_by_shape(grids, options)
    shaped = _best_by_shape(grids, options)
    if shaped and max(filter(None, positions), default=0) > len(shaped.own_names):
        return _best_by_names(grids, wanted, options) or shaped
    return shaped


def _outcome(found: Candidate, wanted: ColumnSelection, names_sheet: bool) -> FoundTable | InputError:
    try:
        return _resolve(found, wanted)
    except InputError as error:
        hint = f" (on sheet {quoted(str(found.grid.sheet))}; --sheet picks another)" if names_sheet else ""
        return InputError(f"{error}{hint}")


def _tables(sheets: list[list[Grid]], wanted: ColumnSelection, options: ReadOptions) -> Iterator[FoundTable]:
    """The table of each sheet that fits. Failing any, the likeliest sheet's table or the reason it has none."""
    fallback: FoundTable | InputError | None = InputError("there is no data in it")
    fallback_rank = False, -1
    is_by_name = None not in wanted.keys and None in map(names.as_position, wanted.selectors)
    for found in filter(None, (_best(grids, wanted, options) for grids in sheets)):
        outcome = _outcome(found, wanted, len(sheets) > 1)
        has_columns = all(names.matching(selector, found.own_names) for selector in wanted.selectors)
        if isinstance(outcome, FoundTable) and (
            len(found.sample) > 1 or (is_by_name and found.grid.has_hidden_values())
        ):
            fallback = None
            yield outcome
        elif fallback and (has_columns, len(found.sample)) > fallback_rank:
            fallback, fallback_rank = outcome, (has_columns, len(found.sample))
            if isinstance(outcome, InputError) and has_columns and is_by_name and found.sample:
                break  # this is the sheet, and a later one must not stand in for it
    if isinstance(fallback, InputError):
        raise fallback
    if fallback:
        yield fallback


def find_table(grids: list[Grid], wanted: ColumnSelection, options: ReadOptions) -> FoundTable:
    is_workbook = not grids or grids[0].sheet is not None
    tables = _tables([[grid] for grid in grids] if is_workbook else [grids], wanted, options)
    table, others = next(tables), []
    with suppress(InputError):  # a later sheet that cannot be read is not in the way
        for other in tables:
            others.append(str(other.grid.sheet))
    return table._replace(sheet_count=len(grids) if is_workbook else 0, other_sheets=tuple(others))
