"""A workbook's times, from the numbers of days that it stores.

calamine rounds them to milliseconds, and gives a date before 1900 as a time of day.
"""

from datetime import datetime, time, timedelta
from typing import Any

DAY = 86_400e6  # microseconds
NOISE = 5  # microseconds, in a date that was saved with 15 digits


def may_be_inexact(value: Any) -> bool:
    return type(value) in (time, timedelta) or (type(value) is datetime and value.microsecond != 0)


def exact_time(value: Any, days: Any, day_zero: datetime) -> Any:
    """`value` is what calamine made of a cell that holds this many days."""
    if type(value) not in (time, timedelta, datetime) or type(days) not in (int, float):
        return value
    if type(value) is timedelta or -1 < days < 0:
        return timedelta(microseconds=round(days * DAY))
    if 0 <= days < 1:
        return (day_zero + timedelta(microseconds=min(round(days * DAY), DAY - 1))).time()
    microseconds = days % 1 * DAY
    lost = microseconds - round(microseconds, -3)
    if type(value) is time:
        if days < (datetime.min - day_zero).days:
            return days
        value = day_zero + timedelta(days=days // 1, microseconds=round(microseconds, -3))
    return value + timedelta(microseconds=round(lost) if abs(lost) > NOISE else 0)
