"""Which bytes of delimited text lie inside quoted cells."""

import re
from collections.abc import Iterator

import numpy as np

from slr_cli.arrays import Array, Bools, Ints
from slr_cli.errors import InputError
from slr_cli.reading import limits
from slr_cli.reading.formats.lines import Chunk, is_line_end

QUOTE = ord('"')


def is_any(codes: Array, members: bytes) -> Bools:
    found: Bools = codes == members[0]
    for member in members[1:]:
        found |= codes == member
    return found


def _packed(marks: Bools) -> Ints:
    """64 marks to a word, the first in the lowest bit."""
    packed = np.packbits(marks, bitorder="little")
    return np.concatenate([packed, np.zeros(-len(packed) % 8, np.uint8)]).view("<u8")


def _is_odd_so_far(words: Ints) -> Ints:
    """A running exclusive or of the bits."""
    for shift in 1, 2, 4, 8, 16, 32:
        words = words ^ words << shift
    words[1:] ^= -np.bitwise_xor.accumulate(words[:-1] >> 63)
    return words


def _without_inch_marks(is_quote: Bools, is_boundary: Bools) -> Bools:
    """The quotes that open or close a cell.

    An even run of quotes changes nothing. An odd run at the start of a field opens or closes a cell. An odd
    run elsewhere closes the cell or is plain text: either way, what follows it is outside.
    """
    places = np.flatnonzero(is_quote)
    firsts = np.flatnonzero(np.diff(places, prepend=-2) != 1)
    runs = places[firsts[np.diff(firsts, append=len(places)) & 1 == 1]]
    toggles = is_boundary[runs - 1]  # the last byte, a line end, stands in for the one before the first
    counts = toggles.cumsum()
    is_inside = (counts - np.maximum.accumulate(np.where(toggles, 0, counts))) & 1
    edges = np.zeros_like(is_quote)
    edges[runs[np.diff(is_inside, prepend=0) != 0]] = True
    return edges


def _unpacked(words: Ints, count: int) -> Bools:
    return np.unpackbits(words.view(np.uint8), count=count, bitorder="little").view(bool)


def _quoted(is_quote: Bools, is_boundary: Bools, boundaries: Ints) -> Ints:
    """Packed marks inside quoted cells. The delimiters and line ends are given both plain and packed."""
    quotes = _packed(is_quote)
    quoted = _is_odd_so_far(quotes)
    may_precede = quotes | boundaries
    may_open = may_precede << 1 | np.concatenate([np.ones(1, "<u8"), may_precede[:-1] >> 63])
    if (quotes & quoted & ~may_open).any():
        quoted = _is_odd_so_far(_packed(_without_inch_marks(is_quote, is_boundary)))
    return quoted


def unquoted(is_boundary: Bools, is_quote: Bools) -> Bools:
    """Those of the delimiters and line ends that lie outside quoted cells."""
    boundaries = _packed(is_boundary)
    return _unpacked(boundaries & ~_quoted(is_quote, is_boundary, boundaries), len(is_quote))


def is_quoted(data: bytes, separators: bytes) -> Bools:
    codes = np.frombuffer(data, np.uint8)
    is_boundary = is_any(codes, separators + b"\r\n")
    return _unpacked(_quoted(codes == QUOTE, is_boundary, _packed(is_boundary)), len(codes))


def ditto_marks(line: int) -> InputError:
    return InputError(
        f'line {line} has a lone ", which as a ditto mark would swallow the cells after it; '
        "write out the values that such marks stand for"
    )


def _never_closed(chunk: Chunk, separators: bytes, inside: int) -> InputError:
    """For the quoted cell that holds this position."""
    is_inside, ends = is_quoted(chunk.data, separators), is_line_end(chunk.data)
    record_start = np.flatnonzero((ends & ~is_inside)[:inside]).max(initial=-1) + 1
    line = chunk.first_line + int(np.count_nonzero(ends[:record_start]))
    opener = np.flatnonzero(~is_inside[:inside]).max(initial=-1) + 1
    if chunk.data[opener + 1] in separators + b"\r\n":
        return ditto_marks(line)
    return InputError(f"line {line} opens a quote that is never closed; close it, or use --exclude {line}")


def refuse_strays(chunk: Chunk, delimiter: bytes) -> None:
    """A stray quote that another stray quote closes, lines later, would swallow the rows between them."""
    codes, is_inside = np.frombuffer(chunk.data, np.uint8), is_quoted(chunk.data, delimiter)
    openers, closers = np.flatnonzero(np.diff(is_inside, prepend=False)).reshape(-1, 2).T
    breaks = np.flatnonzero(is_line_end(chunk.data) & is_inside)
    cells = np.searchsorted(closers, breaks)
    opener, closer = openers[cells], closers[cells]
    is_stray = ~is_any(codes[closer + 1], delimiter + b' "\r\n')
    are_lone = is_any(codes[opener + 1], delimiter + b"\r\n") & is_any(codes[closer - 1], delimiter + b"\r\n")
    for at in np.flatnonzero(are_lone).tolist():
        is_stray[at] |= re.search(rb"[0-9]", chunk.data[opener[at] : closer[at]]) is not None
    if is_stray.any():
        raise _never_closed(chunk, delimiter, breaks[is_stray][0])


def _surely_ends_outside(data: bytes, separators: bytes) -> bool:
    """True if the last few quotes show it, which spares a scan of the whole chunk."""
    end = data.rfind(b'"') + 1
    tail = data[max(end - 64, 0) : end]
    before = tail.rstrip(b'"')
    return not end or ((len(tail) - len(before)) % 2 == 1 and before[-1:] not in separators + b"\r\n")


def whole_records(chunks: Iterator[Chunk], separators: bytes) -> Iterator[Chunk]:
    """The chunks, cut again so that none ends inside a quoted cell."""
    rest = None
    for chunk in chunks:
        if rest:
            chunk = chunk._replace(
                data=rest.data + chunk.data, first_line=rest.first_line, line_count=rest.line_count + chunk.line_count
            )
            rest = None
        if not _surely_ends_outside(chunk.data, separators) and (quoted := is_quoted(chunk.data, separators))[-1]:
            ends = is_line_end(chunk.data)
            cut = int(np.flatnonzero(ends & ~quoted).max(initial=-1)) + 1
            count = int(np.count_nonzero(ends[:cut]))
            rest = Chunk(chunk.data[cut:], chunk.first_line + count, chunk.line_count - count)
            chunk = Chunk(chunk.data[:cut], chunk.first_line, count)
        if chunk.data:
            yield chunk
        if rest and len(rest.data) > limits.RECORD_BYTES:
            break
    if rest:
        raise _never_closed(rest, separators, len(rest.data) - 1)
