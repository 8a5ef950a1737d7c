"""The words and colours that all the charts share."""

from slr_cli import wording
from slr_cli.output.screen.headings import equation
from slr_cli.output.screen.layout import shortened
from slr_cli.result import Results
from slr_cli.wording import harmless, plural

# Okabe and Ito's palette, which stays distinct under colour blindness; grey replaces its pale yellow.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#999999"]
INK = "#222222"


def label(text: str, limit: int = 30) -> str:
    return shortened(harmless(text), limit)


def axis_names(results: Results) -> tuple[str, str]:
    fit = results.first_fit()
    return fit.x_axis.label(label(fit.values["x"], 70)), fit.y_axis.label(label(fit.values["y"], 34))


def title(results: Results) -> str:
    fit = results.first_fit()
    x, y = fit.values["x"], fit.values["y"]
    if results.is_ok.sum() > 1:
        return f"{label(y)} against {label(x)}"
    return equation(fit, results.model.has_intercept, label(x, 26), label(y, 26))


def subtitle(results: Results, curves_drawn: int) -> str:
    values, fits = results.first_fit().values, int(results.is_ok.sum())
    rows = plural(int(results.columns["n"][results.is_ok].sum()), "row" if results.held_out is None else "training row")
    if results.excluded_count:
        rows += f" ({results.excluded_count:,} excluded)"
    if fits > 1:
        first = f"{fits:,} fits" if curves_drawn == fits else f"{fits:,} fits (the first {curves_drawn} lines drawn)"
    else:
        first = f"R² = {wording.r_squared(values['r_squared'], values['rmse'] == 0)}"
        first = first if results.model.has_intercept else f"{first} (uncentred)"
    return harmless(", ".join([first, rows, *results.estimator.phrases()]))
