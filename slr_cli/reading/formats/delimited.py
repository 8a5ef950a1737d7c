"""Delimited and aligned text."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import chain, islice

import numpy as np

from slr_cli import arrow
from slr_cli.arrays import Bools, Ints
from slr_cli.arrow import Strings
from slr_cli.reading import limits
from slr_cli.reading.formats.columns import Column
from slr_cli.reading.formats.grid import Cells, Fault, Grid, Layout, Row
from slr_cli.reading.formats.lines import Chunk, LineReader, from_line, is_ascii, not_text
from slr_cli.reading.formats.quotes import ditto_marks, whole_records
from slr_cli.reading.formats.tokenizer import FieldScan, tabs_for_gaps
from slr_cli.reading.values.spelling import is_value
from slr_cli.wording import plural

# Not a spreadsheet's error value, and not an identifier such as #12.
COMMENT = re.compile(r"\s*#(?!\d|N/A|[A-Z/0]+[!?])")
OPENING_LINES = 20  # at least this many are searched for delimiters
GAPS = {1: re.compile(r"[ \t]+"), 2: re.compile(r"[ \t]{2,}|\t")}
QUOTED_OR_WORD = re.compile(r'"((?:[^"]|"")*)"(?=\s|$)|(\S+)')


class Text:
    """The lines of a file, with the first of them at hand."""

    def __init__(self, reader: LineReader) -> None:
        self.reader = reader
        self.first: list[Chunk] = []
        self.rest = reader.chunks()
        self.lines: list[bytes] = []
        self.first_line = 1

    def _read_on(self) -> bool:
        if sum(len(chunk.data) for chunk in self.first) > limits.RECORD_BYTES:
            return False
        chunk = next((chunk for chunk in self.rest if self.first or not chunk.data.isspace()), None)
        if chunk is None:
            return False
        if not self.first:
            self.first_line = chunk.first_line
        self.first.append(chunk)
        return True

    def line(self, index: int) -> str | None:
        """A line with its end; None past those at hand."""
        while index >= len(self.lines):
            at_hand = sum(chunk.line_count for chunk in self.first)
            if len(self.lines) == at_hand and not self._read_on():
                return None
            # Splitting a whole megabyte would cost more than parsing it.
            unsplit = from_line(self.first[-1], self.first_line + len(self.lines)).data
            start = unsplit[: unsplit.find(b"\n", 1 << 14) + 1] or unsplit
            self.lines += start.splitlines(keepends=True)
        return self.lines[index].decode(errors="replace")

    def lines_from(self, index: int) -> Iterator[str]:
        while (line := self.line(index)) is not None:
            yield line
            index += 1

    def opening(self) -> bytes:
        self.line(OPENING_LINES)
        return b"".join([chunk.data for chunk in self.first])

    def chunks_from(self, line: int) -> Iterator[Chunk]:
        chunks = (from_line(chunk, line) for chunk in chain(self.first, self.rest))
        return (chunk for chunk in chunks if chunk.data)


class DelimitedGrid(Grid):
    line_word = "line"

    def __init__(self, text: Text, delimiter: str, least_gap: int = 1) -> None:
        self.text, self.delimiter, self.least_gap = text, delimiter, least_gap
        self.is_aligned = delimiter == " "
        self.separator = "\t" if self.is_aligned else delimiter
        self.newline = "\r\n" if (text.line(0) or "").endswith("\r\n") else "\n"

    @property
    def may_be_garbled(self) -> bool:  # type: ignore[override]
        return (
            self.text.reader.encoding not in ("utf-8", "utf-16")
            or "\ufffd" in self.text.opening()[:4000].decode(errors="replace")[:-4]
        )

    def removed_lines(self) -> list[Ints]:
        return self.text.reader.removed_lines

    def _aligned_cells(self, line: str) -> list[str]:
        line = (line.lstrip().lstrip("#") if COMMENT.match(line) else line).strip()
        if '"' in line and self.least_gap == 1:
            return [inside or word for inside, word in QUOTED_OR_WORD.findall(line)]
        return GAPS[self.least_gap].split(line)

    def _record(self, index: int, line: str) -> tuple[list[str], int]:
        """The cells of the record that starts here, and how many lines it takes."""
        if self.is_aligned:
            return self._aligned_cells(line), 1
        if '"' not in line:
            return line.rstrip("\r\n").split(self.separator), 1
        import csv

        reader = csv.reader(islice(self.text.lines_from(index), 50), delimiter=self.separator, strict=True)
        with suppress(csv.Error):
            return next(reader), reader.line_num
        with suppress(csv.Error):  # a stray quote, as in a title, must not swallow the lines below
            return next(csv.reader([line.rstrip("\r\n")], delimiter=self.separator)), 1
        return line.rstrip("\r\n").split(self.separator), 1  # a cell is too long for the csv module

    def _is_comment(self, line: str, cells: list[str]) -> bool:
        if not COMMENT.match(line):
            return False
        is_tag = not self.is_aligned and re.fullmatch(r"#\w+", cells[0]) and any(map(is_value, cells[1:]))
        return not is_tag  # such as the colour in #ff0000,1,2

    def head(self) -> Iterator[Row]:
        index = 0
        while (line := self.text.line(index)) is not None:
            cells, span = self._record(index, line)
            if "".join(cells).strip():
                first = self.text.first_line + index
                yield Row(first, first + span - 1, cells, self._is_comment(line, cells), line.lstrip().startswith('"'))
            index += span

    def chunks(self, layout: Layout, positions: Sequence[int]) -> Iterator[Chunk]:
        separators = b" \t" if self.is_aligned else self.separator.encode()
        return whole_records(self.text.chunks_from(layout.first_line), separators)

    def split(self, chunk: Chunk, layout: Layout, positions: Sequence[int]) -> Cells:
        if self.is_aligned:
            chunk = chunk._replace(data=tabs_for_gaps(chunk.data, self.least_gap))
        cells = DelimitedCells(chunk, self.separator, layout, self.is_aligned)
        if not is_ascii(chunk.data):
            for text in [cells.records()] if self.copies_rows else [each.text for each in cells.columns(positions)]:
                _check_utf8(text, cells.lines)
        return cells


class DelimitedCells(Cells):
    def __init__(self, chunk: Chunk, delimiter: str, layout: Layout, is_aligned: bool) -> None:
        self._scan = partial(FieldScan, chunk, delimiter, len(layout.names))
        self.is_verbatim = not is_aligned
        # Without a delimiter for each cell, or with a name short, a missing cell shifts those after it.
        fault = _fault(self._fields, layout.names, needs_every_field=is_aligned or layout.has_row_names)
        super().__init__(self._fields.lines, len(layout.names), fault)
        self.separator, self.ends_abruptly = delimiter, chunk.ends_abruptly
        self.field_counts = None if self._fields.lasts is None else self._fields.counts

    @cached_property
    def _fields(self) -> FieldScan:
        return self._scan()

    def _parse(self, position: int) -> Column:
        return self._fields.column(position)

    def is_blank(self, rows: Ints) -> Bools:
        return self._fields.is_blank(rows)

    def row_texts(self, rows: Ints) -> Strings:
        return self._fields.whole_records(rows)

    def _words(self, rows: Ints) -> Strings:
        return self.row_texts(rows)

    def records(self) -> Strings:
        return self._fields.records()

    def release(self) -> None:
        super().release()
        vars(self).pop("_fields", None)


def _fault(fields: FieldScan, names: list[str], needs_every_field: bool) -> Fault | None:
    if fields.lasts is None:
        return None
    lines, counts, width = fields.lines, fields.counts, len(names)
    broken = fields.is_overlong(max((at + 1 for at, name in enumerate(names) if name), default=width))
    if needs_every_field:
        broken |= counts < width
    has_dittos = fields.has_ditto_pair()
    broken |= has_dittos

    def explain(row: int) -> str:
        line, count = lines[row], int(counts[row])
        if has_dittos[row]:
            return str(ditto_marks(line))
        cure = "quote cells that hold the delimiter" if count > width else "mark empty cells NA"
        return f"line {line} has {plural(count, 'field')}, not {width}; {cure}, or use --exclude {line}"

    return Fault(broken, explain) if broken.any() else None


def _check_utf8(cells: Strings, lines: Ints) -> None:
    offsets, data = arrow.unpack_strings(cells)
    try:
        data.tobytes().decode()
    except UnicodeDecodeError as error:
        raise not_text(lines[np.searchsorted(offsets, error.start, "right") - 1]) from error


def delimited_grids(text: Text, delimiter: str | None) -> list[Grid]:
    """The readings worth trying, the likeliest first."""
    opening = text.opening()
    delimiters = delimiter or [mark for mark in ",;\t| " if mark in ",;" or mark.encode() in opening]
    gaps = {" ": (1, 2)}
    return [DelimitedGrid(text, mark, gap) for mark in delimiters for gap in gaps.get(mark, (1,))]
