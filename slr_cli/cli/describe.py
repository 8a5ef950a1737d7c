"""`slr describe`."""

from typing import Any

import click

from slr_cli.cli import options
from slr_cli.cli.options import PATH, GroupedCommand

EXAMPLES = """\b
Examples:
  slr describe houses.csv
  slr describe report.xlsx --sheet 'Annual data' --na 999
"""


@click.command(cls=GroupedCommand, epilog=EXAMPLES, short_help="Show a file as slr reads it.")
@click.argument("file", required=False, type=PATH)
def describe(**flags: Any) -> None:
    """Show where the table lies in FILE, and each column's kind, counts, mean, variance and range."""
    path, reading = options.one_input(flags["file"]), options.read_options(flags)

    from slr_cli.analysis import describing
    from slr_cli.output.screen import terminal
    from slr_cli.output.screen.column_summary import description_sections
    from slr_cli.output.screen.layout import lines_of

    with terminal.progress_bar() as progress:
        found = describing.describe(path, reading, progress)
    terminal.show(lines_of(description_sections(found)))


describe.set_groups({"Reading": options.reading_options()})
