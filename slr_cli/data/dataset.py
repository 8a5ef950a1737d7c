"""Reads all the inputs, and lays their rows out as one set of numbered fits."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, closing
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from slr_cli.arrays import Floats, Ints
from slr_cli.core.moments import NO_ROWS, Moments
from slr_cli.core.rows import SMALL_BLOCK_ROWS, Block, Rows, merged
from slr_cli.data.column_pair import ColumnPair
from slr_cli.data.loaded_file import LINE_BITS, LoadedFile, selection_of
from slr_cli.data.store import Store, StoredBlock, in_memory
from slr_cli.options.fit_options import FitOptions
from slr_cli.parallel import forked_map, ordered_map
from slr_cli.progress import Progress
from slr_cli.reading import limits
from slr_cli.reading.formats.source import source_of
from slr_cli.reading.rows.groups import Label
from slr_cli.reading.table.names import loose


class Share(NamedTuple):
    """One file's part of a group."""

    file: LoadedFile
    pair: ColumnPair
    number: int  # the group's, within that file


class FitGroup(NamedTuple):
    """What one fit is of: a file or the pool, a pair of its columns, and a group."""

    source: str
    label: Label | None  # None if the file or the columns could not be read
    shares: list[Share]

    @property
    def file(self) -> LoadedFile:
        """The first that has the group."""
        return self.shares[0].file

    @property
    def pair(self) -> ColumnPair:
        return self.shares[0].pair

    @property
    def dropped(self) -> int:
        return sum(pair.dropped.counts[number] + pair.blanks.counts[number] for _, pair, number in self.shares)

    @property
    def next_day_before(self) -> float:
        """If its times pass midnight, those below this are of the next day."""
        limits = (pair.next_day_before[at] for _, pair, at in self.shares if pair.next_day_before is not None)
        return next(limits, np.nan)

    @property
    def error(self) -> str | None:
        """What was wrong in reading its rows."""
        return next(filter(None, (pair.error or pair.faults.get(number) for _, pair, number in self.shares)), None)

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
    varying: str | None  # "x" or "y", if there is a fit for each of several columns
    families: Ints  # the fits that differ only in their label have the same number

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


def _varying(files: list[LoadedFile]) -> str | None:
    pairs = next((file.pairs for file in files if len(file.pairs) > 1), None)
    return None if pairs is None else "y" if pairs[0].x.selector == pairs[1].x.selector else "x"


def _fit_groups(
    files: list[LoadedFile], pool_name: str | None, key_of: Callable[[ColumnPair], Hashable]
) -> list[list[FitGroup]]:
    """By family."""
    families: defaultdict[Hashable, dict[Label | None, FitGroup]] = defaultdict(dict)
    for file in files:
        for pair in file.pairs:
            if pair.error:
                families[pair][None] = FitGroup(file.source.name, None, [Share(file, pair, 0)])
                continue
            family = families[key_of(pair) if pool_name else pair]
            for number, label in enumerate(file.labels):
                group = family.setdefault(label, FitGroup(pool_name or file.source.name, label, []))
                group.shares.append(Share(file, pair, number))
    return [list(family.values()) for family in families.values()]


def _titles(groups: list[FitGroup], names_files: bool, varying: str | None) -> list[str]:
    def title(group: FitGroup) -> str:
        column = [str(getattr(group.pair, varying).name)] if varying and not group.file.error else []
        parts = [*column, *(group.label or ())]
        return ", ".join([group.source, *parts] if names_files or not parts else parts)

    columns = ["" if group.label is None else f"{group.pair.y.name} on {group.pair.x.name}" for group in groups]
    if varying or len({loose(names) for names in set(columns) if names}) < 2:
        return [*map(title, groups)]
    return [f"{title(each)} ({names})" if names else title(each) for each, names in zip(groups, columns, strict=True)]


def _numbered_by_fit(files: list[LoadedFile], groups: list[FitGroup]) -> Iterator[StoredBlock]:
    """Takes the pairs' blocks over."""
    fits = {pair: np.zeros(len(file.labels), np.intp) for file in files for pair in file.pairs}
    for fit, group in enumerate(groups):
        for _, pair, number in group.shares if group.label is not None else []:
            fits[pair][number] = fit
    for pair, numbers in fits.items():
        yield from (block.renumbered(numbers) for block in pair.blocks)
        pair.blocks = []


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
    small = [file for file in files if file.source.is_small]

    def read_small(index: int) -> dict[str, Any]:
        small[index].read(in_memory, Progress())
        return small[index].outcome()

    for file, outcome in zip(small, forked_map(read_small, len(small)), strict=True):
        file.adopt(outcome, store.add)
        progress.advance(file.source.size or 0)
    for _ in ordered_map(
        lambda file: file.read(store.add, progress), [file for file in files if not file.source.is_small]
    ):
        pass


def _pooled(files: list[LoadedFile], store: Store, progress: Progress, key_of: Callable[[ColumnPair], Hashable]) -> str:
    """Makes the files agree, and returns the pool's name."""
    from slr_cli.data.pooling import pool, to_read_again

    if again := list(to_read_again(files)):
        _read_files(again, store, progress)
    for file in again:
        files[file.number] = file
    return pool(files, key_of)


def load_dataset(options: FitOptions, stack: ExitStack, progress: Progress) -> Dataset:
    """The rows can be passed over until the stack is closed."""
    store = stack.enter_context(closing(Store()))
    sources = [source_of(each, stack if options.copies_rows or options.pool else None) for each in options.inputs]
    selection = selection_of(options)
    files = [LoadedFile(source, number, options, selection) for number, source in enumerate(sources)]
    _read_files(files, store, progress)
    varying = _varying(files)

    def key_of(pair: ColumnPair) -> str:
        return loose(str(getattr(pair, varying).name)) if varying else ""

    families = _fit_groups(files, _pooled(files, store, progress, key_of) if options.pool else None, key_of)
    groups = [group for family in families for group in family]
    blocks = list(_coalesced(_numbered_by_fit(files, groups), store))
    return Dataset(
        groups=groups,
        titles=_titles(groups, options.has_several_tables, varying),
        rows=Rows([block.load for block in blocks], len(groups)),
        moments=merged(ordered_map(StoredBlock.moments, blocks), NO_ROWS, len(groups)),
        files=files,
        store=store,
        is_pooled=options.pool,
        varying=varying,
        families=np.repeat(np.arange(len(families)), [*map(len, families)]),
    )
