"""Rows that lie far from the line of the others, and rows that decide the line."""

from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Bools, Floats, Ints
from slr_cli.core.checks.influence import NO_INFLUENCE, Influence, cooks_distance, studentized_squared, top_rows
from slr_cli.core.checks.patterns import ALPHA, TWO_SIDED_Z, has_noise
from slr_cli.core.distributions import t_critical, t_tail
from slr_cli.core.fit import FULL_LEVERAGE, Sample, ScaledFit
from slr_cli.core.rows import Block, GroupSlices, Rows, pick

LEAST_OUTLIER_SHARE = 1e-4  # of the residual sum of squares
LEAST_F_MEDIAN = 0.45
DECISIVE_LEVERAGE, DECISIVE_FROM_ROWS = 0.99, 8
MOST_ROWS_NAMED = 5
FLOAT_DIGITS = 15


class Suspects(NamedTuple):
    """An entry for each row."""

    rows: Influence
    may_decide: Bools  # at most one of a fit's
    excess: Floats  # its distance, over the limit for an outlier

    def only(self, is_kept: Bools) -> "Suspects":
        return Suspects(pick(self.rows, is_kept), self.may_decide[is_kept], self.excess[is_kept])


def _rounding(sample: Sample, fit: ScaledFit, wanted: Bools) -> Floats:
    """The scatter that rounding y to its last decimal gives, where that exceeds the other rows' own; else 0."""
    y = sample.scaling.y
    others = np.sqrt(np.maximum(fit.ss_residual - fit.sums.max_drop, 0) / (fit.df - 1))
    least_step = np.ldexp(12**0.5 * others, y.exponent)
    step = 10.0 ** np.floor(np.log10(np.ldexp(fit.moments.y_max - fit.moments.y_min, y.exponent)))
    found, is_open = np.zeros(len(step)), wanted & (step > least_step)
    rows = sample.excerpt(is_open) if is_open.any() else sample.rows

    def misfits(block: Block) -> list[Floats]:
        multiples = y.coordinates(block.y, block.slices.repeated(block.slices.groups)) / block.slices.per_row(step)
        is_weighted = block.weights is not None  # weights say that the scatter is not that of rounding
        return [((abs(multiples - multiples.round()) > 1e-6) | is_weighted).astype(float)]

    for _ in range(FLOAT_DIGITS):
        if not is_open.any():
            break
        is_found = is_open & (rows.sums(misfits, 1)[0] == 0)
        found[is_found] = step[is_found]
        step = step / 10
        is_open &= ~is_found & (step > least_step)
    scatter: Floats = np.ldexp(found, -y.exponent) / 12**0.5
    return scatter


def find_suspects(sample: Sample, fit: ScaledFit) -> Suspects:
    """Rows are looked up only in the fits whose maxima show that one will be named."""
    n, df, sums = fit.n, fit.df, fit.sums
    is_lopsided = (sums.max_leverage > DECISIVE_LEVERAGE) & (n >= DECISIVE_FROM_ROWS) & has_noise(fit)
    worst = np.sqrt(studentized_squared(sums.max_drop, fit.ss_residual, df))
    worst_p = t_tail(np.where(has_noise(fit) & (worst > TWO_SIDED_Z), worst, np.nan), df - 1)
    # No row's Cook's distance exceeds that of one with both maxima.
    most_cooks = cooks_distance(sums.max_drop, sums.max_leverage, fit.residual_variance, fit.parameter_count)
    is_suspect = is_lopsided | (worst_p < np.where(most_cooks > LEAST_F_MEDIAN, ALPHA, ALPHA / n))
    is_suspect |= (sums.max_leverage >= FULL_LEVERAGE) & has_noise(fit)  # which hides the maxima
    if not is_suspect.any():
        return Suspects(NO_INFLUENCE, np.zeros(0, bool), np.zeros(0))

    suspected = sample.rows_of(is_suspect)
    df, rounding = np.where(is_suspect, df, np.nan), _rounding(sample, fit, is_suspect)
    limit = t_critical(ALPHA, df - 1)
    outlier_limit = np.maximum(t_critical(ALPHA / n, df - 1), np.sqrt(LEAST_OUTLIER_SHARE * df))
    f_median = df / 2 * np.expm1(2 * np.log(2) / df) if fit.has_intercept else t_critical(0.5, df) ** 2

    def distance(found: Influence) -> Floats:
        return np.minimum(
            abs(found.studentized), abs(found.residual) / np.sqrt(1 - found.leverage) / rounding[found.group]
        )

    def decides(found: Influence) -> Bools:
        is_far = is_lopsided[found.group] & (found.leverage > DECISIVE_LEVERAGE)
        return is_far | ((found.cooks_distance > f_median[found.group]) & (distance(found) > limit[found.group]))

    def decisive_leverage(found: Influence) -> Floats:
        return np.where(decides(found), found.leverage, np.nan)

    def outlying_distance(found: Influence) -> Floats:
        distances = distance(found)
        return np.where(distances > outlier_limit[found.group], distances, np.nan)

    rows = top_rows(suspected, fit, MOST_ROWS_NAMED, decisive_leverage, outlying_distance)
    may_decide, distances = decides(rows) & (GroupSlices.of(rows.group).ranks() == 0), distance(rows)
    return Suspects(
        rows._replace(studentized=np.copysign(distances, rows.residual)),
        may_decide,
        distances / outlier_limit[rows.group],
    )


def is_among(groups: Ints, places: Ints, rows: Influence) -> Bools:
    found = np.isin(places, rows.place)
    # As complex numbers, the pairs compare in one step.
    found[found] = np.isin(groups[found] + 1j * places[found], rows.group + 1j * rows.place)
    return found


def without(rows: Rows, unwanted: Influence) -> Rows:
    """Only the groups of these rows, less the rows themselves."""
    wanted = np.isin(np.arange(rows.group_count), unwanted.group)
    return rows.of_groups(wanted).view(
        lambda block: block.where(~is_among(block.slices.row_groups(), block.row_places(), unwanted))
    )
