import numpy as np
import pytest
import statsmodels.api as sm

from tests.helpers import FIVE, XY, noisy


def column(rows, name):
    return np.array([float(row[name] or "nan") for row in rows])


@pytest.mark.parametrize("size", [100, 1 << 20])
def test_each_row_equals_statsmodels_within_its_group(slr, small_blocks, size):
    small_blocks(size)
    data = noisy(60) | {"g": np.array(list("abb" * 20))}
    data["y"][7] = np.nan
    rows = slr("fit", slr.write(data), *XY, "--by", "g", "--weights", "w", "--residuals", "-").rows
    assert [row["x"] for row in rows] == [*map(str, data["x"])]
    assert rows[7]["predicted"] == rows[7]["cooks_distance"] == ""
    for label in "ab":
        used = (data["g"] == label) & ~np.isnan(data["y"])
        x, y, root = sm.add_constant(data["x"][used]), data["y"][used], np.sqrt(data["w"][used])
        fit = sm.OLS(y * root, x * root[:, None]).fit()
        influence = fit.get_influence()
        expected = {
            "predicted": x @ fit.params,
            "residual": y - x @ fit.params,
            "leverage": influence.hat_matrix_diag,
            "studentized": influence.resid_studentized_external,
            "cooks_distance": influence.cooks_distance[0],
        }
        for name, values in expected.items():
            assert column(rows, name)[used] == pytest.approx(values)


def test_test_rows_are_marked_and_have_no_leverage(slr):
    rows = slr("fit", slr.write(noisy(20)), *XY, "--train-size", 0.75, "--residuals", "-").rows
    tested = sorted(np.random.RandomState(0).permutation(20)[15:])
    assert [at for at, row in enumerate(rows) if row["split"] == "test"] == tested
    assert [at for at, row in enumerate(rows) if not row["leverage"] and row["residual"]] == tested


def test_under_log_y_predictions_are_in_the_units_of_the_data(slr):
    rows = slr("fit", slr.write(FIVE), "--log", "y", "--residuals", "-").rows
    assert np.log(column(rows, "y") / column(rows, "predicted")) == pytest.approx(column(rows, "residual"))


def test_notes_and_totals_keep_their_place_and_excluded_lines_do_not(slr):
    rows = slr(
        "fit", slr.write(FIVE.replace("x,y", "x,y\ns,m\n9,9") + "Total,30\n"), "--exclude", 3, "--residuals", "-"
    ).rows
    assert [(row["x"], bool(row["predicted"])) for row in rows] == [
        ("s", False),
        *((x, True) for x in "12345"),
        ("Total", False),
    ]


def test_several_files_share_a_table_only_if_they_are_alike(slr):
    first, second = slr.write(FIVE, "a.csv"), slr.write("x,y\n1,2\n2,4\n3,6\n", "b.csv")
    rows = slr("fit", first, second, "--residuals", "-").rows
    assert [row["source"] for row in rows] == ["a.csv"] * 5 + ["b.csv"] * 3
    assert column(rows, "predicted") == pytest.approx([2.6, 4.3, 6, 7.7, 9.4, 2, 4, 6])
    ran = slr("fit", first, slr.write("y,x\n1,2\n2,4\n"), *XY, "--residuals", "out.csv")
    assert ran.code == 1 and "differ in columns" in ran.err
