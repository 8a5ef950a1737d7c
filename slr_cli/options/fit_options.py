"""The options of `slr fit` and `slr_cli.fit`, and which of them go together."""

import math
import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from itertools import compress, product
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from slr_cli.conditions import Condition, condition_in
from slr_cli.core.estimators import ESTIMATORS, estimator_of
from slr_cli.core.estimators.standard_errors import SE_CHOICES
from slr_cli.core.estimators.york import York
from slr_cli.core.model import KNOWN, LOGS, ModelOptions, as_constant
from slr_cli.core.seasons import SEASONS
from slr_cli.errors import UsageError
from slr_cli.instants import MICROSECONDS
from slr_cli.options.declaration import choice, fraction, option, output_file, switch, whole_number
from slr_cli.options.question_options import ROW_EXTENSIONS, QuestionOptions
from slr_cli.options.read_options import NO_DATES
from slr_cli.paths import STDIN, STDOUT, expanded, extension

if TYPE_CHECKING:
    from pandas import DataFrame

Path: TypeAlias = "str | os.PathLike[str]"
Input: TypeAlias = "Path | DataFrame"


class Conflict(NamedTuple):
    """None of the first may be given with any of the second."""

    firsts: list[str]
    seconds: list[str]
    reason: str


MOST_STEPS_AHEAD = 10_000
SEVERAL_X, SEVERAL_Y = "several columns for --x", "several columns for --y"
MACHINE_OUTPUT = ["--format json", "--format csv", "--get"]
CONFLICTS = [
    Conflict(["--get"], ["--format"], "since each sets the output's form"),
    Conflict(["--plot -", "--residuals -", "--explain"], MACHINE_OUTPUT, "since both write to standard output"),
    Conflict(["--residuals -"], ["--plot -", "--explain", "--format table"], "since both write to standard output"),
    Conflict(
        ["--residuals - alone"],
        ["--at", "--ahead", "--solve", "--cv", "--scale", "--diagnose", "--se", "--level", "--per", "--replicates"],
        "whose results would appear nowhere",
    ),
    Conflict(["--explain"], ["--by", "several files", SEVERAL_X, SEVERAL_Y], "since it follows one fit"),
    Conflict(["--save"], ["several files"], "since a model comes from one table; add --pool"),
    Conflict([SEVERAL_X], [SEVERAL_Y], "since each fit is named by the one that changes; run one --y at a time"),
    Conflict(
        ["--save", "--residuals"], [SEVERAL_X, SEVERAL_Y], "since it is of one x and one y; choose the column first"
    ),
    Conflict(["--plot", "--report", "--at"], [SEVERAL_X], "since they do not share an axis; choose the column first"),
    Conflict(["--season"], ["--cv", "--scale", "--diagnose", "--explain"], "which is about a plain line"),
    Conflict(["--y-error"], ["--weights", "--se"], "since known errors set both the weights and the standard errors"),
    Conflict(
        ["--y-error"], ["--log y", "--log xy"], "since the errors are not of ln(y); try --y 'ln(y)' --y-error 'sd/y'"
    ),
    Conflict(["--x-error"], ["--log x"], "since the errors are not of ln(x); try --x 'ln(x)' --x-error 'sd/x'"),
    Conflict(["--y-error"], ["--explain"], "which works out the errors from the scatter"),
    Conflict(
        ["--calibration"], ["--log", "--per", "--season"], "since its limits need plain concentrations and readings"
    ),
    Conflict(["--scale"], ["--no-intercept"], "since scaling moves the origin"),
    Conflict(
        ["--per", "--date-format", "--season"],
        ["--no-intercept", "--log x", "--log xy", "--weights 1/x", "--weights 1/x2"],
        "since x is then time, whose origin is arbitrary",
    ),
]


def _weights(flag: str, value: Any) -> str:
    return "1/x2" if value in ("1/x^2", "1/x²") else str(value)


def _error(flag: str, value: Any) -> str:
    if (constant := as_constant(str(value))) is not None and not 0 < constant < math.inf:
        raise UsageError(
            f"{flag} {value} is no standard deviation, which must be above 0; a column's position is written '$3'"
        )
    return str(value)


def _condition(flag: str, value: Any) -> str:
    if not condition_in(str(value)):
        raise UsageError(f"{flag} takes COLUMN OP VALUE in quotes, as in 'year>=2020' or region==West, not '{value}'")
    return str(value)


@dataclass(eq=False, repr=False)
class FitOptions(QuestionOptions):
    data: "Input | Sequence[Input]"
    _: KW_ONLY
    x: Sequence[str] = option(
        "Columns",
        "COL",
        "The predictor: a name, a position, arithmetic such as 1/T, or a pattern such as '*' to try each column.",
        completes="column",
        is_repeatable=True,
        short="-x",
    )
    y: Sequence[str] = option(
        "Columns",
        "COL",
        "The response, likewise. A table with just two numeric columns needs neither flag.",
        completes="column",
        is_repeatable=True,
        short="-y",
    )
    where: Sequence[str] = option(
        "Columns", "'COL OP VALUE'", "Keep only such rows: region==West, 'year>=2020'.", _condition, is_repeatable=True
    )
    by: Sequence[str] = option(
        "Columns",
        "COL",
        "Fit and compare a line for each group, or each side of a condition.",
        completes="column",
        is_repeatable=True,
    )
    pool: bool = switch("Columns", "Fit one line through all the files.")

    no_intercept: bool = switch("Model", "Force the line through the origin.")
    weights: str | None = option(
        "Model", "COL|1/x|1/x2", "Weigh rows by a column (1/variance), 1/x or 1/x2.", _weights, completes="column"
    )
    y_error: str | float | None = option(
        "Model",
        "SD",
        "Known standard deviations of y: a column, arithmetic or a number. Adds χ².",
        _error,
        completes="column",
    )
    x_error: str | float | None = option("Model", "SD", "Those of x too, for York's line.", _error, completes="column")
    log: str | None = choice("Model", LOGS, "Fit natural logarithms; questions stay in the data's units.")
    method: str | None = choice(
        "Model", ESTIMATORS, "; ".join(f"{name}: {each.help}" for name, each in ESTIMATORS.items()) + ".", "NAME"
    )
    se: str | None = choice("Model", SE_CHOICES, "Standard errors: hc3 for uneven scatter; hac or ar1 for time series.")
    level: float | None = fraction("Model", "Confidence level of the intervals. Default: 0.95.")
    per: str | None = choice(
        "Model", MICROSECONDS, f"With time as x, the slope's unit: {', '.join(MICROSECONDS)}. Default: day.", "UNIT"
    )
    season: str | None = choice("Model", SEASONS, f"Give each {', '.join(SEASONS)} a level of its own.", "CYCLE")
    scale: str | None = choice("Model", ("minmax",), "Also give the line with x and y scaled to 0-1.")

    train_size: float | None = fraction("Evaluation", "Fit this share of the rows, and test on the rest.")
    cv: int | None = whole_number("Evaluation", "K", "Add K-fold cross-validation.", least=2)
    seed: int | None = whole_number("Evaluation", "N", "Seed of the shuffle for those two. Default: 0.", least=0)
    diagnose: bool = switch("Evaluation", "Add the ANOVA table, tests and influential rows.")
    calibration: bool = switch("Evaluation", "Add detection limits and each standard's deviation.")
    explain: bool = switch("Evaluation", "Show the working, step by step.")
    require: Sequence[str] = option(
        "Evaluation", "'FIELD OP VALUE'", "Exit with 3 unless this holds: 'r_squared>0.9'.", is_repeatable=True
    )

    ahead: int | None = whole_number(
        "Questions", "N", "Predict the next N steps after the last x.", 1, MOST_STEPS_AHEAD
    )
    get: str | None = option("Output", "FIELD[,FIELD]", "Print only these values, tab-separated: slope,slope_p.")
    plot: "Path | None" = output_file(
        "FILE|-", "Draw a .png, .svg or .pdf chart; - draws in the terminal.", ("png", "svg", "pdf")
    )
    residuals: "Path | None" = output_file(
        "FILE|-", "Write the rows with their residuals, as .csv or .xlsx.", ROW_EXTENSIONS
    )
    report: "Path | None" = output_file("FILE", "Write an .html page or an .xlsx workbook.", ("html", "htm", "xlsx"))
    title: str | None = option("Output", "TEXT", "A title for the chart and the report.")
    save: "Path | None" = output_file("FILE", "Save the model for slr predict.")

    @cached_property
    def inputs(self) -> "list[str | DataFrame]":
        """The paths, with any wildcards expanded, and the DataFrames."""
        inputs: list[Any] = []
        for each in self.data if isinstance(self.data, list | tuple) else [self.data]:
            inputs += expanded(os.fsdecode(each)) if isinstance(each, str | os.PathLike) else [each]
        return inputs

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(filter(None, map(condition_in, self.where)))

    @property
    def input_paths(self) -> list[str]:
        return [each for each in self.inputs if isinstance(each, str)]

    @property
    def output_paths(self) -> dict[str, str]:
        """The files to write, by keyword."""
        paths = {"plot": self.plot, "residuals": self.residuals, "report": self.report, "save": self.save}
        return {keyword: os.fsdecode(path) for keyword, path in paths.items() if path not in (None, STDOUT)}

    @property
    def has_several_tables(self) -> bool:
        return len(self.inputs) > 1 and not self.pool

    @property
    def copies_rows(self) -> bool:
        """Whether the input is read a second time, so that a pipe must be kept."""
        return self.residuals is not None or extension(self.output_paths.get("report")) == "xlsx"

    @cached_property
    def model(self) -> ModelOptions:
        usual = ModelOptions(
            has_intercept=not self.no_intercept, weights=self.weights, log=self.log, season=self.season
        )
        method = self.method or (York.name if self.x_error else usual.method)
        se_type = KNOWN if self.y_error and ESTIMATORS[method].takes_errors_as_known else self.se
        given: dict[str, Any] = {
            "se_type": se_type,
            "level": self.level,
            "x_error": self.x_error,
            "y_error": self.y_error,
        }
        return usual._replace(method=method, **{name: value for name, value in given.items() if value is not None})

    def _given_in_words(self) -> set[str]:
        """The flags, also with their values, as the conflicts spell them."""
        given = self.given | {f"--{name} {getattr(self, name)}" for name in ("format", "plot", "residuals", "log")}
        given.add(f"--weights {self.weights}")
        if self.date_format == NO_DATES:
            given.remove("--date-format")
        if self.has_several_tables:
            given.add("several files")
        if self.residuals == STDOUT and not given & {"--report", "--require", "--save", "--plot"}:
            given.add("--residuals - alone")
        return given

    def check_column_counts(self, x_count: int, y_count: int) -> None:
        """How many columns a pattern stands for is known only once the header has been read."""
        if max(x_count, y_count) > 1:
            self._refuse_conflicts(*compress((SEVERAL_X, SEVERAL_Y), (x_count > 1, y_count > 1)))

    def _refuse_conflicts(self, *also_given: str) -> None:
        given = self._given_in_words().union(also_given)
        for conflict in CONFLICTS:
            for first, second in product(conflict.firsts, conflict.seconds):
                if {first, second} <= given:
                    raise UsageError(f"{first} cannot be used with {second}, {conflict.reason}")

    def check(self) -> None:
        if not self.inputs:
            raise UsageError("name a FILE, or pipe one in")
        if self.input_paths.count(STDIN) > 1:
            raise UsageError("standard input (-) can be read only once")
        chosen = ESTIMATORS[self.model.method]
        for owner in ESTIMATORS.values():
            if flag := min(self.given & owner.accepts - chosen.accepts, default=None):
                cause = f"--method {chosen.name}" if self.method else "--x-error"
                raise UsageError(f"{cause} cannot be used with {flag}, which belongs to {owner.title}")
        if misuse := estimator_of(self.model).misuse():
            raise UsageError(misuse)
        if self.per and not chosen.takes_time:
            raise UsageError(f"--per cannot be used with a {chosen.title} line, whose x is a measurement and not time")
        self._refuse_conflicts()
        self.check_column_counts(len(self.x), len(self.y))
        if self.title is not None and not (self.plot or self.report):
            raise UsageError("--title is for a chart or a report; add --plot or --report")
        if self.replicates and not (self.at or self.solve or self.ahead):
            raise UsageError("--replicates changes the intervals of --at and --solve; add one of them")
        if self.replicates and (reason := estimator_of(self.model).why_no_prediction_interval()):
            raise UsageError(f"--replicates would change nothing. {reason}")
        if self.seed is not None and not (self.train_size or self.cv):
            raise UsageError("--seed shuffles the rows for --train-size or --cv; add one of them")
        if len(set(self.by)) < len(self.by):
            raise UsageError("--by names the same column twice")
