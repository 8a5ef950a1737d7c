"""Centred moments that merge: all that a least-squares line needs to know of its rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats, Ints
from slr_cli.core.rows import Block, Rows, filled


class Moments(NamedTuple):
    n: Floats
    weight: Floats  # Σ w
    x_mean: Floats
    y_mean: Floats
    sxx: Floats  # Σ w (x − x̄)²
    sxy: Floats
    syy: Floats
    x_min: Floats
    x_max: Floats
    y_min: Floats
    y_max: Floats
    weight_max: Floats

    @staticmethod
    def of(block: Block) -> "Moments":
        slices, x, y = block.slices, block.x, block.y
        n = slices.counts.astype(float)
        weight = n if block.weights is None else slices.sum(block.weights)
        weight_max = np.ones_like(n) if block.weights is None else slices.max(block.weights)
        x_min, x_max, y_min, y_max = slices.min(x), slices.max(x), slices.min(y), slices.max(y)
        # Clipping makes the mean of a constant that constant, and so its spread exactly 0.
        x_mean = (slices.sum(block.weigh(x)) / weight).clip(x_min, x_max)
        y_mean = (slices.sum(block.weigh(y)) / weight).clip(y_min, y_max)
        dx, dy = x - slices.repeated(x_mean), y - slices.repeated(y_mean)
        weighted_dx = block.weigh(dx)
        return Moments(
            n=n,
            weight=weight,
            x_mean=x_mean,
            y_mean=y_mean,
            sxx=slices.dot(weighted_dx, dx),
            sxy=slices.dot(weighted_dx, dy),
            syy=slices.dot(block.weigh(dy), dy),
            x_min=x_min,
            x_max=x_max,
            y_min=y_min,
            y_max=y_max,
            weight_max=weight_max,
        )

    def merge(self, later: "Moments") -> "Moments":
        """The pairwise update of Chan, Golub and LeVeque."""
        weight = self.weight + later.weight
        share = np.where(weight > 0, later.weight / weight, 0)
        dx, dy = later.x_mean - self.x_mean, later.y_mean - self.y_mean
        between = self.weight * share
        return Moments(
            n=self.n + later.n,
            weight=weight,
            x_mean=self.x_mean + dx * share,
            y_mean=self.y_mean + dy * share,
            sxx=self.sxx + later.sxx + between * dx * dx,
            sxy=self.sxy + later.sxy + between * dx * dy,
            syy=self.syy + later.syy + between * dy * dy,
            x_min=np.minimum(self.x_min, later.x_min),
            x_max=np.maximum(self.x_max, later.x_max),
            y_min=np.minimum(self.y_min, later.y_min),
            y_max=np.maximum(self.y_max, later.y_max),
            weight_max=np.maximum(self.weight_max, later.weight_max),
        )

    def centred(self, has_intercept: bool) -> "Moments":
        """The sums about the point that the line must pass through: the means, or else the origin."""
        if has_intercept:
            return self
        zero = np.zeros_like(self.n)
        return self._replace(
            x_mean=zero,
            y_mean=zero,
            sxx=self.sxx + self.weight * self.x_mean**2,
            sxy=self.sxy + self.weight * self.x_mean * self.y_mean,
            syy=self.syy + self.weight * self.y_mean**2,
        )

    def _per_df(self, products: Floats) -> Floats:
        return products * (self.n / self.weight) / (self.n - 1)

    @property
    def x_variance(self) -> Floats:
        return self._per_df(self.sxx)

    @property
    def y_variance(self) -> Floats:
        return self._per_df(self.syy)

    @property
    def covariance(self) -> Floats:
        return self._per_df(self.sxy)

    @property
    def correlation(self) -> Floats:
        return np.clip(self.sxy / np.sqrt(self.sxx * self.syy), -1, 1)


NO_ROWS = filled(Moments, 0, x_min=np.inf, x_max=-np.inf, y_min=np.inf, y_max=-np.inf)


def moments_of(rows: Rows) -> Moments:
    return rows.total(Moments.of, NO_ROWS)


def moments_by(rows: Rows, part_of: Callable[[Block], Ints], part_count: int) -> Moments:
    """Tables with a row for each group and a column for each of its parts, such as folds or seasons."""
    by_cell = rows.view(
        lambda block: block.regrouped(block.slices.repeated(block.slices.groups * part_count) + part_of(block))
    )
    moments = moments_of(Rows(by_cell.loaders, rows.group_count * part_count))
    return Moments._make(field.reshape(rows.group_count, part_count) for field in moments)
