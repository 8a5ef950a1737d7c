"""A path or standard input as bytes: unpacked, and told apart by its first bytes."""

import io
import os
import re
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

# Patterns for the first bytes. A table of text may start with PAR1 or BZh too.
COMPRESSIONS = {"gzip": rb"\x1f\x8b", "zstd": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", "bz2": rb"BZh[1-9]1AY"}
FORMATS = {"workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0", "parquet": rb"PAR1[\0-\x08\x0e-\x1b]"}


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

    def readinto(self, buffer: Any) -> int:
        if count := self.piece.readinto(buffer):
            return count
        self.piece = io.BytesIO(next(self.pieces, b""))
        return self.piece.readinto(buffer)


def _pieces(first: bytes, stream: Any, progress: Progress | None = None) -> Iterator[bytes]:
    piece = first
    while piece:
        if progress:
            progress.advance(len(piece))
        yield piece
        piece = stream.read(limits.BLOCK_BYTES)


@contextmanager
def failure_explained() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise InputError("there is no such file; check the path") from error
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}") from error


def _explained(pieces: Iterator[bytes]) -> Iterator[bytes]:
    with failure_explained():
        yield from pieces


def _unpacked(pieces: Iterator[bytes], compression: str) -> Iterator[bytes]:
    from isal import igzip, isal_zlib

    packed = _Rejoined(pieces)
    try:
        # Arrow's gzip refuses the zeros with which tapes and some loggers pad a file.
        is_gzip = compression == "gzip"
        stream = igzip.open(packed) if is_gzip else pa.CompressedInputStream(pa.PythonFile(packed, "r"), compression)
        yield from _pieces(stream.read(limits.BLOCK_BYTES), stream)
    except (OSError, EOFError, isal_zlib.error, pa.ArrowException) as error:  # type: ignore[misc]
        raise InputError(f"this {compression} file is cut off or corrupt; get a fresh copy") from error


def _kind(first: bytes, patterns: dict[str, bytes]) -> str | None:
    return next((kind for kind, pattern in patterns.items() if re.match(pattern, first)), None)


def _is_on_disk(file: IO[bytes]) -> bool:
    """On Windows a pipe claims to be seekable, so that is not asked."""
    return stat.S_ISREG(os.fstat(file.fileno()).st_mode)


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
        self._version: tuple[int, ...] | None = None  # of the file when it was first opened

    def _check_unchanged(self, file: IO[bytes]) -> None:
        """The second reading must meet the rows of the first."""
        if self._kept and not self._copy:
            status = os.fstat(file.fileno())
            version = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
            if self._version not in (None, version):
                raise InputError("the file changed while it was being read; fit a copy of it, or pipe it in")
            self._version = version

    def _file(self, stack: ExitStack) -> IO[bytes]:
        if self._copy:
            self._copy.seek(0)
            return self._copy
        if os.path.isdir(self.path):
            raise InputError(f"this is a folder; name the files in it, as in {os.path.join(self.path, '*.csv')}")
        file: IO[bytes] = stack.enter_context(
            open(0 if self.path == STDIN else self.path, "rb", closefd=self.path != STDIN)
        )
        if not _is_on_disk(file):
            _widen_pipe(file)
        if self._kept and (self.path == STDIN or not _is_on_disk(file)):
            file = self._copy = on_disk(_pieces(file.read(limits.BLOCK_BYTES), file), self._kept)
        return file

    def _content(self, file: IO[bytes], progress: Progress, stack: ExitStack) -> Content:
        first = file.read(limits.BLOCK_BYTES)
        pieces = _pieces(first, file, progress)
        if compression := _kind(first, COMPRESSIONS):
            pieces = _unpacked(pieces, compression)
            first = next(pieces, b"")
            pieces = _pieces(first, _Rejoined(pieces))
        if not (format := _kind(first, FORMATS)):
            return Content("text", pieces, None)
        whole = on_disk(pieces, stack) if compression or not _is_on_disk(file) else file
        whole.seek(0)
        return Content(format, pieces, whole)

    @contextmanager
    def open(self, progress: Progress) -> Iterator[Content]:
        is_second_reading = self._version is not None
        with ExitStack() as stack:
            with failure_explained():
                file = self._file(stack)
                self._check_unchanged(file)
                content = self._content(file, progress, stack)
            yield content._replace(pieces=_explained(content.pieces))
            if is_second_reading:
                self._check_unchanged(file)
