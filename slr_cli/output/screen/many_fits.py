"""What a person sees of several fits: tables with a row for each."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from slr_cli import fields, wording
from slr_cli.document import Paragraph, Section, Table
from slr_cli.output.screen.answers import why_no_interval
from slr_cli.output.screen.one_fit import fit_sections, source_in_words
from slr_cli.request import ModelOptions
from slr_cli.result import Columns, Results
from slr_cli.wording import number, plural

MOST_WARNINGS = 20
short = partial(number, digits=4)

# For each table: its heading, and each column's field, title and format.
Spec = dict[str, tuple[str, Callable[[float], str]]]
EXTRA_TABLES: dict[str, Spec] = {
    "Scaled to 0-1": {"scaled_slope": ("Weight (slope)", number), "scaled_intercept": ("Bias (intercept)", number)},
    **{
        heading: {
            size: (title, wording.count),
            f"{prefix}_r_squared": ("R²", wording.r_squared),
            **{f"{prefix}_{name}": (name.upper(), number) for name in ("rmse", "mae", "mse")},
        }
        for heading, prefix, size, title in (
            ("Test rows", "test", "test_n", "n"),
            ("Cross-validation", "cv", "cv_folds", "Folds"),
        )
    },
    "Tests (p-values, but for Durbin–Watson)": {
        "curvature_p": ("Curvature", wording.p_value),
        "lack_of_fit_p": ("Lack of fit", wording.p_value),
        "breusch_pagan_p": ("B–Pagan", wording.p_value),
        "jarque_bera_p": ("J–Bera", wording.p_value),
        "durbin_watson": ("D–Watson", short),
    },
}


def _table(results: Results, cells: dict[str, list[str]]) -> Table:
    failed = ["failed"] + [""] * (len(cells) - 1)
    rows = zip(results.titles, results.is_ok.tolist(), zip(*cells.values(), strict=True), strict=True)
    return Table(["", *cells], [[source_in_words(title), *(row if is_ok else failed)] for title, is_ok, row in rows])


def _formatted(columns: Columns, spec: Spec) -> dict[str, list[str]]:
    return {title: [*map(format, columns[name].tolist())] for name, (title, format) in spec.items() if name in columns}


def _intervals(columns: Columns, name: str, dated: list[bool]) -> list[str]:
    ends = columns[f"{name}_low"].tolist(), columns[f"{name}_high"].tolist()
    return [wording.interval(low, high, is_dated, 4) for low, high, is_dated in zip(*ends, dated, strict=True)]


def _main_table(results: Results) -> Table:
    columns, model = results.columns, results.model
    cells = _formatted(columns, {"n": ("n", wording.count), "slope": ("Slope", number)})
    # The interval is wide, so it takes the standard error's place only when it is asked for or stands alone.
    if model.method == "ols" and model.level == ModelOptions().level:
        cells |= _formatted(columns, {"slope_se": ("Std. error", short)})
    else:
        cells[f"{wording.percent(model.level)} interval"] = _intervals(columns, "slope", [False] * len(results.titles))
    if model.method == "ols":
        cells |= _formatted(columns, {"slope_p": ("p-value", wording.p_value)})
    if model.has_intercept:
        cells |= _formatted(columns, {"intercept": ("Intercept", number)})
    if "rmse" in columns:
        cells["R²"] = [*map(wording.r_squared, columns["r_squared"].tolist(), columns["rmse"] == 0)]
    return _table(results, cells)


def _answer_sections(results: Results, fit: wording.Record) -> Iterator[Section]:
    first = int(results.is_ok.argmax())
    for answer in results.predictions + results.solutions:
        name = "predicted" if "at" in answer else "solved"
        dated = (results.is_dated & (name == "solved")).tolist()
        if name == "solved":
            heading = f"Where {fit['y']} reaches {wording.brief(answer['target'][first], 15)}"
        else:
            heading = f"At {fit['x']} = {wording.x_value(answer['at'][first], results.is_dated[first], 15)}"
            heading += " (medians)" * results.model.log_y
        cells = {
            name.capitalize(): [*map(wording.x_value, answer[name].tolist(), dated)],
            f"{wording.percent(results.model.level)}: one observation": _intervals(answer, name, dated),
            "the line": _intervals(answer, f"{name}_mean", dated),
        }
        reasons = [why_no_interval(results.model)]
        if name == "solved" and ((results.columns["slope_low"] <= 0) & (results.columns["slope_high"] >= 0)).any():
            reasons.append("Where the slope is not clearly different from zero, x has no limits.")
        notes = [Paragraph(reason, "note", 2) for reason in reasons if reason]
        yield [Paragraph(heading, "heading"), _table(results, cells), *notes]


def warning_lines(results: Results) -> list[str]:
    """Each warning with the fit that it concerns. One that concerns a whole file is given once."""
    messages: dict[tuple[str, str], list[int]] = {}
    for fit, notices in enumerate(results.warnings):
        for notice in notices:
            messages.setdefault((results.columns["source"][fit], notice.message), []).append(fit)
    lines = []
    for (_, message), fits in list(messages.items())[:MOST_WARNINGS]:
        titles = ", ".join(source_in_words(results.titles[fit]) for fit in fits[:3])
        lines.append(f"{titles}{f' and {len(fits) - 3:,} more' * (len(fits) > 3)}: {message}")
    if len(messages) > MOST_WARNINGS:
        codes = Counter(notice.code for notices in results.warnings for notice in notices)
        totals = ", ".join(f"{count:,} {code}" for code, count in codes.items())
        lines.append(f"in all there are {totals}; --format json gives every one.")
    return lines


def note_lines(results: Results) -> list[str]:
    """What was decided in reading, with the files that it concerns."""
    sources: dict[str, dict[str, None]] = {}
    for note, source in zip(results.notes, results.columns["source"], strict=False):
        if note:
            sources.setdefault(note, {})[source_in_words(source)] = None
    return [
        f"{next(iter(names)) if len(names) == 1 else plural(len(names), 'file')} read with: {note}"
        for note, names in sources.items()
    ]


def _heading(results: Results, fit: wording.Record) -> Section:
    model, columns = results.model, results.columns
    x, y = ({*columns[name][results.is_ok]} for name in "xy")
    x_name = wording.term(x.pop() if len(x) == 1 else "x", model.log_x)
    x_name += f", in {fit['x_unit']}s since each fit's first date" if fit.get("x_unit") else ""
    sources = set(columns["source"])
    by = ", ".join(
        name.removeprefix(fields.group_field("")) for name in columns if name.startswith(fields.group_field(""))
    )
    source = source_in_words(sources.pop()) if len(sources) == 1 else plural(len(sources), "file")
    fits = plural(int(results.is_ok.sum()), "fit")
    counts = f"{source}{f' by {by}' if by else ''}: {fits} of {np.nansum(columns['n']):,.0f} rows"
    if "n_dropped" in columns:
        counts += f", {wording.count(dropped) if (dropped := np.nansum(columns['n_dropped'])) else 'none'} dropped"
    method = wording.method(model) + ["R² is uncentred"] * (not model.has_intercept)
    return [
        Paragraph(f"{wording.term(y.pop() if len(y) == 1 else 'y', model.log_y)} against {x_name}", "title"),
        Paragraph("; ".join([counts, *method])),
        *(Paragraph(line, "note") for line in note_lines(results)),
    ]


def sections_of(results: Results) -> list[Section]:
    """The screen for any number of fits."""
    if not results.is_ok.any():
        return []
    if len(results.titles) == 1:
        return fit_sections(results)
    fit = results.of_fit(int(results.is_ok.argmax()))
    extras = {heading: _formatted(results.columns, spec) for heading, spec in EXTRA_TABLES.items()}
    sections: list[Section] = [_heading(results, fit), [_main_table(results)]]
    for heading, cells in extras.items():
        sections.append([Paragraph(heading, "heading"), _table(results, cells)] if cells else [])
    sections += _answer_sections(results, fit)
    return [*sections, [Paragraph(f"Warning: {line}", "warning") for line in warning_lines(results)]]
