"""Says what was decided in reading a table, where it was not the plain case."""

from slr_cli.options.read_options import EPOCH
from slr_cli.reading.reader import Reader
from slr_cli.reading.rows.account import RowAccount
from slr_cli.reading.terms import ChosenColumn
from slr_cli.reading.values.dates import EIGHT_DIGITS, ISO, DateStyle
from slr_cli.reading.values.numbers import NumberStyle
from slr_cli.wording import lines_in_words, listing, plural, quoted

MOST_NOTES = 6  # about columns
TICKS = {1e6: "seconds", 1e3: "ms", 1.0: "µs", 1e-3: "ns"}


def _about_dates(name: str, style: DateStyle) -> list[str]:
    if style.family == EIGHT_DIGITS:
        return [f"{name} as YYYYMMDD dates"]
    if style.family == EPOCH:
        return [f"{name} as {TICKS[style.tick]} since 1970"]
    if style.is_given or style.rival or style.family.startswith((ISO, "%Y%m%d")):
        return []
    if "%q" in style.family:
        return ["quarters as their first days"]
    day, month = style.family.find("%d"), style.family.find("%m")
    is_year_last = not style.family.lower().startswith("%y") and min(day, month) >= 0
    return [f"{'day' if day < month else 'month'}-first dates" if is_year_last else f"dates as {style.family}"]


def _about_numbers(name: str, style: NumberStyle) -> list[str]:
    notes = ["decimal comma"] if style.mark == "," and style.is_proven else []
    if style.is_mixed:
        notes.append(f"{name} converted to {style.written_in}")
    elif style.unit:
        notes.append(f"{name} as a fraction (12% is 0.12)" if style.unit == "%" else f"{name} in {style.unit}")
    return notes


def _about_column(column: ChosenColumn) -> list[str]:
    if isinstance(column.style, NumberStyle):
        return _about_numbers(column.name, column.style)
    notes = _about_dates(column.name, column.style) if isinstance(column.style, DateStyle) else []
    return [*notes, f"{column.name} with the times of day in {column.clock.name}"] if column.clock else notes


def decisions(reader: Reader, account: RowAccount) -> list[str]:
    table, word, layout = reader.table, reader.grid.line_word, reader.table.layout
    notes = []
    if table.sheet_count > 1:
        others = f" (also fitting: {listing(table.other_sheets)})" if table.other_sheets else ""
        notes.append(f"sheet {quoted(str(reader.grid.sheet))}{others}")
    if reader.options.transpose:
        notes.append("rows as columns")
    if layout.header is None:
        notes.append(f"no header, data from {word} {layout.first_line}" if layout.title_rows else "no header")
    elif layout.title_rows:
        notes.append(f"header on {word} {layout.header.line}")
    if layout.has_row_names:
        notes.append("row names in the first field")
    if layout.lacks_a_name:
        notes.append("a header that is one name short")
    about_columns = list(dict.fromkeys(note for column in reader.columns for note in _about_column(column)))
    notes += about_columns if len(about_columns) <= MOST_NOTES else [*about_columns[:MOST_NOTES], "and so on"]
    if passed := account.notes:
        many = f"{plural(passed.count, 'row')} without values: " if passed.count > len(passed.lines) else ""
        notes.append(f"passed over {many}{lines_in_words(word, passed.lines, passed.count)}")
    if account.cut_line:
        notes.append(f"{word} {account.cut_line} is cut off")
    return list(dict.fromkeys(notes + account.unseen_values[:MOST_NOTES]))


def shown_in_utc(reader: Reader) -> list[str]:
    """For results that quote the dates of these columns."""
    zoned = (key for key in reader.keys if isinstance(key.style, DateStyle) and "%z" in key.style.family)
    return [f"{key.name} shown in UTC" for key in zoned]
