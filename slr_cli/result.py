"""What the analysis hands to the output. Every format renders the same values."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from slr_cli.arrays import Array, Bools, Floats
from slr_cli.request import ModelOptions

Columns = dict[str, Array]  # by field name, an entry per fit: floats with NaN for undefined, or objects


class Notice(NamedTuple):
    code: str
    message: str
    line: int | None = None


class NamedRow(NamedTuple):
    place: str
    x: float
    y: float
    leverage: float
    studentized: float
    cooks_distance: float


class Results(NamedTuple):
    columns: Columns
    predictions: list[Columns]  # one for each --at
    solutions: list[Columns]
    warnings: list[list[Notice]]
    model: ModelOptions
    is_dated: Bools
    titles: list[str]  # what tells each fit from the others
    notes: Sequence[str] = ()  # for each fit, what was decided in reading its file
    influential: Sequence[Sequence[NamedRow]] = ()

    @property
    def is_ok(self) -> Bools:
        return np.equal(self.columns["status"], "ok")

    def failures(self) -> list[str]:
        messages = self.columns["message"].tolist()
        return [f"{title}: {message}" for title, message in zip(self.titles, messages, strict=True) if message]

    def of_fit(self, index: int) -> dict[str, Any]:
        return {name: column.item(index) for name, column in self.columns.items()}


class RowBlock(NamedTuple):
    """Some input rows, with the columns to append to them."""

    verbatim: Callable[[], Any] | None  # Arrow strings: the rows as they stood in delimited text
    columns: Callable[[], Sequence[Any]]  # each has `text` and `values()`
    kept: Bools
    appended: Columns


class RowTable(NamedTuple):
    names: list[str]
    appended_names: list[str]  # changed where the input has a column of that name
    blocks: Iterator[RowBlock]
    delimiter: str | None  # None unless the input is text
    decimal_mark: str
    newline: str
    is_dated: bool = False


class Cloud(NamedTuple):
    """Points to draw. With many rows, each stands for `counts` rows in one cell of a fine grid."""

    x: Floats
    y: Floats
    counts: Floats | None = None


class Series(NamedTuple):
    title: str
    points: Cloud
    test_points: Cloud


class Curve(NamedTuple):
    x: Floats
    y: Floats
    low: Floats
    high: Floats
    mean_low: Floats
    mean_high: Floats


class Picture(NamedTuple):
    """What a chart shows. Coordinates are after any logarithm; dates are days since 1970."""

    series: list[Series]  # one for each curve, or one for them all
    curves: list[Curve]
    flagged: list[NamedRow]
    is_dated: bool
    residuals: Cloud | None = None
    quantiles: Cloud | None = None  # of the normal distribution, against those of the residuals


GRID = 400, 250  # cells across and up, when there are too many rows to draw one by one


class ColumnSummary(NamedTuple):
    name: str
    kind: str  # number, date, text or empty
    filled: int
    missing: int
    unreadable: int
    problem: str | None  # with the first unreadable cell
    mean: float
    variance: float
    minimum: float
    maximum: float


class Description(NamedTuple):
    source: str
    delimiter: str | None
    facts: list[str]
    columns: list[ColumnSummary]


class Working(NamedTuple):
    """What a student needs to follow a fit by hand."""

    first_rows: list[tuple[float, float, float, float]]  # x, y, predicted y, residual
    sums: dict[str, float]
