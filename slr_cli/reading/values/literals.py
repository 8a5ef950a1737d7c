"""A number or date typed after --at or --solve."""

import math
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from slr_cli import arrow
from slr_cli.errors import InputError, UsageError
from slr_cli.options.read_options import NO_DATES, ReadOptions
from slr_cli.reading.formats.columns import ArrowColumn
from slr_cli.reading.values import dates
from slr_cli.reading.values.date_shapes import date_formats
from slr_cli.reading.values.dates import DateStyle
from slr_cli.reading.values.numbers import DIVISORS, NumberStyle
from slr_cli.reading.values.parse import Style, read_values
from slr_cli.reading.values.spelling import Kind, shapes_of
from slr_cli.wording import quoted


def _read(text: str, style: Style) -> float:
    return float(read_values(ArrowColumn(arrow.strings([text])), style, ()).values[0])


class LiteralValue(NamedTuple):
    text: str
    number: float  # NaN if it is not one
    remainder: float  # what float64 cannot hold of the number
    instants: dict[str, float]  # under each family of date formats that reads it
    reads_two_ways: bool  # as 2.500 does beside a decimal comma

    def value(self, style: Style) -> float:
        """Beside a column in this style; NaN if it is unclear or of the wrong kind."""
        if isinstance(style, NumberStyle):
            has_comma = style.is_proven and style.mark == ","
            return math.nan if has_comma and self.reads_two_ways else self.number
        readings = set(self.instants.values())
        family = style.family.removesuffix("%z")
        return readings.pop() if len(readings) == 1 else self.instants.get(family, math.nan)


def read_literal(flag: str, text: str, options: ReadOptions, may_be_date: bool) -> LiteralValue:
    shapes = shapes_of(arrow.strings([text]))
    spelling = shapes.spellings[shapes.codes[0]]
    number, remainder = math.nan, 0.0
    if spelling.kind == Kind.NUMBER and spelling.unit in ("", *DIVISORS):
        if spelling.two_way == "," and not options.decimal:
            raise UsageError(f"{flag} {text} reads two ways; write it with a decimal point and no thousands marks")
        mark = spelling.proof or options.decimal or "."
        number = _read(text, NumberStyle(mark, True, unit=spelling.unit, currency=spelling.currency))
        if math.isfinite(number) and not spelling.shape.strip("0.-") and mark == ".":
            remainder = float(Decimal(text) - Decimal(number))
    styles = [DateStyle(format.family) for format in date_formats(spelling.shape) if spelling.kind == Kind.DATE]
    readings = {style.family.removesuffix("%z"): _read(text, style) for style in styles}
    readings[dates.EIGHT_DIGITS] = float(dates.from_eight_digits(np.array([number]))[0])
    if options.date_format not in (None, NO_DATES):
        try:
            given = _read(text, DateStyle(str(options.date_format), is_given=True))
        except InputError as error:
            raise UsageError(str(error)) from error
        readings = readings if math.isnan(given) else {str(options.date_format): given}
    instants = {family: instant for family, instant in readings.items() if may_be_date and math.isfinite(instant)}
    if math.isnan(number) and not instants:
        raise UsageError(f"{flag} needs {'a number or a date' if may_be_date else 'a number'}, not {quoted(text)}")
    return LiteralValue(text, number, remainder, instants, bool(spelling.two_way and not options.decimal))
