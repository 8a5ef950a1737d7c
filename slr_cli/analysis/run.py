"""A fit from start to finish: from the options to the results."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING

import numpy as np

from slr_cli import fields
from slr_cli.analysis import records
from slr_cli.analysis.extras import extras_of
from slr_cli.analysis.fitting import (
    Analysis,
    Split,
    fail,
    in_working_units,
    last_zones,
    obstacles_in,
    obstacles_to_seasons,
)
from slr_cli.analysis.questions import FittedLines, Questions
from slr_cli.analysis.warnings import warnings_of
from slr_cli.arrays import ignoring_float_errors
from slr_cli.core import statistics
from slr_cli.core.axes import FitAxes
from slr_cli.core.checks.assumptions import examine
from slr_cli.core.checks.patterns import Setting
from slr_cli.core.estimators import estimator_of
from slr_cli.core.estimators.least_squares import fit_least_squares
from slr_cli.data.dataset import Dataset, load_dataset
from slr_cli.data.variable import Variable
from slr_cli.options.fit_options import FitOptions
from slr_cli.progress import Progress
from slr_cli.result import Results
from slr_cli.wording import Unit

if TYPE_CHECKING:
    from slr_cli.analysis.extras.base import Extra


def _fit(data: Dataset, options: FitOptions, extras: Sequence[Extra]) -> Analysis:
    model = options.model
    x_axes = FitAxes([group.pair.x.axis for group in data.groups])
    sample = in_working_units(data, x_axes, model)
    split = Split(whole=sample, training=sample)
    for extra in extras:
        split = extra.divide(split)
    errors = [group.error for group in data.groups]
    fail(errors, data, obstacles_in(data, split, [obstacle for extra in extras for obstacle in extra.obstacles(split)]))
    whole, training = split
    if any(errors):
        training = training._replace(rows=training.rows.of_groups(np.array([not error for error in errors])))

    least_squares = fit_least_squares(training, model.has_intercept)
    fail(errors, data, obstacles_to_seasons(least_squares, model.season))
    may_reweigh = not (model.other_columns or model.y_error or model.log)
    findings = examine(
        training,
        least_squares,
        Setting(may_reweigh, options.calibration, lambda fit: data.groups[fit].file.has_dates_in_order),
    )
    estimator = estimator_of(model)
    estimate = estimator.estimate(training, least_squares)
    fail(errors, data, estimate.obstacles)
    line = estimate.line._replace(next_day_before=np.array([group.next_day_before for group in data.groups]))
    estimate = estimate._replace(line=line)
    x_styles, y_styles = [each.pair.x.style for each in data.groups], [each.pair.y.style for each in data.groups]
    return Analysis(
        options=options,
        data=data,
        errors=errors,
        whole=whole,
        training=training,
        estimator=estimator,
        estimate=estimate,
        findings=findings,
        lines=FittedLines(estimate.line, x_axes, model, x_styles, y_styles, last_zones(data, whole)),
    )


def _shared_unit(variables: Iterable[Variable]) -> Unit:
    units = {variable.unit for variable in variables}
    return units.pop() if len(units) == 1 else Unit()


def _results(analysis: Analysis, questions: Questions, extras: Sequence[Extra]) -> Results:
    groups, line, estimator = analysis.data.groups, analysis.estimate.line, analysis.estimator
    ahead = None
    if analysis.options.ahead:
        from slr_cli.analysis.ahead import steps_ahead

        ahead = steps_ahead(analysis, analysis.options.ahead)
    warnings = warnings_of(analysis)
    predictions, solutions = analysis.lines.answer(questions, analysis.errors, warnings, ahead)
    table = records.RecordTable(analysis.errors)
    table.add_outcome([group.source for group in groups], tuple(analysis.options.by), [each.label for each in groups])
    table.add_settings([each.pair.x.name for each in groups], [each.pair.y.name for each in groups], estimator)
    estimates = {
        "n_dropped": np.array([group.dropped for group in groups], float),
        **statistics.of_line(line, estimator.model),
        **statistics.of_columns(analysis.fit.moments, line, analysis.scaling),
        **analysis.estimate.statistics,
    }
    table.add(fields.ESTIMATES | estimator.fields, estimates)
    table.add_time(analysis.lines)
    for extra in extras:
        table.add(extra.fields, extra.compute(analysis) if table.is_ok.any() else None)
        for fit, warning in extra.warnings(analysis, table.columns):
            warnings[fit].append(warning)
    table.add(fields.EXCLUSIONS, {"n_excluded": analysis.data.excluded_counts()})
    pairs = [pair for file in analysis.data.files for pair in file.pairs if not pair.error]
    held_out = analysis.whole.moments.n - analysis.fit.n
    results = table.results(analysis.lines, estimator, predictions, solutions, warnings, analysis.data.titles)._replace(
        has_metrics=True,
        x_unit=_shared_unit(pair.x for pair in pairs),
        y_unit=_shared_unit(pair.y for pair in pairs),
        has_given_time_unit=analysis.options.per is not None,
        replicates=questions.replicates,
        varying=analysis.data.varying,
        notes=["; ".join(dict.fromkeys(file.note for file, _, _ in each.shares if file.note)) for each in groups],
        excluded_count=sum(file.account.excluded_count for file in analysis.data.files if not file.error),
        held_out=held_out if held_out.any() else None,
    )
    if not table.is_ok.any():
        return results
    return results._replace(additions=[extra.present(analysis, results) for extra in extras])


@ignoring_float_errors
def analyse(options: FitOptions, stack: ExitStack, progress: Progress) -> tuple[Analysis, Results]:
    """The rows stay at hand, for charts and per-row output, until the stack is closed."""
    questions, extras = Questions.read(options, options.model), extras_of(options)
    data = load_dataset(options, stack, progress)
    progress.begin("Fitting")
    analysis = _fit(data, options, extras)
    return analysis, _results(analysis, questions, extras)
