import pytest

import slr_cli
from tests.helpers import assert_fields, codes, exact_line, noisy
from tests.reading.writers import WRITERS

X, Y, W = noisy().values()
PLATE = {"t": X, "A1": Y, "A2": ["NA", *W[1:]], "note": ["a"] * 40, "A3": [""] * 40, "B1": X + Y}


@pytest.mark.parametrize("block", [200, 1 << 20])
def test_each_column_loses_only_its_own_rows(slr, small_blocks, block):
    small_blocks(block)
    first, second = slr.fits(PLATE, "--x", "t", "--y", "a?")
    assert_fields(first, exact_line(X, Y) | {"y": "A1", "n_dropped": 0})
    assert_fields(second, exact_line(X[1:], W[1:]) | {"y": "A2", "n_dropped": 1})


def test_a_pattern_passes_over_columns_with_another_role(slr):
    assert [each["x"] for each in slr.fits(PLATE, "--x", "*", "--y", "ln(A1)", "--weights", "t")] == ["A2", "B1"]
    assert "--x '*'" in slr.refusal(PLATE, "--y", "A1")


@pytest.mark.parametrize(("cell", "said"), [("OVER", "line 4, column 'A1'"), (-9999, "--na -9999")])
def test_one_column_fails_alone(slr, cell, said):
    first, second = slr.fits(PLATE | {"A1": [*Y[:2], cell, *Y[3:]]}, "--x", "t", "--y", "A1", "--y", "B1")
    assert said in first["message"] and second["n"] == 40


def test_one_column_has_its_outlier_alone(slr):
    records = slr.fits(PLATE | {"A1": [400, *Y[1:]]}, "--x", "t", "--y", "A1", "--y", "B1")
    assert [bool(codes(each)) for each in records] == [True, False]


def test_pooled_files_are_joined_column_by_column(slr):
    slr.write({"b": Y[:20], "t": X[:20], "a": W[:20]}, "more.csv")
    records = slr.fits({"t": X[20:], "a": W[20:], "b": Y[20:]}, "more.csv", "--pool", "--x", "t", "--y", "*")
    for record, y in zip(records, (W, Y), strict=True):
        assert_fields(record, exact_line(X, y))


def test_the_screen_ranks_the_predictors(slr):
    lines = slr.screen(PLATE, "--x", "*", "--y", "B1").out.splitlines()
    assert [line.split()[0] for line in lines[4:7]] == ["A1", "t", "A2"]
    assert slr_cli.fit("data.csv", x="t", y=["A1", "B1"]).predict(1)["y"].tolist() == ["A1", "B1"]


@pytest.mark.parametrize(
    "flags", [["--x", "*", "--y", "*"], ["--x", "t", "--y", "*", "--save", "m"], ["--x", "*", "--y", "t", "--at", 1]]
)
def test_what_needs_one_pair_says_so(slr, flags):
    ran = slr("fit", slr.write(PLATE), *flags)
    assert ran.code == 2 and "several columns" in ran.err


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_series_that_run_across_the_rows(slr, format):
    rows = [
        ["A title"],
        ["country", *range(2001, 2006)],
        ["Peru", 3, 5, 4, 8, 10],
        ["Chad", 1, 2, "n/a", 4, "x"],
        ["Source: none"],
    ]
    peru, chad = slr.fits(WRITERS[format](rows), "--transpose", "--x", 1, "--y", "*")
    assert peru["slope"] == pytest.approx(1.7) and "column 6, row 'Chad'" in chad["message"]
    assert slr.fit(WRITERS[format](rows), "--transpose", "--x", 1, "--y", "Chad", "--exclude", 6)[
        "slope"
    ] == pytest.approx(1)


def test_a_pattern_takes_a_column_that_is_mostly_one_mark(slr):
    table = {"x": range(8), "a": [1, 3, 2, 5, 4, 6, 9, 8], "b": ["ND"] * 5 + [1, 3, 5]}
    assert [each["n"] for each in slr.fits(table, "--x", "x", "--y", "*", "--na", "ND")] == [8, 3]
