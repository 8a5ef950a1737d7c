"""Standard output and standard error: colour, progress and safe text."""

import codecs
import errno
import os
import re
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from slr_cli.errors import ClosedPipe, OutputError
from slr_cli.progress import Progress
from slr_cli.wording import harmless

STYLES = {"title": "bold", "heading": "bold", "header": "dim", "note": "dim", "warning": "yellow", "plot": "cyan"}
PLAIN_SIGNS = {"×": "*", "²": "2", "…": "~", "−": "-", "–": "-", "√": "sqrt", "Σ": "sum", "•": "o", "│": "|"}
PLAIN_SIGNS |= {"±": "+-", "χ": "chi", "◆": "X", "┬": "+", "═": "=", "║": "I"}
PLAIN_SIGNS |= {"─": "-", "└": "+", "┤": "|", "\u2800": " "}
PROGRESS_DELAY = 0.5


def _plainly(error: UnicodeError) -> tuple[str, int]:
    """For a console that lacks a character."""
    assert isinstance(error, UnicodeEncodeError)
    char = error.object[error.start]
    return PLAIN_SIGNS.get(char, "." if "\u2800" < char <= "\u28ff" else "?"), error.start + 1


codecs.register_error("plainly", _plainly)


def _encodable(text: str, stream: TextIO) -> str:
    return text.encode(stream.encoding, "plainly").decode(stream.encoding)


@contextmanager
def writing_to_stdout() -> Iterator[None]:
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        # Windows reports a closed pipe as an invalid argument.
        if error.errno == errno.EPIPE or (error.errno == errno.EINVAL and sys.platform == "win32"):
            raise ClosedPipe from None
        raise OutputError(f"cannot write to standard output: {error.strerror}") from error


def show(lines: Iterable[tuple[str, str]]) -> None:
    """Print lines of text, each in its style if this is a terminal."""
    with writing_to_stdout():
        if not sys.stdout.isatty() or os.environ.get("NO_COLOR"):
            sys.stdout.write(_encodable("".join(f"{text}\n" for text, _ in lines), sys.stdout))
            return
        from rich.console import Console
        from rich.segment import Segment, Segments
        from rich.style import Style

        styles = {name: Style.parse(style) for name, style in STYLES.items()}
        segments = [Segment(_encodable(f"{text}\n", sys.stdout), styles.get(style)) for text, style in lines]
        Console().print(Segments(segments), crop=False, end="")


def emit(pieces: Iterable[bytes | memoryview]) -> None:
    """Machine output: UTF-8, unaltered, except that a terminal is shown control characters, not sent them."""
    for piece in pieces:
        if sys.stdout.isatty():
            text = bytes(piece).decode(errors="replace")
            piece = re.sub(r"[^\t\r\n]+|\r(?!\n)", lambda run: harmless(run[0]), text).encode()
        with writing_to_stdout():
            rest = memoryview(piece)
            while rest:  # an unbuffered stream may take only part
                rest = rest[sys.stdout.buffer.write(rest) :]


def _wrapped(line: str) -> str:
    """A terminal would break it within a word. For a log, it stays one line."""
    if not sys.stderr.isatty():
        return line
    import textwrap

    width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
    return textwrap.fill(line, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)


def print_error(*lines: str) -> None:
    with suppress(OSError):
        sys.stderr.write(_encodable("".join(f"{_wrapped(harmless(line))}\n" for line in lines), sys.stderr))
        sys.stderr.flush()


def _draw(progress: Progress, finished: threading.Event) -> None:
    if finished.wait(PROGRESS_DELAY):
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    console = Console(stderr=True)
    with Bar(console=console, transient=True, auto_refresh=False, redirect_stdout=False, redirect_stderr=False) as bar:
        while not finished.is_set():
            stage, total = progress.stage, progress.total
            task = bar.add_task(stage, total=total or None)
            while not finished.is_set() and stage == progress.stage:
                so_far = f" {progress.done / 1e6:,.0f} MB" if progress.done and not total else ""
                bar.update(task, completed=progress.done, description=stage + so_far, refresh=True)
                finished.wait(0.1)
            bar.remove_task(task)


@contextmanager
def progress_bar(wanted: bool = True) -> Iterator[Progress]:
    """Shows the progress on a terminal, once the work has lasted a while."""
    progress, finished = Progress(), threading.Event()
    drawer = threading.Thread(target=_draw, args=(progress, finished), daemon=True)
    if wanted and sys.stderr.isatty():
        drawer.start()
    try:
        yield progress
    finally:
        finished.set()
        if drawer.is_alive():
            drawer.join()
