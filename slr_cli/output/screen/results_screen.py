"""The results of any number of fits, for people."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from slr_cli.document import Section
from slr_cli.output.screen.layout import StyledLine, lines_of
from slr_cli.output.screen.one_fit import fit_sections
from slr_cli.result import Results

if TYPE_CHECKING:
    from slr_cli.picture import Picture

MOST_FITS_ON_SCREEN = 200


def sections_of(results: Results, most_fits: int | None = None) -> list[Section]:
    if not results.is_ok.any():
        return []
    if results.fit_count == 1:
        return fit_sections(results)
    from slr_cli.output.screen.many_fits import overview_sections

    return overview_sections(results, most_fits)


def screen_lines(results: Results, picture: "Picture | None" = None) -> Iterator[StyledLine]:
    """With a chart in text, if there is a picture."""
    yield from lines_of(sections_of(results, MOST_FITS_ON_SCREEN))
    if picture:
        from slr_cli.output.charts.text_chart import text_chart

        yield StyledLine("")
        yield from text_chart(results, picture)
