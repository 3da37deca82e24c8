"""All that differs between the ranked kinds: dates, times, durations, periods and huge integers.

A float cannot always hold such a value, so a tree is grown on ranks among the training values. A
threshold between two ranks then becomes a round value between the two values, chosen in integer
arithmetic so that it is exact.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import date, datetime, time, timezone
from typing import Any

import numpy as np
import pandas as pd

from dtexplain.columns.column import Column
from dtexplain.tree import Array

_TIME_STEPS: Any = ("D", "h", "m", "s", "ms", "us", "ns")  # from the roundest to the finest
_DAY = 86_400  # seconds


def exact_values(distinct: pd.Index, column: Column) -> pd.Index:
    """Values of the column's kind, in a form that compares exactly with its thresholds."""
    if column.kind == "integer":
        return distinct.astype(object)
    if column.kind == "duration":
        return pd.to_timedelta(distinct)
    if column.kind in ("time", "period"):
        if not are_alike([*distinct, *column.values]) or getattr(distinct[0], "tzinfo", None):
            raise ValueError(
                f"Column {column.name!r} must hold periods of one length, or times of day with no "
                "time zone, in fit and afterwards."
            )
        return distinct.astype(object)
    # Objects each have a zone of their own, and a typed column has one for all.
    examples = distinct if distinct.dtype == object else distinct[:1]
    zones = {getattr(value, "tzinfo", None) for value in examples}
    if len({zone is None for zone in zones | {threshold.tz for threshold in column.values}}) > 1:
        raise ValueError(
            f"Column {column.name!r} must have a time zone in every row or in none, in fit and "
            "afterwards. Use .dt.tz_localize to add or remove one."
        )
    return pd.to_datetime(distinct, utc=len(zones) > 1)


def are_alike(values: Iterable[Any]) -> bool:
    """Whether all have a time zone or none has, and whether periods are of one length."""
    forms = {(getattr(v, "tzinfo", None) is None, getattr(v, "freq", None)) for v in values}
    return len(forms) <= 1


def between(low: Any, high: Any, kind: str) -> Any:
    """A round value with ``low <= threshold < high``.

    >>> between(pd.Timestamp("2024-01-01 09:30"), pd.Timestamp("2024-01-01 10:20"), "datetime")
    Timestamp('2024-01-01 10:00:00')
    """
    if kind == "integer":
        powers = [10**digits for digits in range(len(str(high - low)), -1, -1)]
        return _roundest(int(low), int(high), powers)
    if kind == "period":
        return low + (high.ordinal - low.ordinal) // low.freq.n // 2
    if kind == "duration":
        return pd.Timedelta(np.timedelta64(_roundest_ticks(low, high), low.unit))
    if kind == "time":
        return between(_dated(low), _dated(high), "datetime").time()
    if low.tz is None:
        return pd.Timestamp(np.datetime64(_roundest_ticks(low, high), low.unit))
    # Both ends are read on the lower one's clock, so that a change to summer time is harmless.
    zone = timezone(low.utcoffset())
    high = high.tz_convert(zone)
    return between(low.tz_localize(None), high.tz_localize(None), kind).tz_localize(zone)


def _roundest_ticks(low: Any, high: Any) -> int:
    """The roundest time or duration between two, as a count of their unit."""
    tick = np.timedelta64(1, low.unit)
    steps = [int(np.timedelta64(1, step) // tick) for step in _TIME_STEPS]
    return _roundest(_ticks(low), _ticks(high), steps)


def _roundest(low: int, high: int, steps: list[int]) -> int:
    """The multiple of the first step that has one in ``[low, high)``, next to the middle."""
    middle = (low + high) // 2
    beside = (middle - middle % step + above for step in steps for above in (0, step))
    return next(threshold for threshold in beside if low <= threshold < high)


def _ticks(value: pd.Timestamp | pd.Timedelta) -> int:
    """A time since 1970, or a duration, as a count of its own unit."""
    return int(value.asm8.view(np.int64))


def _dated(value: time) -> pd.Timestamp:
    """A time of day on the first day of 1970, since only a time with a date has arithmetic."""
    return pd.Timestamp.combine(date(1970, 1, 1), value)


def amounts(values: Iterable[Any], column: Column) -> Array:
    """The values as floats, between which a difference is a distance."""
    return np.array([_amount(value, column) for value in values], dtype=float)


def _amount(value: Any, column: Column) -> Any:
    if column.kind == "integer":  # as floats, only their differences are exact enough
        return value - column.values[0]
    if column.kind == "period":
        return value.ordinal // value.freq.n
    if column.kind == "duration":
        return value.total_seconds() / _DAY
    if column.kind == "time":
        value = _dated(value)
    return value.timestamp() / _DAY


def as_json(value: Any) -> Any:
    """A time of any kind as the text that a model file holds. Other values stay as they are."""
    if isinstance(value, pd.Period):
        return f"{value.ordinal} {value.freqstr}"
    if isinstance(value, pd.Timedelta):
        return f"{_ticks(value)} {value.unit}"
    return value.isoformat() if hasattr(value, "isoformat") else value


def from_json(saved: Any, kind: str) -> Any:
    """The threshold that :func:`as_json` wrote."""
    if kind == "integer":
        return saved
    if kind == "time":
        return time.fromisoformat(saved)
    if kind in ("period", "duration"):
        count, unit = saved.split()
        if kind == "period":
            return pd.Period(ordinal=int(count), freq=unit)
        return pd.Timedelta(int(count), unit).as_unit(unit)
    # The offsets of old time zones have seconds, which pandas does not read.
    if parts := re.fullmatch(r"(.+)([-+]\d\d:\d\d:\d\d)", saved):
        return pd.Timestamp(parts[1]).tz_localize(datetime.strptime(parts[2], "%z").tzinfo)
    return pd.Timestamp(saved)
