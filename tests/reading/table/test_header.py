import pytest

from tests.helpers import FIVE, XY, assert_five

ROWS = FIVE.partition("\n")[2]
ALIGNED = ROWS.replace(",", "   ")
FORMS = {
    "title": "Results, 2024 edition\n\n" + FIVE,
    "title with an open quote": '"Results\n' + FIVE,
    "title that holds the names": "y against x\n" + FIVE,
    "metadata": "Operator,none\nRuns,5\n\n" + FIVE,
    "comments": "# made by a logger\n# gain, 2\n" + FIVE,
    "commented header": "# Readings, by day\n# x,y\n#\n" + ROWS,
    "units row": "x,y\n(s),(m)\n" + ROWS,
    "rule under the header": "x,y\n---,---\n" + ROWS,
    "footnotes": FIVE + '\nSource: a survey, b, c, d\n"two\nlines"\n# end\n',
    "blank rows": FIVE.replace("\n", "\n\n").replace("3,4", ",\n   \n3,4"),
    "no last line end": FIVE.rstrip(),
    "CR": FIVE.replace("\n", "\r"),
    "CRLF and a byte-order mark": "\ufeff" + FIVE.replace("\n", "\r\n"),
    "semicolons": "sep=;\n" + FIVE.replace(",", ";"),
    "tabs": FIVE.replace(",", "\t"),
    "bars": "| x | y |\n|---|---|\n" + "".join(f"| {row.replace(',', ' | ')} |\n" for row in ROWS.split()),
    "spaces after commas": FIVE.replace(",", ", "),
    "everything quoted": "".join('"' + row.replace(",", '", "') + '"\n' for row in FIVE.split()),
    "aligned": "  x   y\n" + ALIGNED,
    "aligned under a comment": "# A title of five words\n#  x  y\n" + ALIGNED,
    "trailing delimiters": "x,y\n" + ROWS.replace("\n", ",\n"),
    "a trailing delimiter on the header": "x,y,\n" + ROWS,
    "row names": "x,y\n" + "".join(f"{at + 1},{row}\n" for at, row in enumerate(ROWS.split())),
    "aligned row names": '"x" "y"\n' + "".join(f'"r {at}" {row}\n' for at, row in enumerate(ALIGNED.splitlines())),
    "an index": ",x,y\n" + "".join(f"{at},{row}\n" for at, row in enumerate(ROWS.split())),
    "short rows": "x,y,note\n" + ROWS.replace("3,4", "3,4,seen"),
    "other case and spacing": " X ,Y_\n" + ROWS,
    "a header over two lines": '"x\n",y\n' + ROWS,
    "words as row names": "x,y\n" + "".join(f"r{9 - at},{row}\n" for at, row in enumerate(ROWS.split())),
    "rows that start with a tab": "x\ty\n" + "".join(f",{row}\n" for row in ROWS.split()).replace(",", "\t"),
    "units with a power": "x,y\nm,s^2\n" + ROWS,
    "a blank reading": "x,y\nblank,ND\n" + ROWS,
    "field widths": "# gauge\nx\ty\n20d\t14n\n" + ROWS.replace(",", "\t"),
    "numbered columns": "x,y\n(1),(2)\n" + ROWS,
    "a Markdown rule": "| x | y |\n|:--|--:|\n" + "".join(f"| {row.replace(',', ' | ')} |\n" for row in ROWS.split()),
    "results below": FIVE + "\nslope,1.7\nintercept,0.9\nR2,0.85\n",
    "NUL bytes": FIVE.replace("3,4", "\0" * 600 + "3,4") + "\0" * 30,
    "a JSON array": "[\n"
    + ",\n".join('  {{\n"x": {},\n"y": {}}}'.format(*row.split(",")) for row in ROWS.split())
    + "]",
    "an empty twin": "x,y,y\n" + ROWS.replace("\n", ",\n"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("flags", [XY, ()], ids=["named", "unnamed"])
def test_each_form_gives_the_clean_answer(slr, form, flags):
    record = slr.fit(FORMS[form], *flags)
    assert_five(record)
    assert record["x"].strip().lower() == "x"


@pytest.mark.parametrize("text", [ROWS, "A title\n" + ALIGNED, "# a comment of sorts\n" + ROWS, "x,y\n" + ROWS])
def test_columns_by_position(slr, text):
    assert_five(slr.fit(text, "--x", 1, "--y", 2))


def test_dates_are_x_wherever_they_stand(slr):
    assert slr.fit("used,day\n3,2024-01-01\n7,2024-01-03\n")["slope"] == pytest.approx(2)


def test_names_with_spaces_in_aligned_columns(slr):
    assert_five(slr.fit("floor area   sale price\n" + ALIGNED, "--x", "Floor_Area", "--y", "sale price"))


@pytest.mark.parametrize("flags", [("--x", 2010, "--y", 2011), ("--x", 2, "--y", 3), ()])
def test_years_as_names(slr, flags):
    assert_five(slr.fit("land,2010,2011\n" + "".join(f"a,{row}\n" for row in ROWS.split()), *flags))


def test_what_was_decided_is_said_only_when_it_is_not_plain(slr):
    assert "Read with" not in slr.screen(FIVE).out
    screen = slr.screen("Title\nx;y\ns;m\n1;3,5\n2;5\n3;4\nSource: none\n", *XY).out
    assert "Read with: header on line 2; decimal comma; passed over lines 3, 7" in screen


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("x,y\n9,oops\n" + ROWS, "line 2, column 'y': 'oops'"),
        (FIVE + "oops,9\n", "line 7, column 'x': 'oops'"),
        (FIVE + "inf,inf\n", "line 7, column 'x': 'inf' is infinite"),
        (FIVE.replace("3,4", "# a remark\n3,4"), "line 4, column 'x': '# a remark'"),
        (FIVE + FIVE, "line 7, column 'x': 'x'"),
        (FIVE.replace("3,4", "3,4,000"), "line 4 has 3 fields, not 2"),
        ("x y z\n1 3 0\n2 5\n3 4 0\n4 8 0\n", "line 3 has 2 fields, not 3"),
        ('x,y,note\n1,3,"a\nb"\n\n2,?,c\n3,4,d\n', "line 5, column 'y': '?'"),
    ],
)
@pytest.mark.parametrize("flags", [XY, ("--x", 1, "--y", 2)], ids=["named", "by position"])
def test_no_row_is_lost_to_tolerance(slr, text, said, flags):
    assert said in slr.refusal(text, *flags)


@pytest.mark.parametrize("flags", [["--skip-invalid"], ["--na", "oops"]])
def test_the_ways_on_count_the_row(slr, flags):
    record = slr.fit(FIVE.replace("3,4", "9,oops\n3,4"), *flags)
    assert_five(record, dropped=1)
    assert [(each["code"], each["line"]) for each in record["warnings"]] == [("dropped_rows", 4)]


@pytest.mark.parametrize("size", [16, 1 << 20])
def test_excluded_lines_are_absent_but_keep_their_numbers(slr, small_blocks, size):
    small_blocks(size)
    text = 'y,x\n7,7\nx,y\n1,3\n2,5\n"broken,1,2\n3,4\n4,8\n5,10\n6,NA\n'
    record = slr.fit(text, *XY, "--exclude", "1-2,6")
    assert_five(record, dropped=1)
    assert record["warnings"][0]["line"] == 10


@pytest.mark.parametrize(
    ("text", "flags", "said"),
    [
        ("weight,height,age\n1,2,3\n", ("--x", "hieght", "--y", "age"), "The columns are 'height', 'weight', 'age'"),
        ("a,b,c\n1,2,3\n2,3,5\n", (), "choose the columns with --x and --y"),
        ("x,y,y\n1,2,3\n2,3,5\n", XY, "choose by position: 2 and 3"),
        (ROWS, XY, "no header"),
        ("x,y\na,b\nc,d\n", XY, "no row has a number or date in 'x' or 'y'"),
        (FIVE, ("--x", "x", "--y", 1), "both 'x'"),
        (FIVE, ("--x", 1, "--y", 3), "no column '3'"),
        ("", XY, "no data"),
    ],
)
def test_columns_that_cannot_be_told(slr, text, flags, said):
    assert said in slr.refusal(text, *flags)


ITEMS = "".join(f"a,{row}\n" for row in ROWS.split())


@pytest.mark.parametrize(
    ("text", "flags", "dropped"),
    [
        ("land,2020,2010\n" + ITEMS, (), 0),
        (",0,1\n" + ITEMS, (), 0),
        ("450nm,600nm\n" + ROWS, ("--x", "450nm", "--y", "600nm"), 0),
        (ITEMS.replace("a", "#ff0000", 2), (), 0),
        ("colour,x,y\n" + ITEMS.replace("a", "#ff0000"), (), 0),
        ("NA,NA\n" + ROWS, (), 1),
        (FIVE.replace("3,4", "9,3-Apr-24\n3,4"), ("--skip-invalid",), 1),
    ],
)
def test_headers_and_rows_that_look_like_each_other(slr, text, flags, dropped):
    assert_five(slr.fit(text, *flags), dropped)


@pytest.mark.parametrize("firsts", ["0.5 1.5 2.5 3.5 4.5", "9 8 7 6 5", "2020-01 2020-02 2020-03 2020-04 2020-05"])
def test_a_header_one_name_short_shifts_nothing(slr, firsts):
    text = "x,y\n" + "".join(f"{first},{row}\n" for first, row in zip(firsts.split(), ROWS.split(), strict=True))
    assert "2 names for 3 fields" in slr.refusal(text, *XY)
    assert_five(slr.fit(text, "--x", "$2", "--y", "$3"))


def test_a_setting_above_the_table_is_not_its_header(slr):
    text = "Time,13:26:33\nSerial number,265418\n\nTime,A1\n" + ROWS
    assert_five(slr.fit(text, "--x", "Time", "--y", 2))


def test_a_number_that_is_both_a_name_and_a_position(slr):
    text = "time,1,2\ns,V,V\n" + "".join(f"{row},{2 * int(row[0])}\n" for row in ROWS.split())
    assert "'`2`' for the name or '$2'" in slr.refusal(text, "--x", "time", "--y", 2)
    assert_five(slr.fit(text, "--x", "$1", "--y", "$2"))
    assert slr.fit(text, "--x", "time", "--y", "`2`", "--save", "model.json")["slope"] == pytest.approx(2)
    assert float(slr("predict", "model.json", "data.csv", "--inverse").rows[1]["solved"]) == pytest.approx(1)


def test_encodings(slr):
    text = FIVE.replace("x,y", "Fläche (m²),Preis €")
    for encoding in "utf-8", "cp1252", "utf-16":
        assert_five(slr.fit(text.encode(encoding), "--x", "Fläche (m²)", "--y", "Preis €"))
    russian = FIVE.replace("x,y", "цена,вес").encode("cp1251")
    assert "--encoding" in slr.refusal(russian, "--x", "цена", "--y", "вес")
    assert_five(slr.fit(russian, "--x", "цена", "--y", "вес", "--encoding", "cp1251"))
