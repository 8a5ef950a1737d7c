import numpy as np
import pandas as pd
import pytest

import slr_cli
from tests.helpers import XY, assert_fields, assert_five, codes, exact_line, noisy

DATA = noisy(60) | {
    "g": np.array(["West", "East", "Far north"] * 20),
    "day": np.datetime64("2024-01-01") + np.arange(60),
}
X, Y, W, G, DAY = DATA.values()
ITEMS = "item,x,y\na,1,3\na,2,5\na,3,4\na,4,8\na,5,10\n"


@pytest.mark.parametrize("block", [90, 1 << 20])
@pytest.mark.parametrize(
    ("conditions", "kept"),
    [
        (["g==West"], G == "West"),
        (["G = 'East|Far north'"], G != "West"),
        (["g!=West|East"], G == "Far north"),
        (["x>=5", "x<15"], (X >= 5) & (X < 15)),
        (["day>=2024-02-10"], np.datetime64("2024-02-10") <= DAY),
        (["month(day)==2|3", "y/w>30"], (np.arange(60) >= 31) & (Y / W > 30)),
        (["row()>50"], np.arange(60) >= 50),
    ],
)
def test_only_the_rows_that_meet_every_condition(slr, small_blocks, block, conditions, kept):
    small_blocks(block, opening_rows=10)
    flags = [*XY, *(part for each in conditions for part in ("--where", each))]
    assert_fields(slr.fit(DATA, *flags), exact_line(X[kept], Y[kept]) | {"n_excluded": 60 - kept.sum(), "n_dropped": 0})
    assert [bool(row["residual"]) for row in slr("fit", "data.csv", *flags, "--residuals", "-").rows] == kept.tolist()


def test_rows_left_out_may_be_written_in_any_way(slr, small_blocks):
    small_blocks(64, opening_rows=10)
    others = "b,soon,12%\nb,2024-01-01,-999%\n" * 80
    assert_five(slr.fit(ITEMS.replace("\n", "\n" + others, 1), *XY, "--where", "item==a"))


def test_a_total_is_checked_against_all_the_rows(slr):
    record = slr.fit(ITEMS + "b,0,9\nTotal,15,39\n", *XY, "--where", "x>0")
    assert_five(record)
    assert codes(record) == ["total_row"]
    assert not codes(slr.fit(ITEMS.replace("\n", "\nTotal,15,30\n", 1), *XY, "--where", "item!=Total"))


@pytest.mark.parametrize(
    ("condition", "said"),
    [
        ("g==Wset", "'g' holds 'West', 'East', 'Far north'"),
        ("day>2025-01-01", "runs from 2024-01-01 to 2024-02-29"),
        ("g>East", "only be compared with == or !="),
        ("day>2024", "as a date"),
        ("1/(row()-2)>0", "line 3: 1/(row()-2) is undefined"),
    ],
)
def test_a_condition_that_cannot_work_says_why(slr, condition, said):
    assert said in slr.refusal(DATA, *XY, "--where", condition)


def test_an_unreadable_cell_in_a_condition_is_an_error_unless_another_rules_its_row_out(slr):
    text = "kind,t,x,y\n" + "".join(f"a,1,{row[2:]}\n" for row in ITEMS.split()[1:]) + "b,soon,1,1\na,,1,1\n"
    assert "line 7, column 't'" in slr.refusal(text, *XY, "--where", "t<5")
    assert_five(slr.fit(text, *XY, "--where", "t<5", "--where", "kind==a"))


def test_a_condition_makes_two_groups_and_a_model_remembers_it(slr):
    records = slr.fits(DATA, *XY, "--by", "x>=10", "--save", "m.json")
    lines = {each["group_x>=10"]: each for each in records}
    assert_fields(lines["true"], exact_line(X[X >= 10], Y[X >= 10]))
    [row] = slr("predict", "m.json", slr.write("x\n3\n")).rows
    assert float(row["predicted"]) == pytest.approx(lines["false"]["intercept"] + 3 * lines["false"]["slope"])


@pytest.mark.parametrize(
    ("condition", "kept"),
    [
        ("t<=20240102T000000", slice(5)),
        ("t<=2024-01-02", slice(8)),
        ("t==2024-01-02", slice(4, 8)),
        ("t>2024-01-14", slice(56, 60)),
    ],
)
def test_a_date_without_a_time_is_its_whole_day(slr, condition, kept):
    times = np.datetime64("2024-01-01T00:00") + np.arange(60) * np.timedelta64(6, "h")
    assert_fields(slr.fit({"t": times, "x": X, "y": Y}, *XY, "--where", condition), exact_line(X[kept], Y[kept]))


@pytest.mark.parametrize(
    ("condition", "count"),
    [
        ("t<=2024-02", 31 + 29),
        ("t<2024-02", 31),
        ("t>Feb 2024", 31 + 30),
        ("t==2024-02|2024-04", 29 + 30),
        ("t!=2024-02", 31 + 31 + 30),
        ("t<=2024Q1", 31 + 29 + 31),
    ],
)
def test_a_month_or_quarter_is_all_its_days(slr, condition, count):
    days = np.arange("2024-01-01", "2024-05-01", dtype="datetime64[D]")
    assert slr.fit({"t": days, "y": np.arange(len(days)) % 7}, "--where", condition)["n"] == count


@pytest.mark.parametrize(("cell", "other", "value"), [("TRUE", "FALSE", "true"), ("1.10", "1.1", '"1.10"')])
def test_truths_match_in_any_case_and_a_quoted_number_is_text(slr, cell, other, value):
    assert_five(slr.fit(ITEMS.replace("a,", f"{cell},") + f"{other},9,1\n", *XY, "--where", f"item=={value}"))


def test_a_value_that_no_row_has_is_named(slr):
    assert "no g is 'west'" in slr.screen(DATA, *XY, "--where", "g!=west|East").out


def test_a_limit_is_rounded_as_a_column_of_float32_is():
    frame = pd.DataFrame({"x": np.arange(1, 8, dtype=np.float32) / 10, "y": Y[:7]})
    assert slr_cli.fit(frame, where="x<=0.4").n == 4


@pytest.mark.parametrize(("condition", "advice"), [("5<x<9", "two conditions on 'x'"), ("y>x", "'y-x' with 0")])
def test_conditions_in_other_forms_get_the_right_one(slr, condition, advice):
    assert advice in slr.refusal(DATA, *XY, "--where", condition)
