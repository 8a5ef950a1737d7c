"""Reads the field names and conditions of --get and --require."""

import math
import re
from collections.abc import Collection

from slr_cli import fields
from slr_cli.errors import UsageError
from slr_cli.request import COMPARISONS, Requirement


def _known_field(name: str, available: Collection[str]) -> str:
    if name in available:
        return name
    for flag, names in fields.BY_FLAG.items():
        if name in names:
            raise UsageError(f"the field {name} needs {flag}")
    from difflib import get_close_matches

    every = [*available, *(name for names in fields.BY_FLAG.values() for name in names)]
    nearest = get_close_matches(name.lower(), list(dict.fromkeys(every)), 3, cutoff=0.3)
    hint = f"did you mean {' or '.join(nearest)}?" if nearest else "--format csv shows them all"
    raise UsageError(f"there is no field '{name}'; {hint}")


def field_list(text: str, available: Collection[str]) -> list[str]:
    return [_known_field(name.strip(), available) for name in text.split(",")]


def _value(field: str, text: str) -> tuple[float, bool]:
    """The number to compare with, and whether it is a date."""
    from slr_cli.instants import from_iso

    if field in fields.BOOLEANS:
        return ["false", "true"].index(text.lower()), False
    if field in fields.INSTANTS and re.match(r"\d{4}-\d\d-", text):
        return from_iso(text), True
    if not math.isfinite(float(text)):
        raise ValueError(text)
    return float(text), False


def requirement(text: str, available: Collection[str]) -> Requirement:
    parts = re.fullmatch(f"(.*?)({'|'.join(COMPARISONS)})(.*)", text)
    if not parts:
        raise UsageError(f"--require takes FIELD OP VALUE in quotes, as in 'r_squared>0.9', not '{text}'")
    field, operator, value = _known_field(parts[1].strip(), available), parts[2], parts[3].strip()
    if field in fields.TEXTS or field.startswith(fields.group_field("")):
        if operator not in ("=", "==", "!="):
            raise UsageError(f"{field} is text, so --require can only compare it with == or !=")
        return Requirement(text, field, operator, value.strip("'\""), False)
    try:
        return Requirement(text, field, operator, *_value(field, value))
    except (ValueError, OverflowError) as error:
        needed = (
            "true or false" if field in fields.BOOLEANS else "a number" + " or an ISO date" * (field in fields.INSTANTS)
        )
        raise UsageError(f"--require compares {field} with {needed}, not '{value}'") from error
