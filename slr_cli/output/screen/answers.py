"""The answers to --at and --solve for one fit, with the reason for any that is lacking."""

import math
from collections.abc import Iterator

from slr_cli import wording
from slr_cli.document import Paragraph, Section, Table
from slr_cli.request import ModelOptions
from slr_cli.result import Results
from slr_cli.wording import Record


def why_no_interval(model: ModelOptions) -> str | None:
    """Why this kind of model has no interval for one observation."""
    if model.method != "ols":
        return "A Theil–Sen line has no bands, so there are no intervals."
    if model.se_type != "classic":
        return f"--se {model.se_type} does not say how one observation scatters, so it has no interval."
    if model.weight_column:
        return "One observation has no interval, since its weight is unknown."
    return None


def _intervals(answer: Record, name: str, level: float, is_dated: bool) -> Table:
    rows = [
        [
            f"{wording.percent(level)} interval for {what}",
            wording.interval(answer[f"{key}_low"], answer[f"{key}_high"], is_dated),
        ]
        for what, key in (("one observation", name), ("the line", f"{name}_mean"))
    ]
    return Table([], rows)


def _prediction(answer: Record, fit: Record, model: ModelOptions) -> Section:
    at = wording.x_value(answer["at"], bool(fit.get("x_unit")), 15)
    digits = wording.digits_to_show(answer["predicted"], answer["predicted_mean_high"] - answer["predicted_mean_low"])
    median = " (the median)" * model.log_y
    section: Section = [
        Paragraph(
            f"At {fit['x']} = {at}, {fit['y']} is {wording.brief(answer['predicted'], digits)}{median}", "heading"
        ),
        _intervals(answer, "predicted", model.level, False),
    ]
    if model.weight_power and math.isnan(answer["predicted_low"]) and answer["at"] <= 0:
        section.append(Paragraph(f"There is no weight {model.weights} at this x.", "note", 2))
    return section


def _caveats(answer: Record, fit: Record, model: ModelOptions) -> Iterator[str]:
    if fit["slope_low"] <= 0 <= fit["slope_high"]:
        yield "The slope is not clearly different from zero, so x has no limits: the line may never get there."
    elif math.isnan(answer["solved_low"]) and not math.isnan(answer["solved_mean_low"]) and not why_no_interval(model):
        yield f"With weights {model.weights}, one observation's band gives no limits here."
    if fit.get("x_unit") and answer["solved"] < fit["x_origin"]:
        trend = "rising" if fit["slope"] > 0 else "falling"
        yield f"That is before the data begin: the line is {trend} away from this value, not towards it."


def _solution(answer: Record, fit: Record, model: ModelOptions) -> Section:
    target, is_dated = wording.brief(answer["target"], 15), bool(fit.get("x_unit"))
    if math.isnan(answer["solved"]):
        reason = "the line is flat" if fit["slope"] == 0 else "the line is too nearly flat to get there"
        return [Paragraph(f"{fit['y']} never reaches {target}: {reason}", "heading")]
    digits = wording.digits_to_show(answer["solved"], answer["solved_mean_high"] - answer["solved_mean_low"])
    solved = wording.x_value(answer["solved"], is_dated, digits)
    return [
        Paragraph(f"{fit['y']} reaches {target} at {fit['x']} = {solved}", "heading"),
        _intervals(answer, "solved", model.level, is_dated),
        *(Paragraph(caveat, "warning", 2) for caveat in _caveats(answer, fit, model)),
    ]


def answer_sections(fit: Record, results: Results) -> list[Section]:
    sections = [
        section({name: column.item(0) for name, column in answer.items()}, fit, results.model)
        for section, answers in ((_prediction, results.predictions), (_solution, results.solutions))
        for answer in answers
    ]
    if sections and (reason := why_no_interval(results.model)):
        sections[-1].append(Paragraph(reason, "note", 2))
    return sections
