"""JSON Lines, or a JSON array: objects whose keys are the columns."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import chain, islice, repeat
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import json as arrow_json

from slr_cli import arrow
from slr_cli.arrays import Array, Bools, Floats, Ints
from slr_cli.arrow import Strings
from slr_cli.errors import InputError
from slr_cli.reading import limits
from slr_cli.reading.formats.columns import ArrowColumn, Column, PythonColumn, spell
from slr_cli.reading.formats.delimited import Text
from slr_cli.reading.formats.grid import Cells, Grid, Layout, Row
from slr_cli.reading.formats.json_array import array_as_lines
from slr_cli.reading.formats.lines import Chunk, LineReader
from slr_cli.wording import quoted

ARROW_TYPES = {int: pa.float64(), float: pa.float64(), str: pa.string()}
HEAD_CELLS = 1_000_000


def _object(line: str | bytes, number: int, parse_float: Any = None) -> dict[str, Any]:
    try:
        parsed = json.loads(line, parse_float=parse_float) if line.strip() else {}
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise InputError(f"line {number} is not one whole JSON object; mend it, or use --exclude {number}")
    return parsed


def _objects(chunk: Chunk, parse_float: Any = None) -> list[dict[str, Any]]:
    lines = chunk.data.splitlines()
    try:
        objects: list[dict[str, Any]] = json.loads(b"[%s]" % b",".join(lines), parse_float=parse_float)
    except (ValueError, RecursionError):
        objects = []
    if len(objects) == len(lines) and set(map(type, objects)) == {dict}:
        return objects
    return [_object(line, number, parse_float) for number, line in enumerate(lines, chunk.first_line)]


def _arrow_columns(chunk: Chunk, types: dict[str, Any]) -> dict[str, Column]:
    """Arrow reads a chunk if each line is an object, and each of these keys has one type throughout."""
    parsing = arrow_json.ParseOptions(explicit_schema=pa.schema(types), unexpected_field_behavior="ignore")
    try:
        table = arrow_json.read_json(
            pa.py_buffer(chunk.data), arrow_json.ReadOptions(use_threads=False, block_size=len(chunk.data)), parsing
        )
        table.validate(full=True)
    except pa.ArrowException:
        return {}
    is_whole = table.num_rows == chunk.line_count
    return {key: ArrowColumn(pa.concat_arrays(table[key].chunks)) for key in types if is_whole}


class _JsonColumn(Column):
    """Its numbers are float64, but their text is as it was written."""

    is_decimal = True

    def __init__(self, typed: Column, as_written: Callable[[], Column]) -> None:
        self.typed, self.as_written = typed, as_written

    @cached_property
    def text(self) -> Strings:
        spelled, stored = self.parts()
        if stored is None:
            return spelled
        written = self.as_written().text
        return written if spelled is None else arrow.where(np.isnan(stored), spelled, written)

    def parts(self) -> tuple[Strings | None, Floats | None]:
        return self.typed.parts()

    def cast(self, kind: Any, translation: bytes | None = None) -> Array | None:
        return self.typed.cast(kind, translation)

    def values(self) -> list[Any]:
        return self.typed.values()


class _JsonCells(Cells):
    def __init__(self, chunk: Chunk, keys: list[str], by_arrow: dict[str, Column]) -> None:
        super().__init__(np.arange(chunk.first_line, chunk.first_line + chunk.line_count), len(keys))
        self.chunk, self.keys, self.by_arrow = chunk, keys, by_arrow
        self.objects = cache(partial(_objects, chunk))

    def _by_python(self, position: int, *parse_float: Any) -> Column:
        return PythonColumn([*map(dict.get, self.objects(*parse_float), repeat(self.keys[position]))])

    def _parse(self, position: int) -> Column:
        typed = self.by_arrow.get(self.keys[position]) or self._by_python(position)
        return _JsonColumn(typed, partial(self._by_python, position, str))

    def is_blank(self, rows: Ints) -> Bools:
        lines = [] if self.by_arrow else self.chunk.data.splitlines()
        return np.array([not lines[row].strip() for row in rows.tolist()], bool) if lines else np.zeros(len(rows), bool)

    def release(self) -> None:
        super().release()
        self.objects.cache_clear()


class JsonLinesGrid(Grid):
    has_fixed_header = True
    line_word = "line"

    def __init__(self, lines: LineReader) -> None:
        if lines.opening.startswith(b"["):
            lines.pieces, self.line_word = array_as_lines(lines.pieces), "row"
        self.text = text = Text(lines)
        numbered = islice(enumerate(text.lines_from(0), text.first_line), limits.HEAD_ROWS)
        self.first_objects: list[tuple[int, dict[str, Any]]] = []
        self.types: dict[str, Any] = {}  # Arrow's, for each key's first value
        for number, line in numbered:
            self.first_objects.append((number, fields := _object(line, number)))
            self.types |= {
                key: ARROW_TYPES.get(type(value)) for key, value in fields.items() if not self.types.get(key)
            }
            limits.check_column_count(len(self.types))
        self.keys = list(self.types)

    def removed_lines(self) -> list[Ints]:
        return self.text.reader.removed_lines

    def head(self) -> Iterator[Row]:
        yield Row(0, 0, self.keys)
        for number, fields in self.first_objects[: max(HEAD_CELLS // (len(self.keys) or 1), 1)]:
            yield Row(number, number, [spell(fields.get(key)) for key in self.keys])

    def chunks(self, layout: Layout, positions: Sequence[int]) -> Iterator[Chunk]:
        return self.text.chunks_from(1)

    def split(self, chunk: Chunk, layout: Layout, positions: Sequence[int]) -> Cells:
        if not self.copies_rows:
            types = {key: self.types[key] for key in (self.keys[at] for at in positions) if self.types[key]}
            return _JsonCells(chunk, self.keys, _arrow_columns(chunk, types))
        cells = _JsonCells(chunk, self.keys, {})
        if new := set(chain.from_iterable(cells.objects())) - set(self.keys):
            row, key = next((row, key) for row, fields in enumerate(cells.objects()) for key in fields if key in new)
            raise InputError(f"line {cells.lines[row]} has a new key, {quoted(key)}; put it in the first line too")
        return cells
