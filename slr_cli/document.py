"""Paragraphs and tables of text, before any layout. The screen and the HTML report show the same ones."""

from collections.abc import Sequence
from typing import Literal, NamedTuple


class Paragraph(NamedTuple):
    text: str
    style: Literal["", "title", "heading", "note", "warning"] = ""
    indent: int = 0


class Table(NamedTuple):
    """The first column names the rows, and the others hold numbers."""

    header: Sequence[str]  # empty for none
    rows: Sequence[Sequence[str]]
    ends_in_text: bool = False  # the last column is prose


Section = list[Paragraph | Table]
