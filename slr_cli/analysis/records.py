"""Lays the fits out as results: a column for each field, blank where a fit failed."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from slr_cli import fields
from slr_cli.analysis.questions import finite
from slr_cli.arrays import Array, Bools
from slr_cli.core.line import FittedLine
from slr_cli.reading.rows.groups import Label
from slr_cli.request import MICROSECONDS, ModelOptions
from slr_cli.result import Columns

UNIT_NAMES = {microseconds: name for name, microseconds in MICROSECONDS.items()}


def objects(values: Sequence[Any]) -> Array:
    return np.fromiter(values, object, len(values))


def identity(
    sources: list[str], by: Sequence[str], labels: Sequence[Label | None], errors: list[str | None]
) -> Columns:
    groups = {
        fields.group_field(column): objects([label and label[at] for label in labels]) for at, column in enumerate(by)
    }
    statuses = objects(["error" if error else "ok" for error in errors])
    return {"source": objects(sources), **groups, "status": statuses, "message": objects(errors)}


def settings(model: ModelOptions, count: int) -> Columns:
    texts = {"method": model.method, "se_type": model.se_type if model.method == "ols" else None}
    texts |= {"log": model.log, "weights": model.weights}
    numbers = {"has_intercept": float(model.has_intercept), "level": model.level}
    return {name: objects([text] * count) for name, text in texts.items()} | {
        name: np.full(count, number) for name, number in numbers.items()
    }


def blanked(columns: Columns, is_ok: Bools) -> Columns:
    return {name: np.where(is_ok, finite(column), np.nan) for name, column in columns.items()}


def blanked_answers(answers: list[Columns], is_ok: Bools) -> list[Columns]:
    """The questions stay, so that a failed fit's rows can be told apart."""
    return [blanked(each, is_ok) | {name: each[name] for name in ("at", "target") if name in each} for each in answers]


def date_fields(line: FittedLine, is_ok: Bools) -> Columns:
    is_dated = line.is_dated & is_ok
    if not is_dated.any():
        return {}
    units = [UNIT_NAMES[unit] if dated else None for unit, dated in zip(line.x_unit.tolist(), is_dated, strict=True)]
    return {"x_unit": objects(units), "x_origin": np.where(is_dated, line.x_origin, np.nan)}
