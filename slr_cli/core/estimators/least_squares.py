"""The least-squares line and its metrics. `moments.py` takes the sums, and `residuals.py` the errors.

mean of x  = Σx / n                          slope     = covariance / variance
variance   = Σ(x − mean x)² / (n − 1)        intercept = mean y − slope · mean x
covariance = Σ(x − mean x)(y − mean y) / (n − 1)
"""

from operator import attrgetter

import numpy as np

from slr_cli import wording
from slr_cli.core.estimators.base import Coefficients, Estimate, Estimator, fitted_line
from slr_cli.core.estimators.standard_errors import STANDARD_ERRORS, Level
from slr_cli.core.fit import FULL_LEVERAGE, Sample, ScaledFit, evaluate
from slr_cli.core.folds import moments_without_each_fold
from slr_cli.core.moments import Moments, moments_by, moments_of
from slr_cli.core.residuals import ScaledLine, SeasonTerms
from slr_cli.core.rows import Rows
from slr_cli.core.scaling import Scaling
from slr_cli.core.statistics import ErrorMetrics, Statistics


def solve(moments: Moments, has_intercept: bool) -> ScaledLine:
    """The line, from the moments alone."""
    sums = moments.centred(has_intercept)
    x_mean, y_mean = sums.x_mean, sums.y_mean
    variance, covariance = sums.sxx, sums.sxy  # not divided by n − 1, which would cancel
    slope = covariance / variance
    intercept = y_mean - slope * x_mean
    center_leverage = 1 / sums.weight if has_intercept else np.zeros_like(slope)
    return ScaledLine(slope, intercept, center=x_mean, sxx=sums.sxx, center_leverage=center_leverage)


def solve_by_season(sample: Sample) -> ScaledLine:
    """One slope, from the sums about each season's own means, and a level for each season."""
    whole, seasons = sample.moments, moments_by(sample.rows, attrgetter("seasons"), sample.season_count)
    sxx, has_rows = seasons.sxx.sum(axis=1), seasons.n > 0
    slope = seasons.sxy.sum(axis=1) / sxx
    levels = np.where(has_rows, seasons.y_mean - slope[:, np.newaxis] * seasons.x_mean, np.nan)
    intercept = np.nansum(levels, axis=1) / has_rows.sum(axis=1)
    terms = SeasonTerms(
        offsets=levels - intercept[:, np.newaxis],
        centers=np.where(has_rows, seasons.x_mean, np.nan),
        center_leverages=np.where(has_rows, 1 / seasons.weight, np.nan),
        ss_between=(seasons.weight * (seasons.y_mean - whole.y_mean[:, np.newaxis]) ** 2).sum(axis=1),
    )
    return ScaledLine(slope, intercept, center=whole.x_mean, sxx=sxx, center_leverage=1 / whole.weight, seasons=terms)


def metrics(fit: ScaledFit, scaling: Scaling) -> Statistics:
    """How well the line fits, in the data's own scale."""
    mse = fit.sums.squares / fit.n
    mae = fit.sums.absolute / fit.n
    r_squared = fit.ss_model / (fit.ss_model + fit.ss_residual)
    adj_r_squared = 1 - fit.residual_variance / (fit.ss_total / (fit.n - 1 if fit.has_intercept else fit.n))
    # The error on each row when the line is fitted without it.
    loo_mse = np.where(fit.sums.max_leverage < FULL_LEVERAGE, fit.sums.left_out_squares / fit.n, np.nan)
    return ErrorMetrics(mse, mae, r_squared).restored(scaling) | {
        "adj_r_squared": adj_r_squared,
        "residual_se": scaling.restore(np.sqrt(fit.residual_variance), y=1, root_weight=1),
        "loo_rmse": scaling.restore(np.sqrt(loo_mse), y=1),
    }


def fit_least_squares(sample: Sample, has_intercept: bool) -> ScaledFit:
    """The line to its last digit, with its residuals summed."""
    if sample.season_count:
        return evaluate(sample, solve_by_season(sample), has_intercept)
    fit = evaluate(sample, solve(sample.moments, has_intercept), has_intercept)
    line, sums = fit.line, fit.sums
    # Fitting the residuals in turn wins back the digits that the intercept loses when its two terms cancel.
    tilt, lift = sums.residuals_by_dx / line.sxx, sums.residuals * line.center_leverage
    intercept = line.intercept + lift - tilt * line.center
    return fit._replace(line=line._replace(slope=line.slope + tilt, intercept=intercept))


class LeastSquares(Estimator):
    name = "ols"
    title = "least squares"
    help = "least squares (the default)"
    accepts = frozenset(
        {
            "--weights",
            "--no-intercept",
            "--se",
            "--diagnose",
            "--explain",
            "--season",
            "--y-error",
            "--calibration",
            "--replicates",
        }
    )
    has_standard_errors = has_influence = True

    def estimate(self, sample: Sample, least_squares: ScaledFit) -> Estimate:
        uncertainty_of = STANDARD_ERRORS[self.model.se_type].compute(sample, least_squares)
        line = fitted_line(least_squares, uncertainty_of(Level.of_line(least_squares.line)), sample.scaling)
        if seasons := least_squares.line.seasons:
            found = [uncertainty_of(Level.of_season(seasons, season)) for season in range(sample.season_count)]
            line = line._replace(
                season_offsets=sample.scaling.restore(seasons.offsets.T, y=1).T,
                season_pivots=sample.scaling.restore(np.array([each.pivot for each in found]), x=1).T,
                season_pivot_ses=sample.scaling.restore(np.array([each.pivot_se for each in found]), y=1).T,
            )
        return Estimate(least_squares, line, metrics(least_squares, sample.scaling))

    def coefficients(self, rows: Rows, scaling: Scaling) -> Coefficients:
        line = solve(moments_of(rows), self.model.has_intercept)
        return Coefficients(line.slope, line.intercept)

    def coefficients_without_each_fold(self, rows: Rows, scaling: Scaling, fold_count: int) -> Coefficients:
        """Moments merge, so one pass serves all the folds."""
        line = solve(moments_without_each_fold(rows, fold_count), self.model.has_intercept)
        return Coefficients(line.slope, line.intercept)

    @property
    def se_type(self) -> str:
        return self.model.se_type

    @property
    def suppressed_warnings(self) -> frozenset[str]:
        return STANDARD_ERRORS[self.model.se_type].suppressed_warnings

    def phrases(self) -> list[str]:
        model, phrases = self.model, []
        if not model.has_intercept:
            phrases.append("through the origin")
        if model.weights:
            phrases.append(f"weights {model.weights}")
        if model.y_error:
            phrases.append(f"known errors {model.y_error}")
        if model.season:
            phrases.append(f"a level for each {model.season}")
        if title := STANDARD_ERRORS[model.se_type].title:
            phrases.append(f"{title} standard errors")
        return phrases

    def remarks(self, n: float, df: float) -> list[str]:
        if not STANDARD_ERRORS[self.model.se_type].shrinks_df or (df > 0 and df % 1 == 0):
            return []
        verdict = "too few for an interval" if df < 1 else f"from {wording.count(n)} rows"
        return [f"Serial correlation leaves {wording.count(max(df, 0))} degrees of freedom, {verdict}."]

    def why_no_prediction_interval(self) -> str | None:
        if not STANDARD_ERRORS[self.model.se_type].gives_noise:
            return f"--se {self.model.se_type} does not say how one observation scatters, so it has no interval."
        if self.model.other_columns:
            return (
                f"One observation has no interval, since its {'error' if self.model.y_error else 'weight'} is unknown."
            )
        return None
