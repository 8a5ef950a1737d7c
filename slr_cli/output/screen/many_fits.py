"""What a person sees of several fits: tables with a row for each."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from slr_cli import wording
from slr_cli.core.model import ModelOptions
from slr_cli.document import OverviewColumn, Paragraph, Section, Table
from slr_cli.output.remarks import note_lines, warning_lines
from slr_cli.output.screen.answers import SHORT_DIGITS, answer_sections
from slr_cli.output.screen.headings import left_out
from slr_cli.result import FitRecord, Results
from slr_cli.wording import number, plural

TextColumns = dict[str, list[str]]  # by title, a cell for each fit that is shown


class _Tables:
    """Each has a row for each of the fits that are shown."""

    def __init__(self, results: Results, fits: list[int]) -> None:
        self.results, self.fits = results, fits

    def _table(self, columns: TextColumns) -> Table:
        results, is_ok = self.results, self.results.is_ok
        failed = ["failed", *("" for _ in range(len(columns) - 1))]
        rows = [
            [results.titles[fit], *(cells if is_ok[fit] else failed)]
            for fit, *cells in zip(self.fits, *columns.values(), strict=True)
        ]
        return Table(["", *columns], rows)

    def _written(self, *columns: OverviewColumn) -> TextColumns:
        values = self.results.columns
        return {title: [write(values[name].item(fit)) for fit in self.fits] for name, title, write in columns}

    def of_fields(self, columns: Sequence[OverviewColumn]) -> Table:
        return self._table(self._written(*columns))

    def of_coefficients(self) -> Table:
        results, model = self.results, self.results.model
        has_errors = results.estimator.has_standard_errors
        columns = self._written(OverviewColumn("n", "n", wording.count), OverviewColumn("slope", "Slope", number))
        # The interval is wide, so it takes the standard error's place only when it is asked for or stands alone.
        if has_errors and model.level == ModelOptions().level:
            columns |= self._written(OverviewColumn("slope_se", "Std. error", partial(number, digits=SHORT_DIGITS)))
        else:
            low, high = results.columns["slope_low"], results.columns["slope_high"]
            intervals = [wording.interval(low.item(fit), high.item(fit), SHORT_DIGITS) for fit in self.fits]
            columns[f"{wording.percent(model.level)} interval"] = intervals
        if has_errors or not np.isnan(results.columns["slope_p"]).all():
            columns |= self._written(OverviewColumn("slope_p", "p-value", wording.p_value))
        if model.has_intercept:
            columns |= self._written(OverviewColumn("intercept", "Intercept", number))
        if results.has_metrics:
            shares, rmse = results.columns["r_squared"], results.columns["rmse"]
            columns["R²"] = [wording.r_squared(shares.item(fit), rmse[fit] == 0) for fit in self.fits]
        return self._table(columns)


def _heading(results: Results, fit: FitRecord) -> Section:
    columns = results.columns
    x, y = ("each column" if name == results.varying else results.common_name(name) for name in "xy")
    sources = set(columns["source"])
    subject = sources.pop() if len(sources) == 1 else plural(len(sources), "file")
    if results.by:
        subject += f" by {', '.join(results.by)}"
    size = (
        f"up to {np.nanmax(columns['n']):,.0f} rows each" if results.varying else f"{np.nansum(columns['n']):,.0f} rows"
    )
    counts = f"{subject}: {plural(int(results.is_ok.sum()), 'fit')} of {size}"
    phrases = [", ".join([counts, *left_out(results)]), *results.estimator.phrases()]
    if results.varying == "x":
        phrases.append("ranked by R²")
    if not results.model.has_intercept:
        phrases.append("R² is uncentred")
    return [
        Paragraph(f"{fit.y_axis.term(y)} against {fit.x_axis.term(x)}", "title"),
        Paragraph("; ".join(phrases)),
        *(Paragraph(line, "note") for line in note_lines(results)),
    ]


def overview_sections(results: Results, most_fits: int | None) -> list[Section]:
    is_ranked = results.varying == "x"
    order = np.argsort(-results.columns["r_squared"], kind="stable") if is_ranked else np.arange(results.fit_count)
    tables = _Tables(results, shown := order[:most_fits].tolist())
    coefficients: Section = [tables.of_coefficients()]
    if len(shown) < results.fit_count:
        more = f"These are the first {len(shown)} of {results.fit_count:,} fits; --format csv gives them all."
        coefficients.append(Paragraph(more, "note", 2))
    sections = [_heading(results, results.first_fit()), coefficients]
    for addition in results.additions:
        if overview := addition.overview:
            sections.append([Paragraph(overview.heading, "heading"), tables.of_fields(overview.columns)])
        sections += addition.sections
    sections += answer_sections(results, shown)
    return [*sections, [Paragraph(f"Warning: {line}", "warning") for line in warning_lines(results)]]
