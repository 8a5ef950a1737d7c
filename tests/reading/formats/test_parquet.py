import datetime
import struct
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest

import slr_cli
from tests.helpers import XY, assert_five, process
from tests.reading.writers import parquet, saved

X, Y = [1, 2, 3, 4, 5], [3, 5, 4, 8, 10]


@pytest.mark.parametrize(
    ("x", "slope"),
    [
        (pa.array([17 * 10**17 + x for x in X]), 1.7),
        (pa.array([Decimal(x).scaleb(-2) for x in X]), 170),
        (pa.array([Decimal(10**20 + x).scaleb(-9) for x in X]), 1.7e9),
        (pa.array([datetime.date(2024, 1, x) for x in X]), 1.7),
        (pa.array([x * 86_400 * 10**9 for x in X], pa.timestamp("ns", "Asia/Tokyo")), 1.7),
        (pa.array(list("12345")).dictionary_encode(), 1.7),
        (pa.array(X, pa.float32()), 1.7),
    ],
)
def test_each_type(slr, x, slope):
    assert slr.fit(parquet({"x": x, "tags": [[1]] * 5, "y": Y}), *XY)["slope"] == pytest.approx(slope, rel=1e-12)


def test_int96_dates_far_from_1970(slr):
    dates = [datetime.datetime(1500, 1, x) for x in X]
    record = slr.fit(parquet({"x": dates, "y": Y}, use_deprecated_int96_timestamps=True, store_schema=False))
    assert (record["slope"], record["x_origin"]) == (pytest.approx(1.7), "1500-01-01T00:00:00")


def test_periods_are_dates_whether_or_not_pandas_is_loaded(slr):
    frame = pd.DataFrame({"x": pd.period_range("2020-11", periods=5, freq="M"), "y": Y, "bin": pd.interval_range(0, 5)})
    assert slr_cli.fit(frame, x="x", y="y", per="month").slope == pytest.approx(1.7)
    assert slr.fit(saved(frame.to_parquet), *XY, "--per", "month")["slope"] == pytest.approx(1.7)
    assert (
        process("fit", "data.csv", *XY, "--residuals", "-", text=True)
        .stdout.split("\n")[1]
        .startswith('2020-11,3,"(0, 1]"')
    )


@pytest.mark.parametrize("index", [pd.RangeIndex(1, 6, name="x"), pd.Index([1.0, 2, 3, 4, 5], name="x")])
def test_a_named_index_is_a_column(slr, small_blocks, monkeypatch, index):
    monkeypatch.setattr("slr_cli.reading.limits.BLOCK_ROWS", 2)
    assert_five(slr.fit(saved(pd.DataFrame({"y": Y}, index=index).to_parquet)))


def test_an_unnamed_index_is_not_data(slr):
    assert_five(slr.fit(saved(pd.DataFrame({"x": X, "y": Y}, index=[9, 2, 7, 4, 0]).to_parquet)))


def test_intervals_are_times(slr):
    cells = pa.array([struct.pack("<III", 0, x, 0) for x in X], pa.binary(12))
    content = parquet({"x": cells, "y": Y}, store_schema=False)
    # pyarrow cannot write the type, so its field in the footer is put in: converted_type, 21.
    marked = content.replace(b"\x18\x01x\x00", b"\x18\x01x\x25\x2a\x00", 1)
    marked = marked[:-8] + struct.pack("<I", struct.unpack("<I", content[-8:-4])[0] + 2) + b"PAR1"
    assert_five(slr.fit(marked, *XY))
    assert slr("fit", "data.csv", *XY, "--residuals", "-").rows[1]["x"] == "48:00:00"
