"""How an option is declared, and how its value is read, whether it came as text or from Python."""

import dataclasses
import math
import operator
import os
from collections.abc import Callable, Collection, Container, Iterable, Iterator
from typing import Any, Literal, NamedTuple

from slr_cli.errors import UsageError
from slr_cli.paths import STDOUT, extension, from_home

Reader = Callable[[str, Any], Any]  # from a flag's name and a given value, the value to use


class Flag(NamedTuple):
    group: str  # its heading in the help
    metavar: str | None  # None for a switch
    help: str
    read: Reader
    is_repeatable: bool = False
    choices: Collection[str] = ()
    completes: Literal["column", "sheet", "path"] | None = None
    short: str | None = None


def flag_name(keyword: str) -> str:
    return "--" + keyword.replace("_", "-")


def as_text(flag: str, value: Any) -> str:
    return os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)


def as_given(flag: str, value: Any) -> Any:
    return value


def one_or_many(value: Any) -> tuple[Any, ...]:
    if getattr(value, "ndim", None) == 0:
        return (value[()],)  # a NumPy array of no dimensions claims to be iterable
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else (value,)


def option(group: str, metavar: str | None, help: str, read: Reader = as_text, **details: Any) -> Any:
    """A field of an options class. Its default means that the flag was not given."""
    flag = Flag(group, metavar, help, read, **details)
    default = () if flag.is_repeatable else None if metavar else False
    return dataclasses.field(default=default, metadata={"flag": flag})


def switch(group: str, help: str) -> Any:
    def read(flag: str, value: Any) -> bool:
        if value not in (True, False):
            raise UsageError(f"{flag} is on or off, so it takes True or False, not {value!r}")
        return bool(value)

    return option(group, None, help, read)


def choice(group: str, choices: Collection[str], help: str, metavar: str | None = None) -> Any:
    def read(flag: str, value: Any) -> str:
        if str(value).lower() not in choices:
            raise UsageError(f"{flag} takes {' or '.join(map(repr, choices))}, not '{value}'")
        return str(value).lower()

    return option(group, metavar or "|".join(choices), help, read, choices=choices)


def fraction(group: str, help: str) -> Any:
    def read(flag: str, value: Any) -> float:
        try:
            number = float(value)
        except (TypeError, ValueError):
            number = math.nan
        if not 0 < number < 1:
            raise UsageError(f"{flag} must lie between 0 and 1, as 0.95 does; {value} does not")
        return number

    return option(group, "F", help, read)


def whole_number(group: str, metavar: str, help: str, least: int, most: int = 2**32 - 1) -> Any:
    def read(flag: str, value: Any) -> int:
        try:
            number = int(value) if isinstance(value, str) else operator.index(value)
        except (TypeError, ValueError):
            number = least - 1
        if not least <= number <= most:
            raise UsageError(f"{flag} takes a whole number from {least} to {most}, not '{value}'")
        return number

    return option(group, metavar, help, read)


def output_file(metavar: str, help: str, extensions: Collection[str] | None = None, **details: Any) -> Any:
    """A path to write to. It may be standard output if the metavar shows a -."""

    def read(flag: str, value: Any) -> str:
        path = from_home(as_text(flag, value))
        if path == STDOUT and STDOUT not in metavar:
            raise UsageError(f"{flag} needs a file's name, not -")
        if path != STDOUT and extensions and extension(path) not in extensions:
            listed = ", ".join(f".{name}" for name in extensions if name)
            raise UsageError(f"{flag} tells the format by the file's extension, which must be one of {listed}")
        return path

    return option("Output", metavar, help, read, completes="path", **details)


class Options:
    """Base of the dataclasses of options. Making one reads each value and checks that they go together."""

    @classmethod
    def flags(cls) -> Iterator[tuple[str, Flag]]:
        """Each keyword with its flag."""
        fields = dataclasses.fields(cls)  # type: ignore[arg-type]
        return ((field.name, field.metadata["flag"]) for field in fields if field.metadata)

    @classmethod
    def check_keywords(cls, keywords: Iterable[str]) -> None:
        """A misspelt keyword is refused as a misspelt flag is."""
        known = [keyword for keyword, _ in cls.flags()]
        if keyword := min(set(keywords).difference(known), default=None):
            from difflib import get_close_matches

            hint = "".join(f"; did you mean {near}?" for near in get_close_matches(keyword, known, 1))
            raise UsageError(f"there is no option {keyword}{hint}")

    def __post_init__(self) -> None:
        self.given: set[str] = set()  # the names of the flags
        for keyword, flag in self.flags():
            name, value = flag_name(keyword), getattr(self, keyword)
            if (
                flag.completes == "column"
                and bool(getattr(value, "shape", ()))
                and not all(isinstance(each, str) for each in value)
            ):
                raise UsageError(f"{name} takes a column's name, not its values; put them in the DataFrame")
            if flag.is_repeatable:
                value = () if value is None else tuple(flag.read(name, each) for each in one_or_many(value))
                is_given = bool(value)
            elif isinstance(value, list | tuple | set):
                raise UsageError(f"{name} is given more than once; keep one")
            else:
                value = None if value is None else flag.read(name, value)
                is_given = value is not None and value is not False
            setattr(self, keyword, value)
            if is_given:
                self.given.add(name)
        self.check()

    def as_arguments(self, keywords: Container[str] | None = None) -> list[str]:
        """The flags that were given, or those of them with these keywords, as on a command line."""
        arguments: list[str] = []
        for keyword, flag in self.flags():
            if (name := flag_name(keyword)) in self.given and (keywords is None or keyword in keywords):
                for value in getattr(self, keyword) if flag.is_repeatable else [getattr(self, keyword)]:
                    arguments += [name, str(value)] if flag.metavar else [name]
        return arguments

    def check(self) -> None:
        """Raises a UsageError if the options have no meaning together."""
