"""Makes several files one table: their columns must agree, and share a decimal mark, a unit and an origin."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from slr_cli.core.rows import Block
from slr_cli.data.loaded_file import LoadedFile, Variable
from slr_cli.reading.table.names import loose
from slr_cli.reading.values.numbers import NumberStyle
from slr_cli.wording import quoted

MOST_FILES_NAMED = 3


def _numbers(variables: list[Variable]) -> list[NumberStyle]:
    return [each.style for each in variables if isinstance(each.style, NumberStyle)]


def _shared_unit(variables: list[Variable]) -> NumberStyle:
    """That of the first file that has one."""
    styles = _numbers(variables)
    first = next((style for style in styles if style.written_in), NumberStyle())
    return NumberStyle(
        unit=first.unit, currency=first.currency, letters_are_bytes=any(style.letters_are_bytes for style in styles)
    )


def _with_mark(style: NumberStyle, marks: set[str]) -> NumberStyle:
    """If the files prove both marks, a cell that reads two ways is refused."""
    return style._replace(
        mark=min(marks, default="."), is_proven=len(marks) == 1, refused=".," if len(marks) > 1 else ""
    )


def _would_change(variable: Variable, shared: NumberStyle) -> bool:
    style = variable.style
    if not isinstance(style, NumberStyle):
        return False
    is_mark_open = style.has_two_way_cells and not style.is_proven and (shared.is_proven or bool(shared.refused))
    return is_mark_open or style.in_unit_of(shared).unit != style.unit


def to_read_again(files: list[LoadedFile]) -> Iterator[LoadedFile]:
    """A fresh copy of each file whose numbers the other files show to be in another style."""
    x_unit, y_unit = _shared_unit([file.x for file in files]), _shared_unit([file.y for file in files])
    # Files with another delimiter come from another program, and say nothing of this one's decimal mark.
    marks: defaultdict[str | None, set[str]] = defaultdict(set)
    for file in files:
        marks[file.delimiter] |= {style.mark for style in _numbers([file.x, file.y]) if style.is_proven}
    for file in files:
        x_style, y_style = _with_mark(x_unit, marks[file.delimiter]), _with_mark(y_unit, marks[file.delimiter])
        if _would_change(file.x, x_style) or _would_change(file.y, y_style):
            yield LoadedFile(file.source, file.number, file.options, x_like=x_style, y_like=y_style)


def _difference(file: LoadedFile, first: LoadedFile) -> str | None:
    """Why a file's columns cannot be pooled with those of an earlier one."""
    for own, other in (file.x, first.x), (file.y, first.y):
        name, other_name = str(own.name), str(other.name)
        if loose(name) != loose(other_name):
            return f"has {quoted(name)} where {first.source.name} has {quoted(other_name)}; name both columns"
        units = {own.style.written_in, other.style.written_in}
        is_bare_a_risk = "%" in units or any(style.is_mixed for style in _numbers([own, other]))
        if own.axis is not other.axis or (len(units) > 1 and ("" not in units or is_bare_a_risk)):
            return f"{quoted(name)} is of another kind or unit than in {first.source.name}"
    return None


def _moved(block: Block, x_offset: float, y_offset: float) -> Block:
    return block._replace(x=block.x + x_offset, y=block.y + y_offset)


def _with_origin_of(own: Variable, first: Variable) -> Variable:
    return own if own.origin == first.origin else own._replace(style=own.style._replace(origin=first.style.origin))  # type: ignore[call-arg]


def _share_origins(file: LoadedFile, first: LoadedFile) -> None:
    x_offset, y_offset = file.x.origin - first.x.origin, file.y.origin - first.y.origin
    if x_offset or y_offset:
        file.blocks = [block.changed(partial(_moved, x_offset=x_offset, y_offset=y_offset)) for block in file.blocks]
        file.x, file.y = _with_origin_of(file.x, first.x), _with_origin_of(file.y, first.y)


def _mixed_if_any(variables: list[Variable]) -> Variable:
    """The first, whose style stands for the pool's."""
    first, is_mixed = variables[0], any(style.is_mixed for style in _numbers(variables))
    return (
        first._replace(style=first.style._replace(is_mixed=True))
        if is_mixed and isinstance(first.style, NumberStyle)
        else first
    )


def pool(files: list[LoadedFile]) -> str:
    """Fails the files that differ from those before them, and returns a name for the others."""
    # A file without units agrees with any, so each is compared with the first of every kind so far.
    first_of_kind: dict[tuple[str, str], LoadedFile] = {}
    pooled: list[LoadedFile] = []
    for file in (file for file in files if not file.error):
        if reason := next(filter(None, (_difference(file, first) for first in first_of_kind.values())), None):
            file.fail(f"cannot be pooled: {reason}")
            continue
        first_of_kind.setdefault((file.x.style.written_in, file.y.style.written_in), file)
        pooled.append(file)
        _share_origins(file, pooled[0])
    if pooled:
        pooled[0].x, pooled[0].y = (
            _mixed_if_any([each.x for each in pooled]),
            _mixed_if_any([each.y for each in pooled]),
        )
    names = [file.source.name for file in pooled]
    return " + ".join(names) if len(names) <= MOST_FILES_NAMED else f"{names[0]} + {len(names) - 1:,} more files"
