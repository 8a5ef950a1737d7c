"""Cuts a chunk of delimited text into fields, with array operations on its bytes.

Arrow's CSV reader tells nothing of line numbers, short rows or open quotes, which takes a scan like this one
in any case; and cutting the wanted columns from the scan is quicker than parsing the text again.
"""

from functools import cached_property
from typing import Any

import numpy as np

from slr_cli import arrow
from slr_cli.arrays import Array, Bools, Ints
from slr_cli.arrow import Strings
from slr_cli.reading.formats import quotes
from slr_cli.reading.formats.columns import ArrowColumn, Column
from slr_cli.reading.formats.lines import CR, LF, Chunk, is_line_end
from slr_cli.reading.formats.quotes import QUOTE, is_any

TAB = ord("\t")


def tabs_for_gaps(data: bytes, least_gap: int) -> bytes:
    """Aligned columns as tab-separated ones. A gap is a tab, or at least this many spaces."""
    codes = np.frombuffer(data, np.uint8).copy()
    is_space = is_any(codes, b" \t")
    if b'"' in data:
        is_space &= ~quotes.is_quoted(data, b" \t")
    starts, stops = np.flatnonzero(np.diff(is_space, prepend=False, append=False)).reshape(-1, 2).T
    is_margin = is_any(codes[starts - 1], b"\r\n") | is_any(codes[stops], b"\r\n")
    codes[starts[~is_margin & (stops - starts >= least_gap)]] = TAB
    is_space[starts[~is_margin]] = False
    return codes[~is_space].tobytes()


class FieldColumn(ArrowColumn):
    """Cells where they lie in the chunk: every second string of an array whose others are the gaps."""

    def __init__(self, data: bytes, bounds: Ints) -> None:
        self.data, self.bounds = data, bounds
        self._casts: dict[Any, Array | None] = {}  # the opening rows are read for their style, and then for good

    def cut(self, rows: Ints | None = None) -> Strings:
        index = np.arange(0, len(self.bounds), 2, dtype=np.int32) if rows is None else 2 * rows
        return arrow.take(arrow.pack_strings(self.bounds, self.data), index)

    @cached_property
    def array(self) -> Strings:
        return self.cut()

    def stored_zones(self) -> None:
        """None, without cutting the cells out to find that they are text."""

    def cast(self, kind: Any, translation: bytes | None = None) -> Array | None:
        if (kind, translation) not in self._casts:
            self._casts[kind, translation] = super().cast(kind, translation) if translation else self._cast(kind)
        return self._casts[kind, translation]

    def _cast(self, kind: Any) -> Array | None:
        is_cell = b"\x55" * (len(self.bounds) // 8 + 1)  # the gaps are null, so a cast passes over them
        values = arrow.try_cast(arrow.pack_strings(self.bounds, self.data, is_cell), kind)
        return None if values is None else values[::2].copy()


class FieldScan:
    def __init__(self, chunk: Chunk, delimiter: str, width: int) -> None:
        self.data, self.delimiter, self.width = chunk.data, delimiter, width
        self.codes = np.frombuffer(chunk.data, np.uint8)
        ends_record = is_line_end(chunk.data)
        ends_field = self.codes == ord(delimiter)
        ends_field |= ends_record
        self.lines: Ints = np.arange(chunk.first_line, chunk.first_line + chunk.line_count)
        self.has_quotes, self.has_returns = b'"' in chunk.data, b"\r" in chunk.data
        if self.has_quotes:
            ends_field = quotes.unquoted(ends_field, self.codes == QUOTE)
        self.ends = np.flatnonzero(ends_field).astype(np.int32)
        # The index among `ends` of each record's last field; None if every record has the table's width.
        self.lasts = self._uneven_lasts(ends_record)
        if self.lasts is not None and len(self.lasts) < len(self.lines):  # some quoted cell spans lines
            quotes.refuse_strays(chunk, delimiter.encode())
            self.lines = self.lines[np.concatenate(([True], ends_field[ends_record][:-1]))]
            self.lasts = self._uneven_lasts(ends_record)

    def _uneven_lasts(self, ends_record: Bools) -> Ints | None:
        ends, width = self.ends, self.width
        is_even = len(ends) == width * len(self.lines) and ends_record.take(ends[width - 1 :: width]).all()
        return None if is_even else np.flatnonzero(ends_record.take(ends))

    @cached_property
    def counts(self) -> Ints:
        """How many fields each record has."""
        return np.full(len(self.lines), self.width) if self.lasts is None else np.diff(self.lasts, prepend=-1)

    def _end_of(self, position: int) -> Ints:
        """Where this field of each record ends, or the record itself if it is shorter."""
        if self.lasts is None:
            return self.ends[min(position, self.width - 1) :: self.width]
        ends: Ints = self.ends[np.minimum(self.lasts - self.counts + 1 + position, self.lasts)]
        return ends

    def _bounds(self, first: int, last: int) -> Ints:
        """The start and stop, in turn, of each record's fields from `first` to `last`."""
        bounds = np.zeros(2 * len(self.lines), np.int32)
        starts, stops = bounds[::2], bounds[1::2]
        stops[:] = self._end_of(last)
        if first:
            np.add(self._end_of(first - 1), 1, out=starts)
        else:
            np.add(self._end_of(len(self.data))[:-1], 1, out=starts[1:])
        if self.has_returns:
            stops -= (self.codes.take(stops) == LF) & (self.codes.take(stops - 1) == CR)
        if self.lasts is not None:
            np.minimum(starts, stops, out=starts)
        return bounds

    def _cut(self, bounds: Ints, rows: Ints | None = None) -> Strings:
        return FieldColumn(self.data, bounds).cut(rows)

    def column(self, position: int) -> Column:
        bounds = self._bounds(position, position)
        starts, stops = bounds[::2], bounds[1::2]
        if not self.has_quotes or not (opens := self.codes.take(starts) == QUOTE).any():
            return FieldColumn(self.data, bounds)
        is_quoted = opens & (self.codes.take(stops - 1) == QUOTE) & (stops - starts > 1)
        starts += is_quoted
        stops -= is_quoted
        text = self._cut(bounds)
        has_doubled = (arrow.unpack_strings(text)[1] == QUOTE).any()
        return ArrowColumn(arrow.where(is_quoted, arrow.replace(text, '""', '"'), text) if has_doubled else text)

    def is_blank(self, rows: Ints, first: int = 0) -> Bools:
        """Whether these records have nothing in their fields from `first` on."""
        text = self._cut(self._bounds(first, len(self.data)), rows)
        return arrow.matches(text, rf'^[\s"\x{ord(self.delimiter):02x}]*$')

    def whole_records(self, rows: Ints | None = None) -> Strings:
        """Each record's own bytes without its line end."""
        return self._cut(self._bounds(0, len(self.data)), rows)

    def has_ditto_pair(self) -> Bools:
        """Two lone quotes side by side read as one quoted delimiter, and leave their record short."""
        is_short: Bools = (self.counts < self.width) & self.has_quotes
        if is_short.any():
            delimiter = rf"\x{ord(self.delimiter):02x}"
            pair = rf'(?:^|{delimiter})"{delimiter}"(?:{delimiter}|$)'
            is_short[is_short] = arrow.matches(self.whole_records(np.flatnonzero(is_short)), pair)
        return is_short

    def is_overlong(self, named_width: int) -> Bools:
        """More fields than the table has, and something in those past the last name."""
        overlong: Bools = self.counts > self.width
        if overlong.any():
            overlong[overlong] = ~self.is_blank(np.flatnonzero(overlong), named_width)
        return overlong

    def records(self) -> Strings:
        """Each record's own bytes without its line end, brought to the table's width."""
        text = self._cut(self._bounds(0, self.width - 1))
        if self.lasts is None:
            return text
        counts = self.counts
        if (is_note := self.is_overlong(self.width)).any():
            whole = arrow.replace(self.whole_records(), '"', '""')
            text = arrow.where(is_note, arrow.join([arrow.scalar(""), whole, arrow.scalar("")], '"'), text)
            counts = np.where(is_note, 1, counts)
        is_empty_line = np.diff(arrow.unpack_strings(text)[0]) == 0
        missing, which = np.unique(np.where(is_empty_line, 0, np.maximum(self.width - counts, 0)), return_inverse=True)
        padding = arrow.strings([self.delimiter * count for count in missing.tolist()])
        return arrow.join([text, arrow.take(padding, which)], "")
