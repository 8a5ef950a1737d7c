"""What is read from each row: a column, arithmetic on columns, or whether a condition holds."""

import operator
from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from slr_cli import arrow
from slr_cli.arrays import Bools, Floats, Ints
from slr_cli.arrow import Strings
from slr_cli.conditions import Condition
from slr_cli.reading.table.names import Arithmetic
from slr_cli.reading.values.dates import DateStyle
from slr_cli.reading.values.parse import Parsed, Style

TRUTHS = ("false", "true", "")  # the last is for a row without a value


class Labels(NamedTuple):
    """A column of text, with each distinct cell once."""

    codes: Ints
    texts: Strings


class Inputs(NamedTuple):
    """All that terms are worked out from, for one block of rows."""

    length: int
    columns: Mapping["ChosenColumn", Parsed]
    labels: Mapping[int, Labels]  # by position
    row_numbers: Floats | None = None


def _as_labels(values: Floats, style: Style) -> Labels:
    distinct, codes = np.unique(values + style.origin, return_inverse=True)
    if isinstance(style, DateStyle):
        days = arrow.from_numpy(np.nan_to_num(distinct).astype(np.int64), np.isfinite(distinct)).view(
            pa.timestamp("us")
        )
        texts = arrow.replace(arrow.cast(days, pa.string()), " 00:00:00.000000", "")
    else:
        texts = arrow.cast(arrow.from_numpy(distinct + 0.0, np.isfinite(distinct)), pa.string())
    return Labels(codes, arrow.call("coalesce", texts, arrow.scalar("")))


class ChosenColumn(NamedTuple):
    """A column whose values are read."""

    position: int
    name: str
    selector: str  # what finds it in another file of the same kind
    style: Style
    clock: "ChosenColumn | None" = None  # the column with the times of day of these dates

    @property
    def columns(self) -> tuple["ChosenColumn", ...]:
        return (self,)

    def values(self, inputs: Inputs) -> Floats:
        return inputs.columns[self].values

    def zones(self, inputs: Inputs) -> Floats | None:
        return inputs.columns[self].zones


class Computed(NamedTuple):
    arithmetic: Arithmetic
    columns: tuple[ChosenColumn, ...]  # one for each selector in the arithmetic
    style: Style

    @property
    def name(self) -> str:
        return self.arithmetic.text

    @property
    def selector(self) -> str:
        return self.arithmetic.text

    def values(self, inputs: Inputs) -> Floats:
        """NaN where an input is missing or the result is undefined."""
        from slr_cli.reading.values.computing import compute

        given = [(inputs.columns[column], column.style) for column in self.columns]
        return compute(self.arithmetic, given, inputs.row_numbers)[0]

    def zones(self, inputs: Inputs) -> None:
        """A date that is computed has none."""

    def labels(self, inputs: Inputs) -> Labels:
        return _as_labels(self.values(inputs), self.style)


Term: TypeAlias = ChosenColumn | Computed


def has_inputs(term: Term, inputs: Inputs) -> Bools:
    """Which rows have a value in every column that the term needs."""
    found = np.ones(inputs.length, bool)
    for parsed in map(inputs.columns.__getitem__, term.columns):
        if parsed.states is not None:
            found &= parsed.has_value
    return found


class TextColumn(NamedTuple):
    position: int

    def labels(self, inputs: Inputs) -> Labels:
        return inputs.labels[self.position]


def spellings_of(text: str) -> list[str]:
    """The cells that match it. Formats write true and false in their own letter case."""
    from unicodedata import normalize

    cases = [text.lower(), text.title(), text.upper()] if text.lower() in TRUTHS else [text]
    return [normalize(form, each) for each in cases for form in ("NFC", "NFD")]


class TextTest(NamedTuple):
    condition: Condition
    position: int

    def holds(self, inputs: Inputs) -> Bools:
        codes, texts = inputs.labels[self.position]
        wanted = [spelling for each in self.condition.alternatives for spelling in spellings_of(each)]
        holds: Bools = self.condition.compare(arrow.is_in(arrow.trim(texts), wanted), True).take(codes)
        return holds

    def labels(self, inputs: Inputs) -> Labels:
        return Labels(self.holds(inputs).astype(np.intp), arrow.strings(TRUTHS))


class Limit(NamedTuple):
    """A value of a condition, as an offset from the term's origin."""

    start: float
    end: float  # of the day, month or quarter that it stands for; else its start
    is_local: bool = False  # it is a date without a zone, and so one of each cell's own calendar

    def comparable(self, values: Floats, zones: Floats | None) -> Floats:
        """With those in its period moved to its start."""
        values = values + zones if self.is_local and zones is not None else values
        if self.end == self.start:
            return values
        return np.where((values > self.start) & (values < self.end), self.start, values)


class ValueTest(NamedTuple):
    condition: Condition
    term: Term
    limits: tuple[Limit, ...]

    def _holds(self, values: Floats, zones: Floats | None) -> Bools:
        compare = self.condition.compare
        found = (compare(limit.comparable(values, zones), limit.start) for limit in self.limits)
        holds: Bools = (
            reduce(operator.and_, found, ~np.isnan(values)) if compare is operator.ne else reduce(operator.or_, found)
        )
        return holds

    def holds(self, inputs: Inputs) -> Bools:
        """Never for a row without a value."""
        return self._holds(self.term.values(inputs), self.term.zones(inputs))

    def labels(self, inputs: Inputs) -> Labels:
        values = self.term.values(inputs)
        holds = self._holds(values, self.term.zones(inputs))
        return Labels(np.where(np.isnan(values), TRUTHS.index(""), holds), arrow.strings(TRUTHS))


Test: TypeAlias = TextTest | ValueTest
Grouping: TypeAlias = TextColumn | Computed | Test


def term_of(asker: Grouping) -> Term | None:
    """The values that a grouping or a test rests on, unless it rests on text."""
    return asker.term if isinstance(asker, ValueTest) else asker if isinstance(asker, Computed) else None


def counts_rows(term: Term | None) -> bool:
    return isinstance(term, Computed) and term.arithmetic.tree.counts_rows
