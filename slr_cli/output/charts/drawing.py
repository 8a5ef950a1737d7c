"""Draws the parts of a picture on matplotlib's axes."""

from itertools import groupby
from operator import attrgetter
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.transforms import Bbox
from numpy.lib.stride_tricks import sliding_window_view

from slr_cli import wording
from slr_cli.arrays import Bools
from slr_cli.output.charts import captions
from slr_cli.output.charts.captions import ANSWER, COLOURS, INK
from slr_cli.picture import GRID, Cloud, Curve, Picture
from slr_cli.result import Results

MARKERS = "os^Dv<>p"
FLAG, GREY = "#D55E00", "#666666"
MOST_NAMED = 6  # flagged rows, or answers
# Steps across and up from a point, for its label. These keep clear of a rising line through it.
CLEAR_SIDES = [(-1, 1), (1, -1), (-1, 2), (1, -2), (1, 1), (-1, -1)]


def _draw_density(axes: Axes, cloud: Cloud, colour: str) -> Bools:
    """Returns which points are too far from the others to show as shading."""
    # Half the cells each way, so that this grid and the one that thinned the points make no moiré.
    counts, across, up = np.histogram2d(cloud.x, cloud.y, [side // 2 for side in GRID], weights=cloud.counts)
    opacity = np.where(counts > 0, 0.18 + 0.82 * (counts / counts.max()) ** 0.5, 0).T
    image = np.dstack([np.broadcast_to(to_rgb(colour), (*opacity.shape, 3)), opacity])
    extent = across[0], across[-1], up[0], up[-1]
    axes.imshow(image, extent=extent, origin="lower", aspect="auto", interpolation="nearest", zorder=1.5)
    nearby = sliding_window_view(np.pad(counts, 2), (5, 5)).sum(axis=(2, 3))
    cells = np.searchsorted(across[1:-1], cloud.x, "right"), np.searchsorted(up[1:-1], cloud.y, "right")
    is_stray: Bools = nearby[cells] <= 3
    return is_stray


def draw_cloud(
    axes: Axes, cloud: Cloud, colour: str, marker: str, label: str | None = None, hollow: bool = False
) -> None:
    if not len(cloud.x):
        return
    x, y, size = cloud.x, cloud.y, float(np.clip(60 / len(cloud.x) ** 0.5, 3, 7))
    if cloud.counts is not None and np.count_nonzero(cloud.counts > 2) > 1000:
        is_stray = _draw_density(axes, cloud, colour)
        x, y = x[is_stray], y[is_stray]
    if cloud.y_errors is not None:
        axes.errorbar(x, y, cloud.y_errors, cloud.x_errors, "none", ecolor=colour, elinewidth=1.1, capsize=2)
        size = min(size, 4.5)
    style: dict[str, Any] = {
        "color": colour,
        "mfc": "white" if hollow else colour,
        "mew": 1.3 if hollow else 0,
        "alpha": 0.8,
    }
    axes.plot(x, y, marker, ms=size, rasterized=len(x) > 2000, **style)
    axes.plot([], [], marker, ms=7, label=label, **style)


def _draw_curve(axes: Axes, curve: Curve, colour: str, level: str, is_alone: bool) -> None:
    """Beyond the data, the line is dashed and its band paler."""
    within, beyond = curve.part(is_within_data=True), curve.part(is_within_data=False)
    line_colour, width = INK if is_alone else colour, 2 if len(curve.x) < 110 else 1
    axes.plot(curve.x, within.y, color=line_colour, lw=width, zorder=3, label="fitted line" if is_alone else None)
    if not curve.is_within_data.all():
        axes.plot(
            curve.x,
            beyond.y,
            "--",
            color=line_colour,
            lw=width * 0.75,
            zorder=3,
            label="beyond the data" if is_alone else None,
        )
    if np.isfinite(curve.mean_low).any():
        label = f"{level} band for the line" if is_alone else None
        axes.fill_between(curve.x, within.mean_low, within.mean_high, color=line_colour, alpha=0.16, lw=0, label=label)
        axes.fill_between(curve.x, beyond.mean_low, beyond.mean_high, color=line_colour, alpha=0.08, lw=0)
    if is_alone and np.isfinite(curve.low).any():
        axes.plot(curve.x, curve.low, ":", color=GREY, lw=1.2, label=f"{level} band for one observation")
        axes.plot(curve.x, curve.high, ":", color=GREY, lw=1.2)


def _draw_marks(axes: Axes, picture: Picture, level: str) -> None:
    is_coloured = 1 < len(picture.curves) == len(picture.series)
    for target in {mark.y for mark in picture.marks if mark.is_solution}:
        axes.axhline(target, color=ANSWER, lw=0.8, alpha=0.6)
    for curve, marks in groupby(picture.marks, attrgetter("curve")):
        x, y, low, high, is_solution, is_open = np.array(
            [(each.x, each.y, each.low, each.high, each.is_solution, each.is_open) for each in marks]
        ).T
        colour, along = COLOURS[curve] if is_coloured else ANSWER, is_solution == 1
        first, last = picture.curves[curve].x[[0, -1]]
        style: dict[str, Any] = {"color": colour, "lw": 2.5 if len(x) <= 12 else 0.8, "zorder": 4}
        axes.hlines(y[along], np.maximum(low[along], first), np.minimum(high[along], last), **style)
        axes.vlines(x[~along], low[~along], high[~along], **style)
        for shape, shown in ("D", is_open == 0), (">", is_open == 1):
            axes.plot(x[shown], y[shown], shape, color=colour, mec="white", ms=8 if len(x) <= 12 else 4, zorder=5)
    for mark in {mark.is_open: mark for mark in picture.marks}.values():
        subject = "the line" if mark.is_for_line else "an observation"
        shape, label = "D-", f"answer, with its {level} interval for {subject}"
        if mark.is_open:
            shape, label = ">", f"not before this, at {level} for {subject}"
        elif np.isnan(mark.low):
            shape, label = "D", "answer"
        axes.plot([], [], shape, color=INK if is_coloured else ANSWER, label=label)


def _draw_points(axes: Axes, picture: Picture, is_split: bool) -> None:
    is_named = len(picture.series) > 1
    for series, colour, marker in zip(picture.series, COLOURS, MARKERS, strict=False):
        # A label that starts with an underscore would be left out of the legend.
        name = " " + captions.series_name(series) if is_named else "training rows" if is_split else None
        draw_cloud(axes, series.points, colour, marker, name)
        test_colour, test_name = (colour, None) if is_named else (COLOURS[1], "test rows")
        draw_cloud(axes, series.test_points, test_colour, marker, test_name, hollow=True)
    if is_split and is_named:
        axes.plot([], [], "o", color=INK, mfc="white", label="hollow: test rows")


def draw_fit(axes: Axes, results: Results, picture: Picture) -> None:
    level = wording.percent(results.model.level)
    _draw_points(axes, picture, is_split=results.held_out is not None)
    if len(picture.curves) > len(picture.series):
        segments = [np.column_stack([curve.x, curve.y]) for curve in picture.curves]
        axes.add_collection(LineCollection(segments, colors=INK, lw=0.7, alpha=0.5, zorder=3, label="fitted lines"))
    else:
        for curve, colour in zip(picture.curves, COLOURS, strict=False):
            _draw_curve(axes, curve, colour, level, is_alone=len(picture.curves) == 1)
    if picture.shows_identity:
        ends = axes.dataLim.intervalx.copy()
        axes.plot(
            ends, ends, "-.", color=COLOURS[2] if len(picture.series) == 1 else GREY, lw=1.3, label="identity, y = x"
        )
    if picture.flagged:
        x, y = zip(*((row.x, row.y) for row in picture.flagged), strict=True)
        axes.plot(
            x,
            y,
            "o",
            ms=13 if len(x) <= MOST_NAMED else 7,
            mfc="none",
            mec=FLAG,
            mew=1.5,
            zorder=4,
            label="flagged row",
        )
    _draw_marks(axes, picture, level)


def write_labels(axes: Axes, picture: Picture) -> None:
    """Each goes on the first side of its point that is free, or nowhere. The layout must be final."""
    marks = [] if len(picture.marks) > MOST_NAMED else picture.marks
    labels = [(mark.label, mark.x, mark.y, ANSWER) for mark in marks if len(picture.curves) == 1]
    labels += [
        (captions.label(row.place), row.x, row.y, FLAG) for row in picture.flagged if len(picture.flagged) <= MOST_NAMED
    ]
    frame, backing = axes.get_window_extent(), {"fc": "white", "ec": "none", "alpha": 0.8, "pad": 1}
    taken = [Bbox([spot, spot]).padded(6) for spot in (axes.transData.transform((x, y)) for _, x, y, _ in labels)]
    is_rising = picture.curves[0].y[-1] >= picture.curves[0].y[0]
    sides = [(across if is_rising else -across, up) for across, up in CLEAR_SIDES]
    for text, x, y, colour in labels:
        for across, up in sides if colour == ANSWER else [(1, 0), (-1, 0), *sides]:
            style: dict[str, Any] = {
                "ha": "left" if across > 0 else "right",
                "va": "center",
                "color": colour,
                "size": 10,
            }
            note = axes.annotate(
                text, (x, y), (11 * across, 14 * up), textcoords="offset points", bbox=backing, zorder=6, **style
            )
            box = note.get_window_extent()
            if frame.contains(*box.min) and frame.contains(*box.max) and not any(map(box.overlaps, taken)):
                taken.append(box)
                break
            note.remove()
