"""A fitted line in the data's units, and the questions that it answers."""

from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Bools, Floats
from slr_cli.core.estimators.least_squares import ScaledFit
from slr_cli.core.estimators.standard_errors import Uncertainty
from slr_cli.core.scaling import Scaling
from slr_cli.request import ModelOptions


class FittedLine(NamedTuple):
    """y − y_origin = height + slope · (x − x_origin) / x_unit, after any logarithms.

    The pivot and the range of x are measured from x_origin too, so a large offset costs no digits.
    """

    x_origin: Floats
    y_origin: Floats
    x_unit: Floats  # microseconds per unit when x is dates; otherwise 1
    height: Floats
    slope: Floats
    pivot: Floats
    pivot_se: Floats
    slope_se: Floats
    noise: Floats  # the standard deviation of a new observation of weight 1
    df: Floats
    x_min: Floats
    x_max: Floats

    @staticmethod
    def of(fit: ScaledFit, uncertainty: Uncertainty, noise: Floats, scaling: Scaling) -> "FittedLine":
        return FittedLine(
            scaling.x.origin,
            scaling.y.origin,
            scaling.x.unit,
            scaling.restore(fit.line.intercept, y=1),
            scaling.restore(fit.line.slope, x=-1, y=1),
            scaling.restore(uncertainty.pivot, x=1),
            scaling.restore(uncertainty.pivot_se, y=1),
            scaling.restore(uncertainty.slope_se, x=-1, y=1),
            scaling.restore(noise, y=1, root_weight=1),
            uncertainty.df,
            scaling.restore(fit.moments.x_min, x=1),
            scaling.restore(fit.moments.x_max, x=1),
        )

    @property
    def is_dated(self) -> Bools:
        return self.x_unit > 1

    @property
    def reported_origin(self) -> Floats:
        """x_origin as results count x: dates are counted from it, numbers from 0."""
        return np.where(self.is_dated, 0, self.x_origin)

    @property
    def intercept(self) -> Floats:
        return self.y_at(-self.reported_origin)

    @property
    def intercept_se(self) -> Floats:
        return self.se_at(-self.reported_origin)

    def y_at(self, x: Floats) -> Floats:
        return self.y_origin + (self.height + self.slope * x)

    def se_at(self, x: Floats) -> Floats:
        return np.hypot(self.pivot_se, self.slope_se * (x - self.pivot))

    def own_x(self, at: "Values", log: bool) -> Floats:
        return at.measured_from(self.x_origin, log) / self.x_unit

    def true_x(self, x: Floats) -> Floats:
        return self.x_origin + x * self.x_unit

    def is_outside(self, x: Floats) -> Floats:
        """1 or 0, or NaN where there is no x or no line."""
        rounding = 1e-9 * (self.x_max - self.x_min)
        outside = (x < self.x_min - rounding) | (x > self.x_max + rounding)
        return np.where(np.isfinite(x + self.slope), outside, np.nan)


class Values(NamedTuple):
    """Numbers as origin + offset, which holds more digits than either alone."""

    origin: Floats | float
    offsets: Floats

    @property
    def rounded(self) -> Floats:
        return self.origin + self.offsets

    def measured_from(self, origin: Floats, log: bool) -> Floats:
        if log:
            return np.where(self.rounded > 0, np.log(self.rounded), np.nan) - origin
        return self.offsets + (self.origin - origin)


class Answer(NamedTuple):
    value: Floats
    low: Floats  # for one new observation
    high: Floats
    mean_low: Floats  # for the line itself
    mean_high: Floats
    extrapolated: Floats


def _unlog(values: list[Floats], log: bool) -> list[Floats]:
    if not log:
        return values
    return [np.where(power > 0, power, np.nan) for power in map(np.exp, values)]


def _noise(line: FittedLine, model: ModelOptions, weights: Floats | None) -> Floats:
    """The spread of a new observation, leaving aside any weight that depends on x."""
    if model.weight_column is None:
        return line.noise
    return line.noise * np.nan if weights is None else np.where(weights > 0, line.noise / np.sqrt(weights), np.nan)


def predict(line: FittedLine, model: ModelOptions, t: Floats, at: Values, weights: Floats | None = None) -> Answer:
    """y at x. `t` is the critical value for the level."""
    x = line.own_x(at, model.log_x)
    noise = _noise(line, model, weights)
    if model.weight_power:
        noise = np.where(at.rounded != 0, noise * np.sqrt(at.rounded**model.weight_power), np.nan)
    y, se = line.y_at(x), line.se_at(x)
    one, mean = t * np.hypot(se, noise), t * se
    return Answer._make([*_unlog([y, y - one, y + one, y - mean, y + mean], model.log_y), line.is_outside(x)])


def _fieller(line: FittedLine, t: Floats, x: Floats, noise: Floats, growth: tuple[Floats, Floats], side: int) -> Floats:
    """Where a band crosses the level that the line reaches at x; NaN if the crossings bound no interval.

    At x + s the band's variance is that of the line plus noise² · (1 + growth[0]·s + growth[1]·s²).
    """
    slope = abs(line.slope)
    lean, own = t * line.slope_se / slope, t * noise / slope
    reach = t * np.hypot(line.se_at(x), noise) / slope
    # In units of the reach, so that nothing large is squared: a·s² − 2b·s − 1 = 0.
    a = 1 - lean**2 - (own * np.sqrt(growth[1])) ** 2
    b = np.where(reach > 0, lean**2 * (x - line.pivot) / reach + own / reach * own * growth[0] / 2, 0)
    root = np.sqrt(b * b + a)
    step = np.where(side * b > 0, (b + side * root) / a, side / (root - side * b))
    return np.where(a > 0, x + reach * step, np.nan)


def _observation_limit(line: FittedLine, model: ModelOptions, t: Floats, x: Floats, noise: Floats, side: int) -> Floats:
    """Fieller's limit for one observation, whose weight is that at the limit's own x."""
    power, zero = model.weight_power, np.zeros_like(x)
    if not power:
        return _fieller(line, t, x, noise, (zero, zero), side)
    true_x = line.true_x(x)
    if not model.log_x:
        growth = power / true_x, (power - 1) / true_x**2
        return _fieller(line, t, x, noise * np.sqrt(true_x**power), growth, side)
    # The variance is exponential in log x, so the crossing is approached from the estimate by iteration.
    limit = x
    for _ in range(200):
        own = noise * np.exp(power * line.true_x(limit) / 2)
        previous, crossing = limit, _fieller(line, t, x, own, (zero, zero), side)
        pull = np.maximum(-side * power / 2 * (t * own / line.slope) ** 2 / abs(crossing - x), 0)
        limit = limit + (crossing - limit) / (1 + np.nan_to_num(pull))
        unsettled = abs(limit - previous) > 1e-13 * (1 + abs(limit))
        if not unsettled.any():
            break
    return np.where(unsettled, np.nan, limit)


def solve_for_x(
    line: FittedLine, model: ModelOptions, t: Floats, target: Values, weights: Floats | None = None
) -> Answer:
    """The x at which the line reaches y, with Fieller's limits."""
    x = (target.measured_from(line.y_origin, model.log_y) - line.height) / line.slope
    x = np.where(np.isfinite(x), x, np.nan)
    zero, noise = np.zeros_like(x), _noise(line, model, weights)
    one = [_observation_limit(line, model, t, x, noise, side) for side in (-1, 1)]
    mean = [_fieller(line, t, x, zero, (zero, zero), side) for side in (-1, 1)]
    return Answer._make([*_unlog([*map(line.true_x, [x, *one, *mean])], model.log_x), line.is_outside(x)])
