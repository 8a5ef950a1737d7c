"""A fit's statistics in the data's own units, under their field names."""

import numpy as np

from slr_cli.arrays import Floats
from slr_cli.core.distributions import t_critical, t_tail
from slr_cli.core.estimators.least_squares import ScaledFit
from slr_cli.core.estimators.theil_sen import TheilSen
from slr_cli.core.line import FittedLine
from slr_cli.core.moments import Moments
from slr_cli.core.scaling import Scaling
from slr_cli.core.validation import ErrorMetrics

Statistics = dict[str, Floats]


def coefficients(line: FittedLine, has_intercept: bool, level: float) -> Statistics:
    estimate = np.array([line.slope, line.intercept])
    se = np.array([line.slope_se, line.intercept_se * (1 if has_intercept else np.nan)])
    t = np.where(se > 0, estimate / se, np.nan)
    margin = t_critical(1 - level, line.df) * se
    parts = {"": estimate, "_se": se, "_t": t, "_p": t_tail(t, line.df)}
    parts |= {"_low": estimate - margin, "_high": estimate + margin}
    return {name + suffix: both[at] for at, name in enumerate(("slope", "intercept")) for suffix, both in parts.items()}


def errors(prefix: str, found: ErrorMetrics, scaling: Scaling) -> Statistics:
    return {
        f"{prefix}mse": scaling.restore(found.mse, y=2),
        f"{prefix}rmse": scaling.restore(np.sqrt(found.mse), y=1),
        f"{prefix}mae": scaling.restore(found.mae, y=1),
        f"{prefix}r_squared": found.r_squared,
    }


def of_columns(moments: Moments, line: FittedLine, scaling: Scaling) -> Statistics:
    return {
        "n": moments.n,
        "r": moments.correlation,
        "x_mean": line.reported_origin + scaling.restore(moments.x_mean, x=1),
        "y_mean": line.y_origin + scaling.restore(moments.y_mean, y=1),
        "x_variance": scaling.restore(moments.x_variance, x=2),
        "y_variance": scaling.restore(moments.y_variance, y=2),
        "covariance": scaling.restore(moments.covariance, x=1, y=1),
        "x_min": line.reported_origin + line.x_min,
        "x_max": line.reported_origin + line.x_max,
    }


def of_least_squares(fit: ScaledFit, scaling: Scaling) -> Statistics:
    return errors("", ErrorMetrics(fit.n, fit.mse, fit.mae, fit.r_squared), scaling) | {
        "adj_r_squared": fit.adj_r_squared,
        "residual_se": scaling.restore(np.sqrt(fit.residual_variance), y=1, root_weight=1),
        "loo_rmse": scaling.restore(np.sqrt(fit.loo_mse), y=1),
    }


def of_theil_sen(fit: ScaledFit, found: TheilSen, scaling: Scaling) -> Statistics:
    r_squared = 1 - fit.ss_residual / fit.ss_total
    return errors("", ErrorMetrics(fit.n, fit.mse, fit.mae, r_squared), scaling) | {
        "slope_low": scaling.restore(found.low, x=-1, y=1),
        "slope_high": scaling.restore(found.high, x=-1, y=1),
    }


def min_max_scaled(fit: ScaledFit, whole: Moments) -> Statistics:
    """The same line when x and y each run from 0 to 1."""
    x_range, y_range = whole.x_max - whole.x_min, whole.y_max - whole.y_min
    return {
        "scaled_slope": fit.line.slope * x_range / y_range,
        "scaled_intercept": (fit.line.intercept + fit.line.slope * whole.x_min - whole.y_min) / y_range,
    }
