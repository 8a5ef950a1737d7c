import base64
import html
import os
import re
from contextlib import ExitStack
from itertools import combinations
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from slr_cli import __version__
from slr_cli.analysis.charting import picture_of
from slr_cli.analysis.run import analyse
from slr_cli.options.fit_options import FitOptions
from slr_cli.output.charts.figure import _figure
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
        points = picture_of(*analyse(FitOptions(slr.write(data), x="x", y="y"), stack, Progress())).series[0].points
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
    [chart] = book.worksheets[0]._charts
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


def texts_of(slr, content, *flags):
    slr.screen(content, "--plot", "a.svg", *flags)
    return set(svg_texts(Path("a.svg").read_text("utf-8")))


def test_a_chart_reaches_its_answers(slr):
    texts = texts_of(slr, FIVE.replace("\n", "\n(s),[m]\n", 1), "--at", 20, "--title", "$1 to $2")
    assert {"34.9 at 20", "beyond the data", "x (s)", "y (m)", "$1 to $2"} <= texts
    chart = slr.screen(FIVE, "--at", 20, "--plot", "-").out.splitlines()
    assert chart[-1] == "◆ 34.9 at 20" and chart[-3].split() == ["5", "10", "15", "20"]


def test_what_each_feature_adds_to_a_chart(slr):
    assert "identity, y = x" in texts_of(slr, FIVE, "--method", "deming")
    assert "x (log scale)" in texts_of(slr, FIVE + "500,800\n", "--calibration")
    groups = {"g": list("aaabbb"), "x": [1, 2, 3] * 2, "y": [2, 4, 6, 3, 6, 9]}
    assert {"a: slope 2", "b: slope 3"} <= {text.strip() for text in texts_of(slr, groups, "--by", "g")}


def test_labels_never_overprint(slr):
    with ExitStack() as stack:
        analysis, results = analyse(FitOptions(slr.write(FIVE), at=3 + np.arange(6) / 1000), stack, Progress())
        [axes] = _figure(results, picture_of(analysis, results), has_heading=False).axes
    boxes = [text.get_window_extent() for text in axes.texts]
    assert len(boxes) > 1 and not any(first.overlaps(second) for first, second in combinations(boxes, 2))


@pytest.mark.parametrize("name", ["a.html", "a.xlsx"])
def test_a_report_says_how_it_came_about(slr, name):
    ran = slr(
        "fit", slr.write(FIVE + "6,99\n"), "--exclude", 7, "--require", "n>4", "--require", "slope<0", "--report", name
    )
    if name == "a.html":
        said = html.unescape(Path(name).read_text("utf-8"))
        assert "<th>line 6</th><td>5</td><td>10</td>" in said
    else:
        said = " ".join(str(cell) for row in openpyxl.load_workbook(name).worksheets[0].values for cell in row if cell)
    assert ran.code == 3 and f"Made by slr {__version__} on 2" in said and "slr fit data.csv --exclude 7" in said
    assert "1 row excluded" in said and "Requirement met: n>4" in said and "slope<0 does not hold" in said
