import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slr_cli.errors import InputError
from slr_cli.reading.formats.lines import Chunk
from slr_cli.reading.formats.tokenizer import FieldScan
from tests.helpers import XY, assert_five

BARE = st.from_regex(r'([a1 ][a1 "]{0,3})?', fullmatch=True)
QUOTED = st.text('a1 ,"\n\r', max_size=5).map(lambda text: '"' + text.replace('"', '""') + '"')
# A line break and a digit between two lone quotes is taken for ditto marks, and refused.
QUOTED = QUOTED.filter(lambda cell: not ("1" in cell and cell[1] in ",\r\n" and cell[-2] in ",\r\n"))
RECORDS = st.lists(st.lists(BARE | QUOTED, min_size=1, max_size=4).map(",".join), min_size=1, max_size=25)


@settings(max_examples=300)
@given(records=RECORDS, end=st.sampled_from(["\n", "\r\n", "\r"]))
def test_cells_and_lines_equal_those_of_the_csv_module(records, end):
    text = end.join(records) + end
    reader, expected, lines = csv.reader(io.StringIO(text, newline="")), [], [1]
    for row in reader:
        expected.append([*row, "", "", ""][:3])
        lines.append(reader.line_num + 1)
    fields = FieldScan(Chunk(text.encode(), 1, reader.line_num), ",", 3)
    assert [*map(list, zip(*(fields.column(at).text.to_pylist() for at in range(3)), strict=True))] == expected
    assert list(fields.lines) == lines[:-1]


@pytest.mark.parametrize("size", [16, 23, 50, 1 << 20])
@pytest.mark.parametrize("note", ['"see\n7,99,below"', '"a ""b"",\r\n"', '5" pipe', '""', '"""\n"""'])
def test_quotes_do_not_depend_on_where_blocks_are_cut(slr, small_blocks, size, note):
    small_blocks(size)
    rows = "".join(f"{x},{note},{y}\n" for x, y in zip(range(1, 6), (3, 5, 4, 8, 10), strict=True))
    assert_five(slr.fit("x,note,y\n" + rows, *XY))


@pytest.mark.parametrize("size", [16, 1 << 20])
@pytest.mark.parametrize("later", ["e", '"e', '"e"'])
def test_a_quote_never_closed_names_its_line(slr, small_blocks, size, later):
    small_blocks(size)
    text = f'x,y,note\n1,3,"a\nb"\n9,9,"c\n2,5,d\n3,4,{later}\n4,8,f\n5,10,g\n'
    assert "line 4 opens a quote" in slr.refusal(text, *XY)


def test_a_stray_quote_does_not_swallow_rows():
    with pytest.raises(InputError, match="line 8"):
        FieldScan(Chunk(b'1,"a\n2,b\n3,"c\n', 8, 3), ",", 2)
