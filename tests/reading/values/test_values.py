import os

import numpy as np
import pytest

from tests.helpers import FIVE, XY, assert_five, process


def column(cells, delimiter=",", name="y"):
    """A table in which these cells stand beside the numbers 0, 1, 2 and so on."""
    rows = [f'{at}{delimiter}"{cell}"' for at, cell in enumerate(cells)]
    return "\n".join([f"{'x' if name == 'y' else 'y'}{delimiter}{name}", *rows, ""])


def read(slr, cells, delimiter=",", *flags):
    """The values of two cells: at x = 0 and 1, the line passes through both."""
    record = slr.fit(column(cells, delimiter), *XY, *flags)
    return [record["intercept"], record["intercept"] + record["slope"]]


@pytest.mark.parametrize(
    ("cells", "delimiter", "values"),
    [
        (["1,234.5", "-.5"], ",", [1234.5, -0.5]),
        (["1.234,5", "1.000"], ";", [1234.5, 1000]),
        (["1 234,5", "1\u202f000\u202f000"], ";", [1234.5, 1e6]),
        (["1'234.5", "12,34,567"], ";", [1234.5, 1234567]),
        (["0,125", "1,250"], "\t", [0.125, 1.25]),
        (["1,000", "2"], ",", [1000, 2]),
        (["1.000", "2"], "\t", [1, 2]),
        (["1,5E+03", "-2e-1"], ";", [1500, -0.2]),
        (["$1,200.50", " $-   "], ",", [1200.5, 0]),
        (["-$5", "$(7.50)"], ",", [-5, -7.5]),
        (["3,50 €", "4"], ";", [3.5, 4]),
        (["USD 5", "+6 USD"], ",", [5, 6]),
        (["12%", "(0.5 %)"], ",", [0.12, -0.005]),
        (["5 kg", "6.5kg"], ",", [5, 6.5]),
        (["5 m2", "6 m2"], ",", [5, 6]),
        (["20 °C", "−5°C"], ",", [20, -5]),
        (["1,234.50-", "5-"], ",", [-1234.5, -5]),
        (["(5)", "'007"], ",", [-5, 7]),
    ],
)
def test_spellings_of_numbers(slr, cells, delimiter, values):
    assert read(slr, cells, delimiter) == pytest.approx(values, rel=1e-12, abs=1e-12)


@pytest.mark.parametrize(
    ("cells", "delimiter", "said"),
    [
        (["1.000", "600"], ";", "--decimal"),
        (["1,000", "600"], ";", "--decimal"),
        (["1,000", "600"], "\t", "--decimal"),
        (["1.5", "2.5", "3,5"], ";", "line 4"),
        (["5 kg", "6 kg", "700 g"], ",", "line 4"),
        (["5", "6", "7k"], ",", "line 4"),
        (["5%", "6", "7"], ",", "line 2"),
        (["$5", "$6", "€7"], ",", "line 4"),
        (["5", "6", "<0.1"], ",", "line 4"),
        (["5", "6", "3-4"], ",", "line 4"),
        (["5", "6", "1,23,4"], ",", "line 4"),
        (["5", "6", "(-7)"], ",", "line 4"),
        (["5", "6", "1e999"], ",", "too large"),
        (["5", "6", "0x10"], ",", "line 4"),
        (["5", "6", "2024-01-01"], ",", "is a date"),
        (["2024-01-01", "2024-01-02"], ",", "can only be --x"),
    ],
)
def test_doubtful_numbers_are_refused(slr, cells, delimiter, said):
    assert said in slr.refusal(column(cells, delimiter), *XY)


def test_a_flag_or_another_column_settles_the_decimal_mark(slr):
    assert read(slr, ["1.000", "600"], ";", "--decimal", ",") == pytest.approx([1000, 600])
    assert slr.fit("x;y;z\n0;1.000;2,5\n1;600;3,5\n", *XY)["intercept"] == pytest.approx(1000)
    assert "--decimal" in slr.refusal("x;y;z\n0;1.000;2,5\n1;600;3\n", *XY)
    assert slr.fit("x\ty\twells\n0\t1.200\t1,2\n1\t2.400\t3\n", *XY)["slope"] == pytest.approx(1.2)
    assert "--decimal" in slr.refusal(column(["1.000", "600", "7"], ";"), "--skip-invalid")


@pytest.mark.parametrize(
    "mark", ["", " ", "NA", "n/a", "NaN", "null", ".", "-", ":", "***", "Not Available", "#N/A", "#DIV/0!", "Err:502"]
)
def test_missing_marks_drop_the_row(slr, mark):
    assert_five(slr.fit(FIVE.replace("3,4", f"9,{mark}\n{mark},9\n3,4")), dropped=2)


def test_footnotes_and_labels_do_not_settle_the_decimal_mark(slr):
    assert slr.fit("x\ty\n0\t1.250\n1\t2.500\n1,2 Smith\n", *XY)["slope"] == pytest.approx(1.25)
    assert slr.fit("g\tx\ty\n1,5\t0\t1.250\n1,5\t1\t2.500\n", *XY, "--by", "g")["slope"] == pytest.approx(1.25)


def test_a_numeric_mark_matches_however_it_is_written(slr):
    assert_five(slr.fit(FIVE + "6,-999\n7,-999.0\n", "--na", "-999"), dropped=2)


@pytest.mark.parametrize(
    ("early", "late", "delimiter", "mean"),
    [
        ("1", "3,5", ";", 1.25),
        ("1,500", "2,5", "\t", 1.6),
        ("NA", "2,5", "\t", 2.5),
        ("1", "3.5", ";", None),
        ("1", "1.000", ";", None),
        ("1,000", "3,5", ",", None),
        ("1.500", "3,5", "\t", None),
        ("1", "5%", ",", None),
    ],
)
def test_what_changes_after_the_opening_is_right_or_refused(slr, small_blocks, early, late, delimiter, mean):
    small_blocks(opening_rows=50)
    text = column([early] * 180 + [late] * 20, delimiter)
    if mean is None:
        assert "line 182" in slr.refusal(text, *XY)
    else:
        assert slr.fit(text, *XY)["y_mean"] == pytest.approx(mean)


def test_a_late_byte_of_windows_1252_is_read_and_copied(slr, small_blocks):
    small_blocks(16)
    path = slr.write(FIVE.replace("\n", ",a\n").replace("10,a", "10,Zürich").encode("cp1252"))
    assert slr("fit", path, *XY, "--residuals", "-").rows[-1]["a"] == "Zürich"


def test_a_byte_of_a_second_encoding_matters_only_where_it_is_read(slr, small_blocks):
    small_blocks(16)
    text = FIVE.replace("\n", ",ü and more\n").encode() + b"\n" * 40
    assert_five(slr.fit(text + b",,\xe9\n", *XY) | {"n_dropped": 0})
    assert "--encoding" in slr("fit", "data.csv", *XY, "--residuals", "-").err
    assert "--encoding" in slr.refusal(text + b"6,10\xa0,a\n", *XY)


def test_a_leap_day_without_a_year(slr):
    data = {"x": ["27-Feb", "28-Feb", "29-Feb", "01-Mar", "02-Mar"], "y": [3, 5, 4, 8, 10]}
    assert slr.fit(data, *XY, "--date-format", "%d-%b")["slope"] == pytest.approx(1.7)


DAYS = np.datetime64("2024-02-26T00:00:00") + np.arange(5) * np.timedelta64(7, "D")


@pytest.mark.parametrize(
    "format",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y", "%d-%b-%y", "%d %B %Y"),
        *("%b %d, %Y", "%a, %d %b %Y %H:%M:%S GMT", "%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M", "%m/%d/%Y %I:%M:%S %p"),
        *("%Y-%m-%d %H:%M:%S.%f000", "%d.%m.%Y %H:%M:%S,%f", " %Y-%m-%d ", "%Y-%m-%d %H:%M:%S UTC"),
    ],
)
def test_spellings_of_dates(slr, format):
    record = slr.fit(column([day.strftime(format) for day in DAYS.tolist()] + ["NA"], name="x"), *XY)
    assert (record["slope"], record["x_origin"], record["n"]) == (pytest.approx(1 / 7), "2024-02-26T00:00:00", 5)


@pytest.mark.parametrize(
    ("cells", "hours"),
    [
        (["1/13/2024 11:30 PM", "1/14/2024 12:15 AM"], 0.75),
        (["13/1/2024", "13/1/2024 9:30"], 9.5),
        (["13 Jan 2024 23:00:00 +0100", "14 Jan 2024 01:00:00 -0230"], 5.5),
        (["2024-01-13 10:00:00.000000100", "2024-01-13 10:00:00.000000460"], 1e-10),
    ],
)
def test_times_of_day(slr, cells, hours):
    assert slr.fit(column(cells, name="x"), *XY, "--per", "hour")["slope"] == pytest.approx(1 / hours, rel=1e-4)


def test_months_and_old_dates(slr):
    assert slr.fit(column(["Jul-23", "Aug-23", "Sept-23"], name="x"), *XY)["slope"] == pytest.approx(1 / 31)
    assert slr.fit(column(["31-Jan", "1-Feb"], name="x"), *XY, "--date-format", "%d-%b")["slope"] == pytest.approx(1)
    assert slr.fit(column(["Jan 2023", "Feb 2023"], name="x"), *XY)["slope"] == pytest.approx(1 / 31)
    assert slr.fit(column(["1500-03", "1500-02"], name="x"), *XY)["x_origin"] == "1500-02-01T00:00:00"


def test_offsets_convert_to_utc_whatever_the_machine_zone(slr):
    cells = ["2024-03-31T01:00:00+01:00", "2024-03-31T03:00:00+02:00", "2024-03-31T02:00:00Z"]
    flags = *XY, "--per", "hour", "--get", "slope,x_origin"
    ran = process("fit", slr.write(column(cells, name="x")), *flags, env=os.environ | {"TZ": "Asia/Tokyo"}, text=True)
    assert ran.stdout == "1\t2024-03-31T00:00:00\n"


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        (["01/03/2024", "02/03/2024", "04/03/2024"], "--date-format '%d/%m/%Y' or --date-format '%m/%d/%Y'"),
        (["13/03/2024", "14/03/2024", "03/15/2024"], "line 4"),
        (["2024-03-01", "2024-03-02", "15/03/2024"], "line 4"),
        (["2024-02-27", "2024-02-28", "2024-02-30"], "line 4"),
        (["2024-03-01T01:00Z", "2024-03-01T02:00Z", "2024-03-01T03:00"], "line 4"),
        (["2024-01-01", "2024-01-02", "0000-01-01"], "line 4"),
        (["2020m1", "2020m2", "2021m3"], "line 2"),
        (["10-Jan", "11-Jan", "12-Jan"], "--date-format"),
        (["10 Jan", "11 Jan", "12 Jan"], "--date-format"),
        (["1-day", "2-day", "3-day"], "line 2"),
        (["Jan 10", "Jan 11", "Jan 12"], "--date-format '%b %y' or --date-format '%b %d'"),
        (["11.2024", "12.2024", "01.2025", "02.2025"], "--date-format %m.%Y"),
        (["202411", "202412", "202501", "202502"], "--date-format %Y%m"),
        (["31/12/99", "31/12/70", "31/12/65"], "century"),
    ],
)
def test_doubtful_dates_are_refused(slr, cells, said):
    assert said in slr.refusal(column(cells, name="x"), *XY)


def test_the_whole_column_decides_the_order_of_a_date(slr, small_blocks):
    small_blocks(opening_rows=50)
    hours = (np.datetime64("2024-03-01T00") + np.timedelta64(1, "h") * np.arange(400)).tolist()
    record = slr.fit(column([hour.strftime("%d/%m/%Y %H:%M") for hour in hours], name="x"), *XY)
    assert (record["slope"], record["n"]) == (pytest.approx(24), 400)


def test_date_format_settles_and_none_declines(slr):
    assert slr.fit(column(["01/03/2024", "02/03/2024"], name="x"), *XY, "--date-format", "%m/%d/%Y")[
        "slope"
    ] == pytest.approx(1 / 31)
    assert slr.fit(column(["10:00", "10:30"], name="x"), *XY, "--date-format", "%H:%M", "--per", "hour")[
        "slope"
    ] == pytest.approx(2)
    eight_digits = column(["20240131", "20240201"], name="x")
    assert slr.fit(eight_digits, *XY, "--date-format", "none")["slope"] == pytest.approx(1 / 70)
    assert "origin is arbitrary" in slr.refusal(eight_digits, *XY, "--log", "x")
    assert "--per needs dates" in slr.refusal(FIVE, "--per", "week")


def test_a_column_that_only_the_given_format_reads_is_x_by_default(slr):
    record = slr.fit("d,y\n27-Feb,1\n28-Feb,2\n29-Feb,3\n09-Mar,12\n", "--date-format", "%d-%b")
    assert (record["x"], record["slope"]) == ("d", pytest.approx(1))
