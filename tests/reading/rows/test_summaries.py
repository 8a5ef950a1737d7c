import numpy as np
import pytest

from tests.helpers import FIVE, XY, assert_five, codes
from tests.reading.writers import WRITERS, with_formulas

HEADER = "item,x,y\n"
ITEMS = "".join(f"a,{row}\n" for row in FIVE.split()[1:])
SECTIONS = "a,1,3\na,2,5\n{}b,3,4\nb,4,8\nb,5,10\n{}"


@pytest.fixture(autouse=True, params=[16, 1 << 20])
def any_block_size(request, small_blocks):
    small_blocks(request.param)


@pytest.mark.parametrize(
    ("rows", "lines"),
    [
        (ITEMS + "Total,15,30\n", "line 7"),
        (ITEMS + "Grand total,,30.01\n\nSource: none\n" + ",,\n" * 100, "line 7"),
        (ITEMS + "\nTotal,15,30\n", "line 8"),
        (ITEMS + ",Total,30\n", "line 7"),
        (ITEMS + "Total,15,30\nAverage,3,6\n", "lines 7-8"),
        (SECTIONS.format("North total,3,8\n", "South total,12,22\nGrand total,15,30\n"), "lines 4, 8-9"),
        (SECTIONS.format("Subtotal,3,8\nMean,1.5,4\n", "Subtotal,12,22\nMean,4,7.33\n"), "lines 4-5, 9-10"),
        (SECTIONS.format("2023 Total,3,8\n", ""), "line 4"),
        (SECTIONS.format("", "Subtotal,12,22\n"), "line 7"),
    ],
)
def test_summaries_are_left_out_wherever_they_stand(slr, rows, lines):
    record = slr.fit(HEADER + rows, *XY)
    assert_five(record)
    assert codes(record) == ["total_row"] and f"on {lines} were" in record["warnings"][0]["message"]


@pytest.mark.parametrize(
    ("rows", "flags", "advice"),
    [
        ("Total,15,30\n" + ITEMS, [], "2"),
        ("Total,3,8\n" + SECTIONS.format("Total,12,22\n", ""), [], "2,5"),
        (ITEMS + ",15,30\n", [], "7"),
        (ITEMS + "Mean,3,6\nSD,1.58,2.92\nTotal,15,30\n", [], "8"),
        (ITEMS + "Min,1,3\nMax,5,10\nMean,3,6\n", [], "7-8"),
        (SECTIONS.format("North total,3,8\n", "South total,13,25\n"), [], "8"),
        ("a,9,9\n" + ITEMS + "Total,24,39\n", ["--exclude", 2], "8"),
    ],
)
def test_what_is_in_doubt_is_refused_with_safe_advice(slr, rows, flags, advice):
    assert f"--exclude {advice}, or fit it with --keep-total" in slr.refusal(HEADER + rows, *XY, *flags)
    assert_five(slr.fit(HEADER + rows, *XY, *flags, "--exclude", advice))
    assert slr.fit(HEADER + rows, *XY, *flags, "--keep-total")["n"] > 5


def test_a_top_standard_that_equals_the_sums_is_never_dropped(slr):
    text = "x,y\n0,0\n5,0.051\n10,0.099\n15,0.152\n20,0.201\n50,0.503\n"
    assert "--keep-total" in slr.refusal(text)
    assert slr.fit(text, "--keep-total")["n"] == 6
    assert "6 rows" in slr("describe", "data.csv").out
    assert "may be a total" in slr.refusal("x,y\n-2,3\n-1,5\n0,4\n1,8\n2,10\n0,30\n")


@pytest.mark.parametrize(
    "text", [FIVE + "15,31\n", "x,y\n1,2\n2,5\n3,7\n", HEADER + ITEMS + "Total,6,11\n", HEADER + ITEMS + "Max,5,10\n"]
)
def test_other_last_rows_stay(slr, text):
    record = slr.fit(text, *XY)
    assert record["n"] == text.count("\n") - 1 and "total_row" not in codes(record)


def test_a_category_called_average_is_data(slr):
    """Every year lies within 0.5% of the mean year."""
    random = np.random.default_rng(0)
    data = {"x": random.integers(2010, 2020, 60), "y": random.integers(100, 900, 60)}
    assert slr.fit(data | {"state": ["Good", "Poor", "Average"] * 20})["n"] == 60


def test_a_subtotal_deep_in_a_long_file(slr, small_blocks, monkeypatch):
    small_blocks(400)
    monkeypatch.setattr("slr_cli.reading.rows.summaries.OPENING_ROWS", 20)
    rows = ITEMS * 60 + "Total,900,1800\n" + ITEMS * 60
    record = slr.fit(HEADER + rows)
    assert (record["n"], record["slope"]) == (600, pytest.approx(1.7))


@pytest.mark.parametrize("formula", ["SUM({0}2:{0}6)", "SUBTOTAL(109,{0}$2:{0}$6)", "STDEV.S({0}2:{0}6)"])
def test_formulas_over_their_own_columns(slr, formula):
    rows = [["x", "y"], [1, 3], [2, 5], [3, 4], [4, 8], [5, 10], [(formula.format(at), 7) for at in "AB"]]
    assert_five(slr.fit(with_formulas(rows)))
    rows[-1] = [("A6+1", 6), ("SUM(A2:A5)", 10)]
    assert slr.fit(with_formulas(rows))["n"] == 6


@pytest.mark.parametrize("format", WRITERS)
def test_every_format_has_the_same_summaries(slr, small_blocks, format):
    small_blocks(64)
    rows = [["item", "x", "y"], ["a", 1, 3], ["a", 2, 5], ["Total", 3, 8], ["b", 3, 4], ["b", 4, 8], ["b", 5, 10]]
    assert_five(slr.fit(WRITERS[format](rows), *XY))


def test_results_under_the_table_are_not_fitted(slr):
    text = HEADER + ITEMS + "\nslope,1.7,0.4\nintercept,0.9,1.3\n"
    assert "--exclude 8-9" in slr.refusal(text, *XY)
