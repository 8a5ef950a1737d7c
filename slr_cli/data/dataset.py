"""Reads all the inputs, and lays their rows out as one set of numbered fits."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Floats
from slr_cli.core.moments import NO_ROWS, Moments
from slr_cli.core.rows import SMALL_BLOCK_ROWS, Block, Rows, merged
from slr_cli.data.loaded_file import LINE_BITS, LoadedFile
from slr_cli.data.store import Store, StoredBlock
from slr_cli.options.fit_options import FitOptions
from slr_cli.parallel import WORKERS, ordered_map
from slr_cli.progress import Progress
from slr_cli.reading import limits
from slr_cli.reading.formats.source import source_of
from slr_cli.reading.rows.groups import Label
from slr_cli.reading.table.names import loose


class Share(NamedTuple):
    """One file's part of a group."""

    file: LoadedFile
    number: int  # the group's, within that file


class FitGroup(NamedTuple):
    """What one fit is of: a file or the pool, and a group in it."""

    source: str
    label: Label | None  # None if the file could not be read
    shares: list[Share]

    @property
    def file(self) -> LoadedFile:
        """The first that has the group."""
        return self.shares[0].file

    @property
    def dropped(self) -> int:
        return sum(file.dropped.counts[number] for file, number in self.shares)

    @property
    def next_day_before(self) -> float:
        """If its times pass midnight, those below this are of the next day."""
        return next((file.next_day_before[at] for file, at in self.shares if file.next_day_before is not None), np.nan)

    @property
    def error(self) -> str | None:
        """What was wrong in reading its rows."""
        return next(filter(None, (file.error or file.faults.get(number) for file, number in self.shares)), None)

    def in_file(self, place: str, file: LoadedFile) -> str:
        """A place such as "line 4", with its file's name if the group is of a pool."""
        return place if self.source == file.source.name else f"{place} of {file.source.name}"


class Dataset(NamedTuple):
    groups: list[FitGroup]  # one for each fit
    titles: list[str]  # what tells each from the others
    rows: Rows
    moments: Moments
    files: list[LoadedFile]
    store: Store
    is_pooled: bool

    def excluded_counts(self) -> Floats:
        """For each fit, the rows that were left out of its table on request."""
        if self.is_pooled:
            return np.full(
                len(self.groups), float(sum(file.account.excluded_count for file in self.files if not file.error))
            )
        return np.array([group.file.account.excluded_count for group in self.groups], float)

    def place_in_words(self, place: int, fit: int) -> tuple[str, int]:
        """Such as "line 4", and the number alone."""
        file = self.files[place >> LINE_BITS]
        line = place - file.first_place
        return self.groups[fit].in_file(f"{file.line_word} {line}", file), line


def _fit_groups(files: list[LoadedFile], pool_name: str | None) -> list[FitGroup]:
    groups: dict[tuple[int | None, Label | None], FitGroup] = {}
    for file in files:
        if file.error:
            groups[file.number, None] = FitGroup(file.source.name, None, [Share(file, 0)])
        for number, label in enumerate(file.labels):
            key = None if pool_name else file.number, label
            group = groups.setdefault(key, FitGroup(pool_name or file.source.name, label, []))
            group.shares.append(Share(file, number))
    return list(groups.values())


def _titles(groups: list[FitGroup], names_files: bool) -> list[str]:
    def title(group: FitGroup) -> str:
        if not group.label:
            return group.source
        return ", ".join((group.source, *group.label) if names_files else group.label)

    columns = ["" if group.label is None else f"{group.file.y.name} on {group.file.x.name}" for group in groups]
    if len({loose(names) for names in set(columns) if names}) < 2:
        return [*map(title, groups)]
    return [f"{title(each)} ({names})" if names else title(each) for each, names in zip(groups, columns, strict=True)]


def _numbered_by_fit(files: list[LoadedFile], groups: list[FitGroup]) -> Iterator[StoredBlock]:
    """Takes the files' blocks over."""
    fits = [np.zeros(len(file.labels), np.intp) for file in files]
    for fit, group in enumerate(groups):
        for file, number in group.shares if group.label is not None else []:
            fits[file.number][number] = fit
    for file in files:
        yield from (block.renumbered(fits[file.number]) for block in file.blocks)
        file.blocks = []


def _coalesced(blocks: Iterator[StoredBlock], store: Store) -> Iterator[StoredBlock]:
    """Joins small blocks, so that a thousand small files are fitted as arrays."""
    for is_small, alike in groupby(blocks, lambda stored: stored.length <= SMALL_BLOCK_ROWS):
        run = list(alike)
        batches = np.cumsum([stored.length for stored in run]) // limits.BLOCK_ROWS if is_small else range(len(run))
        for _, members in groupby(zip(batches, run, strict=True), itemgetter(0)):
            batch = [stored for _, stored in members]
            yield store.add(Block.joined([stored.load() for stored in batch])) if len(batch) > 1 else batch[0]


def _read_files(files: list[LoadedFile], store: Store, progress: Progress) -> None:
    sizes = [file.source.size for file in files]
    progress.begin("Reading", None if None in sizes else sum(filter(None, sizes)))
    # Small files are mostly Python's work, on which threads only take turns.
    large_count = sum(size is None or size > limits.BLOCK_BYTES // 16 for size in sizes)
    file_workers = min(WORKERS, large_count)
    block_workers = WORKERS if file_workers < 2 else 2
    list(ordered_map(lambda file: file.read(store, progress, block_workers), files, file_workers))


def _pooled(files: list[LoadedFile], store: Store, progress: Progress) -> str:
    """Makes the files agree, and returns the pool's name."""
    from slr_cli.data.pooling import pool, to_read_again

    if again := list(to_read_again(files)):
        _read_files(again, store, progress)
    for file in again:
        files[file.number] = file
    return pool(files)


def load_dataset(options: FitOptions, stack: ExitStack, progress: Progress) -> Dataset:
    """The rows can be passed over until the stack is closed."""
    store = stack.enter_context(closing(Store()))
    sources = [source_of(each, stack if options.copies_rows or options.pool else None) for each in options.inputs]
    files = [LoadedFile(source, number, options) for number, source in enumerate(sources)]
    _read_files(files, store, progress)
    groups = _fit_groups(files, _pooled(files, store, progress) if options.pool else None)
    blocks = list(_coalesced(_numbered_by_fit(files, groups), store))
    return Dataset(
        groups=groups,
        titles=_titles(groups, options.has_several_tables),
        rows=Rows([block.load for block in blocks], len(groups)),
        moments=merged(ordered_map(StoredBlock.moments, blocks), NO_ROWS, len(groups)),
        files=files,
        store=store,
        is_pooled=options.pool,
    )
