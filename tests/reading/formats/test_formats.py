import datetime
import sys
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from slr_cli.reading import limits
from tests.helpers import FIVE, XY, assert_five, process
from tests.reading.writers import WORKBOOKS, WRITERS, book, edited, saved

ROWS = [["x", "y"], [1, 3], [2, 5], [3, 4], [4, 8], [5, 10]]


@pytest.mark.parametrize("format", WRITERS)
def test_every_format_by_its_content(slr, small_blocks, format):
    small_blocks(64)
    assert_five(slr.fit(WRITERS[format]([*ROWS, [6, None]])), dropped=1)
    assert_five(slr.fit(WRITERS[format]([*ROWS, [6, 99]]), "--exclude", 6 if format in ("jsonl", "parquet") else 7))


@pytest.mark.parametrize("format", ["csv", "gz", "xlsx", "parquet"])
def test_a_pipe_works_as_a_file_does(format):
    ran = process("fit", "--residuals", "-", input=WRITERS[format](ROWS))
    assert float(ran.stdout.splitlines()[1].split(b",")[2]) == pytest.approx(2.6)


@pytest.mark.parametrize("format", ["xlsx", "xls", "ods", "gz", "bz2", "zst", "parquet", "jsonl"])
def test_a_cut_off_file_gets_one_sentence(slr, format):
    whole = WRITERS[format](ROWS)
    [line] = slr.refusal(whole[: len(whole) // 2 + 4], *XY).splitlines()
    assert "cut off" in line or "not one whole JSON object" in line


def test_paths_that_are_not_tables(slr, tmp_path):
    assert "folder" in slr.refusal(tmp_path)
    assert "no such file" in slr.refusal(tmp_path / "absent.csv")
    assert "not text" in slr.refusal(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    assert "web page" in slr.refusal("<html><body><table><tr><td>x</td><td>y</td></tr></table>")
    assert "--sheet has no meaning" in slr.refusal(FIVE, "--sheet", "a")


@pytest.mark.parametrize("format", WORKBOOKS)
def test_workbooks_follow_the_one_policy(slr, format):
    rows = [
        [],
        [None, "Title"],
        [None, "x", "y"],
        [None, "s", "m"],
        [None, 1, "3"],
        [None, 2, "500%"],
        [None, 9, "n/a"],
    ]
    rows += [[], *([None, *row] for row in ROWS[3:]), [None, "Source: none"]]
    assert "row 5, column 'y'" in slr.refusal(WRITERS[format]([*rows[:4], [None, 1, "about 3"], *rows[5:]]), *XY)
    rows[4][2] = 3
    record = slr.fit(WRITERS[format](rows), *XY)
    assert_five(record, dropped=1)
    assert record["warnings"][0]["line"] == 7


def test_the_first_sheet_that_fits_is_used_and_the_others_are_mentioned(slr):
    workbook = book(old=[ROWS[0], [1, 1], [2, 2]], cover=[["About x and y"], ["x", "y"]], first=ROWS, second=ROWS[:4])
    workbook["old"].sheet_state = "hidden"
    workbook.active = 1
    content = saved(workbook.save)
    assert "sheet 'first' (also fitting: 'second', 'old')" in slr.screen(content, *XY).prose
    assert slr.fit(content, "--sheet", "SECOND")["n"] == 3
    assert "the sheets are 'cover', 'first'" in slr.refusal(content, "--sheet", "third")


def test_typed_cells(slr):
    start = datetime.datetime(2024, 3, 1)
    dated = [ROWS[0], *([start + datetime.timedelta(hours=12 * x), y] for x, y in ROWS[1:]), [start, "#DIV/0!"]]
    record = slr.fit(WRITERS["xlsx"](dated))
    assert (record["slope"], record["n_dropped"], record["x_origin"]) == (pytest.approx(3.4), 1, "2024-03-01T12:00:00")
    assert "'True'" in slr.refusal(WRITERS["xlsx"]([*ROWS, [6, True]]))


@pytest.mark.parametrize(
    ("x", "slope"),
    [
        (pa.array([17 * 10**17 + x for x in range(1, 6)]), 1.7),
        (pa.array([Decimal(x).scaleb(-2) for x in range(1, 6)]), 170),
        (pa.array([datetime.date(2024, 1, x) for x in range(1, 6)]), 1.7),
        (pa.array([x * 86_400 * 10**9 for x in range(1, 6)], pa.timestamp("ns", "Asia/Tokyo")), 1.7),
        (pa.array(list("12345")).dictionary_encode(), 1.7),
        (pa.array(range(1, 6), pa.float32()), 1.7),
    ],
)
def test_parquet_types(slr, x, slope):
    table = pa.table({"x": x, "tags": [[1]] * 5, "y": [3, 5, 4, 8, 10]})
    assert slr.fit(saved(lambda to: pq.write_table(table, to)), *XY)["slope"] == pytest.approx(slope)


def test_json_lines_mix_types_and_name_their_lines(slr):
    content = WRITERS["jsonl"]([*ROWS[:5], [5, "10"], [6, "NA"]]) + b"\n"
    assert_five(slr.fit(content), dropped=1)
    assert "line 8, column 'y'" in slr.refusal(content + b'{"y": [1], "x": 7}\n')


@pytest.mark.parametrize("stored", [b"<v />", b"<v>0</v>", b""])
def test_a_formula_never_calculated_names_its_cell(slr, stored):
    content = edited(WRITERS["xlsx"]([*ROWS, ["=A6+1", "=B6+1"]]), "xl/worksheets/sheet1.xml", b"<v />", stored)
    assert "B7 holds a formula" in slr.refusal(content)
    assert_five(slr.fit(content, "--exclude", 7))


def test_formulas_that_do_not_matter_or_have_a_value(slr):
    assert_five(slr.fit(WRITERS["xlsx"]([["x", "y", "z"], *([*row, "=1+1"] for row in ROWS[1:])]), *XY))
    content = edited(WRITERS["xlsx"]([*ROWS, [6, "=0"]]), "xl/worksheets/sheet1.xml", b"<v />", b"<v>0</v>")
    assert slr.fit(edited(content, "xl/workbook.xml", b'fullCalcOnLoad="1"', b""))["n"] == 6
    assert "B2 holds a formula" in slr.refusal(WRITERS["xlsx"]([ROWS[0], *([x, "=1"] for x in range(5))]), *XY)


def test_a_sheet_of_formulas_is_not_passed_over(slr):
    content = saved(book(first=[ROWS[0], ["=1", "=2"], ["=3", "=4"]], second=ROWS).save)
    assert "2 holds a formula" in slr.refusal(content, *XY)


def far_ods():
    corner = (
        b'<table:table-row table:number-rows-repeated="1048000"><table:table-cell/></table:table-row><table:table-row>'
        b'<table:table-cell table:number-columns-repeated="80"/><table:table-cell office:value-type="float" '
        b'office:value="1"/></table:table-row></table:table>'
    )
    return edited(WRITERS["ods"](ROWS), "content.xml", b"</table:table>", corner)


def far_xlsx():
    workbook = book(data=ROWS)
    workbook["data"]["XFD1048576"] = 1
    return saved(workbook.save)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
@pytest.mark.parametrize(
    ("make", "said"),
    [
        (far_xlsx, "row 1048576 and column XFD"),
        (far_ods, "stray cells"),
        (lambda: b"x,y\n1," + b"2" * (20 << 20), "line 2 is over 16 MB"),
        (lambda: b'x,y\n1,"2\n' + b"3,4\n" * (6 << 20), "line 2 opens a quote"),
        (lambda: b"x,y" + b",z" * 30_000 + b"\n1,2\n2,3\n", "20,000 columns"),
    ],
)
def test_limits_refuse_under_a_cap_on_memory(slr, make, said):
    import resource

    cap = 1 << 30
    ran = process(
        "fit",
        slr.write(make()),
        *XY,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (cap, cap)),
    )
    assert ran.returncode == 1 and said in ran.stderr


def test_limits_on_groups_and_unpacked_size(slr, monkeypatch):
    monkeypatch.setattr(limits, "GROUPS", 4)
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1000)
    assert "over 4 groups" in slr.refusal(FIVE, *XY, "--by", "x")
    assert "unpacks to over" in slr.refusal(WRITERS["xlsx"](ROWS))
