"""Fits a line to each group of a data set."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slr_cli.analysis.questions import FittedLines
from slr_cli.arrays import Bools, Floats
from slr_cli.core.axes import FitAxes
from slr_cli.core.checks.assumptions import Findings
from slr_cli.core.estimators.base import Estimate, Estimator, Obstacle
from slr_cli.core.fit import Sample, ScaledFit
from slr_cli.core.model import ModelOptions
from slr_cli.core.scaling import Scaling, is_blurred
from slr_cli.core.seasons import SEASONS
from slr_cli.data.dataset import Dataset
from slr_cli.instants import SECOND
from slr_cli.options.fit_options import FitOptions
from slr_cli.wording import plural, quoted

BLURRED = "precision ran out: the values of {} differ only in their last digits; subtract a constant from them"


class Split(NamedTuple):
    """The usable rows, and those of them that the line is fitted to."""

    whole: Sample
    training: Sample


class Analysis(NamedTuple):
    """The fits of a run, with their rows still at hand."""

    options: FitOptions
    data: Dataset
    errors: list[str | None]  # why each fit failed, if it did
    whole: Sample
    training: Sample
    estimator: Estimator
    estimate: Estimate
    findings: Findings
    lines: FittedLines

    @property
    def fit(self) -> ScaledFit:
        return self.estimate.fit

    @property
    def scaling(self) -> Scaling:
        return self.whole.scaling

    @property
    def is_ok(self) -> Bools:
        return np.array([error is None for error in self.errors])


def in_working_units(data: Dataset, x_axes: FitAxes, model: ModelOptions) -> Sample:
    origins = {pair: (pair.x.origin, pair.y.origin) for file in data.files for pair in file.pairs}
    x_origins, y_origins = np.array([origins[group.pair] for group in data.groups]).T
    scaling = Scaling.around(data.moments, x_origins, y_origins, x_axes, may_shift=model.has_intercept)
    season_count = len(SEASONS[model.season].names) if model.season else 0
    sample = Sample(data.rows, data.moments, scaling, x_axes, data.store.keep_table, season_count)
    return sample.with_rows(data.rows.view(scaling.apply)) if scaling.changes_rows else sample


def last_zones(data: Dataset, sample: Sample) -> Floats | None:
    """That of each fit's latest row. None without seasons, or if the dates are all in UTC."""
    if not sample.season_count:
        return None
    seen = [pair.zones_seen for file in data.files for pair in file.pairs if not pair.error]
    if all(each == {0} for each in seen):
        return None
    zones = np.zeros(len(data.groups))
    if any(seen):
        for latest in sample.rows.map(lambda block: block.where(block.x == block.slices.per_row(sample.moments.x_max))):
            zones[latest.slices.row_groups()] = latest.zones
    return zones * SECOND


def obstacles_in(data: Dataset, split: Split, others: Sequence[Obstacle]) -> list[Obstacle]:
    """What keeps any line from being fitted to the rows, with the others in their place."""
    raw, scaling = data.moments, split.whole.scaling
    # Whole microseconds survive any origin, so only the origin of numbers can have rounded them.
    x_read_origin = np.where(split.whole.is_time, 0, scaling.x.read_origin)
    return [
        Obstacle(raw.n < 2, "a line needs at least 2 rows with both {x} and {y}, but there {are}{dropped}"),
        Obstacle(is_blurred(raw.x_min, raw.x_max, x_read_origin), BLURRED.format("{x}")),
        Obstacle(
            raw.x_min == raw.x_max, "{x} is the same in every row, so no slope can be found; choose an x that varies"
        ),
        Obstacle(is_blurred(raw.y_min, raw.y_max, scaling.y.read_origin), BLURRED.format("{y}")),
        *others,
        Obstacle(~(split.training.moments.sxx > 0), "the weights are too far apart for float64; check them"),
    ]


def obstacles_to_seasons(fit: ScaledFit, season: str | None) -> list[Obstacle]:
    if not fit.line.seasons:
        return []
    return [
        Obstacle(fit.line.seasons.counts == 1, f"every row has the same {season}, so --season {season} has no meaning"),
        Obstacle(
            ~(fit.line.sxx > 0), f"--season {season} needs more than one date in some {season}; gather a second cycle"
        ),
    ]


def fail(errors: list[str | None], data: Dataset, obstacles: Sequence[Obstacle]) -> None:
    """Gives each fit that has no error yet that of its first obstacle."""
    for applies, message in obstacles:
        for fit in np.flatnonzero(applies).tolist():
            group, n = data.groups[fit], int(data.moments.n[fit])
            errors[fit] = errors[fit] or message.format(
                x=quoted(str(group.pair.x.name)),
                y=quoted(str(group.pair.y.name)),
                rows=plural(n, "row"),
                are="is 1" if n == 1 else f"are {n or 'none'}",
                dropped=f" ({plural(group.dropped, 'row')} dropped)" if group.dropped else "",
            )
