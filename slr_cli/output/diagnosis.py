"""What --diagnose adds to the screen of one fit."""

import math

from slr_cli import wording
from slr_cli.document import Paragraph, Section, Table
from slr_cli.result import Results
from slr_cli.wording import Record, number

ALPHA = 0.01
TESTS = {
    "curvature_p": ("Curvature", "no sign of a bend", "the points bend"),
    "lack_of_fit_p": ("Lack of fit", "the line suits the mean at each x", "the means at each x stray from the line"),
    "breusch_pagan_p": ("Breusch–Pagan", "no sign of uneven scatter", "the scatter changes with x"),
    "jarque_bera_p": ("Jarque–Bera", "no sign of non-normal residuals", "the residuals are not normal"),
}


def _anova(fit: Record, has_intercept: bool) -> Section:
    df = fit["n"] - 1 - has_intercept
    mean_square = fit["ss_residual"] / df if df else math.nan
    # F tests the slope as the classic standard error does.
    p = wording.p_value(fit["slope_p"]) if fit["se_type"] == "classic" else ""
    rows = [
        ["line", "1", number(fit["ss_model"]), number(fit["ss_model"]), number(fit["f"]), p],
        ["residual", wording.count(df), number(fit["ss_residual"]), number(mean_square), "", ""],
        ["total", wording.count(df + 1), number(fit["ss_model"] + fit["ss_residual"]), "", "", ""],
    ]
    return [
        Paragraph("Analysis of variance", "heading"),
        Table(["", "df", "Sum of squares", "Mean square", "F", "p-value" if p else ""], rows),
        Paragraph(f"AIC {number(fit['aic'])}, BIC {number(fit['bic'])}", indent=2),
    ]


def _serial_verdict(statistic: float, n: float) -> str:
    if math.isnan(statistic):
        return "cannot be tested"
    if abs(statistic - 2) < 2.576 * 2 / math.sqrt(n):
        return "no sign that neighbouring rows are related"
    return "neighbouring rows miss alike" if statistic < 2 else "neighbouring rows miss in turn"


def _tests(fit: Record) -> Section:
    rows = []
    for field, (name, fine, rejected) in TESTS.items():
        untested = "needs repeated x values" if field == "lack_of_fit_p" else "cannot be tested"
        verdict = untested if math.isnan(fit[field]) else rejected if fit[field] < ALPHA else fine
        rows.append([name, "" if math.isnan(fit[field]) else f"p {wording.p_value(fit[field])}", verdict])
    statistic = fit["durbin_watson"]
    rows.append(["Durbin–Watson", number(statistic, 3), _serial_verdict(statistic, fit["n"])])
    return [Paragraph("Tests, judged at 1%", "heading"), Table([], rows, ends_in_text=True)]


def _influential(fit: Record, results: Results) -> Section:
    model = results.model
    rows = [
        [
            row.place,
            wording.x_value(math.exp(row.x) if model.log_x else row.x, bool(fit.get("x_unit"))),
            wording.brief(math.exp(row.y) if model.log_y else row.y),
            *(number(value, 3) for value in (row.leverage, row.studentized, row.cooks_distance)),
        ]
        for row in results.influential[0]
    ]
    header = ["", "x", "y", "Leverage", "Studentized", "Cook's distance"]
    return [Paragraph("Most influential rows", "heading"), Table(header, rows)] if rows else []


def diagnosis_sections(fit: Record, results: Results) -> list[Section]:
    return [_anova(fit, results.model.has_intercept), _tests(fit), _influential(fit, results)]
