"""The points and the line in the terminal."""

import math
from collections.abc import Iterator

import numpy as np
import plotille
from rich.cells import cell_len

from slr_cli import instants, wording
from slr_cli.arrays import Floats
from slr_cli.output.charts import captions
from slr_cli.output.screen.layout import WIDTH, StyledLine, wrapped
from slr_cli.request import DAY
from slr_cli.result import Picture, Results

HEIGHT = 17
MARKERS = "•+x*#%@&"
TEST_MARKER, FLAG_MARKER = "t", "!"


def _tick(value: float, span: float, is_log: bool, is_dated: bool = False) -> str:
    if is_dated:
        return instants.to_iso(value * DAY).replace("T", " ")[: 10 if span > 4 else 19]
    return wording.brief(math.exp(value), 4) if is_log else wording.brief(value, wording.digits_to_show(value, span, 4))


def text_chart(results: Results, picture: Picture) -> Iterator[StyledLine]:
    model, (x_name, y_name) = results.model, captions.axis_names(results)
    clouds = [(series.points, marker) for series, marker in zip(picture.series, MARKERS, strict=False)]
    clouds += [(series.test_points, TEST_MARKER) for series in picture.series]
    marked = [(cloud.x, cloud.y, marker) for cloud, marker in clouds]
    marked.append(
        (np.array([row.x for row in picture.flagged]), np.array([row.y for row in picture.flagged]), FLAG_MARKER)
    )
    all_x, all_y = (np.concatenate([each[at] for each in (*marked, *picture.curves)]) for at in (0, 1))
    x_low, x_span, y_low, y_span = np.nanmin(all_x), np.ptp(all_x) or 1, np.nanmin(all_y), np.ptp(all_y) or 1
    ticks = {row: _tick(y_low + y_span * (1 - row / (HEIGHT - 1)), y_span, model.log_y) for row in range(0, HEIGHT, 4)}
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
    for x, y, marker in marked:
        for across, up in np.unique(placed(x, y).round().astype(int), axis=0).tolist():
            if not is_dense or rows[-1 - up][across] in ("\u2800", *MARKERS) or marker == FLAG_MARKER:
                rows[-1 - up][across] = marker
    yield y_name, "header"
    for number, row in enumerate(rows):
        edge = "┤" if number in ticks else "│"
        yield (f"{ticks.get(number, ''):>{margin}} {edge}{''.join(row)}".replace("\u2800", " ").rstrip(), "plot")
    yield " " * (margin + 1) + "└" + "─" * columns, "plot"
    left, middle, right = (
        _tick(x_low + x_span * share, x_span, model.log_x, picture.is_dated) for share in (0, 0.5, 1)
    )
    yield " " * (margin + 2) + left + middle.center(columns - len(left) - len(right)) + right, "plot"
    yield (
        " " * min(margin + 2 + max(columns - cell_len(x_name), 0) // 2, max(WIDTH - cell_len(x_name), 0)) + x_name,
        "header",
    )
    keys = [f"{marker} {captions.label(series.title)}" for series, marker in zip(picture.series, MARKERS, strict=False)]
    keys = keys * (len(keys) > 1) + [f"{TEST_MARKER} test row"] * ("test_n" in results.columns)
    keys += [f"{FLAG_MARKER} flagged row"] * bool(picture.flagged)
    yield from ((line, "note") for line in (wrapped("   ".join(keys), WIDTH) if keys else []))
