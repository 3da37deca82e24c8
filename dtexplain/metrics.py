"""The four sizes of a tree.

A leaf's *depth* counts the splits on its path, and its *explanation size* counts the distinct
attributes among them. ``_wc`` (worst case) is the largest over the leaves. ``_avg`` is the mean
over the leaves, each counted with its proportion of the weight.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from dtexplain.tree import Tree


@dataclass(frozen=True, repr=False)
class Metrics:
    """Explanation size and depth, on average and in the worst case, and the number of leaves."""

    expl_avg: float
    expl_wc: int
    depth_avg: float
    depth_wc: int
    n_leaves: int

    def __repr__(self) -> str:
        return (
            f"Metrics(expl_avg={self.expl_avg:.2f}, expl_wc={self.expl_wc}, "
            f"depth_avg={self.depth_avg:.2f}, depth_wc={self.depth_wc}, n_leaves={self.n_leaves})"
        )


def measure(tree: Tree, X: ArrayLike | None = None) -> Metrics:
    """Measure a tree.

    Parameters
    ----------
    tree : The tree.
    X : Rows to take the averages over. By default they are over the tree's training weight.

    Returns
    -------
    Its four sizes, and its number of leaves.

    Examples
    --------
    The four rows below have depths 1, 2, 2 and 2, but every path asks about one attribute alone.

    >>> from dtexplain import Node, Tree
    >>> root = Node(0, 1.5, [Node(), Node(0, 2.5, [Node(), Node()])])
    >>> measure(Tree.from_nodes(root).fitted_to([[1], [2], [3], [4]], [0, 1, 0, 0]))
    Metrics(expl_avg=1.00, expl_wc=1, depth_avg=1.75, depth_wc=2, n_leaves=3)
    """
    if not isinstance(tree, Tree):
        raise TypeError(
            f"measure takes a Tree, not a {type(tree).__name__}. For a fitted model call "
            "model.metrics(); for a scikit-learn tree, from_sklearn(model).metrics()."
        )
    if X is None:
        weight = tree.statistics.weight[tree.leaves]
    else:
        weight = np.bincount(tree.apply(X), minlength=tree.n_nodes)[tree.leaves]
    if not weight.any():
        raise ValueError("There are no rows to average over: pass X, or use tree.fitted_to(X, y).")
    size = tree.explanation_size[tree.leaves]
    depth = tree.depth[tree.leaves]
    return Metrics(
        expl_avg=float(np.average(size, weights=weight)),
        expl_wc=int(size.max()),
        depth_avg=float(np.average(depth, weights=weight)),
        depth_wc=int(depth.max()),
        n_leaves=len(tree.leaves),
    )
