import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.diagnostic import het_breuschpagan
from statsmodels.stats.stattools import durbin_watson

from tests.helpers import XY, assert_fields, codes, noisy


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("has_intercept", [True, False])
@pytest.mark.parametrize("levels", [3, 60])
def test_tests_equal_statsmodels(slr, small_blocks, is_weighted, has_intercept, levels):
    small_blocks()
    data = noisy(300)
    x = data["x"] = np.ceil(data["x"] * levels / 20)
    y, w = data["y"], data["w"] if is_weighted else np.ones(300)
    design = sm.add_constant(x)[:, 1 - has_intercept :]
    fit = sm.WLS(y, design, w).fit()
    means = sm.WLS(y, (x[:, None] == np.unique(x)) * 1.0, w).fit()
    expected = {
        "f": fit.fvalue,
        "ss_model": fit.ess,
        "ss_residual": fit.ssr,
        # statsmodels does not count the variance as a parameter.
        "aic": fit.aic + 2,
        "bic": fit.bic + np.log(300),
        "durbin_watson": durbin_watson(fit.wresid),
        "breusch_pagan_p": het_breuschpagan(fit.wresid, sm.add_constant(x))[1],
        "jarque_bera_p": stats.jarque_bera(fit.wresid).pvalue,
        "curvature_p": sm.WLS(y, np.column_stack([design, x**2]), w).fit().pvalues[-1],
        "lack_of_fit_p": means.compare_f_test(fit)[1],
    }
    flags = ["--weights", "w"] * is_weighted + ["--no-intercept"] * (not has_intercept)
    assert_fields(slr.fit(data, *XY, "--diagnose", *flags), expected, rel=1e-7)


def test_tests_that_cannot_be_made_are_null(slr):
    assert slr.fit("x,y\n1,3\n2,5\n3,4\n4,8\n", "--diagnose")["lack_of_fit_p"] is None
    record = slr.fit("x,y\n1,3\n1,5\n2,4\n2,8\n2,7\n", "--diagnose")
    assert (record["curvature_p"], record["lack_of_fit_p"]) == (None, None)


def test_the_screen_names_the_most_influential_rows(slr, small_blocks):
    small_blocks()
    data = noisy(100)
    cooks = sm.OLS(data["y"], sm.add_constant(data["x"])).fit().get_influence().cooks_distance[0]
    lines = slr.screen(data, *XY, "--diagnose").out.partition("Most influential rows")[2].splitlines()[2:5]
    assert [int(line.split()[1]) for line in lines] == list(np.argsort(-cooks)[:3] + 2)


def test_the_verdicts_are_those_of_the_warnings(slr):
    """The sets lie about the limits, where two rules would differ."""
    verdicts = {
        "autocorrelation": "miss alike",
        "curvature": "the points bend",
        "unequal_variance": "the scatter changes",
    }
    seen = set()
    for seed in range(40):
        noise, x = np.random.default_rng(seed).normal(size=31), np.arange(30)
        data = {"x": x, "y": x + (noise[1:] + 0.6 * noise[:-1]) * (1 + seed % 2 * x / 8) + seed % 3 * x**2 / 150}
        screen, found = slr.screen(data, "--diagnose").prose, codes(slr.fit(data))
        assert {code for code, verdict in verdicts.items() if verdict in screen} == set(found) & set(verdicts)
        seen |= set(found)
    assert seen >= set(verdicts)
