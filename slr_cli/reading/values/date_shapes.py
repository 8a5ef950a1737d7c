"""The ways in which the shape of a cell could be a date or a time, and where the digits of each part then lie.

Parts have the letters of `strptime`. Besides those, q is a quarter, D a count of days, and z and Z are the hours and
minutes of an offset from UTC.
"""

import re
from functools import lru_cache
from typing import NamedTuple

MONTHS = "january february march april may june july august september october november december"
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
MONTH_NUMBERS = {word: number for number, name in enumerate(MONTHS.split(), 1) for word in (name, name[:3])}
MONTH_NUMBERS["sept"] = 9
WORDS = {word: "%B" if len(word) > 4 or word in ("june", "july") else "%b" for word in MONTH_NUMBERS}
WORDS |= dict.fromkeys(WEEKDAYS.split(), "%A") | {name[:3]: "%a" for name in WEEKDAYS.split()}

# Hours ahead of UTC. CST and IST are left out, since each names several zones.
ZONES: dict[str, float] = {"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2}
ZONES |= {"EEST": 3, "MSK": 3, "WAT": 1, "SAST": 2, "EAT": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AWST": 8}
ZONES |= {"ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "HST": -10, "AKST": -9}
ZONES |= {"AKDT": -8, "PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CDT": -5, "EST": -5, "EDT": -4}

# Keyed by the parts of the date: N has one or two digits, Y four, M is a month's name and Q a quarter.
ORDERS = {
    "YNN": ["Ymd"],
    "NNY": ["dmY", "mdY"],
    "NNN": ["dmy", "mdy", "ymd"],
    "YN": ["Ym"],
    "NY": ["mY"],
    "NMY": ["dY"],
    "MNY": ["dY"],
    "YMN": ["Yd"],
    "NMN": ["dy"],
    "MNN": ["dy"],
    "MY": ["Y"],
    "YM": ["Y"],
    "MN": ["y"],
    "YQ": ["Yq"],
    "QY": ["qY"],
}
FRACTION = r"(?:[.,](?P<f>0+))?"
HALF = r"(?:\s?(?P<half>[AaPp][Mm]))?"
ZONE = r"(?: ?(?P<zone>(?:UTC|GMT)?(?P<zone_sign>[+-])(?P<z>00?)(?::?(?P<Z>00))?|[A-Z]{1,4}))?"
# The year may follow the time, as `date` prints it.
TIME_OF_DAY = rf"(?:T|,? +|_)(?P<H>00?):(?P<M>00)(?::(?P<S>00){FRACTION})?{HALF}{ZONE}(?=(?: 0000)?$)"
WITHOUT_DASHES = rf"(?P<Y>0000)(?P<m>00)(?P<d>00)T(?P<H>00)(?P<M>00)(?:(?P<S>00){FRACTION})?{ZONE}"
PERIOD_END = r"(?<=^0000-00-00)/0000-00-00$"  # of a week, as pandas prints it
ELAPSED = rf"(?P<minus>-)?(?:(?P<D>0{{1,6}}) days?,? \+?)?(?P<H>0{{1,7}}):(?P<M>00)(?::(?P<S>00))?{FRACTION}{HALF}"

ISO_DURATION = rf"(?P<minus>-)?PT(?P<H>0{{1,7}})H(?P<M>00?)M(?P<S>00?){FRACTION}S"  # as an .ods holds a long time


class Digits(NamedTuple):
    part: str
    start: int  # in bytes
    stop: int


class DateFormat(NamedTuple):
    """One reading of a shape."""

    digits: tuple[Digits, ...]
    family: str = ""  # what all the cells of a column must share: the order of the date, and whether it has a zone
    strptime: str = ""  # for advice
    month: int = 1  # if it is not in digits
    half: str = ""  # am or pm
    zone_hours: float = 0  # of a zone that is named
    sign: int = 1  # of an offset from UTC, or of an elapsed time

    def has(self, part: str) -> bool:
        return any(each.part == part for each in self.digits)


def _digits(shape: str, part: str, start: int, stop: int) -> Digits:
    return Digits(part, len(shape[:start].encode()), len(shape[:stop].encode()))


def _matched_parts(found: re.Match[str]) -> DateFormat:
    groups = {name: text for name, text in found.groupdict().items() if text}
    return DateFormat(
        digits=tuple(_digits(found.string, part, *found.span(part)) for part in groups if len(part) == 1),
        half=groups.get("half", "").lower(),
        zone_hours=ZONES.get(groups.get("zone", ""), 0),
        sign=-1 if "minus" in groups or groups.get("zone_sign") == "-" else 1,
    )


def _is_zone_known(time: re.Match[str] | None) -> bool:
    return not time or not time["zone"] or time["zone"] in ZONES or bool(time["z"])


def _time_for_strptime(time: re.Match[str]) -> str:
    codes = {"H": "%I" if time["half"] else "%H", "M": "%M", "S": "%S", "f": "%f", "half": "%p"}
    codes["zone"] = "%z" if time["z"] else time["zone"]
    text = time[0]
    for name in reversed([name for name in codes if time[name]]):
        text = text[: time.start(name) - time.start()] + codes[name] + text[time.end(name) - time.start() :]
    return text


@lru_cache(maxsize=1024)
def any_zone_formats(shape: str) -> tuple[DateFormat, ...]:
    """As `date_formats`, but whether or not the zone's name is known."""
    if basic := re.fullmatch(WITHOUT_DASHES, shape):
        return (_matched_parts(basic)._replace(family="%Y%m%dT%z" if basic["zone"] else "%Y%m%dT"),)
    time = re.search(TIME_OF_DAY, shape)
    skipped = time or re.search(PERIOD_END, shape)
    found = _matched_parts(time) if time else DateFormat(())
    parts, template, spans = "", "", []
    # "|" stands in the template where the time was.
    date = shape[: skipped.start()] + "|" * len(skipped[0]) + shape[skipped.end() :] if skipped else shape
    for match in re.finditer(r"0+|Q0(?!0)|[^\W\d_]+|\|+| +|.", date) if "|" not in shape else ():
        token = match[0]
        if token in ("0", "00", "0000", "Q0"):
            parts += {"0000": "Y", "Q0": "Q"}.get(token, "N")
            template += "Q%{}" if token == "Q0" else "%{}"
            spans.append((match.end() - token.count("0"), match.end()))
        elif token.lower() in MONTH_NUMBERS:
            parts, template = parts + "M", template + WORDS[token.lower()]
            found = found._replace(month=MONTH_NUMBERS[token.lower()])
        elif token.lower() in WORDS or token[0] in "-/., |":
            template += WORDS.get(token.lower(), token[0])
        else:
            return ()
    separators = set(template.replace("%{}", "").replace("|", ""))
    is_all_digits = not set(parts) & set("MQ")
    if is_all_digits and (len(separators) != 1 or not separators < set("-/." if len(parts) == 3 else "-/")):
        return ()
    zone = "%z" if time and time["zone"] else ""
    return tuple(
        found._replace(
            digits=found.digits + tuple(_digits(shape, part, *span) for part, span in zip(order, spans, strict=True)),
            family=template.format(*order).replace("|", "").replace("%B", "%b") + zone,
            strptime=template.format(*order).replace("|", _time_for_strptime(time) if time else ""),
        )
        for order in ORDERS.get(parts, [])
        if order != "ymd" or separators == {"-"}
    )


def unknown_zone(shape: str) -> str | None:
    """The name of the zone, if that is all that keeps the shape from being a date."""
    time = re.search(TIME_OF_DAY, shape) or re.fullmatch(WITHOUT_DASHES, shape)
    return time["zone"] if time and not _is_zone_known(time) and any_zone_formats(shape) else None


@lru_cache(maxsize=1024)
def date_formats(shape: str) -> tuple[DateFormat, ...]:
    return () if unknown_zone(shape) else any_zone_formats(shape)


@lru_cache(maxsize=1024)
def time_format(shape: str) -> DateFormat | None:
    """The reading of a time of day or an elapsed time, with hours first."""
    found = re.fullmatch(ELAPSED if ":" in shape else ISO_DURATION, shape) if ":" in shape or "PT" in shape else None
    return _matched_parts(found) if found else None
