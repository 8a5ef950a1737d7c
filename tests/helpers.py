"""Data and independent answers that several tests share."""

import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parent.parent
SLR = [sys.executable, "-m", "slr_cli"]
XY = ("--x", "x", "--y", "y")
# By hand: Sxx = 10 and Sxy = 17, so the slope is 1.7 and the intercept 6 − 1.7 × 3 = 0.9.
FIVE = "x,y\n1,3\n2,5\n3,4\n4,8\n5,10\n"


def assert_five(record, dropped=0):
    assert (record["n"], record["n_dropped"]) == (5, dropped)
    assert (record["slope"], record["intercept"]) == pytest.approx((1.7, 0.9), rel=1e-12)


def assert_fields(record, expected, rel=1e-9):
    near = {
        name: value if isinstance(value, str | None) else pytest.approx(value, rel=rel, abs=0)
        for name, value in expected.items()
    }
    assert {name: record[name] for name in expected} == near


def codes(record):
    return [warning["code"] for warning in record["warnings"]]


def noisy(n=40, seed=0):
    random = np.random.default_rng(seed)
    x = random.uniform(1, 20, n).round(2)
    return {"x": x, "y": (30 + 2 * x + random.normal(0, 3, n)).round(2), "w": random.uniform(0.5, 3, n).round(2)}


def exact_line(xs, ys):
    """Slope, intercept and R² in exact fractions, from the numbers as they are written."""
    xs, ys = ([Fraction(str(value)) for value in values] for values in (xs, ys))
    x_mean, y_mean = sum(xs) / len(xs), sum(ys) / len(ys)
    sxx, syy = sum((x - x_mean) ** 2 for x in xs), sum((y - y_mean) ** 2 for y in ys)
    sxy = sum((x - x_mean) * (y - y_mean) for x, y in zip(xs, ys, strict=True))
    return {
        "slope": float(sxy / sxx),
        "intercept": float(y_mean - sxy / sxx * x_mean),
        "r_squared": float(sxy**2 / sxx / syy),
    }


def process(*arguments, **settings):
    return subprocess.run([*SLR, *map(str, arguments)], capture_output=True, timeout=60, check=False, **settings)
