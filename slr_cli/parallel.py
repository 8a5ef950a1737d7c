"""Work on all cores, in bounded memory, with results in a fixed order."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from queue import Empty, SimpleQueue
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# Each worker holds a block or two, and past this many they mostly wait for Python's lock.
WORKERS = min(_CORES, 4)


class _Task(Generic[Result]):
    def __init__(self, work: Callable[[], Result]) -> None:
        self.work, self.done = work, threading.Event()
        self.error: Exception | None = None

    def run(self) -> None:
        try:
            self.result = self.work()
        except Exception as error:
            self.error = error
        self.done.set()


def _serve(waiting: "SimpleQueue[_Task[Any] | None]") -> None:
    while task := waiting.get():
        task.run()
        del task


def _finish(task: _Task[Result], waiting: "SimpleQueue[_Task[Any] | None]") -> Result:
    with suppress(Empty):
        while not task.done.is_set() and (other := waiting.get_nowait()):
            other.run()
    task.done.wait()
    if task.error:
        raise task.error
    return task.result


def ordered_map(work: Callable[[Item], Result], items: Iterable[Item], workers: int = WORKERS) -> Iterator[Result]:
    """Like `map`. Results keep the order of the items, so the last digit of a sum never varies.

    The caller is one of the workers. With a thread more than there are cores, as in a ThreadPoolExecutor,
    one is often put to sleep holding Python's lock, and the others stall.
    """
    items = iter(items)
    first = list(islice(items, 2))
    is_serial, items = len(first) < 2 or workers < 2, chain(iter(first), items)
    del first
    if is_serial:
        yield from map(work, items)
        return
    waiting: SimpleQueue[_Task[Any] | None] = SimpleQueue()
    for _ in range(workers - 1):
        threading.Thread(target=_serve, args=(waiting,), daemon=True).start()
    running: deque[_Task[Result]] = deque()
    try:
        for item in items:
            running.append(_Task(partial(work, item)))
            waiting.put(running[-1])
            if len(running) > workers + 1:
                yield _finish(running.popleft(), waiting)
        while running:
            yield _finish(running.popleft(), waiting)
    finally:
        with suppress(Empty):
            while True:
                waiting.get_nowait()
        for _ in range(workers - 1):
            waiting.put(None)
