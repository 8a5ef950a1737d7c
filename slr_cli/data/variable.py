"""x or y, as one file has it."""

from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats
from slr_cli.core.axes import DATES, ELAPSED, NUMBERS, Axis, OffsetValues
from slr_cli.reading.table.selection import FoundTable
from slr_cli.reading.terms import ChosenColumn, Term
from slr_cli.reading.values.dates import DateStyle
from slr_cli.reading.values.numbers import NumberStyle
from slr_cli.reading.values.parse import Style
from slr_cli.reading.values.times import TimeStyle
from slr_cli.reading.values.units import DIVISORS
from slr_cli.wording import Unit


def axis_for(style: Style, per: str | None = None, for_numbers: Axis = NUMBERS) -> Axis:
    """The axis of a column in this style."""
    if isinstance(style, TimeStyle):
        return ELAPSED[style.unit_name]
    return DATES[per or "day"] if isinstance(style, DateStyle) else for_numbers


class Variable(NamedTuple):
    name: str | None  # None if it was not given and the file could not be read
    selector: str = ""  # what finds it in another file of the same kind
    style: Style = NumberStyle()
    axis: Axis = NUMBERS
    clock: str | None = None  # the selector of the times of day that go with these dates
    columns: tuple[ChosenColumn, ...] = ()  # those that it is read or computed from
    declared_unit: str = ""  # by a row of units

    @staticmethod
    def of(term: Term, axis: Axis, table: FoundTable | None = None) -> "Variable":
        found = Variable(term.name, term.selector, term.style, axis, columns=term.columns)
        if not isinstance(term, ChosenColumn):
            return found
        return found._replace(
            clock=term.clock.selector if term.clock else None, declared_unit=table.unit(term.position) if table else ""
        )

    @property
    def unit(self) -> Unit:
        if isinstance(self.style, NumberStyle) and self.style.written_in:
            return Unit(self.style.currency, self.style.unit, DIVISORS.get(self.style.unit, 1))
        return Unit(suffix="" if self.axis.is_time else self.declared_unit)

    @property
    def origin(self) -> float:
        """The coordinate that its stored values are offsets from."""
        return float(self.axis.forward(OffsetValues(self.style.origin, np.zeros(0))).origin)

    def offsets(self, values: Floats) -> Floats:
        """Values as they were read, as coordinates less the origin."""
        return self.axis.forward(OffsetValues(self.style.origin, values)).offsets
