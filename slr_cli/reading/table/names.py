"""Matches what the user typed to the columns of a table."""

import re
import unicodedata
from functools import lru_cache

from slr_cli.errors import InputError
from slr_cli.wording import listing, quoted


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


def as_position(selector: str) -> int | None:
    return int(selector) if re.fullmatch(r"[1-9][0-9]{0,8}", selector) else None


def matching(selector: str, names: list[str]) -> list[int]:
    """The columns that a selector means: by position if it can be one, else by exact, then loose, name."""
    position = as_position(selector)
    if position and position <= len(names):
        return [position - 1]
    if selector in names:
        return [at for at, name in enumerate(names) if name == selector]
    key = loose(selector)
    return [at for at, name in enumerate(names) if key and loose(name) == key]


def no_such_column(selector: str, names: list[str], is_text: bool) -> InputError:
    from difflib import SequenceMatcher

    def distance(name: str) -> float:
        return -SequenceMatcher(None, loose(selector), loose(name)[:200]).ratio()

    nearest = sorted(filter(None, names), key=distance)
    if not nearest:
        return InputError(
            f"there is no column {quoted(selector)}: the table has no header, so name columns by their "
            f"position, 1 to {len(names)}"
        )
    is_foreign = is_text and not (selector + "".join(names)).isascii()
    hint = " (if they look garbled, set --encoding)" if is_foreign else ""
    return InputError(f"there is no column {quoted(selector)}; the columns are {listing(nearest)}{hint}")
