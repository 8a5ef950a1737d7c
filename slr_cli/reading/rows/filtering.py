"""--where: which rows meet the conditions, and what the columns held if none does."""

import numpy as np

from slr_cli import arrow, instants
from slr_cli.arrays import Bools
from slr_cli.reading.terms import Inputs, Test, TextTest, spellings_of
from slr_cli.reading.values.dates import DateStyle
from slr_cli.wording import MOST_NAMES_LISTED, brief, quoted


class _Contents:
    """What a condition has been tried on, until a row meets it."""

    def __init__(self, test: Test) -> None:
        self.test, self.is_met = test, False
        self.texts: dict[str, None] = {}
        self.low, self.high = np.inf, -np.inf
        self.unseen = test.condition.alternatives if isinstance(test, TextTest) else []

    def look_for_values(self, inputs: Inputs) -> None:
        if self.unseen and isinstance(self.test, TextTest):
            texts = arrow.trim(inputs.labels[self.test.position].texts)
            self.unseen = [each for each in self.unseen if not arrow.is_in(texts, spellings_of(each)).any()]

    def add(self, inputs: Inputs, counted: Bools) -> None:
        if isinstance(self.test, TextTest):
            codes, texts = inputs.labels[self.test.position]
            first = arrow.take(texts, np.unique(codes[counted])[: MOST_NAMES_LISTED + 1])
            new = [text.decode(errors="replace").strip() for text in arrow.to_bytes(first)]
            self.texts |= dict.fromkeys(new if len(self.texts) <= MOST_NAMES_LISTED else ())
        else:
            values = self.test.term.values(inputs)[counted] + self.test.term.style.origin
            self.low, self.high = np.fmin.reduce(values, initial=self.low), np.fmax.reduce(values, initial=self.high)

    def __str__(self) -> str:
        if isinstance(self.test, TextTest):
            listed = ", ".join(map(quoted, list(self.texts)[:MOST_NAMES_LISTED]))
            return f"holds {listed} and more" if len(self.texts) > MOST_NAMES_LISTED else f"holds {listed or 'nothing'}"
        if self.low > self.high:
            return "holds no values"
        write = instants.to_words if isinstance(self.test.term.style, DateStyle) else lambda value: brief(value, 10)
        return f"runs from {write(self.low)} to {write(self.high)}"


class RowFilter:
    def __init__(self, tests: list[Test]) -> None:
        self._contents = [*map(_Contents, tests)]
        self.kept_count = self.left_out_count = 0

    def judge(self, inputs: Inputs, counted: Bools) -> tuple[Bools, Bools]:
        """Which rows meet every condition, and which surely fail one, whatever their other cells hold."""
        meets, fails = np.ones(inputs.length, bool), np.zeros(inputs.length, bool)
        for contents in self._contents:
            test = contents.test
            holds = test.holds(inputs)
            meets &= holds
            if isinstance(test, TextTest):
                fails |= ~holds
            else:
                fails |= ~holds & ~np.isnan(test.term.values(inputs))
            contents.is_met = contents.is_met or bool((holds & counted).any())
            contents.look_for_values(inputs)
            if not self.kept_count:
                contents.add(inputs, counted)
        kept_count = int(np.count_nonzero(meets & counted))
        self.kept_count += kept_count
        self.left_out_count += int(np.count_nonzero(counted)) - kept_count
        return meets, fails

    def unseen_values(self) -> list[str]:
        """Texts that a condition names and no row has, which may be misspelt."""
        return [
            f"no {each.test.condition.subject} is {quoted(value)}"
            for each in self._contents
            for value in each.unseen
            if value
        ]

    def why_none_is_left(self) -> str | None:
        if self.kept_count or not self.left_out_count:
            return None
        unmet = [each for each in self._contents if not each.is_met]
        told = "; ".join(
            dict.fromkeys(f"{quoted(each.test.condition.subject)} {each}" for each in unmet or self._contents)
        )
        return f"no row meets {'--where' if unmet else 'every --where at once'}: {told}"
