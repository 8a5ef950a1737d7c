"""Paths as users give them."""

import os
import re

STDIN = STDOUT = "-"


def extension(path: str | None) -> str:
    """In lower case, without its dot."""
    return os.path.splitext(path or "")[1].lower().lstrip(".")


def expanded(path: str) -> list[str]:
    """The files that a wildcard matches, where no shell has expanded it; else the path itself."""
    if not re.search(r"[*?[]", path) or os.path.exists(path):
        return [path]
    from glob import glob

    return sorted(glob(path)) or [path]
