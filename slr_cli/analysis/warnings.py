"""Words the warnings: what each means for the answer, and what to try."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from slr_cli.analysis.fitting import Fitted
from slr_cli.data.dataset import Dataset, FitGroup
from slr_cli.data.loaded_file import LINES_NAMED, LoadedFile
from slr_cli.reading.decisions import lines_in_words
from slr_cli.reading.rows.groups import NO_LABEL
from slr_cli.request import FitRequest, ModelOptions
from slr_cli.result import Notice
from slr_cli.wording import plural, quoted

Addressed = Iterator[tuple[int, Notice]]  # each with the fit that it concerns


def _left_out(shares: list[tuple[LoadedFile, int]], subject: FitGroup, why: str) -> list[Notice]:
    shares = [(file, number) for file, number in shares if file.dropped.counts[number]]
    if not shares:
        return []
    places = [
        lines_in_words(file.line_word, file.dropped.lines[number], file.dropped.counts[number])
        + f" of {file.source.name}" * (subject.source != file.source.name)
        for file, number in shares[:LINES_NAMED]
    ]
    count = sum(file.dropped.counts[number] for file, number in shares)
    message = f"{plural(count, 'row')} {why} ({'; '.join(places)})."
    return [Notice("dropped_rows", message, shares[0][0].dropped.lines[shares[0][1]][0])]


def _about_reading(data: Dataset, request: FitRequest) -> Addressed:
    lacked = "x, y or a weight above 0" if request.model.weight_column else "x or y"
    pooled = [file for file in data.files if not file.error]
    by_source: dict[int, list[Notice]] = {}
    for group, subject in enumerate(data.subjects):
        if subject.label is None:
            continue
        key = -1 if request.pool else subject.file.number
        if key not in by_source:
            files = pooled if request.pool else [subject.file]
            by_source[key] = _left_out(
                [(each, NO_LABEL) for each in files], subject, "left out of every group for lack of a label"
            )
            for file in files:
                if line := file.total_line:
                    place = f"{file.line_word} {line}" + f" of {file.source.name}" * (len(files) > 1)
                    message = f"The totals on {place} were left out; --keep-total fits that row too."
                    by_source[key].append(Notice("total_row", message, line))
        for notice in _left_out(subject.shares, subject, f"dropped for lack of {lacked}") + by_source[key]:
            yield group, notice


def _about_labels(data: Dataset) -> Addressed:
    alike = defaultdict(list)
    for group, subject in enumerate(data.subjects):
        if subject.label:
            alike[subject.source, "\0".join(subject.label).casefold()].append(group)
    for groups in alike.values():
        labels = list(dict.fromkeys(", ".join(data.subjects[group].label or ()) for group in groups[:LINES_NAMED]))
        if len(labels) > 1:
            message = f"{' and '.join(map(quoted, labels))} differ only in letter case, and were fitted apart."
            yield from (
                (group, Notice("similar_labels", f"{message} Spell them alike to join them.")) for group in groups
            )


def _about_wild_rows(data: Dataset, fitted: Fitted) -> Addressed:
    wild, is_influential = fitted.findings.outliers, fitted.findings.is_influential
    slopes = fitted.scaling.restore(fitted.findings.slope_without, x=-1, y=1)
    for group, place, t, decides in zip(wild.group, wild.place.tolist(), wild.studentized, is_influential, strict=True):
        where, line = data.place_in_words(place, group)
        where = where[0].upper() + where[1:]
        way_on = f"Check it; --exclude {line} leaves it out, and --method theil-sen resists it."
        if not decides:
            distance = f"{abs(t):.3g} standard deviations" if abs(t) < 1e6 else "far"
            message = f"{where} lies {distance} {'above' if t > 0 else 'below'} the line of the other rows"
            yield group, Notice("outlier", f"{message}, which widens every interval. {way_on}", line)
        elif np.isnan(slopes[group]):
            message = f"{where} alone decides the slope: every other row has the same x. Gather rows at other x."
            yield group, Notice("influential_row", message, line)
        else:
            change = f"without it the slope is {slopes[group]:.6g}, not {fitted.line.slope[group]:.6g}"
            yield group, Notice("influential_row", f"{where} decides the line: {change}. {way_on}", line)


def _about_fits(fitted: Fitted, model: ModelOptions) -> Addressed:
    fit, patterns = fitted.fit, fitted.findings.patterns
    is_flat = (fit.ss_total == 0) & (fit.n >= 2)
    is_ols = model.method == "ols"
    try_log = "Look at it with --plot" if model.log else "Look at it with --plot, and try --log"
    try_weights = "Use --se hc3" if model.weights else "Use --se hc3, or model it with --weights or --log y"
    conditions = {
        "constant_y": (is_flat, "y is the same in every row, so the slope is 0, and R² and p-values are undefined."),
        "few_rows": (fit.n < 4, "With under 4 rows, errors and intervals are undefined or mean little. Gather more."),
        "exact_fit": (
            fit.is_exact & (fit.df > 0) & ~is_flat,
            "Every row lies on the line, so the errors are 0 and p-values are undefined. Is y computed from x?",
        ),
        "curvature": (
            patterns.curvature,
            f"The points bend, so the line is too high in some ranges of x and too low in others. {try_log}.",
        ),
        "unequal_variance": (
            patterns.unequal_variance & is_ols & (model.se_type not in ("hc3", "hac")),
            f"The scatter changes with x, so the intervals and p-values are off. {try_weights}.",
        ),
        "autocorrelation": (
            patterns.autocorrelation & (model.se_type not in ("hac", "ar1")),
            "Neighbouring rows miss the line in the same direction, so the intervals are too narrow. "
            f"Use --se ar1{'' if is_ols else ' with --method ols'}.",
        ),
    }
    for code, (applies, message) in conditions.items():
        notice = Notice(code, message)
        yield from ((group, notice) for group in np.flatnonzero(applies).tolist())


def warnings_of(data: Dataset, fitted: Fitted, request: FitRequest) -> list[list[Notice]]:
    warnings: list[list[Notice]] = [[] for _ in data.subjects]
    for group, notice in (*_about_reading(data, request), *_about_labels(data)):
        warnings[group].append(notice)
    outliers = _about_wild_rows(data, fitted) if request.model.method == "ols" else ()
    for group, notice in (*outliers, *_about_fits(fitted, request.model)):
        if not fitted.errors[group]:
            warnings[group].append(notice)
    return warnings
