"""Matches what the user typed, a selector, to the columns of a table.

$2 is a position and `2` a name. A bare whole number is a position if it can be one, and anything else is a name.
"""

import re
import unicodedata
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from slr_cli.conditions import condition_in
from slr_cli.errors import InputError
from slr_cli.wording import listing, quoted

if TYPE_CHECKING:
    from slr_cli.reading.table.arithmetic import Node

LEAST_LIKENESS = 0.6  # of a name, to be offered for a misspelt one


@lru_cache(maxsize=4096)
def loose(name: str) -> str:
    """The name without case, spaces, underscores, Unicode form, or a comment's mark."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return "".join(folded.split()).translate(dict.fromkeys(map(ord, '_"\ufeff\u200b'))).lstrip("#")


def tidy(name: str) -> str:
    """A header cell as a column's name."""
    name = " ".join(name.split())
    return name[1:-1] if len(name) > 1 and name[0] == name[-1] == '"' else name


def uncommented(name: str) -> str:
    return name if name.startswith("# of ") else name.lstrip("# ") or name


@lru_cache(maxsize=4096)
def as_position(selector: str) -> int | None:
    """Counted from 1."""
    return int(selector.lstrip("$")) if re.fullmatch(r"\$?[1-9][0-9]{0,8}", selector) else None


def is_position(selector: str, width: int) -> bool:
    position = as_position(selector)
    return position is not None and (position <= width or selector.startswith("$"))


def as_name(selector: str) -> str:
    return selector[1:-1] if len(selector) > 2 and selector[0] == selector[-1] == "`" else selector


@lru_cache(maxsize=16)
def _indexes(names: tuple[str, ...]) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
    """Where each name stands, and each loose name."""
    exact: dict[str, list[int]] = {}
    loosely: dict[str, list[int]] = {}
    for at, name in enumerate(names):
        exact.setdefault(name, []).append(at)
        loosely.setdefault(loose(name), []).append(at)
    return exact, loosely


def _named(name: str, names: list[str]) -> list[int]:
    exact, loosely = _indexes(tuple(names))
    return exact.get(name) or (loosely.get(key, []) if (key := loose(name)) else [])


def matching(selector: str, names: list[str]) -> list[int]:
    """The indexes of the columns that a selector may mean: by exact name, or else by loose name."""
    if is_position(selector, len(names)):
        return [position - 1] if (position := as_position(selector) or 0) <= len(names) else []
    return _named(selector, names) or _named(as_name(selector), names)


class Arithmetic(NamedTuple):
    text: str
    tree: "Node"


def arithmetic_in(selector: str) -> Arithmetic | None:
    from slr_cli.reading.table.arithmetic import Node, parse

    return Arithmetic(selector.strip(), tree) if isinstance(tree := parse(selector), Node) else None


def is_pattern(selector: str) -> bool:
    return "*" in selector or "?" in selector


def fits_pattern(name: str, pattern: str) -> bool:
    from fnmatch import fnmatchcase

    return fnmatchcase(name.casefold(), pattern.casefold().replace("[", "[[]"))


def columns_of(selector: str, names: list[str]) -> list[str] | None:
    """The selectors of the single columns that it needs among these; None if any is absent."""
    if matching(selector, names):
        return [selector]
    if selector.isalnum():
        return None
    if (arithmetic := arithmetic_in(selector)) and all(matching(each, names) for each in arithmetic.tree.selectors):
        return arithmetic.tree.selectors
    if condition := condition_in(selector):
        return columns_of(condition.subject, names)
    return [] if is_pattern(selector) and any(fits_pattern(name, selector) for name in names) else None


def has_names(selector: str) -> bool:
    """Whether it says anything of the header's words."""
    if as_position(selector) or not selector.strip("*?"):
        return False
    if selector.isalnum():
        return True
    if condition := condition_in(selector):
        return has_names(condition.subject)
    arithmetic = arithmetic_in(selector)
    return not arithmetic or any(map(has_names, arithmetic.tree.selectors))


def is_ambiguous(selector: str, names: list[str]) -> bool:
    """Whether it is a bare number that is one column's position and another's name."""
    return selector.isdigit() and bool(set(_named(selector, names)) - set(matching(selector, names)))


def selector_for(index: int, names: list[str]) -> str:
    """What picks this column, here and in another file of the same kind."""
    name, number = names[index], str(index + 1)
    choices = [name, f"`{name}`", number] if name else [number]
    plain = (each for each in choices if matching(each, names) == [index] and not is_ambiguous(each, names))
    return next(plain, f"${number}")


def no_such_column(selector: str, names: list[str], may_be_garbled: bool) -> InputError:
    from difflib import SequenceMatcher

    from slr_cli.reading.table.arithmetic import Node, parse

    tree, subject, absent = parse(selector), quoted(selector), selector
    if isinstance(tree, Node):
        absent = next(each for each in tree.selectors if not matching(each, names))
        subject += f", nor {quoted(as_name(absent))} to compute it from"
    elif tree.reason:
        subject += f" (nor is it arithmetic: {tree.reason})"

    def distance(name: str) -> float:
        return -SequenceMatcher(None, loose(as_name(absent)), loose(name)[:200]).ratio()

    nearest = sorted(filter(None, names), key=distance)
    if nearest and distance(nearest[0]) <= -LEAST_LIKENESS:
        found = f"; did you mean {quoted(nearest[0])}? The columns are {listing(nearest)}"
    elif nearest:
        found = f"; the columns are {listing(nearest)}"
    else:
        found = f": the table has no header, so name columns by their position, 1 to {len(names)}"
    hint = " (the text is not UTF-8; if its names are garbled, set --encoding)" if may_be_garbled else ""
    return InputError(f"there is no column {subject}{found}{hint}")
