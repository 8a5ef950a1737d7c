"""Standard errors of the least-squares line, under each assumption about the noise."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats, Ints
from slr_cli.core.estimators.base import Uncertainty
from slr_cli.core.fit import FULL_LEVERAGE, Sample, ScaledFit, sorted_by_x
from slr_cli.core.residuals import residual_sums
from slr_cli.core.rows import Block, GroupSlices, Rows


def _from_variance(fit: ScaledFit, variance: Floats, df: Floats) -> Uncertainty:
    line = fit.line
    pivot_se, slope_se = np.sqrt(variance * line.center_leverage), np.sqrt(variance / line.sxx)
    return Uncertainty(df=df, pivot=line.center, pivot_se=pivot_se, slope_se=slope_se)


def classic(sample: Sample, fit: ScaledFit) -> Uncertainty:
    return _from_variance(fit, fit.residual_variance, fit.df)._replace(noise=np.sqrt(fit.residual_variance))


def independent_rows(n: Floats, rho: Floats) -> Floats:
    """How many independent rows n serially correlated ones are worth."""
    return n * (1 - rho) / (1 + rho)


def _in_time_order(sample: Sample, fit: ScaledFit) -> Rows:
    """By x where that is time, and otherwise as in the file."""
    return sorted_by_x(sample, fit, sample.is_time, keeps_ties=True)


def ar1(sample: Sample, fit: ScaledFit) -> Uncertainty:
    lagged_products = residual_sums(_in_time_order(sample, fit), fit.line).lagged_products
    rho = np.where(fit.is_exact, 0, np.maximum(lagged_products / fit.ss_residual, 0))
    df = independent_rows(fit.n, rho) - fit.parameter_count
    return _from_variance(fit, np.where(df >= 1, fit.ss_residual / df, np.nan), df)


def _products(height_score: Floats, slope_score: Floats) -> list[Floats]:
    return [height_score * height_score, height_score * slope_score, slope_score * slope_score]


def _sandwich(fit: ScaledFit, meat: Floats) -> Uncertainty:
    line = fit.line
    height, both, slope = np.where(fit.df > 0, np.where(fit.is_exact, 0, meat), np.nan)
    lean = np.where(slope > 0, both / slope, 0)
    pivot = line.center - lean * line.center_leverage * line.sxx
    pivot_se = np.sqrt(np.maximum(height - lean * both, 0)) * line.center_leverage
    return Uncertainty(df=fit.df, pivot=pivot, pivot_se=pivot_se, slope_se=np.sqrt(slope) / line.sxx)


def hc3(sample: Sample, fit: ScaledFit) -> Uncertainty:
    def terms(block: Block) -> list[Floats]:
        dx = fit.line.deviations(block)
        score = block.weigh(fit.line.residuals(block)) / (1 - fit.line.leverage(block, dx * dx))
        return _products(score, score * dx)

    meat = sample.rows.sums(terms, 3)
    found, is_defined = _sandwich(fit, meat), fit.sums.max_leverage < FULL_LEVERAGE
    return found._replace(
        pivot_se=np.where(is_defined, found.pivot_se, np.nan), slope_se=np.where(is_defined, found.slope_se, np.nan)
    )


class _MovingSums:
    """Sums of each group's latest `width` scores, carried from block to block."""

    def __init__(self, widths: Ints) -> None:
        self.widths = widths
        self.latest = np.zeros((len(widths), widths.max()))

    def push(self, scores: Floats, slices: GroupSlices) -> Floats:
        kept = self.latest.shape[1]
        padding = kept * np.arange(1, len(slices.groups) + 1)
        at = np.arange(len(scores)) + slices.repeated(padding)
        before = np.arange(-kept, 0)
        series = np.empty(len(scores) + padding[-1])
        series[at] = scores
        series[(slices.starts + padding)[:, None] + before] = self.latest[slices.groups]
        self.latest[slices.groups] = series[(slices.lasts + padding + 1)[:, None] + before]
        running: Floats = series.cumsum()
        return running[at] - running[at - slices.per_row(self.widths)]

    def run_out(self) -> Floats:
        """The windows that overhang the last row: a row of them for each group."""
        overhangs = np.arange(1, self.latest.shape[1] + 1) < self.widths[:, None]
        return np.where(overhangs, self.latest[:, ::-1].cumsum(axis=1), 0)


def newey_west(sample: Sample, fit: ScaledFit) -> Uncertainty:
    """Bartlett's weights to lag L are those of the squared moving sums of L + 1 scores, over L + 1."""
    widths = np.floor(4 * (fit.n / 100) ** (2 / 9) + 1e-12).astype(int) + 1
    # The groups share running sums, so each one's scores are brought to about 1, and those of a failed fit to 0.
    score_size = np.sqrt(fit.ss_residual * fit.moments.weight) / fit.n
    x_size = np.sqrt(fit.line.sxx / fit.moments.weight)

    def scores(block: Block) -> tuple[GroupSlices, Floats, Floats]:
        score = block.weigh(fit.line.residuals(block)) / block.slices.per_row(score_size)
        both = score, score * fit.line.deviations(block) / block.slices.per_row(x_size)
        height_score, slope_score = np.nan_to_num(both, posinf=0, neginf=0)
        return block.slices, height_score, slope_score

    heights, slopes = _MovingSums(widths), _MovingSums(widths)
    meat = np.zeros((3, len(widths)))
    for slices, height_score, slope_score in _in_time_order(sample, fit).map(scores):
        products = _products(heights.push(height_score, slices), slopes.push(slope_score, slices))
        meat[:, slices.groups] += [slices.sum(product) for product in products]
    meat += np.sum(_products(heights.run_out(), slopes.run_out()), axis=2)
    return _sandwich(fit, meat * _products(score_size, score_size * x_size) / widths * fit.n / fit.df)


class StandardErrors(NamedTuple):
    """One choice of --se."""

    compute: Callable[[Sample, ScaledFit], Uncertainty]
    title: str = ""
    suppressed_warnings: frozenset[str] = frozenset()
    gives_noise: bool = False  # it says how one new observation scatters


STANDARD_ERRORS = {
    "classic": StandardErrors(classic, gives_noise=True),
    "hc3": StandardErrors(hc3, "HC3", frozenset({"unequal_variance"})),
    "hac": StandardErrors(newey_west, "Newey–West", frozenset({"unequal_variance", "autocorrelation"})),
    "ar1": StandardErrors(ar1, "AR(1)", frozenset({"autocorrelation"})),
}
