"""The points, the line and the answers in the terminal."""

from collections.abc import Iterator

import numpy as np
import plotille
from rich.cells import cell_len

from slr_cli.arrays import Array, Floats, Ints
from slr_cli.output.charts import captions
from slr_cli.output.charts.ticks import ticks_of
from slr_cli.output.screen.layout import WIDTH, StyledLine, wrapped
from slr_cli.picture import Cloud, Curve, Mark, Picture
from slr_cli.result import Results

HEIGHT = 17
MARKERS = "•+x*#%@&"
TEST_MARKER, FLAG_MARKER, ANSWER_MARKER = "t", "!", "◆"
BLANK = "\u2800"  # a Braille cell without dots
DENSE_POINTS = 1500
MOST_ANSWERS_NAMED = 3


def _extent(values: list[Floats]) -> tuple[float, float]:
    joined = np.concatenate(values)
    low, high = float(np.nanmin(joined)), float(np.nanmax(joined))
    return (low, high) if high > low else (low - max(abs(low), 1) / 2, low + max(abs(low), 1) / 2)


class _Grid:
    """Characters, with row 0 at the bottom."""

    def __init__(self, width: int, x_range: tuple[float, float], y_range: tuple[float, float]) -> None:
        self.width, self.x_range, self.y_range = width, x_range, y_range
        self.rows: list[list[str]] = []

    def across(self, x: Floats | float) -> Array:
        return np.atleast_1d(np.interp(x, self.x_range, (0, self.width - 1)))

    def up(self, y: Floats | float) -> Array:
        return np.atleast_1d(np.interp(y, self.y_range, (0, HEIGHT - 1)))

    def cells(self, x: Floats | float, y: Floats | float) -> Ints:
        return np.unique(np.column_stack([self.across(x), self.up(y)]).round().astype(int), axis=0)

    def draw_curves(self, curves: list[Curve]) -> None:
        """Dotted beyond the data."""
        canvas = plotille.Canvas(self.width, HEIGHT, xmin=0, xmax=self.width, ymin=0, ymax=HEIGHT)
        for curve in curves:
            across, up = self.across(curve.x), self.up(curve.y)
            lengths = np.append(0, np.hypot(2 * np.diff(across), 4 * np.diff(up)).cumsum())  # in dots
            steps = np.arange(0, lengths[-1] + 0.5, 0.5)
            is_drawn = (np.interp(steps, lengths, curve.is_within_data) == 1) | (steps % 4 == 0)
            for x, y in zip(
                np.interp(steps[is_drawn], lengths, across), np.interp(steps[is_drawn], lengths, up), strict=True
            ):
                canvas.point(float(x) + 0.4, float(y) + 0.4)
        self.rows = [list(row) for row in reversed(canvas.plot(linesep="\n").split("\n"))]

    def draw_cloud(self, cloud: Cloud, marker: str, is_under_line: bool) -> None:
        for across, up in self.cells(cloud.x, cloud.y).tolist():
            if not is_under_line or self.rows[up][across] in (BLANK, *MARKERS):
                self.rows[up][across] = marker

    def draw_interval(self, mark: Mark) -> None:
        if not np.isnan(mark.low):
            along = np.linspace(mark.low, np.nan_to_num(mark.high, nan=self.x_range[1]), 2 * self.width)
            x, y = (along, np.full_like(along, mark.y)) if mark.is_solution else (np.full_like(along, mark.x), along)
            self.draw_cloud(Cloud(x, y), "═" if mark.is_solution else "║", is_under_line=False)


def _legend(results: Results, picture: Picture) -> list[str]:
    named = picture.series if len(picture.series) > 1 else []
    keys = [f"{marker} {captions.series_name(series)}" for series, marker in zip(named, MARKERS, strict=False)]
    if results.held_out is not None:
        keys.append(f"{TEST_MARKER} test row")
    if picture.flagged:
        keys.append(f"{FLAG_MARKER} flagged row")
    if len(picture.marks) > MOST_ANSWERS_NAMED or (picture.marks and len(picture.curves) > 1):
        keys.append(f"{ANSWER_MARKER} answers")
    else:
        keys += [f"{ANSWER_MARKER} {mark.label}" for mark in picture.marks]
    return wrapped("   ".join(keys), WIDTH) if keys else []


def _x_axis_lines(grid: _Grid, picture: Picture, margin: int) -> tuple[str, str]:
    rule, labels = ["─"] * grid.width, ""
    for position, text in ticks_of(picture.x_axis, *grid.x_range, most=6).items():
        across = round(grid.across(position)[0])
        start = min(margin + across - len(text) // 2, WIDTH - len(text))
        if start > len(labels):
            rule[across], labels = "┬", labels.ljust(start) + text
    return " " * (margin - 1) + "└" + "".join(rule), labels


def text_chart(results: Results, picture: Picture) -> Iterator[StyledLine]:
    x_name, y_name = captions.axis_names(results)
    clouds = [(series.points, marker) for series, marker in zip(picture.series, MARKERS, strict=False)]
    clouds += [(series.test_points, TEST_MARKER) for series in picture.series]
    drawn: list[Cloud | Curve] = [*(cloud for cloud, _ in clouds), *picture.curves]
    heights = [np.array([mark.y] if mark.is_solution else [mark.low, mark.high]) for mark in picture.marks]
    x_range, y_range = _extent([each.x for each in drawn]), _extent([*(each.y for each in drawn), *heights])
    y_ticks = ticks_of(picture.y_axis, *y_range, most=6)
    margin = max(map(len, y_ticks.values()), default=0) + 4
    grid = _Grid(WIDTH - margin, x_range, y_range)
    grid.draw_curves(picture.curves)
    for mark in picture.marks:
        grid.draw_interval(mark)
    # Where the points are dense they would bury the line, so there it is drawn on top.
    is_dense = sum(len(cloud.x) for cloud, _ in clouds) > DENSE_POINTS
    for cloud, marker in clouds:
        grid.draw_cloud(cloud, marker, is_under_line=is_dense)
    for rows, marker in (picture.flagged, FLAG_MARKER), (picture.marks, ANSWER_MARKER):
        grid.draw_cloud(Cloud(np.array([each.x for each in rows]), np.array([each.y for each in rows])), marker, False)

    yield from (StyledLine(line, "title") for line in wrapped(picture.title, WIDTH)) if picture.title else ()
    yield StyledLine(y_name, "header")
    labels = {round(grid.up(position)[0]): text for position, text in y_ticks.items()}
    for up in reversed(range(HEIGHT)):
        edge = f"{labels[up]} ┤" if up in labels else "│"
        yield StyledLine((edge.rjust(margin) + "".join(grid.rows[up])).replace(BLANK, " ").rstrip(), "plot")
    yield from (StyledLine(line, "plot") for line in _x_axis_lines(grid, picture, margin))
    indent = min(margin + max(grid.width - cell_len(x_name), 0) // 2, max(WIDTH - cell_len(x_name), 0))
    yield StyledLine(" " * indent + x_name, "header")
    yield from (StyledLine(line, "note") for line in _legend(results, picture))
