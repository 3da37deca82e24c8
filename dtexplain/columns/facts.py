"""What a model keeps about the columns that it splits on, for plain words and counterfactuals."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dtexplain.columns.column import RANKED, Column
from dtexplain.columns.ranked import amounts, between
from dtexplain.training import by_column
from dtexplain.tree import Array, Tree

_SPREAD_VALUES = 2048  # evenly spaced in their order, these tell the spread of times well enough
_BLOCK_CELLS = 100_000  # values read at once: many short columns, or one long one


@np.errstate(all="ignore")  # a spread may overflow, and is then not used
def with_facts(columns: list[Column], tree: Tree, X: Array) -> list[Column]:
    """The columns, with the facts of the training rows ``X`` for those that the tree splits on.

    In a ranked column, ``values`` becomes a dict from each rank that the tree cuts above to a round
    threshold there. :func:`~dtexplain.columns.keep_what_is_tested` then numbers those from 0.
    """
    found = list(columns)
    numeric = []
    for i in tree.used_attributes:
        if columns[i].kind in RANKED:
            found[i] = _with_thresholds(columns[i], X[:, i], tree.threshold[tree.attribute == i])
        elif columns[i].kind != "category":
            numeric.append(i)

    values = by_column(X, numeric)
    step = 1 + _BLOCK_CELLS // len(X)
    for start in range(0, len(numeric), step):
        block = numeric[start : start + step]
        x: Any = values[start : start + step]  # a comparison with NaN is false
        std = np.nanstd if any(columns[i].has_gaps for i in block) else np.std
        spreads = map(_rounded, std(x, axis=1).tolist())
        has_fraction = (np.floor(x) < x).any(axis=1)
        has_other = ((x < 0) | (x > 1)).any(axis=1)
        for i, spread, fraction, other in zip(block, spreads, has_fraction, has_other):
            whole = not fraction
            found[i] = replace(columns[i], spread=spread, whole=whole, dummy=whole and not other)

    for i in one_hot_columns(columns, X, [i for i in numeric if found[i].dummy]):
        found[i] = replace(found[i], one_hot=True)
    return found


def _with_thresholds(column: Column, ranks: Array, cuts: Array) -> Column:
    values = column.values
    below = cuts[np.isfinite(cuts)].astype(int)
    thresholds = {rank: between(values[rank], values[rank + 1], column.kind) for rank in below}
    ranks = np.sort(ranks[np.isfinite(ranks)]).astype(int)
    sample = values[ranks[:: 1 + len(ranks) // _SPREAD_VALUES]]
    return replace(column, values=thresholds, spread=_rounded(amounts(sample, column).std()))


def _rounded(spread: float) -> float:
    """A standard deviation, in too few digits to give a training value away; 1 if there is none."""
    return float(f"{spread:.2g}") if 0 < spread < np.inf else 1.0


def one_hot_columns(columns: Sequence[Column], X: Array, asked: list[int]) -> set[int]:
    """Those of the columns asked about that look like the work of ``pd.get_dummies``.

    Its columns are named alike up to an underscore, hold 0 and 1, and are never 1 together.
    """
    names = [columns[i].name for i in asked]
    prefixes = {name[: mark.end()] for name in names for mark in re.finditer("_", name)}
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
    return found.intersection(asked)
