"""The answers to --at, --ahead and --solve, with the reason for any that is lacking."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from slr_cli import wording
from slr_cli.core.axes import Axis
from slr_cli.document import Paragraph, Section, Table
from slr_cli.output.screen.layout import shortened
from slr_cli.result import Answers, Results

SHORT_DIGITS = 4


class _Answer(NamedTuple):
    """To one question, from one fit."""

    results: Results
    fit: int
    name: str  # predicted or solved
    values: dict[str, float]

    @property
    def is_solution(self) -> bool:
        return self.name == "solved"

    @property
    def axis(self) -> Axis:
        return self.results.x_axes[self.fit] if self.is_solution else self.results.model.y_axis

    @property
    def question(self) -> str:
        if self.is_solution:
            return self.results.model.y_axis.write(self.values["target"], 15)
        return self.results.x_axes[self.fit].write(self.values["at"], 15)

    def part(self, name: str) -> float:
        return self.values[f"{self.name}_{name}"]

    def of_fit(self, field: str) -> float:
        return float(self.results.columns[field][self.fit])

    @property
    def value(self) -> str:
        value = self.values[self.name]
        width = self.part("mean_high") - self.part("mean_low")
        if self.axis.holds_instants:
            return self.axis.write_roughly(value, width)
        return self.axis.write(value, wording.digits_to_show(value, width))

    def interval(self, prefix: str, digits: int = wording.DIGITS) -> str:
        low, high = self.part(f"{prefix}low"), self.part(f"{prefix}high")
        if self.is_solution and math.isnan(high) and not math.isnan(low):
            return f"not before {self.axis.write(low, digits)}"
        return self.axis.write_interval(low, high, digits)

    @property
    def bias(self) -> str:
        """With the line's interval, if there is one."""
        at, text = self.values["at"], wording.brief(self.values["bias"], 3)
        low, high = self.part("mean_low") - at, self.part("mean_high") - at
        return text if math.isnan(low) else f"{text} ({wording.brief(low, 3)} to {wording.brief(high, 3)})"

    def caveats(self) -> Iterator[str]:
        model, results = self.results.model, self.results
        if not self.is_solution:
            if model.season and math.isnan(self.values["predicted"]):
                yield f"The data have no rows in that {model.season}, so it has no level."
            elif model.weight_power and math.isnan(self.part("low")) and self.values["at"] <= 0:
                yield f"There is no weight {model.weights} at this x."
            return
        if self.of_fit("slope_low") <= 0 <= self.of_fit("slope_high"):
            yield "The slope is not clearly different from zero, so the line may never get there."
            if results.fit_count == 1 and not math.isnan(below := self.part("mean_below")):
                yield f"Below the data, the line's band reaches that value at {self.axis.write(below)}."
        elif (
            math.isnan(self.part("low"))
            and not math.isnan(self.part("mean_low"))
            and not results.estimator.why_no_prediction_interval()
        ):
            yield f"With weights {model.weights}, one observation's band gives no limits here."
        elif self.axis.holds_instants and self.values["solved"] < self.of_fit("x_origin"):
            trend = "rising" if self.of_fit("slope") > 0 else "falling"
            yield f"That is before the data begin: the line is {trend} away from this value, not towards it."
        if model.season:
            yield "This is for the trend alone, without the seasons."


def _bands(answers: list[_Answer], results: Results) -> dict[str, str]:
    """The prefixes of the intervals that any of these has, with what they are for."""
    readings = "one observation" if results.replicates == 1 else f"the mean of {results.replicates}"
    has_any = {prefix: any(not math.isnan(each.part(f"{prefix}low")) for each in answers) for prefix in ("", "mean_")}
    return {prefix: what for prefix, what in (("", readings), ("mean_", "the line")) if has_any[prefix]}


def _lone_answer(answer: _Answer, x: str, y: str) -> Section:
    results, level = answer.results, wording.percent(answer.results.model.level)
    rows = [
        [f"{level} interval for {what}", answer.interval(prefix)] for prefix, what in _bands([answer], results).items()
    ]
    if "bias" in answer.values:
        rows.append(["bias", answer.bias])
    if answer.is_solution and not answer.axis.is_time and not math.isnan(answer.part("high")):
        rows.append(["std. error", wording.number(answer.part("se"), SHORT_DIGITS)])
    if not answer.is_solution:
        heading = f"At {x} = {answer.question}, {y} is {answer.value}" + (
            "" if answer.axis.is_linear else " (the median)"
        )
    elif math.isnan(answer.values["solved"]):
        reason = "is flat" if answer.of_fit("slope") == 0 else "is too nearly flat to get there"
        heading = f"{y} never reaches {answer.question}: the line {reason}"
    else:
        heading = f"{y} reaches {answer.question} at {x} = {answer.value}"
    return [Paragraph(heading, "heading"), *([Table([], rows)] if rows else [])]


def _answer_table(answers: list[_Answer], x: str, y: str) -> Section:
    first, results = answers[0], answers[0].results
    questions = [each.question for each in answers]
    columns = {"": [results.titles[each.fit] for each in answers]} if results.fit_count > 1 else {}
    if len(set(questions)) > 1:
        heading = f"Where {y} reaches each value" if first.is_solution else f"{y} at each {x}"
        columns[shortened(y if first.is_solution else x, 16)] = questions
    else:
        heading = f"Where {y} reaches {first.question}" if first.is_solution else f"At {x} = {first.question}"
        columns = columns or {"": questions}
    columns[first.name.capitalize()] = [each.value for each in answers]
    for at, (prefix, what) in enumerate(_bands(answers, results).items()):
        title = what if at else f"{wording.percent(results.model.level)}: {what}"
        columns[title] = [each.interval(prefix, SHORT_DIGITS) for each in answers]
    if "bias" in first.values:
        columns["Bias"] = [each.bias for each in answers]
    if not (first.is_solution or first.axis.is_linear):
        heading += " (medians)"
    return [Paragraph(heading, "heading"), Table(list(columns), list(zip(*columns.values(), strict=True)))]


def _section(results: Results, asked: Answers, name: str, fits: list[int]) -> Section:
    answers = [
        _Answer(results, fit, name, {field: column.item(question, fit) for field, column in asked.columns.items()})
        for fit in fits
        for question in range(asked.question_count)
    ]
    x, y = results.common_name("x"), results.common_name("y")
    section = _lone_answer(answers[0], x, y) if len(answers) == results.fit_count == 1 else _answer_table(answers, x, y)
    caveats = dict.fromkeys(caveat for each in answers for caveat in each.caveats())
    lead = "" if len(answers) == 1 else "For some: "
    return section + [Paragraph(lead + caveat, "note", 2) for caveat in caveats]


def answer_sections(results: Results, shown: list[int]) -> list[Section]:
    """For these fits, in this order."""
    is_ok = results.is_ok
    fits = [fit for fit in shown if is_ok[fit]]
    asked = {"predicted": results.predictions, "solved": results.solutions}
    sections = [_section(results, each, name, fits) for name, each in asked.items() if each.question_count and fits]
    if sections and (reason := results.estimator.why_no_prediction_interval()):
        sections[-1].append(Paragraph(reason, "note", 2))
    return sections
