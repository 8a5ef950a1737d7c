"""The saved model: a small JSON file with all that prediction needs."""

import json
import math
import re
from typing import Any, NamedTuple

import numpy as np

from slr_cli import instants
from slr_cli.analysis.fitting import Analysis
from slr_cli.analysis.questions import FittedLines
from slr_cli.core.axes import DATES, ELAPSED, NUMBERS, Axis, FitAxes, OffsetValues
from slr_cli.core.estimators import ESTIMATORS
from slr_cli.core.estimators.standard_errors import STANDARD_ERRORS
from slr_cli.core.line import FittedLine
from slr_cli.core.model import LOGS, ModelOptions
from slr_cli.core.rows import pick
from slr_cli.core.seasons import SEASONS
from slr_cli.data.variable import Variable
from slr_cli.errors import InputError
from slr_cli.paths import from_home
from slr_cli.reading.rows.groups import Label
from slr_cli.reading.table.names import loose
from slr_cli.reading.values.dates import ISO, DateStyle
from slr_cli.reading.values.numbers import NumberStyle
from slr_cli.reading.values.parse import Style
from slr_cli.reading.values.times import TimeStyle

FORMAT, VERSION = "slr-model", 2
VERSION_1_UNITS = (None, "second", "minute", "hour", "day", "week", "year")
VERSION_1_METHODS = ("ols", "theil-sen")
CHOICES: dict[str, tuple[Any, ...]] = {
    "log": (None, *LOGS),
    "method": tuple(ESTIMATORS),
    "se_type": tuple(STANDARD_ERRORS),
    "has_intercept": (True, False),
    "season": (None, *SEASONS),
}
NEVER_NEGATIVE = {"pivot_se", "slope_se", "noise", "df"}
MAY_BE_NULL = {"pivot", *NEVER_NEGATIVE}
OWN_INTERVALS = ("slope_low", "slope_high", "intercept_low", "intercept_high")  # these hold at the model's level only
OPTIONAL = (*OWN_INTERVALS, "slope_p", "next_day_before")
BY_SEASON = ("season_offsets", "season_pivots", "season_pivot_ses")
FROM_THE_AXIS = {"x_unit", "x_zero"}
LINE_KEYS = [name for name in FittedLine._fields if name not in (*FROM_THE_AXIS, *BY_SEASON)]


KEYS = {"format", "version", "x", "y", "written_in", "by", *ModelOptions._fields, "x_unit", "fits"}
# What version 2 adds. A key is written only if it has another value than this.
VERSION_2_DEFAULTS = {
    "x_is_elapsed": False,
    "x_clock": None,
    "has_mixed_units": [False, False],
    "inputs": None,
    "season": None,
    "x_error": None,
    "y_error": None,
    "has_local_seasons": False,
    "has_local_calendar": False,
}
KEYS |= VERSION_2_DEFAULTS.keys()


class SavedColumn(NamedTuple):
    selector: str
    written_in: str  # the currency or unit in its cells
    is_mixed: bool  # they had other units of its family too
    clock: str | None = None  # the selector of the times of day that go with its dates

    @staticmethod
    def of(variable: Variable) -> "SavedColumn":
        is_mixed = isinstance(variable.style, NumberStyle) and variable.style.is_mixed
        return SavedColumn(variable.selector, variable.style.written_in, is_mixed, variable.clock)

    def style(self, axis: Axis) -> Style:
        if axis.holds_instants:
            return DateStyle(ISO)
        return TimeStyle(axis.unit_name) if axis.unit_name else NumberStyle.as_saved(self.written_in, self.is_mixed)


class SavedModel(NamedTuple):
    x: SavedColumn
    y: SavedColumn
    x_axis: Axis
    by: tuple[str, ...]
    options: ModelOptions
    labels: list[Label]
    counts: list[int]
    line: FittedLine
    inputs: dict[str, SavedColumn] | None  # the columns of numbers by loose name, if anything is computed from them
    has_local_seasons: bool
    has_local_calendar: bool  # for what is computed from dates

    @staticmethod
    def of(analysis: Analysis) -> "SavedModel":
        """The fits that did not fail. They must all be of one table."""
        kept = np.flatnonzero(analysis.is_ok)
        groups = [analysis.data.groups[fit] for fit in kept]
        file, pair, model = groups[0].file, groups[0].pair, analysis.options.model
        numeric = [column for column in file.columns if isinstance(column.style, NumberStyle)]
        return SavedModel(
            x=SavedColumn.of(pair.x),
            y=SavedColumn.of(pair.y),
            x_axis=pair.x.axis,
            by=tuple(analysis.options.by),
            options=model._replace(**file.other_selectors),  # type: ignore[arg-type]
            inputs={loose(each.name): SavedColumn.of(Variable.of(each, NUMBERS)) for each in numeric}
            if file.is_computed
            else None,
            has_local_seasons=analysis.lines.last_zones is not None,
            has_local_calendar=file.is_computed and any(isinstance(each.style, DateStyle) for each in file.columns),
            labels=[group.label or () for group in groups],
            counts=analysis.fit.n[kept].astype(int).tolist(),
            line=pick(analysis.estimate.line, kept),
        )

    def at_level(self, level: float | None) -> "SavedModel":
        if level is None or level == self.options.level:
            return self
        unknown = dict.fromkeys(OWN_INTERVALS, np.full(len(self.labels), np.nan))
        return self._replace(options=self.options._replace(level=level), line=self.line._replace(**unknown))

    @property
    def lines(self) -> FittedLines:
        count, x_style, y_style = len(self.labels), self.x.style(self.x_axis), self.y.style(self.options.y_axis)
        axes, zones = FitAxes([self.x_axis] * count), np.zeros(count) if self.has_local_seasons else None
        return FittedLines(self.line, axes, self.options, [x_style] * count, [y_style] * count, zones)

    def _version_2_entries(self) -> dict[str, Any]:
        inputs = {name: [each.written_in, each.is_mixed] for name, each in (self.inputs or {}).items()}
        entries = {
            "x_is_elapsed": self.x_axis.is_time and not self.x_axis.holds_instants,
            "x_clock": self.x.clock,
            "has_mixed_units": [self.x.is_mixed, self.y.is_mixed],
            "inputs": None if self.inputs is None else inputs,
            "has_local_seasons": self.has_local_seasons,
            "has_local_calendar": self.has_local_calendar,
            **self.options._asdict(),
        }
        return {key: entries[key] for key, default in VERSION_2_DEFAULTS.items() if entries[key] != default}

    def _version(self) -> int:
        """The oldest that holds this model."""
        selectors = self.x.selector, self.y.selector, *self.by, self.options.weights or ""
        is_new = (
            self._version_2_entries()
            or self.x_axis.unit_name not in VERSION_1_UNITS
            or self.options.method not in VERSION_1_METHODS
        )
        return 2 if is_new or any(re.match(r"\$[1-9][0-9]*$|`", selector) for selector in selectors) else 1

    def _fit_to_json(self, fit: int) -> dict[str, Any]:
        entry: dict[str, Any] = {"group": self.labels[fit], "n": self.counts[fit]}
        for name in LINE_KEYS:
            value = float(getattr(self.line, name)[fit])
            if math.isfinite(value) or name not in OPTIONAL:
                entry[name] = value if math.isfinite(value) else None
        for name in BY_SEASON if self.options.season else ():
            entry[name] = [value if math.isfinite(value) else None for value in getattr(self.line, name)[fit].tolist()]
        if self.x_axis.holds_instants:
            entry["x_origin"] = instants.to_iso(self.x_axis.inverse(self.line.x_origin[[fit]])[0])
        return entry

    def to_json(self) -> bytes:
        document = {
            "format": FORMAT,
            "version": self._version(),
            "x": self.x.selector,
            "y": self.y.selector,
            "written_in": [self.x.written_in, self.y.written_in],
            "by": self.by,
            **{name: value for name, value in self.options._asdict().items() if name not in VERSION_2_DEFAULTS},
            "x_unit": self.x_axis.unit_name,
            **self._version_2_entries(),
            "fits": [self._fit_to_json(fit) for fit in range(len(self.labels))],
        }
        return (json.dumps(document, indent=2) + "\n").encode()


def _checked(document: dict[str, Any], name: str, is_valid: bool) -> Any:
    if name not in document or not is_valid:
        raise ValueError(f"its '{name}' is absent or wrong")
    return document[name]


def _texts(document: dict[str, Any], name: str) -> tuple[str, ...]:
    value = document.get(name)
    return tuple(_checked(document, name, isinstance(value, list) and all(isinstance(each, str) for each in value)))


def _switch(document: dict[str, Any], name: str) -> bool:
    return bool(_checked(document, name, document[name] in (True, False)))


def _number(document: dict[str, Any], name: str) -> float:
    if name in OPTIONAL and name not in document:
        return math.nan
    value: Any = document.get(name)
    is_number = type(value) in (int, float) and math.isfinite(value) and (value >= 0 or name not in NEVER_NEGATIVE)
    _checked(document, name, is_number or (value is None and name in MAY_BE_NULL))
    return math.nan if value is None else float(value)


def _options(document: dict[str, Any]) -> ModelOptions:
    chosen = {name: _checked(document, name, document.get(name) in choices) for name, choices in CHOICES.items()}
    chosen |= {
        name: _checked(document, name, isinstance(document.get(name), str | None))
        for name in ("weights", "x_error", "y_error")
    }
    level = _checked(document, "level", 0 < _number(document, "level") < 1)
    return ModelOptions(level=level, **chosen)


def _by_season(fit: dict[str, Any], name: str, count: int) -> list[float]:
    values: Any = fit.get(name, [])
    if not (isinstance(values, list) and len(values) == count and {*map(type, values)} <= {int, float, type(None)}):
        raise ValueError(f"its '{name}' is absent or wrong")
    return [math.nan if value is None else value for value in values]


def _inputs(document: dict[str, Any]) -> dict[str, SavedColumn] | None:
    if (inputs := document["inputs"]) is None:
        return None
    is_valid = isinstance(inputs, dict) and all(
        isinstance(each, list) and [*map(type, each)] == [str, bool] for each in inputs.values()
    )
    return {name: SavedColumn(name, *each) for name, each in _checked(document, "inputs", is_valid).items()}


def _line(fits: list[dict[str, Any]], axis: Axis, season: str | None) -> FittedLine:
    if axis.holds_instants:
        dates = np.array([instants.from_iso(str(fit.get("x_origin"))) for fit in fits])
        origins = axis.forward(OffsetValues(0.0, dates)).rounded.tolist()
        fits = [fit | {"x_origin": origin} for fit, origin in zip(fits, origins, strict=True)]
    numbers = {name: np.array([_number(fit, name) for fit in fits]) for name in LINE_KEYS}
    count = len(SEASONS[season].names) if season else 0
    numbers |= {name: np.array([_by_season(fit, name, count) for fit in fits], float) for name in BY_SEASON}
    zeros = numbers["x_origin"] if axis.holds_instants else np.zeros(len(fits))
    line = FittedLine(x_unit=np.full(len(fits), axis.unit), x_zero=zeros, **numbers)
    ends = line.coordinate_of(np.array([line.x_min, line.x_max]))
    if not (line.x_min < line.x_max).all() or (axis.holds_instants and not instants.is_on_calendar(ends).all()):
        raise ValueError("its 'fits' is absent or wrong")
    return line


def _model(document: dict[str, Any]) -> SavedModel:
    document = VERSION_2_DEFAULTS | document
    options = _options(document)
    x_unit = _checked(document, "x_unit", document.get("x_unit") in (None, *DATES))
    is_elapsed = _switch(document, "x_is_elapsed")
    clock = _checked(document, "x_clock", isinstance(document["x_clock"], str | None))
    pairs = [[x, y] for x in (True, False) for y in (True, False)]
    x_is_mixed, y_is_mixed = _checked(document, "has_mixed_units", document["has_mixed_units"] in pairs)
    x_axis = (ELAPSED if is_elapsed else DATES)[x_unit] if x_unit else options.x_axis
    x, y = (_checked(document, name, isinstance(document.get(name), str)) for name in "xy")
    x_written_in, y_written_in = _checked(document, "written_in", len(_texts(document, "written_in")) == 2)
    by, fits = _texts(document, "by"), document.get("fits")
    fits = _checked(document, "fits", isinstance(fits, list) and {dict} == set(map(type, fits)))
    labels = [_texts(fit, "group") for fit in fits]
    _checked(document, "fits", {len(by)} == set(map(len, labels)) and len(set(labels)) == len(labels))
    return SavedModel(
        x=SavedColumn(x, x_written_in, x_is_mixed, clock),
        y=SavedColumn(y, y_written_in, y_is_mixed),
        x_axis=x_axis,
        by=by,
        options=options,
        labels=labels,
        counts=[int(_number(fit, "n")) for fit in fits],
        line=_line(fits, x_axis, options.season),
        inputs=_inputs(document),
        has_local_seasons=_switch(document, "has_local_seasons"),
        has_local_calendar=_switch(document, "has_local_calendar"),
    )


def load_model(path: str) -> SavedModel:
    again = "make one with slr fit --save"
    try:
        with open(from_home(path), "rb") as file:
            # A data file given in the model's place may be huge.
            opening = file.read(4096)
            document = json.loads(opening + file.read()) if b"{" in opening[:64] else None
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise InputError(f"{path}: this is not an slr model; {again}")
        version = _checked(document, "version", type(document.get("version")) is int and document["version"] > 0)
        # From version 2 on, a new key may change the answers, so none is ignored.
        if version > VERSION or (version > 1 and document.keys() - KEYS):
            raise InputError(
                f"{path}: this model is from a newer slr (format version {version}); upgrade slr to read it"
            )
        return _model(document)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from error
    except (ValueError, OverflowError, RecursionError) as error:
        cause = "it is cut off, or not JSON" if isinstance(error, json.JSONDecodeError | UnicodeError) else error
        raise InputError(f"{path}: this model is damaged ({cause}); {again}") from error
