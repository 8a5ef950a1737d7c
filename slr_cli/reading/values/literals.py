"""Values that the user types for a column, as after --at. Each is read as a cell of that column."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from slr_cli import arrow
from slr_cli.arrays import Floats
from slr_cli.errors import InputError, UsageError
from slr_cli.instants import DAY, month_starts, months_since_1970
from slr_cli.options.read_options import EPOCH, ReadOptions
from slr_cli.reading.formats.columns import ArrowColumn
from slr_cli.reading.values.date_shapes import date_formats
from slr_cli.reading.values.dates import EIGHT_DIGITS, DateStyle
from slr_cli.reading.values.infer_style import Role, given_style
from slr_cli.reading.values.numbers import NumberStyle
from slr_cli.reading.values.parse import Style, read_values
from slr_cli.reading.values.spelling import Kind, Spelling, shapes_of
from slr_cli.reading.values.times import TimeStyle
from slr_cli.reading.values.units import DIVISORS
from slr_cli.wording import quoted


class ReadLiterals(NamedTuple):
    numbers: Floats
    remainders: Floats  # what float64 cannot hold of them


def _column(text: str) -> ArrowColumn:
    return ArrowColumn(arrow.strings([text]))


def _as_cell(text: str, style: Style) -> float:
    return float(read_values(_column(text), style, ()).values[0]) + style.origin


def _spelling(text: str) -> Spelling:
    shapes = shapes_of(arrow.strings([text]))
    spelling: Spelling = shapes.spellings[shapes.codes[0]]
    return spelling


def _is_number(value: Any) -> bool:
    """Whether it came from Python as a number that float64 holds."""
    return isinstance(value, float | np.floating) or (isinstance(value, int | np.integer) and abs(int(value)) < 2**53)


class Literals:
    """Making them raises a UsageError for one that no column could take."""

    def __init__(self, flag: str, values: Sequence[Any], options: ReadOptions, may_be_time: bool) -> None:
        self.flag, self.values, self.options, self.may_be_time = flag, values, options, may_be_time
        for text in (str(value) for value in values if not _is_number(value)):
            self._check(text)

    def _given_style(self, text: str, like: Style | None = None) -> Style | None:
        unit_name = like.unit_name if isinstance(like, TimeStyle) else "day"
        role = Role(may_be_time=self.may_be_time, is_x=True, time_unit=unit_name, like=like)
        return (
            like
            if isinstance(like, DateStyle) and like.has_leap_day
            else given_style(_column(text), role, self.options)
        )

    def _by_given_format(self, text: str, like: Style | None = None) -> float:
        try:
            return _as_cell(text, style) if (style := self._given_style(text, like)) else math.nan
        except InputError as error:
            raise UsageError(str(error)) from error

    def _own_style(self, text: str) -> DateStyle:
        """That in which a date was typed."""
        if math.isfinite(self._by_given_format(text)) and isinstance(style := self._given_style(text), DateStyle):
            return style
        return DateStyle(next((each.family for each in date_formats(_spelling(text).shape)), EIGHT_DIGITS))

    def _check(self, text: str) -> None:
        spelling = _spelling(text)
        if spelling.two_way == "," and not self.options.decimal:
            raise UsageError(f"{self.flag} {text} reads two ways; write it with a decimal point and no thousands marks")
        is_time = self.may_be_time and (spelling.kind >= Kind.DATE or math.isfinite(self._by_given_format(text)))
        if spelling.kind != Kind.NUMBER and not is_time:
            needed = "a number or a date" if self.may_be_time else "a number"
            raise UsageError(f"{self.flag} needs {needed}, not {quoted(text)}")

    def _unclear(self, value: Any, needed: str, why: str = "is unclear here") -> InputError:
        return InputError(f"{self.flag} {quoted(str(value))} {why}; write it {needed}")

    def _instant(self, text: str, style: DateStyle) -> float:
        if math.isfinite(given := self._by_given_format(text, style)):
            return given
        families = [format.family for format in date_formats(_spelling(text).shape)] + [EIGHT_DIGITS]
        readings = {family.removesuffix("%z"): _as_cell(text, DateStyle(family)) for family in families}
        readings = {family: instant for family, instant in readings.items() if math.isfinite(instant)}
        if len(set(readings.values())) == 1:
            return readings.popitem()[1]
        if (family := style.family.removesuffix("%z")) in readings and family != EPOCH:
            return readings[family]
        raise self._unclear(text, "as a date, such as 2027-03-01")

    def _elapsed(self, text: str, style: TimeStyle) -> float:
        """A time, or a bare count of the column's unit."""
        for read in (
            self._by_given_format(text, style),
            _as_cell(text, style),
            _as_cell(text, NumberStyle(is_proven=True)),
        ):
            if math.isfinite(read):
                return read
        raise self._unclear(text, f"as h:mm:ss, or as a number of {style.unit_name}s")

    def _check_bare(self, value: Any, number: float, style: NumberStyle) -> None:
        if style.unit in DIVISORS and abs(number) > 1:
            fraction = f"{number / DIVISORS[style.unit]:.15g}"
            raise self._unclear(value, f"as {value}{style.unit} or {fraction}", f"is for a column in {style.unit}")
        if style.is_mixed and number:
            with_unit = f"with its own, as in {style.currency}{value}{style.unit}"
            raise self._unclear(value, with_unit, "is for a column of mixed units")

    def _number(self, text: str, style: NumberStyle) -> float:
        spelling, decimal = _spelling(text), self.options.decimal
        if spelling.kind != Kind.NUMBER or (spelling.two_way and not decimal and style.is_proven and style.mark == ","):
            raise self._unclear(text, "as a plain number, such as 2500 or 2.5")
        is_fraction = spelling.unit in DIVISORS and not style.unit and style.may_be_fractions
        is_own_unit = style.factor(spelling.unit) and (spelling.unit or spelling.currency)
        if (spelling.unit and not (is_own_unit or is_fraction)) or len({spelling.currency, style.currency} - {""}) > 1:
            needed = f"in {style.written_in}" if style.written_in else "as a plain number"
            raise self._unclear(text, needed, "is in another unit or currency than its column")
        as_typed = style._replace(mark=spelling.proof or decimal or ".", is_proven=True, origin=0.0)
        if not is_own_unit:
            as_typed = as_typed._replace(unit=spelling.unit)
        number = _as_cell(text, as_typed._replace(currency=spelling.currency or style.currency))
        if not math.isfinite(number):
            raise self._unclear(text, "as a smaller number", "is too large for float64")
        if not (spelling.unit or is_own_unit):
            self._check_bare(text, number, style)
        return number

    def _read_one(self, value: Any, style: Style) -> float:
        if isinstance(style, DateStyle):
            return self._instant(str(value), style)
        if not _is_number(value):
            return self._elapsed(str(value), style) if isinstance(style, TimeStyle) else self._number(str(value), style)
        if isinstance(style, NumberStyle):
            self._check_bare(value, value, style)
        return float(value)

    def zones(self) -> Floats:
        """For each date, how far its clock is ahead of UTC; NaN if it does not say."""
        from slr_cli.reading.values.zones import read_zones

        found = (read_zones(_column(text), self._own_style(text)) for text in map(str, self.values))
        return np.array([math.nan if each is None else each[0] for each in found])

    def period_ends(self, starts: Floats, has_whole_months: bool) -> Floats:
        """A date without a time stands for its whole day, month or quarter. Any other ends where it starts."""

        def end(text: str, start: float) -> float:
            style, formats = self._own_style(text), date_formats(_spelling(text).shape)
            if style.family == EPOCH or re.search("%[HIM]", style.family) or any(each.has("H") for each in formats):
                return start
            if style.is_given or style.is_numeric or "%d" in style.family or not has_whole_months:
                return start + DAY
            return float(month_starts(months_since_1970(np.array(start)) + (3 if "%q" in style.family else 1)))

        return np.array([*map(end, map(str, self.values), starts)])

    def as_plain_numbers(self) -> Floats:
        """Whatever their units; NaN for dates."""

        def number(text: str) -> float:
            spelling = _spelling(text)
            mark = spelling.proof or self.options.decimal or "."
            return _as_cell(text, NumberStyle(mark, is_proven=True, unit=spelling.unit, currency=spelling.currency))

        return np.array([value if _is_number(value) else number(str(value)) for value in self.values], float)

    def read(self, style: Style) -> ReadLiterals:
        """As a column in this style has them. Raises an InputError for one that does not suit it."""
        found = ReadLiterals(
            np.array([self._read_one(each, style) for each in self.values]), np.zeros(len(self.values))
        )
        for at, value in enumerate(self.values if isinstance(style, NumberStyle) and not style.written_in else ()):
            # Plain digits keep all their precision; under --decimal , a point is no decimal mark.
            if not _is_number(value) and not _spelling(str(value)).shape.strip("0.-") and self.options.decimal != ",":
                found.remainders[at] = Decimal(str(value)) - Decimal(found.numbers[at])
        return found
