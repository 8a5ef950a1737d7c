"""Numbers and names as people read them."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

MOST_NAMES_LISTED = 12
UNDEFINED = "n/a"
DIGITS = 6
# Control characters, those that reverse the direction of text, and those that XML cannot hold.
UNSAFE = r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"


class Unit(NamedTuple):
    """What a column's values are counted in, as far as its file says."""

    currency: str = ""
    suffix: str = ""
    factor: float = 1  # from a value to what its cell shows, as 100 for percent

    def amount(self, value: float, digits: int = 3) -> str:
        rounded = float(f"{value * self.factor:.{digits}g}")
        text = f"{rounded:,.0f}" if 1000 <= rounded < 1e12 else brief(rounded, digits)
        if self.factor != 1:
            return f"{text} {'percentage' if self.suffix == '%' else self.suffix} point{'' if text == '1' else 's'}"
        return f"{self.currency}{text}{self.suffix}" if self.currency else f"{text} {self.suffix}".strip()

    def label(self, name: str) -> str:
        """The column beside a chart's axis."""
        unit = "as a fraction" if self.factor != 1 else self.currency + self.suffix
        return f"{name} ({unit})" if unit and f"({unit})" not in name else name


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


def p_is(value: float) -> str:
    """Such as "p = 0.021"."""
    text = p_value(value)
    return f"p < {text[1:]}" if text.startswith("<") else f"p = {text}"


def percent(level: float) -> str:
    return f"{100 * level:.10g}%"


def interval(low: float, high: float, least_digits: int = DIGITS) -> str:
    if math.isnan(low) or math.isnan(high):
        return UNDEFINED
    digits = digits_to_show(low, high - low, least_digits)
    return f"{number(low, digits)} to {number(high, digits)}"


def listing(names: Sequence[str]) -> str:
    """The first few names, quoted, and how many more there are."""
    more = f" and {len(names) - MOST_NAMES_LISTED:,} more" if len(names) > MOST_NAMES_LISTED else ""
    return ", ".join(map(quoted, names[:MOST_NAMES_LISTED])) + more


def line_spans(lines: Sequence[int], separator: str = ", ") -> str:
    """Such as "4, 7-9"."""
    spans: list[tuple[int, int]] = []
    for line in lines:
        if spans and line == spans[-1][1] + 1:
            spans[-1] = spans[-1][0], line
        else:
            spans.append((line, line))
    return separator.join(f"{first}-{last}" if last > first else str(first) for first, last in spans)


def lines_in_words(word: str, lines: Sequence[int], count: int) -> str:
    """The first few of `count` lines, as in "lines 4, 7-9, …"."""
    noun = f"{word}s" if count > 1 else word
    return f"{noun} {line_spans(lines)}, …" if count > len(lines) else f"{noun} {line_spans(lines)}"
