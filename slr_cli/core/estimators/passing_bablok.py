"""Passing and Bablok's line (1983): the median of the pair slopes, shifted so that x and y play equal parts."""

from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats
from slr_cli.core.distributions import normal_critical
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
from slr_cli.core.rows import Rows
from slr_cli.core.scaling import Scaling

ROUNDING = 1e-10  # a slope of exactly −1 between decimals is only this near to it in float64


class _Medians(NamedTuple):
    slope: float = np.nan
    slope_low: float = np.nan
    slope_high: float = np.nan
    # The median of y − slope · x under each of those.
    height: float = np.nan
    height_of_low: float = np.nan
    height_of_high: float = np.nan


def _fit_group(x: Floats, y: Floats, unit_slope: float, z: float | None) -> _Medians:
    """Slopes of −1 are dropped, and those below −1 count as above all others, so vertical pairs need no sign."""
    from slr_cli.core.estimators.pair_slopes import PairSlopes

    pairs, n = PairSlopes(x, y), len(x)
    steep_count, skipped_count = (pairs.cut(-unit_slope * (1 + side * ROUNDING)).below for side in (1, -1))
    count = n * (n - 1) // 2 - pairs.identical_count - (skipped_count - steep_count)
    ranks = [(count - 1) // 2, count // 2]
    if z and (outer_count := round((count - z * (n * (n - 1) * (2 * n + 5) / 18) ** 0.5) / 2)) >= 1:
        ranks += [outer_count - 1, count - outer_count]
    finite = [rank + skipped_count for rank in ranks if 0 <= rank < pairs.count - skipped_count]
    if finite[:2] != [rank + skipped_count for rank in ranks[:2]] or 2 * pairs.cut(0.0).below > pairs.count:
        return _Medians()
    lower_middle, upper_middle, low, high, *_ = *pairs.at_ranks(finite), np.nan, np.nan
    slopes = (lower_middle + upper_middle) / 2 + 0.0, low, high
    return _Medians(*slopes, *(float(np.median(y - slope * x)) for slope in slopes))


def _fit_groups(rows: Rows, scaling: Scaling, z: float | None) -> Floats:
    """A row for each field of `_Medians`, and a column for each group."""
    medians, unit_slopes = np.full((len(_Medians._fields), rows.group_count), np.nan), scaling.unit_slope
    for group, x, y in rows.whole_groups():
        medians[:, group] = _fit_group(x, y, unit_slopes[group], z)
    return medians


class PassingBablok(Estimator):
    name = "passing-bablok"
    title = "Passing–Bablok"
    help = "the same from ranks, which resists outliers"
    compares_methods = resists_outliers = True
    takes_time = False

    def estimate(self, sample: Sample, least_squares: ScaledFit) -> Estimate:
        scaling = sample.scaling
        medians = _fit_groups(sample.rows, scaling, normal_critical(1 - self.model.level))
        slopes, heights = medians[:3], medians[3:]
        fit, metrics = fit_with_metrics(sample, least_squares, Coefficients(slopes[0], heights[0]))
        _, low, high = slopes = scaling.restore(slopes, x=-1, y=1)
        # The intercept's limits follow from the slope's only if a steeper line lowers it for every row, or raises it.
        ends = scaling.x.coordinates(np.array([sample.moments.x_min, sample.moments.x_max]), np.arange(len(low)))
        intercepts = scaling.y.origin + scaling.restore(heights, y=1) - slopes * scaling.x.origin
        _, *limits = np.where((ends[0] < 0) & (ends[1] > 0), np.nan, intercepts)
        line = fitted_line(fit, Uncertainty(df=fit.df), scaling)._replace(
            slope_low=low, slope_high=high, intercept_low=np.minimum(*limits), intercept_high=np.maximum(*limits)
        )
        falling = Obstacle(
            np.isnan(slopes[0]),
            "Passing–Bablok needs {y} to rise with {x}, and it does not; check them, or use --method theil-sen",
        )
        return Estimate(fit, line, metrics, (falling,))

    def coefficients(self, rows: Rows, scaling: Scaling) -> Coefficients:
        slope, _, _, intercept, _, _ = _fit_groups(rows, scaling, z=None)
        return Coefficients(slope, intercept)
