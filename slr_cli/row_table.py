"""An input's rows with appended columns, as the analysis hands them to the output."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from slr_cli.arrays import Bools, Columns
from slr_cli.fields import Fields


class RowBlock(NamedTuple):
    """Some input rows, with the columns to append to them."""

    verbatim: Callable[[], Any] | None  # Arrow strings: the rows as they stood in delimited text
    columns: Callable[[], Sequence[Any]]  # each has `text` and `values()`
    kept: Bools
    appended: Columns


class RowTable(NamedTuple):
    """An input's rows, on their way out again."""

    names: list[str]
    appended: Fields
    appended_names: list[str]  # changed where the input has a column of that name
    blocks: Iterator[RowBlock]
    delimiter: str | None  # None unless the input is text
    decimal_mark: str
    newline: str
    is_verbatim: bool  # the rows are copied as they stood
    value_positions: list[int]  # of the columns that were read as values
    holds_instants: bool

    def renaming_notes(self) -> list[str]:
        names = zip(self.appended, self.appended_names, strict=True)
        return [f"the input has a column {name}, so the new one is {new}" for name, new in names if new != name]


RowOpener = Callable[[], AbstractContextManager[RowTable]]  # reads the input anew each time
