"""The words and colours that all the charts share."""

from slr_cli import wording
from slr_cli.output.screen.headings import equation
from slr_cli.output.screen.layout import shortened
from slr_cli.picture import Series
from slr_cli.result import Results
from slr_cli.wording import harmless, plural

# Okabe and Ito's palette, which stays distinct under colour blindness; grey replaces its pale yellow.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#999999"]
INK, ANSWER = "#222222", "#B2182B"


def label(text: str, limit: int = 30) -> str:
    return shortened(harmless(text), limit)


def axis_names(results: Results) -> tuple[str, str]:
    fit = results.first_fit()
    x, y = (
        results.x_unit.label(fit.values["x"]),
        results.y_unit.label("each column" if results.varying else fit.values["y"]),
    )
    return fit.x_axis.label(label(x, 70)), fit.y_axis.label(label(y, 40))


def series_name(series: Series) -> str:
    """In a legend."""
    return f"{label(series.title, 24)}: slope {wording.brief(series.slope or 0, 3)}"


def title(results: Results) -> str:
    fit = results.first_fit()
    x, y = fit.values["x"], "Each column" if results.varying else fit.values["y"]
    if results.is_ok.sum() > 1:
        return f"{label(y)} against {label(x)}"
    return equation(fit, results.model.has_intercept, label(x, 26), label(y, 26))


def subtitle(results: Results, curves_drawn: int) -> str:
    values, fits = results.first_fit().values, int(results.is_ok.sum())
    rows = plural(
        int(results.columns["n"][results.is_ok].sum()),
        "point" if results.varying else "row" if results.held_out is None else "training row",
    )
    if results.excluded_count:
        rows += f" ({results.excluded_count:,} excluded)"
    if fits > 1:
        first = f"{fits:,} fits" if curves_drawn == fits else f"{fits:,} fits (the first {curves_drawn} lines drawn)"
    else:
        first = f"R² = {wording.r_squared(values['r_squared'], values['rmse'] == 0)}"
        first = first if results.model.has_intercept else f"{first} (uncentred)"
    return harmless(", ".join([first, rows, *results.estimator.phrases()]))
