"""What the slope means, in one sentence and a natural unit. It claims no cause."""

import math

from slr_cli.instants import MICROSECONDS
from slr_cli.output.screen.layout import shortened
from slr_cli.result import FitRecord, Results
from slr_cli.wording import Unit

LONGEST_NAME = 26
LEAST_UNITS_SPANNED = 2


def _time_unit(fit: FitRecord, results: Results) -> str:
    """The one that was asked for, or else the longest of which the data span a few."""
    own = str(fit.x_axis.unit_name)
    span = (fit.values["x_max"] - fit.values["x_min"]) * MICROSECONDS[own]
    spanned = (name for name in ("year", "day", "hour", "minute") if span >= LEAST_UNITS_SPANNED * MICROSECONDS[name])
    return own if results.has_given_time_unit else next(spanned, "second")


def _step(fit: FitRecord, unit: Unit) -> float:
    """One unit of x as its cells show it, or a power of ten where that is out of scale with the data."""
    span = (fit.values["x_max"] - fit.values["x_min"]) * unit.factor
    is_too_small = span > 1000 and abs(fit.values["slope"]) < 0.01 * unit.factor
    return float(10.0 ** math.floor(math.log10(span / 2)) if span < 1 or is_too_small else 1) / unit.factor


def _change(fit: FitRecord, results: Results, rise: float) -> str:
    """The size of this rise in y's coordinate."""
    if fit.y_axis.is_linear:
        return results.y_unit.amount(abs(rise))
    return f"{Unit().amount(100 * abs(math.expm1(min(rise, 700))))}%"


def slope_in_words(fit: FitRecord, results: Results) -> str:
    values = fit.values
    slope, x, y = values["slope"], shortened(values["x"], LONGEST_NAME), shortened(values["y"], LONGEST_NAME)
    if not (slope and 0 < values["x_max"] - values["x_min"] < math.inf):
        return f"{y} does not change with {x}."
    doubt = ", which could be chance" if values["slope_low"] <= 0 <= values["slope_high"] else ""
    if fit.x_axis.is_time:
        unit = _time_unit(fit, results)
        change = _change(fit, results, slope * MICROSECONDS[unit] / MICROSECONDS[str(fit.x_axis.unit_name)])
        return f"{y} {'rises' if slope > 0 else 'falls'} by {change} {'an' if unit == 'hour' else 'a'} {unit}{doubt}."
    if fit.x_axis.is_linear:
        step = _step(fit, results.x_unit)
        lead = f"Each {results.x_unit.amount(step)} more in {x}"
    else:
        step, lead = (math.log(2), f"Doubling {x}") if fit.y_axis.is_linear else (math.log(1.01), f"1% more {x}")
    direction = ("more" if slope > 0 else "less") + (" in" if fit.y_axis.is_linear else "")
    return f"{lead} goes with {_change(fit, results, slope * step)} {direction} {y}{doubt}."
