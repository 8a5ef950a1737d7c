"""Whether groups share a slope or a whole line: the analysis of covariance, from each group's moments."""

from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Bools, Floats, Ints
from slr_cli.core.distributions import f_tail
from slr_cli.core.fit import ScaledFit
from slr_cli.core.scaling import ColumnScaling, Scaling


class Comparison(NamedTuple):
    """Each fit has the entries of its family."""

    equal_slopes_p: Floats
    equal_intercepts_p: Floats  # given one slope
    common_slope: Floats
    common_slope_se: Floats


def compare(fit: ScaledFit, scaling: Scaling, families: Ints, is_ok: Bools) -> Comparison:
    """Three models nest: one line, parallel lines and separate lines. Each test sets one against the next."""

    def total(values: Floats) -> Floats:
        return np.bincount(families, np.where(is_ok, values, 0))[families].astype(float)

    # Each family is worked out in the units of its first fit.
    firsts = np.zeros(families.max() + 1, np.intp)
    firsts[families[is_ok][::-1]] = np.flatnonzero(is_ok)[::-1]
    shared = scaling.of_fits(firsts[families])
    x_step, y_step = (
        np.ldexp(1.0, scaling.x.exponent - shared.x.exponent),
        np.ldexp(1.0, scaling.y.exponent - shared.y.exponent),
    )
    weight_step = np.ldexp(1.0, scaling.weight_exponent - shared.weight_exponent)
    sxx, slopes, weight = (
        fit.line.sxx * x_step**2 * weight_step,
        fit.line.slope * y_step / x_step,
        fit.moments.weight * weight_step,
    )

    def from_family_mean(means: Floats, own: ColumnScaling, first: ColumnScaling) -> Floats:
        means = np.ldexp(means, own.exponent - first.exponent) + np.ldexp(own.origin - first.origin, -first.exponent)
        deviations: Floats = means - total(weight * means) / total(weight)
        return deviations

    between_df = total(np.ones(len(families))) - 1
    between_df = np.where(between_df > 0, between_df, np.nan)
    ss_separate, df = total(fit.ss_residual * y_step**2 * weight_step), total(fit.df)
    slope = total(sxx * slopes) / total(sxx)
    ss_slopes = total(sxx * (slopes - slope) ** 2)
    dx = from_family_mean(fit.moments.x_mean, scaling.x, shared.x)
    lift = from_family_mean(fit.moments.y_mean, scaling.y, shared.y) - slope * dx
    ss_intercepts = total(weight * lift**2) - total(weight * lift * dx) ** 2 / total(sxx + weight * dx**2)
    noise = np.where(ss_separate > 0, ss_separate / df, np.nan)
    parallel_df = df + between_df
    parallel_noise = (ss_separate + ss_slopes) / parallel_df
    has_one_intercept_each = fit.has_intercept and not fit.line.seasons
    ss_intercepts = np.maximum(ss_intercepts, 0) if has_one_intercept_each else np.full_like(df, np.nan)
    ratios = np.array([ss_slopes / noise, ss_intercepts / np.where(parallel_noise > 0, parallel_noise, np.nan)])
    tails = f_tail((ratios / between_df)[:, firsts], between_df[firsts], np.array([df, parallel_df])[:, firsts])
    return Comparison(
        equal_slopes_p=tails[0, families],
        equal_intercepts_p=tails[1, families],
        common_slope=shared.restore(np.where(between_df > 0, slope, np.nan), x=-1, y=1),
        common_slope_se=shared.restore(np.sqrt(parallel_noise / total(sxx)), x=-1, y=1),
    )
