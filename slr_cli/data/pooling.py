"""Makes several files one table: their columns must agree, and share a decimal mark, a unit and an origin."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import partial

from slr_cli.core.rows import Block
from slr_cli.data.column_pair import ColumnPair
from slr_cli.data.loaded_file import LoadedFile
from slr_cli.data.variable import Variable
from slr_cli.reading.table.names import loose
from slr_cli.reading.values.numbers import NumberStyle
from slr_cli.reading.values.parse import Style
from slr_cli.wording import quoted

MOST_FILES_NAMED = 3


def _shared_unit(styles: list[NumberStyle]) -> NumberStyle:
    """That of the first file that has one."""
    first = next((style for style in styles if style.written_in), NumberStyle())
    return NumberStyle(
        unit=first.unit, currency=first.currency, letters_are_bytes=any(style.letters_are_bytes for style in styles)
    )


def _with_mark(style: NumberStyle, marks: set[str]) -> NumberStyle:
    """If the files prove both marks, a cell that reads two ways is refused."""
    return style._replace(
        mark=min(marks, default="."), is_proven=len(marks) == 1, refused=".," if len(marks) > 1 else ""
    )


def _would_change(style: NumberStyle, shared: NumberStyle) -> bool:
    is_mark_open = style.has_two_way_cells and not style.is_proven and (shared.is_proven or bool(shared.refused))
    return is_mark_open or style.in_unit_of(shared).unit != style.unit


def _number_styles(file: LoadedFile) -> dict[str, NumberStyle]:
    return {loose(each.name): each.style for each in file.columns if isinstance(each.style, NumberStyle)}


def to_read_again(files: list[LoadedFile]) -> Iterator[LoadedFile]:
    """A fresh copy of each file whose numbers the other files show to be in another style."""
    by_name: defaultdict[str, list[NumberStyle]] = defaultdict(list)
    # Files with another delimiter come from another program, and say nothing of this one's decimal mark.
    marks: defaultdict[str | None, set[str]] = defaultdict(set)
    for file in files:
        for name, style in _number_styles(file).items():
            by_name[name].append(style)
            marks[file.delimiter] |= {style.mark} if style.is_proven else set()
    units = {name: _shared_unit(styles) for name, styles in by_name.items()}
    for file in files:
        own = _number_styles(file)
        shared = {name: _with_mark(units[name], marks[file.delimiter]) for name in own}
        if any(_would_change(own[name], shared[name]) for name in own):
            yield file.afresh(shared)


def _is_mixed(style: Style) -> bool:
    return isinstance(style, NumberStyle) and style.is_mixed


def _difference(pair: ColumnPair, first: ColumnPair, first_file: str) -> str | None:
    """Why a file's columns cannot be pooled with those of an earlier one."""
    for own, other in (pair.x, first.x), (pair.y, first.y):
        name, other_name = str(own.name), str(other.name)
        if loose(name) != loose(other_name) or len(own.columns) != len(other.columns):
            return f"has {quoted(name)} where {first_file} has {quoted(other_name)}; name both columns"
        if own.axis is not other.axis:
            return f"{quoted(name)} is of another kind or unit than in {first_file}"
        for column, other_column in zip(own.columns, other.columns, strict=True):
            units = {column.style.written_in, other_column.style.written_in}
            is_bare_a_risk = "%" in units or _is_mixed(column.style) or _is_mixed(other_column.style)
            if len(units) > 1 and ("" not in units or is_bare_a_risk):
                return f"{quoted(column.name)} is of another kind or unit than in {first_file}"
    return None


def _moved(block: Block, x_offset: float, y_offset: float) -> Block:
    return block._replace(x=block.x + x_offset, y=block.y + y_offset)


def _with_origin_of(own: Variable, first: Variable) -> Variable:
    return own if own.origin == first.origin else own._replace(style=own.style._replace(origin=first.style.origin))  # type: ignore[call-arg]


def _share_origins(pair: ColumnPair, first: ColumnPair) -> None:
    x_offset, y_offset = pair.x.origin - first.x.origin, pair.y.origin - first.y.origin
    if x_offset or y_offset:
        pair.blocks = [block.changed(partial(_moved, x_offset=x_offset, y_offset=y_offset)) for block in pair.blocks]
        pair.x, pair.y = _with_origin_of(pair.x, first.x), _with_origin_of(pair.y, first.y)


def _mixed_if(first: Variable, later: Variable) -> Variable:
    """The first file's style stands for the pool's."""
    if isinstance(first.style, NumberStyle) and _is_mixed(later.style):
        return first._replace(style=first.style._replace(is_mixed=True))
    return first


def pool(files: list[LoadedFile], key_of: Callable[[ColumnPair], Hashable]) -> str:
    """Joins the pairs of one key, and fails those that differ from the ones before. Returns a name for the pool."""
    # A file without units agrees with any, so each pair is compared with the first of every kind so far.
    kinds: defaultdict[Hashable, dict[tuple[str, ...], tuple[ColumnPair, str]]] = defaultdict(dict)
    for file in files:
        for pair in (pair for pair in file.pairs if not pair.error):
            firsts = kinds[key_of(pair)]
            if reason := next(filter(None, (_difference(pair, *first) for first in firsts.values())), None):
                (file if len(file.pairs) == 1 else pair).fail(f"cannot be pooled: {reason}")
                continue
            units = tuple(column.style.written_in for column in pair.x.columns + pair.y.columns)
            firsts.setdefault(units, (pair, file.source.name))
            first, _ = next(iter(firsts.values()))
            _share_origins(pair, first)
            first.x, first.y = _mixed_if(first.x, pair.x), _mixed_if(first.y, pair.y)
    names = [file.source.name for file in files if not file.error]
    return " + ".join(names) if len(names) <= MOST_FILES_NAMED else f"{names[0]} + {len(names) - 1:,} more files"
