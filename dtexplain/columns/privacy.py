"""Forget the training values that a model does not need.

A model keeps a category's name only if a rule needs it, or at least ten training rows had it. A
rule on an ordered column needs all the levels, since without its name a level has no place.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dtexplain.columns.column import RANKED, Column
from dtexplain.tree import Array, Tree


def without_private_splits(tree: Tree, columns: Sequence[Column], is_hidden: Array) -> Tree:
    """Collapse each split that no rule shows, if it needs a rare name that no rule shows either.

    ``is_hidden`` marks the nodes under which merging leaves no split. So no prediction changes.
    """
    private = []
    for i, column in enumerate(columns):
        if not column.rare:
            continue
        nodes = np.flatnonzero(tree.attribute == i)
        shown = nodes[~is_hidden[nodes]]
        common = set(column.categories or ())
        allowed = {code for code, name in enumerate(column.values) if name in common}
        allowed.update(*(_needed(tree, node, column) for node in shown))
        private += [node for node in nodes if not allowed.issuperset(_needed(tree, node, column))]
    return tree.collapsed(private) if private else tree


def _needed(tree: Tree, node: Any, column: Column) -> Sequence[int]:
    """The codes of the values without which a split cannot be made."""
    threshold = tree.threshold[node]
    if not np.isfinite(threshold):  # it lists categories, or asks only whether there is a value
        return tree.subsets.get(node, ())
    return [int(threshold)] if column.kind in RANKED else range(len(column.values))


def keep_what_is_tested(tree: Tree, columns: Sequence[Column]) -> tuple[Tree, tuple[Column, ...]]:
    """The same tree, on columns whose ``values`` are only those that its splits need."""
    kept = list(columns)
    threshold = tree.threshold.copy()
    subsets = dict(tree.subsets)
    tested = set(tree.attribute.tolist())
    for i, column in enumerate(columns):
        if column.kind in ("number", "boolean") and (i in tested or column.spread is None):
            continue  # it has nothing to forget
        nodes = np.flatnonzero(tree.attribute == i).tolist()
        codes = sorted({code for node in nodes for code in _needed(tree, node, column)})
        new_code = {code: place for place, code in enumerate(codes)}
        for node in nodes:
            if node in subsets:
                subsets[node] = tuple(new_code[code] for code in subsets[node])
            elif np.isfinite(threshold[node]):
                threshold[node] = new_code[int(threshold[node])]
        column = replace(column, values=tuple(column.values[code] for code in codes))
        if not nodes or (column.kind == "ordered" and not codes):
            column = replace(
                column,
                spread=None,
                whole=False,
                dummy=False,
                categories=None,
                rare=0,
                one_hot=False,
            )
        known = set(column.known)
        kept[i] = replace(column, twins=tuple(name for name in column.twins if name in known))
    return replace(tree, threshold=threshold, subsets=subsets), tuple(kept)
