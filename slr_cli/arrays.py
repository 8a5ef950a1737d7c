"""Names for the array types."""

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[tuple[Any, ...], np.dtype[Any]]
Floats: TypeAlias = np.ndarray[tuple[Any, ...], np.dtype[np.float64]]
Ints: TypeAlias = Array
Bools: TypeAlias = np.ndarray[tuple[Any, ...], np.dtype[np.bool]]

# NaN stands for "undefined" throughout, so 0/0 and overflow are results, not accidents.
ignoring_float_errors = np.errstate(all="ignore")
