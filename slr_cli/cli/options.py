"""The options that several commands share, and help that shows options in groups."""

import codecs
import os
import re
import stat
from collections.abc import Sequence
from typing import Any

import click

from slr_cli.cli.completion import complete_sheet
from slr_cli.errors import UsageError
from slr_cli.request import NO_DATES, STDIN, ReadOptions

Flags = dict[str, Any]
PATH = click.Path(readable=False)  # completes as a path; whoever opens it reports what is wrong
ROW_FORMATS = ("csv", "xlsx", "txt", "")
DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


class GroupedCommand(click.Command):
    groups: dict[str, list[click.Option]]

    def set_groups(self, groups: dict[str, list[click.Option]]) -> None:
        self.groups = groups
        self.params += [option for options in groups.values() for option in options]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # click would keep only the last of a repeated flag.
        given = self.make_parser(ctx).parse_args(list(args))[2]
        for option in given if not ctx.resilient_parsing else ():
            if isinstance(option, click.Option) and not (option.multiple or option.is_flag) and given.count(option) > 1:
                raise UsageError(f"{option.opts[0]} is given more than once; keep one")
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, options in self.groups.items():
            with formatter.section(title):
                formatter.write_dl(
                    [record for option in options if (record := option.get_help_record(ctx))], col_max=22
                )


def option(name: str, metavar: str | None, help: str, **settings: Any) -> click.Option:
    """An option without a metavar is a switch."""
    return click.Option(name.split(), metavar=metavar, is_flag=None if metavar else True, help=help, **settings)


def choice(name: str, choices: Sequence[str], help: str, metavar: str | None = None) -> click.Option:
    return option(name, metavar or "|".join(choices), help, type=click.Choice(choices, case_sensitive=False))


def _fraction(_: click.Context, parameter: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 < value < 1:
        raise UsageError(f"{parameter.opts[0]} must lie between 0 and 1, as 0.95 does; {value:g} does not")
    return value


def fraction(name: str, help: str) -> click.Option:
    return option(name, "F", help, type=float, callback=_fraction)


def reading_options() -> list[click.Option]:
    return [
        option(
            "--sheet", "NAME", "Sheet to read. Default: the first that has the columns.", shell_complete=complete_sheet
        ),
        option("--delimiter", "C", "Field separator: a character, 'tab' or 'space'."),
        option("--decimal", "C", "Decimal mark: '.' or ','.", type=click.Choice(".,")),
        option("--encoding", "NAME", "Text encoding, if not UTF-8, UTF-16 or Windows-1252."),
        option("--date-format", "FMT", "Format of dates in x, as in '%d/%m/%Y'; 'none' reads 20240301 as a number."),
        option("--na", "TEXT", "Another mark for a missing value. Repeatable.", multiple=True),
        option("--skip-invalid", None, "Drop rows with unreadable cells instead of stopping."),
        option("--exclude", "LINES", "Read as if these lines were absent: 18,43,2-10.", multiple=True),
        option("--keep-total", None, "Keep a last row that is the sum of those above it."),
    ]


def question_options() -> list[click.Option]:
    return [
        option("--at", "X", "Predict y at this x or date. Repeatable.", multiple=True),
        option("--solve", "Y", "Find the x at which the line reaches Y. Repeatable.", multiple=True),
    ]


def format_option() -> click.Option:
    return choice("--format", ["table", "json", "csv"], "A screen (default), a JSON object per line, or CSV.")


def _line_ranges(texts: Sequence[str]) -> tuple[tuple[int, int], ...]:
    ranges = []
    for part in (part for text in texts for part in text.split(",")):
        found = re.fullmatch(r"\s*([0-9]{1,15})\s*(?:-\s*([0-9]{1,15})\s*)?", part)
        if not found or not 0 < int(found[1]) <= int(found[2] or found[1]):
            raise UsageError(f"--exclude takes line numbers and ranges, as in 18,43,2-10; '{part}' is neither")
        ranges.append((int(found[1]), int(found[2] or found[1])))
    return tuple(ranges)


def read_options(flags: Flags) -> ReadOptions:
    given = {name: flags[name] for name in ReadOptions._fields}
    given["delimiter"] = DELIMITER_NAMES.get(given["delimiter"], given["delimiter"])
    options = ReadOptions(**given)._replace(exclude=_line_ranges(flags["exclude"]))
    if options.delimiter is not None and not re.fullmatch(r"[\x01-\t\x1f !#-/:-@\[-`{-~]", options.delimiter):
        raise UsageError("--delimiter takes one sign, such as ';', or 'tab' or 'space'")
    if options.date_format not in (None, NO_DATES) and "%" not in str(options.date_format):
        raise UsageError("--date-format takes strptime codes, as in '%d/%m/%Y', or 'none'")
    try:
        if options.encoding is not None:
            "".encode(codecs.lookup(options.encoding).name)
    except (LookupError, ValueError) as error:
        raise UsageError(
            f"--encoding {options.encoding} is unknown; try utf-8, latin-1, cp1251 or shift-jis"
        ) from error
    return options


def has_input() -> bool:
    """Whether standard input is a pipe or a file."""
    try:
        return not stat.S_ISCHR(os.fstat(0).st_mode)
    except OSError:
        return False


def input_files(paths: Sequence[str]) -> tuple[str, ...]:
    """Expands the wildcards that a shell left, as Windows shells do."""
    if not paths and not has_input():
        raise UsageError("name a FILE, or pipe one in")
    if paths.count(STDIN) > 1:
        raise UsageError("standard input (-) can be read only once")
    files: list[str] = []
    for path in paths or [STDIN]:
        if re.search(r"[*?[]", path) and not os.path.exists(path):
            from glob import glob

            files += sorted(glob(path)) or [path]
        else:
            files.append(path)
    return tuple(files)


def one_input(path: str | None) -> str:
    files = input_files([] if path is None else [path])
    if len(files) > 1:
        raise UsageError(f"{path} matches {len(files)} files, but this command reads one")
    return files[0]


def extension(path: str) -> str:
    return os.path.splitext(path)[1].lower().lstrip(".")


def check_extension(flag: str, path: str | None, known: Sequence[str]) -> None:
    if path is not None and extension(path) not in known:
        listed = ", ".join(f".{name}" for name in known if name)
        raise UsageError(f"{flag} tells the format by the file's extension, which must be one of {listed}")
