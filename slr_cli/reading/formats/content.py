"""A path or standard input as bytes: unpacked, and told apart by its first bytes."""

import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any, NamedTuple

import pyarrow as pa

from slr_cli.errors import InputError
from slr_cli.paths import STDIN
from slr_cli.progress import Progress
from slr_cli.reading import limits

COMPRESSIONS = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd"} | {
    b"BZh%d1AY" % level: "bz2" for level in range(1, 10)
}
FORMATS = {b"PK\x03\x04": "workbook", b"\xd0\xcf\x11\xe0": "workbook", b"PAR1": "parquet"}


class Content(NamedTuple):
    format: str  # "text", "workbook" or "parquet"
    pieces: Iterator[bytes]
    file: IO[bytes] | None  # set if the content is a file that can be read in any order


class _Rejoined(io.RawIOBase):
    """Pieces as a stream again."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self.pieces, self.piece = pieces, io.BytesIO()

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        if data := self.piece.read(size):
            return data
        self.piece = io.BytesIO(next(self.pieces, b""))
        return self.piece.read(size)


def _pieces(first: bytes, stream: Any, progress: Progress | None = None) -> Iterator[bytes]:
    piece = first
    while piece:
        if progress:
            progress.advance(len(piece))
        yield piece
        piece = stream.read(limits.BLOCK_BYTES)


def _unpacked(pieces: Iterator[bytes], compression: str) -> Iterator[bytes]:
    try:
        stream = pa.CompressedInputStream(pa.PythonFile(_Rejoined(pieces), "r"), compression)
        yield from _pieces(stream.read(limits.BLOCK_BYTES), stream)
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"this {compression} file is cut off or corrupt; get a fresh copy") from error


def _kind(first: bytes, kinds: dict[bytes, str]) -> str | None:
    return next((kind for magic, kind in kinds.items() if first.startswith(magic)), None)


def _widen_pipe(file: IO[bytes]) -> None:
    """Let the writer run a whole block ahead, where the system allows."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(file, fcntl.F_SETPIPE_SZ, limits.BLOCK_BYTES)


def size_of(path: str) -> int | None:
    """None for a pipe, and 0 for a path that cannot be read."""
    try:
        status = os.stat(0 if path == STDIN else path)
    except (OSError, ValueError):
        return 0
    return status.st_size if stat.S_ISREG(status.st_mode) else None


def on_disk(pieces: Iterator[bytes], stack: ExitStack) -> IO[bytes]:
    import tempfile

    file = stack.enter_context(tempfile.TemporaryFile())
    file.writelines(pieces)
    file.seek(0)
    return file


class InputFile:
    """A path or standard input. If `kept` is given, a pipe is copied to a temporary file there, to be opened again."""

    def __init__(self, path: str, kept: ExitStack | None = None) -> None:
        self.path = path
        self._kept = kept
        self._copy: IO[bytes] | None = None

    def _file(self, stack: ExitStack) -> IO[bytes]:
        if self._copy:
            self._copy.seek(0)
            return self._copy
        if os.path.isdir(self.path):
            raise InputError(f"this is a folder; name the files in it, as in {os.path.join(self.path, '*.csv')}")
        file: IO[bytes] = stack.enter_context(
            open(0 if self.path == STDIN else self.path, "rb", closefd=self.path != STDIN)
        )
        if not file.seekable():
            _widen_pipe(file)
        if self._kept and (self.path == STDIN or not file.seekable()):
            file = self._copy = on_disk(_pieces(file.read(limits.BLOCK_BYTES), file), self._kept)
        return file

    @contextmanager
    def open(self, progress: Progress) -> Iterator[Content]:
        try:
            with ExitStack() as stack:
                file = self._file(stack)
                first = file.read(limits.BLOCK_BYTES)
                pieces = _pieces(first, file, progress)
                if compression := _kind(first, COMPRESSIONS):
                    pieces = _unpacked(pieces, compression)
                    first = next(pieces, b"")
                    pieces = _pieces(first, _Rejoined(pieces))
                if not (format := _kind(first, FORMATS)):
                    yield Content("text", pieces, None)
                    return
                if compression or not file.seekable():
                    file = on_disk(pieces, stack)
                file.seek(0)
                yield Content(format, pieces, file)
        except FileNotFoundError as error:
            raise InputError("there is no such file; check the path") from error
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror or error}") from error
