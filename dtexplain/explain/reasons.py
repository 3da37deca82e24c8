"""The attributes that moved a row towards its outcome, ranked by how far.

Each split on a row's path moves the probability of the class that the row ends in, from the
parent's to the child's. Only the moves upward count, so that no reason speaks against the outcome.
For a regressor, what moves is the estimate, and "upward" is the way from the root's to the leaf's.
"""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from dtexplain.explain.frames import WideFrame
from dtexplain.explain.regions import Box, Region, narrowed
from dtexplain.explain.text import percent
from dtexplain.explain.wording import MISSING, Wording
from dtexplain.tree import Array, Tree

_ROUNDING = 1e-12  # of the values on a path: a smaller move is rounding error
_NO_VALUE = Region(is_among=True)  # it holds only the missing value


def reasons(wording: Wording, X: Array, index: pd.Index, most: int) -> pd.DataFrame:
    """At ``most`` so many reasons for each encoded row, under that row's entry in ``index``."""
    tree = wording.tree
    of_row, in_leaf = wording.grouped(X, tree.apply(X))
    found: list[Any] = []
    for leaf, groups in in_leaf.items():
        effects, box = _moves(tree, leaf)
        for group, marks in groups.items():
            for rank, (a, effect) in enumerate(effects.most_common(most), start=1):
                mark = marks.get(a)
                reason = wording.condition(a, _NO_VALUE if mark == MISSING else box[a], mark)
                found.append((group, rank, reason.column.name, str(reason), effect))
            if not effects:
                found.append((group, 1, None, _no_reason(tree, leaf), None))
    table = pd.DataFrame(found, columns=["group", "rank", "attribute", "reason", "effect"])
    table = table.astype({"group": int, "rank": int, "reason": "category", "effect": "Float64"})
    rows = WideFrame({"group": of_row}).join(table.set_index("group"), on="group")
    return rows.drop(columns="group").set_axis(index[rows.index])


def _moves(tree: Tree, leaf: int) -> tuple[Counter[int], Box]:
    """For each attribute, the sum of its moves towards a leaf's outcome, and what they ask."""
    path = tree.path(leaf)
    value = tree.value[path, tree.decision[leaf]]
    if tree.is_regression:
        value = value * np.sign(value[-1] - value[0])
    least = _ROUNDING * np.abs(value).max()
    effects: Counter[int] = Counter()
    box: Box = {}
    for parent, child, move in zip(path, path[1:], np.diff(value).tolist()):
        if move > least:
            effects[tree.attribute.item(parent)] += move
            box = narrowed(box, tree, child)
    return effects, box


def _no_reason(tree: Tree, leaf: int) -> str:
    """What to say where no split moved a row towards its outcome."""
    if tree.is_regression:
        return "the estimate is the one from which every row starts"
    start = percent(tree.value[0, tree.decision[leaf]])
    return (
        f"no attribute raised the probability of {tree.prediction[leaf]}, which starts at {start}"
    )
