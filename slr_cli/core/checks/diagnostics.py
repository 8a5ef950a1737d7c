"""Tests of what a least-squares line assumes, from the sums of the residual pass."""

from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats
from slr_cli.core.distributions import chi_squared_tail_1, chi_squared_tail_2, f_tail
from slr_cli.core.fit import Sample, ScaledFit, sorted_by_x
from slr_cli.core.residuals import standardized
from slr_cli.core.rows import Block, filled


def _noise(fit: ScaledFit) -> Floats:
    """The residual sum of squares, or NaN where there is no noise to test."""
    return np.where((fit.ss_residual > 0) & (fit.df > 0), fit.ss_residual, np.nan)


def curvature_share(fit: ScaledFit) -> Floats:
    """The share of the residual sum of squares that an added x² would explain."""
    sums, line = fit.sums, fit.line
    # What is left of dx² after its own regression on the line's terms.
    new = sums.dx_fourths - line.sxx**2 * line.center_leverage - sums.dx_cubes**2 / line.sxx
    share = sums.residuals_by_dx_squared**2 / new / _noise(fit)
    return np.where((new > 1e-10 * sums.dx_fourths) & (fit.df > 1), np.minimum(share, 1), np.nan)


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


class _Repeats(NamedTuple):
    """Pure error over rows in order of x. The first and last x may go on in the neighbouring blocks."""

    levels: Floats
    pure_error: Floats
    first_x: Floats
    first_weight: Floats
    first_mean: Floats
    last_x: Floats
    last_weight: Floats
    last_mean: Floats

    @staticmethod
    def of(block: Block, residuals: Floats) -> "_Repeats":
        is_new = np.concatenate(([True], block.x[1:] != block.x[:-1]))
        is_new[block.slices.starts] = True
        level = is_new.cumsum() - 1
        weight = np.bincount(level, block.weights).astype(float)
        mean = np.bincount(level, block.weigh(residuals)) / weight
        slices = block.slices
        first, last = level[slices.starts], level[slices.lasts]
        return _Repeats(
            levels=last - first + 1.0,
            pure_error=slices.sum(block.weigh((residuals - mean[level]) ** 2)),
            first_x=block.x[slices.starts],
            first_weight=weight[first],
            first_mean=mean[first],
            last_x=block.x[slices.lasts],
            last_weight=weight[last],
            last_mean=mean[last],
        )

    def merge(self, later: "_Repeats") -> "_Repeats":
        goes_on = self.last_x == later.first_x
        carried = np.where(goes_on, self.last_weight, 0)
        share, gap = carried / (carried + later.first_weight), self.last_mean - later.first_mean
        is_one_level = later.levels == 1
        return later._replace(
            levels=self.levels + later.levels - np.where(goes_on, 1, 0),
            pure_error=self.pure_error + later.pure_error + share * later.first_weight * gap**2,
            last_weight=later.last_weight + np.where(is_one_level, carried, 0),
            last_mean=later.last_mean + np.where(is_one_level, share * gap, 0),
        )


def lack_of_fit_p(sample: Sample, fit: ScaledFit) -> Floats:
    """The F test of the line against a separate mean at each x."""
    rows_in_x_order = sorted_by_x(sample, fit, np.ones(len(fit.n), bool), keeps_ties=False)
    empty = filled(_Repeats, 0, last_x=np.nan)
    repeats = rows_in_x_order.total(lambda block: _Repeats.of(block, fit.line.residuals(block)), empty)
    lack_df, pure_df = repeats.levels - fit.parameter_count, fit.n - repeats.levels
    lack = np.maximum(_noise(fit) - repeats.pure_error, 0)
    pure_error = np.where(repeats.pure_error > 1e-20 * lack, repeats.pure_error, np.nan)
    return f_tail((lack / lack_df) / (pure_error / pure_df), lack_df, pure_df)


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
