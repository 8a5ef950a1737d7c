"""The saved model: a small JSON file with all that prediction needs."""

import json
import math
from typing import Any, NamedTuple

import numpy as np

from slr_cli import instants
from slr_cli.analysis.records import UNIT_NAMES
from slr_cli.analysis.run import Study
from slr_cli.core.line import FittedLine
from slr_cli.core.rows import pick
from slr_cli.errors import InputError
from slr_cli.reading.rows.groups import Label
from slr_cli.request import MICROSECONDS, ModelOptions

FORMAT, VERSION = "slr-model", 1
CHOICES: dict[str, tuple[Any, ...]] = {
    "log": (None, "x", "y", "xy"),
    "method": ("ols", "theil-sen"),
    "se_type": ("classic", "hc3", "hac", "ar1"),
    "has_intercept": (True, False),
    "x_unit": (None, *MICROSECONDS),
}
NEVER_NEGATIVE = {"pivot_se", "slope_se", "noise", "df"}
MAY_BE_NULL = {"pivot", *NEVER_NEGATIVE}
NUMBERS = [name for name in FittedLine._fields if name != "x_unit"]


class Model(NamedTuple):
    x: str
    y: str
    by: tuple[str, ...]
    written_in: tuple[str, ...]  # the currency or unit in the cells of x, and in those of y
    options: ModelOptions
    labels: list[Label]
    n: list[int]
    line: FittedLine

    @staticmethod
    def of(study: Study) -> "Model":
        kept = np.flatnonzero(study.results.is_ok)
        subjects = [study.data.subjects[group] for group in kept]
        x, y, *weight = subjects[0].file.selectors
        options = study.request.model._replace(weights=weight[0]) if weight else study.request.model
        counts = study.fitted.fit.n[kept].astype(int).tolist()
        return Model(
            x,
            y,
            study.request.by,
            tuple(style.written_in for style in subjects[0].file.styles[:2]),
            options,
            [each.label or () for each in subjects],
            counts,
            pick(study.fitted.line, kept),
        )


def to_json(model: Model) -> str:
    x_unit = UNIT_NAMES.get(model.line.x_unit[0])
    fits = []
    for group, (label, n) in enumerate(zip(model.labels, model.n, strict=True)):
        numbers = {name: float(getattr(model.line, name)[group]) for name in NUMBERS}
        fit = {"group": label, "n": n} | {
            name: value if math.isfinite(value) else None for name, value in numbers.items()
        }
        fits.append(fit | {"x_origin": instants.to_iso(numbers["x_origin"])} if x_unit else fit)
    head = {
        "format": FORMAT,
        "version": VERSION,
        "x": model.x,
        "y": model.y,
        "written_in": model.written_in,
        "by": model.by,
    }
    return json.dumps(head | model.options._asdict() | {"x_unit": x_unit, "fits": fits}, indent=2) + "\n"


def _checked(document: dict[str, Any], name: str, is_valid: bool) -> Any:
    if name not in document or not is_valid:
        raise ValueError(f"its '{name}' is absent or wrong")
    return document[name]


def _texts(document: dict[str, Any], name: str) -> tuple[str, ...]:
    value = document.get(name)
    return tuple(_checked(document, name, isinstance(value, list) and all(isinstance(each, str) for each in value)))


def _number(document: dict[str, Any], name: str) -> float:
    value: Any = document.get(name)
    is_number = type(value) in (int, float) and math.isfinite(value) and (value >= 0 or name not in NEVER_NEGATIVE)
    _checked(document, name, is_number or (value is None and name in MAY_BE_NULL))
    return math.nan if value is None else float(value)


def _model(document: dict[str, Any]) -> Model:
    chosen = {name: _checked(document, name, document.get(name) in choices) for name, choices in CHOICES.items()}
    x_unit = chosen.pop("x_unit")
    x, y = (_checked(document, name, isinstance(document.get(name), str)) for name in "xy")
    weights = _checked(document, "weights", isinstance(document.get("weights"), str | None))
    level = _checked(document, "level", 0 < _number(document, "level") < 1)
    by, fits = _texts(document, "by"), document.get("fits")
    fits = _checked(document, "fits", isinstance(fits, list) and {dict} == set(map(type, fits)))
    if x_unit:
        fits = [fit | {"x_origin": instants.from_iso(str(fit.get("x_origin")))} for fit in fits]
    labels = [_texts(fit, "group") for fit in fits]
    _checked(document, "fits", {len(by)} == set(map(len, labels)) and len(set(labels)) == len(labels))
    numbers = {name: np.array([_number(fit, name) for fit in fits]) for name in NUMBERS}
    line = FittedLine(x_unit=np.full(len(fits), MICROSECONDS.get(x_unit, 1.0)), **numbers)
    on_calendar = (line.true_x(line.x_min) >= instants.FIRST) & (line.true_x(line.x_max) <= instants.LAST)
    _checked(document, "fits", bool(((line.x_min < line.x_max) & (on_calendar | ~line.is_dated)).all()))
    options = ModelOptions(weights=weights, level=level, **chosen)
    written_in = tuple(_checked(document, "written_in", len(_texts(document, "written_in")) == 2))
    return Model(x, y, by, written_in, options, labels, [int(_number(fit, "n")) for fit in fits], line)


def load(path: str) -> Model:
    again = "make one with slr fit --save"
    try:
        with open(path, "rb") as file:
            # A data file given in the model's place may be huge.
            opening = file.read(4096)
            document = json.loads(opening + file.read()) if b"{" in opening[:64] else None
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise InputError(f"{path}: this is not an slr model; {again}")
        version = _checked(document, "version", type(document.get("version")) is int and document["version"] > 0)
        if version > VERSION:
            raise InputError(
                f"{path}: this model has format version {version}, from a newer slr; upgrade slr to read it"
            )
        return _model(document)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from error
    except (ValueError, OverflowError, RecursionError) as error:
        cause = "it is cut off, or not JSON" if isinstance(error, json.JSONDecodeError | UnicodeError) else error
        raise InputError(f"{path}: this model is damaged ({cause}); {again}") from error
