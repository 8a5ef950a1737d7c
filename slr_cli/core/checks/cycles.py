"""Whether the residuals follow the month, the weekday or the hour.

Each month, day or hour gives the mean of its residuals. Drift makes neighbouring means alike, and would pass for a
season; so each mean loses its share of the one before, as in Cochrane and Orcutt's method, before an F test by season.
"""

import numpy as np

from slr_cli.arrays import Bools, Floats, Ints
from slr_cli.core.distributions import f_tail
from slr_cli.core.fit import Sample, ScaledFit
from slr_cli.core.rows import Block
from slr_cli.core.seasons import SEASONS, Season

CYCLES_LOOKED_AT = {"month": 50, "weekday": 52, "hour": 56}  # from the first, so that memory stays flat
LEAST_SHARE = 0.05  # of the residuals' variance
MOST_PERIODS_PER_ROW = 5  # sparser rows do not show the cycle


def _period_sums(
    sample: Sample, fit: ScaledFit, season: Season, firsts: Floats, lengths: Ints
) -> tuple[Floats, Floats]:
    """The count and the sum of residuals in each period: all of the first fit's, then the next fit's, and so on."""
    starts, ends = lengths.cumsum() - lengths, np.where(lengths > 0, season.start_of(firsts + lengths), -np.inf)

    def sums(block: Block) -> tuple[Ints, Floats]:
        instants = sample.x_values(block.x, block.slices.repeated(block.slices.groups))
        is_early = instants < block.slices.per_row(ends)
        if not is_early.any():
            return np.zeros(0, np.intp), np.zeros(0)
        block = block.where(is_early)
        periods = season.period_of(instants[is_early]) + block.slices.per_row(starts - firsts)
        return periods.astype(np.intp), fit.line.residuals(block)

    counts, totals = np.zeros((2, lengths.sum()))
    for periods, residuals in sample.rows.map(sums):
        np.add.at(counts, periods, 1.0)
        np.add.at(totals, periods, residuals)
    return counts, totals


def _share(sample: Sample, fit: ScaledFit, name: str, wanted: Bools, alpha: float) -> Floats:
    """What the seasons explain of the residuals' variance, or 0 where that is not significant."""
    season, fit_count, size = SEASONS[name], len(wanted), len(SEASONS[name].names)
    firsts, lasts = season.period_of(
        sample.x_values(np.array([fit.moments.x_min, fit.moments.x_max]), np.arange(fit_count))
    )
    spans = np.minimum(lasts - firsts + 1, size * CYCLES_LOOKED_AT[name])
    is_eligible = wanted & (spans >= 2 * size - 2) & (lasts - firsts < MOST_PERIODS_PER_ROW * fit.n)
    if not is_eligible.any():
        return np.zeros(fit_count)
    lengths = np.where(is_eligible, spans, 0).astype(np.intp)
    counts, totals = _period_sums(sample, fit, season, np.nan_to_num(firsts), lengths)
    filled = np.flatnonzero(counts)
    fits = np.repeat(np.arange(fit_count), lengths)[filled]
    cells = fits * size + (filled - (lengths.cumsum() - lengths)[fits] + firsts[fits].astype(np.intp)) % size
    means, follows = totals[filled] / counts[filled], np.append(False, fits[1:] == fits[:-1])

    def by_fit(values: Floats | Bools) -> Floats:
        return np.bincount(fits, values, fit_count).astype(float)

    def season_means(values: Floats, weights: Floats | Bools) -> Floats:
        found: Floats = np.nan_to_num(np.bincount(cells, values * weights) / np.bincount(cells, weights))[cells]
        return found

    everywhere = np.ones(len(means))
    seasonal = season_means(means, everywhere)
    rest, season_count = means - seasonal, np.bincount(np.unique(cells) // size, minlength=fit_count)
    rho = np.nan_to_num(by_fit(rest * np.roll(rest, 1) * follows) / by_fit(rest**2))
    rho = np.clip(rho + (2 + 4 * rho) / by_fit(everywhere), 0, 1)  # a short series understates it
    whitened = (means - rho[fits] * np.roll(means, 1)) * follows
    whitened -= (by_fit(whitened) / by_fit(follows))[fits] * follows
    explained = season_means(whitened, follows) * follows
    df = by_fit(follows) - season_count - 1
    p = f_tail(
        by_fit(explained**2) / (season_count - 1) / (by_fit((whitened - explained) ** 2) / df),
        season_count.astype(float) - 1,
        df,
    )
    spread = seasonal - (by_fit(seasonal) / by_fit(everywhere))[fits]
    return np.where(p < alpha, by_fit(spread**2) / by_fit(everywhere) / (fit.sums.squares / fit.n), 0)


def find_cycles(sample: Sample, fit: ScaledFit, wanted: Bools, alpha: float) -> dict[str, Bools]:
    """For each kind of season, the fits in which it is the strongest."""
    shares = np.nan_to_num([_share(sample, fit, name, wanted, alpha) for name in CYCLES_LOOKED_AT])
    return {
        name: (shares.argmax(axis=0) == at) & (shares[at] >= LEAST_SHARE) for at, name in enumerate(CYCLES_LOOKED_AT)
    }
