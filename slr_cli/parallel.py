"""Work on all cores, in bounded memory, with results in a fixed order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Item = TypeVar("Item")
Result = TypeVar("Result")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# Each worker holds a block or two, and past this many they mostly wait for Python's lock.
WORKERS = min(_CORES, 4)


class _Task(Generic[Result]):
    def __init__(self, pool: "Executor", work: Callable[[], Result]) -> None:
        self.work, self.future = work, pool.submit(work)

    def run_here(self, blank: "Future[Result]") -> None:
        """Takes the task back from the pool, unless a thread has begun it."""
        if self.future.cancel():
            self.future = blank
            try:
                blank.set_result(self.work())
            except Exception as error:
                blank.set_exception(error)


def _on_threads(work: Callable[[Item], Result], items: Iterator[Item], workers: int) -> Iterator[Result]:
    from concurrent.futures import Future, ThreadPoolExecutor

    # The caller works rather than waits. A thread more than there are cores is often put to sleep with Python's lock.
    pool = ThreadPoolExecutor(workers - 1)
    # Executor.map would take all the items at once, which here is a whole file.
    tasks: deque[_Task[Result]] = deque()

    def next_result() -> Result:
        for task in tasks:
            if not tasks[0].future.done():
                task.run_here(Future())
        return tasks.popleft().future.result()

    try:
        for item in items:
            tasks.append(_Task(pool, partial(work, item)))
            if len(tasks) > workers + 1:
                yield next_result()
        while tasks:
            yield next_result()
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
