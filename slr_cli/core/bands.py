"""A line with its confidence bands, and the two questions that they answer: y at an x, and x for a y."""

from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Columns, Floats, finite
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
    se: Floats  # of those observations and the line together
    mean_below: Floats  # of a solution with no upper limit: where the line's band crosses below the data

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
    replicates: int = 1  # a new observation is the mean of this many readings

    @staticmethod
    def of(line: FittedLine, x_axis: Axis, model: ModelOptions, replicates: int = 1) -> "Bands":
        return Bands(line, x_axis, model, t_critical(1 - model.level, model.interval_df(line.df)), replicates)

    def _noise(self, weights: Floats | None) -> Floats:
        """The spread of a new observation, leaving aside any weight that depends on x."""
        noise: Floats = self.line.noise * (self.model.constant_error("y_error") or 1) / np.sqrt(self.replicates)
        if not self.model.other_columns:
            return noise
        return (
            np.full_like(noise, np.nan) if weights is None else np.where(weights > 0, noise / np.sqrt(weights), np.nan)
        )

    def _noise_at(self, x: Floats, noise: Floats) -> Floats:
        power = self.model.weight_power
        return np.where(x != 0, noise * np.sqrt(x**power), np.nan) if power else noise

    def predict(self, at: OffsetValues, weights: Floats | None = None, zones: Floats | float = 0.0) -> Answer:
        """y at these values of x, for observations of these weights, whose clocks are so far ahead of UTC."""
        line, inverse = self.line, self.model.y_axis.inverse
        if self.model.season:
            line = line.in_season(SEASONS[self.model.season].of(at.rounded + zones))
        at = self.x_axis.past_midnight(at, line.next_day_before)
        u, noise = line.u_of(self.x_axis.forward(at)), self._noise_at(at.rounded, self._noise(weights))
        y, mean_se = line.y_at(u), line.se_at(u)
        se = np.hypot(mean_se, noise)
        margin, mean_margin = self.t * se, self.t * mean_se
        return Answer(
            value=inverse(y),
            low=inverse(y - margin),
            high=inverse(y + margin),
            mean_low=inverse(y - mean_margin),
            mean_high=inverse(y + mean_margin),
            extrapolated=line.is_outside(u),
            se=se,
            mean_below=np.broadcast_to(np.nan, y.shape),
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

    def _outer_crossings(self, height: Floats, noise: Floats | float, power: int) -> tuple[Floats, Floats]:
        """Where a band that widens faster than the line moves meets a height that it misses all over the data."""
        line, t = self.line, self.t
        is_open = abs(line.slope) <= t * line.slope_se
        if not is_open.any() or (power and not self.x_axis.is_linear):
            return np.array(np.nan), np.array(np.nan)
        # With v = u − pivot, and over the gap at the pivot: a·v² + 2b·v + c = 0, where the noise² grows as xᵏ.
        gap, x = line.height + line.slope * line.pivot - height, line.coordinate_of(line.pivot)
        own, tilt = (t * noise / gap) ** 2, line.slope / gap
        a = tilt**2 - (t * line.slope_se / gap) ** 2 - own * max(power - 1, 0)
        b = tilt - own * power * x ** max(power - 1, 0) / 2
        c = 1 - (t * line.pivot_se / gap) ** 2 - own * x**power
        far = -(b + np.copysign(np.sqrt(b * b - a * c), b))
        below, above = line.pivot + np.minimum(far / a, c / far), line.pivot + np.maximum(far / a, c / far)
        misses_data = is_open & (below < line.x_min) & (above > line.x_max)
        return np.where(misses_data, below, np.nan), np.where(misses_data, above, np.nan)

    def solve(self, target: OffsetValues, weights: Floats | None = None) -> Answer:
        """The x at which the line reaches these values of y, with Fieller's limits."""
        line, noise = self.line, self._noise(weights)
        height = self.model.y_axis.forward(target).measured_from(line.y_origin)
        u = finite((height - line.height) / line.slope)

        def as_x(u: Floats) -> Floats:
            values = self.x_axis.inverse(line.coordinate_of(u))
            return self.x_axis.as_reported(values, span=(line.x_max - line.x_min) * line.x_unit)

        _, above = self._outer_crossings(height, noise, self.model.weight_power)
        mean_below, mean_above = self._outer_crossings(height, noise=0, power=0)
        x = as_x(u)
        return Answer(
            value=x,
            low=as_x(np.fmax(self._observation_limit(u, LOW, noise), above)),
            high=as_x(self._observation_limit(u, HIGH, noise)),
            mean_low=as_x(np.fmax(self._crossing(u, LOW, noise=0), mean_above)),
            mean_high=as_x(self._crossing(u, HIGH, noise=0)),
            extrapolated=line.is_outside(u),
            se=self.x_axis.spread_at(x, np.hypot(line.se_at(u), self._noise_at(x, noise)) / abs(line.slope)),
            mean_below=as_x(np.broadcast_to(mean_below, u.shape)),
        )
