"""What a person sees of several fits: tables with a row for each."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from slr_cli import wording
from slr_cli.arrays import Columns
from slr_cli.core.axes import NUMBERS, Axis
from slr_cli.core.model import ModelOptions
from slr_cli.document import OverviewColumn, Paragraph, Section, Table
from slr_cli.output.remarks import note_lines, warning_lines
from slr_cli.output.screen.headings import left_out
from slr_cli.result import FitRecord, Results
from slr_cli.wording import number, plural

SHORT_DIGITS = 4

TextColumns = dict[str, list[str]]  # by title, a cell for each fit that is shown


class _Tables:
    """Each has a row for each of the first `count` fits."""

    def __init__(self, results: Results, count: int) -> None:
        self.results, self.fits = results, range(count)

    def _table(self, columns: TextColumns) -> Table:
        results, is_ok = self.results, self.results.is_ok
        failed = ["failed", *("" for _ in range(len(columns) - 1))]
        rows = [
            [results.titles[fit], *(cells if is_ok[fit] else failed)]
            for fit, cells in enumerate(zip(*columns.values(), strict=True))
        ]
        return Table(["", *columns], rows)

    def _written(self, *columns: OverviewColumn) -> TextColumns:
        values = self.results.columns
        return {title: [write(values[name].item(fit)) for fit in self.fits] for name, title, write in columns}

    def _intervals(self, columns: Columns, name: str, axes: Sequence[Axis]) -> list[str]:
        low, high = columns[f"{name}_low"], columns[f"{name}_high"]
        return [axes[fit].write_interval(low.item(fit), high.item(fit), SHORT_DIGITS) for fit in self.fits]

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
            intervals = self._intervals(results.columns, "slope", [NUMBERS for _ in self.fits])
            columns[f"{wording.percent(model.level)} interval"] = intervals
        if has_errors:
            columns |= self._written(OverviewColumn("slope_p", "p-value", wording.p_value))
        if model.has_intercept:
            columns |= self._written(OverviewColumn("intercept", "Intercept", number))
        if results.has_metrics:
            shares, rmse = results.columns["r_squared"], results.columns["rmse"]
            columns["R²"] = [wording.r_squared(shares.item(fit), rmse[fit] == 0) for fit in self.fits]
        return self._table(columns)

    def _answer_section(self, heading: str, answer: Columns, name: str, axes: Sequence[Axis]) -> Section:
        columns = {
            name.capitalize(): [axes[fit].write(answer[name].item(fit)) for fit in self.fits],
            f"{wording.percent(self.results.model.level)}: one observation": self._intervals(answer, name, axes),
            "the line": self._intervals(answer, f"{name}_mean", axes),
        }
        section: Section = [Paragraph(heading, "heading"), self._table(columns)]
        if reason := self.results.estimator.why_no_prediction_interval():
            section.append(Paragraph(reason, "note", 2))
        return section

    def of_answers(self, fit: FitRecord) -> Iterator[Section]:
        results, first = self.results, int(self.results.is_ok.argmax())
        for answer in map(results.predictions.to_question, range(results.predictions.question_count)):
            heading = f"At {fit.values['x']} = {fit.x_axis.write(answer['at'][first], 15)}"
            heading = heading if fit.y_axis.is_linear else f"{heading} (medians)"
            yield self._answer_section(heading, answer, "predicted", [fit.y_axis for _ in self.fits])
        for answer in map(results.solutions.to_question, range(results.solutions.question_count)):
            heading = f"Where {fit.values['y']} reaches {fit.y_axis.write(answer['target'][first], 15)}"
            section = self._answer_section(heading, answer, "solved", [results.x_axes[each] for each in self.fits])
            if ((results.columns["slope_low"] <= 0) & (results.columns["slope_high"] >= 0)).any():
                section.append(
                    Paragraph("Where the slope is not clearly different from zero, x has no limits.", "note", 2)
                )
            yield section


def _heading(results: Results, fit: FitRecord) -> Section:
    columns = results.columns
    x, y = (fit.values[name] if len({*columns[name][results.is_ok]}) == 1 else name for name in "xy")
    sources = set(columns["source"])
    subject = sources.pop() if len(sources) == 1 else plural(len(sources), "file")
    if results.by:
        subject += f" by {', '.join(results.by)}"
    counts = f"{subject}: {plural(int(results.is_ok.sum()), 'fit')} of {np.nansum(columns['n']):,.0f} rows"
    phrases = [", ".join([counts, *left_out(results)]), *results.estimator.phrases()]
    if not results.model.has_intercept:
        phrases.append("R² is uncentred")
    return [
        Paragraph(f"{fit.y_axis.term(y)} against {fit.x_axis.term(x)}", "title"),
        Paragraph("; ".join(phrases)),
        *(Paragraph(line, "note") for line in note_lines(results)),
    ]


def overview_sections(results: Results, most_fits: int | None) -> list[Section]:
    fit, shown = results.first_fit(), min(results.fit_count, most_fits or results.fit_count)
    tables = _Tables(results, shown)
    coefficients: Section = [tables.of_coefficients()]
    if shown < results.fit_count:
        more = f"These are the first {shown} of {results.fit_count:,} fits; --format csv gives them all."
        coefficients.append(Paragraph(more, "note", 2))
    sections = [_heading(results, fit), coefficients]
    for addition in results.additions:
        if overview := addition.overview:
            sections.append([Paragraph(overview.heading, "heading"), tables.of_fields(overview.columns)])
        sections += addition.sections
    sections += tables.of_answers(fit)
    return [*sections, [Paragraph(f"Warning: {line}", "warning") for line in warning_lines(results)]]
