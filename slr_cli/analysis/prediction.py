"""A saved model applied to questions, or to the rows of a file."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from slr_cli import fields
from slr_cli.analysis.input_rows import row_block, row_table
from slr_cli.analysis.questions import Questions
from slr_cli.analysis.records import RecordTable
from slr_cli.analysis.saved import SavedColumn, SavedModel
from slr_cli.arrays import Floats, Ints, finite, ignoring_float_errors
from slr_cli.core import statistics
from slr_cli.core.axes import NUMBERS, OffsetValues
from slr_cli.core.bands import Bands
from slr_cli.core.estimators import estimator_of
from slr_cli.core.rows import pick
from slr_cli.data.tally import Tally
from slr_cli.data.variable import axis_for
from slr_cli.errors import InputError, UsageError
from slr_cli.options.predict_options import PredictOptions
from slr_cli.options.question_options import QuestionOptions
from slr_cli.progress import Progress
from slr_cli.reading.decisions import decisions
from slr_cli.reading.formats.source import Source
from slr_cli.reading.reader import Reader, open_table
from slr_cli.reading.rows.checks import Purpose
from slr_cli.reading.rows.classify import ParsedBlock, RowClassifier
from slr_cli.reading.table.names import loose
from slr_cli.reading.table.selection import ColumnSelection, Key
from slr_cli.reading.terms import ChosenColumn, has_inputs
from slr_cli.reading.values.infer_style import Role
from slr_cli.result import FitWarning, Results
from slr_cli.row_table import RowBlock, RowTable
from slr_cli.wording import lines_in_words, plural, quoted

REMARKS = (
    "no value to work from, so no answer",
    "a group that the model has no line for",
    "a value for which the line has no answer",
    "an x outside the fitted range, where the line may not hold",
)
NO_LINE = -1


def _check_replicates(model: SavedModel, options: QuestionOptions, has_rows: bool) -> None:
    """Rows may bring the weights or errors that a question lacks."""
    reason = estimator_of(model.options).why_no_prediction_interval()
    if options.replicates and reason and not (has_rows and np.isfinite(model.line.noise).any()):
        raise UsageError(f"--replicates would change nothing. {reason}")


@ignoring_float_errors
def ask(model: SavedModel, name: str, options: QuestionOptions) -> Results:
    """The model's coefficients, and its answers to --at and --solve."""
    count, lines, estimator = len(model.labels), model.lines, estimator_of(model.options)
    _check_replicates(model, options, has_rows=False)
    errors: list[str | None] = [None] * count
    warnings: list[list[FitWarning]] = [[] for _ in range(count)]
    predictions, solutions = lines.answer(Questions.read(options, model.options), errors, warnings)
    table = RecordTable(errors)
    table.add_outcome([name] * count, model.by, model.labels)
    table.add_settings([model.x.selector] * count, [model.y.selector] * count, estimator)
    estimates = {"n": np.array(model.counts, float)} | statistics.of_line(model.line, model.options)
    table.add(fields.SAVED_ESTIMATES, estimates)
    table.add_time(lines)
    titles = [", ".join(label) or name for label in model.labels]
    return table.results(lines, estimator, predictions, solutions, warnings, titles)._replace(
        replicates=options.replicates or 1
    )


def _check_unit(column: ChosenColumn, values: Floats, saved: SavedColumn, is_text: bool) -> None:
    name, unit, fitted_unit = quoted(column.name), column.style.written_in, saved.written_in
    if unit and fitted_unit and unit != fitted_unit:
        raise InputError(f"{name} is in {unit}, but the model was fitted in {fitted_unit}; convert it")
    if saved.is_mixed and not unit and np.nan_to_num(values).any():
        raise InputError(f"{name} has no units, but the model was fitted in several; write them, as in 5{fitted_unit}")
    # A workbook stores 150% as 1.5, but in text a bare 12 more likely lost its sign than means 1200%.
    if (unit, fitted_unit) == ("", "%") and is_text and (abs(values) > 1).any():
        raise InputError(f"{name} has no % signs, but the model was fitted in %; write 12 as 12%")


class RowPrediction:
    """Streams a table's rows through a model."""

    def __init__(self, model: SavedModel, options: PredictOptions) -> None:
        self.model, self.options = model, options
        self.remarks: list[str] = []  # for standard error, once the rows are through
        self._saved_column = model.y if options.inverse else model.x
        self._axis = model.options.y_axis if options.inverse else model.x_axis
        self._selector = options.x or options.y or self._saved_column.selector
        self._answer_name = "solved" if options.inverse else "predicted"
        self._fields = fields.answer_per_row(self._answer_name, fields.X_VALUE if options.inverse else fields.Y_VALUE)
        self._bands = Bands.of(model.line, model.x_axis, model.options, options.replicates or 1)
        if options.replicates and options.inverse:
            self._fields["solved_se"] = fields.SOLUTION["solved_se"]
        _check_replicates(model, options, has_rows=True)
        self._tally = Tally()
        self._line_numbers = {label: number for number, label in enumerate(model.labels)}
        self._lines_of_groups = np.array([NO_LINE])  # the last entry serves the rows with no label

    def _lines(self, classifier: RowClassifier, parsed: ParsedBlock) -> Ints:
        """The number of the model's line for each row."""
        if parsed.groups is None:
            return np.zeros(1, int)
        known_count = len(self._lines_of_groups) - 1
        if known_count < len(classifier.groups.numbers):
            new = [self._line_numbers.get(label, NO_LINE) for label in list(classifier.groups.numbers)[known_count:]]
            self._lines_of_groups = np.insert(self._lines_of_groups, -1, new)
        return self._lines_of_groups[parsed.groups]

    @ignoring_float_errors
    def _block(self, classifier: RowClassifier, parsed: ParsedBlock) -> RowBlock:
        reader, numbers = classifier.reader, self._lines(classifier, parsed)
        [[column]], others = reader.sides, {use: parsed.values(term) for use, term in reader.others.items()}
        given, weights = parsed.values(column), others.get("weights")
        if (errors := others.get("y_error")) is not None:
            weights = np.where(errors > 0, 1 / errors**2, np.nan)
        if (is_undefined := parsed.counted & has_inputs(column, parsed.inputs) & np.isnan(given)).any():
            raise InputError(
                reader.objection(parsed.cells, column, int(is_undefined.argmax()), "is undefined", may_filter=False)
            )
        values = OffsetValues(column.style.origin, np.where(parsed.counted & (numbers != NO_LINE), given, np.nan))
        bands = self._bands._replace(line=pick(self._bands.line, numbers), t=self._bands.t[numbers])
        zones = column.zones(parsed.inputs) if self.model.has_local_seasons else None
        if self.options.inverse:
            found = bands.solve(values, weights)
        else:
            found = bands.predict(values, weights, 0.0 if zones is None else zones)
        causes = [np.isnan(given), numbers == NO_LINE, ~np.isfinite(found.value), found.extrapolated == 1]
        remarks = np.select(causes, range(len(REMARKS)), -1)
        noted = np.flatnonzero(parsed.counted & (remarks >= 0))
        self._tally.add(remarks[noted], parsed.cells.lines[noted])
        answers = found.named(self._answer_name)
        return row_block(reader, parsed.cells, {name: finite(answers[name]) for name in self._fields})

    def _check_columns(self, reader: Reader, parsed: ParsedBlock) -> None:
        if len(reader.sides[0]) > 1:
            raise InputError(f"{quoted(self._selector)} matches several columns; choose one")
        [[term]] = reader.sides
        if (found := axis_for(term.style).holds) != self._axis.holds and not np.isnan(parsed.values(term)).all():
            raise InputError(
                f"{quoted(term.name)} holds {found}, but the model needs {self._axis.holds}; choose another column"
            )
        for column in reader.columns:
            saved = self._saved_column if column == term else (self.model.inputs or {}).get(loose(column.name))
            if saved:
                _check_unit(column, parsed.values(column), saved, is_text=reader.grid.delimiter is not None)

    def _blocks(self, classifier: RowClassifier) -> Iterator[RowBlock]:
        for parsed in classifier.blocks():
            self._check_columns(classifier.reader, parsed)
            yield self._block(classifier, parsed)
        word = classifier.reader.grid.line_word
        if notes := decisions(classifier.reader, classifier.account):
            self.remarks.append("; ".join(notes))
        if summaries := classifier.account.summaries:
            lines = lines_in_words(word, summaries.lines, summaries.count)
            self.remarks.append(f"the totals or means on {lines} have no answer")
        for kind, count in sorted(self._tally.counts.items()):
            lines = lines_in_words(word, self._tally.lines[kind], count)
            self.remarks.append(f"{plural(count, 'row')} with {REMARKS[kind]} ({lines})")

    @contextmanager
    def rows(self, source: Source, progress: Progress) -> Iterator[RowTable]:
        model, self._tally, self.remarks = self.model.options, Tally(), []
        if self.options.date_format and not self._axis.is_time and self.model.inputs is None:
            raise InputError("--date-format has no meaning here, since the column to read holds numbers")
        role = Role(
            may_be_time=self._axis.is_time,
            may_shift=not (model.log or model.needs_true_zero),
            is_x=True,
            time_unit=self._axis.unit_name or "day",
            like=self._saved_column.style(self._axis),
        )
        selection = ColumnSelection(
            keys=(Key((self._selector,), role),),
            labels=self.model.by,
            others=model.other_columns,
            others_are_optional=True,
            likes={name: each.style(NUMBERS) for name, each in (self.model.inputs or {}).items()},
            clock=self._saved_column.clock,
            has_local_seasons=self.model.has_local_seasons,
            has_local_calendar=self.model.has_local_calendar,
        )
        progress.begin("Predicting", source.size)
        try:
            with open_table(source, selection, self.options, progress, copies_rows=True) as reader:
                blocks = self._blocks(RowClassifier(reader, Purpose.PREDICT))
                yield row_table(reader, self._fields, blocks, self.model.x_axis.holds_instants)
        except InputError as error:
            raise error.naming(source.name) from error
