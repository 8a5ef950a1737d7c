"""Numbers the groups of a file in order of first appearance."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from slr_cli import arrow
from slr_cli.arrays import Bools, Ints
from slr_cli.errors import InputError
from slr_cli.reading import limits
from slr_cli.reading.terms import Labels

Label = tuple[str, ...]
SEPARATOR = "\x1f\x00\x1f"
NO_LABEL, UNSEEN = -1, -2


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
        self._spellings = arrow.blanks(0)
        self._numbers_of_spellings = np.array([UNSEEN], np.int32)  # the last stands for any other
        self.numbers: dict[Label, int] = {}

    def _number_of(self, spelling: bytes) -> int:
        label = tuple(map(normal_label, spelling.decode(errors="replace").split(SEPARATOR)))
        return self.numbers.setdefault(label, len(self.numbers)) if self._missing.isdisjoint(label) else NO_LABEL

    def number(self, columns: list[Labels], counted: Bools) -> Ints:
        """Each row's group. Rows that are not counted, such as notes, found none."""
        codes, texts = _joined(columns)
        known = self._numbers_of_spellings.take(arrow.index_in(texts, self._spellings))
        if (known == UNSEEN).any():
            used = codes[counted]
            new, firsts = np.unique(used[known[used] == UNSEEN], return_index=True)
            new = new[np.argsort(firsts)]
            spellings = arrow.take(texts, new)
            known[new] = [*map(self._number_of, arrow.to_bytes(spellings))]
            self._spellings = pa.concat_arrays([self._spellings, spellings])
            self._numbers_of_spellings = np.insert(self._numbers_of_spellings, -1, known[new])
        if len(self.numbers) > limits.GROUPS:
            raise InputError(f"--by makes over {limits.GROUPS:,} groups, the limit; is that column an identifier?")
        return np.take(np.maximum(known, NO_LABEL), codes)
