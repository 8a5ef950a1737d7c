"""`slr fit`: its flags, and which of them go together."""

from typing import Any

import click

from slr_cli import fields
from slr_cli.cli import field_selection, options
from slr_cli.cli.completion import complete_column
from slr_cli.cli.options import PATH, Flags, GroupedCommand, choice, option
from slr_cli.errors import UsageError
from slr_cli.request import MICROSECONDS, NO_DATES, STDOUT, FitRequest, ModelOptions

EXAMPLES = """\b
Examples:
  slr fit houses.csv --x square_feet --y price --at 1800 --plot fit.png
  slr fit disk.csv --x date --y used_gb --solve 500
  slr fit runs/*.csv --x dose --y response --format csv > slopes.csv
  slr fit sales.xlsx --x ads --y sales --by region --require 'slope>0'

\b
Exit codes: 0 done, 1 an input could not be read or fitted, 2 wrong usage,
3 a --require does not hold.
"""


def _column(name: str, help: str, metavar: str = "COL", multiple: bool = False) -> click.Option:
    return option(name, metavar, help, multiple=multiple, shell_complete=complete_column)


GROUPS = {
    "Columns": [
        _column("--x", "The predictor, by name or position: numbers or dates."),
        _column("--y", "The response. A table with just two numeric columns needs neither flag."),
        _column("--by", "Fit a line for each group. Repeatable.", multiple=True),
        option("--pool", None, "Fit one line through all the files."),
    ],
    "Reading": options.reading_options(),
    "Model": [
        option("--no-intercept", None, "Force the line through the origin."),
        _column("--weights", "Weigh rows by a column (1/variance), 1/x or 1/x2.", "COL|1/x|1/x2"),
        choice("--log", ["x", "y", "xy"], "Fit natural logarithms; questions stay in the data's units."),
        choice(
            "--method",
            ["ols", "theil-sen"],
            "Least squares (default), or the median of all pair slopes, which resists outliers "
            "but holds every row in memory.",
        ),
        choice(
            "--se",
            ["classic", "hc3", "hac", "ar1"],
            "Standard errors: hc3 for uneven scatter; hac or ar1 for time series.",
        ),
        options.fraction("--level", "Confidence level of the intervals. Default: 0.95."),
        choice(
            "--per",
            list(MICROSECONDS),
            f"With dates as x, the slope's unit: {', '.join(MICROSECONDS)}. Default: day.",
            "UNIT",
        ),
        choice("--scale", ["minmax"], "Also give the line with x and y scaled to 0-1."),
    ],
    "Evaluation": [
        options.fraction("--train-size", "Fit this share of the rows, and test on the rest."),
        option("--cv", "K", "Add K-fold cross-validation.", type=click.IntRange(2)),
        option("--seed", "N", "Seed of the shuffle for those two. Default: 0.", type=click.IntRange(0, 2**32 - 1)),
        option("--diagnose", None, "Add the ANOVA table, tests and influential rows."),
        option("--explain", None, "Show the working, step by step."),
        option(
            "--require",
            "'FIELD OP VALUE'",
            "Exit with 3 unless this holds: 'r_squared>0.9'. Repeatable.",
            multiple=True,
        ),
    ],
    "Questions": options.question_options(),
    "Output": [
        options.format_option(),
        option("--get", "FIELD[,FIELD]", "Print only these values, tab-separated: slope,slope_p."),
        option("--plot", "FILE|-", "Draw a .png, .svg or .pdf chart; - draws in the terminal.", type=PATH),
        option("--residuals", "FILE|-", "Write the rows with their residuals, as .csv or .xlsx.", type=PATH),
        option("--report", "FILE", "Write an .html page or an .xlsx workbook.", type=PATH),
        option("--save", "FILE", "Save the model for slr predict.", type=PATH),
    ],
}


def _given(flags: Flags) -> set[str]:
    """The flags that were given, as CONFLICTS spells them."""
    given = {
        "--" + name.replace("_", "-") for name, value in flags.items() if value not in (None, ()) and value is not False
    }
    given |= {f"--{name} {flags[name]}" for name in ("method", "format", "plot", "residuals", "log", "weights")}
    return given | ({"several files"} if len(flags["files"]) > 1 and not flags["pool"] else set())


MACHINE_OUTPUT = ["--format json", "--format csv", "--get"]
CONFLICTS = [
    (
        ["--method theil-sen"],
        ["--weights", "--no-intercept", "--se", "--diagnose", "--explain"],
        "which belongs to least squares",
    ),
    (["--get"], ["--format"], "since each sets the output's form"),
    (["--plot -", "--residuals -", "--explain"], MACHINE_OUTPUT, "since both write to standard output"),
    (["--residuals -"], ["--plot -", "--explain", "--format table"], "since both write to standard output"),
    (
        ["--residuals - alone"],
        ["--at", "--solve", "--cv", "--scale", "--diagnose", "--se", "--level", "--per"],
        "whose results would appear nowhere",
    ),
    (["--explain"], ["--by", "several files"], "since it follows one fit"),
    (["--save"], ["several files"], "since a model comes from one table; add --pool"),
    (["--scale"], ["--no-intercept"], "since scaling moves the origin"),
    (
        ["--per", "--date-format"],
        ["--no-intercept", "--log x", "--log xy", "--weights 1/x", "--weights 1/x2"],
        "since the origin of dates is arbitrary",
    ),
]


def _check_combination(flags: Flags) -> None:
    given = _given(flags) - ({"--date-format"} if flags["date_format"] == NO_DATES else set())
    if "--residuals -" in given and not given & {"--report", "--require", "--save", "--plot"}:
        given.add("--residuals - alone")
    for firsts, seconds, reason in CONFLICTS:
        for first, second in ((a, b) for a in firsts for b in seconds if {a, b} <= given):
            raise UsageError(f"{first} cannot be used with {second}, {reason}")
    if "--seed" in given and not given & {"--train-size", "--cv"}:
        raise UsageError("--seed shuffles the rows for --train-size or --cv; add one of them")
    if len(set(flags["by"])) < len(flags["by"]):
        raise UsageError("--by names the same column twice")
    if STDOUT in (flags["report"], flags["save"]):
        raise UsageError("--report and --save need a file's name, not -")
    options.check_extension("--plot", None if flags["plot"] == STDOUT else flags["plot"], ("png", "svg", "pdf"))
    options.check_extension("--report", flags["report"], ("html", "htm", "xlsx"))
    options.check_extension("--residuals", flags["residuals"], options.ROW_FORMATS)


def _request(flags: Flags) -> FitRequest:
    model = ModelOptions(
        has_intercept=not flags["no_intercept"],
        weights={"1/x^2": "1/x2", "1/x²": "1/x2"}.get(flags["weights"], flags["weights"]),
        log=flags["log"],
        method=flags["method"] or "ols",
        se_type=flags["se"] or "classic",
        level=flags["level"] or 0.95,
    )
    copies_rows = flags["residuals"] is not None or options.extension(flags["report"] or "") == "xlsx"
    made: Flags = {
        "reading": options.read_options(flags),
        "model": model,
        "seed": flags["seed"] or 0,
        "copies_rows": copies_rows,
    }
    return FitRequest(**{name: made[name] if name in made else flags[name] for name in FitRequest._fields})


@click.command(cls=GroupedCommand, epilog=EXAMPLES, short_help="Fit a line; print its coefficients and metrics.")
@click.argument("files", nargs=-1, type=PATH, metavar="[FILE]...")
def fit(**flags: Any) -> int:
    """Fit a straight line to two columns, and print its coefficients and metrics.

    FILE is delimited text (plain, .gz, .bz2 or .zst), a workbook, Parquet or JSON Lines; - or a pipe reads
    standard input. Each file gets a fit of its own.
    """
    flags["files"] = options.input_files(flags["files"])
    _check_combination(flags)
    request = _request(flags)
    available = [*fields.ALWAYS, *map(fields.group_field, request.by)]
    available += [name for flag in _given(flags) for name in fields.BY_FLAG.get(flag, ())]
    get = [] if flags["get"] is None else field_selection.field_list(flags["get"], available)
    requirements = [field_selection.requirement(text, available) for text in flags["require"]]

    from slr_cli.cli.fit_run import run_fit

    return run_fit(request, flags, get, requirements)


fit.set_groups(GROUPS)
