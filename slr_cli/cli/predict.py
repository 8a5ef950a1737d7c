"""`slr predict`."""

import sys
from typing import Any

import click

from slr_cli.cli import options
from slr_cli.cli.completion import complete_column
from slr_cli.cli.options import PATH, Flags, GroupedCommand, option
from slr_cli.errors import UsageError
from slr_cli.request import STDOUT, ReadOptions

EXAMPLES = """\b
Examples:
  slr predict model.json --at 1800 --solve 400000
  slr predict model.json new_houses.csv -o priced.xlsx
  slr predict curve.json readings.csv --inverse --y absorbance
"""
GROUPS = {
    "Columns": [
        option("--x", "COL", "The column of x. Default: the model's.", shell_complete=complete_column),
        option("--inverse", None, "Read y, and solve for x."),
        option("--y", "COL", "The column of y, with --inverse. Default: the model's.", shell_complete=complete_column),
    ],
    "Reading": options.reading_options(),
    "Model": [options.fraction("--level", "Confidence level of the intervals. Default: the model's.")],
    "Questions": options.question_options(),
    "Output": [
        options.format_option(),
        option("-o --output", "FILE", "Write the rows to a .csv or .xlsx file.", type=PATH),
    ],
}


def _check_combination(flags: Flags, has_questions: bool) -> None:
    if has_questions:
        about_files = {"file", "x", "y", "inverse", "output", *ReadOptions._fields} - {"decimal", "date_format"}
        for name in (name for name in sorted(about_files) if flags[name]):
            given = "a FILE" if name == "file" else f"--{name.replace('_', '-')}, which is about a FILE"
            raise UsageError(f"--at and --solve cannot be used with {given}; ask for one or the other")
    elif flags["file"] is None and not options.has_input():
        raise UsageError("give a FILE of new rows, or ask with --at or --solve")
    elif flags["format"] not in (None, "csv") or (
        flags["format"] and options.extension(flags["output"] or "") == "xlsx"
    ):
        raise UsageError("--format is for --at and --solve; rows are written as CSV, or as .xlsx with -o")
    elif flags["x" if flags["inverse"] else "y"]:
        raise UsageError("--inverse reads --y, not --x" if flags["inverse"] else "--y needs --inverse")
    options.check_extension("-o", flags["output"], options.ROW_FORMATS)


@click.command(cls=GroupedCommand, epilog=EXAMPLES, short_help="Apply a saved fit to new rows.")
@click.argument("model", type=PATH)
@click.argument("file", required=False, type=PATH)
def predict(**flags: Any) -> int:
    """Apply a MODEL from 'slr fit --save' to --at and --solve, or to every row of FILE.

    The rows come out as they went in, with the prediction and its interval appended.
    """
    has_questions = bool(flags["at"] or flags["solve"])
    _check_combination(flags, has_questions)
    reading = options.read_options(flags)

    from slr_cli.analysis import prediction, saved
    from slr_cli.cli import delivery
    from slr_cli.output.export.files import Outputs
    from slr_cli.output.screen import terminal

    model = saved.load(flags["model"])
    model = model._replace(options=model.options._replace(level=flags["level"] or model.options.level))
    if has_questions:
        results = prediction.ask(model, flags["model"], flags["at"], flags["solve"], reading)
        delivery.print_results(results, flags["format"])
        return delivery.print_failures(results)

    path, target = options.one_input(flags["file"]), flags["output"] or STDOUT
    job = prediction.RowPrediction(model, flags["x"] or flags["y"], flags["inverse"])
    with (
        Outputs([target] * (target != STDOUT), [path, flags["model"]]) as outputs,
        terminal.progress_bar(target != STDOUT or not sys.stdout.isatty()) as progress,
    ):
        with job.rows(path, reading, progress) as rows:
            delivery.write_rows(rows, target, outputs)
        outputs.commit()
    terminal.print_error(*(f"note: {remark}" for remark in job.remarks))
    return 0


predict.set_groups(GROUPS)
