"""The Theil–Sen line: the median of all pair slopes, with Sen's interval and the Mann–Kendall test."""

from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats
from slr_cli.core.distributions import chi_squared_tail_1, normal_critical
from slr_cli.core.estimators.base import Coefficients, Estimate, Estimator, Uncertainty, fit_with_metrics, fitted_line
from slr_cli.core.fit import Sample, ScaledFit
from slr_cli.core.rows import Rows
from slr_cli.core.scaling import Scaling
from slr_cli.fields import numbers


class _Medians(NamedTuple):
    slope: float = np.nan
    intercept: float = np.nan
    slope_low: float = np.nan
    slope_high: float = np.nan
    tau: float = np.nan
    z: float = np.nan


def _fit_group(x: Floats, y: Floats, z: float | None) -> _Medians:
    from slr_cli.core.estimators.pair_slopes import Kendall, PairSlopes

    pairs = PairSlopes(x, y)
    count = pairs.count
    if not count:
        return _Medians()
    ranks = [(count - 1) // 2, count // 2]
    kendall = Kendall.of(pairs) if z else Kendall(np.nan, np.nan, np.nan)
    if z and len(x) > 2 and kendall.sen_variance >= 0:
        reach = z * kendall.sen_variance**0.5
        ranks += [max(round((count - reach) / 2) - 1, 0), min(round((count + reach) / 2), count - 1)]
    lower_middle, upper_middle, *interval = pairs.at_ranks(ranks)
    slope = (lower_middle + upper_middle) / 2 + 0.0  # adding 0 turns −0 into 0
    return _Medians(slope, float(np.median(y - slope * x)), *interval)._replace(tau=kendall.tau, z=kendall.z)


def _fit_groups(rows: Rows, z: float | None) -> Floats:
    """A row for each field of `_Medians`, and a column for each group."""
    medians = np.full((len(_Medians._fields), rows.group_count), np.nan)
    for group, x, y in rows.whole_groups():
        medians[:, group] = _fit_group(x, y, z)
    return medians


class TheilSen(Estimator):
    name = "theil-sen"
    title = "Theil–Sen"
    help = "the median of all pair slopes, which resists outliers but holds every row in memory"
    resists_outliers = True
    fields = numbers("kendall_tau")

    def estimate(self, sample: Sample, least_squares: ScaledFit) -> Estimate:
        slope, intercept, low, high, tau, z = _fit_groups(sample.rows, normal_critical(1 - self.model.level))
        fit, metrics = fit_with_metrics(sample, least_squares, Coefficients(slope, intercept))
        line = fitted_line(fit, Uncertainty(df=fit.df), sample.scaling)._replace(
            slope_low=sample.scaling.restore(low, x=-1, y=1),
            slope_high=sample.scaling.restore(high, x=-1, y=1),
            slope_p=chi_squared_tail_1(z * z),
        )
        return Estimate(fit, line, metrics | {"kendall_tau": tau})

    def coefficients(self, rows: Rows, scaling: Scaling) -> Coefficients:
        slope, intercept, *_ = _fit_groups(rows, z=None)
        return Coefficients(slope, intercept)
