"""Tests of what a least-squares line assumes, from the sums of the residual pass."""

import numpy as np

from slr_cli.arrays import Floats
from slr_cli.core.distributions import chi_squared_tail_1, chi_squared_tail_2, f_tail
from slr_cli.core.fit import Sample, ScaledFit, sorted_by_x
from slr_cli.core.residuals import standardized
from slr_cli.core.rows import Block


def _noise(fit: ScaledFit) -> Floats:
    """The residual sum of squares, or NaN where there is no noise to test."""
    return np.where((fit.ss_residual > 0) & (fit.df > 0), fit.ss_residual, np.nan)


def _bend_spread(fit: ScaledFit) -> Floats:
    """What is left of Σ w dx⁴ after dx² is regressed on the line's terms."""
    sums, line = fit.sums, fit.line
    left = sums.dx_fourths - line.sxx**2 * line.center_leverage - sums.dx_cubes**2 / line.sxx
    return np.where((left > 1e-10 * sums.dx_fourths) & (fit.df > 1), left, np.nan)


def curvature_share(fit: ScaledFit) -> Floats:
    """The share of the residual sum of squares that an added x² would explain."""
    return np.minimum(fit.sums.residuals_by_dx_squared**2 / _bend_spread(fit) / _noise(fit), 1)


def end_slopes(fit: ScaledFit) -> Floats:
    """Those of that parabola at the lowest and the highest x."""
    dx = np.array([fit.moments.x_min, fit.moments.x_max]) - fit.line.center
    bend = fit.sums.residuals_by_dx_squared / _bend_spread(fit)
    slopes: Floats = fit.line.slope + bend * (2 * dx - fit.sums.dx_cubes / fit.line.sxx)
    return slopes


def curvature_p(share: Floats, df: Floats) -> Floats:
    return f_tail((df - 1) * share / (1 - share), 1, df - 1)


def variance_share(fit: ScaledFit) -> Floats:
    """The R² of the squared residuals on x."""
    sums, n = fit.sums, fit.n
    sxy = sums.squares_by_dx - _noise(fit) * sums.unweighted_dx / n
    syy = sums.fourths - _noise(fit) ** 2 / n
    return np.where(
        syy > 1e-10 * sums.fourths, sxy**2 / (syy * (sums.unweighted_dx_squares - sums.unweighted_dx**2 / n)), np.nan
    )


def breusch_pagan_p(share: Floats, n: Floats) -> Floats:
    """Koenker's form, which does not assume normal errors."""
    return chi_squared_tail_1(n * share)


def durbin_watson(fit: ScaledFit) -> Floats:
    sums = fit.sums
    return 2 - (2 * sums.lagged_products + sums.first_residual**2 + sums.last_residual**2) / _noise(fit)


def durbin_watson_z(statistic: Floats, n: Floats, df: Floats) -> Floats:
    """Standard deviations below what independent errors about a smooth trend would give."""
    return (2 * (n - 1) / df - statistic) / np.sqrt(4 / (n + 3))


def lack_of_fit_p(sample: Sample, fit: ScaledFit) -> Floats:
    """The F test of the line against a separate mean at each x."""
    from slr_cli.core.checks.replicates import replicates_of

    found = replicates_of(sorted_by_x(sample, fit, np.ones(len(fit.n), bool), keeps_ties=False), fit)
    return found.lack_p(np.where(_noise(fit) > 0, found.lack, np.nan), fit.parameter_count)


def f_statistic(fit: ScaledFit) -> Floats:
    return fit.ss_model / (_noise(fit) / fit.df)


def jarque_bera_p(sample: Sample, fit: ScaledFit) -> Floats:
    """The test of the residuals' skewness and kurtosis against the normal distribution's."""

    def odd_powers(block: Block) -> list[Floats]:
        residuals = standardized(fit.line.residuals(block), block)
        return [residuals, residuals * residuals * residuals]

    n = fit.n
    mean, third = sample.rows.sums(odd_powers, 2) / n
    second, fourth = _noise(fit) / n, fit.sums.fourths / n
    variance = second - mean**2
    skewness = (third - 3 * mean * second + 2 * mean**3) / variance**1.5
    kurtosis = (fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4) / variance**2
    return chi_squared_tail_2(n / 6 * (skewness**2 + (kurtosis - 3) ** 2 / 4))


def deviance(sample: Sample, fit: ScaledFit, is_weighted: bool) -> Floats:
    """−2 times the log-likelihood under normal errors, in the data's own scale."""
    log_variance = np.log(_noise(fit) / fit.n) + 2 * np.log(2) * sample.scaling.y.exponent
    if is_weighted:
        [log_weights] = sample.rows.sums(lambda block: [np.log(np.asarray(block.weights))], 1)
        log_variance -= log_weights / fit.n
    total: Floats = fit.n * (np.log(2 * np.pi) + 1 + log_variance)
    return total
