"""The form SUBJECT OP VALUE, which --where, --by and --require share."""

import operator
import re
from collections.abc import Callable
from typing import Any, NamedTuple

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}


class Condition(NamedTuple):
    subject: str
    compare: Callable[[Any, Any], Any]
    value: str
    is_quoted: bool = False  # its value is then text, however it looks

    @property
    def is_equality(self) -> bool:
        """Whether it is == or !=, which text can take too."""
        return self.compare in (operator.eq, operator.ne)

    @property
    def alternatives(self) -> list[str]:
        """The values of a|b."""
        return [each.strip().strip("'\"") for each in (self.value.split("|") if self.is_equality else [self.value])]


def condition_in(text: str) -> Condition | None:
    """It is split at its first operator outside backticks."""
    parts = re.fullmatch(f"(?s)((?:`[^`]*`|[^`])+?)({'|'.join(COMPARISONS)})(.*)", text)
    if not parts:
        return None
    value = parts[3].strip()
    return Condition(parts[1].strip(), COMPARISONS[parts[2]], value.strip("'\""), value.startswith(("'", '"')))
