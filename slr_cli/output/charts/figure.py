"""The chart as PNG, SVG or PDF."""

import math
import warnings
from typing import IO, Any

import slr_cli.output.charts.matplotlib_setup  # noqa: F401 (it must come first)

# isort: split
import matplotlib
import numpy as np
from matplotlib import dates, font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from numpy.lib.stride_tricks import sliding_window_view
from rich.cells import cell_len

from slr_cli import instants, wording
from slr_cli.arrays import Bools
from slr_cli.instants import DAY
from slr_cli.output.charts import captions
from slr_cli.output.charts.captions import COLOURS, INK
from slr_cli.picture import GRID, Cloud, Curve, Picture, ResidualPanels
from slr_cli.result import Results

MARKERS = "os^Dv<>p"
FLAG = "#D55E00"
MOST_FLAGS_NAMED = 6
# For names in scripts that matplotlib's own font lacks.
NOTO_FONTS = ["Noto Sans", "Noto Sans CJK JP", "Noto Sans CJK SC", "Noto Sans Devanagari", "Noto Sans Thai"]
WINDOWS_FONTS = ["Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI"]
MACOS_FONTS = ["PingFang SC", "Hiragino Sans", "Arial Unicode MS"]
OTHER_FONTS = NOTO_FONTS + WINDOWS_FONTS + MACOS_FONTS
STYLE = {
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 12,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "svg.hashsalt": "slr",
    "timezone": "UTC",
    "date.epoch": "1970-01-01T00:00:00",
}


def _tick(value: float, step: float, largest: float) -> str:
    if not 1e-7 < max(abs(value), step) < 1e15:
        return wording.brief(value, wording.digits_to_show(value, step, 3))
    text = f"{value:,.{max(2 - math.floor(math.log10(step)), 0)}f}"
    text = text.rstrip("0").rstrip(".") if "." in text else text
    return "0" if text == "-0" else text.replace(",", "") if largest < 1e4 else text  # years have no comma


def _log_ticks(low: float, high: float) -> list[float]:
    decades = (high - low) / math.log(10)
    locator = (
        ticker.LogLocator(subs=(1, 2, 5) if decades < 3 else (1,), numticks=8) if decades > 1 else ticker.MaxNLocator(6)
    )
    ticks = locator.tick_values(*np.exp(np.clip([low, high], -700, 700)))
    return [float(tick) for tick in ticks if tick > 0 and low <= math.log(tick) <= high]


def _set_ticks(axis: Axis, scale: str, most: int = 8) -> None:
    low, high = axis.get_view_interval()
    if scale == "date":
        axis.axes.set_xlim(
            max(low, instants.FIRST / DAY), min(high, instants.LAST / DAY)
        )  # margins would leave the calendar
        locator = dates.AutoDateLocator(minticks=3, maxticks=most)  # type: ignore[no-untyped-call]
        axis.set_major_locator(locator)
        axis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    elif scale == "log":
        ticks = _log_ticks(low, high)
        axis.set_ticks(
            np.log(ticks), [_tick(tick, min(tick, ticks[-1] - ticks[0]) / 10 or tick, ticks[-1]) for tick in ticks]
        )
    else:
        step, largest = (high - low) / 10, max(-low, high)
        axis.set_major_locator(
            ticker.MaxNLocator(most if len(_tick(high, step, largest)) < 12 else most // 2, steps=[1, 2, 5, 10])
        )
        axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: _tick(value, step, largest)))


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


def _draw_cloud(
    axes: Axes, cloud: Cloud, colour: str, marker: str, label: str | None = None, hollow: bool = False
) -> None:
    if not len(cloud.x):
        return
    x, y, size = cloud.x, cloud.y, float(np.clip(60 / len(cloud.x) ** 0.5, 3, 7))
    if cloud.counts is not None and np.count_nonzero(cloud.counts > 2) > 1000:
        is_stray = _draw_density(axes, cloud, colour)
        x, y = x[is_stray], y[is_stray]
    style: dict[str, Any] = {
        "color": colour,
        "mfc": "white" if hollow else colour,
        "mew": 1.3 if hollow else 0,
        "alpha": 0.8,
    }
    axes.plot(x, y, marker, ms=size, rasterized=len(x) > 2000, **style)
    axes.plot([], [], marker, ms=7, label=label, **style)


def _draw_bands(axes: Axes, curve: Curve, colour: str, level: str, is_alone: bool) -> None:
    if np.isfinite(curve.mean_low).any():
        label = f"{level} band for the line" if is_alone else None
        axes.fill_between(curve.x, curve.mean_low, curve.mean_high, color=colour, alpha=0.16, lw=0, label=label)
    if is_alone and np.isfinite(curve.low).any():
        axes.plot(curve.x, curve.low, "--", color="#666666", lw=1, label=f"{level} band for one observation")
        axes.plot(curve.x, curve.high, "--", color="#666666", lw=1)


def _draw_fit(axes: Axes, results: Results, picture: Picture) -> None:
    is_alone, is_split = len(picture.curves) == 1, results.held_out is not None
    for series, colour, marker in zip(picture.series, COLOURS, MARKERS, strict=False):
        is_named = len(picture.series) > 1
        # A label that starts with an underscore would be left out of the legend.
        name = " " + captions.label(series.title, 24) if is_named else "training rows" if is_split else None
        _draw_cloud(axes, series.points, colour, marker, name)
        _draw_cloud(
            axes,
            series.test_points,
            colour if is_named else COLOURS[1],
            marker,
            None if is_named else "test rows",
            hollow=True,
        )
    if is_split and len(picture.series) > 1:
        axes.plot([], [], "o", color=INK, mfc="white", label="hollow: test rows")
    if len(picture.curves) > len(picture.series):
        segments = [np.column_stack([curve.x, curve.y]) for curve in picture.curves]
        axes.add_collection(LineCollection(segments, colors=INK, lw=0.7, alpha=0.5, zorder=3, label="fitted lines"))
    else:
        for curve, colour in zip(picture.curves, [INK] if is_alone else COLOURS, strict=False):
            axes.plot(curve.x, curve.y, color=colour, lw=2, zorder=3, label="fitted line" if is_alone else None)
            _draw_bands(axes, curve, colour, wording.percent(results.model.level), is_alone)
    if picture.flagged:
        x, y = zip(*((row.x, row.y) for row in picture.flagged), strict=True)
        axes.plot(
            x,
            y,
            "o",
            ms=13 if len(x) <= MOST_FLAGS_NAMED else 7,
            mfc="none",
            mec=FLAG,
            mew=1.5,
            zorder=4,
            label="flagged row",
        )
    for row in picture.flagged if len(picture.flagged) <= MOST_FLAGS_NAMED else []:
        side = -1 if row.x > np.mean(axes.dataLim.intervalx) else 1
        options: dict[str, Any] = {"ha": "right" if side < 0 else "left", "va": "center", "color": FLAG, "size": 10}
        axes.annotate(captions.label(row.place), (row.x, row.y), (11 * side, 0), textcoords="offset points", **options)


def _draw_panels(left: Axes, right: Axes, panels: ResidualPanels) -> None:
    _draw_cloud(left, panels.residuals, COLOURS[0], "o")
    left.axhline(0, color=INK, lw=1.2)
    left.set_title("Residuals, in standard deviations", loc="left", size=12)
    _draw_cloud(right, panels.quantiles, COLOURS[0], "o")
    right.axline((0, 0), slope=1, color=INK, lw=1.2)
    right.set_title("Normal Q-Q plot of the residuals", loc="left", size=12)
    right.set_xlabel("normal quantile")


def _figure(results: Results, picture: Picture) -> Figure:
    x_name, y_name = captions.axis_names(results)
    figure = Figure((10, 9 if picture.panels else 5.625), layout=ConstrainedLayoutEngine(h_pad=0.12, w_pad=0.15))
    grid = figure.add_gridspec(2, 2, height_ratios=(5, 3)) if picture.panels else figure.add_gridspec(1, 2)
    main = figure.add_subplot(grid[0, :])
    _draw_fit(main, results, picture)
    along_x = [main]
    if picture.panels:
        along_x.append(figure.add_subplot(grid[1, 0]))
        _draw_panels(along_x[1], figure.add_subplot(grid[1, 1]), picture.panels)
    for axes, most_ticks in zip(along_x, (8, 5), strict=False):
        axes.use_sticky_edges = False
        axes.autoscale()
        axes.set_xlabel(x_name)
        _set_ticks(axes.xaxis, picture.x_axis.scale, most_ticks)
    main.set_ylabel(y_name)
    _set_ticks(main.yaxis, picture.y_axis.scale)
    title = captions.title(results)
    main.set_title(title, size=min(16, 900 / cell_len(title)), weight="bold", loc="left", pad=28)
    subtitle = captions.subtitle(results, len(picture.curves))
    main.annotate(subtitle, (0, 1), (0, 9), xycoords="axes fraction", textcoords="offset points", color="#555555")
    handles, names = main.get_legend_handles_labels()
    columns = len(names) if len(names) <= 4 else 3 if len(names) <= 6 else 4
    figure.legend(handles, names, loc="outside lower center", ncols=columns, fontsize=10.5)
    return figure


def write_chart(file: IO[bytes], format: str, results: Results, picture: Picture) -> None:
    installed = set(font_manager.get_font_names())
    fonts = {"font.family": ["DejaVu Sans", *(name for name in OTHER_FONTS if name in installed)]}
    with matplotlib.rc_context(STYLE | fonts), warnings.catch_warnings(), np.errstate(all="ignore"):  # type: ignore[arg-type]
        warnings.simplefilter("ignore")
        _figure(results, picture).savefig(file, format=format, dpi=150)
