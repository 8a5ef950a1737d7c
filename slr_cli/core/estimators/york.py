"""York's line, for known errors in both x and y (York, Evensen, Martínez and Delgado, 2004)."""

from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Bools, Floats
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
from slr_cli.core.moments import moments_of
from slr_cli.core.rows import Block, Rows
from slr_cli.core.scaling import Scaling

MOST_ROUNDS = 300
SETTLED = 1e-12  # of the slope and its standard error together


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


def _iterate(rows: Rows, scaling: Scaling) -> tuple[_Round, Bools]:
    """From the weighted least-squares line. Returns the last round, and which fits did not settle."""
    moments = moments_of(rows)
    found = _next_round(rows, scaling, moments.sxy / moments.sxx, moments.x_mean, moments.y_mean)
    is_moving = np.isfinite(found.slope)
    for _ in range(MOST_ROUNDS):
        if not is_moving.any():
            break
        last, following = found, _next_round(rows.of_groups(is_moving), scaling, *found[:3])
        found = _Round(*np.where(is_moving, following, last))
        is_moving &= abs(found.slope - last.slope) > SETTLED * (abs(found.slope) + found.slope_se)
    return found, is_moving | ~np.isfinite(found.slope + found.slope_se)


def _coefficients(found: _Round, is_unsettled: Bools) -> Coefficients:
    slope = np.where(is_unsettled, np.nan, found.slope)
    return Coefficients(slope, found.y_mean - slope * found.x_mean)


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
        found, is_unsettled = _iterate(sample.rows, sample.scaling)
        fit, metrics = fit_with_metrics(sample, least_squares, _coefficients(found, is_unsettled))
        uncertainty = Uncertainty(fit.df, found.pivot, found.pivot_se, found.slope_se)
        unsettled = Obstacle(
            is_unsettled,
            "York's iteration does not settle, as when the errors of {x} rival its spread; check --x-error",
        )
        return Estimate(fit, fitted_line(fit, uncertainty, sample.scaling), metrics, (unsettled,))

    def coefficients(self, rows: Rows, scaling: Scaling) -> Coefficients:
        return _coefficients(*_iterate(rows, scaling))

    @property
    def se_type(self) -> str:
        return self.model.se_type

    @property
    def suppressed_warnings(self) -> frozenset[str]:
        """Those judge the rows by their errors in y alone, or by their scatter."""
        return frozenset({"exact_fit", "few_rows", "unequal_variance", "outlier", "influential_row"})

    def phrases(self) -> list[str]:
        return [f"York line, errors {self.model.x_error} in x and {self.model.y_error} in y"]
