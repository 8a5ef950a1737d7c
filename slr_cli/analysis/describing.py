"""Everything that `slr describe` does: each column as a fit would read it."""

import numpy as np

from slr_cli.arrays import Bools, Floats, ignoring_float_errors
from slr_cli.core.moments import NO_ROWS, Moments
from slr_cli.core.rows import Block, GroupSlices
from slr_cli.core.scaling import Scaling
from slr_cli.errors import InputError
from slr_cli.progress import Progress
from slr_cli.reading.decisions import decisions
from slr_cli.reading.formats.choose import grids_of
from slr_cli.reading.formats.grid import Column
from slr_cli.reading.formats.source import Source, size_of
from slr_cli.reading.reader import Reader, open_table
from slr_cli.reading.rows.classify import ParsedBlock, RowClassifier
from slr_cli.reading.table.selection import ColumnSelection, find_table
from slr_cli.reading.values import parse
from slr_cli.reading.values.dates import DateStyle
from slr_cli.reading.values.spelling import Kind, shapes_of
from slr_cli.request import DAY, ReadOptions
from slr_cli.result import ColumnSummary, Description


class _Summer:
    """Sums up one column, in working units that its first values set."""

    def __init__(self, style: parse.Style | None) -> None:
        self.style = style
        self.moments = NO_ROWS
        self.scaling: Scaling | None = None
        self.count = self.missing = self.unreadable = 0
        self.problem: str | None = None

    def add_values(self, known: Floats) -> None:
        if len(known):
            block = Block(GroupSlices.single(len(known)), known, known, None, 0)
            self.scaling = self.scaling or self._scaling(Moments.of(block))
            self.moments = self.moments.merge(Moments.of(self.scaling.apply(block)))
            self.count += len(known)

    def _scaling(self, first: Moments) -> Scaling:
        origin = np.array([self.style.origin if self.style else 0.0])
        unit = np.array([DAY if isinstance(self.style, DateStyle) else 1.0])
        return Scaling.around(first, origin, origin, unit, movable=True)

    def summary(self, name: str) -> ColumnSummary:
        kind = "date" if isinstance(self.style, DateStyle) else "number" if self.style else "text"
        numbers = [np.nan] * 4
        if self.scaling:
            ends = np.concatenate([self.moments.x_mean, self.moments.x_min, self.moments.x_max])
            mean, least, most = self.scaling.x.true_value(ends, np.zeros(3, int)).tolist()
            numbers = [mean, float(self.scaling.restore(self.moments.x_variance, x=2)[0]), least, most]
        kind = kind if self.count or self.unreadable else "empty"
        return ColumnSummary(name, kind, self.count, self.missing, self.unreadable, self.problem, *numbers)


def _is_missing(column: Column, na: tuple[str, ...]) -> Bools:
    spelled, stored = parse.marked_parts(column, na)
    is_missing = np.ones(len(column.text), bool) if stored is None else np.isnan(stored)
    if spelled is not None:
        shapes = shapes_of(spelled)
        is_missing &= np.array([spelling.kind <= Kind.MISSING for spelling in shapes.spellings])[shapes.codes]
    return is_missing


def _add(summers: list[_Summer], reader: Reader, part: ParsedBlock) -> None:
    counted = part.counted
    keys = {position: at for at, position in enumerate(reader.table.keys)}
    for position, (summer, column) in enumerate(zip(summers, part.cells.all_columns(), strict=True)):
        if (at := keys.get(position)) is None:
            missing = int((_is_missing(column, reader.options.na) & counted).sum())
            summer.missing, summer.count = (summer.missing + missing, summer.count + int(counted.sum()) - missing)
            continue
        parsed = part.parsed[at]
        summer.add_values(parsed.values[counted & ~np.isnan(parsed.values)])
        is_unreadable = counted & reader.is_unreadable(parsed)
        summer.unreadable += int(is_unreadable.sum())
        summer.missing += int((counted & np.isnan(parsed.values) & ~is_unreadable).sum())
        if is_unreadable.any() and not summer.problem:
            summer.problem = reader.explain(part.cells, at, parsed, int(is_unreadable.argmax()))


@ignoring_float_errors
def describe(path: str, options: ReadOptions, progress: Progress) -> Description:
    source = Source(path)
    progress.begin("Reading", size_of(path))
    try:
        with open_table(source, ColumnSelection(), options, progress, copies_rows=True) as reader:
            classifier = RowClassifier(reader, is_lenient=True)
            table = reader.table
            styles = dict(zip(table.keys, reader.styles, strict=True))
            summers = [_Summer(styles.get(position)) for position in range(len(table.layout.names))]
            for part in classifier.blocks():
                _add(summers, reader, part)
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from error
    grid, header = table.grid, table.layout.header
    facts = [f"sheet '{grid.sheet}'"] if table.sheet_count == 1 else []
    facts += [f"header on {grid.line_word} {header.line}"] if header and header.line else []
    facts += decisions(classifier) + (
        [f"totals on {grid.line_word} {classifier.total_line} left out"] if classifier.total_line else []
    )
    columns = [summer.summary(table.name(at)) for at, summer in enumerate(summers)][table.layout.has_row_names :]
    return Description(source.name, grid.delimiter, list(dict.fromkeys(facts)), columns)


def names_in(path: str, sheet: str | None, wants_sheets: bool) -> list[str]:
    """The names of a file's columns, or of its sheets."""
    options = ReadOptions(sheet=None if wants_sheets else sheet)
    with Source(path).open(Progress()) as content:
        grids = grids_of(content, options)
        if wants_sheets:
            return [grid.sheet for grid in grids if grid.sheet]
        return [name for name in find_table(grids, ColumnSelection(), options).layout.names if name]
