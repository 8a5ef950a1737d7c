"""Which fields a run will have, so that --get and --require can be checked before anything is read."""

from slr_cli import fields
from slr_cli.analysis.extras import EXTRAS, extra_for
from slr_cli.core.estimators import ESTIMATORS
from slr_cli.errors import UsageError
from slr_cli.fields import Fields, FieldType
from slr_cli.options.fit_options import FitOptions

ALWAYS = fields.outcome(()) | fields.SETTINGS | fields.ESTIMATES | fields.TIME | fields.WARNINGS | fields.EXCLUSIONS
QUESTIONS = {"--at": fields.PREDICTION, "--ahead": fields.PREDICTION, "--solve": fields.SOLUTION}
BY_METHOD = {f"--method {name}": estimator.fields for name, estimator in ESTIMATORS.items()}
ADDING_FLAGS = [*BY_METHOD, *EXTRAS, *QUESTIONS]


def added_by(flag: str) -> Fields:
    return extra_for(flag).fields if flag in EXTRAS else (QUESTIONS | BY_METHOD).get(flag, {})


def type_of_field(name: str, options: FitOptions) -> FieldType:
    """Raises a UsageError if the run will have no such field."""
    available = ALWAYS | fields.outcome(tuple(options.by))
    for flag in (*options.given, f"--method {options.model.method}"):
        available |= added_by(flag)
    if ESTIMATORS[options.model.method].compares_methods and "predicted" in available:
        available |= fields.BIAS
    if name in available:
        return available[name]
    if flags := [flag for flag in ADDING_FLAGS if name in added_by(flag)]:
        raise UsageError(f"the field {name} needs {' or '.join(flags)}")
    if name in fields.BIAS:
        methods = " or ".join(each.name for each in ESTIMATORS.values() if each.compares_methods)
        raise UsageError(f"the field {name} needs --at, and --method {methods}")
    from difflib import get_close_matches

    every = [*available, *(name for flag in ADDING_FLAGS for name in added_by(flag))]
    nearest = get_close_matches(name.lower(), list(dict.fromkeys(every)), 3, cutoff=0.3)
    hint = f"did you mean {' or '.join(nearest)}?" if nearest else "--format csv shows them all"
    raise UsageError(f"there is no field '{name}'; {hint}")


def fields_to_get(options: FitOptions) -> list[str]:
    """The names after --get."""
    names = [] if options.get is None else [name.strip() for name in options.get.split(",")]
    for name in names:
        type_of_field(name, options)
    return names
