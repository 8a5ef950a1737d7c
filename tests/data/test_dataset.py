import gc

import numpy as np
import pytest

from tests.helpers import FIVE, XY, assert_five, codes, noisy

OPTIONS = [
    [],
    ["--weights", "w", "--log", "xy", "--at", 5, "--solve", 50],
    ["--train-size", 0.7, "--cv", 3, "--seed", 4, "--scale", "minmax"],
    ["--se", "hac", "--diagnose"],
    ["--se", "ar1", "--no-intercept"],
    ["--method", "theil-sen", "--cv", 2],
]


def numbers(record):
    flat = record | {
        key: value for name in ("predictions", "solutions") for key, value in record.get(name, [{}])[0].items()
    }
    return {name: value for name, value in flat.items() if type(value) in (int, float)}


def subset(data, rows):
    return {name: values[rows] for name, values in data.items()}


@pytest.mark.parametrize("flags", OPTIONS)
@pytest.mark.parametrize("size", [300, 1 << 20])
def test_a_group_or_a_file_is_fitted_as_if_alone(slr, small_blocks, flags, size):
    data = noisy(150)
    data["g"] = np.random.default_rng(0).choice(["b", "a", "c"], 150)
    order = list(dict.fromkeys(data["g"]))
    paths = [slr.write(subset(data, data["g"] == label), f"{label}.csv") for label in order]
    alone = [slr.fit(path, *XY, *flags) for path in paths]
    if size < 1000:
        small_blocks(size)
    groups, files = slr.fits(data, *XY, "--by", "g", *flags), slr.fits(*paths, *XY, *flags)
    assert [each["group_g"] for each in groups] == order
    assert [each["source"] for each in files] == [*map(str, paths)]
    for found, expected in zip(groups + files, alone * 2, strict=True):
        assert {name: numbers(found)[name] for name in numbers(expected)} == pytest.approx(numbers(expected), rel=1e-9)
        assert codes(found) == codes(expected)


@pytest.mark.parametrize("flags", [*OPTIONS, ["--by", "g"]])
def test_a_pool_equals_the_concatenation(slr, flags):
    data = noisy(90) | {"g": np.array(list("ab" * 20 + "cb" * 25))}
    paths = [slr.write(subset(data, slice(start, start + 30)), f"{start}.csv") for start in (0, 30, 60)]
    pooled, whole = slr.fits(*paths, "--pool", *XY, *flags), slr.fits(data, *XY, *flags)
    assert [*map(numbers, pooled)] == [pytest.approx(numbers(each), rel=1e-12) for each in whole]


def test_pooled_dates_count_from_the_earliest(slr):
    late = slr.write("x,y\n2024-01-03,4\n2024-01-04,8\n2024-01-05,10\n2024-01-06,\n", "late.csv")
    record = slr.fit(late, slr.write("x,y\n2024-01-01,3\n2024-01-02,5\n"), "--pool")
    assert (record["slope"], record["intercept"]) == pytest.approx((1.7, 2.6))
    assert record["x_origin"] == "2024-01-01T00:00:00"
    assert "line 5 of late.csv" in record["warnings"][0]["message"]


@pytest.mark.parametrize("other", ["y,x\n1,2\n3,4\n", "x,y\n2024-01-01,2\n", "x,y\n1,2%\n3,4%\n"])
def test_unlike_files_are_not_pooled(slr, other):
    good, bad = slr.fits(FIVE, slr.write(other, "other.csv"), "--pool")
    assert_five(good)
    assert "cannot be pooled" in bad["message"]


def test_a_file_without_units_does_not_let_others_mix_theirs(slr):
    others = [slr.write(f"x,y\n6,7{unit}\n", f"{unit}.csv") for unit in ("kg", "g")]
    assert [each["status"] for each in slr.fits(FIVE, *others, "--pool")] == ["ok", "error"]


def test_a_bad_file_gets_its_record_and_the_rest_go_on(slr):
    good, bad = slr.write(FIVE), slr.write(FIVE + "6,oops\n", "bad.csv")
    ran = slr("fit", good, bad, "absent.csv", good, "--format", "json", "--require", "slope<0")
    assert [record["status"] for record in ran.records] == ["ok", "error", "error", "ok"]
    assert len({tuple(record) for record in ran.records}) == 1
    assert ran.code == 1 and "bad.csv: line 7" in ran.err


def test_a_bad_group_gets_its_record_and_the_rest_go_on(slr):
    text = "g,x,y\nflat,1,1\nflat,1,2\nzero,1,0\nzero,2,1\nzero,3,1\ngone,1,NA\n" + "".join(
        f"ok,{row}\n" for row in FIVE.split()[1:]
    )
    flat, zero, gone, ok = slr.fits(text, "--by", "g", "--log", "y", "--cv", 2, "--se", "hac", "--diagnose")
    assert "same in every row" in flat["message"] and "line 4" in zero["message"] and "1 row dropped" in gone["message"]
    assert ok["slope"] == pytest.approx(np.polyfit(range(1, 6), np.log([3, 5, 4, 8, 10]), 1)[0])
    assert None not in (ok["slope_se"], ok["cv_mse"], ok["aic"])


def test_files_whose_columns_differ_are_titled_with_them(slr):
    assert "b.csv (x on y)" in slr.screen(FIVE, slr.write("y,x\n1,2\n2,3\n3,5\n", "b.csv")).out


def test_labels(slr):
    labels = ["01", "1", "é", " e\u0301 ", "NA", "Lyon", "lyon", ""]
    data = {"g": np.repeat(labels, 4), "x": [1, 2, 3, 4] * 8, "y": [3, 5, 4, 8] * 8}
    records = {record["group_g"]: record for record in slr.fits(data, *XY, "--by", "g")}
    assert {label: record["n"] for label, record in records.items()} == {
        "01": 4,
        "1": 4,
        "é": 8,
        "NA": 4,
        "Lyon": 4,
        "lyon": 4,
    }
    assert [label for label, record in records.items() if "similar_labels" in codes(record)] == ["Lyon", "lyon"]
    assert "4 rows left out of every group for lack of a label (lines 30-33)" in records["1"]["warnings"][0]["message"]


def test_several_group_columns(slr):
    data = {"a": list("ppqq" * 3), "b": list("rsrs" * 3), "x": np.repeat([1, 2, 3], 4), "y": np.arange(12) ** 2}
    found = [(each["group_a"], each["group_b"], each["slope"]) for each in slr.fits(data, "--by", "a", "--by", "b")]
    assert found == [("p", "r", 32), ("p", "s", 40), ("q", "r", 48), ("q", "s", 56)]


def test_wildcards_that_the_shell_left(slr):
    for name in "b.csv", "a.csv", "c[1].txt":
        slr.write(FIVE, name)
    assert slr("fit", "*.csv", "c[1].txt", "--get", "source").out.split() == ["a.csv", "b.csv", "c[1].txt"]


@pytest.mark.parametrize(
    "flags",
    [
        "--x 1/x --y y --where y/w>5 --by x>9 --residuals out.csv",
        "--x row() --y * --diagnose",
        "--x x --y y --x-error w --y-error sqrt(w)",
        "--x date(2000+row(),1) --y y --ahead 2 --cv 3",
    ],
)
def test_no_block_waits_for_the_garbage_collector(slr, small_blocks, flags):
    """The command seldom collects, so a cycle for each block would make memory grow with the input."""
    small_blocks(200, opening_rows=10)

    def garbage(row_count):
        gc.collect()
        gc.disable()
        try:
            assert {each["status"] for each in slr.fits(noisy(row_count), *flags.split())} == {"ok"}
            return gc.collect()
        finally:
            gc.enable()

    _, few, many = map(garbage, (100, 100, 2000))
    assert many - few < 100
