"""Whether a table's first rows show that it runs in order of time."""

import numpy as np

from slr_cli import arrow
from slr_cli.options.read_options import ReadOptions
from slr_cli.reading.formats.columns import ArrowColumn
from slr_cli.reading.values.dates import DateStyle
from slr_cli.reading.values.infer_style import Role, infer_style
from slr_cli.reading.values.numbers import NumberStyle
from slr_cli.reading.values.parse import read_values


def are_in_order(cells: list[str]) -> bool:
    """Whether these dates only rise or only fall, under any reading of them."""
    column = ArrowColumn(arrow.strings(cells))
    style = infer_style(column, Role(may_be_time=True), NumberStyle(), str, ReadOptions()).style
    for family in filter(None, (style.family, style.rival)) if isinstance(style, DateStyle) else ():
        instants = read_values(column, DateStyle(family), ()).values
        if len(set(np.sign(np.diff(instants[~np.isnan(instants)])).tolist()) - {0}) == 1:
            return True
    return False
