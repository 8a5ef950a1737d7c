"""What an estimator must say of itself, and what it gives back."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from slr_cli.arrays import Bools, Floats
from slr_cli.core.fit import Sample, ScaledFit, evaluate
from slr_cli.core.folds import without_fold
from slr_cli.core.line import FittedLine
from slr_cli.core.model import ModelOptions
from slr_cli.core.rows import Rows
from slr_cli.core.scaling import Scaling
from slr_cli.core.statistics import ErrorMetrics, Statistics
from slr_cli.fields import Fields


class Coefficients(NamedTuple):
    slope: Floats
    intercept: Floats


class Uncertainty(NamedTuple):
    """The line's standard error at x is hypot(pivot_se, slope_se · (x − pivot)), in working units.

    The pivot is where the line is best known. There its height and slope are uncorrelated.
    """

    df: Floats
    pivot: Floats | float = np.nan
    pivot_se: Floats | float = np.nan
    slope_se: Floats | float = np.nan
    noise: Floats | float = np.nan  # the standard deviation of a new observation of weight 1


class Obstacle(NamedTuple):
    """Why some fits cannot be made. The message may hold {x}, {y}, {rows}, {are} and {dropped}."""

    applies: Bools
    message: str


class Estimate(NamedTuple):
    fit: ScaledFit
    line: FittedLine
    statistics: Statistics  # the metrics, and the estimator's own fields
    obstacles: tuple[Obstacle, ...] = ()


def fitted_line(fit: ScaledFit, uncertainty: Uncertainty, scaling: Scaling) -> FittedLine:
    """The line in the data's own scale. An estimator whose intervals come from ranks then fills those in."""
    undefined, no_seasons = np.full_like(fit.n, np.nan), np.zeros((len(fit.n), 0))
    return FittedLine(
        x_origin=scaling.x.origin,
        y_origin=scaling.y.origin,
        x_zero=scaling.x.zero,
        x_unit=scaling.x.unit,
        height=scaling.restore(fit.line.intercept, y=1),
        slope=scaling.restore(fit.line.slope, x=-1, y=1),
        pivot=scaling.restore(uncertainty.pivot, x=1),
        pivot_se=scaling.restore(uncertainty.pivot_se, y=1),
        slope_se=scaling.restore(uncertainty.slope_se, x=-1, y=1),
        noise=scaling.restore(uncertainty.noise, y=1, root_weight=1),
        df=uncertainty.df,
        x_min=scaling.restore(fit.moments.x_min, x=1),
        x_max=scaling.restore(fit.moments.x_max, x=1),
        slope_low=undefined,
        slope_high=undefined,
        intercept_low=undefined,
        intercept_high=undefined,
        slope_p=undefined,
        next_day_before=undefined,
        season_offsets=no_seasons,
        season_pivots=no_seasons,
        season_pivot_ses=no_seasons,
    )


def fit_with_metrics(sample: Sample, least_squares: ScaledFit, found: Coefficients) -> tuple[ScaledFit, Statistics]:
    """Another line in the place of the least-squares one, with its metrics."""
    line = least_squares.line._replace(slope=found.slope, intercept=found.intercept)
    fit = evaluate(sample, line, least_squares.has_intercept)
    errors = ErrorMetrics.of(fit.moments, fit.sums.squares, fit.sums.absolute, fit.sums.weighted_squares)
    only_of_least_squares = dict.fromkeys(("adj_r_squared", "residual_se", "loo_rmse"), np.full_like(fit.n, np.nan))
    return fit, errors.restored(sample.scaling) | only_of_least_squares


class Estimator(ABC):
    """One way to fit a line. All its arrays have an entry per fit."""

    name: ClassVar[str]  # as --method takes it
    title: ClassVar[str]  # as a sentence names it
    help: ClassVar[str]
    accepts: ClassVar[frozenset[str]] = frozenset()  # of the flags that only some estimators take
    fields: ClassVar[Fields] = {}  # beyond those that every fit has
    has_standard_errors: ClassVar[bool] = False
    has_influence: ClassVar[bool] = False  # leverage and Cook's distance describe a row's part in this line
    takes_time: ClassVar[bool] = True  # as x
    compares_methods: ClassVar[bool] = False  # x and y measure one thing, so the question is whether y = x
    resists_outliers: ClassVar[bool] = False
    takes_errors_as_known: ClassVar[bool] = True  # rather than only their ratio

    def __init__(self, model: ModelOptions) -> None:
        self.model = model

    def misuse(self) -> str | None:
        """Why the model's options do not suit it, if they do not."""
        return None

    @abstractmethod
    def estimate(self, sample: Sample, least_squares: ScaledFit) -> Estimate:
        """The line with its intervals and metrics. The least-squares fit is at hand, since the warnings need it."""

    @abstractmethod
    def coefficients(self, rows: Rows, scaling: Scaling) -> Coefficients:
        """Only the line, in working units."""

    def coefficients_without_each_fold(self, rows: Rows, scaling: Scaling, fold_count: int) -> Coefficients:
        """Tables with a row for each fit and a column for each fold."""
        lines = [self.coefficients(without_fold(rows, fold), scaling) for fold in range(fold_count)]
        return Coefficients(
            slope=np.column_stack([line.slope for line in lines]),
            intercept=np.column_stack([line.intercept for line in lines]),
        )

    @property
    def se_type(self) -> str | None:
        """The kind of its standard errors, if it has any."""
        return None

    @property
    def has_classic_errors(self) -> bool:
        """Whether they rest on even, independent scatter of unknown size, as F tests do."""
        return self.se_type == "classic"

    @property
    def suppressed_warnings(self) -> frozenset[str]:
        """The codes of the warnings whose cause does this line no harm."""
        return frozenset({"outlier", "influential_row", "unequal_variance"} if self.resists_outliers else ())

    def phrases(self) -> list[str]:
        """How the fit differs from plain least squares, for a heading."""
        return [f"{self.title} line"]

    def remarks(self, n: float, df: float) -> list[str]:
        """Sentences to stand under one fit's coefficients."""
        return []

    def why_no_prediction_interval(self) -> str | None:
        """Why one new observation has no interval, if it has none."""
        if self.has_standard_errors:
            return f"A {self.title} line does not say how one observation scatters, so that has no interval."
        return f"A {self.title} line has no bands, so there are no intervals."
