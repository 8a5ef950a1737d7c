"""Dates with offsets: the line is in UTC, but months, days and seasons are those that the cells show."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import slr_cli
from tests.helpers import XY

MONTHS = pd.date_range("2022-01-01", periods=36, freq="MS", tz="Europe/Berlin")
# A trend of 2 in 24 hours, and December 100 above it.
FRAME = pd.DataFrame({"t": MONTHS, "y": 2 * (MONTHS - MONTHS[0]) / pd.Timedelta("24h") + 100 * (MONTHS.month == 12)})
DECEMBER_2025 = 2 * (365 + 365 + 366 + 334) + 100
GIVEN_FORMATS = "%a %b %d %H:%M:%S %z %Y", "%d-%m-%Y %H.%M GMT%z", "%Y%m%d%H%M%z"


@pytest.fixture(params=["offsets", "names", "parquet", "json", *GIVEN_FORMATS])
def zoned(request, slr):
    """A file of the frame, and the flags that read it."""
    if request.param == "parquet":
        FRAME.to_parquet("data.parquet")
        return Path("data.parquet"), ()
    is_given = request.param in GIVEN_FORMATS
    format = request.param if is_given else "%Y-%m-%d %H:%M %Z" if request.param == "names" else "%Y-%m-%dT%H:%M%z"
    written = FRAME.assign(t=MONTHS.strftime(format))
    text = written.to_json(orient="records", lines=True) if request.param == "json" else written.to_csv(index=False)
    return slr.write(text), ("--date-format", format) if is_given else ()


def test_seasons_are_the_local_months(slr, zoned):
    path, flags = zoned
    record = slr.fit(path, *flags, "--season", "month", "--at", "2025-12-01", "--at", "2025-12-01T00:00+01:00")
    in_utc, in_berlin = (each["predicted"] for each in record["predictions"])
    assert (in_utc, in_berlin) == pytest.approx((DECEMBER_2025 + 2 / 24, DECEMBER_2025))


def test_steps_ahead_go_on_in_the_last_zone(slr):
    record = slr.fit(FRAME.to_csv(index=False), "--season", "month", "--ahead", "12", "--plot", "fit.svg")
    assert record["predictions"][-1]["predicted"] == pytest.approx(DECEMBER_2025)


def test_a_change_of_the_clocks_does_not_bend_the_line(slr):
    times = pd.date_range("2024-10-26", "2024-10-29", freq="10min", tz="Europe/Berlin")
    assert slr.fit({"t": times, "y": range(len(times))}, "--season", "weekday")["slope"] == pytest.approx(144)


def test_the_calendar_is_local_however_late_the_first_offset_comes(slr, small_blocks):
    small_blocks(opening_rows=100)
    times = pd.date_range("2024-03-20", "2024-04-02", freq="h", tz="Europe/London")
    [first] = np.flatnonzero(times == "2024-04-01 00:00+01:00")
    record = slr.fit({"t": times, "x": range(len(times)), "y": times.hour}, *XY, "--where", "t==2024-04")
    assert record["x_min"] == first


def test_groups_are_the_local_years(slr, zoned):
    path, flags = zoned
    assert [record["n"] for record in slr.fits(path, *flags, "-x", "t", "-y", "y", "--by", "year(t)")] == [12, 12, 12]


@pytest.mark.parametrize(
    ("condition", "count"),
    [
        ("t==2024-01-01|2024-02-29T23:00Z|2024-04-01T00:00Z|2024-05-01", 3),
        ("t>=2024-01-01", 12),
        ("t<=2022-06", 6),
        ("t>=2024-01-01 00:00", 12),
        ("t>=2024-01-01T00:00Z", 11),
    ],
)
def test_a_condition_is_local_unless_it_has_a_zone(slr, zoned, condition, count):
    path, flags = zoned
    assert slr.fit(path, *flags, "-x", "t", "-y", "y", "--where", condition)["n"] == count


def test_a_plain_line_stays_in_utc(slr, zoned):
    path, flags = zoned
    assert slr.fit(path, *flags, "--where", "t>=2024-01-01")["x_origin"] == "2023-12-31T23:00:00"


def test_a_saved_model_keeps_its_calendar(slr, zoned):
    path, flags = zoned
    slr.screen(path, *flags, "--season", "month", "--save", "model.json")
    predicted = [float(row["predicted"]) for row in slr("predict", "model.json", path, *flags).rows]
    assert predicted == pytest.approx(FRAME["y"].tolist(), abs=1e-6)
    [record] = slr("predict", "model.json", "--at", "2025-12-01T00:00+01:00", "--format", "json").records
    assert record["predictions"][0]["predicted"] == pytest.approx(DECEMBER_2025)


def test_a_model_fitted_in_utc_converts_the_dates_that_it_is_given(slr):
    months = MONTHS.tz_localize(None).tz_localize("UTC")
    table = {"t": months, "y": 2 * (months - months[0]).days + 100 * (months.month == 12)}
    slr.screen(table, "--season", "month", "--save", "model.json")
    [row] = slr("predict", "model.json", slr.write("t\n2025-11-30T19:00-05:00\n")).rows
    assert float(row["predicted"]) == pytest.approx(DECEMBER_2025)


@pytest.mark.parametrize(("is_early", "expected"), [(False, [1, 1, 1000]), (True, [1, 1000, 1000])])
def test_a_model_keeps_the_meaning_that_its_condition_had(slr, is_early, expected):
    table = {"t": ["2024-01-05"] * 2 + ["2024-03-05"] * 2, "x": [0, 1] * 2, "y": [0, 1, 0, 1000]}
    slr.screen(table, *XY, "--by", "t<=2024-02", "--save", "model.json")
    model = json.loads(Path("model.json").read_text())
    if is_early:
        del model["has_local_calendar"]
    rows = slr.write("t,x\n2024-02-01,1\n2024-02-14,1\n2024-03-01,1\n")
    found = slr("predict", slr.write(json.dumps(model), "model.json"), rows).rows
    assert [float(row["predicted"]) for row in found] == pytest.approx(expected)


def test_a_data_frame_has_its_zones_calendar():
    fit = slr_cli.fit(FRAME, season="month")
    assert np.allclose(fit.predict(FRAME)["predicted"], FRAME["y"])
    assert fit.predict(["2025-12-01T00:00+01:00"])["predicted"][0] == pytest.approx(DECEMBER_2025)


def test_the_screen_says_that_it_shows_utc(slr):
    assert "t shown in UTC" in slr.screen(FRAME.to_csv(index=False)).prose


def test_a_file_that_fails_does_not_change_the_calendar_of_the_others(slr):
    months = MONTHS.tz_localize(None).tz_localize("UTC")
    good = slr.write({"t": months, "y": 2 * (months - months[0]).days + 100 * (months.month == 12)})
    flags = "--season", "month", "--at", "2025-11-30T19:00-05:00", "--format", "json"
    record, _ = slr("fit", good, "absent.csv", *flags).records
    assert record["predictions"][0]["predicted"] == pytest.approx(DECEMBER_2025)


def test_a_zone_that_cannot_be_told_apart_is_refused_and_not_taken_for_utc(slr):
    format = "%H:%M%z %d %b %Y"
    text = FRAME.assign(t=MONTHS.strftime("%H:%M%z  %d %b %Y")).to_csv(index=False)
    assert "cannot be told" in slr.refusal(text, "--date-format", format, "--season", "month")
