"""Gathers the warnings, and words those about the rows that were read."""

import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator
from operator import attrgetter

import numpy as np

from slr_cli.analysis.fitting import Analysis
from slr_cli.data.column_pair import ColumnPair
from slr_cli.data.dataset import Dataset, FitGroup, Share
from slr_cli.data.loaded_file import LoadedFile
from slr_cli.data.tally import LINES_NAMED, Tally
from slr_cli.reading.rows.groups import NO_LABEL
from slr_cli.result import FitWarning
from slr_cli.wording import lines_in_words, plural, quoted

LIKE_AN_ERROR = r"(?i)(?<![a-z])(?:sd|sem?|std\w*|stdev|sigma\w*|[xy]?err|errors?|unc|uncertainty|[dsu]y)(?![a-z])|σ|±"
Addressed = Iterator[tuple[int, FitWarning]]  # each with the fit that it concerns


def _left_out(
    shares: list[Share], group: FitGroup, why: str, tally_of: Callable[[ColumnPair], Tally] = attrgetter("dropped")
) -> list[FitWarning]:
    found = [
        (file, tally.lines[at], tally.counts[at]) for file, pair, at in shares if at in (tally := tally_of(pair)).counts
    ]
    if not found:
        return []
    places = [
        group.in_file(lines_in_words(file.line_word, lines, count), file) for file, lines, count in found[:LINES_NAMED]
    ]
    total, (_, first_lines, _) = sum(count for _, _, count in found), found[0]
    return [FitWarning("dropped_rows", f"{plural(total, 'row')} {why} ({'; '.join(places)}).", first_lines[0], total)]


def _about_files(files: list[LoadedFile], group: FitGroup) -> list[FitWarning]:
    """What concerns every group of these files."""
    warnings = _left_out(
        [Share(file, file.pairs[0], NO_LABEL) for file in files], group, "left out of every group for lack of a label"
    )
    for file in files:
        if summaries := file.account.summaries:
            place = group.in_file(lines_in_words(file.line_word, summaries.lines, summaries.count), file)
            message = f"The totals or means on {place} were left out; --keep-total fits them too."
            warnings.append(FitWarning("total_row", message, summaries.lines[0]))
        if hidden := file.account.hidden:
            place = group.in_file(lines_in_words(file.line_word, hidden.lines, hidden.count), file)
            message = (
                f"The fit includes {plural(hidden.count, 'hidden row')} ({place}); --exclude hidden leaves them out."
            )
            warnings.append(FitWarning("hidden_rows", message, hidden.lines[0]))
    if (name := files[0].weight_name) and re.search(LIKE_AN_ERROR, name):
        message = (
            f"--weights trusts the rows with the largest {quoted(name)} most. "
            f"If that is a standard deviation, use --y-error {shlex.quote(name)} instead."
        )
        warnings.append(FitWarning("errors_as_weights", message))
    return warnings


def _about_reading(analysis: Analysis) -> Addressed:
    options, data = analysis.options, analysis.data
    lacked = (
        "x, y or a weight above 0"
        if options.model.weight_column
        else "x, y or an error"
        if options.model.other_columns
        else "x or y"
    )
    pooled = [file for file in data.files if not file.error]
    about_files: dict[int | None, list[FitWarning]] = {}
    for fit, group in enumerate(data.groups):
        if group.label is None:
            continue
        key = None if options.pool else group.file.number
        if key not in about_files:
            about_files[key] = _about_files(pooled if options.pool else [group.file], group)
        dropped = _left_out(group.shares, group, f"dropped for lack of {lacked}")
        if options.calibration:
            dropped += _left_out(
                group.shares, group, "of blanks set aside, since x = 0 has no weight", attrgetter("blanks")
            )
        for warning in dropped + about_files[key]:
            yield fit, warning


def _about_labels(data: Dataset) -> Addressed:
    alike = defaultdict(list)
    for fit, (group, family) in enumerate(zip(data.groups, data.families.tolist(), strict=True)):
        if group.label:
            alike[family, "\0".join(group.label).casefold()].append(fit)
    for fits in (fits for fits in alike.values() if len(fits) > 1):
        labels = list(dict.fromkeys(", ".join(data.groups[fit].label or ()) for fit in fits[:LINES_NAMED]))
        if len(labels) > 1:
            message = f"{' and '.join(map(quoted, labels))} differ only in letter case, and were fitted apart."
            yield from (
                (fit, FitWarning("similar_labels", f"{message} Spell them alike to join them.")) for fit in fits
            )


def _about_degenerate_fits(analysis: Analysis) -> Addressed:
    fit = analysis.fit
    is_flat = (fit.ss_total == 0) & (fit.n >= 2)
    for applies, warning in (
        (
            is_flat & (not analysis.options.model.has_known_errors),
            FitWarning(
                "constant_y", "y is the same in every row, so the slope is 0, and R² and p-values are undefined."
            ),
        ),
        (
            fit.n < 4,
            FitWarning(
                "few_rows", "With under 4 rows, errors and intervals are undefined or mean little. Gather more."
            ),
        ),
        (
            fit.is_exact & (fit.df > 0) & ~is_flat,
            FitWarning(
                "exact_fit",
                "Every row lies on the line, so the errors are 0 and p-values are undefined. Is y computed from x?",
            ),
        ),
    ):
        yield from ((each, warning) for each in np.flatnonzero(applies).tolist())


def _about_findings(analysis: Analysis) -> Addressed:
    findings = analysis.findings
    if len(findings.outliers.x) or findings.patterns.found.any() or any(map(np.any, findings.cycles.values())):
        from slr_cli.analysis.advice import about_outliers, about_patterns

        yield from about_outliers(analysis)
        yield from about_patterns(analysis)


def warnings_of(analysis: Analysis) -> list[list[FitWarning]]:
    """Each fit's warnings. A fit that failed keeps only those about its rows, which may explain why."""
    warnings: list[list[FitWarning]] = [[] for _ in analysis.errors]
    for fit, warning in (*_about_reading(analysis), *_about_labels(analysis.data)):
        warnings[fit].append(warning)
    answered = analysis.estimator.suppressed_warnings
    for fit, warning in (*_about_findings(analysis), *_about_degenerate_fits(analysis)):
        if not analysis.errors[fit] and warning.code not in answered:
            warnings[fit].append(warning)
    return warnings
