"""The points and the line in the terminal."""

from collections.abc import Iterator

import numpy as np
import plotille
from rich.cells import cell_len

from slr_cli import instants, wording
from slr_cli.arrays import Floats
from slr_cli.core.axes import Axis
from slr_cli.output.charts import captions
from slr_cli.output.screen.layout import WIDTH, StyledLine, wrapped
from slr_cli.picture import Cloud, Picture
from slr_cli.result import Results

HEIGHT = 17
MARKERS = "•+x*#%@&"
TEST_MARKER, FLAG_MARKER = "t", "!"
BLANK = "\u2800"  # a Braille cell without dots


def _tick(axis: Axis, position: float, span: float) -> str:
    [value] = axis.from_chart(np.array([position])).tolist()
    if axis.scale == "date":
        moment = instants.to_datetime(value)
        return moment.date().isoformat() if span > 4 else moment.isoformat(" ", "seconds")
    return axis.write(value, wording.digits_to_show(value, span, 4) if axis.is_linear else 4)


def _legend(results: Results, picture: Picture) -> list[str]:
    named = picture.series if len(picture.series) > 1 else []
    keys = [f"{marker} {captions.label(series.title)}" for series, marker in zip(named, MARKERS, strict=False)]
    if results.held_out is not None:
        keys.append(f"{TEST_MARKER} test row")
    if picture.flagged:
        keys.append(f"{FLAG_MARKER} flagged row")
    return wrapped("   ".join(keys), WIDTH) if keys else []


def text_chart(results: Results, picture: Picture) -> Iterator[StyledLine]:
    x_name, y_name = captions.axis_names(results)
    flagged = Cloud(np.array([each.x for each in picture.flagged]), np.array([each.y for each in picture.flagged]))
    clouds = [(series.points, marker) for series, marker in zip(picture.series, MARKERS, strict=False)]
    clouds += [*((series.test_points, TEST_MARKER) for series in picture.series), (flagged, FLAG_MARKER)]
    all_x = np.concatenate([*(cloud.x for cloud, _ in clouds), *(curve.x for curve in picture.curves)])
    all_y = np.concatenate([*(cloud.y for cloud, _ in clouds), *(curve.y for curve in picture.curves)])
    x_low, x_span, y_low, y_span = np.nanmin(all_x), np.ptp(all_x) or 1, np.nanmin(all_y), np.ptp(all_y) or 1
    ticks = {
        row: _tick(picture.y_axis, y_low + y_span * (1 - row / (HEIGHT - 1)), y_span) for row in range(0, HEIGHT, 4)
    }
    margin = max(map(len, ticks.values())) + 2
    columns = WIDTH - margin - 2
    canvas = plotille.Canvas(columns, HEIGHT, xmin=0, xmax=columns, ymin=0, ymax=HEIGHT)

    def placed(x: Floats, y: Floats) -> Floats:
        return np.column_stack([(x - x_low) / x_span * (columns - 1), (y - y_low) / y_span * (HEIGHT - 1)])

    for curve in picture.curves:
        canvas.line(*(placed(curve.x[[0, -1]], curve.y[[0, -1]]) + 0.4).ravel().tolist())
    rows = [list(row) for row in canvas.plot(linesep="\n").split("\n")]
    # Where the points are dense they would bury the line, so there it is drawn on top.
    is_dense = len(all_x) > 1500
    for cloud, marker in clouds:
        for across, up in np.unique(placed(cloud.x, cloud.y).round().astype(int), axis=0).tolist():
            if not is_dense or rows[-1 - up][across] in (BLANK, *MARKERS) or marker == FLAG_MARKER:
                rows[-1 - up][across] = marker
    yield StyledLine(y_name, "header")
    for number, row in enumerate(rows):
        edge = "┤" if number in ticks else "│"
        yield StyledLine(f"{ticks.get(number, ''):>{margin}} {edge}{''.join(row)}".replace(BLANK, " ").rstrip(), "plot")
    yield StyledLine(" " * (margin + 1) + "└" + "─" * columns, "plot")
    left, middle, right = (_tick(picture.x_axis, x_low + x_span * share, x_span) for share in (0, 0.5, 1))
    yield StyledLine(" " * (margin + 2) + left + middle.center(columns - len(left) - len(right)) + right, "plot")
    indent = min(margin + 2 + max(columns - cell_len(x_name), 0) // 2, max(WIDTH - cell_len(x_name), 0))
    yield StyledLine(" " * indent + x_name, "header")
    yield from (StyledLine(line, "note") for line in _legend(results, picture))
