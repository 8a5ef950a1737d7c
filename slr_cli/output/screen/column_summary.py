"""The screen of `slr describe`."""

from slr_cli import wording
from slr_cli.document import Paragraph, Section, Table
from slr_cli.result import ColumnSummary, Description
from slr_cli.wording import plural

DELIMITERS = {",": "comma-separated", ";": "semicolon-separated", "\t": "tab-separated", " ": "aligned with spaces"}


def _statistics(column: ColumnSummary) -> list[str]:
    is_dated = column.kind == "date"
    digits = wording.digits_to_show(column.mean, column.maximum - column.minimum)
    mean = round(column.mean, -6) if is_dated else column.mean
    variance = wording.brief(column.variance) + " days²" * is_dated
    ends = [wording.x_value(end, is_dated, digits) for end in (column.minimum, column.maximum)]
    return [wording.x_value(mean, is_dated, digits), variance, *ends]


def description_sections(found: Description) -> list[Section]:
    first = found.columns[0]
    size = f"{plural(first.filled + first.missing + first.unreadable, 'row')}, {plural(len(found.columns), 'column')}"
    layout = [DELIMITERS.get(found.delimiter, f"separated by {found.delimiter}")] if found.delimiter else []
    labels = [f"{at} {column.name}" for at, column in enumerate(found.columns, 1)]
    counts = [
        [column.kind, f"{column.filled:,}", f"{column.missing:,}", f"{column.unreadable:,}"] for column in found.columns
    ]
    listed = 4 if any(column.unreadable for column in found.columns) else 3
    kinds = [[label, *row[:listed]] for label, row in zip(labels, counts, strict=True)]
    numbers = [
        [label, *_statistics(column)]
        for label, column in zip(labels, found.columns, strict=True)
        if column.kind in ("number", "date") and column.filled
    ]
    return [
        [
            Paragraph(f"{found.source}: {size}", "title"),
            *([Paragraph("; ".join(layout + found.facts))] if layout or found.facts else []),
        ],
        [Table(["column", *["kind", "count", "missing", "unreadable"][:listed]], kinds)],
        [Table(["column", "mean", "variance", "minimum", "maximum"], numbers)] if numbers else [],
        [Paragraph(f"Warning: {column.problem}", "warning") for column in found.columns if column.problem],
    ]
