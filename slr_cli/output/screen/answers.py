"""The answers to --at and --solve for one fit, with the reason for any that is lacking."""

import math
from collections.abc import Iterator

from slr_cli import wording
from slr_cli.core.axes import Axis
from slr_cli.document import Paragraph, Section, Table
from slr_cli.result import FitRecord, Results

Answer = dict[str, float]


def _intervals(answer: Answer, name: str, axis: Axis, level: float) -> Table:
    rows = [
        [f"{wording.percent(level)} interval for {what}", axis.write_interval(answer[low], answer[high])]
        for what, low, high in (
            ("one observation", f"{name}_low", f"{name}_high"),
            ("the line", f"{name}_mean_low", f"{name}_mean_high"),
        )
    ]
    return Table([], rows)


def _value(answer: Answer, name: str, axis: Axis) -> str:
    digits = wording.digits_to_show(answer[name], answer[f"{name}_mean_high"] - answer[f"{name}_mean_low"])
    return axis.write(answer[name], digits)


def _prediction(answer: Answer, fit: FitRecord, results: Results) -> Section:
    model, at = results.model, fit.x_axis.write(answer["at"], 15)
    heading = f"At {fit.values['x']} = {at}, {fit.values['y']} is {_value(answer, 'predicted', fit.y_axis)}"
    section: Section = [
        Paragraph(heading if fit.y_axis.is_linear else f"{heading} (the median)", "heading"),
        _intervals(answer, "predicted", fit.y_axis, model.level),
    ]
    if model.weight_power and math.isnan(answer["predicted_low"]) and answer["at"] <= 0:
        section.append(Paragraph(f"There is no weight {model.weights} at this x.", "note", 2))
    return section


def _caveats(answer: Answer, fit: FitRecord, results: Results) -> Iterator[str]:
    lacks_one_interval = math.isnan(answer["solved_low"]) and not math.isnan(answer["solved_mean_low"])
    if fit.values["slope_low"] <= 0 <= fit.values["slope_high"]:
        yield "The slope is not clearly different from zero, so x has no limits: the line may never get there."
    elif lacks_one_interval and not results.estimator.why_no_prediction_interval():
        yield f"With weights {results.model.weights}, one observation's band gives no limits here."
    if fit.x_axis.holds_instants and answer["solved"] < fit.values["x_origin"]:
        trend = "rising" if fit.values["slope"] > 0 else "falling"
        yield f"That is before the data begin: the line is {trend} away from this value, not towards it."


def _solution(answer: Answer, fit: FitRecord, results: Results) -> Section:
    x, y, target = fit.values["x"], fit.values["y"], fit.y_axis.write(answer["target"], 15)
    if math.isnan(answer["solved"]):
        reason = "the line is flat" if fit.values["slope"] == 0 else "the line is too nearly flat to get there"
        return [Paragraph(f"{y} never reaches {target}: {reason}", "heading")]
    return [
        Paragraph(f"{y} reaches {target} at {x} = {_value(answer, 'solved', fit.x_axis)}", "heading"),
        _intervals(answer, "solved", fit.x_axis, results.model.level),
        *(Paragraph(caveat, "warning", 2) for caveat in _caveats(answer, fit, results)),
    ]


def answer_sections(fit: FitRecord, results: Results) -> list[Section]:
    sections = [
        section({name: column.item(0) for name, column in answers.to_question(question).items()}, fit, results)
        for section, answers in ((_prediction, results.predictions), (_solution, results.solutions))
        for question in range(answers.question_count)
    ]
    if sections and (reason := results.estimator.why_no_prediction_interval()):
        sections[-1].append(Paragraph(reason, "note", 2))
    return sections
