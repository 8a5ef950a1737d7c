import datetime
import gzip
import io
import json
import sys
import zipfile

import pyarrow as pa
import pytest
import xlsxwriter
from msoffcrypto.format.ooxml import OOXMLFile

from slr_cli.reading import limits
from tests.helpers import FIVE, XY, assert_five, process
from tests.reading.writers import EMPTY_VALUE, WORKBOOKS, WRITERS, book, edited, saved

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


def styled(cells, number_format):
    workbook = book(data=[ROWS[0], *([cell, y] for cell, (_, y) in zip(cells, ROWS[1:], strict=True))])
    for [cell] in workbook["data"]["A2:A6"]:
        cell.number_format = number_format
    return saved(workbook.save)


@pytest.mark.parametrize(
    ("start", "number_format"), [(0, "mm:ss.000"), (2, "[h]:mm:ss.000"), (45_000, "yyyy-mm-dd hh:mm:ss.000")]
)
def test_times_finer_than_milliseconds(slr, start, number_format):
    cells = [start + x * 0.0004 / 86_400 for x in range(1, 6)]
    assert slr.fit(styled(cells, number_format), "--per", "second")["slope"] == pytest.approx(1.7 / 0.0004, rel=2e-3)


def test_dates_before_1900(slr):
    record = slr.fit(styled([x - 20_000.5 for x in range(5)], "yyyy-mm-dd hh:mm"))
    assert (record["slope"], record["x_origin"]) == (pytest.approx(1.7), "1845-03-27T12:00:00")


def test_a_password_is_named(slr):
    locked = saved(lambda to: OOXMLFile(io.BytesIO(WRITERS["xlsx"](ROWS))).encrypt("secret", to))
    assert "has a password" in slr.refusal(locked)


@pytest.mark.parametrize("settings", [{}, {"calc_mode": "manual"}], ids=str)
def test_formulas_that_their_writer_could_not_calculate(slr, settings):
    def save(to):
        with xlsxwriter.Workbook(to) as workbook:
            workbook.set_calc_mode(settings.get("calc_mode", "auto"))
            sheet = workbook.add_worksheet()
            sheet.write_row("A1", ["x", "y", "array", "known"])
            for row in range(1, 6):
                sheet.write_row(row, 0, [row, f"=A{row + 1}*2"])
                sheet.write_formula(row, 3, f"=A{row + 1}-1", None, row - 1)
            sheet.write_array_formula("C2:C6", "{=A2:A6*2}")

    for name in "y", "array":
        assert "never calculated" in slr.refusal(saved(save), "--x", "x", "--y", name)
    assert slr.fit(saved(save), "--x", "x", "--y", "known")["n"] == 5


@pytest.mark.parametrize(
    "content",
    [
        FIVE.replace("x", "PAR1").encode(),
        gzip.compress(FIVE.encode()) + bytes(512),
        b"\x50\x2a\x4d\x18\x02\0\0\0ab" + pa.compress(FIVE.encode(), "zstd", asbytes=True),
    ],
    ids=["PAR1", "padded gzip", "skippable frame"],
)
def test_unusual_first_and_last_bytes(slr, content):
    assert_five(slr.fit(content))


@pytest.mark.parametrize("separator", ["/", "\\"])
def test_a_workbook_part_of_another_name(slr, separator):
    def save(to):
        with zipfile.ZipFile(io.BytesIO(WRITERS["xlsx"](ROWS))) as source, zipfile.ZipFile(to, "w") as target:
            for name in source.namelist():
                content = source.read(name).replace(b"workbook.xml", b"book2.xml")
                target.writestr(name.replace("workbook.xml", "book2.xml").replace("/", separator), content)

    assert_five(slr.fit(saved(save)))


def test_json_keeps_every_digit(slr):
    content = "".join(f'{{"x": 1700000000.00000{x}, "y": {y}, "version": 1.10}}\n' for x, y in ROWS[1:])
    assert slr.fit(content, *XY)["slope"] == pytest.approx(1.7e6, rel=1e-12)
    assert slr("fit", "data.csv", *XY, "--residuals", "-").rows[0]["version"] == "1.10"


def test_json_lines_mix_types_and_name_their_lines(slr):
    content = WRITERS["jsonl"]([*ROWS[:5], [5, "10"], [6, "NA"]]) + b"\n"
    assert_five(slr.fit(content), dropped=1)
    assert "line 8, column 'y'" in slr.refusal(content + b'{"y": [1], "x": 7}\n')


@pytest.mark.parametrize("stored", [b"<v />", b"<v>0</v>", b""])
def test_a_formula_never_calculated_names_its_cell(slr, stored):
    content = edited(WRITERS["xlsx"]([*ROWS, ["=A6+1", "=B6+1"]]), "xl/worksheets/sheet1.xml", EMPTY_VALUE, stored)
    assert "B7 holds a formula" in slr.refusal(content)
    assert_five(slr.fit(content, "--exclude", 7))


def test_formulas_that_do_not_matter_or_have_a_value(slr):
    assert_five(slr.fit(WRITERS["xlsx"]([["x", "y", "z"], *([*row, "=1+1"] for row in ROWS[1:])]), *XY))
    content = edited(WRITERS["xlsx"]([*ROWS, [6, "=0"]]), "xl/worksheets/sheet1.xml", EMPTY_VALUE, b"<v>0</v>")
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


def one_long_text_in_many_cells():
    def save(to):
        with xlsxwriter.Workbook(to) as workbook:
            sheet = workbook.add_worksheet()
            sheet.write_row(0, 0, ["x", "y"])
            for row in range(1, 1000):
                sheet.write_row(row, 0, [row, row % 7, *[text] * 40])

    text = "a" * 32_000
    return saved(save)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
@pytest.mark.parametrize(
    ("make", "said"),
    [
        (far_xlsx, "row 1048576 and column XFD"),
        (one_long_text_in_many_cells, "characters of text"),
        (lambda: "".join(json.dumps({f"{a}.{b}": 1 for b in range(99)}) + "\n" for a in range(999)), "20,000 columns"),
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
