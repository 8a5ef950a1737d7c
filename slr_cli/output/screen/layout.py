"""Lays paragraphs and tables out in 80 columns, with rich. Machine output never loads this."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from slr_cli.document import Paragraph, Section, Table
from slr_cli.wording import harmless

WIDTH = 80
INDENT = 2
LEAST_LABEL_WIDTH, FAIR_LABEL_WIDTH = 10, 20


class StyledLine(NamedTuple):
    text: str
    style: str = ""


def shortened(text: str, limit: int) -> str:
    """At most `limit` columns wide. It is cut in the middle, since names often differ only at one end."""
    if cell_len(text) <= limit:
        return text
    start, reversed_end = chop_cells(text, (limit - 1) // 2)[0], chop_cells(text[::-1], limit // 2)[0]
    return f"{start}…{reversed_end[::-1]}"


@cache
def _console() -> Console:
    return Console(width=WIDTH - INDENT, height=25, color_system=None, force_jupyter=False, legacy_windows=False)


def wrapped(text: str, width: int) -> list[str]:
    return [line.plain.rstrip() for line in Text(harmless(text)).wrap(_console(), width, overflow="fold")]


def _paragraph_lines(paragraph: Paragraph) -> Iterator[StyledLine]:
    text, margin = harmless(paragraph.text), " " * paragraph.indent
    if cell_len(margin + text) <= WIDTH:
        yield StyledLine(margin + text, paragraph.style)
        return
    first, *rest = wrapped(text, WIDTH - paragraph.indent - INDENT)
    yield StyledLine(margin + first, paragraph.style)
    yield from (StyledLine(margin + " " * INDENT + line, paragraph.style) for line in rest)


def _table_lines(table: Table) -> Iterator[StyledLine]:
    rows = [[*map(harmless, row)] for row in (table.header, *table.rows) if row]
    labels, *columns = zip(*rows, strict=True)
    numbers = columns[:-1] if table.ends_in_text else columns
    room = WIDTH - INDENT - 2 * len(columns)
    room_beside_cells = room - sum(max(map(cell_len, column)) for column in numbers)
    room_beside_words = room - sum(max(map(len, " ".join(column).split(" "))) for column in numbers)
    # Long labels give way first, then intervals wrap at their spaces. A number is broken only as a last resort.
    label_limit = max(room_beside_cells, min(room_beside_words, FAIR_LABEL_WIDTH), LEAST_LABEL_WIDTH)
    is_roomy = room_beside_cells - max(map(cell_len, labels)) > len(columns) and not table.ends_in_text
    grid = RichTable.grid(padding=(0, 3 if is_roomy else 2, 0, 0))
    grid.add_column(no_wrap=True)
    for _ in numbers:
        grid.add_column(justify="right", overflow="fold")
    if table.ends_in_text:
        grid.add_column(overflow="fold")
    for label, *cells in rows:
        grid.add_row(Text(shortened(label, label_limit)), *map(Text, cells))
    for number, segments in enumerate(_console().render_lines(grid, pad=False)):
        style = "header" if table.header and number == 0 else ""
        yield StyledLine((" " * INDENT + "".join(segment.text for segment in segments)).rstrip(), style)


def lines_of(sections: Sequence[Section]) -> Iterator[StyledLine]:
    """The sections that are not empty, with a blank line between them."""
    for number, section in enumerate(filter(None, sections)):
        if number:
            yield StyledLine("")
        for block in section:
            yield from _table_lines(block) if isinstance(block, Table) else _paragraph_lines(block)
