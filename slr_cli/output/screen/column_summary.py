"""The screen of `slr describe`."""

from slr_cli import wording
from slr_cli.core.axes import Axis
from slr_cli.description import ColumnSummary, Description
from slr_cli.document import Paragraph, Section, Table
from slr_cli.wording import plural

DELIMITERS = {",": "comma-separated", ";": "semicolon-separated", "\t": "tab-separated", " ": "aligned with spaces"}


def _statistics(column: ColumnSummary, axis: Axis) -> list[str]:
    digits = wording.digits_to_show(column.mean, column.maximum - column.minimum)
    variance = (
        f"{wording.brief(column.variance)} {axis.unit_name}s²" if axis.unit_name else wording.brief(column.variance)
    )
    return [
        axis.write(column.mean, digits),
        variance,
        axis.write(column.minimum, digits),
        axis.write(column.maximum, digits),
    ]


def description_sections(found: Description) -> list[Section]:
    first = found.columns[0]
    size = f"{plural(first.filled + first.missing + first.unreadable, 'row')}, {plural(found.column_count, 'column')}"
    if len(found.columns) < found.column_count:
        size += f", of which the first {len(found.columns)} are shown"
    layout = [DELIMITERS.get(found.delimiter, f"separated by {found.delimiter}")] if found.delimiter else []
    labels = [f"{at} {column.name}" for at, column in enumerate(found.columns, 1)]
    counts = [
        [column.kind, f"{column.filled:,}", f"{column.missing:,}", f"{column.unreadable:,}"] for column in found.columns
    ]
    width = 4 if any(column.unreadable for column in found.columns) else 3
    kinds = [[label, *row[:width]] for label, row in zip(labels, counts, strict=True)]
    numbers = [
        [label, *_statistics(column, column.axis)]
        for label, column in zip(labels, found.columns, strict=True)
        if column.axis
    ]
    return [
        [
            Paragraph(f"{found.source}: {size}", "title"),
            *([Paragraph("; ".join(layout + found.facts))] if layout or found.facts else []),
        ],
        [Table(["column", *["kind", "count", "missing", "unreadable"][:width]], kinds)],
        [Table(["column", "mean", "variance", "minimum", "maximum"], numbers)] if numbers else [],
        [Paragraph(f"Warning: {problem}", "warning") for problem in found.problems],
    ]
