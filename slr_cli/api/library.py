"""`slr_cli.fit` and `slr_cli.load`, and what they return."""

import inspect
import os
from collections.abc import Callable
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any, ParamSpec

import numpy as np

from slr_cli import fields, instants
from slr_cli.analysis.prediction import RowPrediction
from slr_cli.analysis.questions import FittedLines, Questions
from slr_cli.analysis.saved import SavedModel, load_model
from slr_cli.api.fit_run import FitRun, run_fit
from slr_cli.arrays import Columns, ignoring_float_errors, objects
from slr_cli.errors import InputError, UnmetRequirement, UsageError
from slr_cli.fields import TEXT
from slr_cli.options.fit_options import FitOptions, Path
from slr_cli.options.predict_options import PredictOptions
from slr_cli.options.question_options import Values
from slr_cli.options.read_options import ReadOptions
from slr_cli.output.export.files import Outputs
from slr_cli.output.export.machine import machine_output, plain_records
from slr_cli.paths import STDOUT, from_home
from slr_cli.progress import Progress
from slr_cli.reading.formats.source import DataFrameSource, is_data_frame
from slr_cli.result import FitWarning
from slr_cli.wording import harmless

if TYPE_CHECKING:
    from pandas import DataFrame

Parameters = ParamSpec("Parameters")


class Model:
    """One or more fitted lines, which answer questions."""

    def __init__(self, lines: FittedLines, keys: Columns, saved: SavedModel | None, reading: ReadOptions) -> None:
        self._lines, self._saved = lines, saved
        self._keys = keys  # the columns that tell the lines apart
        self._reading: dict[str, Any] = {"decimal": reading.decimal, "date_format": reading.date_format}

    def _errors(self) -> list[str | None]:
        return [None] * len(self._lines.line.slope)

    def _saved_model(self) -> SavedModel:
        if self._saved is None:
            raise InputError("no line was fitted, so there is no model")
        return self._saved

    @ignoring_float_errors
    def _ask(self, options: PredictOptions, inverse: bool) -> "DataFrame":
        from slr_cli.output.export.frames import data_frame

        errors = self._errors()
        has_line = np.array([error is None for error in errors])
        predictions, solutions = self._lines.answer(Questions.read(options, self._lines.model), errors)
        if error := next(filter(None, compress(errors, has_line)), None):
            raise InputError(error)
        answers = (solutions if inverse else predictions).blanked(has_line)
        fits = np.repeat(np.arange(len(errors)), answers.question_count)
        columns = {name: column[fits] for name, column in self._keys.items()}
        columns |= {name: column.T.ravel() for name, column in answers.columns.items()}
        holds_instants = self._lines.x_axes.per_fit(lambda axis: axis.holds_instants)[fits]
        return data_frame(dict.fromkeys(self._keys, TEXT) | answers.fields, columns, holds_instants)

    def _with_answers(self, frame: Any, replicates: int | None, inverse: bool) -> "DataFrame":
        from slr_cli.output.export.frames import data_frame

        model = self._saved_model()
        is_time = model.x_axis.is_time and not inverse
        reading = self._reading if is_time else self._reading | {"date_format": None}
        prediction = RowPrediction(model, PredictOptions(inverse=inverse, replicates=replicates, **reading))
        with prediction.rows(DataFrameSource(frame), Progress()) as table:
            blocks = [block.appended for block in table.blocks]
        columns = {name: np.concatenate([[], *(block[name] for block in blocks)]) for name in table.appended}
        answers = data_frame(table.appended, columns, np.full(len(frame), table.holds_instants))
        result: DataFrame = frame.assign(
            **{new: answers[name].array for name, new in zip(table.appended, table.appended_names, strict=True)}
        )
        return result

    def predict(self, at: "Values | DataFrame", *, replicates: int | None = None) -> "DataFrame":
        """y at these values of x, with the fields of --at. A DataFrame comes back with the answers appended."""
        if is_data_frame(at):
            return self._with_answers(at, replicates, inverse=False)
        return self._ask(PredictOptions(at=at, replicates=replicates, **self._reading), inverse=False)  # type: ignore[arg-type]

    def solve(self, targets: "Values | DataFrame", *, replicates: int | None = None) -> "DataFrame":
        """x for these values of y, with the fields of --solve. A DataFrame comes back with the answers appended."""
        if is_data_frame(targets):
            return self._with_answers(targets, replicates, inverse=True)
        return self._ask(PredictOptions(solve=targets, replicates=replicates, **self._reading), inverse=True)  # type: ignore[arg-type]

    def _inputs(self) -> list[str]:
        return []

    def save(self, path: Path) -> None:
        """Writes the model, for `slr_cli.load` and `slr predict`."""
        content, target = self._saved_model().to_json(), from_home(os.fsdecode(path))
        if target == STDOUT:
            raise UsageError("--save needs a file's name, not -")
        with Outputs([target], self._inputs()) as outputs:
            with outputs.open(target) as file:
                file.write(content)
            outputs.commit()


class Fit(Model):
    """The results of `slr_cli.fit`. With one fit, each field is an attribute."""

    def __init__(self, run: FitRun) -> None:
        options, results = run.options, run.results
        keys = ["source"] if options.has_several_tables else []
        keys += [results.varying] if results.varying else []
        keys += map(fields.group_field, results.by)
        saved = SavedModel.of(run.analysis) if results.is_ok.any() else None
        super().__init__(run.analysis.lines, {name: results.columns[name] for name in keys}, saved, options)
        self._options, self._results = options, results
        self._input_paths = [os.path.abspath(path) for path in options.input_paths]  # the folder may change
        self._get, self._picture = run.fields_to_get, run.screen_picture

    def _errors(self) -> list[str | None]:
        return list(self._results.columns["message"])

    def _inputs(self) -> list[str]:
        return self._input_paths

    def _saved_model(self) -> SavedModel:
        if self._options.has_several_tables:
            raise UsageError("these fits are of several files, and a model comes from one table; add pool=True")
        if self._results.varying:
            raise UsageError(
                "these fits are of several columns, and a model is of one x and one y; choose the column first"
            )
        return super()._saved_model()

    @cached_property
    def _record(self) -> dict[str, Any]:
        [record] = plain_records(self._results, slice(1), instants.to_datetime)
        return dict.fromkeys(fields.TIME) | record

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._record:
            raise AttributeError(f"this fit has no field '{name}'", name=name, obj=self)
        if self._results.fit_count > 1:
            raise AttributeError(f"each of the {self._results.fit_count} fits has its own {name}; use to_frame()")
        return self._record[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *(self._record if self._results.fit_count == 1 else ())]

    @property
    def warnings(self) -> list[FitWarning]:
        """Each has a `code`, a `message` and a `line`. With several fits, these are the warnings of them all."""
        return [warning for of_fit in self._results.warnings for warning in of_fit]

    def to_frame(self) -> "DataFrame":
        """A row for each fit and question, as --format csv gives."""
        from slr_cli.output.export.frames import data_frame

        flat = self._results.flattened()
        return data_frame(flat.fields, flat.columns, flat.holds_instants)

    def __str__(self) -> str:
        """What the command would print."""
        if self._options.wants_screen:
            from slr_cli.output.screen.results_screen import screen_lines

            lines = [line.text for line in screen_lines(self._results, self._picture)]
            return "\n".join([*lines, *(f"error: {harmless(line)}" for line in self._results.failures())])
        return b"".join(machine_output(self._results, self._options.format, self._get)).decode().removesuffix("\n")

    __repr__ = __str__


def _fit(options: FitOptions) -> Fit:
    if options.residuals == STDOUT:
        raise UsageError("the library prints nothing, so residuals needs a file's name, not -")
    with run_fit(options, Progress()) as run:
        if run.results.fit_count == 1 and (failures := run.results.failures()):
            raise InputError(failures[0])
        if run.unmet:
            raise UnmetRequirement("\n".join(run.unmet))
        return Fit(run)


def _taking(options_type: Callable[Parameters, FitOptions]) -> Callable[Parameters, Fit]:
    """Gives `fit` the parameters of the options, for type checkers and `help` alike."""

    def fit(*data: Parameters.args, **keywords: Parameters.kwargs) -> Fit:
        """Fits a line to a file or a pandas DataFrame, or to each of a list of them.

        The keywords are the flags of `slr fit`, with underscores. What the command refuses raises `SlrError`.
        """
        FitOptions.check_keywords(keywords.keys() - {"data"})
        return _fit(options_type(*data, **keywords))

    fit.__qualname__ = "fit"
    fit.__signature__ = inspect.signature(options_type).replace(return_annotation=Fit)  # type: ignore[attr-defined]
    return fit


fit = _taking(FitOptions)


def load(path: Path, *, level: float | None = None) -> Model:
    """Opens a saved model. Its intervals are at its own level, unless another is given."""
    options = PredictOptions(level=level)
    saved = load_model(os.fsdecode(path)).at_level(options.level)
    labels = zip(saved.by, zip(*saved.labels, strict=True), strict=True)
    return Model(saved.lines, {fields.group_field(column): objects(each) for column, each in labels}, saved, options)
