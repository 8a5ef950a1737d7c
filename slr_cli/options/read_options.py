"""The options that say how a file is read. All three commands take them."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from slr_cli.errors import UsageError
from slr_cli.options.declaration import Options, choice, option, switch

NO_DATES, EPOCH = "none", "epoch"  # as --date-format
HIDDEN = "hidden"  # as --exclude
LAST_LINE = 10**15
DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


class LineRange(NamedTuple):
    first: int
    last: int


def _delimiter(flag: str, value: Any) -> str:
    delimiter = DELIMITER_NAMES.get(str(value), str(value))
    if not re.fullmatch(r"[\x01-\t\x1f !#-/:-@\[-`{-~]", delimiter):
        raise UsageError(f"{flag} takes one sign, such as ';', or 'tab' or 'space'")
    return delimiter


def _encoding(flag: str, value: Any) -> str:
    try:
        "".encode(codecs.lookup(str(value)).name)
    except (LookupError, ValueError) as error:
        raise UsageError(f"{flag} {value} is unknown; try utf-8, latin-1, cp1251 or shift-jis") from error
    return str(value)


def _date_format(flag: str, value: Any) -> str:
    if value not in (NO_DATES, EPOCH) and "%" not in str(value):
        raise UsageError(f"{flag} takes strptime codes, as in '%d/%m/%Y', or 'epoch' or 'none'")
    return str(value)


def _line_range(text: str) -> LineRange:
    found = re.fullmatch(r"\s*([0-9]{1,15})\s*(?:(-)\s*([0-9]{1,15})?\s*)?", text)
    lines = found and LineRange(int(found[1]), int(found[3] or (LAST_LINE if found[2] else found[1])))
    if not lines or not 0 < lines.first <= lines.last:
        raise UsageError(
            f"--exclude takes lines and ranges, as in 18,43,2-10,50-, or 'hidden'; '{text}' is none of them"
        )
    return lines


def _lines(flag: str, value: Any) -> str:
    for part in str(value).split(","):
        if part.strip().lower() != HIDDEN:
            _line_range(part)
    return str(value)


@dataclass(kw_only=True, eq=False, repr=False)
class ReadOptions(Options):
    sheet: str | None = option(
        "Reading", "NAME", "Sheet to read. Default: the first that has the columns.", completes="sheet"
    )
    delimiter: str | None = option("Reading", "C", "Field separator: a character, 'tab' or 'space'.", _delimiter)
    decimal: str | None = choice("Reading", (".", ","), "Decimal mark: '.' or ','.", "C")
    encoding: str | None = option("Reading", "NAME", "Text encoding, if not UTF-8, UTF-16 or Windows-1252.", _encoding)
    date_format: str | None = option(
        "Reading",
        "FMT",
        "Format of dates in x, as in '%d/%m/%Y'; 'epoch' for time since 1970; 'none' reads 20240301 as a number.",
        _date_format,
    )
    na: Sequence[str] = option(
        "Reading", "TEXT", "Another mark for a missing value; 'none' keeps -999 as a number.", is_repeatable=True
    )
    skip_invalid: bool = switch("Reading", "Drop rows with unreadable cells instead of stopping.")
    exclude: Sequence[str | int] = option(
        "Reading",
        "LINES",
        "Read as if these lines were absent: 18,43,2-10,50-, or a workbook's 'hidden' rows.",
        _lines,
        is_repeatable=True,
    )
    transpose: bool = switch("Reading", "Turn a sheet or small table whose series run across its rows.")
    keep_total: bool = switch("Reading", "Fit rows that look like totals or means too.")

    @cached_property
    def _exclusions(self) -> list[str]:
        return [part.strip().lower() for text in self.exclude for part in str(text).split(",")]

    @cached_property
    def excluded_lines(self) -> list[LineRange]:
        return [_line_range(part) for part in self._exclusions if part != HIDDEN]

    @property
    def excludes_hidden(self) -> bool:
        return HIDDEN in self._exclusions

    @property
    def keeps_nines(self) -> bool:
        """Whether numbers such as -999 are to be fitted, though they look like marks of missing values."""
        return "none" in map(str.lower, self.na)
