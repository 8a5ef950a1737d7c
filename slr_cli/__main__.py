"""The entry point of `slr` and of `python -m slr_cli`. Whatever changes the whole process is done here alone."""

import atexit
import gc
import os
import sys


def _tune_process() -> None:
    # A run is mostly imports, which make objects but no garbage.
    gc.set_threshold(200_000)
    # BLAS would start threads that are never used.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # A large fit is quicker when Arrow shares NumPy's allocator than when it keeps pools of its own.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Arrow's own allocator then lies idle, and need not start a thread.
    os.environ.setdefault("JE_ARROW_MALLOC_CONF", "background_thread:false")
    if sys.platform != "win32":
        sys.setdlopenflags(os.RTLD_LAZY)  # few of Arrow's functions are ever called
    # From deep in our imports, NumPy's take a fifth longer: Python 3.11 keeps mapping and unmapping its stack.
    import numpy  # noqa: F401

    from slr_cli import parallel

    parallel.may_fork = sys.platform == "linux"


def _discard_unwritable_output() -> None:
    """The failure has been reported, and Python would report it again as it exits."""
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def main() -> None:
    # Registered first, this runs after every other clean-up, and spares taking the imported modules apart.
    codes: list[int] = []
    atexit.register(lambda: os._exit(codes[0]) if codes else None)
    sys.stdout, sys.stderr = (stream or open(os.devnull, "w") for stream in (sys.stdout, sys.stderr))
    try:
        _tune_process()
        from slr_cli.cli.main import run

        code = run(sys.argv[1:])
    except KeyboardInterrupt:
        code = 130
    _discard_unwritable_output()
    codes.append(code)
    sys.exit(code)


if __name__ == "__main__":
    main()
