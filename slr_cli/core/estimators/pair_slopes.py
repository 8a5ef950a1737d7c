"""The slope at any rank among those between all pairs of rows, without forming the pairs.

Sort the rows by y − t·x. As t grows past a pair's slope, the pair changes places. So the pairs with slopes
between two values of t are the inversions between two orders, which can be counted and sampled in n log n.
Each round samples the slopes in an interval and narrows it around the wanted rank.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats, Ints

LEAST_SAMPLE = 50_000
CACHED_ROWS = 1 << 16  # so many are worked on at a time


class _Split(NamedTuple):
    """Values that are parted by one bit. Each run of 2^bit zeros shares its higher bits with the same run of ones."""

    bit: int
    zeros: Ints
    zero_places: Ints  # among both
    ones: Ints

    @property
    def pair_count(self) -> int:
        """An inversion is a one before a zero of the same run."""
        length, runs = len(self.zeros), len(self.zeros) >> self.bit
        ones_before = int(self.zero_places.sum()) - length * (length - 1) // 2
        return ones_before - (1 << 2 * self.bit) * runs * (runs - 1) // 2

    def pairs(self, numbers: Ints | None) -> tuple[Ints, Ints]:
        """The two values of each inversion, or of those with these numbers."""
        zeros_before = np.arange(len(self.zeros), dtype=np.int32)
        first_partners = zeros_before >> self.bit << self.bit
        counts = self.zero_places.astype(np.int32) - zeros_before - first_partners
        ends = counts.cumsum(dtype=np.int64)
        owners = np.repeat(zeros_before, counts) if numbers is None else np.searchsorted(ends, numbers, "right")
        ends += first_partners - 1
        partners = ends.take(owners) - (np.arange(len(owners)) if numbers is None else numbers)
        return self.zeros.take(owners), self.ones.take(partners)


def _splits(permutation: Ints) -> Iterator[_Split]:
    """A radix sort from the top bit, which meets each inversion at the first bit in which the two differ."""
    length, bit_count = len(permutation), max(len(permutation) - 1, 1).bit_length()
    # Larger values at the end add no inversion, and make all runs equally long.
    padding = np.arange(length, length + -length % min(1 << bit_count, CACHED_ROWS))
    waiting = [(np.concatenate([permutation, padding], dtype=np.int32), bit_count - 1)]
    while waiting:
        values, bit = waiting.pop()
        is_zero = (values & (1 << bit)) == 0
        places = is_zero.nonzero()[0]
        zeros, ones = values.take(places), values.compress(~is_zero)
        yield _Split(bit, zeros, places, ones)
        if bit:
            parts = (zeros, ones) if 1 << bit >= CACHED_ROWS else [np.concatenate([zeros, ones])]
            waiting += [(part, bit - 1) for part in parts if len(part)]


def _halves(values: Floats) -> tuple[Floats, Floats]:
    """Veltkamp's split into two parts of 26 bits, whose products are exact."""
    scaled = values * (2**27 + 1)
    high = scaled - (scaled - values)
    return high, values - high


def _exact_sum(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """Knuth's: the rounded sum, and what the rounding took from it."""
    total = first + second
    share = total - first
    return total, (first - (total - share)) + (second - share)


def _heights(x: Floats, y: Floats, slope: float) -> tuple[Floats, Floats]:
    """y − slope · x in twice the precision of float64, so that a huge y does not swallow its x."""
    (x_high, x_low), (high, low) = _halves(x), _halves(np.array(-slope))
    product = x * -slope
    product_error = ((x_high * high - product) + x_high * low + x_low * high) + x_low * low
    total, error = _exact_sum(y, product)
    return _exact_sum(total, error + product_error)


def _order(keys: Floats, second_keys: Callable[[Ints], Floats]) -> Ints:
    """As a stable sort by both keys, in a fraction of its time where few rows need the second."""
    order = np.argsort(keys).astype(np.int32)
    in_order = keys[order]
    is_tied = in_order[1:] == in_order[:-1]
    del in_order
    places = np.flatnonzero(np.append(is_tied, False) | np.append(False, is_tied))
    tied = np.sort(order[places])
    order[places] = tied[np.lexsort((second_keys(tied), keys[tied]))]
    return order


class _Cut(NamedTuple):
    slope: float
    order: Ints
    below: int  # pairs with a smaller slope


class PairSlopes:
    """The slopes between the `count` pairs of rows whose x differ. It sorts the rows in place."""

    def __init__(self, x: Floats, y: Floats) -> None:
        order = _order(x, y.take)
        x[:], y[:] = x[order], y[order]
        self.x, self.y = x, y
        self.sample_size = max(len(x), LEAST_SAMPLE)
        self.count = (len(x) ** 2 - int((_tie_sizes(x) ** 2).sum())) // 2
        is_new_point = np.append(True, (np.diff(self.x) != 0) | (np.diff(self.y) != 0))
        copies = np.diff(np.flatnonzero(is_new_point), append=len(x))
        self.identical_count = int((copies * (copies - 1)).sum()) // 2  # the pairs that are one point twice
        self.random = np.random.default_rng(0)

    def cut(self, slope: float) -> _Cut:
        parts = [slice(start, start + CACHED_ROWS) for start in range(0, len(self.x), CACHED_ROWS)]
        heights = np.empty_like(self.x)
        for part in parts:
            heights[part] = _heights(self.x[part], self.y[part], slope)[0]
        # Rows of equal height stay in order of x and then y, so that they never count as a pair.
        order = _order(heights, lambda rows: _heights(self.x[rows], self.y[rows], slope)[1])
        del heights
        return _Cut(slope, order, sum(split.pair_count for split in _splits(order)))

    def between(self, low: _Cut, high: _Cut, step: float) -> Floats:
        """The sorted slopes between two cuts: one in every `step` of them."""
        rank = np.empty_like(low.order)
        rank[low.order] = np.arange(len(rank), dtype=np.int32)
        rank, x, y = rank[high.order], self.x[low.order], self.y[low.order]
        found = bytearray()  # it grows in place, where joining arrays would take twice the memory
        for split in _splits(rank):
            if count := split.pair_count:
                numbers = None if step == 1 else np.arange(self.random.uniform(0, step), count, step).astype(int)
                first, second = split.pairs(numbers)
                found += ((y.take(second) - y.take(first)) / (x.take(second) - x.take(first))).data
        slopes = np.frombuffer(found)
        slopes.sort()
        return slopes

    def select(self, ranks: list[int], low: _Cut, high: _Cut, stalled: bool = False) -> dict[int, float]:
        """The slope at each rank, counted from 0. All the ranks lie between the two cuts."""
        inside = high.below - low.below
        slopes = self.between(low, high, 1 if inside <= 4 * self.sample_size else inside / (2 * self.sample_size))
        last = len(slopes) - 1
        guesses = [min((rank - low.below) * len(slopes) // inside, last) for rank in ranks]
        # Slopes closer than this are equal but for rounding, and no cut can part them.
        rounding = 1e-13 * (abs(slopes[last // 2]) or self._usual_slope())
        if inside <= 4 * self.sample_size or slopes[-1] - slopes[0] <= 8 * rounding or stalled:
            return {rank: float(slopes[guess]) for rank, guess in zip(ranks, guesses, strict=True)}
        margin = int(len(slopes) ** 0.5)  # two standard deviations of a sampled rank; a miss costs only a round
        places = [max(guesses[0] - margin, 0), min(guesses[-1] + margin, last)]
        for left, right in pairwise(guesses):
            if right - left > 2 * margin:
                places += [left + margin, right - margin]
        pivots = self._pivots(slopes, places, rounding)
        del slopes
        return self._narrow(ranks, low, high, pivots)

    def _usual_slope(self) -> float:
        rises = abs(self.y - np.median(self.y))
        return float(np.median(rises[rises > 0]) / np.ptp(self.x)) if rises.any() else 0.0

    def _pivots(self, slopes: Floats, places: list[int], rounding: float) -> list[float]:
        """Cuts at these places in the sample. A mass of equal slopes gets a cut on each side."""
        pivots = set()
        for slope in slopes[places].tolist():
            step = max(rounding, 1e-13 * abs(slope))
            equal = np.ptp(np.searchsorted(slopes, [slope - step, slope + step]))
            pivots |= {slope - step, slope + step} if equal > 1 else {slope + step}
        return sorted(pivots)

    def _narrow(self, ranks: list[int], low: _Cut, high: _Cut, pivots: list[float]) -> dict[int, float]:
        inner = [pivot for pivot in pivots if low.slope < pivot < high.slope]
        cuts = [low, *map(self.cut, inner), high]
        found: dict[int, float] = {}
        for left, right in pairwise(cuts):
            here = [rank for rank in ranks if left.below <= rank < right.below and rank not in found]
            if here:
                found |= self.select(here, left, right, stalled=len(cuts) == 2)
        return found

    def at_ranks(self, ranks: list[int]) -> list[float]:
        """The slope at each rank, counted from 0."""
        lowest = _Cut(-np.inf, np.arange(len(self.x), dtype=np.int32), 0)
        highest = _Cut(np.inf, np.argsort(-self.x, kind="stable").astype(np.int32), self.count)
        found = self.select(sorted(set(ranks)), lowest, highest)
        return [found[rank] for rank in ranks]


def _tie_sizes(values: Floats) -> Ints:
    """How often each distinct value occurs."""
    return np.unique(values, return_counts=True)[1]


class Kendall(NamedTuple):
    """Kendall's S is the count of rising pairs less that of falling ones."""

    tau: float  # tau-b
    z: float  # S in standard deviations, if there is no trend
    sen_variance: float  # that of S, without the terms for ties in both, as Sen's interval takes it

    @staticmethod
    def of(pairs: PairSlopes) -> "Kendall":
        x, y, n = pairs.x, pairs.y, float(len(pairs.x))
        x_ties, y_ties = _tie_sizes(x).astype(float), _tie_sizes(y).astype(float)

        def ordered_pairs(sizes: Floats, factor: Floats | float = 1.0) -> float:
            return float((sizes * (sizes - 1) * factor).sum())

        flat_count = ordered_pairs(y_ties) / 2 - pairs.identical_count
        s, every = pairs.count - flat_count - 2 * pairs.cut(0.0).below, n * (n - 1)
        tied_terms = ordered_pairs(x_ties, 2 * x_ties + 5) + ordered_pairs(y_ties, 2 * y_ties + 5)
        sen_variance = (every * (2 * n + 5) - tied_terms) / 18
        variance = sen_variance + ordered_pairs(x_ties) * ordered_pairs(y_ties) / (2 * every)
        variance += ordered_pairs(x_ties, x_ties - 2) * ordered_pairs(y_ties, y_ties - 2) / (9 * every * max(n - 2, 1))
        tau = s / np.sqrt(pairs.count * (every - ordered_pairs(y_ties)) / 2)
        return Kendall(tau, s / np.sqrt(variance) if n > 2 and np.isfinite(tau) else np.nan, sen_variance)
