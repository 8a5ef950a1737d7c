"""Standard errors of the least-squares line, under each assumption about the noise."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats, Ints
from slr_cli.core.estimators.base import Uncertainty
from slr_cli.core.fit import FULL_LEVERAGE, Sample, ScaledFit, sorted_by_x
from slr_cli.core.model import KNOWN
from slr_cli.core.residuals import ScaledLine, SeasonTerms, residual_sums
from slr_cli.core.rows import Block, GroupSlices, Rows


class Level(NamedTuple):
    """A height of the fit whose uncertainty is wanted: a weighted mean of y, at the same mean of x."""

    center: Floats
    leverage: Floats  # its variance, over that of a row of weight 1
    shares: Floats | None = None  # by season, a row's part in that mean over its weight and the leverage

    @staticmethod
    def of_line(line: ScaledLine) -> "Level":
        """With seasons, the mean of their levels."""
        if not (seasons := line.seasons):
            return Level(line.center, line.center_leverage)
        parts = seasons.center_leverages / seasons.counts[:, np.newaxis]
        leverage = np.nansum(parts, axis=1) / seasons.counts
        return Level(np.nansum(seasons.centers, axis=1) / seasons.counts, leverage, parts / leverage[:, np.newaxis])

    @staticmethod
    def of_season(seasons: SeasonTerms, season: int) -> "Level":
        shares = np.zeros_like(seasons.centers)
        shares[:, season] = 1
        return Level(seasons.centers[:, season], seasons.center_leverages[:, season], shares)

    def scores(self, scores: Floats, block: Block) -> Floats:
        return scores if self.shares is None else scores * block.by_season(self.shares)


UncertaintyOf = Callable[[Level], Uncertainty]


def from_variance(fit: ScaledFit, variance: Floats, df: Floats, noise: Floats) -> UncertaintyOf:
    slope_se = np.sqrt(variance / fit.line.sxx)
    return lambda level: Uncertainty(df, level.center, np.sqrt(variance * level.leverage), slope_se, noise)


def classic(sample: Sample, fit: ScaledFit) -> UncertaintyOf:
    return from_variance(fit, fit.residual_variance, fit.df, noise=np.sqrt(fit.residual_variance))


def known(sample: Sample, fit: ScaledFit) -> UncertaintyOf:
    variance = sample.scaling.unit_variance
    return from_variance(fit, variance, fit.df, noise=np.sqrt(variance))


def independent_rows(n: Floats, rho: Floats) -> Floats:
    """How many independent rows n serially correlated ones are worth."""
    return n * (1 - rho) / (1 + rho)


def _in_time_order(sample: Sample, fit: ScaledFit) -> Rows:
    """By x where that is time, and otherwise as in the file."""
    return sorted_by_x(sample, fit, sample.is_time, keeps_ties=True)


def ar1(sample: Sample, fit: ScaledFit) -> UncertaintyOf:
    lagged_products = residual_sums(_in_time_order(sample, fit), fit.line, fit.moments).lagged_products
    rho = np.where(fit.is_exact, 0, np.maximum(lagged_products / fit.ss_residual, 0))
    df = independent_rows(fit.n, rho) - fit.parameter_count
    return from_variance(fit, np.where(df >= 1, fit.ss_residual / df, np.nan), df, np.sqrt(fit.residual_variance))


def _products(height_score: Floats, slope_score: Floats) -> list[Floats]:
    return [height_score * height_score, height_score * slope_score, slope_score * slope_score]


def _sandwich(fit: ScaledFit, level: Level, meat: Floats) -> Uncertainty:
    line = fit.line
    height, both, slope = np.where(fit.df > 0, np.where(fit.is_exact, 0, meat), np.nan)
    lean = np.where(slope > 0, both / slope, 0)
    pivot = level.center - lean * level.leverage * line.sxx
    pivot_se = np.sqrt(np.maximum(height - lean * both, 0)) * level.leverage
    return Uncertainty(df=fit.df, pivot=pivot, pivot_se=pivot_se, slope_se=np.sqrt(slope) / line.sxx)


def _hc3(sample: Sample, fit: ScaledFit, level: Level) -> Uncertainty:
    def terms(block: Block) -> list[Floats]:
        dx = fit.line.deviations(block)
        score = block.weigh(fit.line.residuals(block)) / (1 - fit.line.leverage(block, dx * dx))
        return _products(level.scores(score, block), score * dx)

    meat = sample.rows.sums(terms, 3)
    found, is_defined = _sandwich(fit, level, meat), fit.sums.max_leverage < FULL_LEVERAGE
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


def _newey_west(rows_in_order: Rows, fit: ScaledFit, level: Level) -> Uncertainty:
    """Bartlett's weights to lag L are those of the squared moving sums of L + 1 scores, over L + 1."""
    widths = np.floor(4 * (fit.n / 100) ** (2 / 9) + 1e-12).astype(int) + 1
    # The groups share running sums, so each one's scores are brought to about 1, and those of a failed fit to 0.
    score_size = np.sqrt(fit.ss_residual * fit.moments.weight) / fit.n
    x_size = np.sqrt(fit.line.sxx / fit.moments.weight)

    def scores(block: Block) -> tuple[GroupSlices, Floats, Floats]:
        score = block.weigh(fit.line.residuals(block)) / block.slices.per_row(score_size)
        both = level.scores(score, block), score * fit.line.deviations(block) / block.slices.per_row(x_size)
        height_score, slope_score = np.nan_to_num(both, posinf=0, neginf=0)
        return block.slices, height_score, slope_score

    heights, slopes = _MovingSums(widths), _MovingSums(widths)
    meat = np.zeros((3, len(widths)))
    for slices, height_score, slope_score in rows_in_order.map(scores):
        products = _products(heights.push(height_score, slices), slopes.push(slope_score, slices))
        meat[:, slices.groups] += [slices.sum(product) for product in products]
    meat += np.sum(_products(heights.run_out(), slopes.run_out()), axis=2)
    found = _sandwich(fit, level, meat * _products(score_size, score_size * x_size) / widths * fit.n / fit.df)
    return found._replace(noise=np.sqrt(fit.residual_variance))


def hc3(sample: Sample, fit: ScaledFit) -> UncertaintyOf:
    return partial(_hc3, sample, fit)


def newey_west(sample: Sample, fit: ScaledFit) -> UncertaintyOf:
    return partial(_newey_west, _in_time_order(sample, fit), fit)


class StandardErrors(NamedTuple):
    """One kind: a choice of --se, or that of --y-error."""

    compute: Callable[[Sample, ScaledFit], UncertaintyOf]
    title: str = ""
    suppressed_warnings: frozenset[str] = frozenset()
    gives_noise: bool = True  # it says how one new observation scatters
    shrinks_df: bool = False


STANDARD_ERRORS = {
    "classic": StandardErrors(classic),
    "hc3": StandardErrors(hc3, "HC3", frozenset({"unequal_variance"}), gives_noise=False),
    "hac": StandardErrors(newey_west, "Newey–West", frozenset({"unequal_variance", "autocorrelation"})),
    "ar1": StandardErrors(ar1, "AR(1)", frozenset({"autocorrelation"}), shrinks_df=True),
    KNOWN: StandardErrors(known, "", frozenset({"exact_fit", "few_rows", "unequal_variance"})),
}
SE_CHOICES = [name for name in STANDARD_ERRORS if name != KNOWN]
