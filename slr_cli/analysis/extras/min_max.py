"""--scale minmax: the same line when x and y each run from 0 to 1."""

from slr_cli.analysis.extras.base import Extra
from slr_cli.analysis.fitting import Analysis
from slr_cli.arrays import Columns
from slr_cli.document import Addition, Overview, OverviewColumn, Table
from slr_cli.fields import numbers
from slr_cli.result import Results
from slr_cli.wording import number

TITLE = "Scaled to 0-1"


class MinMaxScaling(Extra):
    fields = numbers("scaled_slope", "scaled_intercept")

    def compute(self, analysis: Analysis) -> Columns:
        line, whole = analysis.fit.line, analysis.whole.moments
        x_range, y_range = whole.x_max - whole.x_min, whole.y_max - whole.y_min
        return {
            "scaled_slope": line.slope * x_range / y_range,
            "scaled_intercept": (line.intercept + line.slope * whole.x_min - whole.y_min) / y_range,
        }

    def present(self, analysis: Analysis, results: Results) -> Addition:
        if results.fit_count > 1:
            columns = [
                OverviewColumn("scaled_slope", "Weight (slope)", number),
                OverviewColumn("scaled_intercept", "Bias (intercept)", number),
            ]
            return Addition(overview=Overview(TITLE, columns))
        fit = results.first_fit().values
        rows = [
            ["weight (slope)", number(fit["scaled_slope"]), number(fit["slope"])],
            ["bias (intercept)", number(fit["scaled_intercept"]), number(fit["intercept"])],
        ]
        return Addition(sections=[[Table(["", TITLE, "Original units"], rows)]])
