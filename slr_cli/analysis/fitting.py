"""Runs the passes that a request needs over the gathered rows."""

from functools import partial
from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Bools, Floats
from slr_cli.core import summary, validation
from slr_cli.core.checks.assumptions import Findings, examine
from slr_cli.core.checks.diagnostics import diagnose
from slr_cli.core.estimators import standard_errors
from slr_cli.core.estimators.least_squares import ScaledFit, evaluate, least_squares, solve
from slr_cli.core.estimators.standard_errors import Uncertainty
from slr_cli.core.estimators.theil_sen import theil_sen
from slr_cli.core.line import FittedLine
from slr_cli.core.moments import Moments, moments_of
from slr_cli.core.rows import Rows
from slr_cli.core.scaling import Scaling, is_blurred
from slr_cli.core.summary import Statistics
from slr_cli.data.dataset import Dataset
from slr_cli.data.ordering import in_x_order
from slr_cli.request import MICROSECONDS, FitRequest
from slr_cli.wording import plural, quoted


class Fitted(NamedTuple):
    errors: list[str | None]
    scaling: Scaling
    rows: Rows  # all the usable ones, in working units, marked with their side of any split
    whole: Moments  # of those
    train: Rows
    fit: ScaledFit
    line: FittedLine
    findings: Findings
    statistics: Statistics


def _scaling(data: Dataset, raw: Moments, request: FitRequest) -> Scaling:
    unit = MICROSECONDS[request.per or "day"]
    by_file = np.array(
        [
            (each.styles[0].origin, each.styles[1].origin, unit if each.is_dated else 1) if each.styles else (0, 0, 1)
            for each in data.files
        ],
        float,
    )
    x_origin, y_origin, units = by_file[[subject.file.number for subject in data.subjects]].T
    return Scaling.around(raw, x_origin, y_origin, units, movable=request.model.has_intercept)


def _errors(data: Dataset, raw: Moments, train: Moments, scaling: Scaling, request: FitRequest) -> list[str | None]:
    """Why each fit cannot be made, if it cannot."""
    errors = [
        next(filter(None, (file.error or file.faults.get(number) for file, number in subject.shares)), None)
        for subject in data.subjects
    ]
    precision = "precision ran out: the values of {} differ only in their last digits; subtract a constant from them"
    causes = [
        (raw.n < 2, "a line needs at least 2 rows with both {x} and {y}, but there {are}{dropped}"),
        (is_blurred(raw.x_min, raw.x_max, scaling.x.read_origin * ~scaling.x.is_dated), precision.format("{x}")),
        (raw.x_min == raw.x_max, "{x} is the same in every row, so no slope can be found; choose an x that varies"),
        (is_blurred(raw.y_min, raw.y_max, scaling.y.read_origin), precision.format("{y}")),
        (train.n < 2, "--train-size leaves under 2 of the {rows} to train on; raise it"),
        (train.x_min == train.x_max, "{x} is the same in every training row; raise --train-size or change --seed"),
        (raw.n < (request.cv or 0), f"--cv {request.cv} needs a row for each fold, but there {{are}}; lower it"),
        (~(train.sxx > 0), "the weights are too far apart for float64; check them"),
    ]
    for applies, message in causes:
        for group in np.flatnonzero(applies).tolist():
            subject, n = data.subjects[group], int(raw.n[group])
            x, y = (quoted(str(name)) for name in subject.file.names)
            dropped = f" ({plural(subject.dropped, 'row')} dropped)" if subject.dropped else ""
            are = "is 1" if n == 1 else f"are {n or 'none'}"
            errors[group] = errors[group] or message.format(x=x, y=y, are=are, rows=plural(n, "row"), dropped=dropped)
    return errors


def _uncertainty(data: Dataset, rows: Rows, fit: ScaledFit, scaling: Scaling, se_type: str) -> Uncertainty:
    if se_type == "classic":
        return standard_errors.classic(fit)
    if se_type == "hc3":
        return standard_errors.hc3(rows, fit)
    in_time_order = in_x_order(rows, fit, scaling.x.is_dated, data.store, keeps_ties=True)
    return (standard_errors.ar1 if se_type == "ar1" else standard_errors.newey_west)(in_time_order, fit)


def _cross_validate(
    rows: Rows, whole: Moments, is_ok: Bools, folds: int, request: FitRequest
) -> validation.ErrorMetrics:
    rows = validation.with_folds(rows, whole.n, partial(validation.fold_sizes, folds=folds), request.seed)
    rows = rows if is_ok.all() else rows.of_groups(is_ok)
    first_cells = (is_ok.cumsum() - 1) * folds
    if request.model.method == "ols":
        others = validation.moments_without_each_fold(rows, first_cells, int(is_ok.sum()), folds)
        slopes, intercepts, *_ = solve(others, request.model.has_intercept)
    else:
        by_fold = [theil_sen(validation.without_fold(rows, fold))[:2] for fold in range(folds)]
        slopes, intercepts = np.array(by_fold)[:, :, is_ok].transpose(1, 2, 0).reshape(2, -1)
    return validation.cross_validated_errors(rows, whole, first_cells, slopes, intercepts)


def _estimate(
    data: Dataset, rows: Rows, fit: ScaledFit, scaling: Scaling, request: FitRequest
) -> tuple[ScaledFit, FittedLine, Statistics]:
    model = request.model
    undefined: Floats = np.full_like(fit.n, np.nan)
    if model.method == "ols":
        found = _uncertainty(data, rows, fit, scaling, model.se_type)
        noise = np.sqrt(fit.residual_variance) if model.se_type == "classic" else undefined
        statistics = summary.of_least_squares(fit, scaling)
    else:
        robust = theil_sen(rows, model.level)
        fit = evaluate(
            rows, fit.moments, fit.line._replace(slope=robust.slope, intercept=robust.intercept), True, scaling
        )
        found, noise = Uncertainty(undefined, undefined, undefined, fit.df), undefined
        statistics = summary.of_theil_sen(fit, robust, scaling)
    line = FittedLine.of(fit, found, noise, scaling)
    shared = summary.coefficients(line, model.has_intercept, model.level) | summary.of_columns(
        fit.moments, line, scaling
    )
    return fit, line, shared | statistics | {"df": found.df}


def fit_all(data: Dataset, request: FitRequest) -> Fitted:
    rows = data.rows
    raw = whole = data.moments
    scaling = _scaling(data, raw, request)
    if scaling.changes_rows:
        rows = rows.view(scaling.apply)
        whole = moments_of(rows)
    train, moments = rows, whole
    if request.train_size:
        sizes = partial(validation.train_sizes, train_size=request.train_size)
        rows = validation.with_folds(rows, whole.n, sizes, request.seed)
        train = validation.only_fold(rows, validation.TRAIN)
        moments = moments_of(train)
    errors = _errors(data, raw, moments, scaling, request)
    is_ok = np.array([error is None for error in errors])
    if not is_ok.all():
        train = train.of_groups(is_ok)

    ordinary = least_squares(train, moments, request.model.has_intercept, scaling)
    findings = examine(train, ordinary, scaling)
    fit, line, statistics = _estimate(data, train, ordinary, scaling, request)
    if request.train_size:
        tested = validation.held_out_errors(validation.only_fold(rows, validation.TEST), fit.line)
        statistics |= {"test_n": tested.n} | summary.errors("test_", tested, scaling)
    if request.cv and is_ok.any():
        validated = _cross_validate(rows, whole, is_ok, request.cv, request)
        statistics |= {"cv_folds": np.full(len(is_ok), request.cv)} | summary.errors("cv_", validated, scaling)
    if request.scale:
        statistics |= summary.min_max_scaled(fit, whole)
    if request.diagnose:
        by_x = in_x_order(train, fit, np.ones_like(is_ok), data.store, keeps_ties=False)
        statistics |= diagnose(train, by_x, fit, scaling)
    return Fitted(errors, scaling, rows, whole, train, fit, line, findings, statistics)
