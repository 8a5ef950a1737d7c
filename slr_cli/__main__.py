"""The entry point of `slr` and of `python -m slr_cli`."""

import atexit
import gc
import os
import sys
from contextlib import suppress


def main() -> None:
    # A run is mostly imports, which make objects but no garbage.
    gc.set_threshold(200_000)
    # BLAS's threads would compete with the reader's, and their number would change the last digit of a sum.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # A large fit is quicker when Arrow shares NumPy's allocator than when it keeps pools of its own.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Freeing one large block teaches glibc to reuse smaller ones, instead of mapping each afresh.
    bytes(8 << 20)
    sys.stdout, sys.stderr = (stream or open(os.devnull, "w") for stream in (sys.stdout, sys.stderr))
    try:
        from slr_cli.cli.main import run

        code = run(sys.argv[1:])
    except KeyboardInterrupt:
        code = 130
    atexit._run_exitfuncs()
    for stream in sys.stdout, sys.stderr:
        with suppress(OSError):
            stream.flush()
    # Every file is closed by now, and tearing down NumPy and Arrow would add a tenth to a small fit.
    os._exit(code)


if __name__ == "__main__":
    main()
