"""Turns declared options into click's flags, with help in groups. The options check their own values."""

import os
import stat
from collections.abc import Callable
from typing import Any

import click

from slr_cli.cli.completion import complete_column, complete_sheet
from slr_cli.errors import UsageError
from slr_cli.options.declaration import Flag, Options, flag_name
from slr_cli.paths import STDIN, expanded

PATH = click.Path(readable=False)  # completes as a path; whoever opens it reports what is wrong
GROUPS = ("Columns", "Reading", "Model", "Evaluation", "Questions", "Output")


def _completer(flag: Flag) -> Callable[[click.Context, click.Parameter, str], list[str]] | None:
    if flag.choices:
        return lambda context, parameter, start: [choice for choice in flag.choices if choice.startswith(start)]
    return {"column": complete_column, "sheet": complete_sheet}.get(flag.completes or "")


def _click_option(keyword: str, flag: Flag) -> click.Option:
    return click.Option(
        [flag.short, flag_name(keyword)] if flag.short else [flag_name(keyword)],
        metavar=flag.metavar,
        is_flag=None if flag.metavar else True,
        multiple=flag.is_repeatable,
        type=PATH if flag.completes == "path" else None,
        help=f"{flag.help} Repeatable." if flag.is_repeatable else flag.help,
        shell_complete=_completer(flag),
    )


class Command(click.Command):
    def __init__(self, *arguments: Any, options_type: type[Options], brief: dict[str, str], **settings: Any) -> None:
        """`brief` has the common flags, each with a few words, for -h."""
        super().__init__(*arguments, **settings)
        self.context_settings["help_option_names"] = ["--help"]
        self.brief = brief
        self.params.append(
            click.Option(
                ["-h"], is_flag=True, is_eager=True, expose_value=False, hidden=True, callback=self._show_brief
            )
        )
        self.groups: dict[str, list[click.Option]] = {title: [] for title in GROUPS}
        for keyword, flag in options_type.flags():
            self.groups[flag.group].append(_click_option(keyword, flag))
        self.params += [option for options in self.groups.values() for option in options]

    def _show_brief(self, ctx: click.Context, _: click.Parameter, is_asked: bool) -> None:
        if is_asked and not ctx.resilient_parsing:
            formatter = ctx.make_formatter()
            self.format_usage(ctx, formatter)
            with formatter.section(str(self.short_help).removesuffix(".")):
                formatter.write_dl(list(self.brief.items()))
            formatter.write_paragraph()
            formatter.write_text(f"'{ctx.command_path} --help' has every flag, and examples.")
            click.echo(formatter.getvalue(), nl=False)
            ctx.exit()

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # click would keep only the last of a repeated flag.
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option in given if not ctx.resilient_parsing else ():
            if isinstance(option, click.Option) and not (option.multiple or option.is_flag) and given.count(option) > 1:
                raise UsageError(f"{option.opts[-1]} is given more than once; keep one")
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, options in self.groups.items():
            if records := [record for option in options if (record := option.get_help_record(ctx))]:
                with formatter.section(title):
                    formatter.write_dl(records, col_max=22)


def has_input() -> bool:
    """Whether standard input is a pipe or a file."""
    try:
        return not stat.S_ISCHR(os.fstat(0).st_mode)
    except OSError:
        return False


def one_input(path: str | None, request: str = "name a FILE, or pipe one in") -> str:
    """The file that a command is to read."""
    if path is None and not has_input():
        raise UsageError(request)
    first, *others = expanded(STDIN if path is None else path)
    if others:
        raise UsageError(f"{path} matches {len(others) + 1} files, but this command reads one")
    return first
