"""--require: reads each condition, and checks it against the results."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from slr_cli import fields
from slr_cli.analysis.field_selection import type_of_field
from slr_cli.analysis.questions import FittedLines
from slr_cli.arrays import Array, Bools, Floats, Ints
from slr_cli.conditions import condition_in
from slr_cli.errors import InputError, UsageError
from slr_cli.fields import BOOLEAN, P_VALUE, TEXT, X_VALUE, FieldType, plain_values
from slr_cli.options.fit_options import FitOptions
from slr_cli.reading.values.literals import Literals
from slr_cli.reading.values.numbers import NumberStyle
from slr_cli.reading.values.parse import Style
from slr_cli.reading.values.units import DIVISORS
from slr_cli.result import Results, Verdict

MOST_NAMED = 20
BOOLEANS = {"false": "0", "true": "1"}
PLAIN = NumberStyle()


def _style_of(field_type: FieldType, lines: FittedLines, fit: int) -> Style:
    """The style of the column in whose units the field is."""
    x, y = lines.x_styles[fit], lines.y_styles[fit]
    x_axis, y_is_plain = lines.x_axes[fit], lines.model.y_axis.is_linear
    return {
        fields.X_VALUE: x,
        fields.Y_VALUE: y,
        fields.X_COORDINATE: x if x_axis.is_linear and not x_axis.holds_instants else PLAIN,
        fields.Y_COORDINATE: y if y_is_plain else PLAIN,
        fields.SLOPE: y if y_is_plain and x.written_in not in DIVISORS else PLAIN,
    }.get(field_type, PLAIN)


class Requirement:
    def __init__(self, text: str, options: FitOptions) -> None:
        if not (condition := condition_in(text)):
            raise UsageError(f"--require takes FIELD OP VALUE in quotes, as in 'r_squared>0.9', not '{text}'")
        self.text, (self.field, self.compare, self.value, _) = text, condition
        self.field_type = type_of_field(self.field, options)
        if self.field_type is TEXT:
            if not condition.is_equality:
                raise UsageError(f"{self.field} is text, so --require can only compare it with == or !=")
            return
        if self.field_type is BOOLEAN:
            if self.value.lower() not in BOOLEANS:
                raise UsageError(f"--require compares {self.field} with true or false, not '{self.value}'")
            self.value = BOOLEANS[self.value.lower()]
        may_be_time = self.field_type in (X_VALUE, fields.X_COORDINATE)
        self._literal = Literals(f"--require {self.field}:", [self.value], options, may_be_time)

    def _limits(self, lines: FittedLines, is_ok: Bools) -> Floats:
        """The value as each fit's column reads it; NaN for a number against a date, or the other way round."""

        @cache
        def read(style: Style) -> float:
            try:
                return float(self._literal.read(style).numbers[0])
            except InputError as error:
                if isinstance(style, NumberStyle) and math.isfinite(self._literal.as_plain_numbers()[0]):
                    raise UsageError(str(error)) from error
                return math.nan

        return np.array(
            [read(_style_of(self.field_type, lines, fit)) if ok else np.nan for fit, ok in enumerate(is_ok)]
        )

    def holds(self, values: Array, fits: Ints, lines: FittedLines, is_ok: Bools) -> Bools:
        """For these values of the field, each of one of the fits."""
        if self.field_type is TEXT:
            return np.array([isinstance(value, str) and self.compare(value, self.value) for value in values], bool)
        if self.field_type is P_VALUE:
            values = np.where(values == 0, 5e-324, values)  # below the range of float64, but still above 0
        limits = self._limits(lines, is_ok)[fits]
        holds: Bools = self.compare(values, limits) & ~np.isnan(values + limits)
        return holds


def verdicts(results: Results, lines: FittedLines, requirements: Sequence[Requirement]) -> list[Verdict]:
    flat, found_verdicts = results.flattened(), []
    for requirement in requirements:
        text, name, failures = requirement.text, requirement.field, []
        values = flat.column(name, requirement.field_type)
        applies = results.is_ok[flat.fits] & flat.is_asked.get(name, np.diff(flat.fits, prepend=-1) > 0)
        failed = np.flatnonzero(applies & ~requirement.holds(values, flat.fits, lines, results.is_ok))
        named = failed[:MOST_NAMED]
        found = plain_values(requirement.field_type, values[named], flat.holds_instants[named])
        for row, value in zip(named, found, strict=True):
            if value is None:
                value = "below 1e-308" if values[row] == 0 else "undefined"
            failures.append(f"{results.titles[flat.fits[row]]}: {text} does not hold: {name} is {value}")
        if len(failed) > MOST_NAMED:
            failures.append(f"{text} fails {len(failed) - MOST_NAMED:,} more times")
        found_verdicts.append(Verdict(text, failures))
    return found_verdicts
