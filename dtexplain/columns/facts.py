"""What a model keeps about the columns that it splits on, for plain words and counterfactuals."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from dtexplain.columns.column import LEAST_ROWS, RANKED, Column
from dtexplain.columns.ranked import amounts as amounts
from dtexplain.columns.ranked import between
from dtexplain.tree import Array, Tree

_SPREAD_VALUES = 2048  # evenly spaced in their order, these tell the spread of times well enough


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
        if column.kind in ("category", "ordered"):
            column = _with_common_categories(column, x)
        if column.kind in RANKED:
            column = _with_thresholds(column, x, tree.threshold[tree.attribute == i])
        elif column.kind != "category":
            whole = bool((np.floor(x) == x).all())
            dummy = whole and bool(x.min() >= 0 and x.max() <= 1)
            column = replace(column, spread=_spread(x), whole=whole, dummy=dummy)
        found[i] = column
    for i in one_hot_columns(columns, X, [i for i, column in enumerate(found) if column.dummy]):
        found[i] = replace(found[i], one_hot=True)
    return found


def _with_common_categories(column: Column, codes: Array) -> Column:
    counts = np.bincount(codes.astype(np.intp), minlength=len(column.values))
    common = tuple(compress(column.values, counts >= LEAST_ROWS))
    return replace(column, categories=common, rare=len(counts) - len(common))


def _with_thresholds(column: Column, ranks: Array, cuts: Array) -> Column:
    values = column.values
    sample = np.sort(ranks)[:: 1 + len(ranks) // _SPREAD_VALUES].astype(np.intp)
    below = set(cuts[np.isfinite(cuts)].astype(int))
    thresholds = {rank: between(values[rank], values[rank + 1], column.kind) for rank in below}
    return replace(column, values=thresholds, spread=_spread(amounts(values[sample], column)))


def _spread(x: Array) -> float:
    """The standard deviation, in too few digits to give a training value away; 1 if it has none."""
    with np.errstate(all="ignore"):
        spread = float(f"{x.std():.2g}")
    return spread if 0 < spread < np.inf else 1.0


def one_hot_columns(columns: Sequence[Column], X: Array, asked: list[int]) -> set[int]:
    """Those of the columns asked about that look like the work of ``pd.get_dummies``.

    Its columns are named alike up to an underscore, hold 0 and 1, and are never 1 together.
    """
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
    return found.intersection(asked)
