"""`slr fit`."""

import sys
from contextlib import ExitStack
from typing import Any

import click

from slr_cli.cli import delivery
from slr_cli.cli.commands import PATH, Command, has_input
from slr_cli.options.fit_options import FitOptions
from slr_cli.output.screen import terminal
from slr_cli.paths import STDIN, STDOUT

UNMET = 3
EXAMPLES = """\b
Examples:
  slr fit houses.csv --x square_feet --y price --at 1800 --plot fit.png
  slr fit disk.csv --x date --y used_gb --solve 500
  slr fit runs/*.csv --x dose --y response --format csv > slopes.csv
  slr fit sales.xlsx --x ads --y sales --by region --require 'slope>0'

\b
Exit codes: 0 done, 1 an input could not be read or fitted, 2 wrong usage,
3 a --require does not hold.
"""


def _prepare_for_charts() -> None:
    import logging

    logging.getLogger("matplotlib").setLevel(logging.ERROR)  # it reports on its font cache as it loads


@click.command(
    cls=Command, options_type=FitOptions, epilog=EXAMPLES, short_help="Fit a line; print its coefficients and metrics."
)
@click.argument("files", nargs=-1, type=PATH, metavar="[FILE]...")
def fit(files: tuple[str, ...], **flags: Any) -> int:
    """Fit a straight line to two columns, and print its coefficients and metrics.

    FILE is delimited text (plain, .gz, .bz2 or .zst), a workbook, Parquet or JSON Lines; - or a pipe reads
    standard input. Each file gets a fit of its own.
    """
    options = FitOptions(files or ([STDIN] if has_input() else []), **flags)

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
