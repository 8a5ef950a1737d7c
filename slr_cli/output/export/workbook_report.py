"""The report as a workbook: a summary beside a native chart, then the fields, the warnings and the rows."""

from typing import IO, Any, NamedTuple

import numpy as np
from openpyxl import Workbook
from openpyxl.chart import Reference, ScatterChart, Series

from slr_cli import instants
from slr_cli.arrays import Floats
from slr_cli.core.axes import NUMBERS, Axis
from slr_cli.fields import X_VALUE, plain_values
from slr_cli.instants import DAY
from slr_cli.output.charts import captions
from slr_cli.output.export.report_sections import report_sections
from slr_cli.output.export.sheets import FIRST_DAY, Sheet, add_rows, new_workbook
from slr_cli.output.export.summary_sheet import CHART_CELL, add_summary
from slr_cli.output.screen.results_screen import MOST_FITS_ON_SCREEN
from slr_cli.picture import Picture
from slr_cli.result import Provenance, Results
from slr_cli.row_table import RowOpener

DAYS_TO_1970 = 25_569  # in a spreadsheet's calendar
DAYS_IN_YEAR = 365.2425


def _add_fits(book: Workbook, results: Results) -> None:
    flat = results.flattened()
    values = [
        plain_values(kind, flat.columns[name], flat.holds_instants, instants.to_datetime)
        for name, kind in flat.fields.items()
    ]
    if len(flat.fits) > 1:
        Sheet(book, "Fit", list(flat.fields)).extend(zip(*values, strict=True))
    else:
        sheet = Sheet(book, "Fit", ["field", "value"], least_width=24)
        sheet.extend([name, *value] for name, value in zip(flat.fields, values, strict=True))


def _scale(axis: Any, title: str, values: Floats, meaning: Axis) -> None:
    values = values / DAY + DAYS_TO_1970 if meaning.scale == "date" else values
    low, high = float(values.min()), float(values.max())
    axis.title, axis.delete, axis.crosses, axis.number_format = title, False, "min", "General"
    axis.title.overlay, axis.majorGridlines = False, None
    if meaning.scale == "date":
        axis.number_format = "yyyy-mm-dd" if high - low > 5 else "yyyy-mm-dd hh:mm"
    if meaning.scale == "log":
        axis.scaling.logBase = 10
        axis.scaling.min = 10.0 ** np.floor(np.log10(low))
    elif 0 < high - low < low:  # a spreadsheet would start at 0 and squeeze the points
        step = 10.0 ** np.floor(np.log10(high - low))
        axis.scaling.min = np.floor(low / step) * step


class _Drawn(NamedTuple):
    name: str
    x: Floats
    y: Floats
    colour: str
    marker: str | None  # None for a line


def _drawn(picture: Picture, follows_seasons: bool) -> list[_Drawn]:
    is_named = len(picture.series) > 1
    points, lines = [], []
    for series, colour in zip(picture.series, captions.COLOURS, strict=False):
        name, test_colour = (captions.series_name(series), colour) if is_named else ("rows", captions.COLOURS[1])
        points.append(_Drawn(name, series.points.x, series.points.y, colour, "circle"))
        points.append(_Drawn(f"{name} (test)", series.test_points.x, series.test_points.y, test_colour, "triangle"))
    for at, (curve, colour) in enumerate(zip(picture.curves, captions.COLOURS, strict=False)):
        name = f"{picture.series[at].title} (line)" if is_named else "line"
        corners = slice(None) if follows_seasons else [0, -1]
        lines.append(_Drawn(name, curve.x[corners], curve.y[corners], colour if is_named else captions.INK, None))
    if picture.shows_identity:
        ends = np.array([min(curve.x[0] for curve in picture.curves), max(curve.x[-1] for curve in picture.curves)])
        lines.append(_Drawn("y = x", ends, ends, captions.COLOURS[-1], None))
    answers = np.array([(mark.x, mark.y) for mark in picture.marks]).reshape(-1, 2)
    points.append(_Drawn("answers", answers[:, 0], answers[:, 1], captions.ANSWER, "diamond"))
    # LibreOffice draws the first series on top and Excel the last, and crowded points would bury a line.
    is_crowded = sum(len(each.x) for each in points) > 1000
    return lines + points + lines if is_crowded else points + lines


def _series(drawn: _Drawn, sheet: Any, first_row: int) -> Any:
    x, y = (Reference(sheet, column, first_row, column, first_row + len(drawn.x) - 1) for column in (2, 3))
    series: Any = Series(y, x, title=captions.label(drawn.name, 50))
    series.smooth, series.marker.symbol = False, drawn.marker or "none"
    line, dots, colour = series.graphicalProperties.line, series.marker.graphicalProperties, drawn.colour[1:]
    if drawn.marker:
        series.marker.size = 6 if len(drawn.x) < 500 else 2
        dots.solidFill, dots.line.solidFill, line.noFill = colour, colour, True
    else:
        line.solidFill, line.width = colour, 22_000
    return series


def _chart(book: Workbook, results: Results, picture: Picture) -> Any:
    x_name, y_name = captions.axis_names(results)
    parts = [each for each in _drawn(picture, bool(results.model.season)) if len(each.x)]
    x_axis = picture.x_axis
    # A spreadsheet has no early dates, so the chart then counts in years.
    in_years = x_axis.holds_instants and min(each.x.min() for each in parts) * DAY < instants.from_iso(str(FIRST_DAY))
    if in_years:
        x_axis, x_name = NUMBERS, f"{x_name} (year)"
    data = Sheet(book, "Chart data", ["series", x_name, y_name], least_width=20)
    chart: Any = ScatterChart(scatterStyle="lineMarker")
    xs, ys = np.zeros(0), np.zeros(0)
    for drawn in parts:
        x = 1970 + drawn.x / DAYS_IN_YEAR if in_years else x_axis.from_chart(drawn.x)
        y = picture.y_axis.from_chart(drawn.y)
        shown_x = plain_values(X_VALUE, x, np.array(x_axis.holds_instants), instants.to_datetime)
        data.extend([drawn.name, *point] for point in zip(shown_x, y.tolist(), strict=True))
        chart.series.append(_series(drawn, data.sheet, first_row=2 + len(xs)))
        xs, ys = np.append(xs, x), np.append(ys, y)
    chart.title, chart.width, chart.height = captions.label(picture.title or captions.title(results), 110), 18, 12
    chart.title.overlay, chart.legend.position = False, "b"
    _scale(chart.x_axis, x_name, xs, x_axis)
    _scale(chart.y_axis, y_name, ys, picture.y_axis)
    return chart


def write_report(
    file: IO[bytes], results: Results, picture: Picture, provenance: Provenance, rows: RowOpener | None
) -> None:
    with new_workbook(file) as book:
        sections = report_sections(results, provenance, MOST_FITS_ON_SCREEN)
        summary = add_summary(book, [*sections.opening, *sections.body, sections.origin])
        _add_fits(book, results)
        warnings = Sheet(book, "Warnings", ["fit", "code", "line", "message"], least_width=20)
        for title, of_fit in zip(results.titles, results.warnings, strict=True):
            warnings.extend([title, warning.code, warning.line, warning.message] for warning in of_fit)
        if rows:
            add_rows(book, rows)
        summary.sheet.add_chart(_chart(book, results, picture), CHART_CELL)
