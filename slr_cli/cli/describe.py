"""`slr describe`."""

from typing import Any

import click

from slr_cli.cli.commands import PATH, Command, one_input
from slr_cli.options.read_options import ReadOptions
from slr_cli.output.screen import terminal

EXAMPLES = """\b
Examples:
  slr describe houses.csv
  slr describe report.xlsx --sheet 'Annual data' --na 999
"""

BRIEF = {
    "--sheet NAME": "The sheet of a workbook.",
    "--decimal C": "The decimal mark, where a file reads two ways.",
    "--date-format FMT": "The format of dates, as in '%d/%m/%Y'.",
    "--na TEXT": "Another mark for a missing value.",
    "--exclude LINES": "Read as if these lines were absent.",
}


@click.command(
    cls=Command, options_type=ReadOptions, brief=BRIEF, epilog=EXAMPLES, short_help="Show a file as slr reads it."
)
@click.argument("file", required=False, type=PATH)
def describe(file: str | None, **flags: Any) -> None:
    """Show where the table lies in FILE, and each column's kind, counts, mean, variance and range."""
    path, options = one_input(file), ReadOptions(**flags)

    from slr_cli.analysis import describing
    from slr_cli.output.screen.column_summary import description_sections
    from slr_cli.output.screen.layout import lines_of

    with terminal.progress_bar() as progress:
        found = describing.describe(path, options, progress)
    terminal.show(lines_of(description_sections(found)))
