"""Bytes as numbered runs of whole UTF-8 lines."""

import codecs
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Bools, Ints
from slr_cli.errors import InputError
from slr_cli.options.read_options import ReadOptions
from slr_cli.reading import limits
from slr_cli.wording import quoted

LF, CR = b"\n\r"
LONG_LINE = 50
BLANK_SIGNS = b" \t\r\n,;"
LEADING_NULS = rb"(?<![^\r\n])\0+"


class Chunk(NamedTuple):
    data: bytes  # ends with a line end
    first_line: int
    line_count: int
    ends_abruptly: bool = False  # that last line end was not in the input


def is_line_end(data: bytes) -> Bools:
    """True at each LF, and at each CR that no LF follows."""
    codes = np.frombuffer(data, np.uint8)
    ends: Bools = codes == LF
    if b"\r" in data:
        alone = codes == CR
        alone[:-1] &= ~ends[1:]
        ends |= alone
    return ends


def is_ascii(data: bytes) -> bool:
    """As `bytes.isascii`, but other threads run meanwhile."""
    return data.isascii() if len(data) < 1 << 16 else bool(np.frombuffer(data, np.uint8).max() < 128)


def _encoding(sample: bytes) -> str:
    from charset_normalizer import from_bytes

    if len(sample) >= limits.BLOCK_BYTES and (end := max(sample.rfind(b"\n"), sample.rfind(b"\r"))) > 0:
        sample = sample[: end + end % 2]  # whole lines have whole characters
    # Its ranking puts Windows-1252 above valid UTF-8 on short files, so only its list of candidates is used.
    candidates = from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100)
    return min((match.encoding for match in candidates), key=lambda name: name == "cp1252", default="utf_8")


def not_text(line: int | None, encoding: str = "UTF-8") -> InputError:
    place = f"line {line}" if line else "this file"
    return InputError(f"{place} is not {encoding} text; if it is text, name its encoding with --encoding")


def _transcoded(pieces: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    try:
        for text in codecs.iterdecode(pieces, encoding):
            yield text.encode()
    except UnicodeError as error:
        raise not_text(None, encoding) from error


def _runs_of_lines(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Each ends with a line unless it is the last."""
    waiting: list[bytes | memoryview] = [b""]  # the end of the last piece that was cut, and the pieces since
    for piece in pieces:
        # A CR at the very end may be half of a CRLF.
        cut = (piece.rfind(b"\n") + 1) or (piece.rfind(b"\r", 0, -1) + 1)
        # With long lines, one piece holds too few rows to pay for the calls that handle them.
        if cut and (len(waiting) > 1 or piece.count(b"\n", 0, 100 * LONG_LINE) >= min(len(piece) // LONG_LINE, 100)):
            yield b"".join([*waiting, memoryview(piece)[:cut]])
            waiting, piece = [], piece[cut:]
        waiting.append(piece)
        if sum(map(len, waiting)) > limits.RECORD_BYTES:
            break
    if any(waiting):
        yield b"".join(waiting).rstrip(b"\x1a")  # the end-of-file mark of DOS


def _chunk(data: bytes, first_line: int) -> Chunk:
    ends_abruptly = bool(data) and not data.endswith((b"\n", b"\r"))
    data += b"\n" if ends_abruptly else b""
    return Chunk(data, first_line, int(np.count_nonzero(is_line_end(data))), ends_abruptly)


def is_excluded(lines: Ints, ranges: Sequence[tuple[int, int]]) -> Bools:
    excluded = np.zeros(len(lines), bool)
    for first, last in ranges:
        excluded[np.searchsorted(lines, first) : np.searchsorted(lines, last, "right")] = True
    return excluded


def _without_nuls(chunk: Chunk) -> Chunk:
    """A power cut leaves NUL bytes for what was lost. They are harmless only where no line was under way."""
    data = re.sub(LEADING_NULS, b"", chunk.data)
    if broken := data.find(b"\0\0") + 1:
        *above, start = data[: broken - 1].splitlines()
        line = chunk.first_line + len(above)
        raise InputError(
            f"line {line}, {quoted(start.decode(errors='replace'))}, breaks off in NUL bytes, "
            f"as after a power cut; leave it out with --exclude {line}"
        )
    return chunk._replace(data=data, line_count=int(np.count_nonzero(is_line_end(data))))


class LineReader:
    def __init__(self, pieces: Iterator[bytes], options: ReadOptions) -> None:
        self.encoding = "utf-8"
        pieces = self._as_utf8(pieces, options.encoding)
        first = next(pieces, b"").removeprefix(codecs.BOM_UTF8)
        if re.sub(rb"\0{8,}|\0+$", b"", first[:512]).count(0) > 1:  # a power cut leaves long runs
            raise InputError(
                "this is not text, a workbook or Parquet; unpack it or save it as CSV (for UTF-16 text, "
                "try --encoding utf-16-le)"
            )
        self.opening = b"".join(first[:400].split())  # the first signs, which tell the format
        self.pieces: Iterator[bytes] = chain([first], pieces)
        self.removed_lines: list[Ints] = []
        self._excluded_lines = [] if options.transpose else options.excluded_lines

    def _as_utf8(self, pieces: Iterator[bytes], given: str | None) -> Iterator[bytes]:
        """ASCII tells nothing of the encoding, so that is asked only of the first piece with more."""
        for piece in pieces:
            if given or not is_ascii(piece):
                piece += b"" if piece[-4096:].isascii() else next(pieces, b"")
                self.encoding = codecs.lookup(given or _encoding(piece)).name
                rest = chain([piece], pieces)
                yield from rest if self.encoding == "utf-8" else _transcoded(rest, self.encoding)
                return
            yield piece

    def _emptied(self, chunk: Chunk) -> Chunk:
        """Excluded lines become empty ones, so that the others keep their numbers."""
        numbers = chunk.first_line + np.arange(chunk.line_count)
        excluded = np.flatnonzero(is_excluded(numbers, self._excluded_lines))
        if not len(excluded):
            return chunk
        lines = np.array(chunk.data.splitlines(keepends=True), object)
        is_filled = np.array([bool(line.strip(BLANK_SIGNS)) for line in lines[excluded]])
        self.removed_lines.append(numbers[excluded[is_filled]])
        lines[excluded] = b"\r\n"  # a bare LF would join a CR before it
        return chunk._replace(data=b"".join(lines))

    def chunks(self) -> Iterator[Chunk]:
        line = 1
        for data in _runs_of_lines(self.pieces):
            chunk = _chunk(data, line)
            if len(chunk.data) > limits.RECORD_BYTES and chunk.ends_abruptly:
                line += chunk.line_count - 1
                raise InputError(
                    f"line {line} is over {limits.RECORD_BYTES >> 20} MB long, the limit; is this a table?"
                )
            line += chunk.line_count
            chunk = self._emptied(chunk) if self._excluded_lines else chunk
            if chunk.data:
                yield _without_nuls(chunk) if b"\0" in data else chunk


def from_line(chunk: Chunk, line: int) -> Chunk:
    skipped = min(line - chunk.first_line, chunk.line_count)
    if skipped <= 0:
        return chunk
    start = np.flatnonzero(is_line_end(chunk.data))[skipped - 1] + 1
    return chunk._replace(
        data=chunk.data[start:], first_line=chunk.first_line + skipped, line_count=chunk.line_count - skipped
    )
