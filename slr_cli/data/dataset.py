"""Reads all the inputs, and lays their rows out as one set of numbered fits."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Ints
from slr_cli.core.moments import NO_ROWS, Moments
from slr_cli.core.rows import SMALL_BLOCK_ROWS, Block, Rows, merged
from slr_cli.data.loaded_file import LINE_BITS, LoadedFile
from slr_cli.data.store import Store, Stored
from slr_cli.parallel import WORKERS, ordered_map
from slr_cli.progress import Progress
from slr_cli.reading import limits
from slr_cli.reading.formats.source import Source, size_of
from slr_cli.reading.rows.groups import Label
from slr_cli.reading.table.names import loose
from slr_cli.request import FitRequest
from slr_cli.wording import quoted


class FitGroup(NamedTuple):
    """What one fit is of: a file or the pool, and a group in it."""

    source: str
    label: Label | None  # None if the file could not be read
    shares: list[tuple[LoadedFile, int]]  # each file that has the group, and its number there

    @property
    def file(self) -> LoadedFile:
        return self.shares[0][0]

    @property
    def dropped(self) -> int:
        return sum(file.dropped.counts[number] for file, number in self.shares)


class Dataset(NamedTuple):
    subjects: list[FitGroup]
    rows: Rows
    moments: Moments
    files: list[LoadedFile]
    store: Store

    def place_in_words(self, place: int, group: int) -> tuple[str, int]:
        """Such as "line 4", and the number alone."""
        file, line = self.files[place >> LINE_BITS], place & (1 << LINE_BITS) - 1
        is_pooled = self.subjects[group].source != file.source.name
        return f"{file.line_word} {line}" + f" of {file.source.name}" * is_pooled, line


def _unlike(file: LoadedFile, first: LoadedFile) -> str | None:
    """Why a file's columns cannot be pooled with those of the first."""
    for name, style, first_name, first_style in zip(file.names, file.styles, first.names, first.styles, strict=False):
        if loose(str(name)) != loose(str(first_name)):
            return f"has {quoted(str(name))} where {first.source.name} has {quoted(str(first_name))}; name both columns"
        units = {style.written_in, first_style.written_in}
        if type(style) is not type(first_style) or (len(units) > 1 and ("" not in units or "%" in units)):
            return f"{quoted(str(name))} is of another kind or unit than in {first.source.name}"
    return None


def _subjects(files: list[LoadedFile], pool: bool) -> list[FitGroup]:
    readable = [file for file in files if not file.error]
    # A file without units agrees with any, so each is compared with the first of every kind so far.
    firsts: dict[tuple[str, ...], LoadedFile] = {}
    for file in readable if pool else []:
        if reason := next(filter(None, (_unlike(file, first) for first in firsts.values())), None):
            file.fail(f"cannot be pooled: {reason}")
        else:
            firsts.setdefault(tuple(style.written_in for style in file.styles), file)
    pool_name = " + ".join(file.source.name for file in readable if not file.error) if pool else ""
    subjects: dict[tuple[int, Label | None], FitGroup] = {}
    for file in files:
        if file.error:
            subjects[file.number, None] = FitGroup(file.source.name, None, [(file, 0)])
        for number, label in enumerate(file.labels):
            new = FitGroup(pool_name or file.source.name, label, [])
            subjects.setdefault((-1 if pool else file.number, label), new).shares.append((file, number))
    return list(subjects.values())


def _renumbered(stored: Stored, fits: Ints, x_offset: float, y_offset: float) -> Stored:
    """With a file's groups numbered as fits, and its values moved to the origins of the pool."""
    is_moved = bool(x_offset or y_offset)

    def load() -> Block:
        block = stored.load()
        block = block._replace(x=block.x + x_offset, y=block.y + y_offset) if is_moved else block
        return block._replace(slices=block.slices._replace(groups=fits[block.slices.groups]))

    measured = (fits[stored.measured[0]].tolist(), stored.measured[1]) if stored.measured and not is_moved else None
    return Stored(stored.length, load, measured)


def _blocks(files: list[LoadedFile], subjects: list[FitGroup], pool: bool) -> Iterator[Stored]:
    fits = [np.zeros(len(file.labels), np.intp) for file in files]
    for fit, subject in enumerate(subjects):
        for file, number in subject.shares if subject.label is not None else []:
            fits[file.number][number] = fit
    readable = [file for file in files if not file.error]
    for file in readable:
        # Pooled files must count from one origin.
        common = readable[0].styles if pool else file.styles
        offsets = [file.styles[at].origin - common[at].origin for at in (0, 1)]
        file.styles = [style._replace(origin=each.origin) for style, each in zip(file.styles, common, strict=True)]
        yield from (_renumbered(stored, fits[file.number], *offsets) for stored in file.blocks)
        file.blocks = []


def _coalesced(blocks: Iterator[Stored], store: Store) -> Iterator[Stored]:
    """Joins small blocks, so that a thousand small files are fitted as arrays."""
    for is_small, alike in groupby(blocks, lambda stored: stored.length <= SMALL_BLOCK_ROWS):
        run = list(alike)
        batches = np.cumsum([stored.length for stored in run]) // limits.BLOCK_ROWS if is_small else range(len(run))
        for _, members in groupby(zip(batches, run, strict=True), itemgetter(0)):
            batch = [stored for _, stored in members]
            yield store.add(Block.joined([stored.load() for stored in batch])) if len(batch) > 1 else batch[0]


def gather(request: FitRequest, stack: ExitStack, progress: Progress) -> Dataset:
    store = Store(stack)
    kept = stack if request.copies_rows else None
    files = [LoadedFile(Source(path, kept), number, request) for number, path in enumerate(request.files)]
    sizes = [size_of(path) for path in request.files]
    progress.begin("Reading", None if None in sizes else sum(filter(None, sizes)))
    # Small files are mostly Python's work, on which threads only take turns.
    is_large = [size is None or size > limits.BLOCK_BYTES // 16 for size in sizes]
    file_workers = min(WORKERS, sum(is_large))
    block_workers = WORKERS if file_workers < 2 else 2
    list(ordered_map(lambda file: file.read(store, progress, block_workers), files, file_workers))
    subjects = _subjects(files, request.pool)
    blocks = list(_coalesced(_blocks(files, subjects, request.pool), store))
    moments = merged(ordered_map(Stored.moments, blocks), NO_ROWS, len(subjects))
    return Dataset(subjects, Rows([stored.load for stored in blocks], len(subjects)), moments, files, store)
