"""Chooses, among an input's sheets or delimiters, the table that holds the wanted columns."""

from collections.abc import Iterator
from contextlib import suppress

from slr_cli.errors import InputError
from slr_cli.options.read_options import ReadOptions
from slr_cli.reading.formats.grid import Grid
from slr_cli.reading.table import header, names
from slr_cli.reading.table.header import Candidate
from slr_cli.reading.table.locate import select
from slr_cli.reading.table.selection import ColumnSelection, FoundTable
from slr_cli.wording import quoted


def _best_by_names(grids: list[Grid], wanted: ColumnSelection, options: ReadOptions) -> Candidate | None:
    best, best_rank = None, (False, False, False, False)
    for grid in grids:
        if found := header.by_names(grid, wanted.selectors, len(wanted.key_selectors), options):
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
    if any(map(names.has_names, wanted.selectors)):
        return _best_by_names(grids, wanted, options) or _best_by_shape(grids, options)
    shaped = _best_by_shape(grids, options)
    if shaped and max(filter(None, positions), default=0) > len(shaped.own_names):
        return _best_by_names(grids, wanted, options) or shaped
    return shaped


def _outcome(found: Candidate, wanted: ColumnSelection, names_sheet: bool) -> FoundTable | InputError:
    try:
        return select(found, wanted)
    except InputError as error:
        hint = f" (on sheet {quoted(str(found.grid.sheet))}; --sheet picks another)" if names_sheet else ""
        return InputError(f"{error}{hint}")


def _tables(sheets: list[list[Grid]], wanted: ColumnSelection, options: ReadOptions) -> Iterator[FoundTable]:
    """The table of each sheet that fits. Failing any, the likeliest sheet's table or the reason it has none."""
    fallback: FoundTable | InputError | None = InputError("there is no data in it")
    fallback_rank = False, -1
    is_by_name = all(key.selectors for key in wanted.keys) and any(map(names.has_names, wanted.selectors))
    for found in filter(None, (_best(grids, wanted, options) for grids in sheets)):
        outcome = _outcome(found._replace(date_format=options.date_format), wanted, len(sheets) > 1)
        has_columns = all(names.columns_of(selector, found.own_names) is not None for selector in wanted.selectors)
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
