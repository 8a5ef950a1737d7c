"""The statistics that every estimator's line has, in the data's own scale and under their field names."""

from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats
from slr_cli.core.distributions import t_critical, t_tail
from slr_cli.core.line import FittedLine
from slr_cli.core.model import ModelOptions
from slr_cli.core.moments import Moments
from slr_cli.core.scaling import Scaling

Statistics = dict[str, Floats]


class ErrorMetrics(NamedTuple):
    """How far some rows lie from a line, in working units."""

    mse: Floats
    mae: Floats
    r_squared: Floats

    @staticmethod
    def of(moments: Moments, squares: Floats, absolute: Floats, weighted_squares: Floats) -> "ErrorMetrics":
        """From the rows' Σe², Σ|e| and Σwe². R² is about their own mean."""
        r_squared = np.where(moments.syy > 0, 1 - weighted_squares / moments.syy, np.nan)
        return ErrorMetrics(mse=squares / moments.n, mae=absolute / moments.n, r_squared=r_squared)

    def restored(self, scaling: Scaling, prefix: str = "") -> Statistics:
        return {
            f"{prefix}mse": scaling.restore(self.mse, y=2),
            f"{prefix}rmse": scaling.restore(np.sqrt(self.mse), y=1),
            f"{prefix}mae": scaling.restore(self.mae, y=1),
            f"{prefix}r_squared": self.r_squared,
        }


def of_line(line: FittedLine, model: ModelOptions) -> Statistics:
    """The coefficients with their tests and intervals, and the range of x: all that a saved model can tell."""
    df = model.interval_df(line.df)
    critical = t_critical(1 - model.level, df)

    def coefficient(
        name: str, estimate: Floats, se: Floats, own_low: Floats, own_high: Floats, own_p: Floats | float = np.nan
    ) -> Statistics:
        t = np.where(se > 0, estimate / se, np.nan)
        return {
            name: estimate,
            f"{name}_se": se,
            f"{name}_t": t,
            f"{name}_p": np.where(np.isnan(se), own_p, t_tail(t, df)),
            f"{name}_low": np.where(np.isnan(se), own_low, estimate - critical * se),
            f"{name}_high": np.where(np.isnan(se), own_high, estimate + critical * se),
        }

    intercept_se = line.intercept_se if model.has_intercept else np.full_like(line.df, np.nan)
    return {
        "df": line.df,
        **coefficient("slope", line.slope, line.slope_se, line.slope_low, line.slope_high, line.slope_p),
        **coefficient("intercept", line.intercept, intercept_se, line.intercept_low, line.intercept_high),
        "x_min": line.reported_origin + line.x_min,
        "x_max": line.reported_origin + line.x_max,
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
    }
