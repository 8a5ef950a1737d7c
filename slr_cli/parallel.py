"""Work on all cores, in bounded memory, with results in a fixed order."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Item = TypeVar("Item")
Result = TypeVar("Result")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# Each worker holds a block or two, and past this many they mostly wait for Python's lock.
WORKERS = min(_CORES, 8)
LEAST_ITEMS_TO_FORK = 100

may_fork = False  # only the command may: a program that imports slr could have threads of its own


class _SharedPool:
    """Stages that feed one another share their threads, which end when the last stage does."""

    def __init__(self) -> None:
        self._lock, self._user_count = threading.RLock(), 0
        self._pool: Executor | None = None

    def __enter__(self) -> "Executor":
        from concurrent.futures import ThreadPoolExecutor

        with self._lock:
            # The caller works rather than waits. A thread more than there are cores often sleeps with Python's lock.
            self._pool, self._user_count = self._pool or ThreadPoolExecutor(WORKERS - 1), self._user_count + 1
            return self._pool

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._user_count -= 1
            if self._pool and not self._user_count:
                self._pool.shutdown(wait=False, cancel_futures=True)
                self._pool = None


_POOL = _SharedPool()


class _Task(Generic[Result]):
    def __init__(self, pool: "Executor", work: Callable[[], Result]) -> None:
        # The pool's queue keeps a cancelled task until a thread is free, so it must not keep the task's block.
        self._unstarted = unstarted = [work]
        self.future = pool.submit(lambda: unstarted.pop()())

    def run_here(self, blank: "Future[Result]") -> None:
        """Takes the task back from the pool, unless a thread has begun it."""
        if self.future.cancel():
            self.future = blank
            try:
                blank.set_result(self._unstarted.pop()())
            except Exception as error:
                blank.set_exception(error)


def _on_threads(work: Callable[[Item], Result], items: Iterator[Item]) -> Iterator[Result]:
    from concurrent.futures import Future

    # Executor.map would take all the items at once, which here is a whole file.
    tasks: deque[_Task[Result]] = deque()

    def next_result() -> Result:
        for task in tasks:
            if not tasks[0].future.done():
                task.run_here(Future())
        return tasks.popleft().future.result()

    with _POOL as pool:
        try:
            for item in items:
                tasks.append(_Task(pool, partial(work, item)))
                if len(tasks) > WORKERS:
                    yield next_result()
            while tasks:
                yield next_result()
        finally:
            for task in tasks:
                task.future.cancel()


def ordered_map(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`. Results keep the order of the items, so the last digit of a sum never varies."""
    items = iter(items)
    first = list(islice(items, 2))
    is_serial = len(first) < 2 or WORKERS < 2
    items = chain(iter(first), items)
    del first  # so that these items are freed once they are done
    yield from map(work, items) if is_serial else _on_threads(work, items)


_inherited_work: Callable[[int], Any]


def _start_child(work: Callable[[int], Any]) -> None:
    global _inherited_work, WORKERS
    _inherited_work, WORKERS = work, 1
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports it
    for name in signal.SIGTERM, signal.SIGHUP:
        signal.signal(name, signal.SIG_DFL)


def _work_in_child(index: int) -> Any:
    return _inherited_work(index)


def forked_map(work: Callable[[int], Result], count: int) -> Iterator[Result]:
    """The work for each index, in order. For work that is mostly Python's, on which threads only take turns."""
    if not may_fork or count < LEAST_ITEMS_TO_FORK or WORKERS < 2:
        yield from map(work, range(count))
        return
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    pool = ProcessPoolExecutor(WORKERS, multiprocessing.get_context("fork"), _start_child, (work,))
    try:
        yield from pool.map(_work_in_child, range(count), chunksize=LEAST_ITEMS_TO_FORK // 4)
    finally:
        pool.shutdown(cancel_futures=True)
