"""What the spelling of a cell says: a number in some style, a date, a time, a missing value, or other text.

Cells are classed by their shape, which is the cell with each digit turned to 0. A column of millions has only
a few dozen shapes, so each is read once, here, and the answer is applied to whole arrays.
"""

import re
from collections import Counter
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from slr_cli import arrow
from slr_cli.arrays import Ints
from slr_cli.arrow import Strings
from slr_cli.reading.values.date_shapes import WORDS, date_formats, time_format

TO_SHAPE = bytes.maketrans(b"123456789", b"000000000")
LONGEST_VALUE = 400  # float64 written out in full fits

MISSING_WORDS = {"na", "n/a", "n.a.", "nan", "-nan", "null", "none", "nat", "<na>", "\\n", "not available"}
MISSING_WORDS |= {"#n/a", "#na", "#nv", "#n/d", "#getting_data", "err:000"}
CURRENCY = r"[A-Z]{0,3}[$€£¥￥₹₩₽₺₪₫฿₱₴¢]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|CZK|BRL|kr\.?|zł|Kč|Rs\.?"
GROUP_MARKS = "'’ \u00a0\u202f\u2009"
MINUS = "-−–"
DASHES = re.escape(MINUS)

# These are compiled on first use, which most files come to for few of them.
PLAIN = r"-?0+(?:\.0+)?"
# The groups are atomic, since possessive quantifiers on groups are broken in Python 3.11.2.
NUMBER = (
    rf"(?P<before>(?>(?:[\s()+{DASHES}]|{CURRENCY})*))(?P<digits>[.,]?0(?>(?:[0.,]|[{GROUP_MARKS}](?=0))*))"
    r"(?P<exponent>[eE][+-]?0+|[dD][+-]0+)?(?P<after>[^0]*(?:\s[^0\s]*(?:m|ft|in|\^)0[^0]*)?)"
)
LONE_CURRENCY = rf"(?<![A-Za-z])(?:{CURRENCY})(?![A-Za-z])"
UNIT = r"|[%‰\"″′]|(?:[^\W\d_]|[°²³])(?:[^\W\d_]|[°²³/·.]){0,11}|/[^\W\d_]{1,8}"
MISSING_SIGNS = rf"[.:*…—{DASHES}]+|#[^\W\d_]+(?:/0)?[!?]"
ACCOUNTING_ZERO = rf"(?:{CURRENCY})\s*[{DASHES}]+|[{DASHES}]+\s*(?:{CURRENCY})"


class Kind(IntEnum):
    EMPTY = 0
    MISSING = 1
    TEXT = 2
    INFINITY = 3
    NUMBER = 4
    DATE = 5
    TIME = 6


class Spelling(NamedTuple):
    kind: Kind
    shape: str = ""
    marks: str = ""  # the decimal marks under which a number reads: ".", "," or both
    two_way: str = ""  # a separator that may be the decimal mark or a thousands mark, as in 1,000
    start: int = 0  # the digits lie from here to `stop`
    stop: int = 0
    sign: int = 1
    unit: str = ""
    currency: str = ""

    @property
    def proof(self) -> str:
        """The decimal mark that this number proves, if any."""
        return self.marks if len(self.marks) == 1 else ""


def other_mark(mark: str) -> str:
    return "," if mark == "." else "."


def _digits(mark: str) -> str:
    """A pattern for the digits of a number with this decimal mark."""
    group = re.escape(other_mark(mark))
    whole = rf"0+|0{{1,3}}([{group}{GROUP_MARKS}])000(?:\1(?:000))*|0{{1,2}}(?:{group}00)+{group}000"
    return rf"(?:{whole})(?:[{mark}]0+|\.(?<=[{mark}]))?|[{mark}]0+"


def _number(shape: str) -> Spelling | None:
    if not (parts := re.fullmatch(NUMBER, shape)):
        return None
    marks = "".join(mark for mark in ".," if re.fullmatch(_digits(mark), parts["digits"]))
    around = f"{parts['before']} {parts['after']}"
    currencies = re.findall(LONE_CURRENCY, around)
    around = re.sub(LONE_CURRENCY, "", around)
    signs = "".join(re.findall(f"[()+{DASHES}]", around))
    unit = re.sub(r"\^?0", "ⁿ", around.strip(f"()+{MINUS}{GROUP_MARKS}\t\r\n"))  # a shape hides the 2 of m2
    is_signed_once = signs in ("", *MINUS) or (signs in ("+", "()") and signs[0] in parts["before"])
    # The dash of "10-Jan" or "5-day" is no minus, and a month is no unit.
    if re.search(rf"[{DASHES}]\s*[^\W\d]", re.sub(LONE_CURRENCY, "", parts["after"])) or unit.lower() in WORDS:
        return None
    if not marks or not is_signed_once or len(currencies) > 1 or not re.fullmatch(UNIT, unit):
        return None
    two_way = parts["digits"].strip("0") if len(marks) == 2 else ""
    if two_way not in (".", ","):
        two_way = ""
    elif parts["exponent"]:
        marks, two_way = two_way, ""
    sign = 1 if signs in ("", "+") else -1
    start, stop = parts.start("digits"), parts.start("after")
    return Spelling(Kind.NUMBER, shape, marks, two_way, start, stop, sign, unit, "".join(currencies))


@lru_cache(maxsize=4096)
def spelling_of(shape_bytes: bytes) -> Spelling:
    shape = shape_bytes.decode(errors="replace")
    word = shape.strip()
    if re.fullmatch(PLAIN, shape):
        whole, point, decimals = shape.lstrip("-").partition(".")
        two_way = "." if len(whole) <= 3 and len(decimals) == 3 else ""
        marks, negative = "." if point and not two_way else ".,", shape[0] == "-"
        return Spelling(Kind.NUMBER, shape, marks, two_way, negative, len(shape), -1 if negative else 1)
    if not word:
        return Spelling(Kind.EMPTY)
    if word.casefold() in MISSING_WORDS:
        return Spelling(Kind.MISSING)
    if word.casefold().lstrip("+" + MINUS) in ("inf", "infinity", "∞"):
        return Spelling(Kind.INFINITY)
    if (word[0].isalpha() and word[-1].isalpha() and "0" not in word) or len(shape) > LONGEST_VALUE:
        return Spelling(Kind.TEXT)
    if re.fullmatch(MISSING_SIGNS, word):
        return Spelling(Kind.MISSING)
    if "0" not in word and re.fullmatch(ACCOUNTING_ZERO, word):
        return Spelling(Kind.NUMBER, shape, ".,", sign=0)
    if date_formats(word):
        return Spelling(Kind.DATE, word)
    if time_format(word):
        return Spelling(Kind.TIME, word)
    # Quotes are left around a cell when a space comes before them. An apostrophe, or ="…", keeps a cell text.
    unquoted = re.sub(r'^(\s*)"(.*)"(\s*)$', r"\1 \2 \3", re.sub(r"^'|^=(?=\".*\"$)", " ", shape))
    number = _number(unquoted)
    return number._replace(shape=shape) if number else Spelling(Kind.TEXT)


def shape_of(cell: str) -> bytes:
    return cell.encode(errors="replace").translate(TO_SHAPE)


def kind_of(cell: str) -> Kind:
    return spelling_of(shape_of(cell)).kind


def is_value(cell: str) -> bool:
    return kind_of(cell) >= Kind.NUMBER


class Shapes(NamedTuple):
    codes: Ints  # for each cell, its index among the spellings
    spellings: list[Spelling]

    def counts(self) -> list[tuple[Spelling, int]]:
        """Each spelling that occurs and how often, in order of first appearance."""
        return [(self.spellings[code], count) for code, count in Counter(self.codes.tolist()).items()]


def shapes_of(cells: Strings) -> Shapes:
    offsets, data = arrow.unpack_strings(cells)
    codes, shapes = arrow.distinct(arrow.translated(cells, TO_SHAPE))
    spellings = [spelling_of(shape) for shape in arrow.to_bytes(shapes)]
    if any(spelling.two_way for spelling in spellings):
        # 0,125 has the shape of 1,125, but no number starts with a group of 0 thousands.
        firsts = np.array([len(s.shape[: s.start].encode()) if s.two_way else -1 for s in spellings])[codes]
        starts_with_zero = (firsts >= 0) & (data[offsets[:-1] + firsts] == ord("0"))
        codes = np.where(starts_with_zero, codes + len(spellings), codes)
        spellings += [s._replace(marks=s.two_way, two_way="") if s.two_way else s for s in spellings]
    return Shapes(codes, spellings)
