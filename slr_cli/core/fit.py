"""A line beside the rows that it was fitted to, in working units."""

from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Bools, Floats, Ints
from slr_cli.core.axes import FitAxes
from slr_cli.core.moments import Moments, moments_of
from slr_cli.core.ordering import TableKeeper, in_x_order
from slr_cli.core.residuals import ResidualSums, ScaledLine, residual_sums
from slr_cli.core.rows import Rows
from slr_cli.core.scaling import Scaling

FULL_LEVERAGE = 1 - 1e-10  # nearer to 1 than this, 1 − leverage is mostly rounding

EXCERPT_ROWS = 20_000
MOST_ROWS_AT_HAND = 200_000


class Sample(NamedTuple):
    """The rows that an estimator is given, for all the fits at once."""

    rows: Rows
    moments: Moments
    scaling: Scaling
    x_axes: FitAxes
    keep_table: TableKeeper  # where a sort can put what does not fit in memory
    season_count: int = 0  # in a cycle, if each is to have a level of its own

    @property
    def is_time(self) -> Bools:
        return self.x_axes.per_fit(lambda axis: axis.is_time)

    def x_values(self, working: Floats, fits: Ints) -> Floats:
        """As the user reads them: numbers, or instants."""
        coordinates = self.scaling.x.coordinates(working, fits)
        return self.x_axes.per_fit(lambda axis: axis.inverse(coordinates), fits)

    def rows_of(self, wanted: Bools) -> Rows:
        """Those of some fits. If they are few they are kept at hand, since other checks will ask for them too."""
        if self.moments.n[wanted].sum() <= MOST_ROWS_AT_HAND:
            self.rows.keep_at_hand(wanted)
        return self.rows.of_groups(wanted)

    def excerpt(self, wanted: Bools) -> Rows:
        """Enough of these fits' rows to tell a pattern that matters."""
        shares = np.where(wanted, np.minimum(EXCERPT_ROWS / self.moments.n, 1), 0)
        if (shares[wanted] == 1).all():
            return self.rows_of(wanted)
        rows = self.rows.thinned(shares)
        return rows if np.nansum(shares * self.moments.n) > MOST_ROWS_AT_HAND else rows.gathered()

    def with_rows(self, rows: Rows) -> "Sample":
        return self._replace(rows=rows, moments=moments_of(rows))


class ScaledFit(NamedTuple):
    """Any line, with its residuals summed."""

    moments: Moments
    line: ScaledLine
    sums: ResidualSums
    has_intercept: bool
    is_exact: Bools

    @property
    def n(self) -> Floats:
        return self.moments.n

    @property
    def parameter_count(self) -> Floats:
        return (
            1 + self.line.seasons.counts if self.line.seasons else np.full_like(self.n, 2 if self.has_intercept else 1)
        )

    @property
    def df(self) -> Floats:
        return self.n - self.parameter_count

    @property
    def ss_residual(self) -> Floats:
        return self.sums.weighted_squares

    @property
    def ss_model(self) -> Floats:
        return self.line.slope**2 * self.line.sxx + (self.line.seasons.ss_between if self.line.seasons else 0)

    @property
    def ss_total(self) -> Floats:
        return self.moments.centred(self.has_intercept).syy

    @property
    def residual_variance(self) -> Floats:
        return np.where(self.df > 0, self.ss_residual / self.df, np.nan)


def sorted_by_x(sample: Sample, fit: ScaledFit, wanted: Bools, keeps_ties: bool) -> Rows:
    """The sample's rows, with those of the wanted fits in order of x."""
    if not (wanted & (fit.sums.min_step < 0)).any():
        return sample.rows
    return in_x_order(sample.rows, int(fit.n.sum()), wanted, sample.keep_table, keeps_ties)


def _is_rounding(mse: Floats, sample: Sample, slope: Floats) -> Bools:
    """Whether the residuals are no more than the rounding of the data to float64."""
    moments, scaling = sample.moments, sample.scaling
    x_size = np.maximum(abs(moments.x_min), abs(moments.x_max)) + abs(scaling.x.working_shift)
    y_size = np.maximum(abs(moments.y_min), abs(moments.y_max)) + abs(scaling.y.working_shift)
    rounding = np.finfo(float).eps * (y_size + abs(slope) * x_size)
    rise = abs(slope) * (moments.x_max - moments.x_min)
    limit: Floats = np.minimum(rounding, 1e-9 * rise)
    return mse <= limit**2


def evaluate(sample: Sample, line: ScaledLine, has_intercept: bool) -> ScaledFit:
    """Sums the line's residuals, in one pass over the rows."""
    sums = residual_sums(sample.rows, line, sample.moments)
    is_exact = _is_rounding(sums.squares / sample.moments.n, sample, line.slope)
    sums = sums._replace(
        weighted_squares=np.where(is_exact, 0, sums.weighted_squares),
        squares=np.where(is_exact, 0, sums.squares),
        absolute=np.where(is_exact, 0, sums.absolute),
        left_out_squares=np.where(is_exact, 0, sums.left_out_squares),
    )
    return ScaledFit(sample.moments, line, sums, has_intercept, is_exact)
