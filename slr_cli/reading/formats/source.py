"""An input, and the grids that it offers. Each format's library is loaded only when it is met."""

import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

from slr_cli.errors import InputError, UsageError
from slr_cli.options.read_options import ReadOptions
from slr_cli.paths import STDIN
from slr_cli.progress import Progress
from slr_cli.reading.formats.content import Content, InputFile, size_of
from slr_cli.reading.formats.delimited import Text, delimited_grids
from slr_cli.reading.formats.grid import Grid
from slr_cli.reading.formats.lines import LineReader

WEB_PAGE = rb"(?i)<(?:!doctype|!--|\?xml|html|head|body|meta|style|table|div)"
SMALL_BYTES = 1 << 16
FORMAT_FLAGS = ("--sheet", "--delimiter", "--encoding", "--transpose")  # each means something for some formats only


def _allow_only(options: ReadOptions, kind: str, *flags: str) -> None:
    for flag in FORMAT_FLAGS:
        if flag in options.given and flag not in flags:
            raise InputError(f"{flag} has no meaning for {kind}; leave it out")


def _grids_of(content: Content, options: ReadOptions) -> list[Grid]:
    if content.file and content.format == "workbook":
        from slr_cli.reading.formats.workbook import sheet_grids

        _allow_only(options, "a workbook", "--sheet", "--transpose")
        return sheet_grids(content.file, options.sheet)
    if content.file and content.format == "parquet":
        from slr_cli.reading.formats.parquet import ParquetGrid

        _allow_only(options, "Parquet")
        return [ParquetGrid(content.file)]
    _allow_only(options, "a text file", "--delimiter", "--encoding", "--transpose")
    lines = LineReader(content.pieces, options)
    if re.match(WEB_PAGE, lines.opening):
        raise InputError(
            "this is a web page or XML, whatever its name says; "
            "open it in a spreadsheet program and save it as .xlsx or .csv"
        )
    if lines.opening.startswith((b'{"', b'[{"')):
        from slr_cli.reading.formats.json_lines import JsonLinesGrid

        _allow_only(options, "JSON", "--encoding")
        return [JsonLinesGrid(lines)]
    return delimited_grids(Text(lines), options.delimiter)


class Source(ABC):
    name: str
    size: int | None = 0  # in bytes; None for a pipe
    is_small = False  # a file that can be read again, and whose reading is mostly Python's work

    @abstractmethod
    def grids(self, options: ReadOptions, progress: Progress) -> AbstractContextManager[list[Grid]]:
        """Opens the input, and gives the ways to see it as rows, the likeliest first."""


class FileSource(Source):
    """If `kept` is given, a pipe is copied to a temporary file there, to be opened again."""

    def __init__(self, path: str, kept: ExitStack | None = None) -> None:
        self.name, self.size = "stdin" if path == STDIN else path, size_of(path)
        self.is_small = path != STDIN and self.size is not None and self.size <= SMALL_BYTES
        self._file = InputFile(path, kept)

    @contextmanager
    def grids(self, options: ReadOptions, progress: Progress) -> Iterator[list[Grid]]:
        with self._file.open(progress) as content:
            grids = _grids_of(content, options)
            if options.transpose:
                from slr_cli.reading.formats.transposed import TransposedGrid

                grids = [*map(TransposedGrid, grids)]
            yield grids


class DataFrameSource(Source):
    name = "DataFrame"

    def __init__(self, frame: Any) -> None:
        self._frame = frame

    @contextmanager
    def grids(self, options: ReadOptions, progress: Progress) -> Iterator[list[Grid]]:
        from slr_cli.reading.formats.data_frame import DataFrameGrid

        _allow_only(options, "a DataFrame")
        yield [DataFrameGrid(self._frame)]


def is_data_frame(value: Any) -> bool:
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def source_of(given: Any, kept: ExitStack | None = None) -> Source:
    if isinstance(given, str):
        return FileSource(given, kept)
    if is_data_frame(given):
        return DataFrameSource(given)
    kind = f"{type(given).__module__.partition('.')[0]}.{type(given).__name__}".removeprefix("builtins.")
    raise UsageError(f"the data must be a path or a pandas DataFrame, or a list of those, not {kind}")
