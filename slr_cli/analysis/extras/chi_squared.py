"""--y-error: whether the rows scatter as much as their known errors say."""

from collections.abc import Iterator

import numpy as np

from slr_cli import wording
from slr_cli.analysis.extras.base import Extra
from slr_cli.analysis.fitting import Analysis
from slr_cli.arrays import Columns, Floats
from slr_cli.core.checks.patterns import ALPHA
from slr_cli.core.distributions import chi_squared_tail
from slr_cli.core.rows import Block
from slr_cli.document import Addition, Overview, OverviewColumn, Paragraph
from slr_cli.fields import NUMBER, P_VALUE
from slr_cli.result import FitWarning, Results


class ChiSquared(Extra):
    fields = {"chi_squared": NUMBER, "chi_squared_p": P_VALUE}

    def compute(self, analysis: Analysis) -> Columns:
        fit, unit_variance = analysis.fit, analysis.scaling.unit_variance
        if not self.options.model.has_known_errors:
            return dict.fromkeys(self.fields, np.full_like(fit.n, np.nan))

        def terms(block: Block) -> list[Floats]:
            variance = block.slices.per_row(unit_variance) / block.weights
            if block.x_errors is not None:
                variance += (block.slices.per_row(fit.line.slope) * block.x_errors) ** 2
            return [fit.line.residuals(block) ** 2 / variance]

        statistic = np.where(fit.is_exact, 0, analysis.training.rows.sums(terms, 1)[0])
        return {"chi_squared": statistic, "chi_squared_p": chi_squared_tail(statistic, fit.df)}

    def warnings(self, analysis: Analysis, columns: Columns) -> Iterator[tuple[int, FitWarning]]:
        for fit in np.flatnonzero(columns["chi_squared_p"] < ALPHA).tolist():
            factor = np.sqrt(columns["chi_squared"][fit] / columns["df"][fit])
            wider = wording.brief(factor * columns["slope_se"][fit], 3)
            message = (
                f"The rows scatter {wording.brief(factor, 2)} times as much as their errors allow; "
                f"allowing for it, the slope's std. error is {wider}. Check the errors, and the line's shape."
            )
            yield fit, FitWarning("chi_squared", message)

    def present(self, analysis: Analysis, results: Results) -> Addition:
        if not self.options.model.has_known_errors:
            return Addition()
        if results.fit_count > 1:
            columns = [
                OverviewColumn("chi_squared", "χ²", wording.number),
                OverviewColumn("df", "df", wording.count),
                OverviewColumn("chi_squared_p", "p-value", wording.p_value),
            ]
            return Addition(overview=Overview("Scatter against the known errors", columns))
        statistic, df, p = (results.first_fit().values[name] for name in ("chi_squared", "df", "chi_squared_p"))
        verdict = (
            "more scatter than" if p < ALPHA else "less scatter than" if p > 1 - ALPHA else "about the scatter that"
        )
        text = f"χ² = {wording.brief(statistic, 4)} on {wording.count(df)} df ({wording.p_is(p)}): "
        text += f"{verdict} the errors imply."
        return Addition(sections=[[Paragraph(text)]] if df > 0 else [])
