"""Names for the array types, and what every layer does with them."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[tuple[Any, ...], np.dtype[Any]]
Floats: TypeAlias = np.ndarray[tuple[Any, ...], np.dtype[np.float64]]
Ints: TypeAlias = Array
Bools: TypeAlias = np.ndarray[tuple[Any, ...], np.dtype[np.bool]]
Columns: TypeAlias = dict[str, Array]  # by field name: floats with NaN for undefined, or objects

# NaN stands for "undefined" throughout, so 0/0 and overflow are results, not accidents.
ignoring_float_errors = np.errstate(all="ignore")

# Freeing one large array teaches glibc to reuse smaller ones, instead of mapping each afresh.
np.empty(8 << 20, np.uint8)


def finite(values: Floats) -> Floats:
    """With NaN for any infinity."""
    return np.where(np.isfinite(values), values, np.nan)


def objects(values: Sequence[Any]) -> Array:
    return np.fromiter(values, object, len(values))
