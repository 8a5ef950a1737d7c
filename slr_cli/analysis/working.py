"""The intermediate sums and first rows that --explain shows."""

import numpy as np

from slr_cli.analysis.run import Study
from slr_cli.arrays import quietly
from slr_cli.result import Working

ROWS_SHOWN = 8


@quietly
def working(study: Study) -> Working:
    fit, line, frame = study.fitted.fit, study.fitted.line, study.fitted.frame
    block = next(study.fitted.train.map(lambda block: block))
    x = line.reported_origin + frame.restore(block.x[:ROWS_SHOWN], x=1)
    y = line.y_origin + frame.restore(block.y[:ROWS_SHOWN], y=1)
    residuals = frame.restore(fit.line.residuals(block)[:ROWS_SHOWN], y=1)
    about = fit.moments if fit.has_intercept else fit.moments.about_zero()
    weight = frame.restore(fit.moments.weight, root_weight=2)
    sums = {
        "weight": weight,
        "x": study.results.columns["x_mean"] * weight,
        "y": study.results.columns["y_mean"] * weight,
        "sxx": frame.restore(about.sxx, x=2, root_weight=2),
        "sxy": frame.restore(about.sxy, x=1, y=1, root_weight=2),
        "syy": frame.restore(about.syy, y=2, root_weight=2),
        "ss_residual": frame.restore(fit.ss_residual, y=2, root_weight=2),
        "squares": frame.restore(fit.sums.ee, y=2),
        "absolute": frame.restore(fit.sums.abs_e, y=1),
    }
    rows = np.column_stack([x, y, y - residuals, residuals]).tolist()
    return Working(rows, {name: float(value[0]) for name, value in sums.items()})
