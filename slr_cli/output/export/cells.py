"""A field's values as text for CSV, a whole column at a time."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from slr_cli import arrow
from slr_cli.arrays import Array, Bools
from slr_cli.arrow import Strings
from slr_cli.fields import BOOLEAN, TEXT, X_VALUE, FieldType, is_defined

IS_NUMBER = r"^\s*[-+]?([0-9][0-9.,:]*|[.,][0-9]+)([eE][-+]?[0-9]+)?%?\s*$"
RUNS_AS_FORMULA = r"(?s)^\s*[-=+@].|^[\t\r]"


def as_text(field_type: FieldType, values: Array, holds_instants: Bools | bool) -> Strings:
    """With every digit; null where undefined."""
    if field_type is TEXT:
        listed = values.tolist()
        numbers = {text: number for number, text in enumerate(dict.fromkeys(listed))}
        texts = arrow.strings([text or "" for text in numbers])
        return arrow.take(texts, np.fromiter(map(numbers.__getitem__, listed), int, len(listed)))
    defined = is_defined(field_type, values)
    if field_type is BOOLEAN:
        return arrow.cast(arrow.from_numpy(values == 1, defined), pa.string())
    is_instant = defined & holds_instants & (field_type is X_VALUE)
    text = arrow.cast(arrow.from_numpy(values + 0.0, defined & ~is_instant), pa.string())
    if is_instant.any():
        moments = arrow.from_numpy(np.where(is_instant, values, 0).round().astype(np.int64)).view(pa.timestamp("us"))
        iso = arrow.replace(arrow.replace(arrow.cast(moments, pa.string()), ".000000", ""), " ", "T")
        text = arrow.where(is_instant, iso, text)
    return text


def defused(text: Strings) -> Strings:
    """With an apostrophe before text that a spreadsheet would run."""
    runs = arrow.matches(text, RUNS_AS_FORMULA)
    if not runs.any():
        return text
    return arrow.where(runs & ~arrow.matches(text, IS_NUMBER), arrow.join([arrow.scalar("'"), text], ""), text)


def csv_quoted(text: Strings, delimiter: str) -> Strings:
    data = arrow.unpack_strings(text)[1].tobytes()
    special = f'"\r\n{delimiter}'.encode()
    if not any(char in data for char in special):
        return text
    needs_quotes = arrow.matches(text, "[" + "".join(f"\\x{char:02x}" for char in special) + "]")
    empty = arrow.scalar("")
    return arrow.where(needs_quotes, arrow.join([empty, arrow.replace(text, '"', '""'), empty], '"'), text)


def as_lines(rows: Strings, newline: str = "\n") -> memoryview:
    return arrow.unpack_strings(arrow.join([rows, arrow.scalar("")], newline))[1].data


def header_line(names: Sequence[str], delimiter: str, newline: str = "\n", is_verbatim: bool = False) -> bytes:
    text = arrow.strings(names) if is_verbatim else defused(arrow.strings(names))
    return delimiter.encode().join(arrow.to_bytes(csv_quoted(text, delimiter))) + newline.encode()
