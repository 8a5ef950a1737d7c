"""Results for programs: JSON, CSV and bare values."""

from collections.abc import Iterator, Sequence

import numpy as np

from slr_cli import arrow
from slr_cli.arrays import Bools
from slr_cli.output.export import cells
from slr_cli.parallel import ordered_map
from slr_cli.result import Columns, Results

BATCH = 4096  # records rendered at a time


def json_lines(results: Results) -> Iterator[bytes]:
    import json

    def records(columns: Columns, batch: slice) -> list[dict[str, object]]:
        values = [cells.as_values(name, column[batch], results.is_dated[batch]) for name, column in columns.items()]
        return [dict(zip(columns, row, strict=True)) for row in zip(*values, strict=True)]

    for start in range(0, len(results.titles), BATCH):
        batch = slice(start, start + BATCH)
        fits = records(results.columns, batch)
        for key, answers in ("predictions", results.predictions), ("solutions", results.solutions):
            for fit, *answered in (
                zip(fits, *(records(each, batch) for each in answers), strict=True) if answers else ()
            ):
                fit[key] = answered
        for fit, warnings in zip(fits, results.warnings[batch], strict=True):
            fit["warnings"] = [notice._asdict() for notice in warnings]
        yield "".join(json.dumps(fit, allow_nan=False) + "\n" for fit in fits).encode()


def flattened(results: Results) -> tuple[Columns, Bools]:
    """A row for each question of each fit, and whether each row's x is dates."""
    answers = results.predictions + results.solutions
    count, repeats = len(results.titles), max(len(answers), 1)
    codes = (";".join(dict.fromkeys(notice.code for notice in notices)) for notices in results.warnings)
    flat = {name: np.repeat(column, repeats) for name, column in results.columns.items()}
    for at, answer in enumerate(answers):
        for name, column in answer.items():
            flat.setdefault(name, np.full(count * repeats, np.nan))[at::repeats] = column
    flat["warnings"] = np.repeat(np.fromiter(codes, object, count), repeats)
    return flat, np.repeat(results.is_dated, repeats)


def _lines(flat: Columns, is_dated: Bools, names: Sequence[str], delimiter: str) -> Iterator[bytes | memoryview]:
    def render(start: int) -> memoryview:
        batch, texts = slice(start, start + BATCH), []
        for name in names:
            # Only x_unit and x_origin can be asked for and yet be absent.
            column = flat.get(name, np.full(len(is_dated), np.nan))[batch]
            text = cells.as_text(name, column, is_dated[batch])
            if column.dtype == object and delimiter == ",":
                text = cells.csv_quoted(text, delimiter)
            elif column.dtype == object:
                for char, spelled in ("\t", "\\t"), ("\r", "\\r"), ("\n", "\\n"):
                    text = arrow.replace(text, char, spelled)
            texts.append(text)
        return cells.as_lines(arrow.join(texts, delimiter))

    return ordered_map(render, range(0, len(is_dated), BATCH))


def csv_lines(results: Results) -> Iterator[bytes | memoryview]:
    flat, is_dated = flattened(results)
    yield cells.header_line(list(flat), ",")
    yield from _lines(flat, is_dated, list(flat), ",")


def bare_values(results: Results, names: Sequence[str]) -> Iterator[bytes | memoryview]:
    return _lines(*flattened(results), names, "\t")
