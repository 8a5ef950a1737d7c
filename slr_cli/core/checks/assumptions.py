"""Which departures from a straight line with even, independent noise deserve a warning.

Each needs significance at 1% and a size that matters, and one cause is reported once.
"""

from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Bools, Floats, Ints
from slr_cli.core.checks import diagnostics
from slr_cli.core.checks.influence import NO_INFLUENCE, Influence, cooks_distance, studentized_squared, top_rows
from slr_cli.core.distributions import t_critical, t_tail
from slr_cli.core.estimators.least_squares import fit_least_squares
from slr_cli.core.estimators.standard_errors import independent_rows
from slr_cli.core.fit import FULL_LEVERAGE, Sample, ScaledFit
from slr_cli.core.rows import Block, GroupSlices, Rows, pick

ALPHA = 0.01
ONE_SIDED_Z, TWO_SIDED_Z = 2.3263, 2.5758  # the normal limits at 1%; no t limit is lower
LEAST_SHARE = 0.01  # of the variation that a pattern must explain
LEAST_RHO = 0.1
LEAST_OUTLIER_SHARE = 1e-4  # of the residual sum of squares
LEAST_F_MEDIAN = 0.45
DECISIVE_LEVERAGE, DECISIVE_FROM_ROWS = 0.99, 8
MOST_ROWS_NAMED = 5


class Patterns(NamedTuple):
    curvature: Bools
    unequal_variance: Bools
    autocorrelation: Bools

    @property
    def found(self) -> Bools:
        return self.curvature | self.unequal_variance | self.autocorrelation


class Findings(NamedTuple):
    patterns: Patterns
    cycles: dict[str, Bools]  # by kind of season
    outliers: Influence
    is_influential: Bools  # for each of those rows
    slope_with: Floats  # of least squares, whatever the estimator
    slope_without: Floats  # for each group: without its influential row


def _has_noise(fit: ScaledFit) -> Bools:
    """False where the residuals are only the rounding of data saved to 15 digits."""
    return fit.ss_residual > 1e-24 * fit.ss_total


def is_series(fit: ScaledFit, is_time: Bools) -> Bools:
    """Whether the rows are in order of x, and x is time or evenly spaced (a few gaps apart)."""
    low, high = fit.sums.min_step, fit.sums.max_step
    mean_step = (fit.moments.x_max - fit.moments.x_min) / (fit.n - 1)
    is_even = mean_step <= 1.1 * np.minimum(abs(low), abs(high))
    return ((low >= 0) | (high <= 0)) & (is_time | is_even)


def _patterns(fit: ScaledFit, is_time: Bools) -> Patterns:
    n, df = fit.n, fit.df
    bend, fan = diagnostics.curvature_share(fit), diagnostics.variance_share(fit)
    bend = np.where(_has_noise(fit) & (bend >= LEAST_SHARE) & (df * bend > 5 * (1 - bend)), bend, np.nan)
    fan = np.where(_has_noise(fit) & (fan >= LEAST_SHARE), fan, np.nan)
    bend_p = diagnostics.curvature_p(bend, df)
    is_bent = bend_p < ALPHA

    # A bend makes neighbouring residuals alike, so serial correlation is judged on what the bend leaves.
    statistic = diagnostics.durbin_watson(fit) / np.where(is_bent, 1 - bend, 1)
    rho = 1 - statistic / 2
    is_serial = is_series(fit, is_time) & _has_noise(fit) & (rho >= LEAST_RHO) & ~(is_bent & (bend > 0.8))
    is_serial &= (
        diagnostics.durbin_watson_z(statistic, n, n - np.minimum(fit.parameter_count, 2) - is_bent) > ONE_SIDED_Z
    )

    # Serial correlation fakes the other patterns, so they must hold on the rows that it leaves independent.
    independent = np.where(is_serial, independent_rows(n, rho), n)
    wandering_p = diagnostics.curvature_p(np.where(is_serial, bend, np.nan), independent - fit.parameter_count)
    is_bent &= ~is_serial | (wandering_p < ALPHA)
    fan_p = diagnostics.breusch_pagan_p(fan, independent)
    is_fanned = fan_p < ALPHA
    # Each of these two inflates the other's test; the fan is the cause only if the bend is marginal.
    is_bent &= ~(is_fanned & (fan_p < bend_p) & (bend_p > ALPHA**2))
    return Patterns(curvature=is_bent, unequal_variance=is_fanned & ~is_bent, autocorrelation=is_serial)


def _outliers(rows: Rows, fit: ScaledFit) -> tuple[Influence, Bools, Floats]:
    """The rows beyond the limits, whether each is influential, and each group's limit for an outlier."""
    n, df, sums = fit.n, fit.df, fit.sums
    is_lopsided = (sums.max_leverage > DECISIVE_LEVERAGE) & (n >= DECISIVE_FROM_ROWS) & _has_noise(fit)
    worst = np.sqrt(studentized_squared(sums.max_drop, fit.ss_residual, df))
    worst_p = t_tail(np.where(_has_noise(fit) & (worst > TWO_SIDED_Z), worst, np.nan), df - 1)
    # No row's Cook's distance exceeds that of one with both maxima.
    most_cooks = cooks_distance(sums.max_drop, sums.max_leverage, fit.residual_variance, fit.parameter_count)
    pulls = most_cooks > LEAST_F_MEDIAN
    is_suspect = is_lopsided | (worst_p < np.where(pulls, ALPHA, ALPHA / n))
    is_suspect |= (sums.max_leverage >= FULL_LEVERAGE) & _has_noise(fit)  # which hides the maxima
    if not is_suspect.any():
        return NO_INFLUENCE, np.zeros(0, bool), np.full_like(n, np.nan)
    df = np.where(is_suspect, df, np.nan)
    limit = t_critical(ALPHA, df - 1)
    outlier_limit = np.maximum(t_critical(ALPHA / n, df - 1), np.sqrt(LEAST_OUTLIER_SHARE * df))
    f_median = df / 2 * np.expm1(2 * np.log(2) / df) if fit.has_intercept else t_critical(0.5, df) ** 2

    def decides(found: Influence) -> Bools:
        group = found.group
        is_far = is_lopsided[group] & (found.leverage > DECISIVE_LEVERAGE)
        pulls_hard = (found.cooks_distance > f_median[group]) & (abs(found.studentized) > limit[group])
        return is_far | pulls_hard

    def decisive_leverage(found: Influence) -> Floats:
        return np.where(decides(found), found.leverage, np.nan)

    def outlying_distance(found: Influence) -> Floats:
        distance = abs(found.studentized)
        return np.where(distance > outlier_limit[found.group], distance, np.nan)

    outliers = top_rows(rows.of_groups(is_suspect), fit, MOST_ROWS_NAMED, decisive_leverage, outlying_distance)
    return outliers, decides(outliers) & (GroupSlices.of(outliers.group).ranks() == 0), outlier_limit


def _without(rows: Rows, groups: Ints, places: Ints) -> Rows:
    """Only these groups, less these rows."""
    wanted = np.zeros(rows.group_count, bool)
    wanted[groups] = True
    unwanted = groups + 1j * places  # as complex numbers, the pairs compare in one step

    def rest(block: Block) -> Block:
        is_unwanted = np.isin(block.row_places(), places)
        is_unwanted[is_unwanted] = np.isin((block.slices.row_groups() + 1j * block.row_places())[is_unwanted], unwanted)
        return block.where(~is_unwanted)

    return rows.of_groups(wanted).view(rest)


def examine(sample: Sample, fit: ScaledFit) -> Findings:
    """The patterns and outliers in the residuals of the least-squares fit."""
    rows, is_time = sample.rows, sample.is_time
    patterns = _patterns(fit, is_time)
    outliers, is_influential, outlier_limit = _outliers(rows, fit)

    disputed = pick(outliers, patterns.found[outliers.group])
    if len(disputed.group):
        # A pattern that goes with the outliers was their doing. One that stays explains all but the wildest.
        rest = _without(rows, disputed.group, disputed.place)
        remaining = _patterns(fit_least_squares(sample.with_rows(rest), fit.has_intercept), is_time)
        patterns = Patterns(*np.array(patterns))
        for pattern, stays in zip(patterns, remaining, strict=True):
            pattern[disputed.group] = stays[disputed.group]
        is_explained = (patterns.curvature | patterns.unequal_variance)[outliers.group]
        is_explained &= abs(outliers.studentized) < 2 * outlier_limit[outliers.group]
        is_explained &= outliers.leverage <= DECISIVE_LEVERAGE
        outliers, is_influential = pick(outliers, ~is_explained), is_influential[~is_explained]

    slope_without = np.full_like(fit.n, np.nan)
    if is_influential.any():
        rest = _without(rows, outliers.group[is_influential], outliers.place[is_influential])
        slope_without = fit_least_squares(sample.with_rows(rest), fit.has_intercept).line.slope
    cycles: dict[str, Bools] = {}
    is_dated = sample.x_axes.per_fit(lambda axis: axis.holds_instants) & _has_noise(fit)
    if is_dated.any() and not sample.season_count:
        from slr_cli.core.checks.cycles import find_cycles

        cycles = find_cycles(sample, fit, is_dated, ALPHA)
        patterns = patterns._replace(autocorrelation=patterns.autocorrelation & ~np.any(list(cycles.values()), axis=0))
    return Findings(patterns, cycles, outliers, is_influential, fit.line.slope, slope_without)
