import json
import threading
import weakref

import numpy as np
import pytest

from slr_cli import parallel
from tests.helpers import XY, process


def test_finished_items_are_freed_while_every_thread_is_busy(monkeypatch):
    monkeypatch.setattr(parallel, "WORKERS", 2)
    both_began = threading.Barrier(2, timeout=20)

    def most_alive(_):
        seen = []

        def blocks():
            for _ in range(50):
                seen.append(weakref.ref(block := np.zeros(1)))
                yield block

        both_began.wait()
        counts = [sum(each() is not None for each in seen) for _ in parallel.ordered_map(len, blocks())]
        both_began.wait()
        return max(counts)

    assert max(parallel.ordered_map(most_alive, range(2))) < 10


def test_an_error_comes_in_its_turn_and_the_threads_then_end(monkeypatch):
    monkeypatch.setattr(parallel, "WORKERS", 4)
    others, found = set(threading.enumerate()), []
    with pytest.raises(ZeroDivisionError):
        for result in parallel.ordered_map(lambda number: 60 // (5 - number), range(100)):
            found.append(result)
    assert found == [12, 15, 20, 30, 60]
    for thread in set(threading.enumerate()) - others:
        thread.join(20)
        assert not thread.is_alive()


def test_many_small_files_keep_their_order_and_their_errors(tmp_path):
    paths = [tmp_path / f"{slope}.csv" for slope in range(parallel.LEAST_ITEMS_TO_FORK + 20)]
    for slope, path in enumerate(paths):
        path.write_text("x,y\n" + "".join(f"{x},{slope * x + abs(x)}\n" for x in range(-2, 3)))
    paths[0].write_text("x,y\n1,2\n2,oops\n3,5\n")
    ran = process("fit", *paths, *XY, "--format", "json")
    failed, *others = map(json.loads, ran.stdout.splitlines())
    assert (ran.returncode, "oops" in failed["message"]) == (1, True)
    assert [each["slope"] for each in others] == pytest.approx(list(range(1, len(paths))))


@pytest.mark.parametrize("flags", [["--pool"], ["--pool", "--by", "g", "--log", "y"], ["--y", "y*2", "--ahead", "1"]])
def test_other_processes_read_files_as_this_one_does(slr, flags):
    rows = [f"2024-01-0{day},{day * day}.5MiB,{'ab'[day % 2]}\n" for day in range(1, 9)]
    paths = [slr.write("x,y,g\n" + "".join(rows[at % 3 :]), f"{at}.csv") for at in range(parallel.LEAST_ITEMS_TO_FORK)]
    arguments = "fit", *paths, *XY, *flags, "--format", "csv"
    ran = process(*arguments)
    assert (ran.returncode, ran.stdout.decode()) == (0, slr(*arguments).out)
