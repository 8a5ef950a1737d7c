"""Applies a saved model to the rows of a file."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from slr_cli.analysis.prediction import RowPrediction
from slr_cli.analysis.saved import load_model
from slr_cli.options.predict_options import PredictOptions
from slr_cli.output.export.files import Outputs
from slr_cli.output.export.row_files import write_rows
from slr_cli.paths import extension
from slr_cli.progress import Progress
from slr_cli.reading.formats.source import FileSource
from slr_cli.row_table import RowTable


def predict_rows(
    model_path: str, path: str, options: PredictOptions, progress: Progress, print_rows: Callable[[RowTable], None]
) -> list[str]:
    """Writes the rows to the options' file, or else hands them to `print_rows`. Returns the notes for the user."""
    prediction = RowPrediction(load_model(model_path).at_level(options.level), options)
    target = options.output_path
    with ExitStack() as stack:
        outputs = stack.enter_context(Outputs([target] if target else [], [path, model_path], prints_rows=not target))
        # The rows for a workbook are counted first, so a pipe must be kept.
        open_rows = partial(prediction.rows, FileSource(path, stack if extension(target) == "xlsx" else None), progress)
        if target:
            notes = write_rows(open_rows, target, outputs)
        else:
            with open_rows() as rows:
                print_rows(rows)
            notes = rows.renaming_notes()
        outputs.commit()
    return notes + prediction.remarks
