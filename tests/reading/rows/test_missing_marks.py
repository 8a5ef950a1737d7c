import pytest

from tests.helpers import FIVE, XY, assert_five


@pytest.mark.parametrize("mark", ["-999", "-99.99", "-9999.0", "1e20", "-9.96921E+36"])
@pytest.mark.parametrize("size", [16, 1 << 20])
def test_a_mark_far_from_the_rest_is_refused(slr, small_blocks, mark, size):
    small_blocks(size)
    text = FIVE.replace("3,4", f"6,{mark}\n3,4") + f"7,{mark}\n"
    message = slr.refusal(text, *XY)
    assert "line 4" in message and f"--na {mark} drops" in message and "--na none" in message
    assert_five(slr.fit(text, *XY, "--na", mark), dropped=2)
    assert slr.fit(text, *XY, "--na", "none")["n"] == 7


def test_two_marks_do_not_hide_each_other(slr):
    assert "--na -999 " in slr.refusal(FIVE + "6,-999\n7,-999.9\n", *XY)


@pytest.mark.parametrize("y", [[-1200, -1100, -999, -910], [1e19, 5e20, 9e20, 12e20], [3, 5, 4, -99], [3, 5, 4, -998]])
def test_other_numbers_are_numbers(slr, y):
    assert slr.fit({"x": [1, 2, 3, 5], "y": y})["n"] == 4


def test_for_positive_nines_the_warning_offers_na(slr):
    [warning] = slr.fit({"x": range(9), "y": [1, 3, 2, 5, 9999, 4, 7, 6, 9]})["warnings"]
    assert "--na 9999" in warning["message"]
