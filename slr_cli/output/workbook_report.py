"""The report as a workbook: the fit, its warnings, a native chart and the rows."""

from typing import IO, Any

import numpy as np
from openpyxl import Workbook
from openpyxl.chart import Reference, ScatterChart, Series

from slr_cli import instants
from slr_cli.arrays import Floats
from slr_cli.output import cells, labels
from slr_cli.output.machine import flattened
from slr_cli.output.workbook import Sheet, add_rows, new_workbook
from slr_cli.request import MICROSECONDS
from slr_cli.result import Picture, Results, RowTable


def _add_fits(book: Workbook, results: Results) -> Sheet:
    flat, is_dated = flattened(results)
    values = [cells.as_values(name, column, is_dated, instants.to_datetime) for name, column in flat.items()]
    if len(is_dated) > 1:
        sheet = Sheet(book, "Fit", list(flat))
        sheet.extend(zip(*values, strict=True))
    else:
        sheet = Sheet(book, "Fit", ["field", "value"], least_width=24)
        sheet.extend([name, *value] for name, value in zip(flat, values, strict=True))
    return sheet


def _scale(axis: Any, title: str, values: Floats, is_log: bool) -> None:
    axis.title, axis.delete, axis.crosses, axis.number_format = title, False, "min", "General"
    axis.title.overlay, axis.majorGridlines = False, None
    low, high = float(values.min()), float(values.max())
    if is_log:
        axis.scaling.logBase = 10
        axis.scaling.min = 10.0 ** np.floor(np.log10(low))
    elif 0 < high - low < low:  # a spreadsheet would start at 0 and squeeze the points
        step = 10.0 ** np.floor(np.log10(high - low))
        axis.scaling.min = np.floor(low / step) * step


def _chart(book: Workbook, results: Results, picture: Picture) -> ScatterChart:
    model, (x_name, y_name) = results.model, labels.axis_names(results)
    data = Sheet(book, "Chart data", ["series", x_name, y_name], least_width=20)
    chart, first_row = ScatterChart(), 2
    drawn = []
    for at, series in enumerate(picture.series):
        name, colour = series.title if len(picture.series) > 1 else "rows", labels.COLOURS[at]
        drawn += [
            (name, series.points, colour, "circle"),
            (f"{name} (test)", series.test_points, colour, "triangle"),
        ]
    for at, curve in enumerate(picture.curves[: len(labels.COLOURS)]):
        name = f"{picture.series[at].title} (line)" if len(picture.series) > 1 else "line"
        drawn.append(
            (
                name,
                (curve.x[[0, -1]], curve.y[[0, -1]]),
                labels.COLOURS[at] if len(picture.series) > 1 else "#222222",
                None,
            )
        )
    xs, ys = [], []
    for name, points, colour, marker in (each for each in drawn if len(each[1][0])):
        x, y = (
            np.exp(values) if is_log else values
            for values, is_log in zip(points, (model.log_x, model.log_y), strict=False)
        )
        # Spreadsheets count days from 30 December 1899.
        xs, ys = [*xs, x + 25_569 * picture.is_dated], [*ys, y]
        shown_x = [*map(instants.to_datetime, x * MICROSECONDS["day"])] if picture.is_dated else x.tolist()
        data.extend([name, *point] for point in zip(shown_x, y.tolist(), strict=True))
        span = {"min_row": first_row, "max_row": first_row + len(x) - 1}
        series = Series(
            Reference(data.sheet, 3, **span), Reference(data.sheet, 2, **span), title=labels.label(name)
        )
        series.smooth, series.marker.symbol = False, marker or "none"
        if marker:
            series.marker.size = 6 if len(x) < 500 else 2
            series.marker.graphicalProperties.solidFill = series.marker.graphicalProperties.line.solidFill = (
                colour[1:]
            )
            series.graphicalProperties.line.noFill = True
        else:
            series.graphicalProperties.line.solidFill, series.graphicalProperties.line.width = (
                colour[1:],
                22_000,
            )
        chart.series.append(series)
        first_row += len(x)
    chart.title, chart.width, chart.height = labels.title(results), 22, 13
    chart.title.overlay, chart.legend.position = False, "b"
    _scale(chart.x_axis, x_name, np.concatenate(xs), model.log_x)
    _scale(chart.y_axis, y_name, np.concatenate(ys), model.log_y)
    if picture.is_dated:
        chart.x_axis.number_format = "yyyy-mm-dd" if np.ptp(np.concatenate(xs)) > 5 else "yyyy-mm-dd hh:mm"
    return chart


def write_report(file: IO[bytes], results: Results, picture: Picture, rows: RowTable) -> None:
    with new_workbook(file) as book:
        fits = _add_fits(book, results)
        warnings = Sheet(book, "Warnings", ["fit", "code", "line", "message"], least_width=20)
        for title, notices in zip(results.titles, results.warnings, strict=True):
            warnings.extend([title, notice.code, notice.line, notice.message] for notice in notices)
        add_rows(book, rows)
        lines = len(results.titles) * max(len(results.predictions + results.solutions), 1)
        fits.sheet.add_chart(_chart(book, results, picture), f"A{lines + 3}" if lines > 1 else "D2")
