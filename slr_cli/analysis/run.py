"""Everything that `slr fit` does, from the request to the results."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import numpy as np

from slr_cli import fields
from slr_cli.analysis import records
from slr_cli.analysis.fitting import Fitted, fit_all
from slr_cli.analysis.questions import Questions, answer
from slr_cli.analysis.warnings import warnings_of
from slr_cli.arrays import ignoring_float_errors
from slr_cli.core.checks.influence import Influence, most_influential
from slr_cli.data.dataset import Dataset, FitGroup, gather
from slr_cli.progress import Progress
from slr_cli.reading.table.names import loose
from slr_cli.request import FitRequest
from slr_cli.result import NamedRow, Results

INFLUENTIAL_ROWS_SHOWN = 3


class Study(NamedTuple):
    request: FitRequest
    data: Dataset
    fitted: Fitted
    results: Results


def named_rows(data: Dataset, fitted: Fitted, found: Influence) -> list[list[NamedRow]]:
    """The rows of each fit, with x and y as they were fitted: after any logarithm."""
    x, y = fitted.scaling.x.true_value(found.x, found.group), fitted.scaling.y.true_value(found.y, found.group)
    numbers = np.column_stack([x, y, found.leverage, found.studentized, found.cooks_distance]).tolist()
    rows: list[list[NamedRow]] = [[] for _ in data.subjects]
    for group, place, values in zip(found.group.tolist(), found.place.tolist(), numbers, strict=True):
        rows[group].append(NamedRow(data.place_in_words(place, group)[0], *values))
    return rows


def _titles(subjects: list[FitGroup], request: FitRequest) -> list[str]:
    names_file = len(request.files) > 1 and not request.pool
    titles = [
        ", ".join([each.source] * names_file + list(each.label)) if each.label else each.source for each in subjects
    ]
    columns = [" on ".join(map(str, each.file.names[::-1])) if each.label is not None else "" for each in subjects]
    if len({*map(loose, filter(None, columns))}) < 2:
        return titles
    return [f"{title} ({names})" if names else title for title, names in zip(titles, columns, strict=True)]


def _optional_fields(request: FitRequest) -> list[str]:
    flags = {
        "--train-size": request.train_size,
        "--cv": request.cv,
        "--scale": request.scale,
        "--diagnose": request.diagnose,
    }
    return [name for flag, is_given in flags.items() if is_given for name in fields.BY_FLAG[flag]]


def _results(data: Dataset, fitted: Fitted, questions: Questions, request: FitRequest) -> Results:
    subjects, errors, model = data.subjects, fitted.errors, request.model
    warnings = warnings_of(data, fitted, request)
    styles = [subject.file.styles[:2] for subject in subjects]
    predictions, solutions = answer(questions, fitted.line, model, styles, errors, warnings)
    is_ok = np.array([error is None for error in errors])
    undefined = np.full(len(subjects), np.nan)
    statistics = fitted.statistics | {"n_dropped": np.array([subject.dropped for subject in subjects], float)}
    columns = (
        records.identity([each.source for each in subjects], request.by, [each.label for each in subjects], errors)
        | {name: records.objects([each.file.names[at] for each in subjects]) for at, name in enumerate("xy")}
        | records.settings(model, len(subjects))
        | records.blanked({name: statistics.get(name, undefined) for name in fields.ESTIMATES}, is_ok)
        | records.date_fields(fitted.line, is_ok)
        | records.blanked({name: statistics.get(name, undefined) for name in _optional_fields(request)}, is_ok)
    )
    influential = []
    if request.diagnose and len(subjects) == 1:
        influential = named_rows(data, fitted, most_influential(fitted.train, fitted.fit, INFLUENTIAL_ROWS_SHOWN))
    return Results(
        columns,
        records.blanked_answers(predictions, is_ok),
        records.blanked_answers(solutions, is_ok),
        warnings,
        model,
        fitted.line.is_dated,
        _titles(subjects, request),
        ["; ".join(dict.fromkeys(filter(None, (share.note for share, _ in each.shares)))) for each in subjects],
        influential,
    )


@ignoring_float_errors
def _study(request: FitRequest, stack: ExitStack, progress: Progress) -> Study:
    questions = Questions.read(request.at, request.solve, request.model, request.reading)
    data = gather(request, stack, progress)
    progress.begin("Fitting")
    fitted = fit_all(data, request)
    return Study(request, data, fitted, _results(data, fitted, questions, request))


@contextmanager
def study(request: FitRequest, progress: Progress) -> Iterator[Study]:
    """The rows stay at hand, for charts and per-row output, until the context ends."""
    with ExitStack() as stack:
        yield _study(request, stack, progress)
