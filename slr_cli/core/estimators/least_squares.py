"""The least-squares line and its metrics, in working units."""

from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Bools, Floats
from slr_cli.core.moments import Moments
from slr_cli.core.residuals import ResidualSums, ScaledLine, residual_sums
from slr_cli.core.rows import Rows
from slr_cli.core.scaling import Scaling

FULL_LEVERAGE = 1 - 1e-10  # nearer to 1 than this, 1 − leverage is mostly rounding


def solve(moments: Moments, has_intercept: bool) -> ScaledLine:
    about = moments if has_intercept else moments.about_zero()
    slope = about.sxy / about.sxx  # covariance / variance of x
    intercept = about.y_mean - slope * about.x_mean
    return ScaledLine(slope, intercept, about.x_mean, about.sxx, has_intercept / moments.weight)


class ScaledFit(NamedTuple):
    moments: Moments
    line: ScaledLine
    sums: ResidualSums
    has_intercept: bool
    is_exact: Bools

    @property
    def n(self) -> Floats:
        return self.moments.n

    @property
    def parameters(self) -> int:
        return 1 + self.has_intercept

    @property
    def df(self) -> Floats:
        return self.n - self.parameters

    @property
    def ss_residual(self) -> Floats:
        return self.sums.wee

    @property
    def ss_model(self) -> Floats:
        return self.line.slope**2 * self.line.sxx

    @property
    def ss_total(self) -> Floats:
        return (self.moments if self.has_intercept else self.moments.about_zero()).syy

    @property
    def r_squared(self) -> Floats:
        return self.ss_model / (self.ss_model + self.ss_residual)

    @property
    def adj_r_squared(self) -> Floats:
        return 1 - self.residual_variance / (self.ss_total / (self.df + 1))

    @property
    def residual_variance(self) -> Floats:
        return np.where(self.df > 0, self.ss_residual / self.df, np.nan)

    @property
    def mse(self) -> Floats:
        return self.sums.ee / self.n

    @property
    def mae(self) -> Floats:
        return self.sums.abs_e / self.n

    @property
    def loo_mse(self) -> Floats:
        """The error on each row when the line is fitted without it."""
        return np.where(self.sums.max_leverage < FULL_LEVERAGE, self.sums.press / self.n, np.nan)


def _is_rounding(mse: Floats, moments: Moments, slope: Floats, scaling: Scaling) -> Bools:
    """Whether the residuals are no more than the rounding of the data to float64."""
    x_size = np.maximum(abs(moments.x_min), abs(moments.x_max)) + abs(np.ldexp(scaling.x.shift, -scaling.x.exponent))
    y_size = np.maximum(abs(moments.y_min), abs(moments.y_max)) + abs(np.ldexp(scaling.y.shift, -scaling.y.exponent))
    rounding = np.finfo(float).eps * (y_size + abs(slope) * x_size)
    rise = abs(slope) * (moments.x_max - moments.x_min)
    limit: Floats = np.minimum(rounding, 1e-9 * rise)
    return mse <= limit**2


def evaluate(rows: Rows, moments: Moments, line: ScaledLine, has_intercept: bool, scaling: Scaling) -> ScaledFit:
    """Any line, with its residuals summed."""
    sums = residual_sums(rows, line)
    is_exact = _is_rounding(sums.ee / moments.n, moments, line.slope, scaling)
    errors = {name: np.where(is_exact, 0, getattr(sums, name)) for name in ("wee", "ee", "abs_e", "press")}
    return ScaledFit(moments, line, sums._replace(**errors), has_intercept, is_exact)


def least_squares(rows: Rows, moments: Moments, has_intercept: bool, scaling: Scaling) -> ScaledFit:
    fit = evaluate(rows, moments, solve(moments, has_intercept), has_intercept, scaling)
    line, sums = fit.line, fit.sums
    # Fitting the residuals in turn wins back the digits that ȳ − slope·x̄ loses when it cancels.
    tilt, lift = sums.wed / line.sxx, sums.we * line.center_leverage
    intercept = line.intercept + lift - tilt * line.center
    return fit._replace(line=line._replace(slope=line.slope + tilt, intercept=intercept))
