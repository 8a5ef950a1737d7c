"""Writes a run's files so that they all appear whole, or none is touched."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Self

from slr_cli.errors import OutputError, UsageError
from slr_cli.paths import STDIN


def _status(path: str | int) -> os.stat_result | None:
    try:
        return os.stat(path)
    except (OSError, ValueError):
        return None


def _is_special(path: str) -> bool:
    """A device or a pipe, which is written to and never replaced."""
    status = _status(path)
    is_descriptor = os.path.abspath(path).startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/"))
    return is_descriptor or (status is not None and not stat.S_ISREG(status.st_mode))


def _take_after(draft: str, older: os.stat_result) -> None:
    """Gives the draft the owner, group and mode of the file that it replaces, as far as this user may."""
    for owner in (-1, older.st_uid) if hasattr(os, "chown") else ():
        with suppress(OSError):
            os.chown(draft, owner, older.st_gid)
    with suppress(OSError):  # some file systems have no modes
        os.chmod(draft, stat.S_IMODE(older.st_mode))


@contextmanager
def _failure_explained(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = "its folder does not exist; make it first" if isinstance(error, FileNotFoundError) else error.strerror
        raise OutputError(f"cannot write {path}: {cause or error}") from error


class Outputs:
    """Each file is written under a temporary name beside its target, and `commit` renames them."""

    def __init__(self, paths: Sequence[str], inputs: Sequence[str], prints_rows: bool = False) -> None:
        self.paths = paths
        self.drafts: dict[str, str] = {}
        read = [_status(0 if path == STDIN else path) for path in inputs] if paths or prints_rows else []

        def is_input(path: str | int) -> bool:
            status = _status(path)
            if status is None or not stat.S_ISREG(status.st_mode):
                return False
            return any(each and os.path.samestat(each, status) for each in read)

        if prints_rows and is_input(1):
            raise UsageError("standard output is an input, which would grow without end; send it to another file")
        targets = [os.path.normcase(os.path.realpath(path)) for path in paths]
        for path, target in zip(paths, targets, strict=True):
            if is_input(path):
                raise UsageError(f"{path} is an input, and would be overwritten; choose another name")
            if targets.count(target) > 1 and not _is_special(path):
                raise UsageError(f"{path} is named for two outputs; give each a file of its own")
            if os.path.isdir(path) or not os.path.basename(path):
                raise OutputError(f"cannot write {path}: it is a folder; name a file in it")

    def __enter__(self) -> Self:
        """Makes the drafts now, so that a path that cannot be written fails before the slow work."""
        try:
            for path in (path for path in self.paths if not _is_special(path)):
                folder = os.path.dirname(os.path.realpath(path))
                self.drafts[path] = os.path.join(folder, f".slr-{os.urandom(6).hex()}.tmp")
                older = _status(path)
                with _failure_explained(path):
                    if older:
                        os.close(os.open(path, os.O_WRONLY))  # a read-only file is not to be replaced
                    os.close(
                        os.open(self.drafts[path], os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600 if older else 0o666)
                    )
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for draft in self.drafts.values():
            with suppress(OSError):
                os.unlink(draft)

    @contextmanager
    def open(self, path: str) -> Iterator[IO[bytes]]:
        with _failure_explained(path), open(self.drafts.get(path, path), "wb" if path in self.drafts else "ab") as file:
            yield file

    def commit(self) -> None:
        for path, draft in self.drafts.items():
            with _failure_explained(path):
                if older := _status(path):
                    _take_after(draft, older)
                os.replace(draft, os.path.realpath(path))
        self.drafts = {}
