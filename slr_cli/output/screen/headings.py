"""The equation and the account of the rows, as the screens and the charts give them."""

import math

import numpy as np

from slr_cli.result import FitRecord, Results
from slr_cli.wording import brief, count


def equation(fit: FitRecord, has_intercept: bool, x_name: str, y_name: str) -> str:
    x, y = fit.x_term(x_name), fit.y_term(y_name)
    slope, intercept, digits = fit.values["slope"], fit.values["intercept"], fit.equation_digits
    if not has_intercept:
        return f"{y} = {brief(slope, digits)} × {x}"
    return f"{y} = {brief(intercept, digits)} {'-' if slope < 0 else '+'} {brief(abs(slope), digits)} × {x}"


def solved_for_y(fit: FitRecord) -> str:
    """The equation of a fit to ln(y), as a curve in y."""
    digits, intercept = fit.equation_digits, fit.values["intercept"]
    slope = brief(fit.values["slope"], digits)
    factor = brief(math.exp(intercept), digits) if abs(intercept) < 700 else f"exp({brief(intercept, digits)})"
    growth = f"{fit.values['x']}^{slope}" if fit.x_axis.scale == "log" else f"exp({slope} × {fit.x_term()})"
    return f"{fit.values['y']} = {factor} × {growth}"


def left_out(results: Results) -> list[str]:
    """How many rows were dropped, and how many excluded."""
    if not results.has_metrics:
        return []
    dropped = f"{count(total) if (total := np.nansum(results.columns['n_dropped'])) else 'none'} dropped"
    return [dropped, f"{results.excluded_count:,} excluded"] if results.excluded_count else [dropped]
