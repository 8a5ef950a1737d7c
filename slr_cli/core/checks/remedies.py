"""What the slope becomes once a pattern is allowed for, so that a warning can say how much it matters."""

from typing import NamedTuple

import numpy as np

from slr_cli.arrays import Array, Bools, Floats, Ints
from slr_cli.core.checks import diagnostics
from slr_cli.core.checks.curves import reweighted
from slr_cli.core.checks.patterns import Patterns
from slr_cli.core.distributions import t_critical
from slr_cli.core.estimators.least_squares import fit_least_squares
from slr_cli.core.estimators.standard_errors import STANDARD_ERRORS, Level
from slr_cli.core.fit import Sample, ScaledFit
from slr_cli.core.rows import Block
from slr_cli.core.seasons import SEASONS

MOST_BEND_LEFT = 0.25  # of its share, for logarithms to be worth offering


class Interval(NamedTuple):
    """Of the slope, in the data's own scale."""

    low: Floats
    high: Floats


class Remedies(NamedTuple):
    sample: Sample
    fit: ScaledFit
    level: float

    def _interval(self, fit: ScaledFit, se: Floats | float, df: Floats) -> Interval:
        margin = t_critical(1 - self.level, df) * se
        return Interval(
            *self.sample.scaling.restore(np.array([fit.line.slope - margin, fit.line.slope + margin]), x=-1, y=1)
        )

    def _refitted(self, sample: Sample) -> Interval:
        fit = fit_least_squares(sample, self.fit.has_intercept)
        return self._interval(fit, np.sqrt(fit.residual_variance / fit.line.sxx), fit.df)

    def under_errors(self, se_type: str, wanted: Bools) -> Interval:
        sample = self.sample._replace(rows=self.sample.rows.of_groups(wanted))
        found = STANDARD_ERRORS[se_type].compute(sample, self.fit)(Level.of_line(self.fit.line))
        return self._interval(self.fit, found.slope_se, np.where(wanted, found.df, np.nan))

    def under_weights(self, powers: Ints) -> Interval:
        return self._refitted(
            self.sample.with_rows(reweighted(self.sample.rows.of_groups(powers > 0), self.sample, powers))
        )

    def under_season(self, name: str, wanted: Bools) -> Interval:
        def with_seasons(block: Block) -> Block:
            return block._replace(
                seasons=SEASONS[name].of(self.sample.x_values(block.x, block.slices.repeated(block.slices.groups)))
            )

        rows = self.sample.rows.of_groups(wanted).view(with_seasons)
        return self._refitted(self.sample._replace(rows=rows, season_count=len(SEASONS[name].names)))

    def of_means(self, patterns: Patterns) -> Interval:
        """With the mean at each x, and not each row, as one observation."""
        se = np.sqrt(patterns.lack_ratio * self.fit.residual_variance / self.fit.line.sxx)
        return self._interval(self.fit, se, np.where(patterns.lack_of_fit, patterns.lack_df, np.nan))

    def straightening_logs(self, wanted: Bools, choices: list[str]) -> Array:
        """For each fit, the choice of --log that takes most of its bend away, or "" if none does."""
        scaling, moments, fits = self.sample.scaling, self.fit.moments, np.arange(len(wanted))
        may_log = {
            "x": (self.sample.x_values(moments.x_min, fits) > 0) & ~self.sample.is_time,
            "y": scaling.y.coordinates(moments.y_min, fits) > 0,
        }
        rows, best = self.sample.excerpt(wanted), np.full(len(wanted), "", object)
        least_share = MOST_BEND_LEFT * diagnostics.curvature_share(self.fit)
        for choice in choices:
            is_possible = wanted & np.all([may_log[name] for name in choice], axis=0)
            if not is_possible.any():
                continue

            def logged(block: Block, choice: str = choice) -> Block:
                groups = block.slices.repeated(block.slices.groups)
                return block._replace(
                    **{
                        name: np.log(getattr(scaling, name).coordinates(getattr(block, name), groups))
                        for name in choice
                    }
                )

            fit = fit_least_squares(self.sample.with_rows(rows.of_groups(is_possible).view(logged)), has_intercept=True)
            share = np.where(fit.is_exact, 0, diagnostics.curvature_share(fit))
            is_better = is_possible & (share < least_share)
            best[is_better], least_share = choice, np.where(is_better, share, least_share)
        return best
