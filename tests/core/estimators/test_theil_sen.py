import numpy as np
import pytest
from scipy import stats
from sklearn.model_selection import KFold

from slr_cli.core.estimators import pair_slopes
from tests.helpers import XY, assert_fields, noisy

SHAPES = {
    "noisy": lambda x, noise: (x, x + noise),
    "ties in both": lambda x, noise: (x.round(), (x + noise).round()),
    "one decimal": lambda x, noise: (x.round(1), (x + noise).round(1)),
    "an exact line": lambda x, noise: (np.arange(len(x)) / 10, np.arange(len(x)) * 0.03 + 1),
    "mostly flat": lambda x, noise: (x, (noise > 1) * 1.0),
    "mostly flat, one row wild": lambda x, noise: (x, np.append(1e15, (noise * (noise > 0))[1:])),
    "a fifth of y huge": lambda x, noise: (x, np.where(np.arange(len(x)) % 5, 2 * x + noise, 1e17)),
    "a fifth of both huge": lambda x, noise: (
        np.where(np.arange(len(x)) % 5, x, 1e17 + 99 * x),
        np.where(np.arange(len(x)) % 5, 2 * x + noise, 2e17 + 198 * x + 99 * noise),
    ),
    "two values of x": lambda x, noise: (np.arange(len(x)) % 2 * 1.0, noise),
    "heavy tails": lambda x, noise: (1 / x, 1 / noise),
    "a large offset": lambda x, noise: (1.7e9 + np.arange(len(x)), 1e6 + noise),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("n", [6, 257, 700])
def test_equals_scipy(slr, monkeypatch, shape, n):
    monkeypatch.setattr(pair_slopes, "LEAST_SAMPLE", 100)  # so that these few rows take several rounds
    monkeypatch.setattr(pair_slopes, "CACHED_ROWS", 128)
    x, y = SHAPES[shape](*np.random.default_rng(n).normal(size=(2, n)))
    expected = stats.theilslopes(y, x, 0.9, method="joint")
    record = slr.fit({"x": x, "y": y}, "--method", "theil-sen", "--level", 0.9, "--keep-total")
    found = [record[name] for name in ("slope", "intercept", "slope_low", "slope_high")]
    assert found == pytest.approx(list(expected), rel=1e-9, abs=1e-12)
    kendall = [
        None if np.isnan(each) or (each == 0 and at) else each
        for at, each in enumerate(stats.kendalltau(x, y, method="asymptotic"))
    ]
    assert_fields(record, dict(zip(["kendall_tau", "slope_p"], kendall, strict=True)), rel=1e-8)
    assert {record[name] for name in ("slope_se", "intercept_low", "loo_rmse")} == {None}


def test_metrics_and_folds_use_the_robust_line(slr):
    data = noisy()
    x, y = data["x"], data["y"]

    def errors(train, test):
        line = stats.theilslopes(y[train], x[train], method="joint")
        return y[test] - line.intercept - line.slope * x[test]

    fitted = errors(slice(None), slice(None))
    held_out = np.concatenate([errors(*split) for split in KFold(4, shuffle=True, random_state=0).split(x)])
    expected = {
        "mae": abs(fitted).mean(),
        "r_squared": 1 - (fitted**2).mean() / y.var(),
        "cv_mae": abs(held_out).mean(),
    }
    assert_fields(slr.fit(data, *XY, "--method", "theil-sen", "--cv", 4), expected)
