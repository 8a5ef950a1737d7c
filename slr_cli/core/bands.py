"""A line with its confidence bands, and the two questions that they answer: y at an x, and x for a y."""

from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Columns, Floats
from slr_cli.core.axes import Axis, OffsetValues
from slr_cli.core.distributions import t_critical
from slr_cli.core.line import FittedLine
from slr_cli.core.model import ModelOptions
from slr_cli.core.seasons import SEASONS

LOW, HIGH = -1, 1


class Answer(NamedTuple):
    value: Floats
    low: Floats  # for one new observation
    high: Floats
    mean_low: Floats  # for the line itself
    mean_high: Floats
    extrapolated: Floats

    def named(self, name: str) -> Columns:
        """Under their field names, such as predicted and predicted_low."""
        return {name if part == "value" else f"{name}_{part}": values for part, values in self._asdict().items()}


class _Growth(NamedTuple):
    """A step s further on, an observation's variance is 1 + linear·s + quadratic·s² times as large."""

    linear: Floats | float = 0.0
    quadratic: Floats | float = 0.0


NO_GROWTH = _Growth()


class Bands(NamedTuple):
    line: FittedLine
    x_axis: Axis
    model: ModelOptions
    t: Floats  # the critical value at the model's level

    @staticmethod
    def of(line: FittedLine, x_axis: Axis, model: ModelOptions) -> "Bands":
        return Bands(line, x_axis, model, t_critical(1 - model.level, line.df))

    def _noise(self, weights: Floats | None) -> Floats:
        """The spread of a new observation, leaving aside any weight that depends on x."""
        if self.model.weight_column is None:
            return self.line.noise
        if weights is None:
            return np.full_like(self.line.noise, np.nan)
        return np.where(weights > 0, self.line.noise / np.sqrt(weights), np.nan)

    def predict(self, at: OffsetValues, weights: Floats | None = None) -> Answer:
        """y at these values of x, for observations of these weights."""
        line, inverse = self.line, self.model.y_axis.inverse
        if self.model.season:
            line = line.in_season(SEASONS[self.model.season].of(at.rounded))
        at = self.x_axis.past_midnight(at, line.next_day_before)
        u, noise = line.u_of(self.x_axis.forward(at)), self._noise(weights)
        if power := self.model.weight_power:
            noise = np.where(at.rounded != 0, noise * np.sqrt(at.rounded**power), np.nan)
        y, se = line.y_at(u), line.se_at(u)
        margin, mean_margin = self.t * np.hypot(se, noise), self.t * se
        return Answer(
            value=inverse(y),
            low=inverse(y - margin),
            high=inverse(y + margin),
            mean_low=inverse(y - mean_margin),
            mean_high=inverse(y + mean_margin),
            extrapolated=line.is_outside(u),
        )

    def _crossing(self, u: Floats, side: int, noise: Floats | float, growth: _Growth = NO_GROWTH) -> Floats:
        """Fieller's limit: where a band crosses the level that the line reaches at u. NaN if it bounds no interval."""
        line, t, slope = self.line, self.t, abs(self.line.slope)
        lean, own = t * line.slope_se / slope, t * noise / slope
        reach = t * np.hypot(line.se_at(u), noise) / slope
        # In units of the reach, so that nothing large is squared: a·s² − 2b·s − 1 = 0.
        a = 1 - lean**2 - (own * np.sqrt(growth.quadratic)) ** 2
        b = np.where(reach > 0, lean**2 * (u - line.pivot) / reach + own / reach * own * growth.linear / 2, 0)
        root = np.sqrt(b * b + a)
        step = np.where(side * b > 0, (b + side * root) / a, side / (root - side * b))
        return np.where(a > 0, u + reach * step, np.nan)

    def _observation_limit(self, u: Floats, side: int, noise: Floats) -> Floats:
        """The limit for one observation, whose weight is that at the limit's own x."""
        line, power = self.line, self.model.weight_power
        if not power:
            return self._crossing(u, side, noise)
        if self.x_axis.is_linear:
            x = line.coordinate_of(u)
            growth = _Growth(linear=power / x, quadratic=(power - 1) / x**2)
            return self._crossing(u, side, noise * np.sqrt(x**power), growth)
        # The variance is exponential in log x, so the crossing is approached from the estimate by iteration.
        limit = u
        for _ in range(200):
            own = noise * np.exp(power * line.coordinate_of(limit) / 2)
            previous, crossing = limit, self._crossing(u, side, own)
            pull = np.maximum(-side * power / 2 * (self.t * own / line.slope) ** 2 / abs(crossing - u), 0)
            limit = limit + (crossing - limit) / (1 + np.nan_to_num(pull))
            unsettled = abs(limit - previous) > 1e-13 * (1 + abs(limit))
            if not unsettled.any():
                break
        return np.where(unsettled, np.nan, limit)

    def solve(self, target: OffsetValues, weights: Floats | None = None) -> Answer:
        """The x at which the line reaches these values of y, with Fieller's limits."""
        line, noise = self.line, self._noise(weights)
        u = (self.model.y_axis.forward(target).measured_from(line.y_origin) - line.height) / line.slope
        u = np.where(np.isfinite(u), u, np.nan)

        def as_x(u: Floats) -> Floats:
            values = self.x_axis.inverse(line.coordinate_of(u))
            return self.x_axis.as_reported(values, span=(line.x_max - line.x_min) * line.x_unit)

        return Answer(
            value=as_x(u),
            low=as_x(self._observation_limit(u, LOW, noise)),
            high=as_x(self._observation_limit(u, HIGH, noise)),
            mean_low=as_x(self._crossing(u, LOW, noise=0)),
            mean_high=as_x(self._crossing(u, HIGH, noise=0)),
            extrapolated=line.is_outside(u),
        )
