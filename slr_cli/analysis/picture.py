"""Gathers what a chart shows, in memory that does not grow with the rows."""

from collections.abc import Callable

import numpy as np

from slr_cli.analysis.run import Study, named_rows
from slr_cli.arrays import Floats, Ints, ignoring_float_errors
from slr_cli.core.distributions import NORMAL_DF, t_critical
from slr_cli.core.line import Values, predict
from slr_cli.core.residuals import standardized
from slr_cli.core.rows import Block, Rows, pick
from slr_cli.errors import InputError
from slr_cli.request import DAY
from slr_cli.result import GRID, Cloud, Curve, Picture, Series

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
        return [x.min(), y.min(), -x.max(), -y.max()]

    x_low, y_low, x_high, y_high = np.min(list(rows.map(extent)), axis=0) * [1, 1, -1, -1]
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


def _curve(study: Study, group: int, per_x: float) -> Curve:
    model, line = study.request.model, pick(study.fitted.line, [group])
    ends = study.fitted.whole.x_min[group], study.fitted.whole.x_max[group]
    x = study.fitted.scaling.x.true_value(np.linspace(*ends, CURVE_POINTS), np.array([group]))
    at = Values(0, np.exp(x) if model.log_x else x)
    heights = predict(line, model, t_critical(1 - model.level, line.df), at)[:-1]
    return Curve(x / per_x, *(map(np.log, heights) if model.log_y else heights))


def _residual_panels(study: Study, rows: Rows, per_x: float) -> tuple[Cloud, Cloud]:
    fit, total = study.fitted.fit, float(study.fitted.fit.n[study.results.is_ok].sum())
    spread = np.sqrt(fit.residual_variance)

    def against_x(block: Block) -> tuple[Floats, Floats, Ints]:
        z = np.nan_to_num(
            standardized(fit.line.residuals(block), block) / block.slices.each(spread), posinf=0, neginf=0
        )
        return (study.fitted.scaling.x.true_value(block.x, block.slices.row_groups()) / per_x, z, np.zeros(len(z), int))

    def by_size(block: Block) -> tuple[Floats, Floats, Ints]:
        _, z, series = against_x(block)
        return z, np.zeros(len(z)), series

    [sizes] = _clouds(rows, by_size, total, 1, grid=(MOST_POINTS, 1))
    order = np.argsort(sizes.x)
    counts = np.ones(len(order)) if sizes.counts is None else sizes.counts[order]
    below = (counts.cumsum() - counts / 2) / total
    normal = np.sign(below - 0.5) * t_critical(np.minimum(2 * np.minimum(below, 1 - below), 0.999), NORMAL_DF)
    return _clouds(rows, against_x, total, 1)[0], Cloud(normal, sizes.x[order])


@ignoring_float_errors
def picture(study: Study) -> Picture:
    fitted, results = study.fitted, study.results
    groups = np.flatnonzero(results.is_ok)
    if len(set(results.is_dated[groups])) > 1:
        raise InputError("some files have dates as x and some have numbers, so they cannot share a chart")
    is_dated = bool(results.is_dated[groups[0]])
    per_x = DAY if is_dated else 1
    ends = fitted.scaling.x.true_value(np.array([fitted.whole.x_min, fitted.whole.x_max])[:, groups], groups)
    if np.ptp(ends) < 1e-12 * abs(ends).max():
        raise InputError(
            "x differs only in its last digits, too little for a chart's axis; subtract a constant from it"
        )
    titles = [results.titles[group] for group in groups] if len(groups) <= MOST_SERIES else [""]
    numbers = (results.is_ok.cumsum() - 1) * (len(titles) > 1)

    def points(block: Block) -> tuple[Floats, Floats, Ints]:
        fits = block.slices.spread(block.slices.groups)
        series = np.broadcast_to(2 * numbers[fits] + (0 if block.folds is None else block.folds), len(block.x))
        return (fitted.scaling.x.true_value(block.x, fits) / per_x, fitted.scaling.y.true_value(block.y, fits), series)

    clouds = _clouds(fitted.rows.of_groups(results.is_ok), points, fitted.whole.n[groups].sum(), 2 * len(titles))
    wild = named_rows(study.data, fitted, fitted.findings.outliers) if results.model.method == "ols" else []
    panels = (
        _residual_panels(study, fitted.train.of_groups(results.is_ok), per_x)
        if study.request.diagnose and (fitted.fit.ss_residual[groups] > 0).any()
        else ()
    )
    return Picture(
        [Series(title, *clouds[2 * at : 2 * at + 2]) for at, title in enumerate(titles)],
        [_curve(study, group, per_x) for group in groups[:MOST_CURVES]],
        [
            row._replace(x=row.x / per_x)
            for rows, is_ok in zip(wild, results.is_ok, strict=False)
            if is_ok
            for row in rows
        ],
        is_dated,
        *panels,
    )
