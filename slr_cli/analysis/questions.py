"""Answers --at and --solve for every line."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slr_cli import fields
from slr_cli.arrays import Floats
from slr_cli.core.axes import Axis, FitAxes, OffsetValues
from slr_cli.core.line import FittedLine
from slr_cli.core.model import ModelOptions
from slr_cli.errors import UsageError
from slr_cli.fields import Fields
from slr_cli.options.declaration import one_or_many
from slr_cli.options.question_options import QuestionOptions
from slr_cli.reading.values.literals import LiteralValue, read_literal
from slr_cli.reading.values.parse import Style
from slr_cli.result import Answers, Notice
from slr_cli.wording import quoted


class Questions(NamedTuple):
    at: list[LiteralValue]
    solve: list[LiteralValue]

    @staticmethod
    def read(options: QuestionOptions, model: ModelOptions) -> "Questions":
        """Raises a UsageError for a question that no data could answer."""
        at = [read_literal("--at", str(each), options, may_be_date=True) for each in one_or_many(options.at)]
        solve = [read_literal("--solve", str(each), options, may_be_date=False) for each in one_or_many(options.solve)]
        for flag, asked, axis in ("--at", at, model.x_axis), ("--solve", solve, model.y_axis):
            for wrong in np.flatnonzero(axis.is_outside_domain(np.array([each.number for each in asked]))):
                raise UsageError(f"{flag} {asked[wrong].text} {axis.domain_fault}; under --log it must be above 0")
        return Questions(at, solve)


def _asked(flag: str, literals: list[LiteralValue], styles: Sequence[Style], errors: list[str | None]) -> OffsetValues:
    """A row for each question, as each fit's column would read it. A fit for which one is unclear fails."""
    columns = {style: [literal.value(style) for literal in literals] for style in set(styles)}
    numbers = np.array([columns[style] for style in styles]).T
    for question, fit in np.argwhere(np.isnan(numbers)).tolist():
        text, needed = quoted(literals[question].text), styles[fit].example
        errors[fit] = errors[fit] or f"{flag} {text} is unclear here; write it as {needed}"
    remainders = np.array([literal.remainder for literal in literals])
    return OffsetValues(numbers, np.broadcast_to(remainders[:, np.newaxis], numbers.shape))


class Lines(NamedTuple):
    """All that is needed of the fits to answer questions."""

    line: FittedLine
    x_axes: FitAxes
    model: ModelOptions
    x_styles: Sequence[Style]  # how each fit's columns were written
    y_styles: Sequence[Style]

    def _answers(self, declared: Fields, asked: OffsetValues, inverse: bool) -> Answers:
        if not asked.offsets.size:
            return Answers(declared, dict.fromkeys(declared, asked.offsets))
        from slr_cli.core.bands import Bands

        def under(axis: Axis) -> Floats:
            bands = Bands.of(self.line, axis, self.model)
            return np.array(bands.solve(asked) if inverse else bands.predict(asked))

        return Answers(
            declared, dict(zip(declared, [np.asarray(asked.origin), *self.x_axes.select(under)], strict=True))
        )

    def _extrapolation(self, subject: str, x: float, fit: int) -> Notice:
        axis, line = self.x_axes[fit], self.line
        ends = line.x_origin[fit] + np.array([line.x_min[fit], line.x_max[fit]]) * line.x_unit[fit]
        low, high = axis.inverse(ends).tolist()
        side = axis.low_side if x - low < high - x else axis.high_side
        data = f"{axis.write(low, 10)} to {axis.write(high, 10)}"
        return Notice("extrapolation", f"{subject} lies {side} the data ({data}), where the line may not hold.")

    def answer(
        self, questions: Questions, errors: list[str | None], warnings: list[list[Notice]] | None = None
    ) -> tuple[Answers, Answers]:
        """The predictions and the solutions. Adds to each fit's errors and warnings."""
        at = _asked("--at", questions.at, self.x_styles, errors)
        targets = _asked("--solve", questions.solve, self.y_styles, errors)
        predictions = self._answers(fields.PREDICTION, at, inverse=False)
        solutions = self._answers(fields.SOLUTION, targets, inverse=True)
        for subject, literals, x, extrapolated in (
            ("--at", questions.at, predictions.columns["at"], predictions.columns["predicted_extrapolated"]),
            (
                "The x for --solve",
                questions.solve,
                solutions.columns["solved"],
                solutions.columns["solved_extrapolated"],
            ),
        ):
            for question, fit in np.argwhere((extrapolated == 1) & np.isfinite(x)).tolist():
                if warnings is not None and not errors[fit]:
                    asked = f"{subject} {literals[question].text}"
                    warnings[fit].append(self._extrapolation(asked, x[question, fit], fit))
        return predictions, solutions
