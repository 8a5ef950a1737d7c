"""Gathers what a chart shows, in memory that does not grow with the rows."""

from collections.abc import Callable

import numpy as np

from slr_cli.analysis.extras import extras_of
from slr_cli.analysis.fitting import Analysis
from slr_cli.arrays import Floats, Ints, ignoring_float_errors
from slr_cli.core.axes import Axis, OffsetValues
from slr_cli.core.bands import Bands
from slr_cli.core.distributions import NORMAL_DF, t_critical
from slr_cli.core.folds import TEST, TRAINING
from slr_cli.core.residuals import standardized
from slr_cli.core.rows import Block, Rows, pick
from slr_cli.errors import InputError
from slr_cli.picture import GRID, Cloud, Curve, FlaggedPoint, Picture, ResidualPanels, Series

MOST_POINTS = 5_000
MOST_SERIES = 8
MOST_CURVES = 200
CURVE_POINTS = 100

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


def _curve(analysis: Analysis, x_axis: Axis, fit: int) -> Curve:
    model, whole = analysis.options.model, analysis.whole.moments
    working = np.linspace(whole.x_min[fit], whole.x_max[fit], CURVE_POINTS)
    x = analysis.scaling.x.coordinates(working, np.array([fit]))
    answer = Bands.of(pick(analysis.estimate.line, [fit]), x_axis, model).predict(OffsetValues(0, x_axis.inverse(x)))

    def height(values: Floats) -> Floats:
        return model.y_axis.forward(OffsetValues(0, values)).offsets

    return Curve(
        x=x_axis.to_chart(x),
        y=height(answer.value),
        low=height(answer.low),
        high=height(answer.high),
        mean_low=height(answer.mean_low),
        mean_high=height(answer.mean_high),
    )


def _residual_panels(analysis: Analysis, x_axis: Axis) -> ResidualPanels | None:
    fit, is_ok = analysis.fit, analysis.is_ok
    if (
        not any(extra.chart_panel == "residuals" for extra in extras_of(analysis.options))
        or not fit.ss_residual[is_ok].any()
    ):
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
    series_of_fit = is_ok.cumsum() - 1 if len(titles) > 1 else np.zeros(len(is_ok), int)

    def points(block: Block) -> tuple[Floats, Floats, Ints]:
        """Each series has two clouds: its training rows, then its test rows."""
        groups = block.slices.repeated(block.slices.groups)
        clouds = 2 * series_of_fit[groups] + (TRAINING if block.folds is None else block.folds)
        x, y = _x_positions(analysis, x_axis, block.x, groups), analysis.scaling.y.coordinates(block.y, groups)
        return x, y, np.broadcast_to(clouds, len(x))

    whole = analysis.whole
    clouds = _clouds(whole.rows.of_groups(is_ok), points, whole.moments.n[fits].sum(), 2 * len(titles))
    return [Series(title, clouds[2 * at + TRAINING], clouds[2 * at + TEST]) for at, title in enumerate(titles)]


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
def picture_of(analysis: Analysis) -> Picture:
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
    return Picture(
        x_axis=x_axis,
        y_axis=analysis.options.model.y_axis,
        series=_series(analysis, x_axis, fits),
        curves=[_curve(analysis, x_axis, fit) for fit in fits[:MOST_CURVES]],
        flagged=_flagged(analysis, x_axis),
        panels=_residual_panels(analysis, x_axis),
    )
