"""Round values along an axis, and their labels."""

import math

import numpy as np

from slr_cli import instants, wording
from slr_cli.core.axes import Axis
from slr_cli.instants import DAY, SECOND

CLOCK_STEPS = [SECOND * each for each in (1, 5, 15, 30, 60, 300, 900, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600)]
DAY_STEPS = [DAY * each for each in (1, 2, 7, 14)]
Ticks = dict[float, str]  # labels by position


def round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * each for each in (1, 2, 5, 10) if power * each >= least)


def _multiples(low: float, high: float, step: float) -> list[float]:
    return [step * each for each in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def number_label(value: float, step: float, largest: float) -> str:
    if not 1e-7 < max(abs(value), step) < 1e15:
        return wording.brief(value, wording.digits_to_show(value, step, 3))
    text = f"{value:,.{max(2 - math.floor(math.log10(step)), 0)}f}"
    text = text.rstrip("0").rstrip(".") if "." in text else text
    return "0" if text == "-0" else text.replace(",", "") if largest < 1e4 else text  # years have no comma


def _of_numbers(low: float, high: float, most: int) -> Ticks:
    step = round_step((high - low) / most)
    return {value: number_label(value, step, max(-low, high)) for value in _multiples(low, high, step)}


def of_logarithms(low: float, high: float, most: int) -> Ticks:
    first, last = (math.exp(min(max(each, -700), 700)) for each in (low, high))
    decades = math.log10(last) - math.log10(first)
    if decades < 1:
        return {math.log(value): text for value, text in _of_numbers(first, last, most).items()}
    powers = _multiples(math.log10(first) - 1, math.log10(last), math.ceil(decades / most))
    values = [factor * 10.0**power for power in powers for factor in ((1, 2, 5) if 3 * decades <= most else (1,))]
    return {math.log(value): number_label(value, value, last) for value in values if first <= value <= last}


def _of_dates(low: float, high: float, most: int) -> Ticks:
    least = (high - low) / most
    if least > DAY_STEPS[-1]:
        months = least / instants.MICROSECONDS["month"]
        step = next((each for each in (1, 2, 3, 6) if each >= months), 12 * round_step(max(months / 12, 1)))
        first, last = instants.months_since_1970(np.array([low, high])) + 12 * 1970
        values = instants.month_starts(np.array(_multiples(first, last, step)) - 12 * 1970).tolist()
        shown = slice(len("2000" if step >= 12 else "2000-01"))
    else:
        step = round_step(least) if least < SECOND else next(each for each in CLOCK_STEPS + DAY_STEPS if each >= least)
        values = _multiples(low, high, step)
        shown = (
            slice(10)
            if step >= DAY
            else slice(5, 16)
            if high - low > DAY
            else slice(11, 16 if step >= 60 * SECOND else None)
        )
    return {value / DAY: instants.to_datetime(value).isoformat(" ")[shown] for value in values if low <= value <= high}


def ticks_of(axis: Axis, low: float, high: float, most: int) -> Ticks:
    """Between two positions on a chart."""
    if axis.scale == "date":
        return _of_dates(max(low * DAY, instants.FIRST), min(high * DAY, instants.LAST), most)
    return of_logarithms(low, high, most) if axis.scale == "log" else _of_numbers(low, high, most)
