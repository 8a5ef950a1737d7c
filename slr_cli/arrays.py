"""Names for the array types."""

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Floats: TypeAlias = Array
Ints: TypeAlias = Array
Bools: TypeAlias = Array

# NaN stands for "undefined" throughout, so 0/0 and overflow are results, not accidents.
quietly = np.errstate(all="ignore")
