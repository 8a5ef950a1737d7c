"""Gathers what a chart shows, in memory that does not grow with the rows."""

from collections.abc import Callable

import numpy as np

from slr_cli.analysis.chart_curves import curve_of, marks_of
from slr_cli.analysis.extras import extras_of
from slr_cli.analysis.fitting import Analysis
from slr_cli.arrays import Floats, Ints, ignoring_float_errors
from slr_cli.core.axes import Axis
from slr_cli.core.distributions import NORMAL_DF, t_critical
from slr_cli.core.folds import TEST, TRAINING
from slr_cli.core.residuals import standardized
from slr_cli.core.rows import Block, Rows, pick
from slr_cli.errors import InputError
from slr_cli.picture import GRID, Cloud, FlaggedPoint, Picture, ResidualPanels, Series
from slr_cli.result import Results

MOST_POINTS = 5_000
MOST_SERIES = 8
MOST_CURVES = 200
MOST_ERROR_BARS = 500

Points = Callable[[Block], tuple[Floats, Floats, Ints]]  # x, y and each point's series


def _cell(values: Floats, low: float, high: float, count: int) -> Ints:
    return np.minimum(((values - low) * (count / ((high - low) or 1))).astype(np.intp), count - 1)


def _clouds(rows: Rows, points: Points, total: float, series_count: int, grid: tuple[int, int] = GRID) -> list[Cloud]:
    """Every point, or one from each occupied cell of a grid, so that no stray point is hidden."""
    if total <= MOST_POINTS:
        x, y, series = map(np.concatenate, zip(*rows.map(points), strict=True))
        return [Cloud(x[series == number], y[series == number]) for number in range(series_count)]

    def extent(block: Block) -> list[float]:
        x, y, _ = points(block)
        return [x.min(), y.min(), x.max(), y.max()]

    extents = np.array(list(rows.map(extent)))
    (x_low, y_low, _, _), (_, _, x_high, y_high) = extents.min(axis=0), extents.max(axis=0)
    across, up = grid

    def placed(block: Block) -> tuple[Floats, Floats, Ints]:
        x, y, series = points(block)
        return x, y, (series * across + _cell(x, x_low, x_high, across)) * up + _cell(y, y_low, y_high, up)

    xs, ys, counts = np.zeros((3, series_count * across * up))
    for x, y, cells in rows.map(placed):
        xs[cells], ys[cells] = x, y
        np.add.at(counts, cells, 1.0)
    by_series = zip(*(each.reshape(series_count, -1) for each in (xs, ys, counts)), strict=True)
    return [Cloud(x[count > 0], y[count > 0], count[count > 0]) for x, y, count in by_series]


def _x_positions(analysis: Analysis, x_axis: Axis, working: Floats, fits: Ints) -> Floats:
    return x_axis.to_chart(analysis.scaling.x.coordinates(working, fits))


def _has_panel(analysis: Analysis, kind: str) -> bool:
    return any(extra.chart_panel == kind for extra in extras_of(analysis.options))


def _series_of_fits(analysis: Analysis) -> Ints:
    """Each fit is a series of its own, unless there are too many."""
    is_ok = analysis.is_ok
    return (is_ok.cumsum() - 1).clip(0) if is_ok.sum() <= MOST_SERIES else np.zeros(len(is_ok), int)


def _deviations(analysis: Analysis) -> list[Cloud]:
    if not _has_panel(analysis, "deviations"):
        return []
    from slr_cli.analysis.extras.calibration import deviations_percent

    def deviations(block: Block) -> Floats:
        return deviations_percent(analysis, analysis.fit.line, block)

    def points(block: Block) -> tuple[Floats, Floats, Ints]:
        groups = block.slices.row_groups()
        return analysis.whole.x_values(block.x, groups), deviations(block), series_of_fit[groups]

    series_of_fit = _series_of_fits(analysis)
    rows = analysis.training.rows.of_groups(analysis.is_ok).view(
        lambda block: block.where(~np.isnan(deviations(block)))
    )
    total = float(rows.sums(lambda block: [np.ones(len(block.x))], 1).sum())
    return _clouds(rows, points, total, series_of_fit.max() + 1) if total else []


def _with_errors(analysis: Analysis, clouds: list[Cloud], rows: Rows, points: Points) -> list[Cloud]:
    """Each cloud must have all its points."""

    def errors(block: Block) -> Floats:
        groups, scaling = block.slices.row_groups(), analysis.scaling
        y_errors = np.ldexp(
            np.sqrt(scaling.unit_variance[groups] / np.asarray(block.weights)), scaling.y.exponent[groups]
        )
        x_errors = y_errors * np.nan if block.x_errors is None else np.ldexp(block.x_errors, scaling.x.exponent[groups])
        return np.array([x_errors, y_errors, points(block)[2]])

    x_errors, y_errors, numbers = np.hstack(list(rows.map(errors)))
    return [
        cloud._replace(x_errors=x_errors[numbers == at], y_errors=y_errors[numbers == at])
        for at, cloud in enumerate(clouds)
    ]


def _residual_panels(analysis: Analysis, x_axis: Axis) -> ResidualPanels | None:
    fit, is_ok = analysis.fit, analysis.is_ok
    if not _has_panel(analysis, "residuals") or not fit.ss_residual[is_ok].any():
        return None
    rows, total = analysis.training.rows.of_groups(is_ok), float(fit.n[is_ok].sum())
    spread = np.sqrt(fit.residual_variance)

    def against_x(block: Block) -> tuple[Floats, Floats, Ints]:
        z = standardized(fit.line.residuals(block), block) / block.slices.per_row(spread)
        x = _x_positions(analysis, x_axis, block.x, block.slices.row_groups())
        return x, np.nan_to_num(z, posinf=0, neginf=0), np.zeros(len(z), int)

    def by_size(block: Block) -> tuple[Floats, Floats, Ints]:
        _, z, series = against_x(block)
        return z, np.zeros(len(z)), series

    [residuals] = _clouds(rows, against_x, total, 1)
    [sizes] = _clouds(rows, by_size, total, 1, grid=(MOST_POINTS, 1))
    order = np.argsort(sizes.x)
    counts = np.ones(len(order)) if sizes.counts is None else sizes.counts[order]
    below = (counts.cumsum() - counts / 2) / total
    normal = np.sign(below - 0.5) * t_critical(np.minimum(2 * np.minimum(below, 1 - below), 0.999), NORMAL_DF)
    return ResidualPanels(residuals, quantiles=Cloud(normal, sizes.x[order]))


def _series(analysis: Analysis, x_axis: Axis, fits: Ints) -> list[Series]:
    """One for each fit, or with too many, one for them all."""
    is_ok = analysis.is_ok
    titles = [analysis.data.titles[fit] for fit in fits] if len(fits) <= MOST_SERIES else [""]
    series_of_fit = _series_of_fits(analysis)

    def points(block: Block) -> tuple[Floats, Floats, Ints]:
        """Each series has two clouds: its training rows, then its test rows."""
        groups = block.slices.repeated(block.slices.groups)
        clouds = 2 * series_of_fit[groups] + (TRAINING if block.folds is None else block.folds)
        x, y = _x_positions(analysis, x_axis, block.x, groups), analysis.scaling.y.coordinates(block.y, groups)
        return x, y, np.broadcast_to(clouds, len(x))

    rows, total = analysis.whole.rows.of_groups(is_ok), analysis.whole.moments.n[fits].sum()
    clouds = _clouds(rows, points, total, 2 * len(titles))
    if analysis.options.model.has_known_errors and total <= MOST_ERROR_BARS:
        clouds = _with_errors(analysis, clouds, rows, points)
    slopes = analysis.estimate.line.slope[fits].tolist() if len(titles) == len(fits) else [None]
    return [
        Series(title, clouds[2 * at + TRAINING], clouds[2 * at + TEST], slopes[at]) for at, title in enumerate(titles)
    ]


def _flagged(analysis: Analysis, x_axis: Axis) -> list[FlaggedPoint]:
    if "outlier" in analysis.estimator.suppressed_warnings:
        return []
    outliers = pick(analysis.findings.outliers, analysis.is_ok[analysis.findings.outliers.group])
    xs = _x_positions(analysis, x_axis, outliers.x, outliers.group)
    ys = analysis.scaling.y.coordinates(outliers.y, outliers.group)
    return [
        FlaggedPoint(analysis.data.place_in_words(place, fit)[0], x, y)
        for place, fit, x, y in zip(outliers.place.tolist(), outliers.group, xs, ys, strict=True)
    ]


@ignoring_float_errors
def picture_of(analysis: Analysis, results: Results) -> Picture:
    """What a chart shows of the fits that did not fail."""
    fits, whole = np.flatnonzero(analysis.is_ok), analysis.whole.moments
    x_axis, *others = dict.fromkeys(analysis.lines.x_axes[fit] for fit in fits.tolist())
    if others:
        raise InputError(
            f"some files have {x_axis.holds} as x and some have {others[0].holds}, so they cannot share a chart"
        )
    ends = analysis.scaling.x.coordinates(np.array([whole.x_min[fits], whole.x_max[fits]]), fits)
    if np.ptp(ends) < 1e-12 * abs(ends).max():
        raise InputError(
            "x differs only in its last digits, too little for a chart's axis; subtract a constant from it"
        )
    marks = [marks_of(results, fit, curve) for curve, fit in enumerate(fits[:MOST_CURVES].tolist())]
    return Picture(
        title=analysis.options.title,
        x_axis=x_axis,
        y_axis=analysis.options.model.y_axis,
        series=_series(analysis, x_axis, fits),
        curves=[curve_of(analysis, fit, own) for fit, own in zip(fits.tolist(), marks, strict=False)],
        marks=[mark for own in marks for mark in own],
        deviations=_deviations(analysis),
        shows_identity=analysis.estimator.compares_methods and x_axis is analysis.options.model.y_axis,
        flagged=_flagged(analysis, x_axis),
        panels=_residual_panels(analysis, x_axis),
    )
