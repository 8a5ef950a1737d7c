"""Deals each group's rows into folds at random, and judges a line on rows that it has not seen."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter

import numpy as np

from slr_cli.arrays import Floats, Ints
from slr_cli.core.moments import NO_ROWS, Moments, moments_by
from slr_cli.core.rows import Block, Rows, pick
from slr_cli.core.statistics import ErrorMetrics

TRAINING, TEST = 0, 1  # the two folds of a split


def _deal(n: int, sizes: list[int], seed: int) -> Ints:
    """Each row's fold, when the rows are shuffled and then cut into runs of these sizes."""
    # The same order as RandomState.permutation(n), in half the memory.
    order = np.arange(n, dtype=np.uint32)
    np.random.RandomState(seed).shuffle(order)
    folds = np.empty(n, np.min_scalar_type(len(sizes)))
    for fold, members in enumerate(np.split(order, np.cumsum(sizes)[:-1])):
        folds[members] = fold
    return folds


def with_folds(rows: Rows, counts: Floats, sizes: Callable[[int], list[int]], seed: int) -> Rows:
    """The rows, each marked with its fold. A group is dealt as if it were the only one."""
    lengths, which = np.unique(counts.astype(int), return_inverse=True)
    deals = np.concatenate([_deal(n, sizes(n), seed) for n in lengths.tolist()])
    cursors = (lengths.cumsum() - lengths)[which]

    def marked(load: Callable[[], Block], first: int | Ints) -> Block:
        block = load()
        return block._replace(folds=deals[first : first + len(block.x)] if isinstance(first, int) else first)

    loaders = []
    for load in rows.loaders:
        slices = load().slices
        first = cursors[slices.groups]
        cursors[slices.groups] += slices.counts
        # A block of one group reads a slice of the deal; one of several gets its own copy.
        mark = int(first[0]) if len(first) == 1 else deals[np.repeat(first, slices.counts) + slices.ranks()]
        loaders.append(partial(marked, load, mark))
    return Rows(loaders, rows.group_count)


def only_fold(rows: Rows, fold: int) -> Rows:
    return rows.view(lambda block: block.where(np.asarray(block.folds == fold)))


def without_fold(rows: Rows, fold: int) -> Rows:
    return rows.view(lambda block: block.where(np.asarray(block.folds != fold)))


def _merged_before(moments: Moments) -> Moments:
    """For each column of a table of moments, the merge of the columns to its left."""

    def shifted(table: Moments, by: int) -> Moments:
        fields = zip(table, NO_ROWS, strict=True)
        return Moments._make(np.hstack([np.tile(none, (len(field), by)), field[:, :-by]]) for field, none in fields)

    merged, reach = shifted(moments, 1), 1
    while reach < moments.n.shape[1]:
        merged, reach = shifted(merged, reach).merge(merged), 2 * reach
    return merged


def moments_without_each_fold(rows: Rows, fold_count: int) -> Moments:
    """Tables of groups by folds. Each entry merges the other folds: subtracting one from the whole would cancel."""
    table = moments_by(rows, attrgetter("folds"), fold_count)
    backwards = np.s_[:, ::-1]
    merged_after = pick(_merged_before(pick(table, backwards)), backwards)
    return _merged_before(table).merge(merged_after)


def errors_on(rows: Rows, moments: Moments, residuals_of: Callable[[Block], Floats]) -> ErrorMetrics:
    """The metrics of these residuals. `moments` are those of the rows."""

    def terms(block: Block) -> list[Floats]:
        residuals = residuals_of(block)
        squares = residuals * residuals
        return [squares, abs(residuals), block.weigh(squares)]

    squares, absolute, weighted_squares = rows.sums(terms, 3)
    return ErrorMetrics.of(moments, squares, absolute, weighted_squares)
