"""What is read from each row: a column, arithmetic on columns, or whether a condition holds."""

import operator
from collections.abc import Mapping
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

        given = [(column.values(inputs), column.style) for column in self.columns]
        return compute(self.arithmetic, given, inputs.row_numbers)[0]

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


class ValueTest(NamedTuple):
    condition: Condition
    term: Term
    limits: tuple[float, ...]  # as offsets from the term's origin
    ends: tuple[float, ...]  # of the day, month or quarter that each stands for; else the limit itself

    def _holds(self, values: Floats) -> Bools:
        for limit, end in zip(self.limits, self.ends, strict=True):
            values = np.where((values > limit) & (values < end), limit, values) if end > limit else values
        if not self.condition.is_equality:
            holds: Bools = self.condition.compare(values, self.limits[0])
            return holds
        is_among = np.isin(values, self.limits)
        return is_among if self.condition.compare is operator.eq else ~is_among & ~np.isnan(values)

    def holds(self, inputs: Inputs) -> Bools:
        """Never for a row without a value."""
        return self._holds(self.term.values(inputs))

    def labels(self, inputs: Inputs) -> Labels:
        values = self.term.values(inputs)
        return Labels(np.where(np.isnan(values), TRUTHS.index(""), self._holds(values)), arrow.strings(TRUTHS))


Test: TypeAlias = TextTest | ValueTest
Grouping: TypeAlias = TextColumn | Computed | Test


def term_of(asker: Grouping) -> Term | None:
    """The values that a grouping or a test rests on, unless it rests on text."""
    return asker.term if isinstance(asker, ValueTest) else asker if isinstance(asker, Computed) else None


def counts_rows(term: Term | None) -> bool:
    return isinstance(term, Computed) and term.arithmetic.tree.counts_rows
