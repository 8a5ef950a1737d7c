"""How far the clock in each cell is ahead of UTC. Instants are kept in UTC, but a calendar is read off that clock."""

import re

import numpy as np

from slr_cli import arrow
from slr_cli.arrays import Floats
from slr_cli.arrow import Strings
from slr_cli.errors import InputError
from slr_cli.options.read_options import EPOCH
from slr_cli.reading.formats.columns import Column
from slr_cli.reading.values.date_parts import read_by_shape, zone_of
from slr_cli.reading.values.dates import DateStyle, read_given
from slr_cli.reading.values.spelling import shapes_of
from slr_cli.wording import quoted

ZONE_PATTERNS = {"%z": r"(?:Z|[+-]\d\d(?::?\d\d){0,2})", "%Z": r"[A-Za-z][\w/+-]*"}


def _by_given_format(cells: Strings, style: DateStyle, code: str) -> Floats:
    """What the instants gain when the zone is taken out of the cells and of the format."""
    before, _, after = style.family.partition(code)
    rest = re.sub("%.", r"[\\w:]+", re.escape(after))
    without = arrow.replace_matches(arrow.trim(cells), f"{ZONE_PATTERNS[code]}({rest})$", r"\1")
    local, in_utc = read_given(without, style._replace(family=(before + after).strip())), read_given(cells, style)
    if (is_unclear := np.isnan(local) & ~np.isnan(in_utc)).any():
        cell = quoted(cells[int(is_unclear.argmax())].as_py())
        raise InputError(f"the zone in {cell} cannot be told from the rest, so its calendar is unknown; use ISO 8601")
    return local - in_utc


def read_zones(column: Column, style: DateStyle) -> Floats | None:
    """In microseconds; None if the column's dates have no zone."""
    code = next((code for code in ZONE_PATTERNS if code in style.family), None)
    if style.family == EPOCH:
        return np.zeros(len(column.text))
    if not code:
        zones = column.stored_zones()
    elif style.is_given:
        zones = _by_given_format(column.text, style, code)
    else:
        zones = read_by_shape(column.text, shapes_of(column.text), style.format_of, zone_of)
    return None if zones is None else np.nan_to_num(zones)
