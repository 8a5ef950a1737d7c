"""The rows in order of x, in flat memory: dealt into ranges of x, each sorted when its turn comes."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from slr_cli.arrays import Array, Bools, Floats, Ints
from slr_cli.core.rows import Block, GroupSlices, Rows, stable_order

RANGE_ROWS = 1 << 16
MOST_RANGES = 500
SAMPLES_PER_RANGE = 50
KEY, GROUP, FIRST_FIELD = range(3)  # the columns of a dealt table

RowReader = Callable[[int, int], Floats]  # gives the rows of a table from a start to a stop
TableKeeper = Callable[[Floats], RowReader]


class _DealtBlock(NamedTuple):
    read: RowReader
    starts: Ints  # of each range among its rows


def _fields(block: Block) -> dict[str, Array]:
    return {name: array for name, array in block.arrays().items() if name != "places"}


def _dealt(block: Block, keys: Floats, bounds: Floats) -> tuple[Floats, Ints]:
    """The block's rows by range, and where each range starts. Odd ranges hold the keys equal to a bound."""
    above = np.searchsorted(bounds, keys)
    ranges = np.where(bounds[above] == keys, 2 * above + 1, 2 * above)
    columns = [keys, block.slices.row_groups(), *_fields(block).values()]
    starts = np.concatenate(([0], np.bincount(ranges, minlength=2 * len(bounds)).cumsum()))
    return np.column_stack(columns).take(stable_order(ranges), axis=0), starts


def _sorted_range(blocks: list[_DealtBlock], number: int, keeps_ties: bool, types: dict[str, Any]) -> Block:
    table = np.concatenate([block.read(block.starts[number], block.starts[number + 1]) for block in blocks])
    order = np.argsort(table[:, KEY], kind="stable" if keeps_ties else None)
    order = order[stable_order(table[:, GROUP][order].astype(np.intp))]
    columns = zip(types.items(), table.T[FIRST_FIELD:], strict=True)
    fields = {name: column.take(order).astype(kind, copy=False) for (name, kind), column in columns}
    return Block(GroupSlices.of(table[:, GROUP].take(order).astype(np.intp)), **fields)


def in_x_order(rows: Rows, row_count: int, wanted: Bools, keep_table: TableKeeper, keeps_ties: bool) -> Rows:
    """The wanted groups are sorted; the others, and ties if `keeps_ties`, keep their order. Places are lost."""

    def keys(block: Block) -> Floats:
        return block.x if wanted.all() else np.where(block.slices.per_row(wanted), block.x, 0)

    range_rows = max(RANGE_ROWS, row_count // MOST_RANGES)
    stride = range_rows // SAMPLES_PER_RANGE | 1
    sample = np.sort(np.concatenate([*rows.map(lambda block: keys(block)[::stride].copy())]))
    bounds = np.unique(np.append(sample[SAMPLES_PER_RANGE::SAMPLES_PER_RANGE], np.inf))
    tables = rows.map(lambda block: _dealt(block, keys(block), bounds))
    dealt = [_DealtBlock(keep_table(table), starts) for table, starts in tables]
    counts = np.diff([block.starts for block in dealt])
    types = {name: array.dtype for name, array in _fields(rows.loaders[0]()).items()}
    loaders: list[Callable[[], Block]] = []
    for number in np.flatnonzero(counts.sum(axis=0)).tolist():
        holders = [dealt[at] for at in np.flatnonzero(counts[:, number])]
        # Equal keys need no sorting, so however many they are, they need not be in memory together.
        batches = [[holder] for holder in holders] if number % 2 and counts[:, number].sum() > range_rows else [holders]
        loaders += [partial(_sorted_range, batch, number, keeps_ties, types) for batch in batches]
    return Rows(loaders, rows.group_count)
