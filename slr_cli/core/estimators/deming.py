"""Deming's line, for errors in both x and y whose ratio is known, with intervals from the jackknife."""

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
from slr_cli.core.model import as_constant
from slr_cli.core.moments import Moments, moments_of
from slr_cli.core.rows import Block, Rows
from slr_cli.core.scaling import Scaling

LEAST_CORRELATION = 1e-12  # below this it is rounding


def _slope(sxx: Floats, sxy: Floats, syy: Floats, error_ratio: Floats) -> Floats:
    """`error_ratio` is the error of y over that of x."""
    excess = syy / error_ratio - sxx * error_ratio
    # These two forms of the root are equal, and each cancels where the other does not.
    spread = abs(excess) + np.sqrt(excess * excess + 4 * sxy * sxy)
    return error_ratio * np.where(excess > 0, spread / (2 * sxy), 2 * sxy / spread)


def _jackknife(sample: Sample, slope: Floats, error_ratio: Floats) -> Uncertainty:
    """From the lines without each row, whose moments follow from those of the whole."""
    moments, n = sample.moments, sample.moments.n

    def changes(block: Block) -> list[Floats]:
        """In the slope, and in the height at the mean of x."""
        per_row = block.slices.per_row
        dx, dy, share = block.x - per_row(moments.x_mean), block.y - per_row(moments.y_mean), per_row(n / (n - 1))
        shared_dx = share * dx
        sums = (
            per_row(moments.sxx) - shared_dx * dx,
            per_row(moments.sxy) - shared_dx * dy,
            per_row(moments.syy) - share * dy * dy,
        )
        slopes = _slope(*sums, per_row(error_ratio))
        tilt, lift = slopes - per_row(slope), (slopes * dx - dy) / per_row(n - 1)
        return [tilt, lift, tilt * tilt, tilt * lift, lift * lift]

    tilt, lift, tilt_squared, both, lift_squared = sample.rows.sums(changes, 5)
    factor = np.where(n > 2, (n - 1) / n, np.nan)
    slope_variance = factor * np.maximum(tilt_squared - tilt * tilt / n, 0)
    covariance, height_variance = factor * (both - tilt * lift / n), factor * (lift_squared - lift * lift / n)
    lean = np.where(slope_variance > 0, covariance / slope_variance, 0)
    pivot_se = np.sqrt(np.maximum(height_variance - lean * covariance, 0))
    return Uncertainty(df=n - 2, pivot=moments.x_mean - lean, pivot_se=pivot_se, slope_se=np.sqrt(slope_variance))


class Deming(Estimator):
    name = "deming"
    title = "Deming"
    help = "for two methods that both have errors"
    accepts = frozenset({"--x-error", "--y-error"})
    has_standard_errors = compares_methods = True
    takes_time = takes_errors_as_known = False

    def misuse(self) -> str | None:
        errors = self.model.x_error, self.model.y_error
        if any(errors) and None in map(as_constant, errors):
            return (
                "--method deming takes only the ratio of the errors, so --x-error and --y-error must both be numbers; "
                "for errors that differ by row, leave --method out to get York's line"
            )
        return None

    def _error_ratio(self, scaling: Scaling) -> Floats:
        return scaling.unit_slope * float(self.model.y_error or 1) / float(self.model.x_error or 1)

    def _line(self, moments: Moments, scaling: Scaling) -> Coefficients:
        slope = _slope(moments.sxx, moments.sxy, moments.syy, self._error_ratio(scaling))
        return Coefficients(slope, moments.y_mean - slope * moments.x_mean)

    def estimate(self, sample: Sample, least_squares: ScaledFit) -> Estimate:
        found = self._line(sample.moments, sample.scaling)
        fit, metrics = fit_with_metrics(sample, least_squares, found)
        uncertainty = _jackknife(sample, found.slope, self._error_ratio(sample.scaling))
        uncertainty = uncertainty._replace(  # on an exact line, the jackknife has measured only rounding
            pivot_se=np.where(fit.is_exact & (fit.df > 0), 0, uncertainty.pivot_se),
            slope_se=np.where(fit.is_exact & (fit.df > 0), 0, uncertainty.slope_se),
        )
        unrelated = Obstacle(
            ~(abs(sample.moments.correlation) > LEAST_CORRELATION),
            "{x} and {y} have no correlation, so Deming's line has no direction; check the columns",
        )
        return Estimate(fit, fitted_line(fit, uncertainty, sample.scaling), metrics, (unrelated,))

    def coefficients(self, rows: Rows, scaling: Scaling) -> Coefficients:
        return self._line(moments_of(rows), scaling)

    @property
    def se_type(self) -> str:
        return "jackknife"

    def phrases(self) -> list[str]:
        errors = (
            f"errors {self.model.x_error} in x and {self.model.y_error} in y" if self.model.x_error else "equal errors"
        )
        return [f"Deming line, {errors}"]
