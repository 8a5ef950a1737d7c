"""Instants, held as microseconds since 1970 in UTC, to and from ISO 8601."""

from datetime import UTC, datetime, timedelta

import numpy as np

from slr_cli.arrays import Array, Bools, Floats

SECOND = 1e6
DAY = 86_400 * SECOND
MICROSECONDS = {
    "second": SECOND,
    "minute": 60 * SECOND,
    "hour": 3_600 * SECOND,
    "day": DAY,
    "week": 7 * DAY,
    "month": 365.25 / 12 * DAY,  # on average; an axis makes the calendar's months this long
    "quarter": 365.25 / 4 * DAY,
    "year": 365.25 * DAY,
    "decade": 3652.5 * DAY,
}
EPOCH = datetime(1970, 1, 1)
MICROSECOND = timedelta(microseconds=1)
FIRST, LAST = (datetime.min - EPOCH) / MICROSECOND, (datetime(9999, 12, 31, 23, 59, 59) - EPOCH) / MICROSECOND


def is_on_calendar(instants: Array) -> Bools:
    return (instants >= FIRST) & (instants <= LAST)


def months_since_1970(instants: Floats) -> Floats:
    """Whole ones; NaN stays NaN."""
    days = np.floor(np.nan_to_num(instants) / DAY).astype(np.int64).astype("datetime64[D]")
    return np.where(np.isnan(instants), np.nan, days.astype("datetime64[M]").astype(np.int64))


def month_starts(months: Floats) -> Floats:
    """The first instant of each month, counted from January 1970."""
    whole = np.nan_to_num(months).clip(-1e6, 1e6).astype(np.int64)
    starts: Floats = whole.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64).astype(float) * DAY
    return starts


def to_datetime(instant: float) -> datetime:
    return EPOCH + timedelta(microseconds=round(instant))


def to_iso(instant: float) -> str:
    return to_datetime(instant).isoformat()


def to_words(instant: float) -> str:
    """Without the time of day if that is midnight."""
    return to_datetime(instant).isoformat(" ").removesuffix(" 00:00:00")


def from_iso(text: str) -> float:
    moment = datetime.fromisoformat(text)
    if moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return (moment - EPOCH) / MICROSECOND
