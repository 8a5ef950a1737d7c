"""Clean rows in blocks, and sums over them by group. Every pass over the data goes through `Rows`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from slr_cli.arrays import Array, Bools, Floats, Ints, ignoring_float_errors
from slr_cli.parallel import ordered_map

BLAS_ROWS = 4096  # on longer runs it starts threads, which compete with ours and change the last digit
SMALL_BLOCK_ROWS = 8192  # with fewer, a block costs more in calls than in arithmetic
GOLDEN_RATIO = (5**0.5 - 1) / 2

Result = TypeVar("Result")
Record = TypeVar("Record", bound=tuple[Any, ...])


def pick(record: Record, index: Any) -> Record:
    """A record of arrays, with each array indexed."""
    return type(record)(*(field[index] for field in record))


def stack(records: Sequence[Record]) -> Record:
    """Records of arrays, joined end to end."""
    return type(records[0])(*(np.concatenate(fields) for fields in zip(*records, strict=True)))


def filled(record_type: type[Record], usual: float, **others: float) -> Record:
    """A record for one fit, in which every field but the named ones has the usual value."""
    names: Sequence[str] = record_type._fields  # type: ignore[attr-defined]
    return record_type(*(np.array([others.get(name, usual)], float) for name in names))


def stable_order(keys: Ints) -> Ints:
    """The indexes that sort these small whole numbers, with ties left in order."""
    # NumPy sorts 16-bit keys by radix, in linear time.
    return np.argsort(keys.astype(np.uint16) if keys.max(initial=0) < 2**16 else keys, kind="stable")


class GroupSlices(NamedTuple):
    """Where each group lies in a block. A group's rows are adjacent, and in file order."""

    groups: Ints
    starts: Ints
    counts: Ints

    @staticmethod
    def of(groups: Ints) -> "GroupSlices":
        """From each row's group."""
        starts = np.flatnonzero(np.concatenate(([True], groups[1:] != groups[:-1]))[: len(groups)])
        return GroupSlices(groups=groups[starts], starts=starts, counts=np.diff(starts, append=len(groups)))

    @staticmethod
    def single(count: int) -> "GroupSlices":
        return GroupSlices(groups=np.zeros(1, np.intp), starts=np.zeros(1, np.intp), counts=np.array([count]))

    @property
    def lasts(self) -> Ints:
        lasts: Ints = self.starts + self.counts - 1
        return lasts

    def sum(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.starts)

    def dot(self, first: Floats, second: Floats) -> Floats:
        """The sum of products. Over one long slice, BLAS gives it without forming them."""
        if len(self.starts) == 1 and len(first) > SMALL_BLOCK_ROWS:
            run_count = len(first) // BLAS_ROWS + 1  # equal runs, which leave only a few rows over
            rest = len(first) % run_count
            runs = np.vecdot(first[rest:].reshape(run_count, -1), second[rest:].reshape(run_count, -1))
            return np.array([runs.sum() + np.vecdot(first[:rest], second[:rest])])
        return self.sum(first * second)

    def how_many(self, is_counted: Bools) -> Floats:
        if len(self.starts) == 1:
            return np.array([np.count_nonzero(is_counted)], float)
        return self.sum(is_counted.astype(float))

    def min(self, values: Floats) -> Floats:
        return np.minimum.reduceat(values, self.starts)

    def max(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values, self.starts)

    def with_next(self, operation: np.ufunc, values: Floats, at_end: float) -> Floats:
        """The operation on the next row's value and each row's own. The last row of a slice has no next."""
        results = np.empty_like(values)
        operation(values[1:], values[:-1], out=results[:-1])
        results[self.lasts] = at_end
        return results

    def repeated(self, per_slice: Array) -> Array:
        """Each slice's value beside each of its rows. That of a lone slice is left to broadcast."""
        return per_slice if len(per_slice) == 1 else np.repeat(per_slice, self.counts)

    def per_row(self, per_group: Array) -> Array:
        """The same, from an array with an entry for every group, whether or not it is in this block."""
        return self.repeated(per_group[self.groups])

    def row_groups(self) -> Ints:
        return np.repeat(self.groups, self.counts)

    def ranks(self) -> Ints:
        """Each row's position within its slice."""
        ranks: Ints = np.arange(self.counts.sum()) - np.repeat(self.starts, self.counts)
        return ranks


class Block(NamedTuple):
    """Some usable rows, sorted by group."""

    slices: GroupSlices
    x: Floats
    y: Floats
    weights: Floats | None = None
    places: Ints | int = 0  # where each row came from; a number stands for consecutive places from it
    folds: Ints | None = None  # each row's fold, or side of a split
    seasons: Ints | None = None
    zones: Ints | None = None  # with the seasons, the seconds by which each row's clock is ahead of UTC
    x_errors: Floats | None = None  # standard deviations; those of y are in the weights

    def arrays(self) -> dict[str, Array]:
        """The fields that it has with an entry for each row."""
        return {name: field for name, field in self._asdict().items() if isinstance(field, np.ndarray)}

    @staticmethod
    def end_to_end(blocks: Sequence["Block"]) -> "Block":
        """All their rows in turn, as one group."""
        first, *others = blocks
        if not others:
            return first._replace(slices=GroupSlices.single(len(first.x)))
        names = first.arrays().keys() - {"places"}
        arrays = {name: np.concatenate([getattr(block, name) for block in blocks]) for name in names}
        are_consecutive = all(
            isinstance(block.places, int)
            and isinstance(following.places, int)
            and block.places + len(block.x) == following.places
            for block, following in pairwise(blocks)
        )
        places = first.places if are_consecutive else np.concatenate([block.row_places() for block in blocks])
        return Block(GroupSlices.single(len(arrays["x"])), places=places, **arrays)

    @staticmethod
    def joined(blocks: Sequence["Block"]) -> "Block":
        """All their rows, sorted by group."""
        return Block.end_to_end(blocks).regrouped(np.concatenate([block.slices.row_groups() for block in blocks]))

    def by_season(self, table: Floats) -> Floats:
        """Each row's entry in a table with a row for each group and a column for each season."""
        return table.take(self.slices.repeated(self.slices.groups * table.shape[1]) + self.seasons)

    def row_places(self) -> Ints:
        return self.places + np.arange(len(self.x)) if isinstance(self.places, int) else self.places

    def weigh(self, values: Floats) -> Floats:
        return values if self.weights is None else self.weights * values

    def take(self, index: Ints, slices: GroupSlices) -> "Block":
        arrays = {name: array.take(index) for name, array in self.arrays().items()}
        if isinstance(self.places, int):
            arrays["places"] = self.places + index
        return Block(slices, **arrays)

    def where(self, keep: Bools) -> "Block":
        if keep.all():
            return self
        index = np.flatnonzero(keep)
        starts = np.searchsorted(index, self.slices.starts)
        counts = np.diff(starts, append=len(index))
        return self.take(index, pick(GroupSlices(self.slices.groups, starts, counts), counts > 0))

    def of_groups(self, wanted: Bools) -> "Block":
        if (is_wanted := wanted[self.slices.groups]).all():
            return self
        groups, starts, counts = pick(self.slices, is_wanted)
        slices = GroupSlices(groups, counts.cumsum() - counts, counts)
        return self.take(np.arange(counts.sum()) + np.repeat(starts - slices.starts, counts), slices)

    def renumbered(self, numbers: Ints) -> "Block":
        return self._replace(slices=self.slices._replace(groups=numbers[self.slices.groups]))

    def regrouped(self, groups: Ints) -> "Block":
        """Sorted anew, by this group for each row."""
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


class Rows:
    """Blocks that can be passed over any number of times."""

    def __init__(self, loaders: Sequence[Callable[[], Block]], group_count: int) -> None:
        self.loaders, self.group_count = loaders, group_count
        self._at_hand: list[tuple[Bools, Rows]] = []  # some groups, and their rows

    def view(self, change: Callable[[Block], Block]) -> "Rows":
        """The same rows, with each block changed as it is loaded."""

        def changed(load: Callable[[], Block]) -> Block:
            block = load()
            return change(block) if len(block.x) else block

        return Rows([partial(changed, load) for load in self.loaders], self.group_count)

    def of_groups(self, wanted: Bools) -> "Rows":
        whole = next((rows for groups, rows in self._at_hand if groups[wanted].all()), self)
        return whole if wanted.all() else whole.view(lambda block: block.of_groups(wanted))

    def gathered(self) -> "Rows":
        """As one block in memory, which is quicker to pass over if the rows are few."""
        if len(self.loaders) < 2:
            return self
        whole = Block.joined(blocks) if (blocks := list(self.map(lambda block: block))) else None
        return Rows([lambda: whole] if whole else [], self.group_count)

    def keep_at_hand(self, wanted: Bools) -> None:
        """Gathers the rows of these groups, for whoever asks for any of them."""
        if not any(groups[wanted].all() for groups, _ in self._at_hand):
            self._at_hand.append((wanted.copy(), self.of_groups(wanted).gathered()))

    def thinned(self, shares: Floats) -> "Rows":
        """About this share of each group's rows: a fixed choice, which follows no pattern in the file."""

        def thin(block: Block) -> Block:
            scrambled = (block.row_places() & 0xFFFFFFFF) * GOLDEN_RATIO
            return block.where(scrambled - np.floor(scrambled) < block.slices.per_row(shares))

        return self.view(thin)

    def renumbered(self, numbers: Ints, group_count: int) -> "Rows":
        """With each group under its entry in `numbers`."""
        return Rows(self.view(lambda block: block.renumbered(numbers)).loaders, group_count)

    def whole_groups(self) -> Iterator[tuple[int, Floats, Floats]]:
        """Each group's number, x and y, which are copies. This holds all the rows in memory."""
        if blocks := list(self.map(lambda block: block)):
            whole = Block.joined(blocks)
            slices, x, y = whole.slices, whole.x, whole.y
            del blocks, whole
            for group, start, count in zip(*slices, strict=True):
                yield group, x[start : start + count], y[start : start + count]

    def map(self, work: Callable[[Block], Result]) -> Iterator[Result]:
        """The work's result for each block that has rows, in order, from all cores."""

        @ignoring_float_errors
        def load_and_work(load: Callable[[], Block]) -> list[Result]:
            block = load()
            return [work(block)] if len(block.x) else []

        for results in ordered_map(load_and_work, self.loaders):
            yield from results

    def total(self, measure: Callable[[Block], Summary], empty: Summary) -> Summary:
        """Measure each block, and merge the measures by group."""
        return merged(self.map(lambda block: (block.slices.groups, measure(block))), empty, self.group_count)

    def sums(self, terms: Callable[[Block], Iterable[Floats]], count: int) -> Floats:
        """The sum, by group, of each of `count` terms."""
        totals = np.zeros((count, self.group_count))
        for groups, part in self.map(lambda block: (block.slices.groups, [*map(block.slices.sum, terms(block))])):
            totals[:, groups] += part
        return totals
