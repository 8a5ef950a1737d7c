"""Tests of what a least-squares line assumes, from the sums of the residual pass."""

from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats
from slr_cli.core.distributions import chi_squared_tail_1, chi_squared_tail_2, f_tail
from slr_cli.core.estimators.least_squares import ScaledFit
from slr_cli.core.residuals import standardized
from slr_cli.core.rows import Block, GroupSlices, Rows
from slr_cli.core.scaling import Scaling


def _noise(fit: ScaledFit) -> Floats:
    """The residual sum of squares, or NaN where there is no noise to test."""
    return np.where((fit.ss_residual > 0) & (fit.df > 0), fit.ss_residual, np.nan)


def curvature_share(fit: ScaledFit) -> Floats:
    """The share of the residual sum of squares that an added x² would explain."""
    sums, line = fit.sums, fit.line
    # What is left of d² after its own regression on the line's terms.
    new = sums.wdddd - line.sxx**2 * line.center_leverage - sums.wddd**2 / line.sxx
    share = sums.wedd**2 / new / _noise(fit)
    return np.where((new > 1e-10 * sums.wdddd) & (fit.df > 1), np.minimum(share, 1), np.nan)


def curvature_p(share: Floats, df: Floats) -> Floats:
    return f_tail((df - 1) * share / (1 - share), 1, df - 1)


def variance_share(fit: ScaledFit) -> Floats:
    """The R² of the squared residuals on x."""
    sums, n = fit.sums, fit.n
    sxy = sums.rrd - _noise(fit) * sums.d / n
    syy = sums.rrrr - _noise(fit) ** 2 / n
    return np.where(syy > 1e-10 * sums.rrrr, sxy**2 / (syy * (sums.dd - sums.d**2 / n)), np.nan)


def breusch_pagan_p(share: Floats, n: Floats) -> Floats:
    """Koenker's form, which does not assume normal errors."""
    return chi_squared_tail_1(n * share)


def durbin_watson(fit: ScaledFit) -> Floats:
    sums = fit.sums
    return 2 - (2 * sums.lagged + sums.first_r**2 + sums.last_r**2) / _noise(fit)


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
        slices: GroupSlices = block.slices
        first, last = level[slices.starts], level[slices.lasts]
        return _Repeats(
            last - first + 1.0,
            slices.sum(block.weigh((residuals - mean[level]) ** 2)),
            *(block.x[slices.starts], weight[first], mean[first]),
            *(block.x[slices.lasts], weight[last], mean[last]),
        )

    def merge(self, later: "_Repeats") -> "_Repeats":
        goes_on = self.last_x == later.first_x
        carried = self.last_weight * goes_on
        share, gap = carried / (carried + later.first_weight), self.last_mean - later.first_mean
        is_one_level = later.levels == 1
        return later._replace(
            levels=self.levels + later.levels - goes_on,
            pure_error=self.pure_error + later.pure_error + share * later.first_weight * gap**2,
            last_weight=later.last_weight + carried * is_one_level,
            last_mean=later.last_mean + share * gap * is_one_level,
        )


def lack_of_fit_p(rows_in_x_order: Rows, fit: ScaledFit) -> Floats:
    """The F test of the line against a separate mean at each x."""
    empty = _Repeats(*np.zeros((len(_Repeats._fields), 1)))._replace(last_x=np.array([np.nan]))
    repeats = rows_in_x_order.total(lambda block: _Repeats.of(block, fit.line.residuals(block)), empty)
    lack_df, pure_df = repeats.levels - fit.parameters, fit.n - repeats.levels
    lack = np.maximum(_noise(fit) - repeats.pure_error, 0)
    pure_error = np.where(repeats.pure_error > 1e-20 * lack, repeats.pure_error, np.nan)
    return f_tail((lack / lack_df) / (pure_error / pure_df), lack_df, pure_df)


def diagnose(rows: Rows, rows_in_x_order: Rows, fit: ScaledFit, scaling: Scaling) -> dict[str, Floats]:
    def terms(block: Block) -> list[Floats]:
        r = standardized(fit.line.residuals(block), block)
        return [r, r * r * r, np.zeros_like(r) if block.weights is None else np.log(block.weights)]

    n = fit.n
    mean, third, mean_log_weight = rows.sums(terms, 3) / n
    second, fourth = _noise(fit) / n, fit.sums.rrrr / n
    variance = second - mean**2
    skewness = (third - 3 * mean * second + 2 * mean**3) / variance**1.5
    kurtosis = (fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4) / variance**2
    log_variance = np.log(second) + 2 * np.log(2) * scaling.y.exponent - mean_log_weight
    deviance = n * (np.log(2 * np.pi) + 1 + log_variance)  # −2 log-likelihood
    return {
        "f": fit.ss_model / (_noise(fit) / fit.df),
        "ss_model": scaling.restore(fit.ss_model, y=2, root_weight=2),
        "ss_residual": scaling.restore(fit.ss_residual, y=2, root_weight=2),
        "aic": deviance + 2 * (fit.parameters + 1),
        "bic": deviance + np.log(n) * (fit.parameters + 1),
        "durbin_watson": durbin_watson(fit),
        "breusch_pagan_p": breusch_pagan_p(variance_share(fit), n),
        "jarque_bera_p": chi_squared_tail_2(n / 6 * (skewness**2 + (kurtosis - 3) ** 2 / 4)),
        "curvature_p": curvature_p(curvature_share(fit), fit.df),
        "lack_of_fit_p": lack_of_fit_p(rows_in_x_order, fit),
    }
