"""`slr fit`."""

import os
import shlex
import sys
from contextlib import ExitStack
from typing import Any

import click

from slr_cli.cli import delivery
from slr_cli.cli.commands import PATH, Command, has_input
from slr_cli.errors import UsageError
from slr_cli.options.fit_options import FitOptions
from slr_cli.output.screen import terminal
from slr_cli.paths import STDIN, STDOUT

UNMET = 3
EXAMPLES = """\b
Examples:
  slr fit houses.csv --x square_feet --y price --at 1800 --plot fit.png
  slr fit disk.csv -x date -y used_gb --solve 500
  slr fit runs/*.csv --x dose --y response --format csv > slopes.csv
  slr fit sales.xlsx -x ads -y sales --by region --where 'year>=2024'
  slr fit rates.csv -x 1/T -y 'ln(k)' --require 'r_squared>0.99'

\b
Exit codes: 0 done, 1 an input could not be read or fitted, 2 wrong usage,
3 a --require does not hold.
"""

BRIEF = {
    "-x COL, -y COL": "A name, a position, arithmetic or a pattern ('*').",
    "--where 'COL>=5'": "Keep only such rows.",
    "--by COL": "Fit and compare a line for each group.",
    "--log x|y|xy": "Fit logarithms: growth, or a power law.",
    "--weights COL|1/x|1/x2": "Trust some rows more than others.",
    "--method NAME": "theil-sen resists outliers; deming compares methods.",
    "--per UNIT": "With dates: the slope per hour, month or year.",
    "--at X, --ahead N": "Predict y at X, or for the next N steps.",
    "--solve Y": "Find the x at which the line reaches Y.",
    "--explain, --diagnose": "Show the working, or the tests.",
    "--plot FILE|-": "Draw a chart; - draws it in the terminal.",
    "--report FILE": "Write an .html page or an .xlsx workbook.",
    "--format json|csv": "Print records for programs.",
    "--get FIELD": "Print only this value, such as slope.",
    "--require 'slope>0'": "Exit with 3 unless this holds.",
    "--save FILE": "Save the model for slr predict.",
}


def _refuse_bare_columns(files: tuple[str, ...], options: FitOptions) -> None:
    """As in `slr fit data.csv size price`."""
    unnamed = [flag for flag in ("--x", "--y") if flag not in options.given]
    path, *words = files or [""]
    if not 0 < len(words) <= len(unnamed) or not os.path.isfile(path) or any(map(os.path.exists, words)):
        return
    from slr_cli.analysis.describing import are_columns

    if are_columns(words, path, options):
        flags = [part for pair in zip(unnamed[-len(words) :], words, strict=True) for part in pair]
        raise UsageError(f"columns need their flags; did you mean: {shlex.join(['slr', 'fit', path, *flags])}")


def _prepare_for_charts() -> None:
    import logging

    logging.getLogger("matplotlib").setLevel(logging.ERROR)  # it reports on its font cache as it loads


@click.command(
    cls=Command,
    options_type=FitOptions,
    brief=BRIEF,
    epilog=EXAMPLES,
    short_help="Fit a line; print its coefficients and metrics.",
)
@click.argument("files", nargs=-1, type=PATH, metavar="[FILE]...")
def fit(files: tuple[str, ...], **flags: Any) -> int:
    """Fit a straight line to two columns, and print its coefficients and metrics.

    FILE is delimited text (plain, .gz, .bz2 or .zst), a workbook, Parquet or JSON Lines; - or a pipe reads
    standard input. Each file gets a fit of its own.
    """
    options = FitOptions(files or ([STDIN] if has_input() else []), **flags)

    _refuse_bare_columns(files, options)
    from slr_cli.api.fit_run import run_fit

    if options.plot or options.report:
        _prepare_for_charts()

    with ExitStack() as stack:
        with terminal.progress_bar() as progress:
            run = stack.enter_context(run_fit(options, progress))
        delivery.print_notes(run.notes)
        if options.residuals != STDOUT:
            delivery.print_results(run.results, options, run.fields_to_get, run.screen_picture)
        elif run.results.is_ok.any():
            with terminal.progress_bar(not sys.stdout.isatty()) as progress, run.rows(progress) as rows:
                delivery.print_rows(rows)
            delivery.print_notes(rows.renaming_notes())
            delivery.print_remarks(run.results)
    code = delivery.print_failures(run.results)
    terminal.print_error(*run.unmet)
    return code or (UNMET if run.unmet else 0)
