"""What each row does to the line."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats, Ints
from slr_cli.core.estimators.least_squares import FULL_LEVERAGE, ScaledFit
from slr_cli.core.rows import Block, GroupSlices, Rows, pick, stack


def studentized_squared(drop: Floats, ss_residual: Floats, df: Floats) -> Floats:
    """`drop` is the fall in the sum of squares without the row. Infinite if the other rows fit exactly."""
    rest = ss_residual - drop
    squared = np.where(rest > 1e-13 * ss_residual, (df - 1) * drop / rest, np.inf)
    return np.where((df > 1) & (ss_residual > 0) & (drop >= 0), squared, np.nan)


def cooks_distance(drop: Floats, leverage: Floats, residual_variance: Floats, parameters: int) -> Floats:
    distance = drop * leverage / (1 - leverage) / (parameters * residual_variance)
    return np.where(residual_variance > 0, distance, np.nan)


class Influence(NamedTuple):
    """One entry per row, in working units."""

    group: Ints
    place: Ints
    x: Floats
    y: Floats
    residual: Floats
    leverage: Floats
    studentized: Floats
    cooks_distance: Floats

    @staticmethod
    def of(block: Block, fit: ScaledFit) -> "Influence":
        slices = block.slices
        e = fit.line.residuals(block)
        leverage = fit.line.leverage(block, fit.line.deviations(block) ** 2)
        room = np.where(leverage < FULL_LEVERAGE, 1 - leverage, np.nan)
        drop = block.weigh(e * e) / room
        ss_residual, df = slices.each(fit.ss_residual), slices.each(fit.moments.n) - fit.parameters
        return Influence(
            slices.row_groups(),
            block.row_places(),
            block.x,
            block.y,
            e,
            np.minimum(leverage, 1),
            np.copysign(np.sqrt(studentized_squared(drop, ss_residual, df)), e),
            cooks_distance(drop, leverage, ss_residual / df, fit.parameters),
        )


NO_INFLUENCE = Influence._make([*np.zeros((2, 0), int), *np.zeros((6, 0))])


def top_rows(rows: Rows, fit: ScaledFit, score: Callable[[Influence], Floats], count: int) -> Influence:
    """Each group's highest-scoring rows, best first. A row that scores NaN is passed over."""

    def best(found: Influence) -> Influence:
        scores = score(found)
        index = np.flatnonzero(~np.isnan(scores))
        if len(index) > count and found.group.min() == found.group.max():
            index = np.sort(index[np.argpartition(-scores[index], count)[:count]])
        index = index[np.lexsort((-scores[index], found.group[index]))]
        return pick(found, index[GroupSlices.of(found.group[index]).ranks() < count])

    kept, waiting = NO_INFLUENCE, []
    for found in rows.map(lambda block: best(Influence.of(block, fit))):
        waiting.append(found)
        if sum(len(part.x) for part in waiting) > len(kept.x):
            kept, waiting = best(stack([kept, *waiting])), []
    return best(stack([kept, *waiting]))


def most_influential(rows: Rows, fit: ScaledFit, count: int) -> Influence:
    def score(found: Influence) -> Floats:
        return np.where(found.leverage < FULL_LEVERAGE, found.cooks_distance, np.inf)

    return top_rows(rows, fit, score, count)
