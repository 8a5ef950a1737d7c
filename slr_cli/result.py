"""What the analysis hands to the output. Every format renders the same values."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from slr_cli import fields, wording
from slr_cli.arrays import Array, Bools, Columns, Floats, Ints, finite, objects
from slr_cli.core.axes import Axis, FitAxes
from slr_cli.core.estimators.base import Estimator
from slr_cli.core.model import ModelOptions
from slr_cli.fields import TEXT, Fields, FieldType

if TYPE_CHECKING:
    from slr_cli.document import Addition


class FitWarning(NamedTuple):
    code: str
    message: str
    line: int | None = None
    size: float = 0.0  # ranks the warnings of one code


class Answers(NamedTuple):
    """To the questions of one kind. Each column has a row for each question, and in it an entry for each fit."""

    fields: Fields
    columns: Columns  # the screen uses some that are no fields

    @property
    def question_count(self) -> int:
        return len(next(iter(self.columns.values())))

    def blanked(self, is_ok: Bools) -> "Answers":
        """Without the answers of failed fits. Their questions stay, so that their rows can be told apart."""
        question, *others = self.columns
        blanked = {name: np.where(is_ok, finite(self.columns[name]), np.nan) for name in others}
        return self._replace(columns={question: self.columns[question], **blanked})

    def to_question(self, question: int) -> Columns:
        return {name: column[question] for name, column in self.columns.items()}


class FlatTable(NamedTuple):
    """The results as CSV has them: a row for each question of each fit."""

    fields: Fields
    columns: Columns
    fits: Ints  # the fit of each row
    holds_instants: Bools
    is_asked: dict[str, Bools]  # for each field of an answer, the rows of its kind of question

    def column(self, name: str, field_type: FieldType) -> Array:
        """Blank for a field that can be asked for and yet be absent, as x_unit is when x is numbers."""
        return self.columns.get(name, np.full(len(self.fits), None if field_type is TEXT else np.nan))


class FitRecord(NamedTuple):
    """One fit of the results."""

    values: dict[str, Any]  # by field name
    x_axis: Axis
    y_axis: Axis
    x_zero: float  # the coordinate that x is counted from
    equation_digits: int  # enough to reproduce the fitted values when the equation's two terms nearly cancel

    def x_term(self, name: str | None = None) -> str:
        return self.x_axis.term(name or self.values["x"], self.x_zero)

    def y_term(self, name: str | None = None) -> str:
        return self.y_axis.term(name or self.values["y"])


class Verdict(NamedTuple):
    """On one --require."""

    requirement: str
    failures: list[str]  # a line for each fit and question for which it does not hold


class Provenance(NamedTuple):
    """How a report came about, for whoever is handed it."""

    title: str | None
    command: str
    exclusions: list[str]  # the flags that left rows out
    verdicts: list[Verdict]


class Results(NamedTuple):
    fields: Fields
    columns: Columns  # each with an entry per fit
    predictions: Answers
    solutions: Answers
    warnings: list[list[FitWarning]]
    estimator: Estimator
    x_axes: FitAxes
    x_zeros: Floats
    by: tuple[str, ...]
    titles: list[str]  # what tells each fit from the others
    has_metrics: bool  # a saved model has none
    varying: str | None = None  # "x" or "y", if there is a fit for each of several columns
    x_unit: wording.Unit = wording.Unit()  # if all the fits share it
    y_unit: wording.Unit = wording.Unit()
    has_given_time_unit: bool = False
    replicates: int = 1  # the readings whose mean the answers' intervals are for
    notes: Sequence[str] = ()  # for each fit, what was decided in reading its file
    excluded_count: int = 0  # of the rows of all the tables
    held_out: Floats | None = None  # how many rows each fit was not given, if they were split
    additions: Sequence["Addition"] = ()

    @property
    def model(self) -> ModelOptions:
        return self.estimator.model

    @property
    def fit_count(self) -> int:
        return len(self.titles)

    @property
    def is_ok(self) -> Bools:
        return np.equal(self.columns["status"], "ok")

    @property
    def holds_instants(self) -> Bools:
        return self.x_axes.per_fit(lambda axis: axis.holds_instants)

    def common_name(self, role: str) -> str:
        """The name of x or y if all the fits share it; else just "x" or "y"."""
        names = set(self.columns[role][self.is_ok])
        return str(names.pop()) if len(names) == 1 else role

    def failures(self) -> list[str]:
        messages = self.columns["message"].tolist()
        return [f"{title}: {message}" for title, message in zip(self.titles, messages, strict=True) if message]

    def first_fit(self) -> FitRecord:
        """The first that did not fail."""
        fit = int(self.is_ok.argmax())
        values = {name: column.item(fit) for name, column in self.columns.items()}
        slope, x_min, x_max = abs(values["slope"]), values["x_min"], values["x_max"]
        size = max(slope * abs(x_min), slope * abs(x_max), abs(values["intercept"]))
        rise = max(slope * (x_max - x_min), values["rmse"] if self.has_metrics else 0)
        return FitRecord(
            values=values,
            x_axis=self.x_axes[fit],
            y_axis=self.model.y_axis,
            x_zero=float(self.x_zeros[fit]),
            equation_digits=wording.digits_to_show(size, rise * 2e-4),
        )

    def flattened(self) -> FlatTable:
        asked = [answers for answers in (self.predictions, self.solutions) if answers.question_count]
        rows_per_fit = sum(answers.question_count for answers in asked) or 1
        fits = np.repeat(np.arange(self.fit_count), rows_per_fit)
        flat = FlatTable(dict(self.fields), {}, fits, self.holds_instants[fits], {})
        flat.columns.update({name: column[fits] for name, column in self.columns.items()})
        questions, first = np.tile(np.arange(rows_per_fit), self.fit_count), 0
        for answers in asked:
            rows = (first <= questions) & (questions < first + answers.question_count)
            for name in answers.fields:
                flat.columns[name], flat.is_asked[name] = np.full(len(fits), np.nan), rows
                flat.columns[name][rows] = answers.columns[name][questions[rows] - first, fits[rows]]
            flat.fields.update(answers.fields)
            first += answers.question_count
        codes = [";".join(dict.fromkeys(warning.code for warning in of_fit)) for of_fit in self.warnings]
        flat.fields.update(fields.WARNINGS)
        flat.columns["warnings"] = objects(codes)[fits]
        for name in [name for name in fields.LAST if name in flat.fields]:
            flat.fields[name] = flat.fields.pop(name)
        return flat
