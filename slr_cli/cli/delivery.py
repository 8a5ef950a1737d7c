"""Prints results and rows in the format asked for, and what goes with them on standard error."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from slr_cli.options.question_options import QuestionOptions
from slr_cli.output.remarks import note_lines, warning_lines
from slr_cli.output.screen import terminal
from slr_cli.result import Results

if TYPE_CHECKING:
    from slr_cli.picture import Picture
    from slr_cli.row_table import RowTable

FAILED = 1


def print_notes(notes: Sequence[str]) -> None:
    terminal.print_error(*(f"note: {note}" for note in notes))


def print_remarks(results: Results) -> None:
    """What the screen would have said besides the numbers."""
    print_notes(note_lines(results))
    terminal.print_error(*(f"warning: {line}" for line in warning_lines(results, names_lone_fit=True)))


def print_results(
    results: Results, options: QuestionOptions, get: Sequence[str] = (), picture: Picture | None = None
) -> None:
    if not options.wants_screen:
        from slr_cli.output.export.machine import machine_output

        terminal.emit(machine_output(results, options.format, get))
    elif results.is_ok.any():
        from slr_cli.output.screen.results_screen import screen_lines

        terminal.show(screen_lines(results, picture))
        return
    print_remarks(results)


def print_failures(results: Results) -> int:
    """Returns the exit code."""
    terminal.print_error(*(f"error: {line}" for line in results.failures()))
    return 0 if results.is_ok.all() else FAILED


def print_rows(table: RowTable) -> None:
    from slr_cli.output.export.row_csv import csv_rows

    terminal.emit(csv_rows(table))
