"""What a model keeps about the columns that it splits on, for plain words and counterfactuals."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import Any

import numpy as np
import pandas as pd

from dtexplain.columns.column import LEAST_ROWS, RANKED, Column
from dtexplain.tree import Array, Tree

_SPREAD_VALUES = 2048  # evenly spaced in their order, these tell the spread of times well enough
_DAY = 86_400  # seconds


def with_facts(columns: list[Column], tree: Tree, X: Array) -> list[Column]:
    """The columns, with the facts of the training rows ``X`` for those that the tree splits on."""
    found = list(columns)
    for i in tree.used_attributes:
        column = columns[i]
        x = X[:, i][~np.isnan(X[:, i])] if column.has_gaps else np.ascontiguousarray(X[:, i])
        found[i] = replace(column, **_facts(column, x))
    for i in one_hot_columns(columns, X, [i for i, column in enumerate(found) if column.dummy]):
        found[i] = replace(found[i], one_hot=True)
    return found


def _facts(column: Column, x: Array) -> dict[str, Any]:
    """The facts of a column whose codes, apart from the missing ones, are ``x``."""
    facts: dict[str, Any] = {}
    if column.kind in ("category", "ordered"):
        counts = np.bincount(x.astype(np.intp), minlength=len(column.values))
        common = tuple(column.values[code] for code in np.flatnonzero(counts >= LEAST_ROWS))
        facts = {"categories": common, "rare": len(counts) - len(common)}
    if column.kind in RANKED:
        ranks = np.sort(x)[:: 1 + len(x) // _SPREAD_VALUES].astype(np.intp)
        facts["spread"] = _spread(amounts(column.values[ranks], column))
    elif column.kind != "category":
        whole = bool((np.floor(x) == x).all())
        dummy = whole and bool(x.min() >= 0 and x.max() <= 1)
        facts |= {"spread": _spread(x), "whole": whole, "dummy": dummy}
    return facts


def _spread(x: Array) -> float:
    """The standard deviation, in too few digits to give a training value away; 1 if it has none."""
    with np.errstate(all="ignore"):
        spread = float(f"{x.std():.2g}")
    return spread if 0 < spread < np.inf else 1.0


def amounts(values: Iterable[Any], column: Column) -> Array:
    """Times or large integers as floats, between which a difference is a distance."""
    return np.array([_amount(value, column) for value in values], dtype=float)


def _amount(value: Any, column: Column) -> Any:
    if column.kind == "integer":  # as floats, only their differences are exact enough
        return value - column.values[0]
    if column.kind == "period":
        return value.ordinal // value.freq.n
    if column.kind == "duration":
        return value.total_seconds() / _DAY
    if column.kind == "time":
        value = pd.Timestamp(datetime.combine(date(1970, 1, 1), value))
    return value.timestamp() / _DAY


def one_hot_columns(columns: Sequence[Column], X: Array, asked: Iterable[int]) -> set[int]:
    """Those of the columns asked about that look like the work of ``pd.get_dummies``.

    Its columns are named alike up to an underscore, hold 0 and 1, and are never 1 together.
    """
    asked = set(asked)
    names = [columns[i].name for i in asked]
    prefixes = {name[: k + 1] for name in names for k, letter in enumerate(name) if letter == "_"}
    found = set()
    for prefix in prefixes:
        group = [
            i
            for i, column in enumerate(columns)
            if column.name.startswith(prefix)
            and column.kind in ("number", "boolean")
            and np.isin(X[:, i], (0, 1)).all()
        ]
        if len(group) > 1 and (X[:, group].sum(axis=1) <= 1).all():
            found.update(group)
    return found & asked
