"""--diagnose: the analysis of variance, the tests with their verdicts, and the most influential rows."""

import math
from functools import partial

import numpy as np

from slr_cli import wording
from slr_cli.analysis.extras.base import Extra
from slr_cli.analysis.fitting import Analysis
from slr_cli.arrays import Columns
from slr_cli.core.checks import diagnostics
from slr_cli.core.checks.influence import most_influential
from slr_cli.core.checks.patterns import ALPHA, ONE_SIDED_Z, TWO_SIDED_Z, is_series
from slr_cli.core.distributions import f_tail
from slr_cli.document import Addition, Overview, OverviewColumn, Paragraph, Section, Table
from slr_cli.fields import P_VALUE, numbers
from slr_cli.result import FitRecord, Results
from slr_cli.wording import number

INFLUENTIAL_ROWS_SHOWN = 3
UNTESTED = "cannot be tested"
UNWARNED = "significant, but slight or from another cause"
NO_SERIES = "significant, but x is not evenly stepped time"
OVERVIEW = Overview(
    "Tests (p-values, but for Durbin–Watson)",
    [
        OverviewColumn("curvature_p", "Curvature", wording.p_value),
        OverviewColumn("lack_of_fit_p", "Lack of fit", wording.p_value),
        OverviewColumn("breusch_pagan_p", "B–Pagan", wording.p_value),
        OverviewColumn("jarque_bera_p", "J–Bera", wording.p_value),
        OverviewColumn("durbin_watson", "D–Watson", partial(number, digits=4)),
    ],
)


def _anova(analysis: Analysis, fit: FitRecord) -> Section:
    df = float(analysis.fit.df[0])
    ss_model, ss_residual, f = (fit.values[name] for name in ("ss_model", "ss_residual", "f"))
    p = float(f_tail(np.array([f]), 1, df)[0])
    rows = [
        ["line", "1", number(ss_model), number(ss_model), number(f), wording.p_value(p)],
        ["residual", wording.count(df), number(ss_residual), number(ss_residual / df if df else math.nan), "", ""],
        ["total", wording.count(df + 1), number(ss_model + ss_residual), "", "", ""],
    ]
    header = ["", "df", "Sum of squares", "Mean square", "F", "p-value"]
    # F assumes what the classic standard error does, so beside another its p-value would mislead.
    width = len(header) if analysis.estimator.has_classic_errors else len(header) - 1
    return [
        Paragraph("Analysis of variance", "heading"),
        Table(header[:width], [row[:width] for row in rows]),
        Paragraph(f"AIC {number(fit.values['aic'])}, BIC {number(fit.values['bic'])}", indent=2),
    ]


def _test_row(name: str, p: float, fine: str, rejected: str, is_warned: bool | None = None) -> list[str]:
    """Where a warning rests on the test, `is_warned` is its verdict, so the two never disagree."""
    if math.isnan(p):
        return [name, "", UNTESTED]
    if is_warned is None:
        verdict = rejected if p < ALPHA else fine
    else:
        verdict = rejected if is_warned else UNWARNED if p < ALPHA else fine
    return [name, f"p {wording.p_value(p)}", verdict]


def _serial_verdict(analysis: Analysis, statistic: float) -> str:
    [z] = diagnostics.durbin_watson_z(np.array([statistic]), analysis.fit.n, analysis.fit.df)
    if math.isnan(z):
        return UNTESTED
    if cycle := next((name for name, applies in analysis.findings.cycles.items() if applies[0]), None):
        return f"the rows follow the {cycle}"
    if analysis.findings.patterns.autocorrelation[0]:
        return "neighbouring rows miss alike"
    if z > ONE_SIDED_Z:
        return UNWARNED if is_series(analysis.fit, analysis.training.is_time)[0] else NO_SERIES
    return "neighbouring rows miss in turn" if z < -TWO_SIDED_Z else "no sign that neighbouring rows are related"


def _tests(analysis: Analysis, fit: FitRecord) -> Section:
    values, patterns = fit.values, analysis.findings.patterns
    is_bent, is_fanned = bool(patterns.curvature[0]), bool(patterns.unequal_variance[0])
    lack_of_fit = _test_row(
        "Lack of fit",
        values["lack_of_fit_p"],
        "the line suits the mean at each x",
        "the means at each x stray from the line",
        bool(patterns.lack_of_fit[0]),
    )
    rows = [
        _test_row("Curvature", values["curvature_p"], "no sign of a bend", "the points bend", is_bent),
        ["Lack of fit", "", "needs repeated x values"] if math.isnan(values["lack_of_fit_p"]) else lack_of_fit,
        _test_row(
            "Breusch–Pagan",
            values["breusch_pagan_p"],
            "no sign of uneven scatter",
            "the scatter changes with x",
            is_fanned,
        ),
        _test_row(
            "Jarque–Bera", values["jarque_bera_p"], "no sign of non-normal residuals", "the residuals are not normal"
        ),
        ["Durbin–Watson", number(values["durbin_watson"], 3), _serial_verdict(analysis, values["durbin_watson"])],
    ]
    return [Paragraph("Tests, judged at 1%", "heading"), Table([], rows, ends_in_text=True)]


def _influential_rows(analysis: Analysis, fit: FitRecord) -> Section:
    found = most_influential(analysis.training.rows, analysis.fit, INFLUENTIAL_ROWS_SHOWN)
    x = fit.x_axis.inverse(analysis.scaling.x.coordinates(found.x, found.group))
    y = fit.y_axis.inverse(analysis.scaling.y.coordinates(found.y, found.group))
    rows = [
        [
            analysis.data.place_in_words(place, fit=0)[0],
            fit.x_axis.write(x[at]),
            fit.y_axis.write(y[at]),
            *(number(column[at], 3) for column in (found.leverage, found.studentized, found.cooks_distance)),
        ]
        for at, place in enumerate(found.place.tolist())
    ]
    header = ["", "x", "y", "Leverage", "Studentized", "Cook's distance"]
    return [Paragraph("Most influential rows", "heading"), Table(header, rows)] if rows else []


class Diagnosis(Extra):
    fields = numbers("f", "ss_model", "ss_residual", "aic", "bic", "durbin_watson") | dict.fromkeys(
        ("breusch_pagan_p", "jarque_bera_p", "curvature_p", "lack_of_fit_p"), P_VALUE
    )
    chart_panel = "residuals"

    def compute(self, analysis: Analysis) -> Columns:
        sample, fit, scaling = analysis.training, analysis.fit, analysis.scaling
        deviance = diagnostics.deviance(sample, fit, is_weighted=bool(self.options.weights or self.options.y_error))
        parameter_count = fit.parameter_count + 1  # the variance counts too
        return {
            "f": diagnostics.f_statistic(fit),
            "ss_model": scaling.restore(fit.ss_model, y=2, root_weight=2),
            "ss_residual": scaling.restore(fit.ss_residual, y=2, root_weight=2),
            "aic": deviance + 2 * parameter_count,
            "bic": deviance + np.log(fit.n) * parameter_count,
            "durbin_watson": diagnostics.durbin_watson(fit),
            "breusch_pagan_p": diagnostics.breusch_pagan_p(diagnostics.variance_share(fit), fit.n),
            "jarque_bera_p": diagnostics.jarque_bera_p(sample, fit),
            "curvature_p": diagnostics.curvature_p(diagnostics.curvature_share(fit), fit.df),
            "lack_of_fit_p": diagnostics.lack_of_fit_p(sample, fit),
        }

    def present(self, analysis: Analysis, results: Results) -> Addition:
        if results.fit_count > 1:
            return Addition(overview=OVERVIEW)
        fit = results.first_fit()
        return Addition(sections=[_anova(analysis, fit), _tests(analysis, fit), _influential_rows(analysis, fit)])
