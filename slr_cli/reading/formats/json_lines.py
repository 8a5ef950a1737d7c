"""JSON Lines, or a JSON array: objects whose keys are the columns."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain, islice, repeat
from typing import Any

from slr_cli.arrays import Ints
from slr_cli.errors import InputError
from slr_cli.reading import limits
from slr_cli.reading.formats.columns import Column, PythonColumn, spell
from slr_cli.reading.formats.delimited import Text
from slr_cli.reading.formats.grid import Cells, Grid, Layout, Row, TypedCells
from slr_cli.reading.formats.json_array import array_as_lines
from slr_cli.reading.formats.lines import Chunk, LineReader
from slr_cli.wording import quoted


def _object(line: str | bytes, number: int) -> dict[str, Any]:
    try:
        parsed = json.loads(line) if line.strip() else {}
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise InputError(f"line {number} is not one whole JSON object; mend it, or use --exclude {number}")
    return parsed


def _objects(chunk: Chunk) -> list[dict[str, Any]]:
    lines = chunk.data.splitlines()
    try:
        objects: list[dict[str, Any]] = json.loads(b"[%s]" % b",".join(lines))
    except (ValueError, RecursionError):
        objects = []
    if len(objects) == len(lines) and set(map(type, objects)) == {dict}:
        return objects
    return [_object(line, number) for number, line in enumerate(lines, chunk.first_line)]


class JsonLinesGrid(Grid):
    has_fixed_header = True
    line_word = "line"

    def __init__(self, lines: LineReader) -> None:
        if lines.opening.startswith(b"["):
            lines.pieces, self.line_word = array_as_lines(lines.pieces), "row"
        self.text = text = Text(lines)
        numbered = islice(enumerate(text.lines_from(0), text.first_line), limits.HEAD_ROWS)
        self.first_objects = [(number, _object(line, number)) for number, line in numbered]
        self.keys = list(dict.fromkeys(key for _, fields in self.first_objects for key in fields))

    def removed_lines(self) -> list[Ints]:
        return self.text.reader.removed_lines

    def head(self) -> Iterator[Row]:
        yield Row(0, 0, self.keys)
        for number, fields in self.first_objects:
            yield Row(number, number, [spell(fields.get(key)) for key in self.keys])

    def chunks(self, layout: Layout, positions: Sequence[int]) -> Iterator[Chunk]:
        return self.text.chunks_from(1)

    def split(self, chunk: Chunk, layout: Layout, positions: Sequence[int]) -> Cells:
        objects = _objects(chunk)
        if self.copies_rows:
            for key in set(chain.from_iterable(objects)) - set(self.keys):
                line = chunk.first_line + next(at for at, fields in enumerate(objects) if key in fields)
                raise InputError(f"line {line} has a new key, {quoted(key)}; put it in the first line too")

        def column(position: int) -> Column:
            return PythonColumn([*map(dict.get, objects, repeat(self.keys[position]))])

        return TypedCells(chunk.first_line, len(objects), len(self.keys), column)
