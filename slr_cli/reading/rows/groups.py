"""Numbers the groups of a file in order of first appearance."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from slr_cli import arrow
from slr_cli.arrays import Bools, Ints
from slr_cli.errors import InputError
from slr_cli.reading import limits
from slr_cli.reading.terms import Labels

Label = tuple[str, ...]
SEPARATOR = "\x1f\x00\x1f"
NO_LABEL = -1


def _joined(columns: list[Labels]) -> Labels:
    if len(columns) == 1:
        return columns[0]
    return Labels(*arrow.distinct(arrow.join([arrow.take(texts, codes) for codes, texts in columns], SEPARATOR)))


def normal_label(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.strip())


class Groups:
    def __init__(self, na: Sequence[str]) -> None:
        # NA itself stays a label: it is Namibia and North America.
        self._missing = {"", *map(normal_label, na)}
        self._by_spelling: dict[bytes, int] = {}
        self.numbers: dict[Label, int] = {}

    def _add(self, spelling: bytes) -> None:
        label = tuple(map(normal_label, spelling.decode(errors="replace").split(SEPARATOR)))
        is_missing = not self._missing.isdisjoint(label)
        self._by_spelling[spelling] = NO_LABEL if is_missing else self.numbers.setdefault(label, len(self.numbers))

    def number(self, columns: list[Labels], counted: Bools) -> Ints:
        """Each row's group. Rows that are not counted, such as notes, found none."""
        codes, texts = _joined(columns)
        spellings = arrow.to_bytes(texts)
        known = np.array([self._by_spelling.get(spelling, -2) for spelling in spellings])
        if (known == -2).any():
            used = codes[counted]
            new, firsts = np.unique(used[known[used] == -2], return_index=True)
            for code in new[np.argsort(firsts)].tolist():
                self._add(spellings[code])
                known[code] = self._by_spelling[spellings[code]]
        if len(self.numbers) > limits.GROUPS:
            raise InputError(f"--by makes over {limits.GROUPS:,} groups, the limit; is that column an identifier?")
        return np.take(np.maximum(known, NO_LABEL), codes)
