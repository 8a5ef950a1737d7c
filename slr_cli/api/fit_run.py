"""Runs a fit: the analysis, its requirements and its files. Each output loads only its own libraries."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cached_property, partial
from typing import TYPE_CHECKING

from slr_cli.analysis.field_selection import fields_to_get
from slr_cli.analysis.questions import FittedLines
from slr_cli.analysis.run import analyse
from slr_cli.options.fit_options import FitOptions
from slr_cli.output.export.files import Outputs
from slr_cli.paths import STDOUT, extension
from slr_cli.progress import Progress
from slr_cli.result import Results, Verdict

if TYPE_CHECKING:
    from slr_cli.picture import Picture
    from slr_cli.row_table import RowTable


def _requirement_check(options: FitOptions) -> Callable[[Results, FittedLines], list[Verdict]]:
    """Reads the requirements now, so that a mistake in one is found before the data are read."""
    if not options.require:
        return lambda results, lines: []
    from slr_cli.analysis.requirements import Requirement, verdicts

    return partial(verdicts, requirements=[Requirement(text, options) for text in options.require])


class FitRun:
    """A finished fit, whose rows can still be read."""

    def __init__(self, options: FitOptions, stack: ExitStack, progress: Progress) -> None:
        self.options, self._progress = options, progress
        self.fields_to_get = fields_to_get(options)
        check_requirements = _requirement_check(options)
        paths = list(options.output_paths.values())
        outputs = stack.enter_context(Outputs(paths, options.input_paths, prints_rows=options.residuals == STDOUT))
        self.analysis, self.results = analyse(options, stack, progress)
        self._verdicts = check_requirements(self.results, self.analysis.lines)
        self.unmet = [line for verdict in self._verdicts for line in verdict.failures]
        self.screen_picture: Picture | None = None
        self.notes: list[str] = []  # about the files
        if self.results.is_ok.any():
            self.screen_picture = self._picture if options.plot == STDOUT else None
            self._write_files(outputs)

    def rows(self, progress: Progress) -> AbstractContextManager[RowTable]:
        """The input's rows with their residuals."""
        from slr_cli.analysis.residual_rows import residual_rows

        return residual_rows(self.analysis, progress)

    @cached_property
    def _picture(self) -> Picture:
        from slr_cli.analysis.charting import picture_of

        self._progress.begin("Drawing")
        return picture_of(self.analysis, self.results)

    def _write_report(self, path: str, outputs: Outputs) -> None:
        from slr_cli.analysis.reporting import listed_rows, provenance_of

        picture, provenance = self._picture, provenance_of(self.options, self._verdicts)
        if extension(path) == "xlsx":
            from slr_cli.output.export.workbook_report import write_report

            with outputs.open(path) as file:
                rows = None if self.results.varying else partial(self.rows, self._progress)
                write_report(file, self.results, picture, provenance, rows)
        else:
            from slr_cli.output.export.page import page

            with outputs.open(path) as file:
                file.write(page(self.results, picture, provenance, listed_rows(self.analysis, self.results)))

    def _write_files(self, outputs: Outputs) -> None:
        paths = self.options.output_paths
        if path := paths.get("save"):
            from slr_cli.analysis.saved import SavedModel

            with outputs.open(path) as file:
                file.write(SavedModel.of(self.analysis).to_json())
        if path := paths.get("plot"):
            from slr_cli.output.charts.figure import write_chart

            with outputs.open(path) as file:
                write_chart(file, extension(path), self.results, self._picture)
        if path := paths.get("report"):
            self._write_report(path, outputs)
        if path := paths.get("residuals"):
            from slr_cli.output.export.row_files import write_rows

            self.notes = write_rows(partial(self.rows, self._progress), path, outputs)
        outputs.commit()


@contextmanager
def run_fit(options: FitOptions, progress: Progress) -> Iterator[FitRun]:
    """Fits, and writes the files that the options name. It prints nothing."""
    with ExitStack() as stack:
        yield FitRun(options, stack, progress)
