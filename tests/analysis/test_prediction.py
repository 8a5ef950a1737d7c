import datetime
import json
from pathlib import Path

import openpyxl
import pytest

from tests.helpers import FIVE, ROOT, XY, noisy
from tests.reading.writers import WRITERS

DATED = "g,x,y\n" + "".join(f"{g},2024-03-0{row}\n" for g in "ab" for row in FIVE.split()[1:])


@pytest.fixture
def predict(slr):
    slr.fit(FIVE, "--save", "model.json")
    return lambda content, *flags: slr("predict", "model.json", slr.write(content, "new.csv"), *flags)


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--log", "xy", "--weights", "1/x2", "--level", 0.8],
        ["--se", "hac"],
        ["--no-intercept"],
        ["--method", "theil-sen"],
        ["--weights", "w"],
    ],
)
def test_a_saved_model_answers_as_the_fit_did(slr, flags):
    questions = "--at", 7, "--at", 99, "--solve", 50
    fitted = slr.fit(noisy(), *XY, "--save", "model.json", *flags, *questions)
    [asked] = slr("predict", "model.json", *questions, "--format", "json").records
    assert (asked["predictions"], asked["solutions"]) == (fitted["predictions"], fitted["solutions"])
    [row] = slr("predict", "model.json", slr.write("x\n7\n")).rows
    for name in "predicted", "predicted_low", "predicted_high":
        assert (float(row[name]) if row[name] else None) == pytest.approx(fitted["predictions"][0][name])


def test_a_model_of_version_1_still_opens(slr):
    """The file is a fit of DATED by g. Its line is 2.6 + 1.7 per day, with a residual variance of 1.7."""
    a, b = slr(
        "predict", ROOT / "tests/models/model_v1.json", "--at", "2024-03-03", "--solve", 7.7, "--format", "json"
    ).records
    assert (a["group_g"], b["group_g"], a["solutions"][0]["solved"]) == ("a", "b", "2024-03-04T00:00:00")
    assert a["predictions"][0]["predicted_high"] == pytest.approx(6 + 3.182446305 * (1.7 * 1.2) ** 0.5)


def test_a_model_of_version_2_still_opens(slr):
    """The file is a fit of FIVE, with x as 2*x and --y-error 2. So Sxx = 40, and the line passes through (6, 6)."""
    [row] = slr("predict", ROOT / "tests/models/model_v2.json", slr.write("x\n5\n")).rows
    assert float(row["predicted_high"]) == pytest.approx(9.4 + 1.959963985 * 2 * (1 + 1 / 5 + 16 / 40) ** 0.5)


def test_a_model_in_local_time_still_opens(slr):
    """It was fitted to Berlin's quarters from 2022: y is 2 for each 24 hours, and 100 more in a fourth quarter."""
    dates = slr.write("t\n2022-10-01T00:00+02:00\n")
    [row] = slr("predict", ROOT / "tests/models/model_v2_local_time.json", dates).rows
    assert float(row["predicted"]) == pytest.approx(2 * (273 - 1 / 24) + 100)


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda text: text[:60], "cut off"),
        (lambda text: FIVE, "not an slr model"),
        (lambda text: text.replace('"version": 1', '"version": 3'), "newer slr"),
        (lambda text: text.replace('"version": 1', '"version": 2, "z": 1'), "newer slr"),
        (lambda text: text.replace('"slope": ', '"slope": NaN, "old": '), "'slope'"),
        (lambda text: text.replace('"noise": ', '"noise": -'), "'noise'"),
        (lambda text: text.replace('"log": null', '"log": "z"'), "'log'"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(slr, predict, damage, said):
    slr.write(damage(Path("model.json").read_text()), "model.json")
    ran = predict("x\n1\n")
    assert (ran.code, ran.out) == (1, "") and "model.json" in ran.err and said in ran.err


def test_every_entry_of_a_model_is_checked(slr, predict):
    text = Path("model.json").read_text()
    for key in [*json.loads(text), *json.loads(text)["fits"][0]]:
        for wrong in '"gone": ', f'"{key}": {{}}, "old": ', f'"{key}": [[]], "old": ':
            slr.write(text.replace(f'"{key}": ', wrong), "model.json")
            assert predict("x\n1\n").code == 1, wrong


def test_rows_come_out_as_they_went_in(predict):
    lines = ["id,x,note", '007,3,"a, ""b"""', "008,NA,=1+1", "", '"009", 9 ,"two\r\nlines"', "010,1"]
    ran = predict("A title\r\n" + "\r\n".join(lines) + "\r\nSource: a, b, c, d\r\n")
    assert ran.out.startswith("id,x,note,predicted,predicted_low,predicted_high,predicted_extrapolated\r\n")
    assert all(f"\r\n{line}," in ran.out for line in lines[1:] if line)
    assert [
        (row["predicted"] and round(float(row["predicted"]), 9), row["predicted_extrapolated"]) for row in ran.rows
    ] == [(6, "false"), ("", ""), (16.2, "true"), (2.6, "false"), ("", "")]
    assert ran.rows[-1]["id"] == "Source: a, b, c, d"
    assert "1 row with no value" in ran.err and "outside the fitted range" in ran.err


def test_the_delimiter_and_decimal_mark_are_kept(predict):
    assert predict("id;x\na;2,5\n").out.splitlines()[1].startswith("a;2,5;5,1")
    assert predict("x\n2,5\n3\n").out.splitlines()[1].startswith("2,5;5,1")


@pytest.mark.parametrize("format", WRITERS)
def test_every_format(predict, small_blocks, format):
    small_blocks(64)
    rows = predict(WRITERS[format]([["id", "x"], *([f"r{x}", x] for x in range(40))])).rows
    assert [(row["id"], row["x"]) for row in rows] == [(f"r{x}", str(x)) for x in range(40)]
    assert [float(row["predicted"]) for row in rows] == pytest.approx([0.9 + 1.7 * x for x in range(40)])


def test_an_appended_column_replaces_nothing(predict):
    ran = predict("x,predicted\n3,mine\n")
    assert (ran.rows[0]["predicted"], float(ran.rows[0]["predicted_2"])) == ("mine", pytest.approx(6))
    assert "predicted_2" in ran.err


def test_other_columns_and_the_inverse(predict):
    assert float(predict("size\n3\n", "--x", "size").rows[0]["predicted"]) == pytest.approx(6)
    assert float(predict("reading\n7.7\n", "--inverse", "--y", "reading").rows[0]["solved"]) == pytest.approx(4)
    assert "holds dates" in predict("x\n2024-01-01\n").err
    ran = predict("x\n1\nabout 2\n3\n")
    assert (ran.code, ran.out) == (1, "") and "new.csv: line 3" in ran.err


def test_new_rows_in_another_unit_are_refused(slr):
    slr.fit("x,y\n1 kg,$2\n2 kg,$5\n3 kg,$6\n", "--save", "model.json")
    assert "fitted in kg" in slr("predict", "model.json", slr.write("x\n3 lb\n")).err
    assert "fitted in $" in slr("predict", "model.json", slr.write("y\n€3\n"), "--inverse").err
    assert slr("predict", "model.json", slr.write("x\n3\n")).code == 0


def test_a_model_in_percent_takes_fractions_but_not_bare_percentages(slr):
    slr.fit(FIVE.replace(",", "%,").replace("x%", "x"), "--save", "model.json")
    assert "fitted in %" in slr("predict", "model.json", slr.write("x\n3\n")).err
    for cell in "3%", "0.03":
        [row] = slr("predict", "model.json", slr.write(f"x\n{cell}\n")).rows
        assert float(row["predicted"]) == pytest.approx(6)


def test_a_weight_column_in_the_new_rows_sets_each_interval(slr):
    residual_se = slr.fit(noisy(), *XY, "--weights", "w", "--save", "model.json")["residual_se"]
    rows = slr("predict", "model.json", slr.write("x,w\n5,1\n5,4\n5,\n")).rows
    one, four = (((float(row["predicted_high"]) - float(row["predicted"])) / 2.024394164) ** 2 for row in rows[:2])
    assert one - four == pytest.approx(residual_se**2 * (1 - 1 / 4))
    assert rows[2]["predicted"] and not rows[2]["predicted_low"]


def test_groups_and_dates_to_a_workbook(slr):
    slr.fits(DATED, "--by", "g", "--save", "model.json")
    ran = slr("predict", "model.json", slr.write("id,g,y\n007,b,7.7\n=1+1,c,1\n"), "--inverse", "-o", "out.xlsx")
    assert "no line for (line 3)" in ran.err
    _, first, second = openpyxl.load_workbook("out.xlsx").active.iter_rows()
    assert [cell.value for cell in first[:4]] == ["007", "b", 7.7, datetime.datetime(2024, 3, 4)]
    assert (second[0].value, second[0].data_type, second[3].value) == ("=1+1", "s", None)


def test_a_csv_file_made_from_a_workbook_cannot_run(predict):
    content = WRITERS["xls"]([["@id", "x"], ["=1+1", -2], ["-3.5", 1], ["-cmd", 1]])
    assert predict(content, "-o", "out.csv").code == 0
    starts = [line.split(",")[:2] for line in Path("out.csv").read_text().splitlines()]
    assert starts == [["'@id", "x"], ["'=1+1", "-2"], ["-3.5", "1"], ["'-cmd", "1"]]
    assert predict(content).rows[0]["'@id"] == "'=1+1"
