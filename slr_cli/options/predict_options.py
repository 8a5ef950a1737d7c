"""The options of `slr predict`."""

from dataclasses import KW_ONLY, dataclass

from slr_cli.errors import UsageError
from slr_cli.options.declaration import fraction, option, output_file, switch
from slr_cli.options.question_options import ROW_EXTENSIONS, QuestionOptions
from slr_cli.paths import STDOUT, extension

ABOUT_QUESTIONS = {"--at", "--solve", "--level", "--replicates", "--format", "--decimal", "--date-format"}


@dataclass(eq=False, repr=False)
class PredictOptions(QuestionOptions):
    file: str | None = None
    _: KW_ONLY
    x: str | None = option("Columns", "COL", "The column of x. Default: the model's.", completes="column", short="-x")
    inverse: bool = switch("Columns", "Read y, and solve for x.")
    y: str | None = option(
        "Columns", "COL", "The column of y, with --inverse. Default: the model's.", completes="column", short="-y"
    )
    level: float | None = fraction("Model", "Confidence level of the intervals. Default: the model's.")
    output: str | None = output_file("FILE|-", "Write the rows to a .csv or .xlsx file.", ROW_EXTENSIONS, short="-o")

    @property
    def has_questions(self) -> bool:
        return bool(self.at or self.solve)

    @property
    def output_path(self) -> str | None:
        return None if self.output == STDOUT else self.output

    def check(self) -> None:
        if self.has_questions:
            others = [f"{flag}, which is about a FILE" for flag in sorted(self.given - ABOUT_QUESTIONS)]
            if other := "a FILE" if self.file is not None else next(iter(others), None):
                raise UsageError(f"--at and --solve cannot be used with {other}; ask for one or the other")
        elif self.format not in (None, "csv") or (self.format and extension(self.output) == "xlsx"):
            raise UsageError("--format is for --at and --solve; rows are written as CSV, or as .xlsx with -o")
        elif self.inverse and self.x:
            raise UsageError("--inverse reads --y, not --x")
        elif self.y and not self.inverse:
            raise UsageError("--y needs --inverse")
