"""Families of units, which may mix in one column."""

import math
from itertools import permutations

Family = dict[str, float]  # each unit's size

BYTES: Family = {"B": 1, "kB": 1e3} | {f"{letter}B": 1e3**power for power, letter in enumerate("KMGTP", 1)}
BYTES |= {letter + end: 1024.0**power for power, letter in enumerate("KMGTP", 1) for end in ("iB", "i")}
LETTERS: Family = {"B": 1, "k": 1024} | {letter: 1024.0**power for power, letter in enumerate("KMGTP", 1)}
ONLY_BYTES = {"G", "T"}  # the letters that cannot be thousands or millions
TIME: Family = {"ns": 1, "us": 1e3, "µs": 1e3, "μs": 1e3, "ms": 1e6, "s": 1e9, "sec": 1e9, "min": 60e9}
TIME |= {"h": 3600e9, "hr": 3600e9}
MONEY: Family = {"": 1, "k": 1e3, "K": 1e3, "m": 1e6, "M": 1e6, "B": 1e9, "bn": 1e9}
DIVISORS = {"%": 100, "‰": 1000}


def family_of(unit: str, other: str, is_money: bool, letters_are_bytes: bool) -> Family | None:
    """The family that holds both units."""
    if is_money:
        families = [MONEY]
    else:
        families = [BYTES, TIME, LETTERS] if letters_are_bytes or {unit, other} & ONLY_BYTES else [BYTES, TIME]
    return next((family for family in families if unit in family and other in family), None)


def has_family(unit: str) -> bool:
    return bool(unit) and any(unit in family for family in (BYTES, LETTERS, TIME, MONEY))


def is_factor(number: float) -> bool:
    """Whether it would convert between two units of a family, as 60, 1,024 and 0.001 do."""
    pairs = (pair for family in (BYTES, TIME, MONEY) for pair in permutations(set(family.values()), 2))
    return any(math.isclose(number, one / other) for one, other in pairs)
