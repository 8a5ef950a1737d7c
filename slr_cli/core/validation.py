"""Errors on rows that the line has not seen: a hold-out split, and cross-validation."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats, Ints
from slr_cli.core.moments import NO_ROWS, Moments, moments_of
from slr_cli.core.residuals import ScaledLine
from slr_cli.core.rows import Block, Rows, pick

TRAIN, TEST = 0, 1


class ErrorMetrics(NamedTuple):
    n: Floats
    mse: Floats
    mae: Floats
    r_squared: Floats


def train_sizes(n: int, train_size: float) -> list[int]:
    return [int(n * train_size), n - int(n * train_size)]


def fold_sizes(n: int, folds: int) -> list[int]:
    return [n // folds + (fold < n % folds) for fold in range(min(folds, n + 1))]


def _deal(n: int, sizes: list[int], seed: int) -> Ints:
    """Each row's part, when the rows are shuffled and then cut into runs of these sizes."""
    # The same order as RandomState.permutation(n), in half the memory.
    order = np.arange(n, dtype=np.uint32)
    np.random.RandomState(seed).shuffle(order)
    parts = np.empty(n, np.min_scalar_type(len(sizes)))
    for part, members in enumerate(np.split(order, np.cumsum(sizes)[:-1])):
        parts[members] = part
    return parts


def with_folds(rows: Rows, counts: Floats, sizes: Callable[[int], list[int]], seed: int) -> Rows:
    """The rows, each marked with its part. A group is dealt as if it were the only one."""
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
        # One run reads a slice of the deal; several get their own copy.
        mark = int(first[0]) if len(first) == 1 else deals[np.repeat(first, slices.counts) + slices.ranks()]
        loaders.append(partial(marked, load, mark))
    return Rows(loaders, rows.group_count)


def only_fold(rows: Rows, part: int) -> Rows:
    return rows.view(lambda block: block.where(np.asarray(block.folds == part)))


def without_fold(rows: Rows, part: int) -> Rows:
    return rows.view(lambda block: block.where(np.asarray(block.folds != part)))


def _errors(rows: Rows, residuals: Callable[[Block], Floats], moments: Moments) -> ErrorMetrics:
    def terms(block: Block) -> list[Floats]:
        e = residuals(block)
        return [e * e, abs(e), block.weigh(e * e)]

    squares, absolute, weighted = rows.sums(terms, 3)
    r_squared = np.where(moments.syy > 0, 1 - weighted / moments.syy, np.nan)
    return ErrorMetrics(moments.n, squares / moments.n, absolute / moments.n, r_squared)


def held_out_errors(test_rows: Rows, line: ScaledLine) -> ErrorMetrics:
    return _errors(test_rows, line.residuals, moments_of(test_rows))


def _cells(block: Block, first_cells: Ints) -> Ints:
    """Each row's index in the table of groups by folds."""
    cells: Ints = block.slices.each(first_cells) + block.folds
    return cells


def _merged_before(moments: Moments) -> Moments:
    """For each column of a table of moments, the merge of the columns to its left."""

    def shifted(table: Moments, by: int) -> Moments:
        fields = zip(table, NO_ROWS, strict=True)
        return Moments(*(np.hstack([np.tile(none, (len(field), by)), field[:, :-by]]) for field, none in fields))

    merged, reach = shifted(moments, 1), 1
    while reach < moments.n.shape[1]:
        merged, reach = shifted(merged, reach).merge(merged), 2 * reach
    return merged


def moments_without_each_fold(rows: Rows, first_cells: Ints, groups: int, folds: int) -> Moments:
    """Merges of the other folds: subtracting a fold from the whole would cancel."""
    by_cell = rows.view(lambda block: block.regrouped(_cells(block, first_cells)))
    by_fold = moments_of(by_cell._replace(group_count=groups * folds))
    table = Moments(*(field.reshape(groups, folds) for field in by_fold))
    backwards = np.s_[:, ::-1]
    others = _merged_before(table).merge(pick(_merged_before(pick(table, backwards)), backwards))
    return Moments(*(field.ravel() for field in others))


def cross_validated_errors(
    rows: Rows, moments: Moments, first_cells: Ints, slopes: Floats, intercepts: Floats
) -> ErrorMetrics:
    """Each row's error under the line that was fitted without its fold."""

    def residuals(block: Block) -> Floats:
        cells = _cells(block, first_cells)
        return block.y - slopes[cells] * block.x - intercepts[cells]

    return _errors(rows, residuals, moments)
