import pytest

from slr_cli import fields
from slr_cli.analysis.field_selection import ALWAYS
from tests.helpers import FIVE, XY, noisy


def test_json_csv_and_get_agree_to_the_last_digit(slr):
    path = slr.write(noisy())
    flags = *XY, "--diagnose", "--cv", 3, "--train-size", 0.9, "--scale", "minmax"
    record, [row] = slr.fit(path, *flags), slr("fit", path, *flags, "--format", "csv").rows
    assert list(record) == list(row)
    numeric = [name for name, value in record.items() if type(value) in (int, float)]
    bare = slr("fit", path, *flags, "--get", ",".join(numeric)).out.split("\t")
    assert [record[name] for name in numeric] == [float(row[name]) for name in numeric] == [*map(float, bare)]
    assert (row["n"], row["has_intercept"], row["log"], record["has_intercept"]) == ("36", "true", "", True)


def test_the_plain_record_has_the_fields_that_are_always_there(slr):
    assert set(slr.fit(FIVE)) == set(ALWAYS) - set(fields.TIME)


def test_a_fit_repeats_for_each_question(slr):
    ran = slr("fit", slr.write(FIVE + "6,\n"), "--at", 3, "--at", 9, "--solve", 7.7, "--format", "csv")
    found = [[float(row[name] or "nan") for name in ("slope", "predicted", "solved")] for row in ran.rows]
    nan = float("nan")
    assert found == [pytest.approx(row, nan_ok=True) for row in ([1.7, 6, nan], [1.7, 16.2, nan], [1.7, nan, 4])]
    assert ran.rows[0]["warnings"] == "dropped_rows;extrapolation"
    assert ran.err.count("warning: ") == 2


def test_awkward_labels_keep_their_row(slr):
    label = '=a,"b"\tc\nd'
    path = slr.write("g,x,y\n" + "".join('"' + label.replace('"', '""') + f'",{row}\n' for row in FIVE.split()[1:]))
    assert slr("fit", path, "--by", "g", "--format", "csv").rows[0]["group_g"] == f"'{label}"
    assert slr("fit", path, "--by", "g", "--get", "group_g,n").out == '=a,"b"\\tc\\nd\t5\n'


def test_a_failed_fit_keeps_its_line(slr):
    assert slr("fit", "absent.csv", slr.write(FIVE), "--get", "status,n,x_unit").out == "error\t\t\nok\t5\t\n"
