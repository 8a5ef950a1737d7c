"""Completes column and sheet names from the file already on the command line."""

import os
import re
from typing import Any

import click

from slr_cli.errors import SlrError


def _offered(ctx: click.Context, incomplete: str, wants_sheets: bool) -> list[str]:
    from slr_cli.analysis.describing import column_names, sheet_names

    flags: dict[str, Any] = ctx.params
    # While an option lacks its value, click leaves the arguments unassigned.
    paths = [*(flags.get("files") or ()), flags.get("file"), *reversed(ctx.args)]
    path = next((path for path in map(os.path.expanduser, filter(None, paths)) if os.path.isfile(path)), None)
    if path is None:
        return []
    try:
        names = sheet_names(path) if wants_sheets else column_names(path, flags.get("sheet"))
    except SlrError:
        return []
    names = [name for name in names if name.isprintable() and name.casefold().startswith(incomplete.casefold())]
    # zsh and fish quote a completion themselves. bash does not, and click's script for it drops one backslash.
    is_bash = os.environ.get("_SLR_COMPLETE", "").startswith("bash")
    return [re.sub(r"([^\w.,/+-])", r"\\\\\1", name) for name in names] if is_bash else names


def complete_column(ctx: click.Context, _: click.Parameter, incomplete: str) -> list[str]:
    return _offered(ctx, incomplete, wants_sheets=False)


def complete_sheet(ctx: click.Context, _: click.Parameter, incomplete: str) -> list[str]:
    return _offered(ctx, incomplete, wants_sheets=True)
