"""The command group, and the one place where errors become exit codes."""

import os
import shlex
import signal
from collections.abc import Sequence
from importlib import import_module

import click

from slr_cli import __version__
from slr_cli.errors import ClosedPipe, SlrError, UsageError
from slr_cli.output.screen.terminal import print_error, writing_to_stdout

COMMANDS = ("fit", "predict", "describe")
FAILED, WRONG_USAGE, INTERRUPTED, CLOSED_PIPE = 1, 2, 130, 141

EXAMPLES = """\b
Examples:
  slr fit houses.csv --x square_feet --y price --save model.json
  slr predict model.json new_houses.csv
  slr describe houses.csv

Each command has its own --help.
"""


class _Commands(click.Group):
    """Imports only the command that is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[0] if args and not ctx.resilient_parsing else "fit"
        if first not in COMMANDS and (
            os.path.isfile(first) or "." in first or first in ("-", "-x", "-y", "--x", "--y")
        ):
            raise UsageError(f"a command comes first; did you mean: {shlex.join(['slr', 'fit', *args])}")
        return super().parse_args(ctx, args)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"slr_cli.cli.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None


@click.group(cls=_Commands, epilog=EXAMPLES, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="slr", message="%(prog)s %(version)s")
def slr() -> None:
    """Fit a straight line to two columns of a CSV file or workbook."""


def run(arguments: Sequence[str]) -> int:
    """Runs a command line, and returns its exit code."""

    # Being terminated unwinds as Ctrl-C does, so that no half-written file is left.
    for name in "SIGTERM", "SIGHUP":
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    try:
        with writing_to_stdout():  # as click does with the help
            return int(slr.main(arguments, "slr", standalone_mode=False, windows_expand_args=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return WRONG_USAGE
    except (click.UsageError, UsageError) as error:
        message = error.format_message() if isinstance(error, click.UsageError) else str(error)
        command = f" {arguments[0]}" if arguments[0] in COMMANDS else ""
        print_error(f"error: {message}", f"See 'slr{command} --help'.")
        return WRONG_USAGE
    except SlrError as error:
        print_error(f"error: {error}")
        return FAILED
    except MemoryError:
        print_error("error: there is not enough memory for this input; a CSV file with --method ols needs the least")
        return FAILED
    except ClosedPipe:
        return CLOSED_PIPE
    except click.Abort:
        return INTERRUPTED
