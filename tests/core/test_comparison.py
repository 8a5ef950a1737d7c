import pandas as pd
import pytest
import statsmodels.formula.api as formulas

from tests.helpers import XY, assert_fields, noisy

FRAME = pd.DataFrame(noisy(60) | {"g": list("abc" * 20)})
FRAME["y"] += 2 * (FRAME.g == "b")


@pytest.mark.parametrize("flags", [[], ["--weights", "w"]])
@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1e160, 0), (1, 1e6)])
def test_equals_the_analysis_of_covariance(slr, flags, unit, offset):
    one, parallel, separate = (
        formulas.wls(formula, FRAME, weights=FRAME.w if flags else 1.0).fit()
        for formula in ("y ~ x", "y ~ x + g", "y ~ x * g")
    )
    expected = {
        "equal_slopes_p": separate.compare_f_test(parallel)[1],
        "equal_intercepts_p": parallel.compare_f_test(one)[1],
        "common_slope": parallel.params["x"],
        "common_slope_se": parallel.bse["x"],
    }
    moved = FRAME.assign(x=FRAME.x * unit + offset, y=FRAME.y * unit + offset)
    for record in slr.fits(moved.to_dict("list"), *XY, "--by", "g", "--na", "none", *flags):
        assert_fields(record, expected, rel=1e-7)


def test_each_file_has_its_own_comparison_and_failed_groups_take_no_part(slr):
    alone = slr.fits(FRAME.to_dict("list"), *XY, "--by", "g")[0]
    slr.write(pd.concat([FRAME[:30], FRAME[:1].assign(g="d")]).to_dict("list"), "more.csv")
    records = slr.fits(FRAME.to_dict("list"), "more.csv", *XY, "--by", "g")
    assert records[0]["equal_slopes_p"] == pytest.approx(alone["equal_slopes_p"])
    expected = formulas.ols("y ~ x + g", FRAME[:30]).fit().params["x"]
    assert [each["common_slope"] for each in records[3:]] == pytest.approx([expected] * 3 + [None])


@pytest.mark.parametrize("flags", [["--se", "hc3"], ["--method", "theil-sen"], ["--where", "g==a"]])
def test_there_is_none_without_its_assumptions(slr, flags):
    assert slr.fits(FRAME.to_dict("list"), *XY, "--by", "g", *flags)[0]["equal_slopes_p"] is None
