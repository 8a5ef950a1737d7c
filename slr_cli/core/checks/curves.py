"""Curves through the residuals, which tell a bend from uneven scatter. Each of the two can pass for the other."""

from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Bools, Floats, Ints
from slr_cli.core.checks import diagnostics
from slr_cli.core.distributions import chi_squared_tail_1
from slr_cli.core.fit import Sample, ScaledFit
from slr_cli.core.model import WEIGHT_POWERS
from slr_cli.core.rows import Block, Rows

LEAST_GAIN = 6  # in twice the restricted log-likelihood; under 1% of clean sets reach it
FAIR_GAIN = 2


def _position(block: Block, fit: ScaledFit) -> Floats:
    """x from 0 to 1."""
    return (block.x - block.slices.per_row(fit.moments.x_min)) / block.slices.per_row(
        fit.moments.x_max - fit.moments.x_min
    )


class _Polynomials:
    """The least-squares polynomials through the residuals, up to some degree."""

    def __init__(self, rows: Rows, fit: ScaledFit, degree: int) -> None:
        def terms(block: Block) -> list[Floats]:
            position, residuals = _position(block, fit), fit.line.residuals(block)
            powers = [block.weigh(np.ones(len(position)))]
            for _ in range(2 * degree):
                powers.append(powers[-1] * position)
            by_residuals = [power * residuals for power in powers[: degree + 1]]
            return [np.ones(len(position)), np.log(powers[0]), by_residuals[0] * residuals, *by_residuals, *powers]

        sums = rows.sums(terms, 3 * degree + 5)
        self.n, self.log_weights, self.squares = sums[:3]
        indexes = np.arange(degree + 1)
        # Gaussian elimination, for all the fits at once. Each term is then orthogonal to those before it.
        self.upper, self.targets = sums[degree + 4 :][indexes[:, np.newaxis] + indexes], sums[3 : degree + 4]
        self.is_new = np.ones(self.targets.shape, bool)
        sizes = self.upper[indexes, indexes].copy()
        for term in indexes:
            self.is_new[term] = self.upper[term, term] > 1e-12 * sizes[term]
            factors = np.where(self.is_new[term], self.upper[term + 1 :, term] / self.upper[term, term], 0)
            self.upper[term + 1 :] -= factors[:, np.newaxis] * self.upper[term]
            self.targets[term + 1 :] -= factors * self.targets[term]
        self.spreads = np.where(self.is_new, self.upper[indexes, indexes], np.inf)

    def ss_residual(self, degree: int) -> Floats:
        left: Floats = self.squares - (self.targets**2 / self.spreads)[: degree + 1].sum(axis=0)
        return left

    def restricted_deviance(self, degree: int) -> Floats:
        """−2 times the restricted log-likelihood, but for a constant."""
        log_determinant = np.log(self.spreads[: degree + 1]).sum(axis=0)
        deviance: Floats = (self.n - degree - 1) * np.log(self.ss_residual(degree)) - self.log_weights + log_determinant
        return deviance

    def orthogonal_terms(self, block: Block, position: Floats) -> list[Floats]:
        terms: list[Floats] = []
        for term in range(len(self.targets)):
            earlier = (block.slices.per_row(self.upper[at, term] / self.spreads[at]) * terms[at] for at in range(term))
            terms.append(position**term - sum(earlier))
        return terms


class BesideBend(NamedTuple):
    n: Floats
    variance_share: Floats  # as the Breusch–Pagan test takes it, of what a cubic leaves
    robust_bend_p: Floats  # whatever the scatter


def beside_bend(rows: Rows, fit: ScaledFit) -> BesideBend:
    cubic = _Polynomials(rows, fit, degree=3)

    def terms(block: Block) -> list[Floats]:
        position, residuals = _position(block, fit), fit.line.residuals(block)
        shapes = cubic.orthogonal_terms(block, position)
        curve = sum(
            block.slices.per_row(each) * shape
            for each, shape in zip(cubic.targets / cubic.spreads, shapes, strict=True)
        )
        squares = block.weigh((residuals - curve) ** 2)
        return [position, position**2, squares, squares**2, squares * position, block.weigh(residuals * shapes[2]) ** 2]

    x, xx, squares, fourths, by_x, score_variance = rows.sums(terms, 6)
    share = (by_x - squares * x / cubic.n) ** 2 / ((xx - x**2 / cubic.n) * (fourths - squares**2 / cubic.n))
    return BesideBend(cubic.n, share, chi_squared_tail_1(cubic.targets[2] ** 2 / score_variance))


def _without_blanks(rows: Rows, sample: Sample) -> Rows:
    return rows.view(lambda block: block.where(sample.x_values(block.x, block.slices.row_groups()) != 0))


def reweighted(rows: Rows, sample: Sample, powers: Floats | Ints) -> Rows:
    """Under the weights 1/xᵏ, with each fit's own k."""
    highest = sample.x_values(sample.moments.x_max, np.arange(len(powers)))

    def weigh(block: Block) -> Block:
        x = sample.x_values(block.x, block.slices.repeated(block.slices.groups))
        return block._replace(weights=(block.slices.per_row(highest) / x) ** block.slices.per_row(powers))

    return _without_blanks(rows, sample).view(weigh)


class BetterWeights(NamedTuple):
    power: Ints  # the k of the weights 1/xᵏ that are clearly likelier than the fit's own; else 0
    bend_p: Floats  # under the likeliest weights, if they are so for a straight line
    holds_up: Bools  # for a straight line, some weights are at least somewhat likelier


def better_weights(rows: Rows, sample: Sample, fit: ScaledFit, is_bent: Bools, alpha: float) -> BetterWeights:
    powers = np.array(list(WEIGHT_POWERS.values()))
    own, *others = (
        _Polynomials(each, fit, degree=2)
        for each in (
            _without_blanks(rows, sample),
            *(reweighted(rows, sample, np.full(len(fit.n), power)) for power in powers),
        )
    )
    straight, bent = (
        np.nan_to_num([own.restricted_deviance(degree) - each.restricted_deviance(degree) for each in others], posinf=0)
        for degree in (1, 2)
    )
    shares = np.choose(straight.argmax(axis=0), [1 - each.ss_residual(2) / each.ss_residual(1) for each in others])
    bend_p = diagnostics.curvature_p(np.where(straight.max(axis=0) > LEAST_GAIN, shares, np.nan), own.n - 2)
    gains = np.where(is_bent | (bend_p < alpha), bent, straight)
    is_likelier = straight.max(axis=0) > LEAST_GAIN
    # A parabola leaves fewer rows to judge by, so beside it the weights need only hold up.
    is_better = gains.max(axis=0) > np.where(is_likelier & ~(bend_p < alpha), FAIR_GAIN, LEAST_GAIN)
    return BetterWeights(np.where(is_better, powers[gains.argmax(axis=0)], 0), bend_p, straight.max(axis=0) > FAIR_GAIN)
