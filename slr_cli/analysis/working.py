"""The intermediate sums and first rows that --explain shows."""

import numpy as np

from slr_cli.analysis.run import Study
from slr_cli.arrays import ignoring_float_errors
from slr_cli.result import Working

ROWS_SHOWN = 8


@ignoring_float_errors
def working(study: Study) -> Working:
    fit, line, scaling = study.fitted.fit, study.fitted.line, study.fitted.scaling
    block = next(study.fitted.train.map(lambda block: block))
    x = line.reported_origin + scaling.restore(block.x[:ROWS_SHOWN], x=1)
    y = line.y_origin + scaling.restore(block.y[:ROWS_SHOWN], y=1)
    residuals = scaling.restore(fit.line.residuals(block)[:ROWS_SHOWN], y=1)
    about = fit.moments if fit.has_intercept else fit.moments.about_zero()
    weight = scaling.restore(fit.moments.weight, root_weight=2)
    sums = {
        "weight": weight,
        "x": study.results.columns["x_mean"] * weight,
        "y": study.results.columns["y_mean"] * weight,
        "sxx": scaling.restore(about.sxx, x=2, root_weight=2),
        "sxy": scaling.restore(about.sxy, x=1, y=1, root_weight=2),
        "syy": scaling.restore(about.syy, y=2, root_weight=2),
        "ss_residual": scaling.restore(fit.ss_residual, y=2, root_weight=2),
        "squares": scaling.restore(fit.sums.ee, y=2),
        "absolute": scaling.restore(fit.sums.abs_e, y=1),
    }
    rows = np.column_stack([x, y, y - residuals, residuals]).tolist()
    return Working(rows, {name: float(value[0]) for name, value in sums.items()})
