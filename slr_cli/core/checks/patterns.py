"""Which departures from a straight line with even, independent noise deserve a warning.

Each needs significance at 1% and a size that matters, and must hold once the others are allowed for.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Bools, Floats, Ints
from slr_cli.core.checks import diagnostics
from slr_cli.core.distributions import f_tail
from slr_cli.core.estimators.standard_errors import independent_rows
from slr_cli.core.fit import Sample, ScaledFit
from slr_cli.core.ordering import in_x_order
from slr_cli.core.rows import Rows

ALPHA = 0.01
ONE_SIDED_Z, TWO_SIDED_Z = 2.3263, 2.5758  # the normal limits at 1%; no t limit is lower
LEAST_SHARE = 0.01  # of the variation that a pattern must explain
LEAST_LACK_SHARE = 0.05
LEAST_RHO = 0.1
OVERWHELMING_SHARE = 0.8  # what so large a bend leaves is more of its shape, not noise
FEW_ROWS = 60  # with no more, the test of the scatter is too weak, and likelihoods are compared
MOST_LEVELS = 500  # of x, for its rows to count as replicates


class Setting(NamedTuple):
    """What the checks need to know besides the numbers."""

    may_reweigh: bool  # weights 1/x or 1/x² could take the place of the model's
    sets_blanks_aside: bool  # under those, rows at x = 0 would be no error
    has_dates_in_order: Callable[[int], bool]  # whether a fit's table shows that its rows are in order of time


class Patterns(NamedTuple):
    curvature: Bools
    unequal_variance: Bools
    autocorrelation: Bools
    lack_of_fit: Bools
    weight_power: Ints  # the k of the weights 1/xᵏ that suit an unequal variance, or 0
    favours_weights: Bools  # a straight line is likelier with them, whatever else may explain that
    lack_ratio: Floats  # the mean square of the lack of fit, over that of the residuals
    lack_df: Floats

    @property
    def found(self) -> Bools:
        return self.curvature | self.unequal_variance | self.autocorrelation | self.lack_of_fit


def has_noise(fit: ScaledFit) -> Bools:
    """False where the residuals are only the rounding of data saved to 15 digits."""
    return fit.ss_residual > 1e-24 * fit.ss_total


def _is_ordered(fit: ScaledFit) -> Bools:
    return (fit.sums.min_step >= 0) | (fit.sums.max_step <= 0)


def is_series(fit: ScaledFit, is_time: Bools) -> Bools:
    """Whether the rows are in order of x, and x is time or evenly spaced (a few gaps apart)."""
    mean_step = (fit.moments.x_max - fit.moments.x_min) / (fit.n - 1)
    is_even = mean_step <= 1.1 * np.minimum(abs(fit.sums.min_step), abs(fit.sums.max_step))
    return _is_ordered(fit) & (is_time | is_even)


def _among_replicates(sample: Sample, fit: ScaledFit, found: Patterns, bend: Floats) -> Patterns:
    """Where x repeats, the scatter about each x's own mean tells a lack of fit from a bend and from drift."""
    is_ordered = _is_ordered(fit)
    has_ties = is_ordered & ((fit.sums.min_step == 0) | (fit.sums.max_step == 0))
    wanted = has_noise(fit) & (has_ties | (fit.sums.end_count > np.maximum(2, 2 * fit.n / MOST_LEVELS)))
    if not wanted.any():
        return found
    from slr_cli.core.checks.replicates import replicates_of

    rows = sample.rows.of_groups(wanted & is_ordered)
    if (unordered := wanted & ~is_ordered).any():
        excerpt = in_x_order(sample.excerpt(unordered), int(fit.n.sum()), unordered, sample.keep_table, keeps_ties=True)
        rows = Rows([*(rows.loaders if (wanted & is_ordered).any() else ()), *excerpt.loaders], rows.group_count)
    levels = replicates_of(rows, fit)
    is_replicated = wanted & (levels.n >= 1.5 * levels.levels)
    is_drifting = is_ordered & (levels.durbin_watson_z > ONE_SIDED_Z) & (levels.durbin_watson <= 2 * (1 - LEAST_RHO))
    is_serial = np.where(is_replicated & is_ordered, is_drifting, found.autocorrelation)
    lack_df = np.where(is_replicated & ~is_serial, levels.levels - fit.parameter_count, np.nan)
    is_large = levels.lack - lack_df * levels.pure_variance > LEAST_LACK_SHARE * levels.squares
    lacks = is_large & (levels.lack_p(np.where(is_large, levels.lack, np.nan), fit.parameter_count) < ALPHA)
    # Means that stray at random are few, and bend by chance; so the bend must stand out against the rest of the lack.
    bend_squares = np.where(lacks, np.nan_to_num(bend) * levels.squares, np.nan)
    rest = levels.lack - bend_squares
    is_chance = f_tail(bend_squares / (rest / (lack_df - 1)), 1, lack_df - 1) > 2 * ALPHA
    is_bent = found.curvature & ~(is_chance & (levels.lack_p(rest, fit.parameter_count + 1) < ALPHA))
    return found._replace(
        curvature=is_bent,
        autocorrelation=is_serial,
        lack_of_fit=lacks & ~is_bent,
        lack_ratio=levels.lack / lack_df / (levels.squares / (levels.n - fit.parameter_count)),
        lack_df=lack_df,
    )


def _with_weights(sample: Sample, fit: ScaledFit, found: Patterns, setting: Setting) -> Patterns:
    lowest = sample.x_values(fit.moments.x_min, np.arange(len(fit.n)))
    is_few = (fit.n <= FEW_ROWS) & (fit.df > 2) & ~(found.autocorrelation & is_series(fit, sample.is_time))
    is_few &= ~(found.lack_of_fit & (found.lack_ratio * found.lack_df > OVERWHELMING_SHARE * fit.df))
    is_positive = lowest >= 0 if setting.sets_blanks_aside else lowest > 0
    wanted = has_noise(fit) & is_positive & ~sample.is_time & (is_few | found.unequal_variance)
    if not wanted.any():
        return found
    from slr_cli.core.checks.curves import better_weights

    power, bend_p, holds_up = better_weights(sample.excerpt(wanted), sample, fit, found.curvature, ALPHA)
    is_fanned = found.unequal_variance | (power > 0)
    is_bent = np.where(is_few & (power > 0), bend_p < ALPHA, found.curvature | (is_few & (bend_p < ALPHA)))
    power = np.where(is_bent & ~is_few, 0, power)  # weights would only move the line along the bend
    # The few rows at the highest x then outweigh all others in the test of serial correlation.
    found = found._replace(autocorrelation=found.autocorrelation & ~(is_few & (power > 0)))
    return found._replace(curvature=is_bent, unequal_variance=is_fanned, weight_power=power, favours_weights=holds_up)


def find_patterns(sample: Sample, fit: ScaledFit, setting: Setting) -> Patterns:
    n, df, nowhere = fit.n, fit.df, np.zeros(len(fit.n), bool)
    bend = diagnostics.curvature_share(fit)
    bend = np.where(has_noise(fit) & (bend >= LEAST_SHARE) & (df * bend > 5 * (1 - bend)), bend, np.nan)
    is_bent = diagnostics.curvature_p(bend, df) < ALPHA
    is_overwhelmed = is_bent & (bend > OVERWHELMING_SHARE)

    # A bend makes neighbouring residuals alike, so serial correlation is judged on what the bend leaves.
    statistic = diagnostics.durbin_watson(fit) / np.where(is_bent & _is_ordered(fit), 1 - bend, 1)
    rho, smooth_terms = 1 - statistic / 2, np.minimum(fit.parameter_count, 2) + is_bent
    is_alike = has_noise(fit) & (rho >= LEAST_RHO) & ~is_overwhelmed
    is_alike &= diagnostics.durbin_watson_z(statistic, n, n - smooth_terms) > ONE_SIDED_Z
    is_serial = is_alike & is_series(fit, sample.is_time)
    for each in np.flatnonzero(is_alike & ~is_serial).tolist():
        is_serial[each] = setting.has_dates_in_order(each)
    found = Patterns(is_bent, nowhere, is_serial, nowhere, np.zeros(len(n), int), nowhere, n * np.nan, n * np.nan)
    found = _among_replicates(sample, fit, found, bend)

    # Serial correlation fakes the other patterns, so they must hold on the rows that it leaves independent.
    independent = np.where(found.autocorrelation, independent_rows(n, np.maximum(rho, 0)), n)
    wandering_p = diagnostics.curvature_p(
        np.where(found.autocorrelation, bend, np.nan), independent - fit.parameter_count
    )
    is_bent = found.curvature & (~found.autocorrelation | (wandering_p < ALPHA))

    fan, robust_bend_p = diagnostics.variance_share(fit), np.zeros(len(n))
    if (is_disputed := is_bent & ~is_overwhelmed).any():
        from slr_cli.core.checks.curves import beside_bend

        beside = beside_bend(sample.excerpt(is_disputed), fit)
        fan, robust_bend_p = np.where(is_disputed, beside.variance_share, fan), beside.robust_bend_p
        independent = np.where(is_disputed, np.minimum(independent, beside.n), independent)
    fan = np.where(has_noise(fit) & (fan >= LEAST_SHARE) & ~is_overwhelmed & ~found.lack_of_fit, fan, np.nan)
    is_fanned = diagnostics.breusch_pagan_p(fan, independent) < ALPHA
    found = found._replace(curvature=is_bent & ~(is_fanned & (robust_bend_p > ALPHA)), unequal_variance=is_fanned)
    found = _with_weights(sample, fit, found, setting) if setting.may_reweigh else found
    return found._replace(lack_of_fit=found.lack_of_fit & ~found.unequal_variance & ~found.curvature)
