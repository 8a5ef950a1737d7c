"""Sends results and rows to standard output or a file, in the format asked for."""

from collections.abc import Iterable, Sequence

from slr_cli.cli.options import extension
from slr_cli.document import Section
from slr_cli.output.export.files import Outputs
from slr_cli.output.screen import terminal
from slr_cli.output.screen.layout import lines_of
from slr_cli.output.screen.many_fits import note_lines, sections_of, warning_lines
from slr_cli.request import STDOUT
from slr_cli.result import Results, RowTable


def _emit(pieces: Iterable[bytes | memoryview]) -> None:
    for piece in pieces:
        terminal.emit(piece)


def print_remarks(results: Results) -> None:
    """What the screen would have said besides the numbers."""
    terminal.print_error(*(f"note: {line}" for line in note_lines(results)))
    terminal.print_error(*(f"warning: {line}" for line in warning_lines(results)))


def print_results(results: Results, format: str | None, get: Sequence[str] = (), extra: Sequence[Section] = ()) -> None:
    if format in (None, "table") and not get:
        terminal.show(lines_of([*sections_of(results), *extra]))
        if not results.is_ok.any():
            print_remarks(results)  # there is no screen, and they may explain why
        return
    from slr_cli.output.export import machine

    _emit(
        machine.bare_values(results, get)
        if get
        else (machine.json_lines if format == "json" else machine.csv_lines)(results)
    )
    print_remarks(results)


def print_failures(results: Results) -> int:
    """Returns the exit code."""
    terminal.print_error(*(f"error: {line}" for line in results.failures()))
    return int(not results.is_ok.all())


def write_rows(table: RowTable, path: str, outputs: Outputs) -> None:
    from slr_cli.output.export.row_csv import csv_rows

    if path == STDOUT:
        _emit(csv_rows(table, to_file=False))
    elif extension(path) == "xlsx":
        from slr_cli.output.export.sheets import add_rows, new_workbook

        with outputs.open(path) as file, new_workbook(file) as book:
            add_rows(book, table)
    else:
        with outputs.open(path) as file:
            file.writelines(csv_rows(table, to_file=True))
    for name in table.appended_names:
        if name[-1].isdigit():
            terminal.print_error(f"note: the input has a column {name.rpartition('_')[0]}, so the new one is {name}")
