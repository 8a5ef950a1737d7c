"""The text that the page and the workbook share."""

from datetime import datetime
from typing import NamedTuple

from slr_cli import __version__
from slr_cli.document import Paragraph, Section
from slr_cli.output.screen.results_screen import sections_of
from slr_cli.result import Provenance, Results
from slr_cli.wording import plural


class ReportSections(NamedTuple):
    opening: list[Section]  # the heading, and what must not be missed
    body: list[Section]
    origin: Section


def _requirements(provenance: Provenance) -> Section:
    section: Section = []
    for requirement, failures in provenance.verdicts:
        section += [Paragraph(f"Requirement not met. {line}", "warning") for line in failures]
        section += [] if failures else [Paragraph(f"Requirement met: {requirement}")]
    return section


def report_sections(results: Results, provenance: Provenance, most_fits: int | None = None) -> ReportSections:
    heading, *rest = filter(None, sections_of(results, most_fits))
    if provenance.title:
        demoted = [
            each._replace(style="heading") if isinstance(each, Paragraph) and each.style == "title" else each
            for each in heading
        ]
        heading = [Paragraph(provenance.title, "title"), *demoted]
    if provenance.exclusions:
        excluded = f" ({plural(results.excluded_count, 'row')} excluded)" if results.excluded_count else ""
        heading = [*heading, Paragraph(f"Rows were chosen with {' '.join(provenance.exclusions)}{excluded}.")]
    warnings = [each for each in rest if isinstance(each[0], Paragraph) and each[0].style == "warning"]
    failed: Section = [Paragraph(f"Not fitted: {line}", "warning") for line in results.failures()]
    made = f"Made by slr {__version__} on {datetime.now().astimezone():%Y-%m-%d at %H:%M (UTC%z)}, with:"
    return ReportSections(
        opening=list(filter(None, [heading, _requirements(provenance), failed, *warnings])),
        body=[each for each in rest if each not in warnings],
        origin=[Paragraph(made, "note"), Paragraph(provenance.command, "code")],
    )
