"""What a chart shows. Points are at their positions on each axis: after any logarithm, and dates in days."""

from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Bools, Floats
from slr_cli.core.axes import Axis

GRID = 400, 250  # cells across and up, when there are too many rows to draw one by one


class Cloud(NamedTuple):
    """Points to draw. With many rows, each stands for `counts` rows in one cell of a fine grid."""

    x: Floats
    y: Floats
    counts: Floats | None = None
    x_errors: Floats | None = None  # known standard deviations
    y_errors: Floats | None = None


class Series(NamedTuple):
    title: str
    points: Cloud
    test_points: Cloud
    slope: float | None  # None if it stands for several fits


class Curve(NamedTuple):
    x: Floats
    y: Floats
    low: Floats
    high: Floats
    mean_low: Floats
    mean_high: Floats
    is_within_data: Bools

    def part(self, is_within_data: bool) -> "Curve":
        """With NaN for the rest. The parts share their ends."""
        is_shown = self.is_within_data
        if not is_within_data:
            is_shown = np.convolve(~is_shown, [1, 1, 1], "same") > 0
        return self._replace(
            **{
                name: np.where(is_shown, getattr(self, name), np.nan)
                for name in ("y", "low", "high", "mean_low", "mean_high")
            }
        )


class Mark(NamedTuple):
    """The answer to a question, with its interval: along x for a solution, and along y for a prediction."""

    x: float
    y: float
    low: float
    high: float
    is_solution: bool
    label: str
    curve: int
    is_for_line: bool  # its interval, rather than for an observation

    @property
    def is_open(self) -> bool:
        """Whether it is only the lower limit of a solution."""
        return bool(np.isnan(self.high) and not np.isnan(self.low))


class FlaggedPoint(NamedTuple):
    place: str
    x: float
    y: float


class ResidualPanels(NamedTuple):
    residuals: Cloud
    quantiles: Cloud  # of the normal distribution, against those of the residuals


class Picture(NamedTuple):
    title: str | None  # the user's own
    x_axis: Axis
    y_axis: Axis
    series: list[Series]  # one for each curve, or one for them all
    curves: list[Curve]
    flagged: list[FlaggedPoint]
    marks: list[Mark]
    panels: ResidualPanels | None
    deviations: list[Cloud]  # of a calibration's standards in percent, for each series
    shows_identity: bool  # the line y = x
