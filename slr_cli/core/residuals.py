"""The residual pass. Errors are summed row by row, because Syy − Sxy²/Sxx cancels on a close fit."""

from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats
from slr_cli.core.rows import Block, Rows


class ScaledLine(NamedTuple):
    """A line in working units, with what leverage needs."""

    slope: Floats
    intercept: Floats
    center: Floats  # the mean of x, or 0 for a line through the origin
    sxx: Floats  # about the centre
    center_leverage: Floats  # 1 / Σw, or 0 for a line through the origin

    def residuals(self, block: Block) -> Floats:
        residuals: Floats = block.y - block.slices.each(self.slope) * block.x
        residuals -= block.slices.each(self.intercept)
        return residuals

    def deviations(self, block: Block) -> Floats:
        return block.x - block.slices.each(self.center)

    def leverage(self, block: Block, squared_deviations: Floats) -> Floats:
        slices = block.slices
        leverage = squared_deviations * slices.spread(1 / self.sxx[slices.groups])
        leverage += slices.each(self.center_leverage)
        return block.weigh(leverage)


def standardized(residuals: Floats, block: Block) -> Floats:
    """Residuals times √weight, which have one variance if the weights are right."""
    return residuals if block.weights is None else residuals * np.sqrt(block.weights)


class ResidualSums(NamedTuple):
    """e is the residual, d is x less the centre, w the weight, h the leverage, and r is e√w."""

    we: Floats
    wed: Floats
    wee: Floats
    ee: Floats
    abs_e: Floats
    press: Floats  # Σ (e / (1 − h))²
    wedd: Floats
    wddd: Floats
    wdddd: Floats
    d: Floats
    dd: Floats
    rrd: Floats
    rrrr: Floats
    lagged: Floats  # Σ rₜ rₜ₋₁
    max_leverage: Floats
    max_drop: Floats  # w e² / (1 − h): the fall in the sum of squares when the row is left out
    max_step: Floats  # from one x to the next
    min_step: Floats
    first_x: Floats
    first_r: Floats
    last_x: Floats
    last_r: Floats

    @staticmethod
    def of(block: Block, line: ScaledLine) -> "ResidualSums":
        slices, x, lasts = block.slices, block.x, block.slices.lasts
        e, d = line.residuals(block), line.deviations(block)
        we, dd = block.weigh(e), d * d
        r, rr, wdd = standardized(e, block), we * e, block.weigh(dd)
        leverage = line.leverage(block, dd)
        left_out = e / (1 - leverage)
        drop = we * left_out
        # The pairs that straddle two groups are voided.
        following_r, steps = np.empty_like(r), np.empty_like(x)
        following_r[:-1] = r[1:]
        np.subtract(x[1:], x[:-1], out=steps[:-1])
        following_r[lasts], steps[lasts] = 0, np.nan
        return ResidualSums(
            we=slices.sum(we),
            wed=slices.dot(we, d),
            wee=slices.sum(rr),
            ee=slices.dot(e, e),
            abs_e=slices.sum(abs(e)),
            press=slices.dot(left_out, left_out),
            wedd=slices.dot(we, dd),
            wddd=slices.dot(wdd, d),
            wdddd=slices.dot(wdd, dd),
            d=slices.sum(d),
            dd=slices.sum(dd),
            rrd=slices.dot(rr, d),
            rrrr=slices.dot(rr, rr),
            lagged=slices.dot(r, following_r),
            max_leverage=slices.max(leverage),
            max_drop=slices.max(drop),
            max_step=np.fmax.reduceat(steps, slices.starts),
            min_step=np.fmin.reduceat(steps, slices.starts),
            first_x=x[slices.starts],
            first_r=r[slices.starts],
            last_x=x[lasts],
            last_r=r[lasts],
        )

    def merge(self, later: "ResidualSums") -> "ResidualSums":
        is_first = np.isnan(self.first_x)
        step = later.first_x - self.last_x
        return ResidualSums(*np.add(self, later))._replace(
            lagged=self.lagged + later.lagged + self.last_r * later.first_r,
            max_leverage=np.maximum(self.max_leverage, later.max_leverage),
            max_drop=np.maximum(self.max_drop, later.max_drop),
            max_step=np.fmax(np.fmax(self.max_step, later.max_step), step),
            min_step=np.fmin(np.fmin(self.min_step, later.min_step), step),
            first_x=np.where(is_first, later.first_x, self.first_x),
            first_r=np.where(is_first, later.first_r, self.first_r),
            last_x=later.last_x,
            last_r=later.last_r,
        )


def residual_sums(rows: Rows, line: ScaledLine) -> ResidualSums:
    unknown = np.array([np.nan])
    zeros = ResidualSums(*np.zeros((len(ResidualSums._fields), 1)))
    empty = zeros._replace(max_step=unknown, min_step=unknown, first_x=unknown, last_x=unknown)
    return rows.total(lambda block: ResidualSums.of(block, line), empty)
