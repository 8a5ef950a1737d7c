from tests.helpers import FIVE
from tests.reading.writers import WRITERS


def rows_of(screen):
    return [line.split() for line in screen.splitlines()]


def test_kinds_counts_and_statistics(slr, small_blocks):
    small_blocks(64)
    text = "Title\nname;day;size;spare\na;2024-01-01;1,5;\n;2024-01-03;NA;\nc;2024-01-05;4,5;\nd;2024-01-07;big;\n"
    ran = slr("describe", slr.write(text))
    assert "4 rows, 4 columns" in ran.out and "header on line 2; decimal comma" in ran.out
    for row in (
        "1 name text 3 1 0",
        "2 day date 4 0 0",
        "3 size number 2 1 1",
        "4 spare empty 0 4 0",
        "3 size 3 4.5 1.5 4.5",
    ):
        assert row.split() in rows_of(ran.out)
    assert "2 day 2024-01-04 6.66667 days² 2024-01-01 2024-01-07" in ran.prose
    assert "line 6, column 'size': 'big'" in ran.prose


def test_the_sheet_and_the_totals_are_named(slr):
    rows = [["x", "y"], *([*map(int, row.split(","))] for row in FIVE.split()[1:]), ["Total", 30]]
    ran = slr("describe", slr.write(WRITERS["xlsx"](rows)))
    assert "sheet 'data'; header on row 1; totals or means on row 7 left out" in ran.out
    assert ["2", "y", "6", "8.5", "3", "10"] in rows_of(ran.out)


def test_a_date_format_applies_to_the_columns_that_it_reads(slr):
    rows = rows_of(slr("describe", slr.write("day,n\n01/02/2024,5\n02/02/2024,7\n"), "--date-format", "%d/%m/%Y").out)
    assert ["1", "day", "date", "2", "0"] in rows and ["2", "n", "number", "2", "0"] in rows


def test_a_table_of_text_alone(slr):
    assert ["2", "b", "text", "2", "0"] in rows_of(slr("describe", slr.write("a,b\np,q\nr,s\n")).out)


def test_a_very_wide_table_is_described_in_part(slr, monkeypatch):
    monkeypatch.setattr("slr_cli.reading.limits.DESCRIBED_COLUMNS", 2)
    said = slr("describe", slr.write("a,b,third\n1,2,3\n4,5,6\n")).out
    assert "3 columns, of which the first 2 are shown" in said and "third" not in said
