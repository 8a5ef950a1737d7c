"""A fitted line in the data's own scale: all that is needed of a fit to answer questions."""

from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats, Ints
from slr_cli.core.axes import OffsetValues


class FittedLine(NamedTuple):
    """y − y_origin = height + slope · u, where u = (x − x_origin) / x_unit, and x and y are coordinates.

    The pivot and the range of x are in u too, so a large offset costs no digits.
    """

    x_origin: Floats
    y_origin: Floats
    x_zero: Floats  # where results count x from: the first date, or 0
    x_unit: Floats
    height: Floats
    slope: Floats
    pivot: Floats
    pivot_se: Floats
    slope_se: Floats
    noise: Floats  # the standard deviation of a new observation of weight 1
    df: Floats
    x_min: Floats
    x_max: Floats
    # Intervals and a test that follow from no standard error, as those from ranks do; else NaN.
    slope_low: Floats
    slope_high: Floats
    intercept_low: Floats
    intercept_high: Floats
    slope_p: Floats
    next_day_before: Floats  # if x is times of day that pass midnight, those below this are of the next day
    # A column for each season, if there are any: what it adds to the height, and its own pivot.
    season_offsets: Floats
    season_pivots: Floats
    season_pivot_ses: Floats

    def in_season(self, seasons: Ints) -> "FittedLine":
        """The plain line that holds in each of these seasons. The last index is the fit."""
        cells = np.arange(len(self.slope)), seasons
        return self._replace(
            height=self.height + self.season_offsets[cells],
            pivot=self.season_pivots[cells],
            pivot_se=self.season_pivot_ses[cells],
        )

    @property
    def reported_origin(self) -> Floats:
        """u = 0, as results count x."""
        return (self.x_origin - self.x_zero) / self.x_unit

    @property
    def intercept(self) -> Floats:
        return self.y_at(-self.reported_origin)

    @property
    def intercept_se(self) -> Floats:
        return self.se_at(-self.reported_origin)

    def y_at(self, u: Floats) -> Floats:
        return self.y_origin + (self.height + self.slope * u)

    def se_at(self, u: Floats) -> Floats:
        return np.hypot(self.pivot_se, self.slope_se * (u - self.pivot))

    def u_of(self, coordinates: OffsetValues) -> Floats:
        return coordinates.measured_from(self.x_origin) / self.x_unit

    def coordinate_of(self, u: Floats) -> Floats:
        return self.x_origin + u * self.x_unit

    def is_outside(self, u: Floats) -> Floats:
        """1 beyond the fitted range and 0 within it, or NaN where there is no x or no line."""
        rounding = 1e-9 * (self.x_max - self.x_min)
        outside = (u < self.x_min - rounding) | (u > self.x_max + rounding)
        return np.where(np.isfinite(u + self.slope), outside, np.nan)
