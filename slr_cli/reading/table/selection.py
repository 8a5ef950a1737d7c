"""The columns that a job wants, and where one table has them."""

from collections.abc import Mapping
from typing import NamedTuple

from slr_cli.conditions import Condition
from slr_cli.reading.formats.grid import Grid, Layout
from slr_cli.reading.table import names
from slr_cli.reading.table.names import Arithmetic
from slr_cli.reading.values.infer_style import Role
from slr_cli.reading.values.parse import Style


class Key(NamedTuple):
    """x or y. Values in the keys make a row data."""

    selectors: tuple[str, ...]  # none if slr is to choose
    role: Role


class ColumnSelection(NamedTuple):
    keys: tuple[Key, ...] = ()  # with none, every column of values is one
    labels: tuple[str, ...] = ()
    conditions: tuple[Condition, ...] = ()
    others: Mapping[str, str] = {}  # weights and errors, by what they are for
    others_are_optional: bool = False
    clock: str | None = None  # the times of day that go with the first key, if the table has them
    likes: Mapping[str, Style] = {}  # by loose name, the styles that the same columns have elsewhere
    has_local_seasons: bool = False  # so that the zones of the first key are needed
    has_local_calendar: bool = True  # if not, as in an early model, dates go by UTC and a month is its first day

    @property
    def key_selectors(self) -> list[str]:
        return [selector for key in self.keys for selector in key.selectors]

    @property
    def selectors(self) -> list[str]:
        """Those that the table must have."""
        others = () if self.others_are_optional else self.others.values()
        return [*self.key_selectors, *self.labels, *(each.subject for each in self.conditions), *others]


class Located(NamedTuple):
    """A column, or arithmetic on some."""

    positions: tuple[int, ...]
    arithmetic: Arithmetic | None = None
    may_be_empty: bool = False  # a pattern took it, though its first rows hold nothing


class LocatedCondition(NamedTuple):
    condition: Condition
    subject: Located
    is_text: bool


class FoundTable(NamedTuple):
    """A table, and the places of the chosen columns in it."""

    grid: Grid
    layout: Layout
    keys: list[list[Located]]
    labels: list[Located | LocatedCondition]
    conditions: list[LocatedCondition]
    others: dict[str, Located]
    clock: int | None  # times of day with no role, which may go with the dates of the first key
    row_size: float  # the characters in a usual row
    first_dates: list[list[str]]  # the first cells of each column of dates
    sheet_count: int = 0
    other_sheets: tuple[str, ...] = ()  # that would fit too

    def name(self, position: int) -> str:
        return self.layout.names[position] or f"column {position + 1 - self.layout.first_column}"

    def unit(self, position: int) -> str:
        """As a row of units gives it, if there is one."""
        unit = "".join(self.layout.units[position : position + 1]).strip(" -")
        return unit[1:-1] if unit[:1] + unit[-1:] in ("()", "[]") else unit

    def selector(self, position: int) -> str:
        """What picks this column in another file of the same kind."""
        first = self.layout.first_column
        return names.selector_for(position - first, self.layout.names[first:])
