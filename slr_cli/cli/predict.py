"""`slr predict`."""

import sys
from typing import Any

import click

from slr_cli.cli import delivery
from slr_cli.cli.commands import PATH, Command, one_input
from slr_cli.options.predict_options import PredictOptions
from slr_cli.output.screen import terminal

EXAMPLES = """\b
Examples:
  slr predict model.json --at 1800 --solve 400000
  slr predict model.json new_houses.csv -o priced.xlsx
  slr predict curve.json readings.csv --inverse --y absorbance
"""

BRIEF = {
    "--at X, --solve Y": "Ask the model, in place of a FILE.",
    "-x COL": "The column of x, if it has another name.",
    "--inverse": "Read y, and solve for x.",
    "--replicates M": "Each reading is the mean of M.",
    "-o FILE": "Write the rows to a .csv or .xlsx file.",
}


@click.command(
    cls=Command, options_type=PredictOptions, brief=BRIEF, epilog=EXAMPLES, short_help="Apply a saved fit to new rows."
)
@click.argument("model", type=PATH)
@click.argument("file", required=False, type=PATH)
def predict(model: str, **flags: Any) -> int:
    """Apply a MODEL from 'slr fit --save' to --at and --solve, or to every row of FILE.

    The rows come out as they went in, with the prediction and its interval appended.
    """
    options = PredictOptions(**flags)
    if not options.has_questions:
        from slr_cli.api.predict_run import predict_rows

        path = one_input(options.file, "give a FILE of new rows, or ask with --at or --solve")
        with terminal.progress_bar(bool(options.output_path) or not sys.stdout.isatty()) as progress:
            notes = predict_rows(model, path, options, progress, delivery.print_rows)
        delivery.print_notes(notes)
        return 0

    from slr_cli.analysis.prediction import ask
    from slr_cli.analysis.saved import load_model

    results = ask(load_model(model).at_level(options.level), model, options)
    delivery.print_results(results, options)
    return delivery.print_failures(results)
