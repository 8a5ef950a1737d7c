"""Says what was decided in reading a table, where it was not the plain case."""

from slr_cli.reading.rows.classify import RowClassifier
from slr_cli.reading.values.dates import EIGHT_DIGITS, ISO, DateStyle
from slr_cli.reading.values.parse import Style
from slr_cli.wording import lines_in_words, listing, plural, quoted


def _style_note(name: str, style: Style) -> list[str]:
    if isinstance(style, DateStyle):
        if style.family == EIGHT_DIGITS:
            return [f"{name} as YYYYMMDD dates"]
        if style.is_given or style.family.startswith(ISO):
            return []
        if style.rival:
            return []
        day, month = style.family.find("%d"), style.family.find("%m")
        is_year_last = not style.family.lower().startswith("%y") and min(day, month) >= 0
        return [f"{'day' if day < month else 'month'}-first dates" if is_year_last else f"dates as {style.family}"]
    notes = ["decimal comma"] if style.mark == "," and style.is_proven else []
    if style.unit:
        notes.append(f"{name} as a fraction (12% is 0.12)" if style.unit == "%" else f"{name} in {style.unit}")
    return notes


def decisions(classifier: RowClassifier) -> list[str]:
    reader, table = classifier.reader, classifier.reader.table
    grid, layout = table.grid, table.layout
    notes = []
    if table.sheet_count > 1:
        others = f" (also fitting: {listing(list(table.other_sheets))})" if table.other_sheets else ""
        notes.append(f"sheet {quoted(str(grid.sheet))}{others}")
    if layout.header is None:
        notes.append(f"no header, data from {grid.line_word} {layout.first_line}" if layout.title_rows else "no header")
    elif layout.title_rows:
        notes.append(f"header on {grid.line_word} {layout.header.line}")
    if layout.has_row_names:
        notes.append("row names in the first field")
    for column in reader.columns:
        notes += _style_note(column.name, column.style)
    if classifier.note_count:
        lines = lines_in_words(grid.line_word, classifier.note_lines, classifier.note_count)
        many = f"{plural(classifier.note_count, 'row')} without values: " if classifier.note_count > 10 else ""
        notes.append(f"passed over {many}{lines}")
    return list(dict.fromkeys(notes))
