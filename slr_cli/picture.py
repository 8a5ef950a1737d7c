"""What a chart shows. Points are at their positions on each axis: after any logarithm, and dates in days."""

from typing import NamedTuple

from slr_cli.arrays import Floats
from slr_cli.core.axes import Axis

GRID = 400, 250  # cells across and up, when there are too many rows to draw one by one


class Cloud(NamedTuple):
    """Points to draw. With many rows, each stands for `counts` rows in one cell of a fine grid."""

    x: Floats
    y: Floats
    counts: Floats | None = None


class Series(NamedTuple):
    title: str
    points: Cloud
    test_points: Cloud


class Curve(NamedTuple):
    x: Floats
    y: Floats
    low: Floats
    high: Floats
    mean_low: Floats
    mean_high: Floats


class FlaggedPoint(NamedTuple):
    place: str
    x: float
    y: float


class ResidualPanels(NamedTuple):
    residuals: Cloud
    quantiles: Cloud  # of the normal distribution, against those of the residuals


class Picture(NamedTuple):
    x_axis: Axis
    y_axis: Axis
    series: list[Series]  # one for each curve, or one for them all
    curves: list[Curve]
    flagged: list[FlaggedPoint]
    panels: ResidualPanels | None
