"""Checks --require against the results."""

import numpy as np

from slr_cli import fields
from slr_cli.output.export import cells
from slr_cli.output.export.machine import flattened
from slr_cli.request import COMPARISONS, Requirement
from slr_cli.result import Results

MOST_NAMED = 20


def unmet(results: Results, requirements: list[Requirement]) -> list[str]:
    """A line for each fit and question for which a requirement does not hold."""
    flat, is_dated = flattened(results)
    answers = results.predictions + results.solutions or [{}]
    fits = np.repeat(np.arange(len(results.titles)), len(answers))
    lines = []
    for text, name, operator, wanted, is_date in requirements:
        values = flat.get(name, np.full(len(fits), np.nan))
        applies = results.is_ok[fits]
        if name in fields.PREDICTION + fields.SOLUTION:
            applies &= np.tile([name in answer for answer in answers], len(results.titles))
        if values.dtype == object:
            holds = np.array([value is not None and COMPARISONS[operator](value, wanted) for value in values], bool)
        else:
            # A p-value of 0 stands for one below the range of float64, which is still above 0.
            compared = np.where(values == 0, 5e-324, values) if name.endswith("_p") else values
            holds = COMPARISONS[operator](compared, wanted) & ~np.isnan(values)
            holds &= (is_dated & (name in fields.INSTANTS)) == is_date
        failed = np.flatnonzero(applies & ~holds)
        named = failed[:MOST_NAMED]
        for row, value in zip(named, cells.as_values(name, values[named], is_dated[named]), strict=True):
            listed = "below 1e-308" if values[row] == 0 and value is None else "undefined" if value is None else value
            lines.append(f"{results.titles[fits[row]]}: {text} does not hold: {name} is {listed}")
        if len(failed) > MOST_NAMED:
            lines.append(f"{text} fails {len(failed) - MOST_NAMED:,} more times")
    return lines
