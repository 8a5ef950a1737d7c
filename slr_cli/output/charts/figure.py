"""The chart as PNG, SVG or PDF."""

import warnings
from typing import IO, Any

import slr_cli.output.charts.matplotlib_setup  # noqa: F401 (it must come first)

# isort: split
import matplotlib
import numpy as np
from matplotlib import dates, font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from rich.cells import cell_len

from slr_cli import instants
from slr_cli.instants import DAY
from slr_cli.output.charts import captions
from slr_cli.output.charts.captions import COLOURS, INK
from slr_cli.output.charts.drawing import MARKERS, draw_cloud, draw_fit, write_labels
from slr_cli.output.charts.ticks import number_label, of_logarithms
from slr_cli.picture import Cloud, Picture, ResidualPanels
from slr_cli.result import Results

LEGEND_CHARACTERS = 125
WIDE_RANGE = 20  # the highest standard over the lowest, from which the low ones would crowd together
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
        ticks = of_logarithms(low, high, most)
        axis.set_ticks(list(ticks), list(ticks.values()))
    else:
        step, largest = (high - low) / 10, max(-low, high)
        axis.set_major_locator(
            ticker.MaxNLocator(most if len(number_label(high, step, largest)) < 12 else most // 2, steps=[1, 2, 5, 10])
        )
        axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: number_label(value, step, largest)))


def _draw_panels(left: Axes, right: Axes, panels: ResidualPanels) -> None:
    draw_cloud(left, panels.residuals, COLOURS[0], "o")
    left.axhline(0, color=INK, lw=1.2)
    left.set_title("Residuals, in standard deviations", loc="left", size=12)
    draw_cloud(right, panels.quantiles, COLOURS[0], "o")
    right.axline((0, 0), slope=1, color=INK, lw=1.2)
    right.set_title("Normal Q-Q plot of the residuals", loc="left", size=12)
    right.set_xlabel("normal quantile")


def _draw_deviations(axes: Axes, clouds: list[Cloud], x_name: str) -> None:
    x = np.concatenate([cloud.x for cloud in clouds])
    is_wide = x.min() > 0 and x.max() >= WIDE_RANGE * x.min()
    for cloud, colour, marker in zip(clouds, COLOURS, MARKERS, strict=False):
        draw_cloud(axes, cloud._replace(x=np.log(cloud.x)) if is_wide else cloud, colour, marker)
    axes.axhline(0, color=INK, lw=1.2)
    axes.set_title("Each standard calculated back: deviation in %", loc="left", size=12)
    axes.set_xlabel(f"{x_name} (log scale)" if is_wide else x_name)
    axes.use_sticky_edges = False
    axes.autoscale()
    _set_ticks(axes.xaxis, "log" if is_wide else "linear", most=10)


def _add_heading(axes: Axes, results: Results, picture: Picture) -> None:
    title, subtitle = captions.title(results), captions.subtitle(results, len(picture.curves))
    if picture.title:
        title, subtitle = captions.label(picture.title, 110), f"{title}; {subtitle}"
    axes.set_title(title, size=min(16, 900 / cell_len(title)), weight="bold", loc="left", pad=28)
    style: dict[str, Any] = {"color": "#555555", "size": min(12, 1100 / cell_len(subtitle))}
    axes.annotate(subtitle, (0, 1), (0, 9), xycoords="axes fraction", textcoords="offset points", **style)


def _figure(results: Results, picture: Picture, has_heading: bool) -> Figure:
    x_name, y_name = captions.axis_names(results)
    heights = [5, *(3 for panel in (picture.deviations, picture.panels) if panel)]
    figure = Figure((10, 1.125 * sum(heights)), dpi=150, layout=ConstrainedLayoutEngine(h_pad=0.12, w_pad=0.15))
    grid = figure.add_gridspec(len(heights), 2, height_ratios=heights)
    main = figure.add_subplot(grid[0, :])
    draw_fit(main, results, picture)
    along_x = [main]
    if picture.deviations:
        _draw_deviations(figure.add_subplot(grid[1, :]), picture.deviations, x_name)
    if picture.panels:
        along_x.append(figure.add_subplot(grid[-1, 0]))
        _draw_panels(along_x[1], figure.add_subplot(grid[-1, 1]), picture.panels)
    for axes, most_ticks in zip(along_x, (8, 5), strict=False):
        axes.use_sticky_edges = False
        axes.autoscale()
        axes.set_xlabel(x_name)
        _set_ticks(axes.xaxis, picture.x_axis.scale, most_ticks)
    main.set_ylabel(y_name)
    _set_ticks(main.yaxis, picture.y_axis.scale)
    if has_heading:
        _add_heading(main, results, picture)
    handles, names = main.get_legend_handles_labels()
    columns = min(len(names), max(LEGEND_CHARACTERS // (max(map(cell_len, names)) + 6), 1))
    figure.legend(handles, names, loc="outside lower center", ncols=columns, fontsize=10.5)
    if picture.marks or picture.flagged:
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
        write_labels(main, picture)
    return figure


def write_chart(file: IO[bytes], format: str, results: Results, picture: Picture, has_heading: bool = True) -> None:
    installed = set(font_manager.get_font_names())
    fonts = {"font.family": ["DejaVu Sans", *(name for name in OTHER_FONTS if name in installed)]}
    with matplotlib.rc_context(STYLE | fonts), warnings.catch_warnings(), np.errstate(all="ignore"):  # type: ignore[arg-type]
        warnings.simplefilter("ignore")
        _figure(results, picture, has_heading).savefig(file, format=format)
