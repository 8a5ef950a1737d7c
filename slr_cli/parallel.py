"""Work on all cores, in bounded memory, with results in a fixed order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# Each worker holds a block or two, and past this many they mostly wait for Python's lock.
WORKERS = min(_CORES, 4)


def _on_threads(work: Callable[[Item], Result], items: Iterator[Item], workers: int) -> Iterator[Result]:
    from concurrent.futures import Future, ThreadPoolExecutor

    pool = ThreadPoolExecutor(workers)
    # Executor.map would take all the items at once, which here is a whole file.
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > workers + 1:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def ordered_map(work: Callable[[Item], Result], items: Iterable[Item], workers: int = WORKERS) -> Iterator[Result]:
    """Like `map`. Results keep the order of the items, so the last digit of a sum never varies."""
    items = iter(items)
    first = list(islice(items, 2))
    is_serial = len(first) < 2 or workers < 2
    items = chain(iter(first), items)
    del first  # so that these items are freed once they are done
    yield from map(work, items) if is_serial else _on_threads(work, items, workers)
