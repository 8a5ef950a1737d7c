"""Working units in which no offset blurs a difference and no square overflows.

A scaling shifts only where the subtraction is exact, and scales only by powers of two, so it adds no rounding.
"""

from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Bools, Floats, Ints
from slr_cli.core.axes import NUMBERS, FitAxes
from slr_cli.core.moments import Moments
from slr_cli.core.rows import Block, GroupSlices, pick

SAFE_EXPONENT = 60  # the highest powers that are summed stay within float64 inside 2^±60
LEAST_STEPS = 2**20  # a range must span this many float64 steps to give six digits


def _exponent(magnitude: Floats) -> Ints:
    exponent = np.frexp(np.where(np.isfinite(magnitude), magnitude, 1))[1]
    return np.where(abs(exponent) > SAFE_EXPONENT, exponent // 2 * 2, 0)


def _power_of_two(exponent: Ints) -> Floats:
    powers: Floats = np.ldexp(1.0, exponent)
    return powers


def is_blurred(low: Floats, high: Floats, read_origin: Floats) -> Bools:
    """Whether float64 is too coarse for the differences in this range of values, counted from an origin."""
    magnitude = np.maximum(abs(low), abs(high))
    is_exact: Bools = (low == high) | ((low % 1 == 0) & (high % 1 == 0))
    # Long integers, and values that another group's origin moved, may be whole or equal only by rounding.
    is_rounded = ((magnitude >= 2**53) & (magnitude < 1e30)) | ((read_origin != 0) & (2 * magnitude > abs(read_origin)))
    is_rounded |= (magnitude >= 2**53) & (high > low)
    is_narrow = high - low < LEAST_STEPS * np.spacing(magnitude)
    return np.where(is_narrow, is_rounded | ~is_exact, False)


class ColumnScaling(NamedTuple):
    """working value = (coordinate − origin) / 2^exponent."""

    origin: Floats
    shift: Floats  # the origin, among the coordinates as they were read
    exponent: Ints
    zero: Floats  # the coordinate that results count from
    unit: Floats  # the coordinates that make one unit in the results

    @staticmethod
    def around(low: Floats, high: Floats, read_origin: Floats, axes: FitAxes, may_shift: bool) -> "ColumnScaling":
        """For coordinates from `low` to `high`, which were read as offsets from `read_origin`."""
        counts_from_first = axes.per_fit(lambda axis: axis.holds_instants)
        is_far_from_zero = high - low < abs(low) / 16
        shifts = (is_far_from_zero | counts_from_first) & np.isfinite(low) & may_shift
        origin = read_origin + np.where(shifts, np.where(counts_from_first, np.floor(low), low), 0)
        shift = origin - read_origin
        return ColumnScaling(
            origin=origin,
            shift=shift,
            exponent=_exponent(np.maximum(abs(low - shift), abs(high - shift))),
            zero=np.where(counts_from_first, origin, 0),
            unit=axes.per_fit(lambda axis: axis.unit),
        )

    @property
    def read_origin(self) -> Floats:
        return self.origin - self.shift

    @property
    def working_shift(self) -> Floats:
        return np.ldexp(self.shift, -self.exponent)

    def apply(self, values: Floats, slices: GroupSlices) -> Floats:
        if self.shift[slices.groups].any():
            values = values - slices.per_row(self.shift)
        return _scaled(values, self.exponent, slices)

    def coordinates(self, working: Floats, groups: Ints) -> Floats:
        """Of working values in these groups."""
        return self.origin[groups] + np.ldexp(working, self.exponent[groups])


def _scaled(values: Floats, exponent: Ints, slices: GroupSlices) -> Floats:
    return np.ldexp(values, -slices.per_row(exponent)) if exponent[slices.groups].any() else values


class Scaling(NamedTuple):
    x: ColumnScaling
    y: ColumnScaling
    weight_exponent: Ints

    @staticmethod
    def around(moments: Moments, x_origin: Floats, y_origin: Floats, x_axes: FitAxes, may_shift: bool) -> "Scaling":
        y_axes = FitAxes([NUMBERS] * len(y_origin))  # y is never time, and a logarithm scales as a number does
        return Scaling(
            x=ColumnScaling.around(moments.x_min, moments.x_max, x_origin, x_axes, may_shift),
            y=ColumnScaling.around(moments.y_min, moments.y_max, y_origin, y_axes, may_shift),
            weight_exponent=_exponent(moments.weight_max),
        )

    @property
    def unit_variance(self) -> Floats:
        """In working units, that of a row of weight 1, if the weights are 1/variance."""
        return _power_of_two(-self.weight_exponent - 2 * self.y.exponent)

    @property
    def unit_slope(self) -> Floats:
        """A slope of 1, in working units."""
        return _power_of_two(self.x.exponent - self.y.exponent)

    def of_fits(self, index: Ints | Bools) -> "Scaling":
        return Scaling(pick(self.x, index), pick(self.y, index), self.weight_exponent[index])

    @property
    def changes_rows(self) -> bool:
        changes = self.x.shift, self.x.exponent, self.y.shift, self.y.exponent, self.weight_exponent
        return any(change.any() for change in changes)

    def apply(self, block: Block) -> Block:
        slices = block.slices
        weights = None if block.weights is None else _scaled(block.weights, self.weight_exponent, slices)
        if block.x_errors is not None:
            block = block._replace(x_errors=_scaled(block.x_errors, self.x.exponent, slices))
        return block._replace(x=self.x.apply(block.x, slices), y=self.y.apply(block.y, slices), weights=weights)

    def restore(self, working: Floats | float, x: int = 0, y: int = 0, root_weight: int = 0) -> Floats:
        """A quantity with these powers of x, y and √weight, in the data's units; NaN beyond float64."""
        exponent = x * self.x.exponent + y * self.y.exponent + root_weight * self.weight_exponent // 2
        value = np.ldexp(working / self.x.unit**x if x >= 0 else working * self.x.unit**-x, exponent)
        underflowed = (abs(value) < np.finfo(float).tiny) & (working != 0)
        return np.where(np.isfinite(value) & ~underflowed, value, np.nan)
