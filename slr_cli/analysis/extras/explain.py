"""--explain: the working of one least-squares fit, step by step, in the user's own numbers."""

import numpy as np

from slr_cli import wording
from slr_cli.analysis.extras.base import Extra
from slr_cli.analysis.fitting import Analysis
from slr_cli.arrays import Floats
from slr_cli.core.distributions import t_critical
from slr_cli.document import Addition, Paragraph, Section, Table
from slr_cli.result import FitRecord, Results

ROWS_SHOWN = 8
LEAST_DIGITS = 8


class _Steps:
    def __init__(self, analysis: Analysis, record: FitRecord) -> None:
        self.analysis, self.values = analysis, record.values
        self.digits = max(record.equation_digits, LEAST_DIGITS)
        self.model, self.n = analysis.options.model, record.values["n"]
        self.w = "w·" if self.model.weights else ""
        self.moments = analysis.fit.moments.centred(self.model.has_intercept)
        self.weight = float(analysis.scaling.restore(self.moments.weight, root_weight=2)[0])

    def _number(self, value: float) -> str:
        return wording.brief(value, self.digits)

    def _operand(self, value: float) -> str:
        return f"({self._number(value)})" if value < 0 else self._number(value)

    def _field(self, name: str) -> str:
        return self._operand(self.values[name])

    def _sum(self, working: Floats, **powers: int) -> str:
        return self._operand(float(self.analysis.scaling.restore(working, **powers)[0]))

    def _formula(self, name: str, symbols: str, numbers: str, field: str) -> Paragraph:
        return Paragraph(f"{name} = {symbols} = {numbers} = {self._number(self.values[field])}", indent=3)

    def line(self) -> dict[str, Section]:
        w = self.w
        sxx, sxy = self._sum(self.moments.sxx, x=2, root_weight=2), self._sum(self.moments.sxy, x=1, y=1, root_weight=2)
        if not self.model.has_intercept:
            slope = self._formula("slope", f"Σ{w}xy / Σ{w}x²", f"{sxy} / {sxx}", "slope")
            return {"The line through the origin": [slope]}

        def mean(name: str) -> Paragraph:
            numbers = f"{self._operand(self.values[f'{name}_mean'] * self.weight)} / {self._number(self.weight)}"
            return self._formula(f"mean {name}", f"Σ{w}{name} / {'Σw' if w else 'n'}", numbers, f"{name}_mean")

        # Weights are rescaled to mean 1, which turns n − 1 into Σw·(n − 1)/n.
        divisor, divided = "(Σw·(n - 1)/n)" if w else "(n - 1)", self._number(self.weight * (self.n - 1) / self.n)
        ratio = f"{self._field('covariance')} / {self._field('x_variance')}"
        at_means = f"{self._field('y_mean')} - {self._field('slope')} × {self._field('x_mean')}"
        return {
            "The means": [mean("x"), mean("y")],
            "The variance of x, and the covariance": [
                self._formula("variance", f"Σ{w}(x - mean x)² / {divisor}", f"{sxx} / {divided}", "x_variance"),
                self._formula(
                    "covariance", f"Σ{w}(x - mean x)(y - mean y) / {divisor}", f"{sxy} / {divided}", "covariance"
                ),
            ],
            "The line": [
                self._formula("slope", "covariance / variance", ratio, "slope"),
                self._formula("intercept", "mean y - slope × mean x", at_means, "intercept"),
            ],
        }

    def errors(self) -> dict[str, Section]:
        analysis, scaling = self.analysis, self.analysis.scaling
        line, block = analysis.estimate.line, next(analysis.training.rows.map(lambda block: block))
        x = line.reported_origin + scaling.restore(block.x[:ROWS_SHOWN], x=1)
        y = line.y_origin + scaling.restore(block.y[:ROWS_SHOWN], y=1)
        residuals = scaling.restore(analysis.fit.line.residuals(block)[:ROWS_SHOWN], y=1)
        rows = np.column_stack([x, y, y - residuals, residuals]).tolist()
        cells = [[str(number), *map(self._number, row)] for number, row in enumerate(rows, 1)]
        section: Section = [Table(["", "x", "y", "predicted", "e"], cells)]
        if more := self.n - len(rows):
            section.append(Paragraph(f"and {more:,.0f} more; --residuals FILE writes them all", "note", 3))
        return {"Each row's error: e = y - predicted": section}

    def metrics(self) -> dict[str, Section]:
        w, sums = self.w, self.analysis.fit.sums
        dy = "(y - mean y)" if self.model.has_intercept else "y"
        left, total = (self._sum(each, y=2, root_weight=2) for each in (sums.weighted_squares, self.moments.syy))
        return {
            "The metrics: MSE first, then RMSE as its root": [
                self._formula("MSE", "Σe² / n", f"{self._sum(sums.squares, y=2)} / {self.n:.0f}", "mse"),
                self._formula("RMSE", "√MSE", f"√{self._field('mse')}", "rmse"),
                self._formula("MAE", "Σ|e| / n", f"{self._sum(sums.absolute, y=1)} / {self.n:.0f}", "mae"),
                self._formula("R²", f"1 - Σ{w}e² / Σ{w}{dy}²", f"1 - {left} / {total}", "r_squared"),
            ]
        }

    def uncertainty(self) -> dict[str, Section]:
        values, fit, w = self.values, self.analysis.fit, self.w
        if not fit.df[0] > 0:
            return {}
        left, sxx = self._sum(fit.ss_residual, y=2, root_weight=2), self._sum(self.moments.sxx, x=2, root_weight=2)
        spread = f"Σ{w}(x - mean x)²" if self.model.has_intercept else f"Σ{w}x²"
        s, slope, slope_se = self._field("residual_se"), self._field("slope"), self._field("slope_se")
        errors = [
            self._formula(
                "s", f"√(Σ{w}e² / (n - {fit.parameter_count[0]:.0f}))", f"√({left} / {fit.df[0]:.0f})", "residual_se"
            )
        ]
        if not self.analysis.estimator.has_classic_errors:
            errors.append(Paragraph(f"SE(slope) = {slope_se}, by --se {self.model.se_type}", indent=3))
        else:
            errors.append(self._formula("SE(slope)", f"s / √{spread}", f"{s} / √{sxx}", "slope_se"))
            if self.model.has_intercept:
                symbols = f"s × √(1/{'Σw' if w else 'n'} + (mean x)² / {spread})"
                numbers = f"{s} × √(1/{self._number(self.weight)} + {self._field('x_mean')}² / {sxx})"
                errors.append(self._formula("SE(intercept)", symbols, numbers, "intercept_se"))
        [critical] = t_critical(1 - self.model.level, values["df"]).tolist()
        limits = f"{self._number(values['slope_low'])} to {self._number(values['slope_high'])}"
        level, t_limit = wording.percent(self.model.level), self._number(critical)
        df, p = wording.count(values["df"]), wording.p_is(values["slope_p"])
        tests = [
            self._formula("t", "slope / SE(slope)", f"{slope} / {slope_se}", "slope_t"),
            Paragraph(f"With {df} degrees of freedom, {p}, and {level} of t lies within ±{t_limit}.", indent=3),
            Paragraph(f"interval = {slope} ± {t_limit} × {slope_se} = {limits}", indent=3),
        ]
        return {
            "The residual standard deviation, and the standard errors": [*errors],
            "The slope's t and interval": [*tests],
        }


class Explanation(Extra):
    def present(self, analysis: Analysis, results: Results) -> Addition:
        record = results.first_fit()
        steps = _Steps(analysis, record)
        terms = [f"x is {record.x_term()}", f"y is {record.y_term()}"]
        if self.options.weights:
            terms.append(f"w is {self.options.weights}")
        terms.append(f"and n is {steps.n:.0f}" if results.held_out is None else f"and n is {steps.n:.0f} training rows")
        sections: list[Section] = [[Paragraph("The working", "title"), Paragraph(", ".join(terms) + ".")]]
        for number, (name, step) in enumerate(
            (steps.line() | steps.errors() | steps.metrics() | steps.uncertainty()).items(), 1
        ):
            sections.append([Paragraph(f"{number}. {name}", "heading"), *step])
        return Addition(sections=sections)
