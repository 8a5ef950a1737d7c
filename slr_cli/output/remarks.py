"""Warnings and notes about many fits, as lines for the screen or for standard error."""

from collections import Counter

from slr_cli.result import Results
from slr_cli.wording import plural

MOST_WARNINGS = 20
FITS_NAMED = 3


def warning_lines(results: Results) -> list[str]:
    """Each warning with the fit that it concerns. One that concerns a whole file is given once."""
    messages: dict[tuple[str, str], list[int]] = {}
    for fit, of_fit in enumerate(results.warnings):
        for warning in of_fit:
            messages.setdefault((results.columns["source"][fit], warning.message), []).append(fit)
    lines = []
    for (_, message), fits in list(messages.items())[:MOST_WARNINGS]:
        titles = ", ".join(results.titles[fit] for fit in fits[:FITS_NAMED])
        more = f" and {len(fits) - FITS_NAMED:,} more" if len(fits) > FITS_NAMED else ""
        lines.append(f"{titles}{more}: {message}")
    if len(messages) > MOST_WARNINGS:
        codes = Counter(warning.code for of_fit in results.warnings for warning in of_fit)
        totals = ", ".join(f"{count:,} {code}" for code, count in codes.items())
        lines.append(f"in all there are {totals}; --format json gives every one.")
    return lines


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
