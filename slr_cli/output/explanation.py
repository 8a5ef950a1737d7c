"""The working of a fit, step by step, in the user's own numbers."""

from functools import partial

from slr_cli import wording
from slr_cli.document import Paragraph, Section, Table
from slr_cli.result import Results, Working


def explanation_sections(results: Results, working: Working) -> list[Section]:
    fit, model = results.of_fit(0), results.model
    show = partial(wording.brief, digits=max(wording.equation_digits(fit), 8))

    def operand(value: float) -> str:
        return f"({show(value)})" if value < 0 else show(value)

    def formula(name: str, symbols: str, numbers: str, field: str) -> Paragraph:
        return Paragraph(f"{name} = {symbols} = {numbers} = {show(fit[field])}", indent=3)

    sums = {name: operand(value) for name, value in working.sums.items()}
    n, w = f"{fit['n']:.0f}", "w·" if model.weights else ""
    dx, dy = ("(x - mean x)", "(y - mean y)") if model.has_intercept else ("x", "y")
    # Weights are rescaled to mean 1, which turns n − 1 into Σw·(n − 1)/n.
    divisor = "(Σw·(n - 1)/n)" if w else "(n - 1)"
    divided = show(working.sums["weight"] * (fit["n"] - 1) / fit["n"])
    steps: dict[str, Section] = {}
    if model.has_intercept:
        steps["The means"] = [
            formula(f"mean {v}", f"Σ{w}{v} / {'Σw' if w else 'n'}", f"{sums[v]} / {sums['weight']}", f"{v}_mean")
            for v in "xy"
        ]
        steps["The variance of x, and the covariance"] = [
            formula("variance", f"Σ{w}{dx}² / {divisor}", f"{sums['sxx']} / {divided}", "x_variance"),
            formula("covariance", f"Σ{w}{dx}{dy} / {divisor}", f"{sums['sxy']} / {divided}", "covariance"),
        ]
        at_means = f"{operand(fit['y_mean'])} - {operand(fit['slope'])} × {operand(fit['x_mean'])}"
        steps["The line"] = [
            formula(
                "slope", "covariance / variance", f"{operand(fit['covariance'])} / {show(fit['x_variance'])}", "slope"
            ),
            formula("intercept", "mean y - slope × mean x", at_means, "intercept"),
        ]
    else:
        steps["The line through the origin"] = [
            formula("slope", f"Σ{w}xy / Σ{w}x²", f"{sums['sxy']} / {sums['sxx']}", "slope")
        ]
    rows = [[str(at), *map(show, row)] for at, row in enumerate(working.first_rows, 1)]
    more = [Paragraph(f"and {fit['n'] - len(rows):,.0f} more; --residuals FILE writes them all", "note", 3)]
    steps["Each row's error: e = y - predicted"] = [
        Table(["", "x", "y", "predicted", "e"], rows),
        *(more if fit["n"] > len(rows) else []),
    ]
    steps["The metrics: MSE first, then RMSE as its root"] = [
        formula("MSE", "Σe² / n", f"{sums['squares']} / {n}", "mse"),
        formula("RMSE", "√MSE", f"√{show(fit['mse'])}", "rmse"),
        formula("MAE", "Σ|e| / n", f"{sums['absolute']} / {n}", "mae"),
        formula("R²", f"1 - Σ{w}e² / Σ{w}{dy}²", f"1 - {sums['ss_residual']} / {sums['syy']}", "r_squared"),
    ]
    terms = f"x is {wording.x_term(fit, model)}, y is {wording.term(fit['y'], model.log_y)}"
    terms += f", w is {model.weights}" * bool(w) + f", and n is {n}" + " training rows" * ("test_n" in fit)
    numbered: list[Section] = [
        [Paragraph(f"{at}. {name}", "heading"), *step] for at, (name, step) in enumerate(steps.items(), 1)
    ]
    return [[Paragraph("The working", "title"), Paragraph(f"{terms}.")], *numbered]
