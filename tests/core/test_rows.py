import numpy as np
import pytest

from slr_cli.core.rows import Block, GroupSlices


def block_at(places, count):
    return Block(GroupSlices.single(count), np.arange(count, dtype=float), np.ones(count), places=places)


@pytest.mark.parametrize(
    ("second", "expected"),
    [(5, [2, 3, 4, 5, 6]), (7, [2, 3, 4, 7, 8]), (np.array([5, 9]), [2, 3, 4, 5, 9])],
)
def test_rows_keep_their_places_when_blocks_are_put_end_to_end(second, expected):
    whole = Block.end_to_end([block_at(2, 3), block_at(second, 2)])
    assert whole.row_places().tolist() == expected
    assert whole.x.tolist() == [0, 1, 2, 0, 1]


@pytest.mark.parametrize("count", [8192, 8193, 12_288, 100_003])
def test_a_long_sum_of_products_takes_every_row(count):
    values = np.arange(count, dtype=float)
    assert GroupSlices.single(count).dot(values, values) == [(count - 1) * count * (2 * count - 1) // 6]
