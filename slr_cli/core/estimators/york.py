"""York's line, for known errors in both x and y (York, Evensen, Martínez and Delgado, 2004)."""

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats
from slr_cli.core.estimators.base import (
    Coefficients,
    Estimate,
    Estimator,
    Obstacle,
    Uncertainty,
    fit_with_metrics,
    fitted_line,
)
from slr_cli.core.fit import Sample, ScaledFit
from slr_cli.core.moments import Moments, moments_of
from slr_cli.core.rows import Block, Rows
from slr_cli.core.scaling import Scaling

MOST_ROUNDS = 300
SETTLED = 1e-12  # of the slope and its standard error together
# In units of the data's own spread. χ² may have several minima, and these slopes show where they lie.
SURVEY_SLOPES = np.tan(np.pi * (np.arange(0.5, 16) / 16 - 0.5))


class _Round(NamedTuple):
    slope: Floats
    x_mean: Floats  # under the weights of that slope
    y_mean: Floats
    pivot: Floats  # the mean of the adjusted x
    pivot_se: Floats
    slope_se: Floats


def _next_round(rows: Rows, scaling: Scaling, slope: Floats, x_mean: Floats, y_mean: Floats) -> _Round:
    """One pass. It centres on the means of the round before, which settle along with the slope."""

    def terms(block: Block) -> list[Floats]:
        per_row = block.slices.per_row
        dx, dy, tilt = block.x - per_row(x_mean), block.y - per_row(y_mean), per_row(slope)
        y_variance, tilted_x_variance = (
            per_row(scaling.unit_variance) / block.weights,
            tilt * np.square(np.asarray(block.x_errors)),
        )
        weights = 1 / (y_variance + tilt * tilted_x_variance)
        adjusted = weights * (dx * y_variance + dy * tilted_x_variance)  # the likeliest true x, less the mean
        weighted = weights * adjusted
        return [weights, weights * dx, weights * dy, weighted, weighted * dx, weighted * dy, weighted * adjusted]

    weight, dx, dy, adjusted, by_dx, by_dy, squares = rows.sums(terms, 7)
    x_shift, y_shift = dx / weight, dy / weight
    return _Round(
        slope=(by_dy - adjusted * y_shift) / (by_dx - adjusted * x_shift),
        x_mean=x_mean + x_shift,
        y_mean=y_mean + y_shift,
        pivot=x_mean + adjusted / weight,
        pivot_se=1 / np.sqrt(weight),
        slope_se=1 / np.sqrt(squares - adjusted * adjusted / weight),
    )


def _iterate(rows: Rows, scaling: Scaling, moments: Moments, start: Floats) -> _Round:
    """The last round. Its slope is NaN if it did not settle."""
    found = _next_round(rows, scaling, start, moments.x_mean, moments.y_mean)
    is_moving = np.isfinite(found.slope)
    for _ in range(MOST_ROUNDS):
        if not is_moving.any():
            break
        last, following = found, _next_round(rows.of_groups(is_moving), scaling, *found[:3])
        found = _Round(*np.where(is_moving, following, last))
        is_moving &= abs(found.slope - last.slope) > SETTLED * (abs(found.slope) + found.slope_se)
    return found._replace(slope=np.where(is_moving | ~np.isfinite(found.slope + found.slope_se), np.nan, found.slope))


def _chi_squared(rows: Rows, scaling: Scaling, moments: Moments, slopes: Floats) -> Floats:
    """Of the best line with each of these slopes, which have a column for each fit."""

    def terms(block: Block) -> Iterator[Floats]:
        per_row = block.slices.per_row
        dx, dy = block.x - per_row(moments.x_mean), block.y - per_row(moments.y_mean)
        x_variance, y_variance = np.square(np.asarray(block.x_errors)), per_row(scaling.unit_variance) / block.weights
        for slope in slopes:
            weights, misses = 1 / (y_variance + per_row(slope * slope) * x_variance), dy - per_row(slope) * dx
            yield from (weights, weighted := weights * misses, weighted * misses)

    weight, miss, squares = rows.sums(terms, 3 * len(slopes)).reshape(len(slopes), 3, -1).swapaxes(0, 1)
    values: Floats = squares - miss * miss / weight
    return values


def _best_round(rows: Rows, scaling: Scaling) -> _Round:
    """From the weighted least-squares line, and from every other dip in χ²."""
    moments = moments_of(rows)
    found = _iterate(rows, scaling, moments, moments.sxy / moments.sxx)
    slopes = SURVEY_SLOPES[:, np.newaxis] * np.sqrt(moments.syy / moments.sxx)
    values = _chi_squared(rows, scaling, moments, np.vstack([found.slope, slopes]))
    least, surveyed = values[0], values[1:]
    is_dip = (surveyed < np.roll(surveyed, 1, axis=0)) & (surveyed <= np.roll(surveyed, -1, axis=0))
    is_dip[1:-1] &= ~((slopes[:-2] < found.slope) & (found.slope < slopes[2:]) & (least <= surveyed[1:-1]))
    for start, is_wanted in compress(zip(slopes, is_dip, strict=True), map(np.any, is_dip)):
        other = _iterate(rows.of_groups(is_wanted), scaling, moments, start)
        [value] = _chi_squared(rows.of_groups(is_wanted), scaling, moments, other.slope[np.newaxis])
        is_better = np.isfinite(value) & ~(least <= value)
        found, least = _Round(*np.where(is_better, other, found)), np.where(is_better, value, least)
    is_least = least <= surveyed.min(axis=0) * (1 + 1e-6) + 1e-9 * surveyed.max(axis=0)
    return found._replace(slope=np.where(is_least, found.slope, np.nan))


def _coefficients(found: _Round) -> Coefficients:
    return Coefficients(found.slope, found.y_mean - found.slope * found.x_mean)


class York(Estimator):
    name = "york"
    title = "York"
    help = "for known errors in both, which --x-error implies"
    accepts = frozenset({"--x-error", "--y-error"})
    has_standard_errors = True
    takes_time = False

    def misuse(self) -> str | None:
        is_whole = self.model.x_error and self.model.y_error
        return None if is_whole else "York's line needs both --x-error and --y-error"

    def estimate(self, sample: Sample, least_squares: ScaledFit) -> Estimate:
        found = _best_round(sample.rows, sample.scaling)
        fit, metrics = fit_with_metrics(sample, least_squares, _coefficients(found))
        uncertainty = Uncertainty(fit.df, found.pivot, found.pivot_se, found.slope_se)
        unsettled = Obstacle(
            np.isnan(found.slope),
            "York's iteration does not settle, as when the errors of {x} rival its spread; check --x-error",
        )
        return Estimate(fit, fitted_line(fit, uncertainty, sample.scaling), metrics, (unsettled,))

    def coefficients(self, rows: Rows, scaling: Scaling) -> Coefficients:
        return _coefficients(_best_round(rows, scaling))

    @property
    def se_type(self) -> str:
        return self.model.se_type

    @property
    def suppressed_warnings(self) -> frozenset[str]:
        """Those judge the rows by their errors in y alone, or by their scatter."""
        return frozenset({"exact_fit", "few_rows", "unequal_variance", "outlier", "influential_row"})

    def phrases(self) -> list[str]:
        return [f"York line, errors {self.model.x_error} in x and {self.model.y_error} in y"]
