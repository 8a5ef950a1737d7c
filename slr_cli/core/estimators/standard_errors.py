"""Standard errors of the line, under each assumption about the noise."""

from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats, Ints
from slr_cli.core.estimators.least_squares import FULL_LEVERAGE, ScaledFit
from slr_cli.core.residuals import residual_sums
from slr_cli.core.rows import Block, GroupSlices, Rows


class Uncertainty(NamedTuple):
    """The line's standard error at x is hypot(pivot_se, slope_se · (x − pivot)).

    The pivot is where the line is best known. There its height and slope are uncorrelated.
    """

    pivot: Floats
    pivot_se: Floats
    slope_se: Floats
    df: Floats


def _from_variance(fit: ScaledFit, variance: Floats, df: Floats) -> Uncertainty:
    line = fit.line
    return Uncertainty(line.center, np.sqrt(variance * line.center_leverage), np.sqrt(variance / line.sxx), df)


def classic(fit: ScaledFit) -> Uncertainty:
    return _from_variance(fit, fit.residual_variance, fit.df)


def independent_rows(n: Floats, rho: Floats) -> Floats:
    """How many independent rows n serially correlated ones are worth."""
    return n * (1 - rho) / (1 + rho)


def ar1(rows_in_time_order: Rows, fit: ScaledFit) -> Uncertainty:
    lagged = residual_sums(rows_in_time_order, fit.line).lagged
    rho = np.where(fit.is_exact, 0, np.maximum(lagged / fit.ss_residual, 0))
    df = independent_rows(fit.n, rho) - fit.parameters
    return _from_variance(fit, np.where(df >= 1, fit.ss_residual / df, np.nan), df)


def _products(height_score: Floats, slope_score: Floats) -> list[Floats]:
    return [height_score * height_score, height_score * slope_score, slope_score * slope_score]


def _sandwich(fit: ScaledFit, meat: Floats) -> Uncertainty:
    line = fit.line
    height, both, slope = np.where(fit.df > 0, np.where(fit.is_exact, 0, meat), np.nan)
    lean = np.where(slope > 0, both / slope, 0)
    pivot = line.center - lean * line.center_leverage * line.sxx
    pivot_se = np.sqrt(np.maximum(height - lean * both, 0)) * line.center_leverage
    return Uncertainty(pivot, pivot_se, np.sqrt(slope) / line.sxx, fit.df)


def hc3(rows: Rows, fit: ScaledFit) -> Uncertainty:
    def terms(block: Block) -> list[Floats]:
        d = fit.line.deviations(block)
        score = block.weigh(fit.line.residuals(block)) / (1 - fit.line.leverage(block, d * d))
        return _products(score, score * d)

    uncertainty = _sandwich(fit, rows.sums(terms, 3))
    undefined = np.where(fit.sums.max_leverage < FULL_LEVERAGE, 1, np.nan)
    return uncertainty._replace(pivot_se=uncertainty.pivot_se * undefined, slope_se=uncertainty.slope_se * undefined)


class _MovingSums:
    """Sums of each group's latest `width` scores, carried from block to block."""

    def __init__(self, widths: Ints) -> None:
        self.widths = widths
        self.latest = np.zeros((len(widths), widths.max()))

    def push(self, scores: Floats, slices: GroupSlices) -> Floats:
        kept = self.latest.shape[1]
        padding = kept * np.arange(1, len(slices.groups) + 1)
        at = np.arange(len(scores)) + slices.spread(padding)
        before = np.arange(-kept, 0)
        series = np.empty(len(scores) + padding[-1])
        series[at] = scores
        series[(slices.starts + padding)[:, None] + before] = self.latest[slices.groups]
        self.latest[slices.groups] = series[(slices.lasts + padding + 1)[:, None] + before]
        running: Floats = series.cumsum()
        return running[at] - running[at - slices.each(self.widths)]

    def run_out(self) -> Floats:
        """The windows that overhang the last row: a row of them for each group."""
        overhangs = np.arange(1, self.latest.shape[1] + 1) < self.widths[:, None]
        return np.where(overhangs, self.latest[:, ::-1].cumsum(axis=1), 0)


def newey_west(rows_in_time_order: Rows, fit: ScaledFit) -> Uncertainty:
    """Bartlett's weights to lag L are those of the squared moving sums of L + 1 scores, over L + 1."""
    widths = np.floor(4 * (fit.n / 100) ** (2 / 9) + 1e-12).astype(int) + 1
    # The groups share running sums, so each one's scores are brought to about 1, and those of a failed fit to 0.
    score_size = np.sqrt(fit.ss_residual * fit.moments.weight) / fit.n
    x_size = np.sqrt(fit.line.sxx / fit.moments.weight)

    def scores(block: Block) -> tuple[GroupSlices, Floats, Floats]:
        score = block.weigh(fit.line.residuals(block)) / block.slices.each(score_size)
        both = score, score * fit.line.deviations(block) / block.slices.each(x_size)
        height_score, slope_score = np.nan_to_num(both, posinf=0, neginf=0)
        return block.slices, height_score, slope_score

    heights, slopes = _MovingSums(widths), _MovingSums(widths)
    meat = np.zeros((3, len(widths)))
    for slices, height_score, slope_score in rows_in_time_order.map(scores):
        products = _products(heights.push(height_score, slices), slopes.push(slope_score, slices))
        meat[:, slices.groups] += [slices.sum(product) for product in products]
    meat += np.sum(_products(heights.run_out(), slopes.run_out()), axis=2)
    return _sandwich(fit, meat * _products(score_size, score_size * x_size) / widths * fit.n / fit.df)
