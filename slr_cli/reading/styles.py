"""Decides the styles of a table's chosen columns from its opening rows, reading on only while one is undecided."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from typing import NamedTuple

from slr_cli.arrays import Bools
from slr_cli.options.read_options import ReadOptions
from slr_cli.reading.formats.grid import Cells
from slr_cli.reading.lookahead import Excerpt, Lookahead
from slr_cli.reading.table.names import loose
from slr_cli.reading.table.selection import FoundTable, Located
from slr_cli.reading.values.infer_style import Certainty, Inference, Role, assumed_style, infer_style, table_mark
from slr_cli.reading.values.parse import Style


class Use(NamedTuple):
    position: int
    role: Role


def mark_of_table(table: FoundTable, excerpt: Excerpt) -> str:
    labels = {each.positions[0] for each in table.labels if isinstance(each, Located) and not each.arithmetic}
    for cells, _ in excerpt.pieces:
        cells.check_size()
    return table_mark(excerpt.column(at) for at in range(len(table.layout.names)) if at not in labels)


class Styles:
    def __init__(self, table: FoundTable, likes: Mapping[str, Style], options: ReadOptions, ahead: Lookahead) -> None:
        self.table, self.likes, self.options, self.ahead = table, likes, options, ahead
        self._found: dict[Use, Inference] = {}

    def __getitem__(self, use: Use) -> Style:
        return self._found[use].style

    def _infer(self, excerpt: Excerpt, uses: Iterable[Use]) -> None:
        assumed = assumed_style(self.table.grid.delimiter, self.options.decimal)
        other_mark = cache(partial(mark_of_table, self.table, excerpt))
        for use in uses:
            role = use.role._replace(like=use.role.like or self.likes.get(loose(self.table.name(use.position))))
            inference = infer_style(excerpt.column(use.position), role, assumed, other_mark, self.options)
            earlier = self._found.get(use)
            if not earlier or earlier.certainty == Certainty.NO_VALUES or inference.certainty == Certainty.PROVEN:
                self._found[use] = inference

    def decide(self, uses: Iterable[Use], is_kept: Callable[[Cells], Bools] | None = None) -> None:
        """From the rows that are kept. A use that was decided before stays as it is."""
        if not (uses := [use for use in dict.fromkeys(uses) if use not in self._found]):
            return
        self._infer(self.ahead.opening.only(is_kept), uses)
        later = self.ahead.later()
        while (uses := [use for use in uses if self._found[use].is_undecided]) and (excerpt := next(later, None)):
            self._infer(excerpt.only(is_kept), uses)
