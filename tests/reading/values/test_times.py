import datetime
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.helpers import XY, assert_five
from tests.reading.writers import WRITERS

Y = [3, 5, 4, 8, 10]
HOURLY = (*XY, "--per", "hour")


def table(cells):
    return {"x": [f'"{cell}"' for cell in cells], "y": Y}


def by_hour(start):
    return pd.date_range(start, periods=5, freq="h")


@pytest.mark.parametrize(
    ("cells", "flags", "origin"),
    [
        (by_hour("2026-12-01 22:00").strftime("%Y%m%dT%H%M%S"), [], "2026-12-01T22"),
        (by_hour("2026-12-01 22:00").strftime("%Y%m%dT%H%M%S+0100"), [], "2026-12-01T21"),
        (by_hour("2026-12-09 22:00").strftime("%a %b %e %H:%M:%S UTC %Y"), [], "2026-12-09T22"),
        (by_hour("2026-12-01 22:00").strftime("%a %d %b %Y %I:%M:%S %p EST"), [], "2026-12-02T03"),
        (
            [*(f"2024-06-01 {hour}:00" for hour in (22, 23, 24)), "2024-06-02 01:00", "2024-06-02 02:00"],
            [],
            "2024-06-01T22",
        ),
        (
            [f"2024-10-27 {time}" for time in ("01:00 CEST", "02:00 CEST", "02:00 CET", "03:00 CET", "04:00 CET")],
            [],
            "2024-10-26T23",
        ),
        *(
            (
                [(1_796_158_800 + 3600 * at) * 1000**power for at in range(5)],
                ["--date-format", "epoch"],
                "2026-12-01T21",
            )
            for power in range(4)
        ),
        (
            by_hour("2026-12-01 10:00").strftime("%d.%m.%Y %I:%M %p"),
            ["--date-format", "%d.%m.%Y %H:%M %p"],
            "2026-12-01T10",
        ),
    ],
)
def test_spellings_of_instants(slr, cells, flags, origin):
    record = slr.fit(table(cells), *HOURLY, *flags, "--at", cells[2])
    assert (record["slope"], record["x_origin"]) == (pytest.approx(1.7), f"{origin}:00:00")
    assert record["predictions"][0]["predicted"] == pytest.approx(6)


def test_random_instants_equal_those_of_strftime(slr):
    seconds = np.random.default_rng(0).integers(-(10**10), 10**10, 300)
    moments = [datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=int(each)) for each in seconds]
    for format in "%d %B %Y %I:%M:%S %p", "%m/%d/%Y %H:%M:%S":
        record = slr.fit({"x": [each.strftime(format) for each in moments], "y": seconds}, "--per", "second")
        assert (record["n"], record["slope"], record["rmse"]) == (300, pytest.approx(1, rel=1e-14), 0)


def test_a_zone_with_several_meanings_is_named_with_a_way_on(slr):
    data, format = table(by_hour("2024-01-01").strftime("%Y-%m-%d %H:%M IST")), "%Y-%m-%d %H:%M IST"
    assert f"zone IST, which is unknown or has several meanings (--date-format '{format}'" in slr.refusal(data, *HOURLY)
    assert slr.fit(data, *HOURLY, "--date-format", format)["slope"] == pytest.approx(1.7)


@pytest.mark.parametrize(
    ("cells", "per"),
    [
        (["2023Q3", "2023Q4", "2024Q1", "2024Q2", "2024Q3"], "quarter"),
        (["Q3 2023", "Q4 2023", "Q1 2024", "Q2 2024", "Q3 2024"], "quarter"),
        (["11/1/2023", "12/1/2023", "1/1/2024", "2/1/2024", "3/1/2024"], "month"),
        (["1/11/2023", "1/12/2023", "1/1/2024", "1/2/2024", "1/3/2024"], "month"),
        (pd.period_range("2024-01", periods=5, freq="W").astype(str), "week"),
    ],
)
def test_the_calendar_steps_evenly(slr, cells, per):
    record = slr.fit(table(cells), *XY, "--per", per)
    assert (record["slope"], record["intercept"], record["x_unit"]) == (pytest.approx(1.7), pytest.approx(2.6), per)


def test_a_day_is_its_share_of_its_month(slr):
    data = table([f"2023-{month:02}-01" for month in range(1, 6)])
    questions = "--at", "2023-02-15", "--solve", 2.6 + 1.7 * 3.5
    fitted = slr.fit(data, *XY, "--per", "month", *questions, "--save", "model.json")
    for record in fitted, *slr("predict", "model.json", *questions, "--format", "json").records:
        assert record["predictions"][0]["predicted"] == pytest.approx(2.6 + 1.7 * 1.5)
        assert record["solutions"][0]["solved"] == "2023-04-16T00:00:00"
    assert json.loads(Path("model.json").read_text())["version"] == 2
    assert slr.fit("x,y\n2023-01-17,1\n2023-03-09,2\n", "--per", "month")["x_origin"] == "2023-01-17T00:00:00"
    per_year, per_decade = (slr.fit(data, "--per", per)["slope"] for per in ("year", "decade"))
    assert per_decade == pytest.approx(10 * per_year)


@pytest.mark.parametrize(
    ("last", "format", "said"), [("today", "%d/%m/%y", "'today'"), ("01/02/62", "%d/%m/%y", "century")]
)
def test_a_given_format_guesses_nothing(slr, last, format, said):
    assert said in slr.refusal(table([*(f"0{day}/02/70" for day in range(1, 5)), last]), "--date-format", format)


def test_an_unreadable_x_is_not_blamed_on_per(slr):
    assert "'week 1' is not a number" in slr.refusal(table([f"week {at}" for at in range(1, 6)]), *HOURLY)


LOG = [(moment.date(), moment.time(), y) for moment, y in zip(by_hour("2026-12-01 22:00"), Y, strict=True)]


@pytest.mark.parametrize("format", ["csv", "xlsx", "parquet"])
def test_dates_that_repeat_take_the_times_beside_them(slr, format):
    content = WRITERS[format]([["date", "time", "y"], *map(list, LOG)])
    assert slr.fit(content, "--per", "hour", "--save", "model.json")["slope"] == pytest.approx(1.7)
    assert "date with the times of day in time" in slr.screen(content).prose
    [row] = slr("predict", "model.json", slr.write("time,date\n01:00,2026-12-02\n")).rows
    assert float(row["predicted"]) == pytest.approx(7.7)


def test_the_times_beside_dates_keep_their_position_and_any_other_role(slr):
    log = "".join("{} {} {}\n".format(*row) for row in LOG)
    assert slr.fit(log, "--x", 1, "--y", 3, "--per", "hour")["slope"] == pytest.approx(1.7)
    assert "line 3, column 'column 2': 'noon'" in slr.refusal(log.replace("00:00:00", "noon"), "--x", 1, "--y", 3)
    daily = "date,time,y\n" + "".join(f"2024-01-0{at},{at * at % 24}:00,{y}\n" for at, y in enumerate(Y, 1))
    assert slr.fit(daily)["slope"] == pytest.approx(1.7)


@pytest.mark.parametrize("format", ["csv", "xlsx", "parquet"])
def test_elapsed_time_counts_from_zero(slr, format):
    times = [datetime.timedelta(hours=10 * x) for x in range(1, 6)]
    cells = [f"{10 * x}:00:00" for x in range(1, 6)] if format == "csv" else times
    content = WRITERS[format]([["x", "y"], *map(list, zip(cells, Y, strict=True))])
    record = slr.fit(content, "--per", "hour", "--at", "30:00:00", "--solve", 7.7, "--save", "model.json")
    assert [record[name] for name in ("slope", "intercept", "x_origin")] == [
        pytest.approx(0.17),
        pytest.approx(0.9),
        None,
    ]
    assert (record["predictions"][0]["at"], record["solutions"][0]["solved"]) == (30, pytest.approx(40))
    assert "x = 40:00:00" in slr("predict", "model.json", "--solve", 7.7).out
    assert float(slr("predict", "model.json", "data.csv").rows[2]["predicted"]) == pytest.approx(6)


def test_two_parts_may_be_hours_or_minutes(slr):
    data = table([f"{x}:00" for x in range(1, 6)])
    assert "--date-format %H:%M or --date-format %M:%S" in slr.refusal(data)
    assert_five(slr.fit(data, "--date-format", "%H:%M", "--per", "hour"))
    assert_five(slr.fit(data, "--date-format", "%M:%S", "--per", "minute"))


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
@pytest.mark.parametrize("size", [16, 1 << 20])
def test_a_clock_passes_midnight_in_each_group(slr, small_blocks, order, size):
    small_blocks(size)
    rows = [f"night,{time},{y}\nday,{9 + at}:00:00,{y}\n" for at, (_, time, y) in enumerate(LOG)]
    night, day = slr.fits("g,x,y\n" + "".join(rows[order]), *HOURLY, "--by", "g", "--at", "1:00:00", "--save", "m.json")
    assert (night["slope"], day["slope"], night["x_max"]) == pytest.approx((1.7, 1.7, 26))
    assert night["predictions"][0]["predicted"] == pytest.approx(7.7)
    assert float(slr("predict", "m.json", slr.write("g,x\nnight,01:00:00\n")).rows[0]["predicted"]) == pytest.approx(
        7.7
    )


def test_a_run_that_restarts_has_not_passed_midnight(slr):
    data = {"x": [f"{hour}:00:00" for hour in [0, 8, 16] * 2], "y": [0, 16, 32] * 2}
    assert "line 5: the time jumps back" in slr.refusal(data, *HOURLY)
    assert slr.fit(data, *HOURLY, "--date-format", "none")["slope"] == pytest.approx(2)
    assert slr.fit(table([f"{hour}:00:00" for hour in (20, 1, 14, 9, 22)]), *HOURLY)["x_max"] == 22


def test_a_model_of_times_saved_as_dates_still_predicts(slr):
    """Format 1 has times of day on 1 January 1900."""
    slr.fit(table(by_hour("1900-01-01 10:00")), *HOURLY, "--save", "model.json")
    assert json.loads(Path("model.json").read_text())["version"] == 1
    [row] = slr("predict", "model.json", slr.write("x\n12:00\n"), "--date-format", "%H:%M").rows
    assert float(row["predicted"]) == pytest.approx(6)
