"""What a person sees of one fit."""

import math

from slr_cli import wording
from slr_cli.document import Paragraph, Section, Table
from slr_cli.output.diagnosis import diagnosis_sections
from slr_cli.output.screen.answers import answer_sections
from slr_cli.output.screen.layout import shortened
from slr_cli.request import ModelOptions
from slr_cli.result import Results
from slr_cli.wording import Record, number, plural


def source_in_words(source: str) -> str:
    files = source.split(" + ")
    return f"{len(files):,} files pooled" if len(files) > 3 else source


def _heading(fit: Record, results: Results) -> Section:
    model = results.model
    section: Section = [Paragraph(wording.equation(fit, model), "title")]
    if model.log_y:
        section.append(Paragraph(f"that is, {wording.curve(fit, model)}"))
    rows = f"{plural(int(fit['n']), 'row')} used"
    if "test_n" in fit:
        rows = f"{plural(int(fit['n']), 'row')} to train, {fit['test_n']:,.0f} to test"
    if "n_dropped" in fit:
        rows += f", {wording.count(fit['n_dropped']) if fit['n_dropped'] else 'none'} dropped"
    title = source_in_words(fit["source"]) + f", {results.titles[0]}" * (results.titles[0] != fit["source"])
    section.append(Paragraph("; ".join([f"{title}: {rows}", *wording.method(model)])))
    return section + [Paragraph(f"Read with: {note}", "note") for note in results.notes if note]


def _coefficients(fit: Record, model: ModelOptions) -> Section:
    rows = []
    for name in ("slope", "intercept")[: 1 + model.has_intercept]:
        se = fit[f"{name}_se"]
        estimate = number(fit[name], wording.digits_to_show(fit[name], se))
        interval = wording.interval(fit[f"{name}_low"], fit[f"{name}_high"])
        rows.append([name, estimate, number(se), interval, wording.p_value(fit[f"{name}_p"])])
    header = ["", "Estimate", "Std. error", f"{wording.percent(model.level)} interval", "p-value"]
    if model.method != "ols":
        return [Table([*header[:2], header[3]], [[*row[:2], row[3]] for row in rows])]
    section: Section = [Table(header, rows)]
    if model.se_type == "ar1":
        verdict = (
            "too few for an interval" if fit["df"] < 1 else f"not {wording.count(fit['n'] - 1 - model.has_intercept)}"
        )
        df = wording.count(max(fit["df"], 0))
        section.append(Paragraph(f"Serial correlation leaves {df} degrees of freedom, {verdict}.", "note", 2))
    return section


def _scaled(fit: Record) -> Section:
    if "scaled_slope" not in fit:
        return []
    names = {"slope": "weight (slope)", "intercept": "bias (intercept)"}
    rows = [[label, number(fit[f"scaled_{name}"]), number(fit[name])] for name, label in names.items()]
    return [Table(["", "Scaled to 0-1", "Original units"], rows)]


def _metrics(fit: Record, model: ModelOptions) -> Section:
    y = wording.term(shortened(fit["y"], 40), model.log_y)
    meaning = f"share of the {'weighted ' * bool(model.weights)}variation in {y} that the line explains"
    if not model.has_intercept:
        meaning = "uncentred (about 0), so not comparable with a fit that has an intercept"
    unseen = "" if math.isnan(fit["loo_rmse"]) else f"{number(fit['loo_rmse'])} on unseen rows (leave-one-out)"
    titles = {"": "Training" if "test_n" in fit else "Fitted", "test_": "Test"}
    titles["cv_"] = f"{wording.count(fit.get('cv_folds', 0))}-fold CV"
    prefixes = [prefix for prefix in titles if f"{prefix}mse" in fit]
    rows = [["R²", *(wording.r_squared(fit[f"{at}r_squared"], fit[f"{at}rmse"] == 0) for at in prefixes), meaning]]
    for name, remark in ("rmse", unseen), ("mae", ""), ("mse", ""):
        rows.append([name.upper(), *(number(fit[prefix + name]) for prefix in prefixes), remark])
    header = ["", *(titles[prefix] for prefix in prefixes), ""] if len(prefixes) > 1 else []
    scale = [Paragraph(f"Errors are on the scale of {y}.", "note", 2)] * model.log_y
    return [Table(header, rows, ends_in_text=True), *scale]


def fit_sections(results: Results) -> list[Section]:
    fit, model = results.of_fit(0), results.model
    statistics = [_coefficients(fit, model), _scaled(fit), _metrics(fit, model)] if "mse" in fit else []
    return [
        _heading(fit, results),
        *statistics,
        *(diagnosis_sections(fit, results) if "aic" in fit else []),
        *answer_sections(fit, results),
        [Paragraph(f"Warning: {notice.message}", "warning") for notice in results.warnings[0]],
    ]
