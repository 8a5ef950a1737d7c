"""The analyses that a flag adds to a fit. Their fields, tables and per-row columns come in this order."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from slr_cli.options.fit_options import FitOptions

if TYPE_CHECKING:
    from slr_cli.analysis.extras.base import Extra

# Each flag with its file and class. They are listed by name so that a run imports only those that it asks for.
EXTRAS = {
    "--season": ("season_levels", "SeasonLevels"),
    "--y-error": ("chi_squared", "ChiSquared"),
    "--calibration": ("calibration", "Calibration"),
    "--by": ("comparison", "Comparison"),
    "--train-size": ("hold_out", "HoldOut"),
    "--cv": ("cross_validation", "CrossValidation"),
    "--scale": ("min_max", "MinMaxScaling"),
    "--diagnose": ("diagnosis", "Diagnosis"),
    "--explain": ("explain", "Explanation"),
}


def extra_for(flag: str) -> type[Extra]:
    module, name = EXTRAS[flag]
    extra: type[Extra] = getattr(import_module(f"{__name__}.{module}"), name)
    return extra


def extras_of(options: FitOptions) -> list[Extra]:
    return [extra_for(flag)(options) for flag in EXTRAS if flag in options.given]
