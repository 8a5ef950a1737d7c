"""Which grids an input offers. Each format's library is loaded only when it is met."""

from slr_cli.errors import InputError
from slr_cli.reading.formats.delimited import Text, delimited_grids
from slr_cli.reading.formats.grid import Grid
from slr_cli.reading.formats.lines import read_lines
from slr_cli.reading.formats.source import Content
from slr_cli.request import ReadOptions


def _refuse_flags(options: ReadOptions, kind: str, *flags: str) -> None:
    for flag in flags:
        if getattr(options, flag) is not None:
            raise InputError(f"--{flag} has no meaning for {kind}; leave it out")


def grids_of(content: Content, options: ReadOptions) -> list[Grid]:
    if content.file and content.format == "workbook":
        from slr_cli.reading.formats.workbook import sheet_grids

        _refuse_flags(options, "a workbook", "delimiter", "encoding")
        return sheet_grids(content.file, options.sheet)
    if content.file:
        from slr_cli.reading.formats.parquet import ParquetGrid

        _refuse_flags(options, "Parquet", "sheet", "delimiter", "encoding")
        return [ParquetGrid(content.file)]
    _refuse_flags(options, "a text file", "sheet")
    text = Text(read_lines(content.pieces, options))
    opening = b"".join(text.opening()[:200].split())
    if opening.startswith(b'[{"'):
        raise InputError("this is a JSON array; slr reads JSON Lines, which jq -c '.[]' makes from it")
    if opening.startswith(b'{"'):
        from slr_cli.reading.formats.json_lines import JsonLinesGrid

        _refuse_flags(options, "JSON Lines", "delimiter")
        return [JsonLinesGrid(text)]
    return delimited_grids(text, options.delimiter)
