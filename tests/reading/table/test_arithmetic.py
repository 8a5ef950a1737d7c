import json
from pathlib import Path

import numpy as np
import pytest

from tests.helpers import FIVE, assert_fields, assert_five, exact_line, noisy

DATA = noisy()
X, Y, W = DATA.values()
TABLE = {"a": X, "yield": Y, "T (K)": W, "Sepal.Length": X, "a-b": W}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1/a", 1 / X),
        ("-a^2 + 2^-1", -(X**2) + 0.5),
        ("2^a^0.5", 2 ** (X**0.5)),
        ("1000/(`T (K)` + 273.15)", 1000 / (W + 273.15)),
        ("LN(A) * log10($3) - sqrt(abs(-Sepal.Length))", np.log(X) * np.log10(W) - X**0.5),
        ("exp(a/1e1)*yield", np.exp(X / 10) * Y),
        ("a-b", W),
        ("row()", np.arange(1, 41)),
    ],
)
def test_arithmetic_is_a_column(slr, text, expected):
    assert_fields(slr.fit(TABLE, "--x", text, "--y", "yield"), exact_line(expected, Y))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("__import__('os').mkdir('made')", "no column"),
        ("a.__class__()", "no column"),
        ("sin(a)", "none of the functions"),
        ("ln(a, 2)", "ln takes 1"),
        ("1/b", "nor 'b' to compute it from"),
        ("1/T (K)", "none of the functions"),
        ("+".join("a" * 200), "300 characters"),
        ("year(a)", "needs dates"),
        ("ln(a - 5)", "is undefined where a is"),
        ("9^9^9^a", "is undefined"),
    ],
)
def test_what_is_not_arithmetic_is_refused(slr, text, said):
    assert said in slr.refusal(TABLE, "--x", text, "--y", "yield")
    assert not Path("made").exists()


def test_a_missing_input_drops_its_row_and_a_title_does_no_harm(slr):
    assert_five(slr.fit("A title\n\n" + FIVE + "NA,3\n", "--x", "x*1", "--y", "y+0"), dropped=1)


def test_dates_in_arithmetic(slr):
    data = {"year": [2023, 2023, 2024, 2024, 2024], "month": [11, 12, 1, 2, 3], "y": [3, 5, 4, 8, 10]}
    assert slr.fit(data, "--x", "date(year, month)", "--y", "y", "--per", "month")["slope"] == pytest.approx(1.7)
    assert "line 2" in slr.refusal(data, "--x", "date(year, month, 31)", "--y", "y")
    days = {
        "start": ["2023-12-30"] * 5,
        "end": ["2023-12-31", *(f"2024-01-0{at}" for at in range(1, 5))],
        "y": data["y"],
    }
    assert_five(slr.fit(days, "--x", "end - start", "--y", "y"))
    assert [each["group_year(end)"] for each in slr.fits(days, "--x", "end", "--y", "y", "--by", "year(end)")] == [
        "2023",
        "2024",
    ]


def test_a_difference_of_long_numbers_is_exact(slr):
    data = {"start": [17 * 10**17 + 1] * 5, "end": [17 * 10**17 + 1 + x for x in range(1, 6)], "y": [3, 5, 4, 8, 10]}
    assert_five(slr.fit(data, "--x", "end - start", "--y", "y"))


@pytest.mark.parametrize("text", ["3\n5\n4\n8\n10\n", "ms\n3\n5\n\n4\n8\n10\ndone\n", "a,3\nb,5\nc,4\nd,8\ne,10\n"])
def test_one_column_is_fitted_against_its_row_numbers(slr, small_blocks, text):
    small_blocks(4)
    assert_five(slr.fit(text))


def test_a_model_computes_its_columns_in_their_own_units(slr):
    slr.fit(
        {"size": [f"{x}MiB" for x in (512, 256, 128)] + ["1GiB"], "y": [2, 4, 8, 1]},
        "--x",
        "1/size",
        "--y",
        "y",
        "--save",
        "m.json",
    )
    assert json.loads(Path("m.json").read_text())["version"] == 2
    assert float(slr("predict", "m.json", slr.write("size\n2GiB\n")).rows[0]["predicted"]) == pytest.approx(0.5)
    assert "has no units" in slr("predict", "m.json", slr.write("size\n2\n")).err


def test_columns_of_one_family_are_computed_in_one_unit(slr):
    table = {"x": [1, 2, 3], "used": ["256MiB", "512MiB", "768MiB"], "size": ["2GiB"] * 3}
    assert slr.fit(table, "--x", "x", "--y", "used/size")["slope"] == pytest.approx(1 / 8)
    assert slr.fit(table, "--x", "x", "--y", "size-used")["slope"] == pytest.approx(-1 / 4)


@pytest.mark.parametrize(("a", "b", "cause"), [("M", "K", "1,000 or by 1,024"), (" kg", " g", "cannot be added")])
def test_units_that_do_not_convert_are_refused(slr, a, b, cause):
    table = "x,a,b\n" + "".join(f"{x},{x * x}{a},{x + 5}{b}\n" for x in range(5))
    assert cause in slr.refusal(table, "--x", "x", "--y", "a+b")


def test_a_model_remembers_the_unit_of_a_column_that_was_also_converted(slr):
    table = {"used": ["512MiB", "2048MiB", "6144MiB"], "size": ["2GiB", "4GiB", "8GiB"]}
    slr.fit(table, "--x", "size*2", "--y", "used/size", "--save", "m.json")
    assert float(slr("predict", "m.json", "data.csv").rows[0]["predicted"]) == pytest.approx(
        np.polyval(np.polyfit([4, 8, 16], [0.25, 0.5, 0.75], 1), 4)
    )


def test_units_are_never_converted_twice(slr):
    table = {"x": [1, 2, 3], "a": ["1 s", "2 s", "3 s"], "b": ["500 ms"] * 3, "c": ["10%"] * 3, "d": ["1‰", "2‰", "3‰"]}
    assert "leave out the 1000" in slr.refusal(table, "--x", "x", "--y", "a+b/1000")
    assert slr.fit(table, "--x", "x", "--y", "100*a/b")["slope"] == pytest.approx(200)
    assert slr.fit(table, "--x", "x", "--y", "c+d")["slope"] == pytest.approx(0.001)
