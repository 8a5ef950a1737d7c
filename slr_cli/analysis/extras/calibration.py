"""--calibration: detection limits, each standard calculated back from its reading, and the best weighting."""

from functools import partial

import numpy as np

from slr_cli import wording
from slr_cli.analysis.extras.base import Extra
from slr_cli.analysis.fitting import Analysis
from slr_cli.arrays import Columns, Floats, finite
from slr_cli.core.estimators.least_squares import solve
from slr_cli.core.model import WEIGHT_POWERS
from slr_cli.core.moments import moments_of
from slr_cli.core.residuals import ScaledLine
from slr_cli.core.rows import Block
from slr_cli.document import Addition, Overview, OverviewColumn, Paragraph, Section, Table
from slr_cli.fields import NUMBER, X_COORDINATE, numbers
from slr_cli.result import Results

DETECTION, QUANTITATION = 3.3, 10  # standard deviations, as in ICH Q2
MOST_LEVELS = 30


def _x(analysis: Analysis, block: Block) -> Floats:
    return analysis.scaling.x.coordinates(block.x, block.slices.repeated(block.slices.groups))


def _misses(analysis: Analysis, line: ScaledLine, block: Block) -> Floats:
    """The x calculated back from each y, less the row's own."""
    working = line.residuals(block) / block.slices.per_row(line.slope)
    return np.ldexp(working, block.slices.per_row(analysis.scaling.x.exponent))


def deviations_percent(analysis: Analysis, line: ScaledLine, block: Block) -> Floats:
    """NaN for a blank."""
    return finite(100 * _misses(analysis, line, block) / _x(analysis, block))


def _weight_at_lowest(analysis: Analysis) -> Floats:
    """The mean weight, in working units, of each fit's lowest standard above 0."""
    rows, lowest = analysis.training.rows, np.full(len(analysis.errors), np.inf)
    for slices, x in rows.map(lambda block: (block.slices, _x(analysis, block))):
        lowest[slices.groups] = np.minimum(lowest[slices.groups], slices.min(np.where(x > 0, x, np.inf)))

    def terms(block: Block) -> list[Floats]:
        is_lowest = (_x(analysis, block) == block.slices.per_row(lowest)).astype(float)
        return [block.weigh(is_lowest), is_lowest]

    weight, count = rows.sums(terms, 2)
    mean: Floats = weight / count
    return mean


def _level_table(analysis: Analysis) -> Section:
    """Of a lone fit, unless it has too many levels."""
    rows, line, levels = analysis.training.rows, analysis.fit.line, np.zeros(0)
    for x in rows.map(partial(_x, analysis)):
        if len(levels := np.union1d(levels, x)) > MOST_LEVELS:
            return [
                Paragraph(f"There are over {MOST_LEVELS} levels; --residuals gives each row's deviation.", "note", 2)
            ]

    def sums(block: Block) -> Floats:
        at, misses = np.searchsorted(levels, _x(analysis, block)), _misses(analysis, line, block)
        return np.array([np.bincount(at, misses**power, len(levels)) for power in range(3)], float)

    count, total, squares = np.sum(list(rows.map(sums)), axis=0)
    means = levels + total / count
    spread = np.sqrt(np.maximum(squares - total**2 / count, 0) / (count - 1))
    deviations, cvs = np.where(levels != 0, 100 * np.array([total / count / levels, spread / abs(means)]), np.nan)
    cells = [
        [wording.brief(level), wording.count(n), wording.number(mean, 4), _percent(deviation, "+"), _percent(cv)]
        for level, n, mean, deviation, cv in zip(levels, count, means, deviations, cvs, strict=True)
    ]
    return [Table(["Standard", "n", "Mean found", "Deviation", "CV"], cells)]


def _percent(value: float, sign: str = "") -> str:
    return f"{value:{sign}.1f}%" if np.isfinite(value) else ""


def _weightings(analysis: Analysis) -> Section:
    """Of a lone fit, on its standards above 0."""
    standards, totals = analysis.training.rows.view(lambda block: block.where(_x(analysis, block) > 0)), {}
    highest = analysis.scaling.x.coordinates(analysis.fit.moments.x_max, np.zeros(1, int))

    def weighted(block: Block, power: int) -> Block:
        return block._replace(weights=(highest / _x(analysis, block)) ** power)

    for name, power in {"no weights": 0, **WEIGHT_POWERS}.items():
        line = solve(moments_of(standards.view(partial(weighted, power=power))), analysis.fit.has_intercept)
        totals[name] = sum(abs(each).sum() for each in standards.map(partial(deviations_percent, analysis, line)))
    if not np.isfinite(list(totals.values())).all() or analysis.fit.is_exact.all():
        return []
    listed = ", ".join(
        f"{total:,.0f}% with {name}" if total >= 10 else f"{total:.1f}% with {name}" for name, total in totals.items()
    )
    best = min(totals, key=totals.__getitem__)
    advice = f"--weights {best} serves best" if best in WEIGHT_POWERS else "Weights do not help"
    return [Paragraph(f"Summed deviations: {listed}. {advice}.")]


class Calibration(Extra):
    fields = {"lod": X_COORDINATE, "loq": X_COORDINATE, "max_deviation_percent": NUMBER}
    row_fields = numbers("back_calculated", "deviation_percent")
    chart_panel = "deviations"

    def compute(self, analysis: Analysis) -> Columns:
        fit, largest = analysis.fit, np.full(len(analysis.errors), np.nan)
        for slices, each in analysis.training.rows.map(
            lambda block: (block.slices, abs(deviations_percent(analysis, fit.line, block)))
        ):
            largest[slices.groups] = np.fmax(largest[slices.groups], np.fmax.reduceat(each, slices.starts))
        noise = analysis.scaling.restore(
            np.sqrt(fit.residual_variance / _weight_at_lowest(analysis)) / abs(fit.line.slope), x=1
        )
        return {"lod": DETECTION * noise, "loq": QUANTITATION * noise, "max_deviation_percent": largest}

    def present(self, analysis: Analysis, results: Results) -> Addition:
        short = partial(wording.number, digits=3)
        if results.fit_count > 1:
            columns = [
                OverviewColumn("lod", "Detection limit", short),
                OverviewColumn("loq", "Quantitation limit", short),
            ]
            return Addition(
                overview=Overview(
                    "Calibration", [*columns, OverviewColumn("max_deviation_percent", "Largest deviation", _percent)]
                )
            )
        lod, loq, largest = (results.first_fit().values[name] for name in self.fields)
        limits = f"Detection limit {short(lod)}, quantitation limit {short(loq)}; "
        limits += f"largest deviation {_percent(largest) or wording.UNDEFINED}"
        return Addition(sections=[[Paragraph(limits, "heading"), *_level_table(analysis), *_weightings(analysis)]])

    def row_values(self, analysis: Analysis, block: Block) -> Columns:
        line = analysis.fit.line
        return {
            "back_calculated": finite(_x(analysis, block) + _misses(analysis, line, block)),
            "deviation_percent": deviations_percent(analysis, line, block),
        }
