"""A rule for each leaf, and an explanation for each row."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from dtexplain.explain.conditions import columns_for
from dtexplain.explain.frames import WideFrame
from dtexplain.explain.regions import leaf_regions
from dtexplain.explain.wording import MISSING, Wording
from dtexplain.tree import Array, Tree


def rules(
    tree: Tree,
    names: Iterable[Any] | None = None,
    *,
    conditions: bool = False,
    plain: bool = False,
    label: int | None = None,
) -> pd.DataFrame:
    """A tree's rules.

    Parameters
    ----------
    tree : The tree.
    names : The name of each attribute; by default x0, x1, and so on.
    conditions : Add each rule as data, a tuple of :class:`Condition`.
    plain : Write words in place of symbols.
    label : The index of the class whose probability to give; by default, the predicted one.

    Returns
    -------
    A row for each leaf from left to right, indexed by the leaf's number.

    Examples
    --------
    >>> from dtexplain import Node, Tree
    >>> root = Node(0, 1.5, [Node(), Node(0, 2.5, [Node(), Node()])])
    >>> rules(Tree.from_nodes(root).fitted_to([[1], [2], [3]], ["a", "b", "a"]), ["dose"])
                      rule  size prediction  probability  samples
    leaf
    1           dose ≤ 1.5     1          a          1.0        1
    3     1.5 < dose ≤ 2.5     1          b          1.0        1
    4           dose > 2.5     1          a          1.0        1
    """
    wording = Wording(tree, columns_for(tree, names), plain)
    # A rule is put to all the training rows, so even in plain words it speaks of their gaps.
    gaps = {a: MISSING for a, column in enumerate(wording.columns) if column.has_gaps}
    boxes = dict(leaf_regions(tree))
    leaves = np.array(list(boxes))
    table = {
        "rule": [wording.text(box, gaps) for box in boxes.values()],
        "size": tree.explanation_size[leaves],
        **predictions(tree, leaves, label),
        "samples": tree.samples[leaves],
    }
    if conditions:
        table["conditions"] = [wording.rule(box, gaps) for box in boxes.values()]
    return WideFrame(table, index=pd.Index(leaves, name="leaf"))


def probabilities(tree: Tree, label: int | None = None) -> Array:
    """Each node's probability of the class with this index, or else of the one it predicts."""
    return np.asarray(
        tree.value[np.arange(tree.n_nodes), tree.decision if label is None else label]
    )


def predictions(tree: Tree, leaves: Array, label: int | None) -> dict[str, Any]:
    """The ``prediction`` of each of these leaves, and a classifier's ``probability``."""
    table = {"prediction": pd.Series(tree.prediction).array.take(leaves)}
    if not tree.is_regression:
        table["probability"] = probabilities(tree, label)[leaves]
    return table


def explanations(
    wording: Wording, X: Array, leaves: Array, minimal: bool, conditions: bool
) -> dict[str, Any]:
    """The ``rule``, ``size`` and ``leaf`` of each encoded row, given the leaves that they reach."""
    group, in_leaf = wording.grouped(X, leaves)
    n_groups = group.max(initial=-1) + 1
    texts, as_data = np.empty((2, n_groups), dtype=object)
    sizes = np.empty(n_groups, dtype=np.intp)
    for leaf, box in leaf_regions(wording.tree, leaves):
        for number, marks in in_leaf[leaf].items():
            kept = wording.minimal(leaf, box, marks) if minimal else box
            texts[number] = wording.text(kept, marks)
            sizes[number] = len(kept)
            if conditions:
                as_data[number] = wording.rule(kept, marks)

    table = {
        "rule": pd.Categorical(texts.tolist()).take(group),
        "size": sizes.take(group),
        "leaf": leaves,
    }
    if conditions:
        table["conditions"] = as_data[group]
    return table
