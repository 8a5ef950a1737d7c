import base64
import os
import re
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from slr_cli.analysis.charting import picture_of
from slr_cli.analysis.run import analyse
from slr_cli.options.fit_options import FitOptions
from slr_cli.output.export import sheets
from slr_cli.progress import Progress
from tests.helpers import FIVE, XY, noisy, process

ODD_NAMES = FIVE.replace("x,y", "$a_$ <script>,=cost in $\\bad$ & more")


def svg_texts(svg):
    """matplotlib draws text as paths, and keeps the text in comments."""
    return re.findall(r"<!-- (.*) -->", svg)


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml"), ("a.pdf", b"%PDF")])
def test_formats_and_names_that_look_like_markup(slr, name, start):
    slr.fit(ODD_NAMES, "--plot", name)
    assert Path(name).read_bytes().startswith(start)


def test_axes_are_readable(slr):
    slr.fit(
        {
            "x": np.datetime64("2024-01-01") + np.timedelta64(30, "D") * np.arange(7),
            "y": 200_000 * np.array([1, 2, 3, 4, 50, 6, 7]),
        },
        "--plot",
        "a.svg",
    )
    assert {"Mar", "10,000,000", "line 6", "95% band for the line"} <= set(svg_texts(Path("a.svg").read_text()))


@pytest.mark.parametrize(
    "flags",
    [
        ["--by", "g", "--train-size", 0.7, "--diagnose"],
        ["--by", "many"],
        ["--log", "xy", "--weights", "w"],
        ["--method", "theil-sen"],
    ],
)
def test_the_page_holds_the_chart_and_needs_nothing_else(slr, flags):
    data = noisy(6000) | {"g": ["_a", "b"] * 3000, "many": np.arange(6000) % 20}
    slr.screen(data, *XY, "--report", "a.html", *flags)
    page = Path("a.html").read_text(encoding="utf-8")
    [source] = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert "y" in [text.split()[0] for text in svg_texts(base64.b64decode(source.partition(",")[2]).decode())]
    assert "lope</th>" in page


def test_the_page_escapes_names_and_shows_warnings(slr):
    slr.screen(ODD_NAMES + "6,NA\n", "--report", "a.html")
    page = Path("a.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page and "<script" not in page and "1 row dropped" in page


def test_thinning_keeps_every_stray_point(slr):
    data = noisy(30_000)
    data["y"][[5, 20_000]] = 500, -300
    with ExitStack() as stack:
        analysis, _ = analyse(FitOptions(slr.write(data), x="x", y="y"), stack, Progress())
        points = picture_of(analysis).series[0].points
    assert len(points.x) < 10_000 and points.counts.sum() == 30_000
    assert {(data["x"][5], 500), (data["x"][20_000], -300)} <= set(zip(points.x, points.y, strict=True))


def test_the_terminal_chart_has_each_point_and_the_line(slr):
    chart = slr.screen(FIVE, "--plot", "-").out
    assert chart.count("•") == 5 and len(re.findall("[\u2801-\u28ff]", chart)) > 50


def test_the_workbook_has_numbers_text_and_a_chart(slr):
    slr.screen(ODD_NAMES + "6,NA\n", "--report", "a.xlsx")
    book = openpyxl.load_workbook("a.xlsx")
    assert dict(book["Fit"].values)["slope"] == pytest.approx(1.7)
    assert [*book["Warnings"].values][1][1:3] == ("dropped_rows", 7)
    assert [*book["Rows"].values][1][:4] == pytest.approx((1, 3, 2.6, 0.4))
    assert not any(cell.data_type == "f" for sheet in book for row in sheet.iter_rows() for cell in row)
    [chart] = book["Fit"]._charts
    assert [series.yVal.numRef.f for series in chart.series] == ["'Chart data'!$C$2:$C$6", "'Chart data'!$C$7:$C$8"]
    assert [row[1:] for row in book["Chart data"].values][6:] == [pytest.approx((1, 2.6)), pytest.approx((5, 9.4))]


def test_rows_that_exceed_a_sheet_are_refused(slr, monkeypatch):
    slr.fit(FIVE, "--save", "model.json")
    monkeypatch.setattr(sheets, "SHEET_ROWS", 5)
    for ran in (slr("fit", "data.csv", "--report", "a.xlsx"), slr("predict", "model.json", "data.csv", "-o", "a.xlsx")):
        assert ran.code == 1 and "a sheet holds 4 rows" in ran.err and not Path("a.xlsx").exists()


def test_charts_under_a_notebook(slr):
    environment = os.environ | {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    assert process("fit", slr.write(FIVE), "--plot", "out.png", env=environment).returncode == 0


@pytest.mark.parametrize("far", ["9999-12-31 23:59:59", "0001-01-01"])
def test_dates_at_the_ends_of_the_calendar(slr, far):
    data = {"x": ["2024-01-01", "2024-01-02", "2024-01-04", far], "y": [1, 3, 2, 5]}
    assert far[:10] in slr.screen(data, "--plot", "-", "--report", "out.html", "--diagnose").out
