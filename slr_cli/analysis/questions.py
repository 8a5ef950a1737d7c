"""Answers --at and --solve for every line."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slr_cli import fields
from slr_cli.arrays import Floats
from slr_cli.core.axes import Axis, FitAxes, OffsetValues
from slr_cli.core.estimators import estimator_of
from slr_cli.core.line import FittedLine
from slr_cli.core.model import ModelOptions
from slr_cli.errors import InputError, UsageError
from slr_cli.fields import Fields
from slr_cli.options.declaration import one_or_many
from slr_cli.options.question_options import QuestionOptions
from slr_cli.reading.values.literals import Literals
from slr_cli.reading.values.parse import Style
from slr_cli.result import Answers, FitWarning


class Questions(NamedTuple):
    at: Literals
    solve: Literals
    replicates: int

    @staticmethod
    def read(options: QuestionOptions, model: ModelOptions) -> "Questions":
        """Raises a UsageError for a question that no data could answer."""
        at = Literals("--at", one_or_many(options.at), options, may_be_time=True)
        solve = Literals("--solve", one_or_many(options.solve), options, may_be_time=False)
        for asked, axis in (at, model.x_axis), (solve, model.y_axis):
            if axis.domain_fault and len(outside := np.flatnonzero(axis.is_outside_domain(asked.as_plain_numbers()))):
                value = asked.values[outside[0]]
                raise UsageError(f"{asked.flag} {value} {axis.domain_fault}; under --log it must be above 0")
        return Questions(at, solve, options.replicates or 1)


def _asked(literals: Literals, styles: Sequence[Style], errors: list[str | None]) -> OffsetValues:
    """A row for each question, as each fit's column reads it. A fit whose column cannot read one fails."""
    numbers, remainders = np.full((2, len(literals.values), len(styles)), np.nan)
    fits_by_style: dict[Style, list[int]] = {}
    for fit, style in enumerate(styles if literals.values else ()):
        fits_by_style.setdefault(style, []).append(fit)
    for style, fits in fits_by_style.items():
        try:
            numbers[:, fits], remainders[:, fits] = (column[:, np.newaxis] for column in literals.read(style))
        except InputError as error:
            for fit in fits:
                errors[fit] = errors[fit] or str(error)
    return OffsetValues(numbers, remainders)


class FittedLines(NamedTuple):
    """All that is needed of the fits to answer questions."""

    line: FittedLine
    x_axes: FitAxes
    model: ModelOptions
    x_styles: Sequence[Style]  # how each fit's columns were written
    y_styles: Sequence[Style]
    last_zones: Floats | None = None  # of each fit's latest row, if the seasons go by the local clock

    def _zones(self, at: Literals, ahead_count: int) -> Floats | float:
        """A row for each question."""
        if self.last_zones is None:
            return 0.0
        typed = np.nan_to_num(at.zones())[:, np.newaxis] + np.zeros_like(self.last_zones)
        return np.vstack([typed, np.tile(self.last_zones, (ahead_count, 1))])

    def _answers(
        self, declared: Fields, asked: OffsetValues, replicates: int, inverse: bool, zones: Floats | float = 0.0
    ) -> Answers:
        if not asked.offsets.size:
            return Answers(declared, dict.fromkeys(declared, asked.offsets))
        from slr_cli.core.bands import Answer, Bands

        def under(axis: Axis) -> Floats:
            bands = Bands.of(self.line, axis, self.model, replicates)
            return np.array(bands.solve(asked) if inverse else bands.predict(asked, zones=zones))

        question, name = ("target", "solved") if inverse else ("at", "predicted")
        return Answers(declared, {question: np.asarray(asked.origin)} | Answer(*self.x_axes.per_fit(under)).named(name))

    def _extrapolation(self, subject: str, x: float, fit: int) -> FitWarning:
        axis, line = self.x_axes[fit], self.line
        ends = line.x_origin[fit] + np.array([line.x_min[fit], line.x_max[fit]]) * line.x_unit[fit]
        low, high = axis.inverse(ends).tolist()
        side = axis.low_side if x - low < high - x else axis.high_side
        data = f"{axis.write(low, 10)} to {axis.write(high, 10)}"
        return FitWarning("extrapolation", f"{subject} lies {side} the data ({data}), where the line may not hold.")

    def answer(
        self,
        questions: Questions,
        errors: list[str | None],
        warnings: list[list[FitWarning]] | None = None,
        ahead: Floats | None = None,
    ) -> tuple[Answers, Answers]:
        """The predictions and the solutions. `ahead` has more x to predict at. Adds to the errors and warnings."""
        at = _asked(questions.at, self.x_styles, errors)
        if ahead is not None:
            at = OffsetValues(np.vstack([at.origin, ahead]), np.vstack([at.offsets, np.zeros_like(ahead)]))
        targets = _asked(questions.solve, self.y_styles, errors)
        zones = self._zones(questions.at, 0 if ahead is None else len(ahead))
        predictions = self._answers(fields.PREDICTION, at, questions.replicates, inverse=False, zones=zones)
        if estimator_of(self.model).compares_methods:
            bias = predictions.columns["predicted"] - predictions.columns["at"]
            predictions = Answers(predictions.fields | fields.BIAS, predictions.columns | {"bias": bias})
        solutions = self._answers(fields.SOLUTION, targets, questions.replicates, inverse=True)
        at_subjects = [f"--at {value}" for value in questions.at.values]
        at_subjects += [] if ahead is None else [f"--ahead {len(ahead)}"]  # one warning serves all its steps
        solve_subjects = [f"The x for --solve {value}" for value in questions.solve.values]
        for subjects, x, extrapolated in (
            (at_subjects, predictions.columns["at"], predictions.columns["predicted_extrapolated"]),
            (solve_subjects, solutions.columns["solved"], solutions.columns["solved_extrapolated"]),
        ):
            for question, fit in np.argwhere(((extrapolated == 1) & np.isfinite(x))[: len(subjects)]).tolist():
                if warnings is not None and not errors[fit]:
                    warnings[fit].append(self._extrapolation(subjects[question], x[question, fit], fit))
        return predictions, solutions
