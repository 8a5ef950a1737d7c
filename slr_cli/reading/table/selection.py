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
    """The columns that a job wants, by their selectors."""

    keys: tuple[str | None, ...] = ()  # x and y, whose values make a row data; None is for slr to choose
    roles: tuple[Role, ...] = ()
    labels: tuple[str, ...] = ()
    weight: str | None = None
    weight_is_optional: bool = False
    clock: str | None = None  # the times of day that go with the first key, if the table has them

    @property
    def selectors(self) -> list[str]:
        """Those that the table must have, the keys first."""
        weight = None if self.weight_is_optional else self.weight
        return [selector for selector in (*self.keys, *self.labels, weight) if selector is not None]


class FoundTable(NamedTuple):
    """A table, and the positions of the chosen columns in it."""

    grid: Grid
    layout: Layout
    keys: list[int]
    labels: list[int]
    weight: int | None
    clock: int | None  # times of day with no role, which may go with the dates of the first key
    row_size: float  # the characters in a usual row
    sheet_count: int = 0
    other_sheets: tuple[str, ...] = ()  # that would fit too

    def name(self, position: int) -> str:
        return self.layout.names[position] or f"column {position + 1 - self.layout.first_column}"

    def selector(self, position: int) -> str:
        """What picks this column in another file of the same kind."""
        first = self.layout.first_column
        return names.selector_for(position - first, self.layout.names[first:])


def _kinds(found: Candidate, position: int) -> list[Kind]:
    return [kind_of(row.cells[position]) for row in found.sample if position < len(row.cells)]


def _holds(found: Candidate, position: int, *wanted: Kind) -> bool:
    """Whether most of the column's filled cells are of these kinds."""
    kinds = [kind for kind in _kinds(found, position) if kind > Kind.MISSING]
    return 2 * sum(kind in wanted for kind in kinds) > len(kinds)


def value_columns(found: Candidate) -> list[int]:
    """The columns that hold mostly numbers, dates or times."""
    positions = range(found.layout.first_column, len(found.layout.names))
    return [at for at in positions if _holds(found, at, Kind.INFINITY, Kind.NUMBER, Kind.DATE, Kind.TIME)]


def _name_short(found: Candidate) -> InputError:
    width, line = len(found.layout.names), found.layout.first_line - 1
    return InputError(
        f"the header on {found.grid.line_word} {line} has {width - 1} names for {width} fields, so it is unclear which "
        "column has which; add the missing name, or choose columns by position, as in --x '$1' --y '$2'"
    )


def _position(selector: str, found: Candidate, holds_values: bool) -> int:
    first, own_names = found.layout.first_column, found.own_names
    positions = [at + first for at in names.matching(selector, own_names)]
    if not positions:
        if found.layout.lacks_a_name:
            raise _name_short(found)
        raise names.no_such_column(selector, own_names, found.grid.may_be_garbled)
    if names.is_ambiguous(selector, own_names):
        raise InputError(
            f"{selector} is one column's name and another's position; "
            f"write '`{selector}`' for the name or '${selector}' for the position"
        )
    if len(positions) > 1:
        is_usable = is_value if holds_values else str.strip
        usable = [at for at in positions if any(is_usable("".join(row.cells[at : at + 1])) for row in found.sample)]
        if len(usable) > 1:
            places = " and ".join(str(at + 1 - first) for at in usable)
            raise InputError(f"more than one column is named {quoted(selector)}; choose by position: {places}")
        positions = usable or positions
    return positions[0]


def _optional_position(selector: str | None, found: Candidate) -> int | None:
    return _position(selector, found, True) if selector and names.matching(selector, found.own_names) else None


def _chosen_keys(given: list[int | None], taken: list[int], found: Candidate) -> list[int]:
    """With the only columns of values that are left in the place of each None."""
    if found.layout.lacks_a_name:
        raise _name_short(found)
    needed, with_values = given.count(None), value_columns(found)
    free = [at for at in with_values if at not in given and at not in taken]
    if len(free) > needed and found.layout.header and free[0] == 0 and not found.layout.names[0]:
        free = free[1:]  # an index, as pandas and R write it
    if len(free) > needed:
        free = [at for at in free if not _holds(found, at, Kind.TIME)]
    if len(free) != needed:
        if not found.sample:
            raise InputError("there are no rows of numbers to fit; slr describe shows how the file is read")
        known = [found.layout.names[at] or str(at + 1 - found.layout.first_column) for at in with_values]
        raise InputError(f"choose the columns with --x and --y; those with numbers or dates are {listing(known)}")
    if needed == 2 and not _holds(found, free[0], Kind.DATE, Kind.TIME):
        is_x_second = _holds(found, free[1], Kind.DATE, Kind.TIME) or free[1] == found.grid.index_position
        free = free[::-1] if is_x_second else free
    return [free.pop(0) if at is None else at for at in given]


def _resolve(found: Candidate, wanted: ColumnSelection) -> FoundTable:
    limits.check_column_count(len(found.layout.names))
    given = [None if key is None else _position(key, found, True) for key in wanted.keys]
    labels = [_position(label, found, False) for label in wanted.labels]
    if wanted.weight is None or wanted.weight_is_optional:
        weight = _optional_position(wanted.weight, found)
    else:
        weight = _position(wanted.weight, found, True)
    taken = labels if weight is None else [*labels, weight]
    if not wanted.keys:
        keys = [at for at in value_columns(found) if at < limits.DESCRIBED_COLUMNS + found.layout.first_column]
    else:
        keys = _chosen_keys(given, taken, found) if None in given else [at for at in given if at is not None]
    clock = _optional_position(wanted.clock, found)
    if wanted.keys and clock is None and keys[0] + 1 not in keys + taken and _holds(found, keys[0] + 1, Kind.TIME):
        clock = keys[0] + 1
    sizes = [sum(map(len, row.cells)) + len(row.cells) for row in found.sample[:5]]
    return FoundTable(found.grid, found.layout, keys, labels, weight, clock, row_size=max(sizes, default=1))


def _best_by_names(grids: list[Grid], wanted: ColumnSelection, options: ReadOptions) -> Candidate | None:
    key_count = len(wanted.keys) - wanted.keys.count(None)
    best, best_rank = None, (False, False, False, False)
    for grid in grids:
        if found := header.by_names(grid, wanted.selectors, key_count, options):
            rank = bool(found.sample), found.is_regular, not found.layout.lacks_a_name, found.names_every_field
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
        has_rows = len(found.sample) > 1 or (is_by_name and found.grid.has_uncalculated_cells())
        if isinstance(outcome, FoundTable) and has_rows:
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
