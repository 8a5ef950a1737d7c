"""The share of a fit, after start-up, that no worker can take: python main_thread.py FILE."""

import statistics
import sys
import time
from functools import partial

import slr_cli
from slr_cli import parallel


def share(path):
    """Runs on one thread, and times the work that would have gone to the others."""
    spent = []

    def timed(work, item):
        start, count = time.perf_counter(), len(spent)
        result = work(item)
        if len(spent) == count:  # else this was a whole file, whose blocks have been timed
            spent.append(time.perf_counter() - start)
        return result

    parallel.WORKERS, parallel.map = 1, lambda work, items: map(partial(timed, work), items)
    start = time.perf_counter()
    slr_cli.fit(path, x="x", y="y")
    return 1 - sum(spent) / (time.perf_counter() - start)


if __name__ == "__main__":
    _, *shares = (share(sys.argv[1]) for _ in range(6))
    print(f"\nThe main thread's share: {statistics.median(shares):.1%}")
