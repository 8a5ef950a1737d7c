"""What each row does to the line."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats, Ints
from slr_cli.core.fit import FULL_LEVERAGE, ScaledFit
from slr_cli.core.rows import Block, GroupSlices, Rows, pick, stack


def studentized_squared(drop: Floats, ss_residual: Floats, df: Floats) -> Floats:
    """`drop` is the fall in the sum of squares without the row. Infinite if the other rows fit exactly."""
    rest = ss_residual - drop
    squared = np.where(rest > 1e-13 * ss_residual, (df - 1) * drop / rest, np.inf)
    return np.where((df > 1) & (ss_residual > 0) & (drop >= 0), squared, np.nan)


def cooks_distance(drop: Floats, leverage: Floats, residual_variance: Floats, parameter_count: Floats) -> Floats:
    distance = drop * leverage / (1 - leverage) / (parameter_count * residual_variance)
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
        residuals = fit.line.residuals(block)
        leverage = fit.line.leverage(block, fit.line.deviations(block) ** 2)
        room = np.where(leverage < FULL_LEVERAGE, 1 - leverage, np.nan)
        drop = block.weigh(residuals * residuals) / room
        ss_residual, df = slices.per_row(fit.ss_residual), slices.per_row(fit.df)
        return Influence(
            group=slices.row_groups(),
            place=block.row_places(),
            x=block.x,
            y=block.y,
            residual=residuals,
            leverage=np.minimum(leverage, 1),
            studentized=np.copysign(np.sqrt(studentized_squared(drop, ss_residual, df)), residuals),
            cooks_distance=cooks_distance(drop, leverage, ss_residual / df, slices.per_row(fit.parameter_count)),
        )


NO_INFLUENCE = Influence._make(np.zeros(0) for _ in Influence._fields)._replace(
    group=np.zeros(0, int), place=np.zeros(0, int)
)


def top_rows(rows: Rows, fit: ScaledFit, count: int, *scores: Callable[[Influence], Floats]) -> Influence:
    """Each group's best rows, best first: by the first score, then by the next. A row with only NaN is passed over."""

    def best(found: Influence) -> Influence:
        table = np.array([score(found) for score in scores])
        index = np.flatnonzero(~np.isnan(table).all(axis=0))
        if len(scores) == 1 and len(index) > count and found.group.min() == found.group.max():
            index = np.sort(index[np.argpartition(-table[0, index], count)[:count]])  # spares sorting a whole block
        index = index[np.lexsort((*reversed(-table[:, index]), found.group[index]))]  # NaN sorts last
        return pick(found, index[GroupSlices.of(found.group[index]).ranks() < count])

    kept, waiting = NO_INFLUENCE, []
    for found in rows.map(lambda block: best(Influence.of(block, fit))):
        waiting.append(found)
        if sum(len(part.x) for part in waiting) > len(kept.x):
            kept, waiting = best(stack([kept, *waiting])), []
    return best(stack([kept, *waiting]))


def most_influential(rows: Rows, fit: ScaledFit, count: int) -> Influence:
    """Each group's rows of greatest Cook's distance."""

    def score(found: Influence) -> Floats:
        return np.where(found.leverage < FULL_LEVERAGE, found.cooks_distance, np.inf)

    return top_rows(rows, fit, count, score)
