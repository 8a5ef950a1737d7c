"""Dates with offsets: the line is in UTC, but months, days and seasons are those that the cells show."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import slr_cli

MONTHS = pd.date_range("2022-01-01", periods=36, freq="MS", tz="Europe/Berlin")
# A trend of 2 a day, and December 100 above it.
FRAME = pd.DataFrame({"t": MONTHS, "y": 2.0 * (MONTHS.date - MONTHS.date[0]).astype("m8[D]").astype(int)})
FRAME["y"] += 100 * (MONTHS.month == 12)
DAYS_TO_DECEMBER_2025 = 365 + 365 + 366 + 334
TWITTER = "%a %b %d %H:%M:%S %z %Y"


@pytest.fixture(params=["offsets", "names", "given format", "parquet", "json"])
def zoned(request, slr):
    """A file of the frame, and the flags that read it."""
    if request.param == "parquet":
        FRAME.to_parquet("data.parquet")
        return Path("data.parquet"), ()
    format = {"names": "%Y-%m-%d %H:%M %Z", "given format": TWITTER}.get(request.param, "%Y-%m-%dT%H:%M:%S%z")
    written = FRAME.assign(t=MONTHS.strftime(format))
    text = written.to_json(orient="records", lines=True) if request.param == "json" else written.to_csv(index=False)
    return slr.write(text), ("--date-format", format) if format == TWITTER else ()


def test_seasons_are_the_local_months(slr, zoned):
    path, flags = zoned
    record = slr.fit(path, *flags, "--season", "month", "--at", "2025-12-01", "--at", "2025-12-01T00:00+01:00")
    assert [each["predicted"] for each in record["predictions"]] == pytest.approx([2 * DAYS_TO_DECEMBER_2025 + 100] * 2)


def test_groups_are_the_local_years(slr, zoned):
    path, flags = zoned
    assert [record["n"] for record in slr.fits(path, *flags, "-x", "t", "-y", "y", "--by", "year(t)")] == [12, 12, 12]


@pytest.mark.parametrize(
    ("condition", "count"),
    [("t>=2024-01-01", 12), ("t<=2022-06", 6), ("t>=2024-01-01 00:00", 12), ("t>=2024-01-01T00:00Z", 11)],
)
def test_a_condition_is_local_unless_it_has_a_zone(slr, zoned, condition, count):
    path, flags = zoned
    assert slr.fit(path, *flags, "-x", "t", "-y", "y", "--where", condition)["n"] == count


def test_a_plain_line_stays_in_utc(slr, zoned):
    path, flags = zoned
    assert slr.fit(path, *flags, "--where", "t>=2024-01-01")["x_origin"] == "2023-12-31T23:00:00"


def test_a_saved_model_keeps_its_calendar(slr, zoned):
    path, flags = zoned
    assert "local time" in slr.screen(path, *flags, "--season", "month", "--save", "model.json").prose
    predicted = [float(row["predicted"]) for row in slr("predict", "model.json", path, *flags).rows]
    assert predicted == pytest.approx(FRAME["y"].tolist(), abs=1e-6)
    [record] = slr("predict", "model.json", "--at", "2025-12-01T00:00+01:00", "--format", "json").records
    assert record["predictions"][0]["predicted"] == pytest.approx(2 * DAYS_TO_DECEMBER_2025 + 100)


def test_a_model_fitted_in_utc_converts_the_dates_that_it_is_given(slr):
    in_utc = FRAME.assign(t=MONTHS.tz_localize(None).tz_localize("UTC"))
    slr.screen(in_utc.to_csv(index=False), "--season", "month", "--save", "model.json")
    assert "is_local_time" not in json.loads(Path("model.json").read_text())
    [row] = slr("predict", "model.json", slr.write("t\n2025-11-30T19:00-05:00\n")).rows
    assert float(row["predicted"]) == pytest.approx(2 * DAYS_TO_DECEMBER_2025 + 100)


def test_a_data_frame_has_its_zones_calendar():
    fit = slr_cli.fit(FRAME, season="month")
    assert np.allclose(fit.predict(FRAME)["predicted"], FRAME["y"])
    assert fit.predict(["2025-12-01"])["predicted"][0] == pytest.approx(2 * DAYS_TO_DECEMBER_2025 + 100)
