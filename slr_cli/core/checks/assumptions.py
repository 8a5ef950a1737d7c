"""The one verdict on a least-squares fit, which the warnings and --diagnose share. One cause is reported once."""

from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Bools, Floats, Ints
from slr_cli.core.checks.influence import Influence
from slr_cli.core.checks.outliers import DECISIVE_LEVERAGE, Suspects, find_suspects, is_among, without
from slr_cli.core.checks.patterns import ALPHA, Patterns, Setting, find_patterns, has_noise
from slr_cli.core.estimators.least_squares import fit_least_squares
from slr_cli.core.fit import Sample, ScaledFit
from slr_cli.core.rows import GroupSlices, pick

LEAST_CHANGE = 0.05  # of the slope, for a row to decide the line


class Findings(NamedTuple):
    fit: ScaledFit  # by least squares, whatever the estimator
    patterns: Patterns
    cycles: dict[str, Bools]  # by kind of season
    outliers: Influence
    is_influential: Bools  # for each of those rows
    slope_without: Floats  # for each fit: without its influential row


def _is_wild_under_weights(sample: Sample, fit: ScaledFit, powers: Ints, rows: Influence) -> Bools:
    if not powers.any():
        return np.zeros(len(rows.x), bool)
    from slr_cli.core.checks.curves import reweighted

    weighted = sample.with_rows(reweighted(sample.rows.of_groups(powers > 0), sample, powers))
    return is_among(
        rows.group, rows.place, find_suspects(weighted, fit_least_squares(weighted, fit.has_intercept)).rows
    )


def _settle(
    sample: Sample, fit: ScaledFit, setting: Setting, patterns: Patterns, suspects: Suspects
) -> tuple[Patterns, Suspects]:
    """A pattern that goes with the suspect rows was their doing. One that stays explains all but the wildest."""
    rows, fits = suspects.rows, np.arange(len(fit.n))
    is_disputed = np.isin(fits, rows.group) & patterns.found
    if not is_disputed.any():
        return patterns, suspects
    has_weights = is_disputed & (patterns.weight_power > 0)
    is_wild = _is_wild_under_weights(sample, fit, patterns.weight_power * has_weights, rows)
    # Where the scatter grows with x, the highest rows all look wild, and without them too little would be left.
    is_tried = is_disputed[rows.group] & (~has_weights[rows.group] | (GroupSlices.of(rows.group).ranks() == 0))
    rest = sample.with_rows(without(sample.rows, pick(rows, is_tried)))
    remaining = find_patterns(rest, fit_least_squares(rest, fit.has_intercept), setting)
    weights_stand = has_weights & remaining.favours_weights & ~np.isin(fits, rows.group[is_wild])
    patterns = Patterns(
        *(np.where(is_disputed & ~weights_stand, *pair) for pair in zip(remaining, patterns, strict=True))
    )
    is_mild = (suspects.excess < 2) & (rows.leverage <= DECISIVE_LEVERAGE)
    is_explained = (patterns.curvature | patterns.unequal_variance)[rows.group] & is_mild
    has_weights &= patterns.weight_power > 0
    return patterns, suspects.only(np.where(has_weights[rows.group], is_wild, ~is_explained))


def _cycles(sample: Sample, fit: ScaledFit) -> dict[str, Bools]:
    is_dated = sample.x_axes.per_fit(lambda axis: axis.holds_instants) & has_noise(fit)
    if sample.season_count or not is_dated.any():
        return {}
    from slr_cli.core.checks.cycles import find_cycles

    return find_cycles(sample, fit, is_dated, ALPHA)


def examine(sample: Sample, fit: ScaledFit, setting: Setting) -> Findings:
    patterns, suspects = _settle(sample, fit, setting, find_patterns(sample, fit, setting), find_suspects(sample, fit))
    if cycles := _cycles(sample, fit):
        is_acyclic = ~np.any(list(cycles.values()), axis=0)
        patterns = patterns._replace(
            autocorrelation=patterns.autocorrelation & is_acyclic, lack_of_fit=patterns.lack_of_fit & is_acyclic
        )

    slope, slope_without = fit.line.slope, np.full_like(fit.n, np.nan)
    if suspects.may_decide.any():
        rest = sample.with_rows(without(sample.rows, pick(suspects.rows, suspects.may_decide)))
        slope_without = fit_least_squares(rest, fit.has_intercept).line.slope
    least = np.maximum(LEAST_CHANGE * abs(slope), np.sqrt(fit.residual_variance / fit.line.sxx))
    is_influential = suspects.may_decide & ~(abs(slope_without - slope) < least)[suspects.rows.group]
    is_named = is_influential | (suspects.excess > 1)
    return Findings(fit, patterns, cycles, pick(suspects.rows, is_named), is_influential[is_named], slope_without)
