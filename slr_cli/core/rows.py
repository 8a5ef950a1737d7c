"""Clean rows in blocks, and sums over them by group. Every pass over the data goes through `Rows`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from slr_cli.arrays import Array, Bools, Floats, Ints, ignoring_float_errors
from slr_cli.parallel import ordered_map

SMALL_BLOCK_ROWS = 8192  # with fewer, a block costs more in calls than in arithmetic

Result = TypeVar("Result")
Record = TypeVar("Record", bound=tuple[Any, ...])


def pick(record: Record, index: Any) -> Record:
    """A record of arrays, with each array indexed."""
    return type(record)(*(field[index] for field in record))


def stack(records: Sequence[Record]) -> Record:
    return type(records[0])(*(np.concatenate(fields) for fields in zip(*records, strict=True)))


def stable_order(keys: Ints) -> Ints:
    # NumPy sorts 16-bit keys by radix, in linear time.
    return np.argsort(keys.astype(np.uint16) if keys.max(initial=0) < 2**16 else keys, kind="stable")


class GroupSlices(NamedTuple):
    """Where each group lies in a block. A group's rows are adjacent, and in file order."""

    groups: Ints
    starts: Ints
    counts: Ints

    @staticmethod
    def of(groups: Ints) -> "GroupSlices":
        """The runs of equal values."""
        starts = np.flatnonzero(np.concatenate(([True], groups[1:] != groups[:-1]))[: len(groups)])
        return GroupSlices(groups[starts], starts, np.diff(starts, append=len(groups)))

    @staticmethod
    def single(count: int) -> "GroupSlices":
        return GroupSlices(np.zeros(1, np.intp), np.zeros(1, np.intp), np.array([count]))

    @property
    def lasts(self) -> Ints:
        lasts: Ints = self.starts + self.counts - 1
        return lasts

    def sum(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.starts)

    def dot(self, first: Floats, second: Floats) -> Floats:
        """The sum of products. Over one long run, BLAS gives it without forming them."""
        if len(self.starts) == 1 and len(first) > SMALL_BLOCK_ROWS:
            return np.array([np.dot(first, second)])
        return self.sum(first * second)

    def min(self, values: Floats) -> Floats:
        return np.minimum.reduceat(values, self.starts)

    def max(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values, self.starts)

    def spread(self, per_run: Array) -> Array:
        """Each run's value beside each of its rows (a lone run is left to broadcast)."""
        return per_run if len(per_run) == 1 else np.repeat(per_run, self.counts)

    def each(self, per_group: Array) -> Array:
        return self.spread(per_group[self.groups])

    def row_groups(self) -> Ints:
        return np.repeat(self.groups, self.counts)

    def ranks(self) -> Ints:
        """Each row's position within its run."""
        ranks: Ints = np.arange(self.counts.sum()) - np.repeat(self.starts, self.counts)
        return ranks


class Block(NamedTuple):
    slices: GroupSlices
    x: Floats
    y: Floats
    weights: Floats | None
    places: Ints | int  # where each row came from; a number stands for consecutive places from it
    folds: Ints | None = None  # each row's fold, or side of a split

    @staticmethod
    def joined(blocks: Sequence["Block"]) -> "Block":
        weights = [block.weights for block in blocks if block.weights is not None]
        return Block(
            blocks[0].slices,
            np.concatenate([block.x for block in blocks]),
            np.concatenate([block.y for block in blocks]),
            np.concatenate(weights) if weights else None,
            np.concatenate([block.row_places() for block in blocks]),
        ).regrouped(np.concatenate([block.slices.row_groups() for block in blocks]))

    def row_places(self) -> Ints:
        return self.places + np.arange(len(self.x)) if isinstance(self.places, int) else self.places

    def weigh(self, values: Floats) -> Floats:
        return values if self.weights is None else self.weights * values

    def take(self, index: Ints, slices: GroupSlices) -> "Block":
        return Block(
            slices,
            self.x[index],
            self.y[index],
            None if self.weights is None else self.weights[index],
            self.places + index if isinstance(self.places, int) else self.places[index],
            None if self.folds is None else self.folds[index],
        )

    def where(self, keep: Bools) -> "Block":
        if keep.all():
            return self
        index = np.flatnonzero(keep)
        starts = np.searchsorted(index, self.slices.starts)
        counts = np.diff(starts, append=len(index))
        return self.take(index, pick(GroupSlices(self.slices.groups, starts, counts), counts > 0))

    def regrouped(self, groups: Ints) -> "Block":
        order = stable_order(groups)
        return self.take(order, GroupSlices.of(groups[order]))


class Mergeable(Protocol):
    """A record of float arrays that sums up some rows and can absorb the record of later rows."""

    def __iter__(self) -> Iterator[Floats]: ...

    def merge(self, later: Self) -> Self: ...


Summary = TypeVar("Summary", bound=Mergeable)


@ignoring_float_errors
def merged(parts: Iterable[tuple[Ints, Summary]], empty: Summary, group_count: int) -> Summary:
    """Each part holds the summaries of some groups. They are merged in the order given."""
    rebuild: Callable[..., Summary] = type(empty)
    totals = np.repeat(np.array(list(empty), float), group_count, axis=1)
    for groups, part in parts:
        totals[:, groups] = list(rebuild(*totals.take(groups, axis=1)).merge(part))
    return rebuild(*totals)


class Rows(NamedTuple):
    """Blocks that can be passed over any number of times."""

    loaders: Sequence[Callable[[], Block]]
    group_count: int

    def view(self, change: Callable[[Block], Block]) -> "Rows":
        def changed(load: Callable[[], Block]) -> Block:
            block = load()
            return change(block) if len(block.x) else block

        return Rows([partial(changed, load) for load in self.loaders], self.group_count)

    def of_groups(self, wanted: Bools) -> "Rows":
        return self.view(lambda block: block.where(block.slices.each(wanted)))

    def map(self, work: Callable[[Block], Result]) -> Iterator[Result]:
        @ignoring_float_errors
        def load_and_work(load: Callable[[], Block]) -> list[Result]:
            block = load()
            return [work(block)] if len(block.x) else []

        for results in ordered_map(load_and_work, self.loaders):
            yield from results

    def total(self, measure: Callable[[Block], Summary], empty: Summary) -> Summary:
        """Measure each block, and merge the measures by group."""
        return merged(self.map(lambda block: (block.slices.groups, measure(block))), empty, self.group_count)

    def sums(self, terms: Callable[[Block], Sequence[Floats]], count: int) -> Floats:
        """The sum, by group, of each of `count` terms."""
        totals = np.zeros((count, self.group_count))
        for groups, part in self.map(lambda block: (block.slices.groups, [*map(block.slices.sum, terms(block))])):
            totals[:, groups] += part
        return totals
