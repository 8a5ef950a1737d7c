"""--train-size: the line is fitted to a share of the rows, and tested on the rest."""

import numpy as np

from slr_cli import wording
from slr_cli.analysis.extras.base import Extra, metrics_overview
from slr_cli.analysis.fitting import Analysis, Split
from slr_cli.arrays import Columns
from slr_cli.core.estimators.base import Obstacle
from slr_cli.core.folds import TEST, TRAINING, errors_on, only_fold, with_folds
from slr_cli.core.moments import moments_of
from slr_cli.core.rows import Block
from slr_cli.document import Addition, MetricsColumn, Overview, OverviewColumn
from slr_cli.fields import COUNT, TEXT, error_metrics
from slr_cli.result import Results

SIDES = np.array(["train", "test"], object)


class HoldOut(Extra):
    fields = {"test_n": COUNT} | error_metrics("test_")
    row_fields = {"split": TEXT}

    def _sizes(self, n: int) -> list[int]:
        training = int(n * (self.options.train_size or 1))
        return [training, n - training]

    def divide(self, split: Split) -> Split:
        whole = split.whole
        rows = with_folds(whole.rows, whole.moments.n, self._sizes, self.options.seed or 0)
        return Split(whole=whole._replace(rows=rows), training=whole.with_rows(only_fold(rows, TRAINING)))

    def obstacles(self, split: Split) -> list[Obstacle]:
        training = split.training.moments
        return [
            Obstacle(training.n < 2, "--train-size leaves under 2 of the {rows} to train on; raise it"),
            Obstacle(
                training.x_min == training.x_max,
                "{x} is the same in every training row; raise --train-size or change --seed",
            ),
        ]

    def compute(self, analysis: Analysis) -> Columns:
        rows = only_fold(analysis.whole.rows, TEST)
        moments = moments_of(rows)
        errors = errors_on(rows, moments, analysis.fit.line.residuals)
        return {"test_n": moments.n} | errors.restored(analysis.scaling, "test_")

    def present(self, analysis: Analysis, results: Results) -> Addition:
        columns = [OverviewColumn("test_n", "n", wording.count), *metrics_overview("test_")]
        return Addition(metrics=MetricsColumn("Test", "test_"), overview=Overview("Test rows", columns))

    def row_values(self, analysis: Analysis, block: Block) -> Columns:
        return {"split": SIDES[np.asarray(block.folds)]}
