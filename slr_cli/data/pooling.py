"""Makes several files one table: their columns must agree, and count from one origin."""

from functools import partial

from slr_cli.core.rows import Block
from slr_cli.data.loaded_file import LoadedFile
from slr_cli.reading.table.names import loose
from slr_cli.wording import quoted


def _difference(file: LoadedFile, first: LoadedFile) -> str | None:
    """Why a file's columns cannot be pooled with those of an earlier one."""
    for own, other in (file.x, first.x), (file.y, first.y):
        name, other_name = str(own.name), str(other.name)
        if loose(name) != loose(other_name):
            return f"has {quoted(name)} where {first.source.name} has {quoted(other_name)}; name both columns"
        units = {own.style.written_in, other.style.written_in}
        if own.axis is not other.axis or (len(units) > 1 and ("" not in units or "%" in units)):
            return f"{quoted(name)} is of another kind or unit than in {first.source.name}"
    return None


def _moved(block: Block, x_offset: float, y_offset: float) -> Block:
    return block._replace(x=block.x + x_offset, y=block.y + y_offset)


def _share_origins(file: LoadedFile, first: LoadedFile) -> None:
    x_offset, y_offset = file.x.origin - first.x.origin, file.y.origin - first.y.origin
    if x_offset or y_offset:
        file.blocks = [block.changed(partial(_moved, x_offset=x_offset, y_offset=y_offset)) for block in file.blocks]
        file.x = file.x._replace(style=file.x.style._replace(origin=first.x.style.origin))
        file.y = file.y._replace(style=file.y.style._replace(origin=first.y.style.origin))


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
    return " + ".join(file.source.name for file in pooled)
