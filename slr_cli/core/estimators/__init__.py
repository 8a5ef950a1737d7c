"""The ways to fit a line. The choices of --method, its conflicts and the loading of models come from this list."""

from slr_cli.core.estimators.base import Estimator
from slr_cli.core.estimators.deming import Deming
from slr_cli.core.estimators.least_squares import LeastSquares
from slr_cli.core.estimators.passing_bablok import PassingBablok
from slr_cli.core.estimators.theil_sen import TheilSen
from slr_cli.core.estimators.york import York
from slr_cli.core.model import ModelOptions

ESTIMATORS: dict[str, type[Estimator]] = {
    estimator.name: estimator for estimator in (LeastSquares, TheilSen, Deming, PassingBablok, York)
}


def estimator_of(model: ModelOptions) -> Estimator:
    return ESTIMATORS[model.method](model)
