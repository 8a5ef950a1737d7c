"""Numbers, names and the equation as people read them."""

import math
import re
from typing import Any

from slr_cli import instants
from slr_cli.request import DAY, ModelOptions

Record = dict[str, Any]
UNDEFINED = "n/a"
DIGITS = 6
# Control characters, and those that reverse the direction of text.
UNSAFE = r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def harmless(text: str) -> str:
    """Users' text with anything that a terminal would act on spelled out."""
    if text.isprintable():
        return text
    return re.sub(UNSAFE, lambda match: match[0].encode("unicode_escape").decode(), text)


def quoted(text: str, limit: int = 60) -> str:
    """A user's text as it stands in a message."""
    text = text.strip()
    return f"'{text if len(text) <= limit else text[: limit - 1] + '…'}'"


def plural(count: int, noun: str) -> str:
    """Such as "1 row" or "2,000 rows"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def number(value: float, digits: int = DIGITS) -> str:
    """With this many significant digits, trailing zeros included; whole digits are never rounded away."""
    if not math.isfinite(value):
        return UNDEFINED
    if value == 0:
        return "0"
    scientific = f"{value:.{digits - 1}e}"
    exponent = int(scientific.partition("e")[2])
    if not -5 < exponent < max(digits, 12):
        return scientific
    return f"{value:.{max(digits - 1 - exponent, 0)}f}"


def brief(value: float, digits: int = DIGITS) -> str:
    """The same without trailing zeros."""
    mantissa, e, exponent = number(value, digits).partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + e + exponent


def digits_to_show(size: float, detail: float, least: int = DIGITS) -> int:
    """Significant digits that a number of this size needs, to show two digits of a detail."""
    ratio = abs(size / detail) if detail else math.nan
    return min(max(least, math.ceil(math.log10(ratio)) + 2), 17) if 0 < ratio < math.inf else least


def count(value: float) -> str:
    return UNDEFINED if math.isnan(value) else f"{value:,.0f}" if value % 1 == 0 else f"{value:,.1f}"


def r_squared(value: float, is_exact: bool = False) -> str:
    if not math.isfinite(value) or abs(value) > 1e4:
        return number(value, 4)
    if is_exact:
        return "1"
    texts = (f"{value:.{decimals}f}" for decimals in range(4, 13))
    return next((text for text in texts if float(text) < 1), ">0.999999999999")


def p_value(value: float) -> str:
    if math.isnan(value):
        return UNDEFINED
    return "<1e-300" if value < 1e-300 else f"{value:.1e}" if value < 0.001 else f"{value:.3f}"


def percent(level: float) -> str:
    return f"{100 * level:.10g}%"


def x_value(value: float, is_dated: bool, digits: int = DIGITS) -> str:
    return instants.to_words(value) if is_dated and math.isfinite(value) else brief(value, digits)


def interval(low: float, high: float, is_dated: bool = False, least: int = DIGITS) -> str:
    if math.isnan(low) or math.isnan(high):
        return UNDEFINED
    if is_dated:
        # The time of day is noise beside a width of days.
        length = 10 if high - low > 4 * DAY else 16 if high - low > DAY / 24 else None
        return " to ".join(instants.to_datetime(end).isoformat(" ")[:length] for end in (low, high))
    digits = digits_to_show(low, high - low, least)
    return f"{number(low, digits)} to {number(high, digits)}"


def term(name: str, is_logged: bool) -> str:
    return f"ln({name})" if is_logged else name


def shortened(text: str, limit: int) -> str:
    from slr_cli.output.screen import layout

    return layout.shortened(text, limit)


def x_term(fit: Record, model: ModelOptions, limit: int = 200) -> str:
    if fit.get("x_unit"):
        return f"{fit['x_unit']}s since {instants.to_words(fit['x_origin'])}"
    return term(shortened(fit["x"], limit), model.log_x)


def equation_digits(fit: Record) -> int:
    """Enough to reproduce the fitted values when the two terms nearly cancel, as with x in years."""
    size = abs(fit["slope"]) * max(abs(fit["x_min"]), abs(fit["x_max"]))
    rise = max(abs(fit["slope"]) * (fit["x_max"] - fit["x_min"]), fit.get("rmse", 0))
    return digits_to_show(max(size, abs(fit["intercept"])), rise * 2e-4)


def equation(fit: Record, model: ModelOptions, limit: int = 200) -> str:
    digits, x = equation_digits(fit), x_term(fit, model, limit)
    x, y = f"({x})" if fit.get("x_unit") else x, term(shortened(fit["y"], limit), model.log_y)
    if not model.has_intercept:
        return f"{y} = {brief(fit['slope'], digits)} × {x}"
    sign = "-" if fit["slope"] < 0 else "+"
    return f"{y} = {brief(fit['intercept'], digits)} {sign} {brief(abs(fit['slope']), digits)} × {x}"


def curve(fit: Record, model: ModelOptions) -> str:
    """The equation of a fit to ln(y), solved for y."""
    digits = equation_digits(fit)
    slope, intercept = brief(fit["slope"], digits), fit["intercept"]
    factor = brief(math.exp(intercept), digits) if abs(intercept) < 700 else f"exp({brief(intercept, digits)})"
    return f"{fit['y']} = {factor} × " + (
        f"{fit['x']}^{slope}" if model.log_x else f"exp({slope} × {x_term(fit, model)})"
    )


def method(model: ModelOptions) -> list[str]:
    """How the fit differs from ordinary least squares."""
    errors = {"hc3": "HC3", "hac": "Newey–West", "ar1": "AR(1)"}
    phrases = [
        model.method != "ols" and "Theil–Sen line",
        not model.has_intercept and "through the origin",
        model.weights and f"weights {model.weights}",
        model.se_type in errors and f"{errors[model.se_type]} standard errors",
    ]
    return [phrase for phrase in phrases if isinstance(phrase, str)]
