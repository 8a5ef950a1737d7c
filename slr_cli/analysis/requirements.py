"""--require: reads each condition, and checks it against the results."""

import math
import operator
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from slr_cli import instants
from slr_cli.analysis.field_selection import type_of_field
from slr_cli.arrays import Array, Bools
from slr_cli.errors import UsageError
from slr_cli.fields import BOOLEAN, P_VALUE, TEXT, X_VALUE, FieldType, plain_values
from slr_cli.options.fit_options import FitOptions
from slr_cli.result import Results

MOST_NAMED = 20
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}


class Requirement(NamedTuple):
    text: str
    field: str
    field_type: FieldType
    operator: str
    value: float | str
    is_date: bool = False

    @staticmethod
    def read(text: str, options: FitOptions) -> "Requirement":
        parts = re.fullmatch(f"(.*?)({'|'.join(COMPARISONS)})(.*)", text)
        if not parts:
            raise UsageError(f"--require takes FIELD OP VALUE in quotes, as in 'r_squared>0.9', not '{text}'")
        field, comparison, value = (part.strip() for part in parts.groups())
        found = Requirement(text, field, type_of_field(field, options), comparison, value.strip("'\""))
        if found.field_type is TEXT:
            if comparison not in ("=", "==", "!="):
                raise UsageError(f"{field} is text, so --require can only compare it with == or !=")
            return found
        try:
            if found.field_type is BOOLEAN:
                return found._replace(value=["false", "true"].index(value.lower()))
            if found.field_type is X_VALUE and re.match(r"\d{4}-\d\d-", value):
                return found._replace(value=instants.from_iso(value), is_date=True)
            if math.isfinite(float(value)):
                return found._replace(value=float(value))
        except (ValueError, OverflowError):
            pass
        needed = {BOOLEAN: "true or false", X_VALUE: "a number or an ISO date"}.get(found.field_type, "a number")
        raise UsageError(f"--require compares {field} with {needed}, not '{value}'")

    def holds(self, values: Array, holds_instants: Bools) -> Bools:
        compare = COMPARISONS[self.operator]
        if self.field_type is TEXT:
            return np.array([isinstance(value, str) and compare(value, self.value) for value in values], bool)
        if self.field_type is P_VALUE:
            values = np.where(values == 0, 5e-324, values)  # below the range of float64, but still above 0
        is_date = holds_instants & (self.field_type is X_VALUE)
        holds: Bools = compare(values, self.value) & ~np.isnan(values) & (is_date == self.is_date)
        return holds


def unmet(results: Results, requirements: Sequence[Requirement]) -> list[str]:
    """A line for each fit and question for which a requirement does not hold."""
    flat, lines = results.flattened(), []
    for requirement in requirements:
        text, name = requirement.text, requirement.field
        values = flat.column(name, requirement.field_type)
        applies = results.is_ok[flat.fits] & flat.is_asked.get(name, True)
        failed = np.flatnonzero(applies & ~requirement.holds(values, flat.holds_instants))
        named = failed[:MOST_NAMED]
        found = plain_values(requirement.field_type, values[named], flat.holds_instants[named])
        for row, value in zip(named, found, strict=True):
            if value is None:
                value = "below 1e-308" if values[row] == 0 else "undefined"
            lines.append(f"{results.titles[flat.fits[row]]}: {text} does not hold: {name} is {value}")
        if len(failed) > MOST_NAMED:
            lines.append(f"{text} fails {len(failed) - MOST_NAMED:,} more times")
    return lines
