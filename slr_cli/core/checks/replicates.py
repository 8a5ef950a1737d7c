"""What rows with the same x tell: the pure error, and so whether the line misses their means."""

from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats
from slr_cli.core.distributions import f_tail
from slr_cli.core.fit import ScaledFit
from slr_cli.core.residuals import standardized
from slr_cli.core.rows import Block, Rows, filled


class Replicates(NamedTuple):
    """Sums over rows in order of x. The first and last x may go on in the neighbouring blocks."""

    n: Floats
    levels: Floats
    squares: Floats  # Σ w e²
    pure_error: Floats  # the same about each level's mean
    step_squares: Floats  # of the residuals' steps from row to row within a level
    falls: Floats  # how many of those steps go down
    rises: Floats
    first_x: Floats
    first_weight: Floats
    first_mean: Floats
    last_x: Floats
    last_weight: Floats
    last_mean: Floats
    first_residual: Floats
    last_residual: Floats

    @staticmethod
    def of(block: Block, residuals: Floats) -> "Replicates":
        slices = block.slices
        is_new = np.concatenate(([True], block.x[1:] != block.x[:-1]))
        is_new[slices.starts] = True
        level = is_new.cumsum() - 1
        weight = np.bincount(level, block.weights).astype(float)
        mean = np.bincount(level, block.weigh(residuals)) / weight
        first, last = level[slices.starts], level[slices.lasts]
        standard = standardized(residuals, block)
        steps = np.where(is_new, 0, np.diff(standard, prepend=0))
        return Replicates(
            n=slices.counts.astype(float),
            levels=last - first + 1.0,
            squares=slices.dot(standard, standard),
            pure_error=slices.sum(block.weigh((residuals - mean[level]) ** 2)),
            step_squares=slices.dot(steps, steps),
            falls=slices.how_many(steps < 0),
            rises=slices.how_many(steps > 0),
            first_x=block.x[slices.starts],
            first_weight=weight[first],
            first_mean=mean[first],
            last_x=block.x[slices.lasts],
            last_weight=weight[last],
            last_mean=mean[last],
            first_residual=standard[slices.starts],
            last_residual=standard[slices.lasts],
        )

    def merge(self, later: "Replicates") -> "Replicates":
        goes_on = self.last_x == later.first_x
        carried, step = np.where(goes_on, (self.last_weight, later.first_residual - self.last_residual), 0)
        share, gap = carried / (carried + later.first_weight), self.last_mean - later.first_mean
        is_one_level = later.levels == 1
        return later._replace(
            n=self.n + later.n,
            levels=self.levels + later.levels - np.where(goes_on, 1, 0),
            squares=self.squares + later.squares,
            pure_error=self.pure_error + later.pure_error + share * later.first_weight * gap**2,
            step_squares=self.step_squares + later.step_squares + step**2,
            falls=self.falls + later.falls + (step < 0),
            rises=self.rises + later.rises + (step > 0),
            last_weight=later.last_weight + np.where(is_one_level, carried, 0),
            last_mean=later.last_mean + np.where(is_one_level, share * gap, 0),
        )

    @property
    def lack(self) -> Floats:
        """The sum of squares between the levels' means and the line."""
        return np.maximum(self.squares - self.pure_error, 0)

    @property
    def pure_variance(self) -> Floats:
        return np.where(self.pure_error > 1e-20 * self.lack, self.pure_error / (self.n - self.levels), np.nan)

    def lack_p(self, lack: Floats, parameter_count: Floats) -> Floats:
        """The F test of a curve that leaves this much lack, against a separate mean at each x."""
        lack_df = self.levels - parameter_count
        return f_tail(lack / lack_df / self.pure_variance, lack_df, self.n - self.levels)

    @property
    def durbin_watson(self) -> Floats:
        """Within the levels; NaN if their rows were sorted by y, which is no order of time."""
        return np.where((self.falls > 0) & (self.rises > 0), self.step_squares / self.pure_error, np.nan)

    @property
    def durbin_watson_z(self) -> Floats:
        size = self.n / self.levels
        return np.where(
            size >= 3, (2 - self.durbin_watson) / np.sqrt(4 * (size - 2) / (size - 1) ** 2 / self.levels), np.nan
        )


def replicates_of(rows_in_x_order: Rows, fit: ScaledFit) -> Replicates:
    empty = filled(Replicates, 0, last_x=np.nan)
    return rows_in_x_order.total(lambda block: Replicates.of(block, fit.line.residuals(block)), empty)
