"""--season: how far each season lies from the trend. The fit itself is in `least_squares.py`."""

import math

from slr_cli import wording
from slr_cli.analysis.extras.base import Extra
from slr_cli.analysis.fitting import Analysis
from slr_cli.arrays import Columns, objects
from slr_cli.core.seasons import SEASONS
from slr_cli.document import Addition, Paragraph, Table
from slr_cli.fields import TEXT
from slr_cli.result import Results


class SeasonLevels(Extra):
    fields = {"season": TEXT}

    def compute(self, analysis: Analysis) -> Columns:
        return {"season": objects([self.options.season] * len(analysis.errors))}

    def present(self, analysis: Analysis, results: Results) -> Addition:
        if results.fit_count > 1:
            return Addition()
        levels = zip(
            SEASONS[str(self.options.season)].names, analysis.estimate.line.season_offsets[0].tolist(), strict=True
        )
        known = [
            (name, f"{'+' if offset > 0 else ''}{wording.number(offset, 3)}")
            for name, offset in levels
            if math.isfinite(offset)
        ]
        width = len(known) if len(known) <= 7 else 6
        rows = [
            ["", *row]
            for start in range(0, len(known), width)
            for row in zip(*known[start : start + width], strict=True)
        ]
        table = Table([], [row + [""] * (width + 1 - len(row)) for row in rows])
        return Addition(sections=[[Paragraph("What each season adds to the trend", "heading"), table]])
