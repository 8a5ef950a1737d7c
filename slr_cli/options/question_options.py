"""The options that ask a line something, and choose the form of the answer. `fit` and `predict` take them."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from slr_cli.options.declaration import as_given, choice, option, whole_number
from slr_cli.options.read_options import ReadOptions

Value = str | float | date
Values = Value | Iterable[Value]
ROW_EXTENSIONS = ("csv", "xlsx", "txt", "")


@dataclass(kw_only=True, init=False, eq=False, repr=False)
class QuestionOptions(ReadOptions):
    at: Values = option("Questions", "X", "Predict y at this x or date.", as_given, is_repeatable=True)
    solve: Values = option("Questions", "Y", "Find the x at which the line reaches Y.", as_given, is_repeatable=True)
    replicates: int | None = whole_number(
        "Questions", "M", "Give intervals for the mean of M readings, not for one.", least=1
    )
    format: str | None = choice(
        "Output", ("table", "json", "csv"), "A screen (default), a JSON object per line, or CSV."
    )

    @property
    def wants_screen(self) -> bool:
        """Whether the results are for a person, rather than a program."""
        return self.format in (None, "table") and "--get" not in self.given
