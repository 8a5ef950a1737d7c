"""The rows in order of x, in flat memory: dealt into ranges of x, each sorted when its turn comes."""

from collections.abc import Callable
from functools import partial

import numpy as np

from slr_cli.arrays import Bools, Floats, Ints
from slr_cli.core.estimators.least_squares import ScaledFit
from slr_cli.core.rows import Block, GroupSlices, Rows, stable_order
from slr_cli.data.store import Slicer, Store

RANGE_ROWS = 1 << 16
MOST_RANGES = 500
SAMPLES_PER_RANGE = 50
KEY, X, Y, GROUP, WEIGHT = range(5)


def _dealt(block: Block, keys: Floats, bounds: Floats) -> tuple[Floats, Ints]:
    """The block's rows by range, and where each range starts. Odd ranges hold the keys equal to a bound."""
    above = np.searchsorted(bounds, keys)
    ranges = 2 * above + (bounds[above] == keys)
    fields = [keys, block.x, block.y, block.slices.row_groups(), *([] if block.weights is None else [block.weights])]
    starts = np.concatenate(([0], np.bincount(ranges, minlength=2 * len(bounds)).cumsum()))
    return np.column_stack(fields).take(stable_order(ranges), axis=0), starts


def _sorted(pieces: list[tuple[Slicer, Ints]], number: int, keeps_ties: bool) -> Block:
    table = np.concatenate([read(starts[number], starts[number + 1]) for read, starts in pieces])
    order = np.argsort(table[:, KEY], kind="stable" if keeps_ties else None)
    order = order[stable_order(table[:, GROUP][order].astype(np.intp))]
    columns = [column.take(order) for column in table.T]
    weights = columns[WEIGHT] if len(columns) > WEIGHT else None
    return Block(GroupSlices.of(columns[GROUP].astype(np.intp)), columns[X], columns[Y], weights, 0)


def in_x_order(rows: Rows, fit: ScaledFit, wanted: Bools, store: Store, keeps_ties: bool) -> Rows:
    """The wanted groups are sorted; the others, and ties if `keeps_ties`, keep their order. Places are lost."""
    if not (wanted & (fit.sums.min_step < 0)).any():
        return rows

    def keys(block: Block) -> Floats:
        return block.x if wanted.all() else block.x * block.slices.each(wanted)

    total = int(fit.n.sum())
    range_rows = max(RANGE_ROWS, total // MOST_RANGES)
    stride = range_rows // SAMPLES_PER_RANGE | 1
    sample = np.sort(np.concatenate([*rows.map(lambda block: keys(block)[::stride].copy())]))
    bounds = np.unique(np.append(sample[SAMPLES_PER_RANGE::SAMPLES_PER_RANGE], np.inf))
    dealt = rows.map(lambda block: _dealt(block, keys(block), bounds))
    pieces = [(store.add_table(table), starts) for table, starts in dealt]
    counts = np.diff([starts for _, starts in pieces])
    loaders: list[Callable[[], Block]] = []
    for number in np.flatnonzero(counts.sum(axis=0)).tolist():
        holders = [pieces[at] for at in np.flatnonzero(counts[:, number])]
        # Equal keys need no sorting, so however many they are, they need not be in memory together.
        batches = [[holder] for holder in holders] if number % 2 and counts[:, number].sum() > range_rows else [holders]
        loaders += [partial(_sorted, batch, number, keeps_ties) for batch in batches]
    return Rows(loaders, rows.group_count)
