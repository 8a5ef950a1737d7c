"""Imports matplotlib, which refuses to load under a notebook's MPLBACKEND if that backend is not installed."""

import os
import sys
from contextlib import suppress

_backend = None if "matplotlib" in sys.modules else os.environ.pop("MPLBACKEND", None)
try:
    import matplotlib
finally:
    if _backend:
        os.environ["MPLBACKEND"] = _backend
if _backend:
    with suppress(ValueError):  # charts in files need none, but the caller's own may
        matplotlib.rcParams["backend"] = _backend
