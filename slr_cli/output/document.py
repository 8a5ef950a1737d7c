"""Paragraphs and tables, laid out in 80 columns. The screen and the HTML report show the same ones."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

WIDTH = 80
GAP = "  "
LEAST_LABEL_WIDTH = 10
# Control characters, and those that reverse the direction of text.
UNSAFE = r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


class Paragraph(NamedTuple):
    text: str
    style: str = ""  # title, heading, note or warning
    indent: int = 0


class Table(NamedTuple):
    header: Sequence[str]  # empty for none
    rows: Sequence[Sequence[str]]
    ends_in_text: bool = False  # the last column is prose, and is wrapped


Section = list[Paragraph | Table]
StyledLine = tuple[str, str]


def harmless(text: str) -> str:
    """Users' text with anything that a terminal would act on spelled out."""
    if text.isprintable():
        return text
    return re.sub(UNSAFE, lambda match: match[0].encode("unicode_escape").decode(), text)


def width(text: str) -> int:
    if text.isascii() or max(text) < "\u0300":
        return len(text)
    import unicodedata

    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))


def _head(text: str, limit: int) -> str:
    text = text[:limit]
    while width(text) > limit:
        text = text[:-1]
    return text


def shortened(text: str, limit: int) -> str:
    """Cut in the middle, since names often differ only at one end."""
    if width(text) <= limit:
        return text
    return _head(text, (limit - 1) // 2) + "…" + _head(text[::-1], limit // 2)[::-1]


def wrapped(text: str, limit: int) -> list[str]:
    lines = []
    while width(text) > limit:
        head = _head(text, limit + 1)
        cut = head.rfind(" ") if " " in head.strip() else len(_head(text, limit))
        lines.append(text[:cut].rstrip())
        text = text[cut:].lstrip()
    return [*lines, text]


def _table_lines(table: Table) -> Iterator[StyledLine]:
    rows = [[*map(harmless, row)] for row in (table.header, *table.rows) if row]
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    aligned = widths[:-1] if table.ends_in_text else widths
    room = WIDTH - sum(aligned[1:]) - len(GAP) * len(widths)
    widths[0] = min(widths[0], max(room, LEAST_LABEL_WIDTH))
    if room < widths[0] and len(widths) > 2 and not table.ends_in_text:
        # Too wide even so: the last columns go in a table of their own.
        half = len(widths) // 2 + 1
        for kept in range(half), [0, *range(half, len(widths))]:
            header = [table.header[at] for at in kept if table.header]
            yield from _table_lines(Table(header, [[row[at] for at in kept] for row in table.rows]))
        return
    spare = WIDTH - sum(widths) - len(GAP) * len(widths)
    gap = GAP + " " * (spare >= len(widths) and not table.ends_in_text)
    for number, (label, *cells) in enumerate(rows):
        label = shortened(label, widths[0])
        prose = cells.pop() if table.ends_in_text else ""
        padded = [" " * (size - width(cell)) + cell for cell, size in zip(cells, widths[1:], strict=False)]
        start = GAP + gap.join([label + " " * (widths[0] - width(label)), *padded]) + GAP
        for at, line in enumerate(wrapped(prose, max(WIDTH - width(start), 20))):
            yield (
                ((" " * width(start) if at else start) + line).rstrip(),
                "header" if table.header and not number else "",
            )


def lines_of(sections: Sequence[Section]) -> Iterator[StyledLine]:
    for number, section in enumerate(filter(None, sections)):
        if number:
            yield "", ""
        for block in section:
            if isinstance(block, Table):
                yield from _table_lines(block)
                continue
            first, *rest = wrapped(harmless(block.text), WIDTH - block.indent)
            yield " " * block.indent + first, block.style
            for line in wrapped(" ".join(rest), WIDTH - block.indent - 2) if rest else ():
                yield " " * (block.indent + 2) + line, block.style
