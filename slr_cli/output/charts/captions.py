"""The words and colours that all the charts share."""

from slr_cli import wording
from slr_cli.output.screen.layout import shortened
from slr_cli.result import Results
from slr_cli.wording import harmless, plural

# Okabe and Ito's palette, which stays distinct under colour blindness; grey replaces its pale yellow.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#999999"]
INK = "#222222"


def label(text: str, limit: int = 30) -> str:
    return shortened(harmless(text), limit)


def _first_fit(results: Results) -> wording.Record:
    return results.of_fit(int(results.is_ok.argmax()))


def axis_names(results: Results) -> tuple[str, str]:
    fit, model = _first_fit(results), results.model
    return label(fit["x"], 70) + " (log scale)" * model.log_x, label(fit["y"], 34) + " (log scale)" * model.log_y


def title(results: Results) -> str:
    fit = _first_fit(results)
    if results.is_ok.sum() > 1:
        return f"{label(fit['y'])} against {label(fit['x'])}"
    return harmless(wording.equation(fit, results.model, limit=26))


def subtitle(results: Results, curves_drawn: int) -> str:
    fit, fits = _first_fit(results), int(results.is_ok.sum())
    rows = plural(int(results.columns["n"][results.is_ok].sum()), "training row" if "test_n" in fit else "row")
    if fits > 1:
        first = f"{fits:,} fits" + f" (the first {curves_drawn} lines drawn)" * (curves_drawn < fits)
    else:
        uncentred = " (uncentred)" * (not results.model.has_intercept)
        first = f"R² = {wording.r_squared(fit['r_squared'], fit['rmse'] == 0)}{uncentred}"
    return harmless(", ".join([first, rows, *wording.method(results.model)]))
