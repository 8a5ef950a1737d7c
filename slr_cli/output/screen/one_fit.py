"""What a person sees of one fit."""

import math
from typing import Any

from slr_cli import wording
from slr_cli.document import MetricsColumn, Paragraph, Section, Table
from slr_cli.output.remarks import warning_lines
from slr_cli.output.screen.answers import answer_sections
from slr_cli.output.screen.headings import equation, left_out, solved_for_y
from slr_cli.output.screen.layout import shortened
from slr_cli.output.screen.meaning import slope_in_words
from slr_cli.result import FitRecord, Results
from slr_cli.wording import number, plural

LONGEST_NAME = 200
# By --log, what a slope other than 1 and an intercept other than 0 mean. With one axis logged, they mean nothing.
BIASES = {None: ("a proportional bias", "a constant bias"), "xy": ("the ratio varies", "a proportional bias")}


def _row_counts(fit: FitRecord, results: Results) -> str:
    rows = plural(int(fit.values["n"]), "row")
    used = f"{rows} used" if results.held_out is None else f"{rows} to train, {results.held_out[0]:,.0f} to test"
    return ", ".join([used, *left_out(results)])


def _heading(fit: FitRecord, results: Results) -> Section:
    names = (shortened(fit.values[name], LONGEST_NAME) for name in "xy")
    section: Section = [Paragraph(equation(fit, results.model.has_intercept, *names), "title")]
    if not fit.y_axis.is_linear:
        section.append(Paragraph(f"that is, {solved_for_y(fit)}"))
    if not math.isnan(fit.values["slope"]):
        section.append(Paragraph(slope_in_words(fit, results)))
    source, [title] = fit.values["source"], results.titles
    subject = source if title == source else f"{source}, {title}"
    section.append(Paragraph("; ".join([f"{subject}: {_row_counts(fit, results)}", *results.estimator.phrases()])))
    return section + [Paragraph(f"Read with: {note}", "note") for note in results.notes if note]


def _agreement(values: dict[str, Any], slope_means: str, intercept_means: str) -> str:
    def verdict(name: str, ideal: int, otherwise: str) -> str:
        low, high = values[f"{name}_low"], values[f"{name}_high"]
        if math.isnan(low + high):
            return f"the {name} has no interval"
        return (
            f"{name} {ideal} lies in its interval"
            if low <= ideal <= high
            else f"{name} {ideal} lies outside its interval ({otherwise})"
        )

    return f"{verdict('slope', 1, slope_means)}; {verdict('intercept', 0, intercept_means)}.".capitalize()


def _coefficients(fit: FitRecord, results: Results) -> Section:
    values, model = fit.values, results.model
    names = ["slope", "intercept"] if model.has_intercept else ["slope"]
    columns = {"": names}
    columns["Estimate"] = [number(values[n], wording.digits_to_show(values[n], values[f"{n}_se"])) for n in names]
    if results.estimator.has_standard_errors:
        columns["Std. error"] = [number(values[f"{name}_se"]) for name in names]
    intervals = [wording.interval(values[f"{name}_low"], values[f"{name}_high"]) for name in names]
    columns[f"{wording.percent(model.level)} interval"] = intervals
    if results.estimator.has_standard_errors or not math.isnan(values["slope_p"]):
        columns["p-value"] = [wording.p_value(values[f"{name}_p"]) for name in names]
    remarks = results.estimator.remarks(values["n"], values["df"])
    if results.estimator.compares_methods and model.log in BIASES:
        remarks.append(_agreement(values, *BIASES[model.log]))
    table = Table(list(columns), list(zip(*columns.values(), strict=True)))
    return [table, *(Paragraph(remark, "note", 2) for remark in remarks)]


def _metrics(fit: FitRecord, results: Results) -> Section:
    values, model = fit.values, results.model
    y = fit.y_term(shortened(values["y"], 40))
    if model.has_intercept:
        variation = "weighted variation" if model.weights or model.has_known_errors else "variation"
        meaning = f"share of the {variation} that the {'fit' if model.season else 'line'} explains"
    else:
        meaning = "uncentred, so not comparable with a usual R²"
    beside = []
    if not (model.has_known_errors or math.isnan(values["residual_se"])):
        beside.append(f"residual SD {number(values['residual_se'], 5)}{' at weight 1' if model.weights else ''}")
    if not math.isnan(values["loo_rmse"]):
        beside.append(f"leave-one-out {number(values['loo_rmse'], 5)}")
    columns = [MetricsColumn("Fitted" if results.held_out is None else "Training", prefix="")]
    columns += [addition.metrics for addition in results.additions if addition.metrics]
    prefixes = [column.prefix for column in columns]
    shares = [wording.r_squared(values[f"{prefix}r_squared"], values[f"{prefix}rmse"] == 0) for prefix in prefixes]
    rows = [["R²", *shares, meaning]]
    for name, remark in (
        ("rmse", "; ".join(beside)),
        ("mae", "" if fit.y_axis.is_linear else f"these are on the scale of {y}"),
        ("mse", ""),
    ):
        rows.append([name.upper(), *(number(values[prefix + name]) for prefix in prefixes), remark])
    header = ["", *(column.title for column in columns), ""] if len(columns) > 1 else []
    return [Table(header, rows, ends_in_text=True)]


def fit_sections(results: Results) -> list[Section]:
    fit = results.first_fit()
    return [
        _heading(fit, results),
        *([_coefficients(fit, results), _metrics(fit, results)] if results.has_metrics else []),
        *(section for addition in results.additions for section in addition.sections),
        *answer_sections(results, [0]),
        [Paragraph(f"Warning: {line}", "warning") for line in warning_lines(results)],
    ]
