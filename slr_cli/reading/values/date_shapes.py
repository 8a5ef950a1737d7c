"""The formats under which the shape of a cell could be a date."""

import re
from functools import lru_cache
from typing import NamedTuple

MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
WORDS = dict.fromkeys(MONTHS, "%B") | {name[:3]: "%b" for name in MONTHS} | {"sept": "%b"}
WORDS |= dict.fromkeys(WEEKDAYS, "%A") | {name[:3]: "%a" for name in WEEKDAYS}

# Keyed by the parts of the date: N has one or two digits, Y four, and M is a month's name.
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
}
TIME = (
    r"(?P<gap>T|,? +|_)00?:00(?P<seconds>:00(?P<fraction>[.,]0+)?)?(?P<half> ?[AaPp][Mm])?"
    r"(?P<zone> ?(?:Z|UTC|GMT|[+-]00(?::?00)?))?$"
)


class DateFormat(NamedTuple):
    family: str  # what all the cells of a column must share: the order of the date, and whether it has a zone
    date: str  # for strptime
    gap: str
    time: str
    gap_span: tuple[int, int]  # in the shape

    @property
    def strptime(self) -> str:
        return self.date + self.gap + self.time


def _time_format(time: re.Match[str]) -> str:
    clock = ("%I:%M" if time["half"] else "%H:%M") + (":%S" if time["seconds"] else "")
    fraction = time["fraction"][0] + "%f" if time["fraction"] else ""
    half = (time["half"] or "")[:-2] + "%p" if time["half"] else ""
    zone = re.sub(r"[Z+-].*", "%z", time["zone"] or "")
    return clock + fraction + half + zone


@lru_cache(maxsize=1024)
def date_formats(shape: str) -> tuple[DateFormat, ...]:
    time = re.search(TIME, shape)
    date = shape[: time.start()] if time else shape
    parts, template = "", ""
    for token in re.findall(r"0+|[^\W\d_]+|.", date):
        if token in ("0", "00", "0000"):
            parts, template = parts + ("Y" if token == "0000" else "N"), template + "%{}"
        elif directive := WORDS.get(token.lower()):
            parts, template = parts + "M" * (directive in ("%b", "%B")), template + directive
        elif token in "-/., ":
            template += token
        else:
            return ()
    separators = set(template.replace("%{}", ""))
    if "M" not in parts and (len(separators) != 1 or not separators < set("-/." if len(parts) == 3 else "-/ ")):
        return ()
    orders = ORDERS.get(parts, []) if " " not in separators or "M" in parts else []
    zone = "%z" if time and time["zone"] else ""
    dates = [template.format(*order) for order in orders if order != "ymd" or separators == {"-"}]
    clock = (time["gap"], _time_format(time), time.span("gap")) if time else ("", "", (len(shape), len(shape)))
    return tuple(DateFormat(date.replace("%B", "%b") + zone, date, *clock) for date in dates)
