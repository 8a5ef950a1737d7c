"""Paths as users give them."""

import os
import re

STDIN = STDOUT = "-"


def extension(path: str | None) -> str:
    """In lower case, without its dot."""
    return os.path.splitext(path or "")[1].lower().lstrip(".")


def from_home(path: str) -> str:
    """With ~ as the home folder, where no shell has seen to that."""
    return os.path.expanduser(path) if path.startswith("~") and not os.path.exists(path) else path


def expanded(path: str) -> list[str]:
    """The files that a wildcard matches, where no shell has expanded it; else the path itself."""
    path = from_home(path)
    if not re.search(r"[*?[]", path) or os.path.exists(path):
        return [path]
    from glob import glob

    return sorted(glob(path)) or [path]
