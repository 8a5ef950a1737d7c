"""Answers --at and --solve for every line."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from slr_cli import fields, instants
from slr_cli.arrays import Bools, Floats
from slr_cli.core.distributions import t_critical
from slr_cli.core.line import Answer, FittedLine, Values, predict, solve_for_x
from slr_cli.core.rows import pick
from slr_cli.errors import UsageError
from slr_cli.reading.values.literals import LiteralValue, read_literal
from slr_cli.reading.values.parse import Style
from slr_cli.request import DAY, ModelOptions, ReadOptions
from slr_cli.result import Columns, Notice
from slr_cli.wording import quoted


class Questions(NamedTuple):
    at: list[LiteralValue]
    solve: list[LiteralValue]

    @staticmethod
    def read(at: Sequence[str], solve: Sequence[str], model: ModelOptions, options: ReadOptions) -> "Questions":
        questions = Questions(
            [read_literal("--at", text, options, may_be_date=True) for text in at],
            [read_literal("--solve", text, options, may_be_date=False) for text in solve],
        )
        for flag, asked, is_logged in (("--at", questions.at, model.log_x), ("--solve", questions.solve, model.log_y)):
            for question in asked:
                if is_logged and question.number <= 0:
                    raise UsageError(f"{flag} {question.text} has no logarithm; under --log it must be above 0")
        return questions


def finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, np.nan)


def as_reported(answer: Answer, line: FittedLine) -> Answer:
    """Solutions that are dates must be on the calendar, and are to the second if the data span days."""
    if not line.is_dated.any():
        return answer
    step = np.where((line.x_max - line.x_min) * line.x_unit >= DAY, 1e6, 1)
    dates = [
        np.where((x >= instants.FIRST) & (x <= instants.LAST), np.round(x / step) * step, np.nan) for x in answer[:-1]
    ]
    return Answer._make(
        [*(np.where(line.is_dated, *pair) for pair in zip(dates, answer, strict=False)), answer.extrapolated]
    )


def _x_in_words(x: float, is_dated: bool) -> str:
    return instants.to_words(x) if is_dated else f"{x:.10g}"


def _extrapolation(subject: str, line: FittedLine, model: ModelOptions, group: int, is_before: bool) -> Notice:
    own = pick(line, group)
    ends, is_dated = own.true_x(np.array([own.x_min, own.x_max])), bool(own.is_dated)
    low, high = (_x_in_words(end, is_dated) for end in (np.exp(ends) if model.log_x else ends))
    side = ("before" if is_before else "after") if is_dated else ("below" if is_before else "above")
    return Notice("extrapolation", f"{subject} lies {side} the data ({low} to {high}), where the line may not hold.")


def answer(
    questions: Questions,
    line: FittedLine,
    model: ModelOptions,
    styles: Sequence[Sequence[Style]],
    errors: list[str | None],
    warnings: list[list[Notice]],
) -> tuple[list[Columns], list[Columns]]:
    """The predictions and the solutions. Adds to each fit's errors and warnings.

    `styles` has those of x and y for each fit whose file is known.
    """
    t = t_critical(1 - model.level, line.df)

    def note(subject: str, found: Answer, x: Floats) -> None:
        is_before = line.own_x(Values(0, x), model.log_x) < line.x_min
        for group in np.flatnonzero((found.extrapolated == 1) & np.isfinite(x)).tolist():
            if not errors[group]:
                warnings[group].append(_extrapolation(subject, line, model, group, is_before[group]))

    def numbers(flag: str, question: LiteralValue, axis: int, is_dated: Bools) -> Floats:
        value = cache(question.value)
        asked = np.array(
            [value(each[axis] if each else None, dated) for each, dated in zip(styles, is_dated.tolist(), strict=True)]
        )
        for group in np.flatnonzero(np.isnan(asked)).tolist():
            needed = "a date, such as 2027-03-01" if is_dated[group] else "a plain number, such as 2500 or 2.5"
            errors[group] = errors[group] or f"{flag} {quoted(question.text)} is unclear here; write it as {needed}"
        return asked

    predictions, solutions = [], []
    for at in questions.at:
        asked = numbers("--at", at, 0, line.is_dated)
        found = predict(line, model, t, Values(asked, np.full(len(asked), at.remainder)))
        predictions.append(dict(zip(fields.PREDICTION, [asked, *map(finite, found)], strict=True)))
        note(f"--at {at.text}", found, asked)
    for target in questions.solve:
        asked = numbers("--solve", target, 1, np.zeros(len(errors), bool))
        found = as_reported(solve_for_x(line, model, t, Values(asked, np.full(len(asked), target.remainder))), line)
        solutions.append(dict(zip(fields.SOLUTION, [asked, *map(finite, found)], strict=True)))
        note(f"The x for --solve {target.text}", found, found.value)
    return predictions, solutions
