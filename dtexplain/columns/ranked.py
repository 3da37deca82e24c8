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
    if column.kind in ("date", "datetime"):
        # Objects each have a zone of their own, and a typed column has one for all.
        zones = _all_of("tzinfo", distinct if distinct.dtype == object else distinct[:1])
        if len({zone is None for zone in zones | _all_of("tzinfo", column.values)}) > 1:
            raise ValueError(
                f"Column {column.name!r} must have a time zone in every row or in none, in fit and "
                "afterwards. Use .dt.tz_localize to add or remove one."
            )
        return pd.to_datetime(distinct, utc=len(zones) > 1)
    values = [*distinct, *column.values]
    if len(_all_of("freq", values)) > 1 or any(_all_of("tzinfo", values)):
        raise ValueError(
            f"Column {column.name!r} must hold periods of one length, or times of day with no "
            "time zone, in fit and afterwards."
        )
    return distinct.astype(object)


def _all_of(attribute: str, values: Any) -> set[Any]:
    """The different values that an attribute has among these objects; None where it is absent."""
    return {getattr(value, attribute, None) for value in values}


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
    if kind == "time":
        return between(_dated(low), _dated(high), "datetime").time()
    if getattr(low, "tz", None):
        # Both ends are read on the lower one's clock, so that a change to summer time is harmless.
        zone = timezone(low.utcoffset())
        high = high.tz_convert(zone)
        return between(low.tz_localize(None), high.tz_localize(None), kind).tz_localize(zone)
    tick = np.timedelta64(1, low.unit)
    steps = [int(np.timedelta64(1, step) // tick) for step in _TIME_STEPS]
    start = _ticks(low)
    return low + (_roundest(start, _ticks(high), steps) - start) * tick


def _roundest(low: int, high: int, steps: list[int]) -> int:
    """The multiple of the first step that has one in ``[low, high)``, next to the middle."""
    middle = (low + high) // 2
    beside = (middle - middle % step + above for step in steps for above in (0, step))
    return next(threshold for threshold in beside if low <= threshold < high)


def _ticks(value: Any) -> int:
    """A time since 1970, or a duration, as a count of its own unit."""
    return int(value.asm8.view(np.int64))


def _dated(value: time) -> pd.Timestamp:
    """A time of day on the first day of 1970, since only a time with a date has arithmetic."""
    return pd.Timestamp.combine(date(1970, 1, 1), value)


def amounts(values: Iterable[Any], column: Column) -> Array:
    """The values as floats, between which a difference is a distance."""

    def amount(value: Any) -> Any:
        match column.kind:
            case "integer":  # as floats, only their differences are exact enough
                return value - column.values[0]
            case "period":
                return value.ordinal // value.freq.n
            case "duration":
                return value.total_seconds() / _DAY
            case "time":
                value = _dated(value)
        return value.timestamp() / _DAY

    return np.fromiter(map(amount, values), float)


def as_json(value: Any) -> Any:
    """A time of any kind as the text that a model file holds. Other values stay as they are."""
    match value:
        case pd.Period():
            return f"{value.ordinal} {value.freqstr}"
        case pd.Timedelta():
            return f"{_ticks(value)} {value.unit}"
        case datetime() | time():
            return value.isoformat()
    return value


def from_json(saved: Any, kind: str) -> Any:
    """The threshold that :func:`as_json` wrote."""
    match kind:
        case "integer":
            return int(saved)
        case "time":
            return time.fromisoformat(saved)
        case "period":
            count, unit = saved.split()
            return pd.Period(ordinal=int(count), freq=unit)
        case "duration":
            count, unit = saved.split()
            return pd.Timedelta(int(count), unit).as_unit(unit)
        case "date":
            return pd.Timestamp(saved).tz_localize(None).normalize()
    # The offsets of old time zones have seconds, which pandas does not read.
    if parts := re.fullmatch(r"(.+)([-+]\d\d:\d\d:\d\d)", saved):
        return pd.Timestamp(parts[1]).tz_localize(datetime.strptime(parts[2], "%z").tzinfo)
    return pd.Timestamp(saved)
