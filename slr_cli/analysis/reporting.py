"""What a report adds to the results: how it came about, and the rows if they are few."""

import shlex

import numpy as np

from slr_cli import wording
from slr_cli.analysis.fitting import Analysis
from slr_cli.arrays import ignoring_float_errors
from slr_cli.core.rows import Block
from slr_cli.document import Paragraph, Section, Table
from slr_cli.options.fit_options import FitOptions
from slr_cli.result import Provenance, Results, Verdict

MOST_INPUTS_NAMED = 20
MOST_ROWS_LISTED = 100


def provenance_of(options: FitOptions, verdicts: list[Verdict]) -> Provenance:
    inputs = [each if isinstance(each, str) else "DataFrame" for each in options.inputs]
    more = f" (and {len(inputs) - MOST_INPUTS_NAMED:,} more files)" if len(inputs) > MOST_INPUTS_NAMED else ""
    command = f"{shlex.join(['slr', 'fit', *inputs[:MOST_INPUTS_NAMED]])}{more} {shlex.join(options.as_arguments())}"
    exclusions = [shlex.join(options.as_arguments([keyword])) for keyword in ("exclude", "where", "na", "skip_invalid")]
    return Provenance(options.title, command, list(filter(None, exclusions)), verdicts)


@ignoring_float_errors
def listed_rows(analysis: Analysis, results: Results) -> Section:
    """Only x and y, since the other columns may not be meant for the reader."""
    whole, y_axis = analysis.whole, analysis.options.model.y_axis
    if whole.moments.n[analysis.is_ok].sum() > MOST_ROWS_LISTED:
        return []
    block = Block.joined(list(whole.rows.of_groups(analysis.is_ok).map(lambda block: block)))
    fits, residuals = block.slices.row_groups(), analysis.fit.line.residuals(block)
    y, predicted = y_axis.inverse(whole.scaling.y.coordinates(np.array([block.y, block.y - residuals]), fits))
    x, misses = whole.x_values(block.x, fits), np.ldexp(residuals, whole.scaling.y.exponent[fits])
    rows = []
    for at, (fit, place) in enumerate(zip(fits.tolist(), block.row_places().tolist(), strict=True)):
        where, _ = analysis.data.place_in_words(place, fit)
        numbers = (
            results.x_axes[fit].write(x[at], 12),
            y_axis.write(y[at], 12),
            wording.number(predicted[at]),
            wording.number(misses[at], 4),
        )
        rows.append([f"{results.titles[fit]}: {where}" if results.fit_count > 1 else where, *numbers])
    header = ["", results.common_name("x"), results.common_name("y"), "Predicted", "Residual"]
    return [Paragraph("The rows", "heading"), Table(header, rows)]
