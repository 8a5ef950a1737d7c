"""Carries out `slr fit`: the analysis, then the files, then the screen. Each output loads only its own libraries."""

import sys
from contextlib import ExitStack

from slr_cli.analysis.run import Study, study
from slr_cli.cli import delivery
from slr_cli.cli.options import Flags, extension
from slr_cli.document import Section
from slr_cli.output.export.files import Outputs
from slr_cli.output.screen import terminal
from slr_cli.progress import Progress
from slr_cli.request import STDOUT, FitRequest, Requirement
from slr_cli.result import Picture

UNMET = 3


def _explanation(done: Study) -> list[Section]:
    from slr_cli.analysis.working import working
    from slr_cli.output.explanation import explanation_sections

    return explanation_sections(done.results, working(done))


def _picture(done: Study, progress: Progress) -> Picture:
    import logging

    from slr_cli.analysis.picture import picture

    logging.getLogger("matplotlib").setLevel(logging.ERROR)  # it reports on its font cache as it loads
    progress.begin("Drawing")
    return picture(done)


def _check_sheet_room(done: Study) -> None:
    from slr_cli.output.export.sheets import check_row_count

    check_row_count(done.fitted.whole.n.sum())


def _write_rows(done: Study, path: str, outputs: Outputs, progress: Progress) -> None:
    from slr_cli.analysis.residual_rows import residual_rows

    with residual_rows(done, progress) as rows:
        delivery.write_rows(rows, path, outputs)


def _write_report(
    done: Study, path: str, picture: Picture, extra: list[Section], outputs: Outputs, progress: Progress
) -> None:
    if extension(path) == "xlsx":
        from slr_cli.analysis.residual_rows import residual_rows
        from slr_cli.output.export.workbook_report import write_report

        with residual_rows(done, progress) as rows, outputs.open(path) as file:
            write_report(file, done.results, picture, rows)
    else:
        from slr_cli.output.export.page import page
        from slr_cli.output.screen.many_fits import sections_of

        with outputs.open(path) as file:
            file.write(page(done.results, sections_of(done.results) + extra, picture))


def _write_files(
    done: Study, flags: Flags, extra: list[Section], outputs: Outputs, progress: Progress
) -> Picture | None:
    if "xlsx" in (extension(flags[name] or "") for name in ("residuals", "report")):
        _check_sheet_room(done)
    picture = _picture(done, progress) if flags["plot"] or flags["report"] else None
    if flags["save"]:
        from slr_cli.analysis import saved

        with outputs.open(flags["save"]) as file:
            file.write(saved.to_json(saved.Model.of(done)).encode())
    if picture and flags["plot"] not in (None, STDOUT):
        from slr_cli.output.charts.figure import write_chart

        with outputs.open(flags["plot"]) as file:
            write_chart(file, extension(flags["plot"]), done.results, picture)
    if picture and flags["report"]:
        _write_report(done, flags["report"], picture, extra, outputs, progress)
    if flags["residuals"] not in (None, STDOUT):
        _write_rows(done, flags["residuals"], outputs, progress)
    outputs.commit()
    return picture


def run_fit(request: FitRequest, flags: Flags, get: list[str], requirements: list[Requirement]) -> int:
    paths = [flags[name] for name in ("plot", "residuals", "report", "save") if flags[name] not in (None, STDOUT)]
    with Outputs(paths, request.files) as outputs, ExitStack() as stack:
        with terminal.progress_bar() as progress:
            done = stack.enter_context(study(request, progress))
            results, is_fitted = done.results, done.results.is_ok.any()
            extra = _explanation(done) if flags["explain"] and is_fitted else []
            picture = _write_files(done, flags, extra, outputs, progress) if is_fitted else None
        if flags["residuals"] != STDOUT:
            delivery.print_results(results, flags["format"], get, extra)
        elif is_fitted:
            with terminal.progress_bar(not sys.stdout.isatty()) as progress:
                _write_rows(done, STDOUT, outputs, progress)
            delivery.print_remarks(results)
    if picture and flags["plot"] == STDOUT:
        from slr_cli.output.charts.text_chart import text_chart

        terminal.show([("", ""), *text_chart(results, picture)])
    code = delivery.print_failures(results)
    if requirements:
        from slr_cli.output.requirements import unmet

        terminal.print_error(*(lines := unmet(results, requirements)))
        code = code or UNMET * bool(lines)
    return code
