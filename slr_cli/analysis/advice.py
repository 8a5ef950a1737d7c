"""Words the warnings about the line: how much each matters, and what would work on these data."""

from collections.abc import Iterator

import numpy as np

from slr_cli import wording
from slr_cli.analysis.fitting import Analysis
from slr_cli.arrays import Bools
from slr_cli.core.checks import diagnostics
from slr_cli.core.checks.influence import Influence
from slr_cli.core.checks.remedies import Interval, Remedies
from slr_cli.core.estimators import ESTIMATORS
from slr_cli.core.model import WEIGHT_POWERS
from slr_cli.reading.rows.missing_marks import is_nines
from slr_cli.result import FitWarning

Addressed = Iterator[tuple[int, FitWarning]]  # each with the fit that it concerns
DIGITS = 3


def _nines(analysis: Analysis, rows: Influence) -> Iterator[str | None]:
    """For each row, its y or x if that is a run of nines, such as 999."""
    ys = analysis.options.model.y_axis.inverse(analysis.scaling.y.coordinates(rows.y, rows.group))
    for values in zip(ys.tolist(), analysis.whole.x_values(rows.x, rows.group).tolist(), strict=True):
        texts = (f"{value:.12g}" for value in values)
        yield next((text for text in texts if is_nines(float(text))), None)


def _robust_method(analysis: Analysis) -> str | None:
    """One that serves the same purpose, and takes the flags that were given."""
    own = analysis.estimator
    if analysis.options.given & own.accepts:
        return None
    return next(
        (
            each.name
            for each in ESTIMATORS.values()
            if each.resists_outliers and each.compares_methods == own.compares_methods
        ),
        None,
    )


def about_outliers(analysis: Analysis) -> Addressed:
    findings, robust = analysis.findings, _robust_method(analysis)
    outliers = findings.outliers
    slopes, others = analysis.scaling.restore(np.array([findings.fit.line.slope, findings.slope_without]), x=-1, y=1)
    rows = zip(
        outliers.group.tolist(),
        outliers.place.tolist(),
        outliers.studentized.tolist(),
        findings.is_influential,
        _nines(analysis, outliers),
        strict=True,
    )
    for fit, place, t, decides, mark in rows:
        where, line = analysis.data.place_in_words(place, fit)
        where = where[0].upper() + where[1:]
        way_on = f"Check it, then use --exclude {line}" + (f" or --method {robust}." if robust else ".")
        if mark:
            way_on = f"If {mark} marks a missing value, use --na {mark}; else --exclude {line}."
        if not decides:
            distance = f"{abs(t):.3g} standard deviations" if abs(t) < 1e6 else "far"
            yield (
                fit,
                FitWarning(
                    "outlier",
                    f"{where} lies {distance} {'above' if t > 0 else 'below'} the line. {way_on}",
                    line,
                    abs(t),
                ),
            )
        elif np.isnan(others[fit]):
            message = f"{where} alone decides the slope: every other row has the same x. Gather rows at other x."
            yield fit, FitWarning("influential_row", message, line, np.inf)
        else:
            slope = "slope" if analysis.estimator.has_influence else "least-squares slope"
            change = f"without it the {slope} is {wording.brief(others[fit], 4)}, not {wording.brief(slopes[fit], 4)}"
            yield (
                fit,
                FitWarning(
                    "influential_row",
                    f"{where} decides the line: {change}. {way_on}",
                    line,
                    abs(others[fit] / slopes[fit] - 1),
                ),
            )


class _Advisor:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.findings, self.model = analysis, analysis.findings, analysis.options.model
        self.remedies = Remedies(analysis.training, self.findings.fit, self.model.level)
        self.takes_remedies = "--se" in analysis.estimator.accepts and not self.model.y_error

    def _wanted(self, code: str, applies: Bools) -> Bools:
        return applies & self.analysis.is_ok & (code not in self.analysis.estimator.suppressed_warnings)

    def _each(self, code: str, applies: Bools, cause: str, interval: Interval, way_on: str) -> Addressed:
        """Ranked by how far the interval's ends move."""
        line = self.analysis.estimate.line
        for fit in np.flatnonzero(applies).tolist():
            low, high = interval.low.item(fit), interval.high.item(fit)
            if not self.analysis.estimator.has_influence:
                effect = ""
            elif np.isnan(low + high):
                effect = "; allowing for it, too little is left for any interval"
            else:
                effect = f"; allowing for it, the slope's interval is {wording.interval(low, high, DIGITS)}"
            size = np.nan_to_num(
                max(abs(low - line.slope[fit]), abs(high - line.slope[fit])) / line.slope_se[fit], nan=np.inf
            )
            yield fit, FitWarning(code, f"{cause}{effect}. {way_on}", size=float(size))

    def _use(self, flags: str) -> str:
        return f"Use {flags}." if self.takes_remedies else f"Plain least squares can allow for it, with {flags}."

    def curvature(self) -> Addressed:
        if not (wanted := self._wanted("curvature", self.findings.patterns.curvature)).any():
            return
        given = self.analysis.options.given
        choices = (
            []
            if given & {"--log", "--calibration", "--x-error", "--no-intercept"}
            else ["x"]
            if self.model.y_error
            else ["y", "x", "xy"]
        )
        logs, shares = self.remedies.straightening_logs(wanted, choices), diagnostics.curvature_share(self.findings.fit)
        firsts, lasts = self.analysis.scaling.restore(diagnostics.end_slopes(self.findings.fit), x=-1, y=1)
        for fit in np.flatnonzero(wanted).tolist():
            digits = wording.digits_to_show(firsts[fit], lasts[fit] - firsts[fit], DIGITS)
            first, last = wording.brief(firsts[fit], digits), wording.brief(lasts[fit], digits)
            slopes = f"from {first} at the lowest x to {last} at the highest"
            way_on = f"Try --log {logs[fit]}." if logs[fit] else "See --plot, and fit a part with --where."
            yield fit, FitWarning("curvature", f"The points bend: the slope runs {slopes}. {way_on}", size=shares[fit])

    def unequal_variance(self) -> Addressed:
        code, patterns = "unequal_variance", self.findings.patterns
        wanted = self._wanted(code, patterns.unequal_variance)
        if (powers := np.where(wanted, patterns.weight_power, 0)).any():
            interval = self.remedies.under_weights(powers)
            for name, power in WEIGHT_POWERS.items():
                yield from self._each(
                    code, powers == power, "The scatter grows with x", interval, self._use(f"--weights {name}")
                )
        if (others := wanted & (powers == 0)).any():
            yield from self._each(
                code,
                others,
                "The scatter changes with x",
                self.remedies.under_errors("hc3", others),
                self._use("--se hc3"),
            )

    def autocorrelation(self) -> Addressed:
        if (wanted := self._wanted("autocorrelation", self.findings.patterns.autocorrelation)).any():
            interval = self.remedies.under_errors("ar1", wanted)
            is_hopeless, cause = np.isnan(interval.low), "Neighbouring rows miss the line alike"
            first = "" if self.model.has_intercept else "The data may miss the origin: try without --no-intercept. "
            for applies, way_on in (
                (~is_hopeless, self._use("--se ar1")),
                (is_hopeless, "The slope may be chance drift."),
            ):
                yield from self._each("autocorrelation", wanted & applies, cause, interval, first + way_on)

    def lack_of_fit(self) -> Addressed:
        if (wanted := self._wanted("lack_of_fit", self.findings.patterns.lack_of_fit)).any():
            cause, interval = "The line misses the replicates' means", self.remedies.of_means(self.findings.patterns)
            yield from self._each("lack_of_fit", wanted, cause, interval, "Check how each level was made.")

    def seasonal(self) -> Addressed:
        for name, applies in self.findings.cycles.items():
            if (wanted := self._wanted("seasonal", applies)).any():
                interval = self.remedies.under_season(name, wanted)
                yield from self._each(
                    "seasonal", wanted, f"The rows follow the {name}", interval, self._use(f"--season {name}")
                )


def about_patterns(analysis: Analysis) -> Addressed:
    advisor = _Advisor(analysis)
    for advice in (
        advisor.seasonal,
        advisor.curvature,
        advisor.lack_of_fit,
        advisor.unequal_variance,
        advisor.autocorrelation,
    ):
        yield from advice()
