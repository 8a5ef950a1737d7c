"""Everything that `slr predict` does: a saved model applied to questions, or to the rows of a file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from slr_cli import fields
from slr_cli.analysis import records
from slr_cli.analysis.copying import row_block, row_table
from slr_cli.analysis.questions import Questions, answer, as_reported, finite
from slr_cli.analysis.saved import Model
from slr_cli.arrays import Ints, ignoring_float_errors
from slr_cli.core import summary
from slr_cli.core.distributions import t_critical
from slr_cli.core.line import Values, predict, solve_for_x
from slr_cli.core.rows import pick
from slr_cli.data.loaded_file import Tally
from slr_cli.errors import InputError
from slr_cli.progress import Progress
from slr_cli.reading.decisions import decisions, lines_in_words
from slr_cli.reading.formats.source import Source, size_of
from slr_cli.reading.reader import open_table
from slr_cli.reading.rows.classify import ParsedBlock, RowClassifier
from slr_cli.reading.table.selection import ColumnSelection
from slr_cli.reading.values.dates import DateStyle
from slr_cli.reading.values.infer_style import Role
from slr_cli.request import ReadOptions
from slr_cli.result import Notice, Results, RowBlock, RowTable
from slr_cli.wording import plural, quoted

NO_VALUE, NO_LINE, NO_ANSWER, OUTSIDE = range(4)
REMARKS = {
    NO_VALUE: "no value to work from, so no answer",
    NO_LINE: "a group that the model has no line for",
    NO_ANSWER: "a value for which the line has no answer",
    OUTSIDE: "an x outside the fitted range, where the line may not hold",
}


@ignoring_float_errors
def ask(model: Model, path: str, at: Sequence[str], solve: Sequence[str], options: ReadOptions) -> Results:
    count, line = len(model.labels), model.line
    errors: list[str | None] = [None] * count
    warnings: list[list[Notice]] = [[] for _ in range(count)]
    questions = Questions.read(at, solve, model.options, options)
    predictions, solutions = answer(questions, line, model.options, [()] * count, errors, warnings)
    is_ok = np.array([error is None for error in errors])
    statistics = {"n": np.array(model.n, float), "df": line.df}
    statistics |= summary.coefficients(line, model.options.has_intercept, model.options.level)
    statistics |= {"x_min": line.reported_origin + line.x_min, "x_max": line.reported_origin + line.x_max}
    columns = (
        records.identity([path] * count, model.by, model.labels, errors)
        | {"x": records.objects([model.x] * count), "y": records.objects([model.y] * count)}
        | records.settings(model.options, count)
        | records.blanked(statistics, is_ok)
        | records.date_fields(line, is_ok)
    )
    answers = records.blanked_answers(predictions, is_ok), records.blanked_answers(solutions, is_ok)
    titles = [", ".join(label) or path for label in model.labels]
    return Results(columns, *answers, warnings, model.options, line.is_dated, titles)


class RowPrediction:
    """Streams a file's rows through a model."""

    def __init__(self, model: Model, column: str | None, inverse: bool) -> None:
        self.model, self.inverse = model, inverse
        self.column = column or (model.y if inverse else model.x)
        self.remarks: list[str] = []  # for standard error, once the rows are through
        names = fields.SOLUTION if inverse else fields.PREDICTION
        self.names = [name for name in names[1:] if "_mean_" not in name]
        self._t = t_critical(1 - model.options.level, model.line.df)
        self._tally = Tally()
        self._line_numbers = {label: number for number, label in enumerate(model.labels)}
        self._lines_of_groups = np.array([-1])  # the last entry serves the rows with no label

    def _lines(self, classifier: RowClassifier, part: ParsedBlock) -> Ints:
        """The number of the model's line for each row, or −1."""
        if part.groups is None:
            return np.zeros(1, int)
        if len(self._lines_of_groups) <= len(classifier.groups.numbers):
            labels = list(classifier.groups.numbers)[len(self._lines_of_groups) - 1 :]
            self._lines_of_groups = np.insert(
                self._lines_of_groups, -1, [self._line_numbers.get(each, -1) for each in labels]
            )
        return self._lines_of_groups[part.groups]

    @ignoring_float_errors
    def _block(self, classifier: RowClassifier, part: ParsedBlock) -> RowBlock:
        numbers = self._lines(classifier, part)
        line = pick(self.model.line, numbers)
        reader, counted = classifier.reader, part.counted
        given, *weights = (each.values for each in part.parsed)
        values = Values(reader.styles[0].origin, np.where(counted & (numbers >= 0), given, np.nan))
        found = (solve_for_x if self.inverse else predict)(line, self.model.options, self._t[numbers], values, *weights)
        found = as_reported(found, line) if self.inverse else found
        causes = [np.isnan(given), numbers < 0, ~np.isfinite(found.value), found.extrapolated == 1]
        remarks = np.select(causes, list(REMARKS), -1)
        noted = np.flatnonzero(counted & (remarks >= 0))
        self._tally.add(remarks[noted], part.cells.lines[noted])
        answers = map(finite, (found.value, found.low, found.high, found.extrapolated))
        return row_block(reader, part.cells, dict(zip(self.names, answers, strict=True)))

    def _blocks(self, classifier: RowClassifier, wants_dates: bool) -> Iterator[RowBlock]:
        reader = classifier.reader
        units = reader.styles[0].written_in, self.model.written_in[self.inverse]
        if all(units) and units[0] != units[1]:
            raise InputError(
                f"{quoted(self.column)} is in {units[0]}, but the model was fitted in {units[1]}; convert it"
            )
        for part in classifier.blocks():
            if isinstance(reader.styles[0], DateStyle) != wants_dates and not np.isnan(part.parsed[0].values).all():
                kinds = "numbers, but the model needs dates" if wants_dates else "dates, but the model needs numbers"
                raise InputError(f"{quoted(self.column)} holds {kinds}; choose another column")
            # A workbook stores 150% as 1.5, but in text a bare 12 more likely lost its sign than means 1200%.
            if units == ("", "%") and reader.table.grid.delimiter and (abs(part.parsed[0].values) > 1).any():
                raise InputError(
                    f"{quoted(self.column)} has no % signs, but the model was fitted in %; write 12 as 12%"
                )
            yield self._block(classifier, part)
        word, tally = reader.table.grid.line_word, self._tally
        self.remarks += ["; ".join(notes)] if (notes := decisions(classifier)) else []
        self.remarks += (
            [f"{word} {classifier.total_line} is a total, and has no answer"] if classifier.total_line else []
        )
        for kind, count in sorted(tally.counts.items()):
            self.remarks.append(
                f"{plural(count, 'row')} with {REMARKS[kind]} ({lines_in_words(word, tally.lines[kind], count)})"
            )

    @contextmanager
    def rows(self, path: str, options: ReadOptions, progress: Progress) -> Iterator[RowTable]:
        model, source = self.model, Source(path)
        is_dated = bool(model.line.is_dated[0])
        wants_dates = is_dated and not self.inverse
        if options.date_format and not wants_dates:
            raise InputError("--date-format has no meaning here, since the column to read holds numbers")
        role = Role(wants_dates, may_shift=not (model.options.log or model.options.needs_true_zero), is_x=True)
        wanted = ColumnSelection(
            (self.column,), (role,), model.by, model.options.weight_column, weight_is_optional=True
        )
        progress.begin("Predicting", size_of(path))
        try:
            with open_table(source, wanted, options, progress, copies_rows=True) as reader:
                yield row_table(reader, self.names, self._blocks(RowClassifier(reader), wants_dates), is_dated)
        except InputError as error:
            raise InputError(f"{source.name}: {error}") from error
