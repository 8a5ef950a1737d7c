"""Tail areas of Student's t, F and χ², on arrays. NaN goes in and comes out at no cost."""

import math
from functools import lru_cache

import numpy as np

from slr_cli.arrays import Floats, ignoring_float_errors

NORMAL_DF = 1e12  # Student's t with this many degrees of freedom serves as the normal distribution


def _stirling_error(z: float) -> float:
    r = 1 / (z * z)
    return (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r * (1 / 1680 - r / 1188)))) / z


@lru_cache(maxsize=4096)
def _scalar_log_beta(a: float, b: float) -> float:
    small, large = sorted((a, b))
    if large < 15:
        return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    # Two large log-gammas would cancel, so their difference comes from Stirling's series.
    total = small + large
    difference = small - small * math.log(large) - (total - 0.5) * math.log1p(small / large)
    return math.lgamma(small) + difference + _stirling_error(large) - _stirling_error(total)


def _log_beta(a: Floats, b: Floats) -> Floats:
    return np.fromiter(map(_scalar_log_beta, a.tolist(), b.tolist()), float, len(a))


def _beta_fraction(a: Floats, b: Floats, x: Floats, y: Floats) -> Floats:
    """The continued fraction of DiDonato and Morris, by Lentz's method. It never forms 1 − x."""
    lead, total, one_plus_y = a * y - b * x + 1, a + b - 1, 1 + y
    value = a * lead / (a + 1)
    c, d = value, np.zeros_like(value)
    moving = np.ones(len(value), bool)
    m = 0
    while moving.any():
        m += 1
        a_m = a + m
        below = a_m + (m - 1)
        middle = m * (b - m) * x / below
        numerator = (a_m - 1) * (total + m) * middle * x / below
        denominator = m + middle + a_m * (lead + m * one_plus_y) / (below + 2)
        d = 1 / (denominator + numerator * d)
        c = denominator + numerator / c
        step = c * d
        # A settled entry is left alone, so that its digits do not depend on its neighbours.
        value = np.where(moving, value * step, value)
        moving &= abs(step - 1) > 1e-15
    return value


@ignoring_float_errors
def f_tail(f: Floats, model_df: Floats | float, df: Floats | float) -> Floats:
    """P(F > f), as the regularised incomplete beta function."""
    odds, a, b = np.broadcast_arrays(f * model_df / df, df / 2, model_df / 2)
    tail = np.full(odds.shape, np.nan)
    defined = (odds >= 0) & (a > 0) & (b > 0)
    if not defined.any():
        return tail
    odds, a, b = odds[defined], a[defined], b[defined]
    x, y = 1 / (1 + odds), 1 / (1 + 1 / odds)
    front = np.exp(-a * np.log1p(odds) - b * np.log1p(1 / odds) - _log_beta(a, b))
    # The fraction converges quickly only on the near side of the mean.
    swap = y * (a + b + 2) < b + 1
    near = front / _beta_fraction(*np.where(swap, (b, a, y, x), (a, b, x, y)))
    tail[defined] = np.where(swap, 1 - near, near)
    return tail


@ignoring_float_errors
def t_tail(t: Floats, df: Floats | float) -> Floats:
    """P(|T| > |t|): the two-sided p-value."""
    return f_tail(t * t, 1, df)


@lru_cache(maxsize=8)
def _t_critical(tails: tuple[float, ...], dfs: tuple[float, ...]) -> Floats:
    tail, df = np.array(tails), np.array(dfs)
    root = np.sqrt(-2 * np.log(tail / 2))
    z = np.maximum(root - (2.30753 + 0.27061 * root) / (1 + root * (0.99229 + 0.04481 * root)), 1e-3)
    t = np.sqrt(df * np.expm1(z * z * (df - 0.4) / df**2))
    log_scale = -_log_beta(df / 2, np.full_like(df, 0.5)) - np.log(df) / 2
    moving = np.ones(len(t), bool)
    for _ in range(100):
        # Newton's method on log tail against log t, a curve that is concave and nearly straight.
        area = t_tail(np.where(moving, t, np.nan), df)
        density = np.exp(log_scale - (df + 1) / 2 * np.log1p(t * t / df))
        step = np.minimum(np.log(area / tail) * area / (2 * t * density), 2)
        t = np.where(moving, t * np.exp(step), t)
        moving &= abs(step) > 1e-8
        if not moving.any():
            break
    return np.asarray(t)


@ignoring_float_errors
def t_critical(tail: Floats | float, df: Floats | float) -> Floats:
    """The t with P(|T| > t) = tail."""
    tail, df = np.broadcast_arrays(np.atleast_1d(tail), df)
    critical = np.full(df.shape, np.nan)
    defined = (df > 0) & (tail > 0)
    if defined.any():
        # As complex numbers, the pairs sort and compare in one step.
        pairs, index = np.unique(tail[defined] + 1j * df[defined], return_inverse=True)
        critical[defined] = _t_critical(tuple(pairs.real), tuple(pairs.imag))[index]
    return critical


def normal_critical(tail: float) -> float:
    """The z with P(|Z| > z) = tail."""
    return float(t_critical(tail, NORMAL_DF)[0])


def chi_squared_tail(statistic: Floats, df: Floats) -> Floats:
    """χ²/df is F with endless degrees of freedom below the line."""
    return f_tail(statistic / df, df, 1e18)


def chi_squared_tail_1(statistic: Floats) -> Floats:
    return np.array([math.erfc(root) for root in np.sqrt(statistic / 2).tolist()])


def chi_squared_tail_2(statistic: Floats) -> Floats:
    return np.exp(-statistic / 2)
