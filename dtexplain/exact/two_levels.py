"""The last two levels of a tree need no recursion (Demirović and others, *MurTree*, 2022).

Let F be a node's rows by the splits, with 1 where a row goes left. For the rows of one class, FᵀF
holds the weight that goes left at both of any two splits: the *table of pairs*. The other three
ways through two splits follow by subtraction, and they are all the leaves that two levels can have.
"""

from __future__ import annotations

from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from dtexplain.exact.problem import Problem
from dtexplain.tree import Array


def are_new(attribute: Array, used: set[int]) -> Any:
    """Whether each split's attribute is outside the used ones."""
    return (attribute[:, None] != list(used)).all(axis=1)


class Counts:
    """A node's rows, which are sorted by their class ``y``, summed by the ways that they go.

    Attributes
    ----------
    attribute : The attribute of each split.
    totals : (classes, 1), for the whole node. Only the classes that are present have a place.
    sides : (classes, splits, 2), for the left and the right side of each split.
    """

    def __init__(self, left: Array, attribute: Array, y: Array, weights: Array) -> None:
        # Small whole numbers are exact in short types, of which a processor adds many at once.
        total = weights.sum()
        is_whole = total < 2**24 and (weights % 1 == 0).all()
        count_type = np.min_scalar_type(-int(total) - 1) if is_whole else float
        self.F = left.astype(np.float32 if is_whole else float, order="C")
        self.weights = weights.astype(self.F.dtype)

        self.attribute = attribute
        classes, self.starts = np.unique(y, return_index=True)
        self.totals = np.bincount(y, weights)[classes, None].astype(count_type)
        on_left = np.add.reduceat(self.F * self.weights[:, None], self.starts).astype(count_type)
        self.sides = np.dstack([on_left, self.totals - on_left])

    @cached_property
    def pairs(self) -> Any:
        """(classes, splits, splits): the node's table of pairs."""
        return self._table(self.weights)

    def two_levels(self, used: set[int], problem: Problem) -> Any:
        """The node's least cost with each split on top, if it has two levels left."""
        return self._costs(self.pairs[:, :, None], self.totals, used, problem)[0]

    def least_of_children(self, splits: Array, used: set[int], problem: Problem) -> Any:
        """The least cost of these splits' children, left and right in turn, with two levels left.

        A left child's table is the last one's, corrected for the few rows that changed sides. A
        right child's is its parent's less its sibling's.
        """
        n_classes, m, _ = self.pairs.shape
        tables = np.empty((n_classes, m, 2 * len(splits), m), self.pairs.dtype)
        table = before = 0
        for place, on_left in enumerate(self.F.T[splits] * self.weights):
            table += self._table(on_left - before)
            before = on_left
            tables[:, :, 2 * place] = table
            tables[:, :, 2 * place + 1] = self.pairs - table
        totals = self.sides[:, splits].reshape(n_classes, -1)
        costs = self._costs(tables, totals, used, problem)
        return np.minimum(costs.min(axis=1), problem.for_leaves(totals))

    def _table(self, weights: Array) -> Any:
        """The table of pairs, if the rows had these weights. Those of weight 0 take no time."""
        (rows,) = weights.nonzero()
        F = self.F.take(rows, axis=0)
        weighted = F.T * weights[rows]
        stretches = pairwise([*rows.searchsorted(self.starts).tolist(), None])
        tables = [weighted[:, start:end] @ F[start:end] for start, end in stretches]
        return np.array(tables, self.totals.dtype)

    def _costs(self, pairs: Array, totals: Array, used: set[int], problem: Problem) -> Array:
        """The least cost of a subtree of two levels, for each node and each split at its top.

        Parameters
        ----------
        pairs : (classes, lower split, nodes, top split): the nodes' tables of pairs.
        totals : (classes, nodes): the weight of each class in each node.
        used : The attributes that are tested above every one of the nodes.
        problem : The penalties and limits.

        Returns
        -------
        (nodes, top split): the cost. It is infinite if ``max_explanation`` forbids the split.
        """
        left = pairs.diagonal(axis1=1, axis2=3).copy()  # (classes, nodes, top split)
        totals = totals[..., None]
        is_new = are_new(self.attribute, used)
        # A lower split is free if its attribute is used, or is the top split's.
        is_free = ~is_new[:, None, None] | (self.attribute[:, None, None] == self.attribute)

        cost = np.where(is_new, problem.for_new_attribute(len(used), totals.sum(axis=0)), 0)
        right_then_left = left.swapaxes(1, 2)[..., None] - pairs
        for child, then_left in (left, pairs), (totals - left, right_then_left):
            # (lower split, nodes, top split): the weight that the child's two leaves get right.
            correct = then_left.max(axis=0)
            correct += (child[:, None] - then_left).max(axis=0)
            weight = child.sum(axis=0)
            penalty = problem.for_new_attribute(len(used) + is_new, weight)
            with_any = correct.max(axis=0, initial=0) - penalty
            correct *= is_free
            with_free = correct.max(axis=0, initial=0)
            as_split = weight - np.maximum(with_free, with_any) + 2 * problem.leaf_cost
            cost += np.minimum(problem.for_leaves(child), as_split)
        return cost
