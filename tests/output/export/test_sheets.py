import datetime
import zipfile
from decimal import Decimal
from xml.etree import ElementTree

import openpyxl
import pyarrow as pa
import pytest
from python_calamine import CalamineWorkbook

from tests.helpers import FIVE, XY
from tests.reading.writers import parquet

X, Y = [1, 2, 3, 4, 5], [3, 5, 4, 8, 10]


def copied(slr, content):
    """The first column of the rows, as another library reads them back."""
    slr.fit(content, *XY, "--residuals", "out.xlsx")
    sheet = CalamineWorkbook.from_path("out.xlsx").get_sheet_by_name("Rows", load_merged_cells=False)
    return [row[0] for row in sheet.to_python()[1:]]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2310009E13", "1.10", "_x0041_", "007", "=1+1"], None),
        (["1.9", "1.10", "1.1", "2", "1e-07"], [1.9, "1.10", 1.1, 2, 1e-7]),
        (["12.50", "13.25", "9.00", "NA", "-1.10"], [12.5, 13.25, 9, "NA", -1.1]),
    ],
)
def test_only_numbers_become_numbers(slr, cells, expected):
    assert copied(slr, {"id": cells, "x": X, "y": Y}) == (expected or cells)


def test_the_fitted_columns_are_always_numbers(slr):
    assert copied(slr, {"x": ["1.10", "2.200", "3", "4.5", "5"], "y": Y}) == [1.1, 2.2, 3, 4.5, 5]


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (pa.array([2**31 - 1] * 5, pa.int32()).view(pa.date32()), "out of range"),
        (pa.array([datetime.date(1850, 1, 2)] * 5), "1850-01-02"),
        (pa.array([Decimal("1234567890.123456789")] * 5), "1234567890.123456789"),
        (pa.array([b"\x00\x01"] * 5, pa.binary(2)), "0x0001"),
    ],
)
def test_what_a_cell_cannot_hold_is_text(slr, cells, first):
    assert copied(slr, parquet({"id": cells, "x": X, "y": Y}))[0] == first


def test_characters_that_xml_lacks_break_no_file(slr):
    path = slr.write(FIVE.replace("y", "y\uffff\x01"))
    slr.screen(path, "--report", "out.xlsx", "--plot", "out.svg")
    assert openpyxl.load_workbook("out.xlsx")["Rows"]["B1"].value == "y\\uffff\\x01"
    assert ElementTree.parse("out.svg").getroot().tag.endswith("svg")


def test_a_chart_of_early_dates_counts_in_years(slr):
    slr.screen({"x": [f"18{x}0-01-01" for x in X], "y": Y}, "--report", "out.xlsx")
    years = [row[1] for row in openpyxl.load_workbook("out.xlsx")["Chart data"].iter_rows(min_row=2, values_only=True)]
    assert years == pytest.approx([1810, 1820, 1830, 1840, 1850, 1810, 1850], abs=0.01)
    assert b'scatterStyle val="lineMarker"' in zipfile.ZipFile("out.xlsx").read("xl/charts/chart1.xml")


def test_too_many_rows_are_refused_before_any_is_written(slr, small_blocks, monkeypatch):
    slr.fit(FIVE, "--save", "model.json")
    small_blocks(16)
    monkeypatch.setattr("slr_cli.output.export.sheets.SHEET_ROWS", 20)
    monkeypatch.setattr("slr_cli.output.export.sheets.Sheet", None)
    assert "a sheet holds 19 rows" in slr("predict", "model.json", slr.write(FIVE + FIVE[4:] * 3), "-o", "o.xlsx").err
