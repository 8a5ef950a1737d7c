"""What an extra analysis may do. The steps are in the order in which a run takes them."""

from collections.abc import Iterator
from typing import ClassVar, Literal

from slr_cli import wording
from slr_cli.analysis.fitting import Analysis, Split
from slr_cli.arrays import Columns
from slr_cli.core.estimators.base import Obstacle
from slr_cli.core.rows import Block
from slr_cli.document import Addition, OverviewColumn
from slr_cli.fields import Fields
from slr_cli.options.fit_options import FitOptions
from slr_cli.result import FitWarning, Results


class Extra:
    fields: ClassVar[Fields] = {}
    row_fields: ClassVar[Fields] = {}  # appended to per-row output
    chart_panel: ClassVar[Literal["residuals", "deviations"] | None] = None

    def __init__(self, options: FitOptions) -> None:
        self.options = options

    def divide(self, split: Split) -> Split:
        """Which rows the line is fitted to."""
        return split

    def obstacles(self, split: Split) -> list[Obstacle]:
        """The fits that it cannot serve, which then fail."""
        return []

    def compute(self, analysis: Analysis) -> Columns:
        """Each of its `fields`, with an entry per fit."""
        return {}

    def warnings(self, analysis: Analysis, columns: Columns) -> Iterator[tuple[int, FitWarning]]:
        """Each with the fit that it concerns. `columns` has its fields too."""
        return iter(())

    def present(self, analysis: Analysis, results: Results) -> Addition:
        """Its tables and verdicts, for people."""
        return Addition()

    def row_values(self, analysis: Analysis, block: Block) -> Columns:
        """Each of its `row_fields`, with an entry per row."""
        return {}


def metrics_overview(prefix: str) -> list[OverviewColumn]:
    """The columns for the fields of an `ErrorMetrics` under this prefix."""
    errors = [OverviewColumn(prefix + name, name.upper(), wording.number) for name in ("rmse", "mae", "mse")]
    return [OverviewColumn(f"{prefix}r_squared", "R²", wording.r_squared), *errors]
