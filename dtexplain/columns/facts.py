"""What a model keeps about the columns that it splits on, for plain words and counterfactuals."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dtexplain.columns.column import RANKED, Column
from dtexplain.columns.ranked import amounts as amounts
from dtexplain.columns.ranked import between
from dtexplain.tree import Array, Tree

_SPREAD_VALUES = 2048  # evenly spaced in their order, these tell the spread of times well enough


@np.errstate(all="ignore")  # a spread may overflow, and is then not used
def with_facts(columns: list[Column], tree: Tree, X: Array) -> list[Column]:
    """The columns, with the facts of the training rows ``X`` for those that the tree splits on.

    In a ranked column, ``values`` becomes a dict from each rank that the tree cuts above to a round
    threshold there. :func:`~dtexplain.columns.keep_what_is_tested` then numbers those from 0.
    """
    found = list(columns)
    for i in tree.used_attributes:
        column = columns[i]
        x = X[:, i].copy()  # quicker to read, once its values lie side by side
        if column.has_gaps:
            x = x[~np.isnan(x)]
        if column.kind in RANKED:
            found[i] = _with_thresholds(column, x, tree.threshold[tree.attribute == i])
        elif column.kind != "category":
            whole = np.array_equal(x, np.floor(x))
            dummy = whole and np.array_equal(x, x > 0)
            found[i] = replace(column, spread=_spread(x), whole=whole, dummy=dummy)
    for i in one_hot_columns(columns, X, [i for i, column in enumerate(found) if column.dummy]):
        found[i] = replace(found[i], one_hot=True)
    return found


def _with_thresholds(column: Column, ranks: Array, cuts: Array) -> Column:
    values = column.values
    sample = np.sort(ranks)[:: 1 + len(ranks) // _SPREAD_VALUES].astype(int)
    below = cuts[np.isfinite(cuts)].astype(int)
    thresholds = {rank: between(values[rank], values[rank + 1], column.kind) for rank in below}
    return replace(column, values=thresholds, spread=_spread(amounts(values[sample], column)))


def _spread(x: Array) -> float:
    """The standard deviation, in too few digits to give a training value away; 1 if it has none."""
    spread = float(f"{x.std():.2g}")
    return spread if 0 < spread < np.inf else 1.0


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
