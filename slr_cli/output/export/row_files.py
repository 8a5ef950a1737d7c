"""Writes rows to a file, in the format of its extension."""

from slr_cli.output.export.files import Outputs
from slr_cli.output.export.row_csv import csv_rows
from slr_cli.paths import extension
from slr_cli.row_table import RowTable


def write_rows(table: RowTable, path: str, outputs: Outputs) -> None:
    with outputs.open(path) as file:
        if extension(path) == "xlsx":
            from slr_cli.output.export.sheets import add_rows, new_workbook

            with new_workbook(file) as book:
                add_rows(book, table)
        else:
            file.writelines(csv_rows(table, to_file=True))
