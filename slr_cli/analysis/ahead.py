"""--ahead: the next values of an x that steps evenly."""

from collections.abc import Callable, Iterator

import numpy as np

from slr_cli.analysis.fitting import Analysis
from slr_cli.arrays import Bools, Floats
from slr_cli.core.ordering import in_x_order
from slr_cli.core.rows import GroupSlices
from slr_cli.instants import DAY, MICROSECONDS, SECOND, is_on_calendar, month_starts, months_since_1970
from slr_cli.wording import quoted

TOLERANCE = 0.1  # of a step: a logger's clock wavers, and summer time moves a day by an hour
LEAST_SHARE = 1 / 3  # of the steps must be single ones; the others are gaps


def _as_they_are(values: Floats) -> Floats:
    return values


def _since_month_began(instants: Floats) -> Floats:
    return instants - month_starts(months_since_1970(instants))


def _until_month_ends(instants: Floats) -> Floats:
    return month_starts(months_since_1970(instants) + 1) - instants


class _OrderedValues:
    """Each fit's values of x, rising."""

    def __init__(self, analysis: Analysis) -> None:
        self.sample = whole = analysis.whole
        self.count = len(analysis.errors)
        self.rows = whole.rows.of_groups(analysis.is_ok)
        if (self.least_step(_as_they_are) < 0).any():
            self.rows = in_x_order(
                self.rows, int(whole.moments.n.sum()), analysis.is_ok, whole.keep_table, keeps_ties=False
            )

    def steps(self, measure: Callable[[Floats], Floats]) -> Iterator[tuple[GroupSlices, Floats]]:
        """The change of this measure from the row before; NaN for a first row or no change."""
        previous = np.full(self.count, np.nan)
        for slices, values in self.rows.map(
            lambda block: (
                block.slices,
                measure(self.sample.x_values(block.x, block.slices.repeated(block.slices.groups))),
            )
        ):
            steps = np.diff(values, prepend=np.nan)
            steps[slices.starts] = values[slices.starts] - previous[slices.groups]
            previous[slices.groups] = values[slices.lasts]
            yield slices, np.where(steps != 0, steps, np.nan)

    def least_step(
        self, measure: Callable[[Floats], Floats], size: Callable[[Floats], Floats] = _as_they_are
    ) -> Floats:
        least = np.full(self.count, np.inf)
        for slices, steps in self.steps(measure):
            least[slices.groups] = np.fmin(least[slices.groups], np.fmin.reduceat(size(steps), slices.starts))
        return least

    def is_steady(self, measure: Callable[[Floats], Floats]) -> Bools:
        """Whether this measure of a date never changes by more than summer time does."""
        return self.least_step(measure, lambda steps: -abs(steps)) >= -MICROSECONDS["hour"]

    def even_step(self, measure: Callable[[Floats], Floats]) -> Floats:
        """NaN unless every step is about a whole number of the least."""
        least, totals = self.least_step(measure), np.zeros((3, self.count))
        for slices, steps in self.steps(measure):
            is_single = steps < slices.per_row(least) * (1 + TOLERANCE)
            totals[:, slices.groups] += (
                slices.sum(np.where(is_single, steps, 0)),
                slices.how_many(is_single),
                slices.how_many(steps > 0),
            )
        length, single_count, step_count = totals
        step = np.where(single_count >= LEAST_SHARE * step_count, length / single_count, np.nan)
        for slices, steps in self.steps(measure):
            multiples = steps / slices.per_row(step)
            step[slices.groups[slices.how_many(abs(multiples - multiples.round()) > TOLERANCE) > 0]] = np.nan
        return step


def _rounded(values: Floats, step: Floats) -> Floats:
    """Without the noise that adding steps such as 0.1 leaves in the last digits."""
    scale = 10.0 ** np.clip(9 - np.floor(np.log10(step)), 0, 22)
    return np.where((abs(values * scale) < 2**53) & (step > 1e-9), np.round(values * scale) / scale, values)


def steps_ahead(analysis: Analysis, count: int) -> Floats:
    """A row for each step, and a column for each fit. A fit whose x is uneven fails."""
    values, ahead = _OrderedValues(analysis), np.arange(1.0, count + 1)[:, np.newaxis]
    fits = np.arange(values.count)
    last = analysis.whole.x_values(analysis.whole.moments.x_max, fits)
    step, is_dated = values.even_step(_as_they_are), analysis.lines.x_axes.per_fit(lambda axis: axis.holds_instants)
    # Summer time shifts daily readings by an hour once, which is no part of their step.
    span, days = last - analysis.whole.x_values(analysis.whole.moments.x_min, fits), np.round(step / DAY) * DAY
    step = np.where(is_dated & (days > 0) & (abs(step - days) * span / step <= 1.5 * MICROSECONDS["hour"]), days, step)
    found = _rounded(last + ahead * np.where(is_dated & (step > SECOND), np.round(step, -6), step), step)
    if (is_monthly := is_dated & (values.least_step(_as_they_are) > 27 * DAY)).any():
        months = months_since_1970(last) + ahead * values.even_step(months_since_1970)
        starts, ends = np.where(np.isnan(months), np.nan, [month_starts(months), month_starts(months + 1)])
        by_start = np.minimum(starts + _since_month_began(last), ends - DAY + last % DAY)
        found = np.where(is_monthly & values.is_steady(_since_month_began), by_start, found)
        is_at_end = _until_month_ends(last) <= DAY
        found = np.where(
            is_monthly & is_at_end & values.is_steady(_until_month_ends), ends - _until_month_ends(last), found
        )
    for fit in np.flatnonzero(analysis.is_ok & np.isnan(found[0])).tolist():
        name = quoted(str(analysis.data.groups[fit].pair.x.name))
        analysis.errors[fit] = f"--ahead needs an x that steps evenly, and {name} does not; name each x with --at"
    for fit in np.flatnonzero(analysis.is_ok & is_dated & ~is_on_calendar(found[-1])).tolist():
        analysis.errors[fit] = f"--ahead {count} goes past the year 9999; lower it"
    return np.where(analysis.is_ok, found, np.nan)
