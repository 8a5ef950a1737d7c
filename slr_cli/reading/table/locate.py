"""Finds the wanted columns in one table.

A selector is, in this order: a column, arithmetic on columns, and then a pattern for x or y or a condition for a group.
"""

import operator
import re
import time
from contextlib import suppress

from slr_cli.conditions import Condition, condition_in
from slr_cli.errors import InputError
from slr_cli.reading import limits
from slr_cli.reading.table import names
from slr_cli.reading.table.header import Candidate
from slr_cli.reading.table.names import arithmetic_in
from slr_cli.reading.table.selection import ColumnSelection, FoundTable, Key, Located, LocatedCondition
from slr_cli.reading.values.dates import LEAP_YEAR
from slr_cli.reading.values.spelling import Kind, is_value, kind_of
from slr_cli.wording import listing, quoted

ROW_NUMBER = "row()"
NUMBERS, TIMES = (Kind.INFINITY, Kind.NUMBER), (Kind.DATE, Kind.TIME)


def _cells(found: Candidate, position: int) -> list[str]:
    return [row.cells[position] for row in found.sample if position < len(row.cells)]


def _kind(cell: str, date_format: str | None) -> Kind:
    if (kind := kind_of(cell)) == Kind.TEXT and date_format and "%" in date_format:
        if "%y" not in date_format.lower():
            cell, date_format = f"{cell.strip()} {LEAP_YEAR}", f"{date_format} %Y"
        with suppress(ValueError, re.error):
            time.strptime(cell.strip(), date_format)
            return Kind.DATE
    return kind


def _holds(found: Candidate, position: int, *wanted: Kind) -> bool:
    """Whether most of the column's filled cells are of these kinds."""
    kinds = [kind for cell in _cells(found, position) if (kind := _kind(cell, found.date_format)) > Kind.MISSING]
    return 2 * sum(kind in wanted for kind in kinds) > len(kinds)


def _own_positions(found: Candidate) -> range:
    return range(found.layout.first_column, len(found.layout.names))


def _is_index(found: Candidate, position: int) -> bool:
    """Whether it is a first column without a name, as pandas and R write their index."""
    return position == 0 and found.layout.header is not None and not found.layout.names[0]


def _name_short(found: Candidate) -> InputError:
    width, line = len(found.layout.names), found.layout.first_line - 1
    return InputError(
        f"the header on {found.grid.line_word} {line} has {width - 1} names for {width} fields, so it is unclear which "
        "column has which; add the missing name, or choose columns by position, as in --x '$1' --y '$2'"
    )


def _position(selector: str, found: Candidate, holds_values: bool) -> int:
    first, own_names = found.layout.first_column, found.own_names
    positions = [at + first for at in names.matching(selector, own_names)]
    if names.is_ambiguous(selector, own_names):
        raise InputError(
            f"{selector} is one column's name and another's position; "
            f"write '`{selector}`' for the name or '${selector}' for the position"
        )
    if len(positions) > 1:
        usable = [at for at in positions if any(map(is_value if holds_values else str.strip, _cells(found, at)))]
        if len(usable) > 1:
            places = " and ".join(str(at + 1 - first) for at in usable)
            raise InputError(f"more than one column is named {quoted(selector)}; choose by position: {places}")
        positions = usable or positions
    return positions[0]


def _find(selector: str, found: Candidate, holds_values: bool = True) -> Located | None:
    if names.matching(selector, found.own_names):
        return Located((_position(selector, found, holds_values),))
    arithmetic = arithmetic_in(selector)
    if arithmetic and all(names.matching(each, found.own_names) for each in arithmetic.tree.selectors):
        return Located(tuple(_position(each, found, True) for each in arithmetic.tree.selectors), arithmetic)
    return None


def _locate(selector: str, found: Candidate, holds_values: bool = True) -> Located:
    if located := _find(selector, found, holds_values):
        return located
    if found.layout.lacks_a_name:
        raise _name_short(found)
    raise names.no_such_column(selector, found.own_names, found.grid.may_be_garbled)


def _locate_condition(condition: Condition, found: Candidate) -> LocatedCondition:
    if not condition.is_equality and (rest := condition_in(condition.value)) and is_value(condition.subject):
        raise InputError(f"a range needs two conditions on {quoted(rest.subject)}, each in its own --where")
    subject = _locate(condition.subject, found, holds_values=False)
    if not (condition.is_equality or is_value(condition.value)) and names.matching(condition.value, found.own_names):
        difference = f"{condition.subject}-{condition.value}"
        raise InputError(f"a condition ends in a value; for two columns, compare {quoted(difference)} with 0")
    if subject.arithmetic:
        return LocatedCondition(condition, subject, is_text=False)
    [position], are_values = subject.positions, all(map(is_value, condition.alternatives))
    if (
        not (condition.is_equality or are_values)
        and _holds(found, position, Kind.TEXT)
        and not re.search(r"\d", condition.value)
    ):
        raise InputError(f"{quoted(condition.subject)} holds text, which can only be compared with == or !=")
    kinds = TIMES if condition.is_quoted else (*NUMBERS, *TIMES)
    is_text = condition.is_equality and not (are_values and _holds(found, position, *kinds))
    return LocatedCondition(condition, subject, is_text)


def _locate_label(selector: str, found: Candidate) -> Located | LocatedCondition:
    if not _find(selector, found, holds_values=False) and (condition := condition_in(selector)):
        return _locate_condition(condition, found)
    return _locate(selector, found, holds_values=False)


def _has_numbers(found: Candidate, position: int) -> bool:
    """Whether numbers outnumber its distinct texts: a text that repeats is more likely a mark, such as ND."""
    cells = _cells(found, position)
    kinds = [*map(kind_of, cells)]
    others = {cell for cell, kind in zip(cells, kinds, strict=True) if kind > Kind.MISSING and kind not in NUMBERS}
    return sum(kind in NUMBERS for kind in kinds) > len(others)


def _matches(pattern: str, found: Candidate, taken: set[int]) -> list[Located]:
    """The columns of numbers with no other role."""
    named = [at for at in _own_positions(found) if names.fits_pattern(found.layout.names[at], pattern)]
    free = [at for at in named if at not in taken and not _is_index(found, at)]
    empty = {
        at for at in free if found.layout.names[at] and max(map(kind_of, _cells(found, at)), default=0) <= Kind.MISSING
    }
    matches = [Located((at,), may_be_empty=at in empty) for at in free if at in empty or _has_numbers(found, at)]
    if not matches and named:
        raise InputError(f"{quoted(pattern)} matches no column of numbers that is not in use; slr describe shows them")
    return matches or [_locate(pattern, found)]


def _by_default(is_given: list[bool], taken: set[int], found: Candidate) -> list[Located]:
    """For each key that was not given: the only columns of values that are left, or else the rows' numbers as x."""
    if found.layout.lacks_a_name:
        raise _name_short(found)
    needed, with_values = (
        is_given.count(False),
        [at for at in _own_positions(found) if _holds(found, at, *NUMBERS, *TIMES)],
    )
    free = [at for at in with_values if at not in taken]
    if len(free) > needed:
        free = [at for at in free if not _is_index(found, at)]
    if len(free) > needed:
        free = [at for at in free if not _holds(found, at, Kind.TIME)]
    if (
        len(free) == needed - 1
        and not is_given[0]
        and not any(_holds(found, at, *TIMES) for at in free)
        and found.sample
    ):
        return [_locate(ROW_NUMBER, found), *(Located((at,)) for at in free)]
    if len(free) != needed:
        if not (found.sample and with_values):
            raise InputError("there are no rows of numbers to fit; slr describe shows how the file is read")
        known = listing([found.layout.names[at] or str(at + 1 - found.layout.first_column) for at in with_values])
        flags = (
            "the column with --x, or try each in turn with --x '*'"
            if is_given == [False, True]
            else "the columns with --x and --y"
        )
        raise InputError(f"choose {flags}; those with numbers or dates are {known}")
    if needed == 2 and not _holds(found, free[0], *TIMES):
        is_x_second = _holds(found, free[1], *TIMES) or free[1] == found.grid.index_position
        free = free[::-1] if is_x_second else free
    return [Located((at,)) for at in free]


def _locate_keys(keys: tuple[Key, ...], taken: set[int], found: Candidate) -> list[list[Located]]:
    """Adds their positions to those taken."""
    named = {each: _find(each, found) for key in keys for each in key.selectors}
    taken.update(at for located in named.values() if located for at in located.positions)

    def located(selector: str) -> list[Located]:
        is_pattern = names.is_pattern(selector) and not named[selector]
        return _matches(selector, found, taken) if is_pattern else [_locate(selector, found)]

    given = [list(dict.fromkeys(each for selector in key.selectors for each in located(selector))) for key in keys]
    taken.update(at for key in given for each in key if not each.may_be_empty for at in each.positions)
    chosen = [] if all(given) else _by_default([*map(bool, given)], taken, found)
    taken.update(at for each in chosen for at in each.positions)
    return [key or [chosen.pop(0)] for key in given]


def select(found: Candidate, wanted: ColumnSelection) -> FoundTable:
    limits.check_column_count(len(found.layout.names))
    labels = [_locate_label(label, found) for label in wanted.labels]
    conditions = [_locate_condition(condition, found) for condition in wanted.conditions]
    present = {use: each for use, each in wanted.others.items() if not wanted.others_are_optional or _find(each, found)}
    others = {use: _locate(selector, found) for use, selector in present.items()}
    # A column that is only computed with, or held to a range, may still be x or y.
    pinned = [each.subject for each in conditions if each.condition.compare is operator.eq]
    pinned = [each for each in pinned if each.positions and not _holds(found, each.positions[0], Kind.DATE)]
    in_use = [each for each in (*labels, *others.values(), *pinned) if isinstance(each, Located)]
    taken = {each.positions[0] for each in in_use if not each.arithmetic}
    if wanted.keys:
        keys = _locate_keys(wanted.keys, taken, found)
    else:
        described = _own_positions(found)[: limits.DESCRIBED_COLUMNS]
        keys = [[Located((at,))] for at in described if _holds(found, at, *NUMBERS, *TIMES)]
    clock = None
    if wanted.clock and (remembered := _find(wanted.clock, found)):
        [clock] = remembered.positions
    elif wanted.keys and not (x := keys[0][0]).arithmetic and (beside := x.positions[0] + 1) not in taken:
        clock = beside if _holds(found, beside, Kind.TIME) else None
    dated = [at for row in found.sample[:1] for at, cell in enumerate(row.cells) if kind_of(cell) == Kind.DATE]
    return FoundTable(
        grid=found.grid,
        layout=found.layout,
        keys=keys,
        labels=labels,
        conditions=conditions,
        others=others,
        clock=clock,
        row_size=max((sum(map(len, row.cells)) + len(row.cells) for row in found.sample[:5]), default=1),
        first_dates=[_cells(found, at) for at in dated],
    )
