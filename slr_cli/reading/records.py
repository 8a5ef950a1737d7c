"""Where the records and fields of delimited text begin and end, found on whole arrays of bytes.

Arrow's parser needs whole records of one width, and says nothing of lines or of a quote left open.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Array, Bools, Ints
from slr_cli.errors import InputError
from slr_cli.reading import limits
from slr_cli.reading.lines import CR, LF, Chunk, is_line_end

QUOTE, SPACE, TAB = b'" \t'


def _is_any(codes: Array, members: bytes) -> Bools:
    found: Bools = codes == members[0]
    for member in members[1:]:
        found |= codes == member
    return found


def quote_edges(data: bytes, separators: bytes) -> Ints:
    """The positions at which quoted cells open and close, alternately.

    An even run of quotes changes nothing. An odd run at the start of a field opens or closes a cell. An odd
    run elsewhere closes the cell or, like an inch mark, is plain text: either way the text after it is outside.
    """
    if b'"' not in data:
        return np.zeros(0, np.intp)
    codes = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(codes == QUOTE)
    firsts = np.flatnonzero(np.diff(quotes, prepend=-2) != 1)
    lengths = np.diff(firsts, append=len(quotes))
    odd = np.flatnonzero(lengths & 1)
    starts, lengths = quotes[firsts[odd]], lengths[odd]
    toggles = _is_any(codes[starts - 1], separators + b"\r\n") | (starts == 0)
    counts = toggles.cumsum()
    inside = (counts - np.maximum.accumulate(counts * ~toggles)) & 1
    changes = np.flatnonzero(np.diff(inside, prepend=0))
    edges: Ints = (starts + (lengths - 1) * (1 - inside))[changes]
    return edges


def _outside(marks: Bools, edges: Ints) -> Ints:
    positions = np.flatnonzero(marks)
    return positions[np.searchsorted(edges, positions) & 1 == 0] if len(edges) else positions


def _never_closed(chunk: Chunk, position: int) -> InputError:
    line = chunk.first_line + np.count_nonzero(is_line_end(chunk.data)[:position])
    return InputError(f"line {line} opens a quote that is never closed; close it, or use --exclude {line}")


def _ends_outside_quotes(data: bytes, separators: bytes) -> bool:
    """True if the last quote surely closes a cell, which spares a scan of the whole chunk."""
    last = data.rfind(b'"')
    return last < 0 or (last > 0 and data[last - 1] not in separators + b'"\r\n')


def whole_records(chunks: Iterator[Chunk], separators: bytes) -> Iterator[Chunk]:
    """The chunks, cut again so that none ends inside a quoted cell."""
    rest = None
    for chunk in chunks:
        if rest:
            chunk = Chunk(rest.data + chunk.data, rest.first_line, rest.line_count + chunk.line_count)
            rest = None
        if not _ends_outside_quotes(chunk.data, separators):
            edges = quote_edges(chunk.data, separators)
            if len(edges) % 2:
                ends = is_line_end(chunk.data)
                cut = int(_outside(ends, edges).max(initial=-1)) + 1
                count = int(np.count_nonzero(ends[:cut]))
                rest = Chunk(chunk.data[cut:], chunk.first_line + count, chunk.line_count - count)
                chunk = Chunk(chunk.data[:cut], chunk.first_line, count)
        if chunk.data:
            yield chunk
        if rest and len(rest.data) > limits.RECORD_BYTES:
            break
    if rest:
        raise _never_closed(rest, quote_edges(rest.data, separators)[-1])


def _spans(size: int, starts: Ints, stops: Ints) -> Bools:
    """True inside each of some disjoint, ordered spans."""
    lengths = np.diff(np.column_stack([starts, stops]).ravel(), prepend=0, append=size)
    return np.repeat(np.arange(len(lengths)) & 1 == 1, lengths)


def tabs_for_gaps(data: bytes, least_gap: int) -> bytes:
    """Aligned columns as tab-separated ones. A gap is a tab, or at least this many spaces."""
    codes = np.frombuffer(data, np.uint8).copy()
    is_blank = _is_any(codes, b" \t")
    if len(edges := quote_edges(data, b" \t")):
        is_blank &= ~_spans(len(codes), edges[::2], edges[1::2])
    starts, stops = np.flatnonzero(np.diff(is_blank, prepend=False, append=False)).reshape(-1, 2).T
    is_margin = _is_any(codes[starts - 1], b"\r\n") | _is_any(codes[stops], b"\r\n")
    between = starts[~is_margin]
    codes[starts[~is_margin & (stops - starts >= least_gap)]] = TAB
    is_blank[between] = False
    return codes[~is_blank].tobytes()


class Records(NamedTuple):
    data: bytes  # every record has the table's width
    lines: Ints  # where each begins
    fields: Ints  # how many each had; one whose extra fields are all empty counts as a full one


def record_ends(data: bytes, delimiter: bytes) -> Ints:
    return _outside(is_line_end(data), quote_edges(data, delimiter))


def squared_off(chunk: Chunk, delimiter: bytes, width: int, named_width: int) -> Records:
    """Pad the short records and fold the long ones into their last cell."""
    codes = np.frombuffer(chunk.data, np.uint8)
    edges = quote_edges(chunk.data, delimiter)
    line_ends = np.flatnonzero(is_line_end(chunk.data))
    quotes_before = np.searchsorted(edges, line_ends)
    is_inside = quotes_before & 1 == 1
    # A stray quote that another stray quote closes, lines later, would swallow the rows between them.
    closers = quotes_before[is_inside]
    stray = closers[~_is_any(codes[edges[closers] + 1], delimiter + b" \r\n")]
    if len(stray):
        raise _never_closed(chunk, edges[stray[0] - 1])
    last_lines = np.flatnonzero(~is_inside)
    ends = line_ends[last_lines]
    ends -= (codes[ends] == LF) & (codes[ends - 1] == CR) & (ends > 0)
    delimiters = _outside(codes == delimiter[0], edges)
    before_end = np.searchsorted(delimiters, ends)
    fields = np.diff(before_end, prepend=0) + 1
    first_delimiter = before_end - (fields - 1)

    keep = np.ones(len(codes), np.intp)
    if len(long := np.flatnonzero(fields > width)):
        filled = (~_is_any(codes, delimiter + b' "')).cumsum(dtype=np.int32)
        is_empty = filled[ends[long] - 1] == filled[delimiters[first_delimiter[long] + named_width - 1]]
        fields[long[is_empty]] = width
        extra_starts = delimiters[first_delimiter[long] + width - 1]
        keep[_spans(len(codes), extra_starts[is_empty], ends[long[is_empty]])] = 0
        folded = _spans(len(codes), extra_starts[~is_empty], ends[long[~is_empty]])
        codes = np.where(folded & _is_any(codes, delimiter + b'"\r\n'), SPACE, codes)
    # Arrow pads an empty line itself.
    missing = np.maximum(width - fields, 0) * (ends > np.concatenate(([0], line_ends[last_lines[:-1]] + 1)))
    keep[ends] += missing
    data = np.repeat(codes, keep)
    if missing.any():
        padding_ends = keep.cumsum()[ends] - 1
        data[_spans(len(data), padding_ends - missing, padding_ends)] = delimiter[0]
    lines = chunk.first_line + np.concatenate(([0], last_lines[:-1] + 1))
    return Records(data.tobytes(), lines, fields)
