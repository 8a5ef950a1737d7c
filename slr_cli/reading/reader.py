"""An open table: its chosen terms with their styles, and its rows in chunks that can be parsed on any thread."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from slr_cli import arrow
from slr_cli.arrays import Bools
from slr_cli.errors import InputError
from slr_cli.instants import DAY
from slr_cli.options.read_options import ReadOptions
from slr_cli.progress import Progress
from slr_cli.reading import limits
from slr_cli.reading.formats.grid import Cells
from slr_cli.reading.formats.lines import is_excluded
from slr_cli.reading.formats.source import Source
from slr_cli.reading.lookahead import Lookahead
from slr_cli.reading.styles import Styles, Use, mark_of_table
from slr_cli.reading.table.search import find_table
from slr_cli.reading.table.selection import ColumnSelection, FoundTable, Located, LocatedCondition
from slr_cli.reading.terms import (
    ChosenColumn,
    Computed,
    Grouping,
    Inputs,
    Labels,
    Limit,
    Term,
    Test,
    TextColumn,
    TextTest,
    ValueTest,
    counts_rows,
    term_of,
)
from slr_cli.reading.values.dates import DateStyle
from slr_cli.reading.values.infer_style import Role
from slr_cli.reading.values.literals import Literals
from slr_cli.reading.values.numbers import NumberStyle
from slr_cli.reading.values.parse import DOUBTFUL, TEXT, Parsed, read_values, with_time_of_day
from slr_cli.reading.values.times import TIME_OF_DAY
from slr_cli.wording import quoted

ANY_VALUES, FACTORS = Role(may_be_time=True), Role(may_shift=False)


def _uses(located: Located, role: Role) -> list[Use]:
    if not located.arithmetic:
        return [Use(located.positions[0], role)]
    tree = located.arithmetic.tree
    dated = {each.text for node in tree.nodes() if node.operation in ("year", "month") for each in node.operands}
    return [
        Use(at, Role(may_be_time=each in dated)) for at, each in zip(located.positions, tree.selectors, strict=True)
    ]


def _subject(label: Located | LocatedCondition) -> tuple[Located, bool]:
    """What it is read from, and whether as text."""
    return (label, not label.arithmetic) if isinstance(label, Located) else (label.subject, label.is_text)


class Reader:
    def __init__(self, table: FoundTable, wanted: ColumnSelection, options: ReadOptions, stack: ExitStack) -> None:
        self.table, self.grid, self.options = table, table.grid, options
        roles = [key.role for key in wanted.keys] or [ANY_VALUES] * len(table.keys)
        keys = [(each, role) for key, role in zip(table.keys, roles, strict=True) for each in key]
        self._key_roles = dict(keys)
        self.as_written: dict[ChosenColumn, ChosenColumn] = {}  # for those that arithmetic converts to another unit
        asked = [*map(_subject, (*table.labels, *table.conditions))]
        self.text_positions = sorted({each.positions[0] for each, is_text in asked if is_text})
        others = [(each, FACTORS) for each in table.others.values()]
        others += [(each, self._role_in_test(each)) for each, is_text in asked if not is_text]
        uses = [use for each, role in (*keys, *others) for use in _uses(each, role)]
        self._has_local_calendar = wanted.has_local_calendar
        by_calendar = [each for each, _ in keys if each.arithmetic] + [each for each, _ in others]
        self._calendar_positions = {at for each in by_calendar for at in each.positions if wanted.has_local_calendar}
        if wanted.has_local_seasons:
            self._calendar_positions.update(at for each in table.keys[0] for at in each.positions)
        clock = [] if table.clock is None else [table.clock]
        self.positions = sorted({*(use.position for use in uses), *self.text_positions, *clock})
        self.grid.spanning_positions = [at for each, _ in asked for at in each.positions]
        self.grid.spanning_positions += [at for each, role in keys if role.is_x for at in each.positions]

        opening_rows = min(limits.OPENING_BYTES / table.row_size, limits.OPENING_CELLS / (len(uses) or 1))
        chunks = self.grid.chunks(table.layout, self.positions)
        ahead = Lookahead(
            chunks, self.split, self._is_in_table, int(np.clip(opening_rows, 100, limits.OPENING_ROWS)), stack
        )
        self._opening, self._styles = ahead.opening, Styles(table, wanted.likes, options, ahead)
        self.tests = [self._test(each, "--where") for each in table.conditions]
        self._styles.decide(uses, self._is_kept if self._tells_kinds_of_row() else None)
        self.chunks = ahead.chunks()

        self.sides = [[self._term(each, role) for each in key] for key, role in zip(table.keys, roles, strict=True)]
        self.others = {use: self._term(each, FACTORS) for use, each in table.others.items()}
        self.groupings = [*map(self._grouping, table.labels)]
        if table.clock is not None:
            self._add_clock(table.clock, is_remembered=wanted.clock is not None)
        self.key_sides = [
            list(dict.fromkeys(column for term in side for column in term.columns)) for side in self.sides
        ]
        self.keys = list(dict.fromkeys(column for side in self.key_sides for column in side))  # they make a row data
        self.terms = [*(term for side in self.sides for term in side), *self.others.values()]
        self.terms += filter(None, map(term_of, (*self.groupings, *self.tests)))
        self.columns = list(dict.fromkeys(column for term in self.terms for column in term.columns))

    @property
    def computes(self) -> bool:
        """Whether any term or grouping is more than a column."""
        return any(isinstance(each, Computed | TextTest | ValueTest) for each in (*self.terms, *self.groupings))

    def _role_in_test(self, subject: Located) -> Role:
        return self._key_roles.get(subject, ANY_VALUES)

    def _chosen(self, use: Use) -> ChosenColumn:
        return ChosenColumn(
            use.position, self.table.name(use.position), self.table.selector(use.position), self._styles[use]
        )

    def _term(self, located: Located, role: Role) -> Term:
        self._styles.decide(uses := _uses(located, role))
        columns = tuple(map(self._chosen, uses))
        if not located.arithmetic:
            return columns[0]
        from slr_cli.reading.values.computing import compute, in_common_units

        styles = in_common_units(located.arithmetic, [column.style for column in columns])
        written = columns
        columns = tuple(column._replace(style=style) for column, style in zip(written, styles, strict=True))
        self.as_written.update(zip(columns, written, strict=True))
        _, style = compute(located.arithmetic, [(Parsed(np.zeros(0), None), column.style) for column in columns], None)
        return Computed(located.arithmetic, columns, style)

    def _test(self, located: LocatedCondition, flag: str) -> Test:
        condition = located.condition
        if located.is_text:
            return TextTest(condition, located.subject.positions[0])
        term = self._term(located.subject, self._role_in_test(located.subject))
        literals = Literals(f"{flag} {condition.subject}:", condition.alternatives, self.options, may_be_time=True)
        return ValueTest(condition, term, self._limits(literals, term))

    def _limits(self, literals: Literals, term: Term) -> tuple[Limit, ...]:
        typed, origin = literals.read(term.style), term.style.origin
        starts = typed.numbers - origin + typed.remainders
        if isinstance(term.style, DateStyle):
            ends = literals.period_ends(typed.numbers, self._has_local_calendar) - origin
            return tuple(map(Limit, starts.tolist(), ends.tolist(), np.isnan(literals.zones()).tolist()))
        if isinstance(term, ChosenColumn) and self._opening.column(term.position).is_float32 and not origin:
            starts = starts.astype(np.float32)  # or its 0.1 would be above the 0.1 that was typed
        return tuple(Limit(start, start) for start in starts.tolist())

    def _grouping(self, label: Located | LocatedCondition) -> Grouping:
        if isinstance(label, LocatedCondition):
            return self._test(label, "--by")
        term = self._term(label, ANY_VALUES) if label.arithmetic else None
        return term if isinstance(term, Computed) else TextColumn(label.positions[0])

    def _is_in_table(self, cells: Cells) -> Bools:
        return self.is_included(cells) & (cells.lines >= self.table.layout.data_line)

    def _is_kept(self, cells: Cells) -> Bools:
        """Whether the rows meet the conditions, as far as that is known before they are numbered."""
        columns = {
            column: self._read(cells, column)
            for term in filter(None, map(term_of, self.tests))
            for column in term.columns
        }
        inputs, kept = Inputs(len(cells.lines), columns, self.labels(cells)), np.ones(len(cells.lines), bool)
        for test in self.tests:
            if not counts_rows(term_of(test)):
                kept &= test.holds(inputs)
        return kept

    def _tells_kinds_of_row(self) -> bool:
        """Whether the rows left out may be written otherwise. For a range, that is not worth reading ahead."""
        is_by_text = any(isinstance(test, TextTest) for test in self.tests)
        return is_by_text or (bool(self.tests) and self._opening.only(self._is_kept).row_count > 0)

    def _add_clock(self, position: int, is_remembered: bool) -> None:
        """If x is whole days that repeat, the times beside them are part of it."""
        x = self.sides[0][0]
        if not isinstance(x, ChosenColumn) or not isinstance(x.style, DateStyle):
            return
        days = read_values(self._opening.column(x.position), x.style, self.options.na).values
        days = days[~np.isnan(days)] + x.style.origin
        if (days % DAY).any() or not (is_remembered or len(np.unique(days)) < len(days)):
            return
        clock = ChosenColumn(position, self.table.name(position), self.table.selector(position), TIME_OF_DAY)
        self.sides[0][0] = timed = x._replace(clock=clock)
        for askers in self.tests, self.groupings:
            for at, test in enumerate(askers):
                if (
                    isinstance(test, ValueTest)
                    and test.term == x
                    and any(end == start for start, end, _ in test.limits)
                ):
                    askers[at] = test._replace(term=timed)

    def split(self, chunk: Any) -> Cells:
        return chunk if isinstance(chunk, Cells) else self.grid.split(chunk, self.table.layout, self.positions)

    def _read(self, cells: Cells, column: ChosenColumn) -> Parsed:
        parsed = read_values(cells.column(column.position), column.style, self.options.na)
        if column.position not in self._calendar_positions or not isinstance(column.style, DateStyle):
            return parsed
        from slr_cli.reading.values.zones import read_zones

        return parsed._replace(zones=read_zones(cells.column(column.position), column.style))

    def parse(self, cells: Cells) -> dict[ChosenColumn, Parsed]:
        parsed = {column: self._read(cells, column) for column in self.columns}
        for column in self.keys[:1]:
            if column.clock:
                parsed[column] = with_time_of_day(parsed[column], self._read(cells, column.clock))
        return parsed

    def labels(self, cells: Cells) -> dict[int, Labels]:
        return {position: Labels(*arrow.distinct(cells.column(position).text)) for position in self.text_positions}

    def decimal_mark(self) -> str:
        """That of the table as a whole, for numbers that are appended to its rows."""
        if self.options.decimal or not self.grid.delimiter:
            return self.options.decimal or "."
        styles = [each.style for each in self.columns if isinstance(each.style, NumberStyle)]
        proven = {style.mark for style in styles if style.is_proven}
        return proven.pop() if len(proven) == 1 else mark_of_table(self.table, self._opening) or "."

    def is_included(self, cells: Cells) -> Bools:
        """False for the rows that --exclude names."""
        included = ~is_excluded(cells.lines, self.options.excluded_lines)
        return included & ~cells.is_hidden if self.options.excludes_hidden and cells.is_hidden is not None else included

    def is_unreadable(self, parsed: Parsed) -> Bools:
        """The cells that are an error, rather than a reason to drop the row."""
        return parsed.every_state() >= (DOUBTFUL if self.options.skip_invalid else TEXT)

    def at_fault(self, cells: Cells, column: ChosenColumn, row: int) -> ChosenColumn:
        """The column itself, or its times of day if its own cell has a value."""
        return column.clock if column.clock and self._read(cells, column).has_value[row] else column

    def locate(self, cells: Cells, column: ChosenColumn, row: int) -> tuple[str, str]:
        """A cell's place in words, and its text."""
        place = f"{self.grid.line_word} {cells.lines[row]}, {self.grid.column_word} {quoted(column.name)}"
        return place, cells.column(column.position).cell(row)

    def objection(self, cells: Cells, term: Term, row: int, cause: str, may_filter: bool = True) -> str:
        """That a term's value in this row cannot be used, with the ways on."""
        line, texts = cells.lines[row], [quoted(cells.column(each.position).cell(row)) for each in term.columns]
        if isinstance(term, ChosenColumn):
            problem = f"{self.locate(cells, term, row)[0]}: {texts[0]} {cause}"
        else:
            given = " and ".join(f"{each.name} is {text}" for each, text in zip(term.columns, texts, strict=True))
            problem = f"{self.grid.line_word} {line}: {term.name} {cause}{' where ' if given else ''}{given}"
        as_missing = [f"--na {texts[0]} if it marks a missing value,"] if len(texts) == 1 else []
        ways = [f"--exclude {line}", *as_missing, *(["--where to leave such rows out"] if may_filter else [])]
        return f"{problem}; use {' or '.join(ways).rstrip(',')}"


@contextmanager
def open_table(
    source: Source, wanted: ColumnSelection, options: ReadOptions, progress: Progress, copies_rows: bool = False
) -> Iterator[Reader]:
    with source.grids(options, progress) as grids, ExitStack() as stack:
        table = find_table(grids, wanted, options)
        if options.excludes_hidden and not table.grid.tells_hidden_rows():
            raise InputError("--exclude hidden needs an .xlsx or .ods workbook, which tells its hidden rows")
        table.grid.copies_rows = copies_rows
        yield Reader(table, wanted, options, stack)
