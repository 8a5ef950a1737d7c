"""Writes rows to a file, in the format of its extension."""

from slr_cli.output.export.files import Outputs
from slr_cli.output.export.row_csv import csv_rows
from slr_cli.paths import extension
from slr_cli.row_table import RowOpener


def write_rows(open_rows: RowOpener, path: str, outputs: Outputs) -> list[str]:
    """Returns the notes for the user."""
    if extension(path) == "xlsx":
        from slr_cli.output.export.sheets import add_rows, new_workbook

        with outputs.open(path) as file, new_workbook(file) as book:
            return add_rows(book, open_rows)
    with open_rows() as table, outputs.open(path) as file:
        file.writelines(csv_rows(table))
    return table.renaming_notes()
