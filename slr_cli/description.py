"""What `slr describe` finds in a file."""

from typing import NamedTuple

import numpy as np

from slr_cli.core.axes import Axis


class ColumnSummary(NamedTuple):
    name: str
    kind: str  # number, date, text or empty
    axis: Axis | None  # None unless it has values
    filled: int
    missing: int
    unreadable: int
    mean: float = np.nan
    variance: float = np.nan
    minimum: float = np.nan
    maximum: float = np.nan


class Description(NamedTuple):
    source: str
    delimiter: str | None
    facts: list[str]
    columns: list[ColumnSummary]
    column_count: int  # of the table, which may have more than are described
    problems: list[str]  # what a fit would refuse
