"""Works out parsed arithmetic, a whole column at a time."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats, finite, ignoring_float_errors
from slr_cli.errors import InputError
from slr_cli.instants import DAY, is_on_calendar, months_since_1970
from slr_cli.reading.table.arithmetic import Node
from slr_cli.reading.table.names import Arithmetic
from slr_cli.reading.values.date_parts import days_since_1970
from slr_cli.reading.values.dates import ISO, DateStyle
from slr_cli.reading.values.numbers import NumberStyle
from slr_cli.reading.values.parse import Parsed, Style
from slr_cli.reading.values.times import TimeStyle
from slr_cli.reading.values.units import DIVISORS, LETTERS, is_factor
from slr_cli.wording import quoted


def _date(year: Floats, month: Floats, day: Floats | float = 1.0) -> Floats:
    parts = np.array(np.broadcast_arrays(year, month, day))
    is_whole = ((parts % 1 == 0) & (abs(parts) < 10_000)).all(axis=0)
    instants = days_since_1970(*np.where(is_whole, parts, 0).astype(int)) * DAY
    return np.where(is_on_calendar(instants), instants, np.nan)


OF_NUMBERS: dict[str, Callable[..., Floats]] = {
    "*": np.multiply,
    "/": np.divide,
    "^": lambda base, power: np.where(np.isnan(base + power), np.nan, base**power),
    "ln": np.log,
    "log10": np.log10,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "date": _date,
}
OF_MONTHS: dict[str, Callable[[Floats], Floats]] = {
    "year": lambda months: 1970 + months // 12,
    "month": lambda months: 1 + months % 12,
}


class _Values(NamedTuple):
    """Sums and differences keep the origin apart, so that one long timestamp less another is exact."""

    offsets: Floats
    origin: float = 0.0
    are_dates: bool = False
    unit: str = ""  # of a column, or of a sum of columns
    zones: Floats | None = None

    @property
    def whole(self) -> Floats:
        return self.offsets + self.origin if self.origin else self.offsets


def _apply(operation: str, operands: list[_Values]) -> _Values:
    dates = [each.are_dates for each in operands]
    if operation in OF_MONTHS:
        if not all(dates):
            raise InputError(f"{operation}() needs dates")
        [instants] = operands
        local = instants.whole if instants.zones is None else instants.whole + instants.zones
        return _Values(OF_MONTHS[operation](months_since_1970(local)))
    if any(dates) and not (operation == "-" and all(dates)):
        raise InputError("dates can only go into year() or month(), or be subtracted to give days")
    if operation in OF_NUMBERS:
        return _Values(finite(OF_NUMBERS[operation](*(each.whole for each in operands))), are_dates=operation == "date")
    (first, second), sign = operands, 1 if operation == "+" else -1
    if first.unit and second.unit and first.unit != second.unit:
        raise InputError(f"{first.unit} and {second.unit} cannot be added; multiply one by the factor between them")
    offsets, origin = first.offsets + sign * second.offsets, first.origin + sign * second.origin
    total = _Values(offsets, origin, unit=first.unit or second.unit)
    return _Values(total.whole / DAY) if any(dates) else total


def in_common_units(arithmetic: Arithmetic, styles: list[Style]) -> list[Style]:
    """Each converts to the unit of the first of its family, so that MiB over GiB is a true share."""
    common = list(styles)
    for first, second in combinations(range(len(common)), 2):
        if isinstance(earlier := common[first], NumberStyle) and isinstance(later := common[second], NumberStyle):
            common[second] = later = later.in_unit_of(earlier)
            if later.unit != earlier.unit and later.unit in LETTERS and earlier.unit in LETTERS:
                raise InputError(
                    f"{quoted(arithmetic.text)} cannot be computed: {earlier.unit} and {later.unit} may step by "
                    "1,000 or by 1,024; write the columns in one unit"
                )
    numbers = (node.text for node in arithmetic.tree.nodes() if node.operation == "number")
    if common != styles and (factor := next((each for each in numbers if is_factor(float(each))), None)):
        raise InputError(
            f"{quoted(arithmetic.text)} may convert twice: slr brings its columns to the first one's unit, "
            f"so leave out the {factor}"
        )
    return common


def _value(node: Node, columns: dict[str, tuple[Parsed, Style]], row_numbers: Floats | None) -> _Values:
    if node.operation == "number":
        return _Values(np.zeros(1), float(node.text))
    if node.operation == "row":
        return _Values(np.zeros(0) if row_numbers is None else row_numbers)
    if node.operation != "column":
        return _apply(node.operation, [_value(each, columns, row_numbers) for each in node.operands])
    parsed, style = columns[node.text]
    if isinstance(style, TimeStyle):
        raise InputError(f"{quoted(node.text)} holds times, whose unit would be unclear")
    unit = "" if style.written_in in DIVISORS else style.written_in  # those have been read as plain fractions
    return _Values(parsed.values, style.origin, isinstance(style, DateStyle), unit, parsed.zones)


@ignoring_float_errors
def compute(
    arithmetic: Arithmetic, given: Sequence[tuple[Parsed, Style]], row_numbers: Floats | None
) -> tuple[Floats, Style]:
    """The results and their style, from the values and style of each of the arithmetic's columns."""
    try:
        result = _value(arithmetic.tree, dict(zip(arithmetic.tree.selectors, given, strict=True)), row_numbers)
    except InputError as error:
        raise InputError(f"{quoted(arithmetic.text)} cannot be computed: {error}") from error
    return finite(result.whole), DateStyle(ISO) if result.are_dates else NumberStyle()
