"""Paragraphs and tables of text, before any layout. The screen and the HTML report show the same ones."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple


class Paragraph(NamedTuple):
    text: str
    style: Literal["", "title", "heading", "note", "warning", "code"] = ""
    indent: int = 0


class Table(NamedTuple):
    """The first column names the rows, and the others hold numbers."""

    header: Sequence[str]  # empty for none
    rows: Sequence[Sequence[str]]
    ends_in_text: bool = False  # the last column is prose


Section = list[Paragraph | Table]


class OverviewColumn(NamedTuple):
    field: str
    title: str
    write: Callable[[float], str]


class Overview(NamedTuple):
    """A table with a row for each fit."""

    heading: str
    columns: Sequence[OverviewColumn]


class MetricsColumn(NamedTuple):
    """R², RMSE, MAE and MSE on other rows, to stand beside those of the fit."""

    title: str
    prefix: str  # of the fields


class Addition(NamedTuple):
    """What an extra analysis adds to the screen and the page."""

    sections: Sequence[Section] = ()
    metrics: MetricsColumn | None = None  # for a lone fit
    overview: Overview | None = None  # for several
