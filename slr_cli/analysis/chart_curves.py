"""The lines of a chart, drawn out to the answers to the questions."""

from collections.abc import Iterator

import numpy as np

from slr_cli.analysis.fitting import Analysis
from slr_cli.arrays import Floats
from slr_cli.core.axes import Axis, OffsetValues
from slr_cli.core.bands import Bands
from slr_cli.core.rows import pick
from slr_cli.core.seasons import SEASONS
from slr_cli.picture import Curve, Mark
from slr_cli.result import Answers, Results

CURVE_POINTS = 100
MOST_PERIODS = 1500  # past this, a line that followed the seasons would only be a smear


def _positions(axis: Axis, values: Floats) -> Floats:
    return axis.to_chart(axis.forward(OffsetValues(0, values)).offsets)


def _parts(answers: Answers, name: str, fit: int) -> Iterator[tuple[Floats, bool]]:
    """The answer and its limits, and whether those are the line's, since an observation has none."""
    for question in range(answers.question_count):
        value, low, high, mean_low, mean_high = (
            answers.columns[name + end][question, fit] for end in ("", "_low", "_high", "_mean_low", "_mean_high")
        )
        yield np.array([value, mean_low, mean_high] if np.isnan(low) else [value, low, high]), np.isnan(low)


def marks_of(results: Results, fit: int, curve: int) -> list[Mark]:
    x_axis, y_axis, marks = results.x_axes[fit], results.model.y_axis, []
    for at, (found, is_for_line) in zip(
        results.predictions.columns["at"][:, fit], _parts(results.predictions, "predicted", fit), strict=True
    ):
        label = f"{y_axis.write(found[0], 4)} at {x_axis.write(at, 10)}"
        (y, low, high), [x] = _positions(y_axis, found), _positions(x_axis, np.array([at]))
        marks.append(Mark(x, y, low, high, False, label, curve, is_for_line))
    for target, (found, is_for_line) in zip(
        results.solutions.columns["target"][:, fit], _parts(results.solutions, "solved", fit), strict=True
    ):
        value, low, high = found
        is_open = np.isnan(high) and not np.isnan(low)
        where = x_axis.write_roughly(low if is_open else value, high - low)
        label = f"{y_axis.write(target, 10)} {'not before' if is_open else 'at'} {where}"
        (x, low, high), [y] = _positions(x_axis, found), _positions(y_axis, np.array([target]))
        marks.append(Mark(low if is_open else x, y, low, high, True, label, curve, is_for_line))
    return [mark for mark in marks if np.isfinite(mark.x + mark.y)]


def _reach(first: float, last: float, marks: list[Mark]) -> tuple[float, float]:
    """Out to every answer, and to its limits unless they would dwarf the rest."""
    low, high = min([first, *(mark.x for mark in marks)]), max([last, *(mark.x for mark in marks)])
    limits = [limit for mark in marks if mark.is_solution for limit in (mark.low, mark.high) if np.isfinite(limit)]
    return max(min([low, *limits]), 2 * low - high), min(max([high, *limits]), 2 * high - low)


def curve_of(analysis: Analysis, fit: int, marks: list[Mark]) -> Curve:
    model, whole, x_axis = analysis.options.model, analysis.whole, analysis.lines.x_axes[fit]
    working_ends = np.array([whole.moments.x_min[fit], whole.moments.x_max[fit]])
    first, last = x_axis.to_chart(whole.scaling.x.coordinates(working_ends, np.array([fit])))
    start, stop = _reach(first, last, marks)
    x = np.linspace(start, stop, CURVE_POINTS)
    zone = 0.0 if analysis.lines.last_zones is None else float(analysis.lines.last_zones[fit])
    if model.season:
        season = SEASONS[model.season]
        first_period, last_period = season.period_of(x_axis.from_chart(np.array([start, stop])) + zone)
        if last_period - first_period <= MOST_PERIODS:
            x = _positions(x_axis, season.start_of(np.arange(first_period + 1, last_period + 1)) - zone)
        else:
            model = model._replace(season=None)
    x = np.unique(np.concatenate([x, [start, first, last, stop]]))
    bands = Bands.of(pick(analysis.estimate.line, [fit]), x_axis, model)
    answer = bands.predict(OffsetValues(0, x_axis.from_chart(x)), zones=zone)
    y, low, high, mean_low, mean_high = _positions(model.y_axis, np.array(answer[:5]))
    curve = Curve(x, y, low, high, mean_low, mean_high, is_within_data=(first <= x) & (x <= last))
    return pick(curve, np.isfinite(curve.y))  # a season without rows has no level
