"""Lays the fits out as results: a column for each field, blank where a fit failed."""

from collections.abc import Sequence

import numpy as np

from slr_cli import fields
from slr_cli.analysis.questions import FittedLines
from slr_cli.arrays import Columns, finite, objects
from slr_cli.core.estimators.base import Estimator
from slr_cli.fields import TEXT, Fields
from slr_cli.reading.rows.groups import Label
from slr_cli.result import Answers, FitWarning, Results


class RecordTable:
    """The fields stand in the order in which they are added."""

    def __init__(self, errors: list[str | None]) -> None:
        self.errors = errors
        self.is_ok = np.array([error is None for error in errors])
        self.fields: Fields = {}
        self.columns: Columns = {}
        self.by: tuple[str, ...] = ()

    def _add_whole(self, declared: Fields, columns: Columns) -> None:
        if mismatch := declared.keys() ^ columns.keys():
            raise KeyError(f"fields that are only declared, or only computed: {sorted(mismatch)}")
        self.fields |= declared
        self.columns |= {name: columns[name] for name in declared}

    def add(self, declared: Fields, computed: Columns | None) -> None:
        """Exactly the declared fields must have been computed; None is for when no fit could be made."""
        computed = dict.fromkeys(declared, np.full(len(self.errors), np.nan)) if computed is None else computed
        blanked = {
            name: np.where(self.is_ok, column, None)  # type: ignore[call-overload]
            if declared.get(name) is TEXT
            else np.where(self.is_ok, finite(column), np.nan)
            for name, column in computed.items()
        }
        self._add_whole(declared, blanked)

    def add_outcome(self, sources: list[str], by: tuple[str, ...], labels: Sequence[Label | None]) -> None:
        self.by = by
        columns = {
            "source": objects(sources),
            "status": objects(["error" if error else "ok" for error in self.errors]),
            "message": objects(self.errors),
        }
        for at, column in enumerate(by):
            columns[fields.group_field(column)] = objects([label and label[at] for label in labels])
        self._add_whole(fields.outcome(by), columns)

    def add_settings(self, x_names: Sequence[str | None], y_names: Sequence[str | None], estimator: Estimator) -> None:
        model, count = estimator.model, len(self.errors)
        texts = {"method": estimator.name, "se_type": estimator.se_type, "log": model.log, "weights": model.weights}
        columns = {
            "x": objects(x_names),
            "y": objects(y_names),
            **{name: objects([text] * count) for name, text in texts.items()},
            "has_intercept": np.full(count, float(model.has_intercept)),
            "level": np.full(count, model.level),
        }
        self._add_whole(fields.SETTINGS, columns)

    def add_time(self, lines: FittedLines) -> None:
        """The unit and origin of x, if it is time in any fit."""
        x_axes, zeros = lines.x_axes, lines.line.x_zero
        if (x_axes.per_fit(lambda axis: axis.is_time) & self.is_ok).any():
            units = x_axes.per_fit(lambda axis: np.array(axis.unit_name, object))
            origins = x_axes.per_fit(lambda axis: axis.inverse(zeros) if axis.holds_instants else np.nan)
            self.add(fields.TIME, {"x_unit": units, "x_origin": origins})

    def results(
        self,
        lines: FittedLines,
        estimator: Estimator,
        predictions: Answers,
        solutions: Answers,
        warnings: list[list[FitWarning]],
        titles: list[str],
    ) -> Results:
        return Results(
            fields=self.fields,
            columns=self.columns,
            predictions=predictions.blanked(self.is_ok),
            solutions=solutions.blanked(self.is_ok),
            warnings=warnings,
            estimator=estimator,
            x_axes=lines.x_axes,
            x_zeros=lines.line.x_zero,
            by=self.by,
            titles=titles,
            has_metrics=False,
        )
