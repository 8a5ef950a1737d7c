"""Applies a saved model to the rows of a file."""

from collections.abc import Callable

from slr_cli.analysis.prediction import RowPrediction
from slr_cli.analysis.saved import load_model
from slr_cli.options.predict_options import PredictOptions
from slr_cli.output.export.files import Outputs
from slr_cli.output.export.row_files import write_rows
from slr_cli.progress import Progress
from slr_cli.reading.formats.source import FileSource
from slr_cli.row_table import RowTable


def predict_rows(
    model_path: str, path: str, options: PredictOptions, progress: Progress, print_rows: Callable[[RowTable], None]
) -> list[str]:
    """Writes the rows to the options' file, or else hands them to `print_rows`. Returns the notes for the user."""
    prediction = RowPrediction(load_model(model_path).at_level(options.level), options)
    target = options.output_path
    with Outputs([target] if target else [], [path, model_path]) as outputs:
        with prediction.rows(FileSource(path), progress) as rows:
            if target:
                write_rows(rows, target, outputs)
            else:
                print_rows(rows)
        outputs.commit()
    return rows.renaming_notes() + prediction.remarks
