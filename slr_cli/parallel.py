"""Work on all cores, in bounded memory, with results in a fixed order."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# Each worker holds a block or two, and past this many they mostly wait for Python's lock.
WORKERS = min(_CORES, 8)
LEAST_ITEMS_TO_FORK = 100

may_fork = False  # only the command may: a program that imports slr could have threads of its own


class _Task(Generic[Result]):
    def __init__(self, work: Callable[[], Result]) -> None:
        self._work = work
        self._error: Exception | None = None
        self.unfinished = threading.Lock()
        self.unfinished.acquire()

    def run(self) -> None:
        try:
            self._result = self._work()
        except Exception as error:
            self._error = error
        finally:
            del self._work  # and with it, its block
            self.unfinished.release()

    def result(self) -> Result:
        with self.unfinished:
            if self._error:
                raise self._error
            return self._result


class _Queue:
    """Tasks that no thread has begun. One that is taken back leaves nothing here, or memory would grow."""

    def __init__(self) -> None:
        self._tasks: deque[_Task[Any]] = deque()
        self._wake_ups: SimpleQueue[bool] = SimpleQueue()

    def put(self, task: _Task[Any]) -> None:
        self._tasks.append(task)
        self._wake_ups.put(True)

    def take_back(self, task: _Task[Any]) -> bool:
        with suppress(ValueError):
            self._tasks.remove(task)
            return True
        return False

    def serve(self) -> None:
        while self._wake_ups.get():
            with suppress(IndexError):
                self._tasks.popleft().run()
        self.close()  # for the next thread

    def close(self) -> None:
        self._wake_ups.put(False)


class _SharedPool:
    """Stages that feed one another share their threads, which end when the last stage does."""

    def __init__(self) -> None:
        self._lock, self._user_count = threading.RLock(), 0
        self._queue = _Queue()

    def __enter__(self) -> _Queue:
        with self._lock:
            self._user_count += 1
            # The caller works rather than waits. A thread more than there are cores often sleeps with Python's lock.
            for _ in range(WORKERS - 1 if self._user_count == 1 else 0):
                threading.Thread(target=self._queue.serve, daemon=True).start()
            return self._queue

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._user_count -= 1
            if not self._user_count:
                self._queue.close()
                self._queue = _Queue()


_POOL = _SharedPool()


def _on_threads(work: Callable[[Item], Result], items: Iterator[Item]) -> Iterator[Result]:
    # Executor.map would take all the items at once, which here is a whole file, and would leave the caller idle.
    tasks: deque[_Task[Result]] = deque()

    def next_result() -> Result:
        for task in tasks:
            if tasks[0].unfinished.locked() and queue.take_back(task):
                task.run()
        return tasks.popleft().result()

    with _POOL as queue:
        try:
            for item in items:
                tasks.append(_Task(partial(work, item)))
                queue.put(tasks[-1])
                if len(tasks) > WORKERS:
                    yield next_result()
            while tasks:
                yield next_result()
        finally:
            for task in tasks:
                queue.take_back(task)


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
