"""Times of day that pass midnight.

Within a group, times that only rise but for one fall of over 12 hours have passed midnight. The same goes for
times that only fall, as in a log with its newest row first.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats, Ints
from slr_cli.core.rows import Block, filled, merged


class _Steps(NamedTuple):
    """From each row's x to the next's, in days."""

    first: Floats
    last: Floats
    low: Floats
    high: Floats
    rises: Floats
    falls: Floats
    long_rises: Floats
    long_falls: Floats
    first_place: Floats
    long_place: Floats  # of the row after the first long step

    @staticmethod
    def of(block: Block, day: float) -> "_Steps":
        slices, x, places = block.slices, block.x / day, block.row_places().astype(float)
        steps = np.diff(x, prepend=0)
        steps[slices.starts] = 0
        return _Steps(
            first=x[slices.starts],
            last=x[slices.lasts],
            low=slices.min(x),
            high=slices.max(x),
            rises=slices.how_many(steps > 0),
            falls=slices.how_many(steps < 0),
            long_rises=slices.how_many(steps > 0.5),
            long_falls=slices.how_many(steps < -0.5),
            first_place=places[slices.starts],
            long_place=slices.min(np.where(abs(steps) > 0.5, places, np.inf)),
        )

    def merge(self, later: "_Steps") -> "_Steps":
        step = later.first - self.last
        return _Steps(
            first=np.where(np.isnan(self.first), later.first, self.first),
            last=later.last,
            low=np.fmin(self.low, later.low),
            high=np.fmax(self.high, later.high),
            rises=self.rises + later.rises + (step > 0),
            falls=self.falls + later.falls + (step < 0),
            long_rises=self.long_rises + later.long_rises + (step > 0.5),
            long_falls=self.long_falls + later.long_falls + (step < -0.5),
            first_place=np.fmin(self.first_place, later.first_place),
            long_place=np.fmin(self.long_place, np.where(abs(step) > 0.5, later.first_place, later.long_place)),
        )


class Midnights(NamedTuple):
    """An entry for each group."""

    next_day_before: Floats  # times below this are of the next day; NaN if the group does not pass midnight
    unsure_places: Ints  # the row at which a run may have restarted instead, or −1


def find_midnights(blocks: Iterable[Block], group_count: int, day: float) -> Midnights:
    """`day` is its length in the units of x."""
    parts = ((block.slices.groups, _Steps.of(block, day)) for block in blocks)
    empty = filled(_Steps, np.nan, rises=0, falls=0, long_rises=0, long_falls=0)
    steps = merged(parts, empty, group_count)
    is_rising = steps.rises > steps.falls
    is_rising |= (steps.rises == steps.falls) & (steps.long_falls > 0)
    back_steps = np.where(is_rising, steps.falls, steps.rises)
    long_back_steps = np.where(is_rising, steps.long_falls, steps.long_rises)
    may_pass = (steps.low >= 0) & (steps.high < 1) & (long_back_steps > 0)
    overlaps = np.where(is_rising, steps.last >= steps.first, steps.last <= steps.first)
    passes = may_pass & (back_steps == 1) & ~overlaps
    # Rows in no order at all are simply elapsed times.
    is_unsure = may_pass & ~passes & ((back_steps == long_back_steps) | (4 * back_steps < steps.rises + steps.falls))
    return Midnights(
        next_day_before=np.where(passes, (steps.first + steps.last) / 2 * day, np.nan),
        unsure_places=np.where(is_unsure, steps.long_place, -1).astype(int),
    )


def past_midnight(block: Block, next_day_before: Floats, day: float) -> Block:
    return block._replace(x=np.where(block.x < block.slices.per_row(next_day_before), block.x + day, block.x))
