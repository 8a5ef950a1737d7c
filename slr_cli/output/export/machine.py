"""Results for programs: JSON, CSV and bare values."""

from collections.abc import Iterator, Sequence
from typing import Any

from slr_cli import arrow, instants
from slr_cli.arrays import Columns
from slr_cli.fields import LAST, TEXT, Fields, plain_values
from slr_cli.output.export import cells
from slr_cli.parallel import ordered_map
from slr_cli.result import FlatTable, Results

BATCH = 4096  # records rendered at a time
ESCAPES = {"\t": "\\t", "\r": "\\r", "\n": "\\n"}  # in bare values


def plain_records(results: Results, fits: slice, spell: Any = instants.to_iso) -> list[dict[str, Any]]:
    """The fields and answers of these fits, as Python's own types."""
    holds_instants = results.holds_instants[fits]

    def records_of(fields: Fields, columns: Columns) -> list[dict[str, Any]]:
        values = [plain_values(kind, columns[name][fits], holds_instants, spell) for name, kind in fields.items()]
        return [dict(zip(fields, row, strict=True)) for row in zip(*values, strict=True)]

    records = records_of(results.fields, results.columns)
    for key, answers in ("predictions", results.predictions), ("solutions", results.solutions):
        for question in range(answers.question_count):
            for record, answer in zip(records, records_of(answers.fields, answers.to_question(question)), strict=True):
                record.setdefault(key, []).append(answer)
    return records


def _json_lines(results: Results) -> Iterator[bytes]:
    import json

    for start in range(0, results.fit_count, BATCH):
        batch = slice(start, start + BATCH)
        records = plain_records(results, batch)
        for record, warnings in zip(records, results.warnings[batch], strict=True):
            record["warnings"] = [{"code": each.code, "message": each.message, "line": each.line} for each in warnings]
            record |= {name: record.pop(name) for name in LAST if name in record}
        yield "".join(json.dumps(record, allow_nan=False) + "\n" for record in records).encode()


def _lines(flat: FlatTable, names: Sequence[str], delimiter: str) -> Iterator[bytes | memoryview]:
    def render(start: int) -> memoryview:
        batch, texts = slice(start, start + BATCH), []
        for name in names:
            kind = flat.fields.get(name, TEXT)
            text = cells.as_text(kind, flat.column(name, kind)[batch], flat.holds_instants[batch])
            if kind is TEXT and delimiter == ",":
                text = cells.csv_quoted(cells.defused(text), delimiter)
            elif kind is TEXT:
                for char, escape in ESCAPES.items():
                    text = arrow.replace(text, char, escape)
            texts.append(text)
        return cells.as_lines(arrow.join(texts, delimiter))

    return ordered_map(render, range(0, len(flat.fits), BATCH))


def machine_output(results: Results, format: str | None, get: Sequence[str]) -> Iterator[bytes | memoryview]:
    """The values of the fields to get, or else the records as JSON or CSV."""
    if format == "json":
        yield from _json_lines(results)
    elif get:
        yield from _lines(results.flattened(), get, "\t")
    else:
        flat = results.flattened()
        yield cells.header_line(list(flat.fields), ",")
        yield from _lines(flat, list(flat.fields), ",")
