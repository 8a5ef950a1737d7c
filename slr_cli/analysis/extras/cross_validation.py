"""--cv: each row's error under the line that was fitted without its fold."""

import numpy as np

from slr_cli import wording
from slr_cli.analysis.extras.base import Extra, metrics_overview
from slr_cli.analysis.fitting import Analysis, Split
from slr_cli.arrays import Columns, Floats
from slr_cli.core.estimators.base import Obstacle
from slr_cli.core.folds import errors_on, with_folds
from slr_cli.core.rows import Block
from slr_cli.document import Addition, MetricsColumn, Overview, OverviewColumn
from slr_cli.fields import COUNT, error_metrics
from slr_cli.result import Results


class CrossValidation(Extra):
    fields = {"cv_folds": COUNT} | error_metrics("cv_")

    @property
    def fold_count(self) -> int:
        return self.options.cv or 0

    def _sizes(self, n: int) -> list[int]:
        size, larger_count = divmod(n, self.fold_count)
        # A group with too few rows fails anyway, so its empty folds are not listed.
        return [size + 1 if fold < larger_count else size for fold in range(min(self.fold_count, n + 1))]

    def obstacles(self, split: Split) -> list[Obstacle]:
        message = f"--cv {self.fold_count} needs a row for each fold, but there {{are}}; lower it"
        return [Obstacle(split.whole.moments.n < self.fold_count, message)]

    def compute(self, analysis: Analysis) -> Columns:
        whole, is_ok = analysis.whole, analysis.is_ok
        rows = with_folds(whole.rows, whole.moments.n, self._sizes, self.options.seed or 0).of_groups(is_ok)
        # Failed fits get no row in the tables of fits by folds, which could else outgrow the data.
        table_rows = is_ok.cumsum() - 1
        slopes, intercepts = analysis.estimator.coefficients_without_each_fold(
            rows.renumbered(table_rows, int(is_ok.sum())), analysis.scaling.of_fits(is_ok), self.fold_count
        )

        def residuals(block: Block) -> Floats:
            cells = block.slices.per_row(table_rows) * self.fold_count + block.folds
            found: Floats = block.y - slopes.take(cells) * block.x - intercepts.take(cells)
            return found

        errors = errors_on(rows, whole.moments, residuals)
        return {"cv_folds": np.full(len(is_ok), self.fold_count)} | errors.restored(analysis.scaling, "cv_")

    def present(self, analysis: Analysis, results: Results) -> Addition:
        columns = [OverviewColumn("cv_folds", "Folds", wording.count), *metrics_overview("cv_")]
        metrics = MetricsColumn(f"{self.fold_count:,}-fold CV", "cv_")
        return Addition(metrics=metrics, overview=Overview("Cross-validation", columns))
