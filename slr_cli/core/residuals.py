"""The residual pass. Errors are summed row by row, because Syy − Sxy²/Sxx cancels on a close fit."""

from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats
from slr_cli.core.moments import Moments
from slr_cli.core.rows import Block, Rows, filled


class SeasonTerms(NamedTuple):
    """What a level for each season adds to a line. The tables have a column for each, with NaN where it has no rows."""

    offsets: Floats  # of its level from the intercept
    centers: Floats  # its mean of x
    center_leverages: Floats  # its 1 / Σw
    ss_between: Floats  # for each fit, the sum of squares that the seasons' means of y explain

    @property
    def counts(self) -> Floats:
        counts: Floats = np.isfinite(self.centers).sum(axis=1, dtype=float)
        return counts


class ScaledLine(NamedTuple):
    """A line in working units, with what leverage needs."""

    slope: Floats
    intercept: Floats
    center: Floats  # the mean of x, or 0 for a line through the origin
    sxx: Floats  # about the centre
    center_leverage: Floats  # 1 / Σw, or 0 for a line through the origin
    seasons: SeasonTerms | None = None  # with these, each row is measured from its own season's centre

    def residuals(self, block: Block) -> Floats:
        residuals: Floats = block.slices.per_row(self.slope) * block.x
        np.subtract(block.y, residuals, out=residuals)
        residuals -= block.slices.per_row(self.intercept)
        if self.seasons:
            residuals -= block.by_season(self.seasons.offsets)
        return residuals

    def deviations(self, block: Block) -> Floats:
        """Each x less the centre."""
        return block.x - (block.by_season(self.seasons.centers) if self.seasons else block.slices.per_row(self.center))

    def leverage(self, block: Block, squared_deviations: Floats) -> Floats:
        slices = block.slices
        leverage = squared_deviations * slices.repeated(1 / self.sxx[slices.groups])
        leverage += (
            block.by_season(self.seasons.center_leverages) if self.seasons else slices.per_row(self.center_leverage)
        )
        return block.weigh(leverage)


def standardized(residuals: Floats, block: Block) -> Floats:
    """Residuals times √weight, which have one variance if the weights are right."""
    return residuals if block.weights is None else residuals * np.sqrt(block.weights)


class ResidualSums(NamedTuple):
    """In the comments, e is the residual, dx is x less the centre, w the weight, h the leverage, and r is e√w."""

    # For the metrics:
    weighted_squares: Floats  # Σ w e²
    squares: Floats  # Σ e²
    absolute: Floats  # Σ |e|
    left_out_squares: Floats  # Σ (e / (1 − h))²
    # For a line, or a parabola, through the residuals:
    residuals: Floats  # Σ w e
    residuals_by_dx: Floats  # Σ w e dx
    residuals_by_dx_squared: Floats  # Σ w e dx²
    dx_cubes: Floats  # Σ w dx³
    dx_fourths: Floats  # Σ w dx⁴
    # For a line through the squared residuals:
    unweighted_dx: Floats  # Σ dx
    unweighted_dx_squares: Floats  # Σ dx²
    squares_by_dx: Floats  # Σ r² dx
    fourths: Floats  # Σ r⁴
    # For outliers:
    max_leverage: Floats
    max_drop: Floats  # w e² / (1 − h): the fall in the sum of squares when the row is left out
    # For replicates:
    end_count: Floats  # of the rows at the lowest or the highest x
    # For serial correlation:
    lagged_products: Floats  # Σ rₜ rₜ₋₁
    max_step: Floats  # from one x to the next
    min_step: Floats
    first_x: Floats
    first_residual: Floats
    last_x: Floats
    last_residual: Floats

    @staticmethod
    def of(block: Block, line: ScaledLine, moments: Moments) -> "ResidualSums":
        # Each part frees its arrays before the next makes any, which keeps the pass in the processor's cache.
        residuals, dx = line.residuals(block), line.deviations(block)
        return ResidualSums(
            **_sums_with_dx_squared(block, line, residuals, dx),
            **_sums_of_errors(block, residuals, dx),
            **_sums_in_order(block, standardized(residuals, block)),
            end_count=block.slices.how_many(
                (block.x == block.slices.per_row(moments.x_min)) | (block.x == block.slices.per_row(moments.x_max))
            ),
        )

    def merge(self, later: "ResidualSums") -> "ResidualSums":
        is_first = np.isnan(self.first_x)
        step = later.first_x - self.last_x
        added = ResidualSums._make(np.add(self, later))
        return added._replace(
            lagged_products=added.lagged_products + self.last_residual * later.first_residual,
            max_leverage=np.maximum(self.max_leverage, later.max_leverage),
            max_drop=np.maximum(self.max_drop, later.max_drop),
            max_step=np.fmax(np.fmax(self.max_step, later.max_step), step),
            min_step=np.fmin(np.fmin(self.min_step, later.min_step), step),
            first_x=np.where(is_first, later.first_x, self.first_x),
            first_residual=np.where(is_first, later.first_residual, self.first_residual),
            last_x=later.last_x,
            last_residual=later.last_residual,
        )


def _sums_with_dx_squared(block: Block, line: ScaledLine, residuals: Floats, dx: Floats) -> dict[str, Floats]:
    slices, dx_squared = block.slices, dx * dx
    weighted_dx_squared = block.weigh(dx_squared)
    sums = {
        "residuals_by_dx_squared": slices.dot(weighted_dx_squared, residuals),
        "dx_cubes": slices.dot(weighted_dx_squared, dx),
        "dx_fourths": slices.dot(weighted_dx_squared, dx_squared),
        "unweighted_dx": slices.sum(dx),
        "unweighted_dx_squares": slices.sum(dx_squared),
    }
    leverage = line.leverage(block, dx_squared)
    sums["max_leverage"] = slices.max(leverage)
    # From here on one array is used over and over.
    left_out = np.divide(residuals, np.subtract(1, leverage, out=leverage), out=leverage)
    sums["left_out_squares"] = slices.dot(left_out, left_out)
    sums["max_drop"] = slices.max(np.multiply(block.weigh(residuals), left_out, out=left_out))
    return sums


def _sums_of_errors(block: Block, residuals: Floats, dx: Floats) -> dict[str, Floats]:
    slices, weighted = block.slices, block.weigh(residuals)
    absolute = slices.sum(abs(residuals))
    weighted_squared = weighted * residuals
    weighted_squares = slices.sum(weighted_squared)
    return {
        "weighted_squares": weighted_squares,
        "squares": weighted_squares if block.weights is None else slices.dot(residuals, residuals),
        "absolute": absolute,
        "residuals": slices.sum(weighted),
        "residuals_by_dx": slices.dot(weighted, dx),
        "squares_by_dx": slices.dot(weighted_squared, dx),
        "fourths": slices.dot(weighted_squared, weighted_squared),
    }


def _sums_in_order(block: Block, standard: Floats) -> dict[str, Floats]:
    slices, x, lasts = block.slices, block.x, block.slices.lasts
    lagged_products = slices.sum(slices.with_next(np.multiply, standard, at_end=0))
    steps = slices.with_next(np.subtract, x, at_end=np.nan)
    return {
        "lagged_products": lagged_products,
        "max_step": np.fmax.reduceat(steps, slices.starts),
        "min_step": np.fmin.reduceat(steps, slices.starts),
        "first_x": x[slices.starts],
        "first_residual": standard[slices.starts],
        "last_x": x[lasts],
        "last_residual": standard[lasts],
    }


def residual_sums(rows: Rows, line: ScaledLine, moments: Moments) -> ResidualSums:
    empty = filled(ResidualSums, 0, max_step=np.nan, min_step=np.nan, first_x=np.nan, last_x=np.nan)
    return rows.total(lambda block: ResidualSums.of(block, line, moments), empty)
