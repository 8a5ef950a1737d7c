import mpmath
import numpy as np
import pytest
from scipy import stats

from slr_cli.core.distributions import chi_squared_tail_1, f_tail, t_critical, t_tail

DF = np.array([1, 1.3, 2, 3, 5, 11.26, 29, 31, 48, 1e3, 1e6, 1e9])


@pytest.mark.parametrize("t", [0, 0.1, 1, 1.7, 1.75, 2, 5, 30])
def test_t_tail_equals_scipy(t):
    assert t_tail(np.full(len(DF), t), DF) == pytest.approx(2 * stats.t.sf(t, DF), rel=1e-11, abs=0)


@pytest.mark.parametrize(("t", "df"), [(1e-8, 1), (1e15, 1), (1e9, 7), (300, 100), (37, 1e5), (1e4, 60)])
def test_far_tails_equal_mpmath(t, df):
    with mpmath.workdps(60):
        expected = mpmath.betainc(df / 2, 0.5, 0, df / (df + mpmath.mpf(t) ** 2), regularized=True)
    assert t_tail(np.array([float(t)]), df)[0] == pytest.approx(float(expected), rel=1e-12, abs=0)


@pytest.mark.parametrize("tail", [0.99, 0.5, 0.05, 0.01, 1e-6, 1e-14])
def test_t_critical_equals_scipy(tail):
    assert t_critical(tail, DF) == pytest.approx(stats.t.isf(tail / 2, DF), rel=1e-11)


@pytest.mark.parametrize("model_df", [1, 2, 17, 1e5])
@pytest.mark.parametrize("f", [0.2, 1, 1.01, 3])
def test_f_tail_equals_scipy(f, model_df):
    df = DF[:-1]
    assert f_tail(np.full(len(df), f), model_df, df) == pytest.approx(stats.f.sf(f, model_df, df), rel=1e-8, abs=1e-300)


def test_chi_squared_equals_scipy():
    statistics = np.array([0, 0.5, 6.6, 300])
    assert chi_squared_tail_1(statistics) == pytest.approx(stats.chi2.sf(statistics, 1), rel=1e-12, abs=0)


def test_undefined_stays_undefined():
    assert np.isnan(t_tail(np.array([np.nan, 1, 1]), np.array([5, 0, np.nan]))).all()
    assert np.isnan(t_critical(0.05, np.array([0, -1, np.nan]))).all()
