import pytest

from tests.helpers import codes

Y = [3, 5, 4, 8, 10]


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        ([5, 10, 15, 30, 35], [40, 45]),
        ([0.3, 0.1, 0.2, 0.2, 0.4], [0.5, 0.6]),
        (["2024-01-04", "2024-01-05", "2024-01-08", "2024-01-09", "2024-01-10"], ["2024-01-11", "2024-01-12"]),
        (["2023-09-01", "2023-10-01", "2023-12-01", "2024-01-01", "2024-02-01"], ["2024-03-01", "2024-04-01"]),
        (["2023-10-31", "2023-11-30", "2023-12-31", "2024-01-31", "2024-02-29"], ["2024-03-31", "2024-04-30"]),
        (["2023Q1", "2023Q2", "2023Q3", "2023Q4", "2024Q1"], ["2024-04-01", "2024-07-01"]),
        ([f"{year}-07-01" for year in range(2019, 2024)], ["2024-07-01", "2025-07-01"]),
        (["2024-01-01", "2024-01-29", "2024-02-26", "2024-03-25", "2024-04-22"], ["2024-05-20", "2024-06-17"]),
    ],
)
def test_the_next_steps(slr, x, expected):
    record = slr.fit({"x": x, "y": Y}, "--ahead", 2)
    assert [each["at"] for each in record["predictions"]] == [
        f"{at}T00:00:00" if isinstance(at, str) else at for at in expected
    ]
    assert record["predictions"] == slr.fit({"x": x, "y": Y}, "--at", expected[0], "--at", expected[1])["predictions"]
    assert codes(record).count("extrapolation") == 1


def test_each_group_goes_on_from_its_own_end_and_uneven_ones_fail(slr, small_blocks):
    small_blocks(30)
    data = {"g": list("abc") * 5, "x": [1, 10, 1, 2, 20, 2.5, 3, 30, 3.1, 4, 40, 7, 5, 50, 7.4], "y": Y * 3}
    first, second, third = slr.fits(data, "--by", "g", "--ahead", 1, "--log", "x")
    assert [each["predictions"][0]["at"] for each in (first, second)] == [6, 60]
    assert "steps evenly" in third["message"]


def test_summer_time_is_no_part_of_a_daily_step(slr):
    days = [f"2024-03-{day}T09:00+01:00" for day in (27, 28, 29, 30)] + ["2024-03-31T09:00+02:00"]
    assert slr.fit({"x": days, "y": Y}, "--ahead", 2)["predictions"][1]["at"] == "2024-04-02T07:00:00"
