"""The cycles of the calendar."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats, Ints
from slr_cli.instants import DAY, month_starts, months_since_1970

HOUR = DAY / 24
MONDAY = -3 * DAY  # the last before 1970


class Season(NamedTuple):
    names: tuple[str, ...]  # of the seasons in one cycle
    period_of: Callable[[Floats], Floats]  # instants to their months, days or the like, counted from a cycle's start
    start_of: Callable[[Floats], Floats]  # those to their first instants

    def of(self, instants: Floats) -> Ints:
        """The index of each one's season; arbitrary for NaN."""
        return (np.nan_to_num(self.period_of(instants)).astype(np.int64) % len(self.names)).astype(np.uint8)


SEASONS = {
    "month": Season(
        ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
        months_since_1970,
        month_starts,
    ),
    "quarter": Season(
        ("Q1", "Q2", "Q3", "Q4"), lambda at: months_since_1970(at) // 3, lambda quarters: month_starts(3 * quarters)
    ),
    "weekday": Season(
        ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
        lambda at: np.floor((at - MONDAY) / DAY),
        lambda days: MONDAY + days * DAY,
    ),
    "hour": Season(
        tuple(f"{hour:02}:00" for hour in range(24)), lambda at: np.floor(at / HOUR), lambda hours: hours * HOUR
    ),
}
