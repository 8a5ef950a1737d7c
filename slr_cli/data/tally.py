"""Counts of rows, with the first few lines of each count."""

from collections import Counter, defaultdict

import numpy as np

from slr_cli.arrays import Ints
from slr_cli.core.rows import GroupSlices

LINES_NAMED = 5


class Tally:
    """How many rows there are under each key, such as a group's number, and their first lines."""

    def __init__(self) -> None:
        self.counts: Counter[int] = Counter()
        self.lines: defaultdict[int, list[int]] = defaultdict(list)

    def add(self, keys: Ints, lines: Ints) -> None:
        order = np.argsort(keys, kind="stable")
        for key, start, count in zip(*(field.tolist() for field in GroupSlices.of(keys[order])), strict=True):
            if (room := LINES_NAMED - self.counts[key]) > 0:
                self.lines[key] += lines[order[start : start + min(count, room)]].tolist()
            self.counts[key] += count
