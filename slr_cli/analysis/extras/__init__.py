"""The analyses that a flag adds to a fit. Their fields, tables and per-row columns come in this order."""

from slr_cli.analysis.extras.base import Extra
from slr_cli.analysis.extras.cross_validation import CrossValidation
from slr_cli.analysis.extras.diagnosis import Diagnosis
from slr_cli.analysis.extras.hold_out import HoldOut
from slr_cli.analysis.extras.min_max import MinMaxScaling
from slr_cli.analysis.extras.working import Working
from slr_cli.options.fit_options import FitOptions

EXTRAS: list[type[Extra]] = [HoldOut, CrossValidation, MinMaxScaling, Diagnosis, Working]


def extras_of(options: FitOptions) -> list[Extra]:
    return [extra(options) for extra in EXTRAS if extra.flag in options.given]
