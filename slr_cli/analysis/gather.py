"""Reads all the inputs, and lays their rows out as one set of numbered fits."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

import numpy as np

from slr_cli.analysis.intake import LINE_BITS, Intake
from slr_cli.analysis.store import Store
from slr_cli.arrays import Ints
from slr_cli.core.rows import Block, Rows
from slr_cli.errors import shown
from slr_cli.parallel import WORKERS, ordered_map
from slr_cli.progress import Progress
from slr_cli.reading import limits
from slr_cli.reading.labels import Label
from slr_cli.reading.names import loose
from slr_cli.reading.source import Source, size_of
from slr_cli.request import FitRequest

SMALL_BLOCK_ROWS = limits.BLOCK_ROWS // 8


class Subject(NamedTuple):
    """What one fit is of: a file or the pool, and a group in it."""

    source: str
    label: Label | None  # None if the file could not be read
    shares: list[tuple[Intake, int]]  # each file that has the group, and its number there

    @property
    def intake(self) -> Intake:
        return self.shares[0][0]

    @property
    def dropped(self) -> int:
        return sum(intake.dropped.counts[number] for intake, number in self.shares)


class Gathered(NamedTuple):
    subjects: list[Subject]
    rows: Rows
    intakes: list[Intake]
    store: Store

    def place_in_words(self, place: int, group: int) -> tuple[str, int]:
        """Such as "line 4", and the number alone."""
        intake, line = self.intakes[place >> LINE_BITS], place & (1 << LINE_BITS) - 1
        is_pooled = self.subjects[group].source != intake.source.name
        return f"{intake.line_word} {line}" + f" of {intake.source.name}" * is_pooled, line


def _unlike(intake: Intake, first: Intake) -> str | None:
    """Why a file's columns cannot be pooled with those of the first."""
    for name, style, first_name, first_style in zip(
        intake.names, intake.styles, first.names, first.styles, strict=False
    ):
        if loose(str(name)) != loose(str(first_name)):
            return f"has {shown(str(name))} where {first.source.name} has {shown(str(first_name))}; name both columns"
        units = {getattr(each, "unit", None) for each in (style, first_style)}
        currencies = {getattr(each, "currency", "") for each in (style, first_style)} - {""}
        if len(currencies) > 1 or (len(units) > 1 and units != {"", "%"}):
            return f"{shown(str(name))} is of another kind or unit than in {first.source.name}"
    return None


def _subjects(intakes: list[Intake], pool: bool) -> list[Subject]:
    readable = [intake for intake in intakes if not intake.error]
    for intake in readable[1:] if pool else []:
        if reason := _unlike(intake, readable[0]):
            intake.fail(f"cannot be pooled: {reason}")
    pool_name = " + ".join(intake.source.name for intake in readable if not intake.error) if pool else ""
    subjects: dict[tuple[int, Label | None], Subject] = {}
    for intake in intakes:
        if intake.error:
            subjects[intake.number, None] = Subject(intake.source.name, None, [(intake, 0)])
        for number, label in enumerate(intake.labels):
            new = Subject(pool_name or intake.source.name, label, [])
            subjects.setdefault((-1 if pool else intake.number, label), new).shares.append((intake, number))
    return list(subjects.values())


def _renumbered(load: Callable[[], Block], fits: Ints, offsets: list[float]) -> Block:
    block = load()
    x, y = (
        values + offset if offset else values
        for values, offset in zip((block.x, block.y), offsets, strict=True)
    )
    return block._replace(runs=block.runs._replace(groups=fits[block.runs.groups]), x=x, y=y)


def _loaders(
    intakes: list[Intake], subjects: list[Subject], pool: bool
) -> Iterator[tuple[int, Callable[[], Block]]]:
    fits = [np.zeros(len(intake.labels), np.intp) for intake in intakes]
    for fit, subject in enumerate(subjects):
        for intake, number in subject.shares if subject.label is not None else []:
            fits[intake.number][number] = fit
    readable = [intake for intake in intakes if not intake.error]
    for intake in readable:
        # Pooled files must count from one origin.
        common = readable[0].styles if pool else intake.styles
        offsets = [intake.styles[at].origin - common[at].origin for at in (0, 1)]
        intake.styles = [
            style._replace(origin=each.origin) for style, each in zip(intake.styles, common, strict=True)
        ]
        for length, load in intake.blocks:
            yield length, partial(_renumbered, load, fits[intake.number], offsets)
        intake.blocks = []


def _coalesced(
    loaders: Iterator[tuple[int, Callable[[], Block]]], store: Store
) -> Iterator[Callable[[], Block]]:
    """Joins small blocks, so that a thousand small files are fitted as arrays."""
    small: list[Callable[[], Block]] = []
    rows = 0

    def joined() -> list[Callable[[], Block]]:
        return [store.add(Block.joined([load() for load in small]))] if len(small) > 1 else small

    for length, load in loaders:
        if length > SMALL_BLOCK_ROWS or rows > limits.BLOCK_ROWS:
            yield from joined()
            small, rows = [], 0
        small.append(load)
        rows += limits.BLOCK_ROWS + 1 if length > SMALL_BLOCK_ROWS else length
    yield from joined()


def gather(request: FitRequest, stack: ExitStack, progress: Progress) -> Gathered:
    store = Store(stack)
    kept = stack if request.copies_rows else None
    intakes = [Intake(Source(path, kept), number, request) for number, path in enumerate(request.files)]
    sizes = [size_of(path) for path in request.files]
    progress.begin("Reading", None if None in sizes else sum(filter(None, sizes)))
    # Small files are mostly Python's work, on which threads only take turns.
    is_large = [size is None or size > limits.BLOCK_BYTES // 16 for size in sizes]
    file_workers = min(WORKERS, sum(is_large))
    block_workers = WORKERS if file_workers < 2 else 2
    list(ordered_map(lambda intake: intake.read(store, progress, block_workers), intakes, file_workers))
    subjects = _subjects(intakes, request.pool)
    loaders = list(_coalesced(_loaders(intakes, subjects, request.pool), store))
    return Gathered(subjects, Rows(loaders, len(subjects)), intakes, store)
