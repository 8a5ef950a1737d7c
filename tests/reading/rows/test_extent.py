import pytest

from tests.helpers import FIVE, XY, assert_five, codes
from tests.reading.writers import WRITERS, book, edited, saved

SECOND = "2,47\n4,68\n7,89\n"
ROWS = [["x", "y"], [1, 3], [2, 5], [3, 4], [4, 8], [5, 10]]


@pytest.fixture(autouse=True, params=[16, 1 << 20])
def any_block_size(request, small_blocks):
    small_blocks(request.param)


@pytest.mark.parametrize(
    ("between", "line"),
    [("\nx,y\n", 8), ("\n# run 2\n", 8), ("# run 2\nx,y\n", 8), (",\nRun 2,\na,b\n", 8), ("x,height\n", 7)],
)
@pytest.mark.parametrize("flags", [[], ["--skip-invalid"]])
def test_a_second_table_is_never_joined_to_the_first(slr, between, line, flags):
    text = FIVE + between + SECOND
    assert f"second table begins at line {line}; --exclude {line}- " in slr.refusal(text, *XY, *flags)
    record = slr.fit(text, *XY, "--exclude", f"{line}-")
    assert_five(record)
    assert record["n_excluded"] == (4 if "height" in between else 0)


def test_a_stray_cell_under_a_blank_row_starts_no_table(slr):
    text = FIVE.replace("3,4", "\n9,ND\n10,ND\n3,4")
    assert "line 5, column 'y': 'ND' is not a number; use --na 'ND'" in slr.refusal(text)
    assert_five(slr.fit(text, "--skip-invalid"), dropped=2)


def test_a_header_repeated_by_cat_is_offered_alone(slr):
    assert "--exclude 4 fits both parts" in slr.refusal(FIVE.replace("3,4", "x,y\n3,4"))


@pytest.mark.parametrize("flags", [[], ["--skip-invalid"]])
def test_many_rows_of_digits_are_no_footnotes(slr, flags):
    assert "line 7, '6;11', begins 3 rows of digits" in slr.refusal(FIVE + "6;11\n7;13\n8;14\n", *XY, *flags)


def test_other_columns_may_run_on_below_the_chosen_ones(slr):
    assert_five(slr.fit("x,y,a,b\n" + FIVE[4:].replace("\n", ",1,2\n") + ",,3,4\n" * 5, *XY))


def test_many_unreadable_rows_are_not_offered_for_skipping(slr):
    message = slr.refusal(FIVE + "6,11 (est.)\n7,13 (est.)\n8,14 (est.)\n")
    assert "3 rows from this line on" in message and "--" not in message


def test_a_last_line_that_was_cut_off_is_dropped_and_counted(slr):
    text = FIVE.replace("\n", ",a\n") + "6,1"
    assert_five(slr.fit(text, *XY), dropped=1)
    assert slr.fit(text + "\n", *XY)["n"] == slr.fit(text.replace("3,4,a", "3,4"), *XY)["n"] == 6


@pytest.mark.parametrize(
    "rows", ['1,3,A,B\n2,5,",B\n3,4,",B\n4,8,A,B\n', '1,3,A,B\n2,5,A,"\n3,4,A,B\n', 'A,B,1,3\n",",2,5\nA,B,3,4\n']
)
def test_ditto_marks_swallow_no_rows(slr, rows):
    header = "x,y,a,b\n" if rows[0] == "1" else "a,b,x,y\n"
    assert 'line 3 has a lone "' in slr.refusal(header + rows, *XY)


def test_nul_bytes_amid_a_line_join_no_numbers(slr):
    text = FIVE.replace("3,4", "9,1" + "\0" * 40 + "7\n3,4")
    assert "line 4, '9,1', breaks off in NUL" in slr.refusal(text, *XY)
    assert_five(slr.fit(text, *XY, "--exclude", 4))


def test_excluded_rows_are_counted_and_said(slr):
    text = "Title\n" + FIVE.replace("3,4", "9,9\n\n8,8\n3,4") + "7,7\n"
    flags = *XY, "--exclude", "1,5-7,11-40"
    assert slr.fit(text, *flags)["n_excluded"] == 3
    assert "5 rows used, none dropped, 3 excluded" in slr.screen(text, *flags).out
    assert list(slr("fit", "data.csv", *flags, "--format", "csv").rows[0])[-2:] == ["warnings", "n_excluded"]


def test_in_predict_a_row_that_fills_the_other_columns_is_no_note(slr):
    slr.fit(FIVE, "--save", "model.json")
    ran = slr("predict", "model.json", slr.write("id,x,note\na,1,ok\nb,2,ok\nc,three,ok\n"))
    assert ran.code == 1 and "line 4, column 'x': 'three'" in ran.err
    assert slr("predict", "model.json", slr.write("id,x,note\n-,(m),-\na,1,ok\nSource,survey\n")).code == 0


def with_hidden_rows(format):
    rows = [*ROWS[:3], [9, 99], *ROWS[3:]]
    if format == "ods":
        row = b'<table:table-row><table:table-cell office:value-type="float" office:value="9"'
        hidden = row.replace(b"row>", b'row table:visibility="filter">')
        return edited(WRITERS["ods"](rows), "content.xml", row, hidden)
    workbook = book(data=rows)
    workbook["data"].row_dimensions[4].hidden = True
    return saved(workbook.save)


@pytest.mark.parametrize("format", ["xlsx", "ods"])
def test_hidden_rows_are_fitted_and_named_unless_excluded(slr, format):
    record = slr.fit(with_hidden_rows(format))
    assert record["n"] == 6 and ("hidden_rows", 4) in [(each["code"], each["line"]) for each in record["warnings"]]
    record = slr.fit(with_hidden_rows(format), "--exclude", "hidden")
    assert_five(record)
    assert (record["n_excluded"], codes(record)) == (1, [])
    assert "needs an .xlsx or .ods" in slr.refusal(FIVE, "--exclude", "hidden")


@pytest.mark.parametrize("engine", ["openpyxl", "odf"])
def test_merged_labels_and_x_cover_their_rows(slr, engine):
    import pandas as pd

    index = pd.MultiIndex.from_product([["north", "south"], [1, 3], [0, 1]], names=["g", "x", "repeat"])
    frame = pd.DataFrame({"y": [1, 3, 5, 7, 2, 2, 8, 8]}, index)
    found = slr.fits(saved(lambda to: frame.to_excel(to, engine=engine)), *XY, "--by", "g")
    assert [(each["group_g"], each["n"], each["slope"]) for each in found] == [("north", 4, 2), ("south", 4, 3)]
