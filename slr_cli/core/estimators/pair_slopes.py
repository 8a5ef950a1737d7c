"""The slope at any rank among those between all pairs of rows, without forming the pairs.

Sort the rows by y − t·x. As t grows past a pair's slope, the pair changes places. So the pairs with slopes
between two values of t are the inversions between two orders, which can be counted and sampled in n log n.
Each round samples the slopes in an interval and narrows it around the wanted rank.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats, Ints, ignoring_float_errors
from slr_cli.parallel import ordered_map

LEAST_SAMPLE = 50_000


def _inversions(permutation: Ints) -> Iterator[tuple[Ints, Ints, Ints]]:
    """A radix sort from the top bit, which meets each inversion at the first bit in which the two differ.

    For each bit it yields the values that have a 0 there, the count of each one's larger predecessors,
    and the values that have a 1, in which the predecessors of value v start at (v >> bit + 1) << bit.
    """
    values = permutation.astype(np.int32)
    for bit in reversed(range((len(values) - 1).bit_length())):
        is_one = (values & (1 << bit)) != 0
        zero_places = np.flatnonzero(~is_one)
        zeros, ones = values[zero_places], values[np.flatnonzero(is_one)]
        zeros_at, ones_at = np.arange(len(zeros), dtype=np.int32), np.arange(len(ones), dtype=np.int32)
        # The values are 0..n−1, so each earlier bucket holds 2^bit zeros and 2^bit ones.
        earlier = zeros_at >> bit << bit
        yield zeros, zero_places - zeros_at - earlier, ones
        values = np.empty_like(values)
        values[zeros_at + earlier] = zeros
        values[ones_at + (ones_at >> bit << bit) + (1 << bit)] = ones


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


class _Cut(NamedTuple):
    slope: float
    order: Ints
    below: int  # pairs with a smaller slope


class PairSlopes:
    """The slopes between the `count` pairs of rows whose x differ."""

    def __init__(self, x: Floats, y: Floats) -> None:
        order = np.lexsort((y, x))
        self.x, self.y = x[order], y[order]
        self.sample_size = max(len(x), LEAST_SAMPLE)
        self.count = (len(x) ** 2 - int((_tie_sizes(x) ** 2).sum())) // 2
        is_new_point = np.append(True, (np.diff(self.x) != 0) | (np.diff(self.y) != 0))
        copies = np.diff(np.flatnonzero(is_new_point), append=len(x))
        self.identical_count = int((copies * (copies - 1)).sum()) // 2  # the pairs that are one point twice
        self.random = np.random.default_rng(0)

    def cut(self, slope: float) -> _Cut:
        rounded, rest = _heights(self.x, self.y, slope)
        order = np.argsort(rounded)
        is_tied = np.diff(rounded[order]) == 0
        places = np.flatnonzero(np.append(is_tied, False) | np.append(False, is_tied))
        # Rows of equal height stay in order of x and then y, so that they never count as a pair.
        tied = np.sort(order[places])
        order[places] = tied[np.lexsort((rest[tied], rounded[tied]))]
        return _Cut(slope, order, sum(int(counts.sum()) for _, counts, _ in _inversions(order)))

    def between(self, low: _Cut, high: _Cut, rate: float) -> Floats:
        """The sorted slopes between two cuts: all of them, or about this share."""
        rank = np.empty_like(low.order)
        rank[low.order] = np.arange(len(rank))
        x, y = self.x[low.order], self.y[low.order]
        bit = (len(rank) - 1).bit_length()
        slopes = []
        for zeros, counts, ones in _inversions(rank[high.order]):
            bit -= 1
            ends = counts.cumsum()
            if rate >= 1:
                pairs, owners = np.arange(ends[-1]), np.repeat(np.arange(len(counts)), counts)
            else:
                pairs = np.sort(self.random.integers(ends[-1] or 1, size=round(rate * ends[-1])))
                owners = np.searchsorted(ends, pairs, side="right")
            first = zeros[owners]
            second = ones[(first >> bit + 1 << bit) + ends[owners] - 1 - pairs]
            slopes.append((y[second] - y[first]) / (x[second] - x[first]))
        return np.sort(np.concatenate(slopes))

    def select(self, ranks: list[int], low: _Cut, high: _Cut, stalled: bool = False) -> dict[int, float]:
        """The slope at each rank, counted from 0. All the ranks lie between the two cuts."""
        inside = high.below - low.below
        slopes = self.between(low, high, 1 if inside <= 4 * self.sample_size else self.sample_size / inside)
        last = len(slopes) - 1
        guesses = [min((rank - low.below) * len(slopes) // inside, last) for rank in ranks]
        # Slopes closer than this are equal but for rounding, and no cut can part them.
        rounding = 1e-13 * (abs(slopes[last // 2]) or self._usual_slope())
        if inside <= 4 * self.sample_size or slopes[-1] - slopes[0] <= 8 * rounding or stalled:
            return {rank: float(slopes[guess]) for rank, guess in zip(ranks, guesses, strict=True)}
        margin = int(2 * len(slopes) ** 0.5)  # four standard deviations of a sample quantile's rank
        places = [max(guesses[0] - margin, 0), min(guesses[-1] + margin, last)]
        for left, right in pairwise(guesses):
            if right - left > 2 * margin:
                places += [left + margin, right - margin]
        return self._narrow(ranks, low, high, self._pivots(slopes, places, rounding))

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
        cuts = [low, *ordered_map(ignoring_float_errors(self.cut), inner), high]
        found: dict[int, float] = {}
        for left, right in pairwise(cuts):
            here = [rank for rank in ranks if left.below <= rank < right.below and rank not in found]
            if here:
                found |= self.select(here, left, right, stalled=len(cuts) == 2)
        return found

    def at_ranks(self, ranks: list[int]) -> list[float]:
        """The slope at each rank, counted from 0."""
        lowest = _Cut(-np.inf, np.arange(len(self.x)), 0)
        highest = _Cut(np.inf, np.argsort(-self.x, kind="stable"), self.count)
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
