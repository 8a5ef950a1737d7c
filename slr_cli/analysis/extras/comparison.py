"""--by: whether the groups' lines differ."""

import math

import numpy as np

from slr_cli import wording
from slr_cli.analysis.extras.base import Extra
from slr_cli.analysis.fitting import Analysis
from slr_cli.arrays import Columns
from slr_cli.core.comparison import compare
from slr_cli.document import Addition, Paragraph, Section
from slr_cli.fields import P_VALUE, SLOPE
from slr_cli.result import Results

MOST_VERDICTS = 10


def _verdict(results: Results, fit: int) -> str:
    slopes_p, intercepts_p, slope, se = (results.columns[name].item(fit) for name in Comparison.fields)
    alpha = 1 - results.model.level
    if slopes_p < alpha:
        return f"The slopes differ ({wording.p_is(slopes_p)})."
    common = f"{wording.brief(slope, wording.digits_to_show(slope, se, 4))} (std. error {wording.brief(se, 3)})"
    verdict = f"No clear sign that the slopes differ ({wording.p_is(slopes_p)})."
    if math.isnan(intercepts_p):
        return f"{verdict} The common slope is {common}."
    heights = "lie at different heights" if intercepts_p < alpha else "do not clearly differ in height"
    return f"{verdict} With one slope, {common}, the lines {heights} ({wording.p_is(intercepts_p)})."


class Comparison(Extra):
    fields = {"equal_slopes_p": P_VALUE, "equal_intercepts_p": P_VALUE, "common_slope": SLOPE, "common_slope_se": SLOPE}

    def compute(self, analysis: Analysis) -> Columns:
        if not analysis.estimator.has_classic_errors:
            return dict.fromkeys(self.fields, np.full(len(analysis.errors), np.nan))
        return compare(analysis.fit, analysis.scaling, analysis.data.families, analysis.is_ok)._asdict()

    def present(self, analysis: Analysis, results: Results) -> Addition:
        families, tested = analysis.data.families, np.flatnonzero(~np.isnan(results.columns["equal_slopes_p"]))
        firsts = tested[np.unique(families[tested], return_index=True)[1]].tolist()
        section: Section = []
        for fit in firsts[:MOST_VERDICTS]:
            subject = results.titles[fit].removesuffix(", ".join(analysis.data.groups[fit].label or ())).rstrip(", ")
            section.append(Paragraph(f"{subject}: {_verdict(results, fit)}" if subject else _verdict(results, fit)))
        if len(firsts) > MOST_VERDICTS:
            section.append(Paragraph("--format csv has the other comparisons.", "note"))
        return Addition(sections=[section])
