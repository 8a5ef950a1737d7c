"""Warnings and notes as lines for the screen or for standard error. Each code of warning gets one."""

from typing import NamedTuple

from slr_cli.result import FitWarning, Results
from slr_cli.wording import line_spans, plural

FITS_NAMED = 3
BY_CHANCE = {
    "curvature",
    "unequal_variance",
    "autocorrelation",
    "seasonal",
    "lack_of_fit",
    "outlier",
    "influential_row",
    "chi_squared",
}
CHANCE = 0.01  # the level of the tests behind those
LEAST_FITS_FOR_CHANCE = 10


class _Raised(NamedTuple):
    fit: int
    warning: FitWarning


def _of_one_fit(warnings: list[FitWarning]) -> str:
    """The worst, and what else there is of its code."""
    worst, *others = warnings
    if not others or worst.code == "dropped_rows":
        return " ".join(each.message for each in warnings)
    lines = sorted(each.line for each in others if each.line)
    return (
        f"{worst.message} Likewise {line_spans(lines)}." if lines else f"{worst.message} Likewise {len(others):,} more."
    )


def _of_several_fits(results: Results, code: str, raised: list[_Raised]) -> str:
    fits = list(dict.fromkeys(each.fit for each in raised))
    worst, titles = _of_one_fit([each.warning for each in raised if each.fit == fits[0]]), results.titles
    if len(fits) == 1 and (code not in BY_CHANCE or results.fit_count < LEAST_FITS_FOR_CHANCE):
        return f"{titles[fits[0]]}: {worst}"
    if len(fits) == results.fit_count and len({each.warning for each in raised}) == 1:
        return f"every fit: {worst}"
    count = f"{code} in {len(fits):,} of {results.fit_count:,} fits"
    if code in BY_CHANCE and results.fit_count >= LEAST_FITS_FOR_CHANCE:
        count += f" (chance alone gives about {float(f'{CHANCE * results.fit_count:.2g}'):,g})"
    if len(fits) == 1 or not raised[0].warning.size:
        return f"{count}, as in {titles[fits[0]]}: {worst}"
    others = " and ".join(titles[fit] for fit in fits[1:FITS_NAMED])
    return f"{count}. The worst, ahead of {others}, is {titles[fits[0]]}: {worst}"


def warning_lines(results: Results, names_lone_fit: bool = False) -> list[str]:
    by_code: dict[str, list[_Raised]] = {}
    for fit, warnings in enumerate(results.warnings):
        for warning in warnings:
            by_code.setdefault(warning.code, []).append(_Raised(fit, warning))
    ranked = {code: sorted(raised, key=lambda each: -each.warning.size) for code, raised in by_code.items()}
    if results.fit_count > 1 or names_lone_fit:
        return [_of_several_fits(results, code, raised) for code, raised in ranked.items()]
    return [_of_one_fit([each.warning for each in raised]) for raised in ranked.values()]


def note_lines(results: Results) -> list[str]:
    """What was decided in reading, with the files that it concerns."""
    sources: dict[str, dict[str, None]] = {}
    for note, source in zip(results.notes, results.columns["source"], strict=False):
        if note:
            sources.setdefault(note, {})[source] = None
    return [
        f"{next(iter(names)) if len(names) == 1 else plural(len(names), 'file')} read with: {note}"
        for note, names in sources.items()
    ]
