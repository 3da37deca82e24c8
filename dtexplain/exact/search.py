"""The recursion: a node's best subtree is a leaf, or a split with the best subtree on each side.

That subtree depends only on the turns that lead to the node, and not on their order, so each set of
turns is solved once (Aglin, Nijssen and Schaus, *DL8.5*, 2020). A split is passed over when a
lower bound on its cost reaches the best cost so far.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations, compress
from math import comb
from typing import TypeAlias

import numpy as np

from dtexplain.exact.problem import Problem
from dtexplain.exact.splits import goes_left
from dtexplain.exact.two_levels import Counts, are_new
from dtexplain.growth.rounding import heavier_for_missing
from dtexplain.messages import progress_bar
from dtexplain.training import Training
from dtexplain.tree import LEAF, Array, Node, Tree

#: A node is known by its turns. Each is a split's number, and whether to go left there.
Turns: TypeAlias = frozenset[tuple[int, bool]]
ROOT: Turns = frozenset()

_ROUNDING = 1e-12  # costs that differ by less than this share of the total weight are equal
_TIE_BREAK = 1e-10  # the share that is added to a leaf's cost, so that the smaller tree wins a tie


def optimal_tree(training: Training, splits: Sequence[Node], problem: Problem) -> Tree:
    """The tree of least cost that can be made of these splits.

    Parameters
    ----------
    training : The rows.
    splits : The candidates, attribute by attribute, as ``candidate_splits`` gives them.
    problem : The penalties and limits.

    Returns
    -------
    An optimal tree. Of several, it is one with the fewest leaves.

    Examples
    --------
    >>> training = Training.of([[0, 0], [0, 1], [1, 0], [1, 1]], ["no", "yes", "yes", "no"])
    >>> optimal_tree(training, [Node(0, 0.5), Node(1, 0.5)], Problem(max_depth=2))
    Tree(leaves=4, depth=2)
    """
    each = solvers(training, splits, problem)
    best = next(each)
    for solver in each:
        if solver.least(ROOT) < best.least(ROOT) - best.rounding:
            best = solver
    return heavier_for_missing(training.tree(best.subtree(ROOT)), training.X)


def solvers(training: Training, splits: Sequence[Node], problem: Problem) -> Iterator[Solver]:
    """One solver, or under ``max_attributes`` one for each set of so many attributes.

    A cap on the whole tree ties the two sides of a split together, which the recursion cannot do.
    """
    weights = np.ones(len(training.y)) if training.weights is None else training.weights
    left = np.array([goes_left(split, training.X) for split in splits], dtype=bool)
    whole = Solver(splits, left.reshape(-1, len(weights)).T, training.y, weights, problem)
    attributes = np.unique(whole.attribute)
    at_once = problem.attributes_at_once(len(attributes))
    if at_once == len(attributes):
        yield whole
        return
    n_sets = comb(len(attributes), at_once)
    for some in progress_bar("searching", n_sets, "set", combinations(attributes, at_once)):
        is_kept = np.isin(whole.attribute, some)
        kept = list(compress(splits, is_kept))
        yield Solver(kept, whole.left[:, is_kept], whole.y, whole.weights, problem)


def children_of(node: Turns, split: int) -> tuple[Turns, Turns]:
    """A node's left and right child."""
    return node | {(split, True)}, node | {(split, False)}


class Solver:
    """The best subtree of every node that is asked for, over one list of splits.

    ``left`` is (rows, splits) and says who goes left, and ``y`` is each row's class.
    """

    def __init__(
        self, splits: Sequence[Node], left: Array, y: Array, weights: Array, problem: Problem
    ) -> None:
        # Sort the rows by class, and make one row of those that no split and no label tells apart.
        keys = [*np.packbits(left, axis=1).T, y]  # eight splits to a byte
        order = np.lexsort(keys)
        starts = np.flatnonzero(np.diff(np.take(keys, order, axis=1), prepend=-1).any(axis=0))
        self.left = left[order[starts]]
        self.y = y[order[starts]]
        self.weights = np.add.reduceat(weights[order], starts)

        self.splits = splits
        self.attribute = np.array([split.attribute for split in splits])
        total = self.weights.sum()
        self.problem = replace(problem, leaf_cost=problem.leaf_cost + _TIE_BREAK * total)
        self.rounding = _ROUNDING * total
        self._bounds: dict[Turns, dict[int, float]] = {}
        self._least: dict[Turns, float] = {}

    def rows(self, node: Turns) -> Array:
        """Whether each row reaches the node."""
        reaches = np.ones(len(self.y), dtype=bool)
        for split, is_left in node:
            reaches &= self.left[:, split] == is_left
        return reaches

    def used(self, node: Turns) -> set[int]:
        """The attributes that are tested above the node."""
        return {self.attribute[split] for split, _ in node}

    def class_weights(self, rows: Array) -> Array:
        """The weight of each class among the rows."""
        return np.bincount(self.y[rows], self.weights[rows])

    def penalties(self, node: Turns, rows: Array) -> Array:
        """What each split of the node, which has these rows, adds for explanations."""
        used = self.used(node)
        if_new = self.problem.for_new_attribute(len(used), self.weights[rows].sum())
        return np.where(are_new(self.attribute, used), if_new, 0)

    def least(self, node: Turns) -> float:
        """The cost of the node's best subtree."""
        if node not in self._least:
            self._least[node] = min(self.bounds(node).values())
        return self._least[node]

    def subtree(self, node: Turns) -> Node:
        """The node's best subtree. Of several, it is a leaf, or else has the earliest split."""
        enough = self.least(node) + self.rounding
        split = min(split for split, bound in self.bounds(node).items() if bound <= enough)
        if split == LEAF:
            return Node()
        children = [self.subtree(child) for child in children_of(node, split)]
        return replace(self.splits[split], children=children)

    def bounds(self, node: Turns) -> dict[int, float]:
        """The node's cost as a ``LEAF``, and a lower bound on its cost with each useful split.

        The least bound is exact. A bound is infinite if ``max_explanation`` forbids the split.
        """
        if node not in self._bounds:
            self._bounds[node] = self._solve(node)
        return self._bounds[node]

    def _solve(self, node: Turns) -> dict[int, float]:
        """Work out the ``bounds``. The last two levels are read from the node's counts."""
        problem = self.problem
        levels = problem.max_depth - len(node)
        rows = self.rows(node)
        y = self.y[rows]
        as_leaf = problem.for_leaves(self.class_weights(rows))
        if levels == 0 or y[0] == y[-1]:
            return {LEAF: as_leaf}
        left = self.left[rows]
        splits = np.flatnonzero(left.any(axis=0) & ~left.all(axis=0))  # those that part the rows
        counts = Counts(left[:, splits], self.attribute[splits], y, self.weights[rows])
        penalties = self.penalties(node, rows)[splits]
        if levels == 1:
            costs = penalties + problem.for_leaves(counts.sides).sum(axis=1)
        elif levels == 2:
            costs = counts.two_levels(self.used(node), problem)
        else:
            costs = self._recur(node, splits, counts, penalties, as_leaf)
        return {LEAF: as_leaf, **dict(zip(splits, costs))}

    def _recur(
        self, node: Turns, splits: Array, counts: Counts, penalties: Array, best: float
    ) -> Array:
        """The splits' bounds, from the node's children. ``best`` is the least cost so far."""
        leaf_cost = self.problem.leaf_cost
        has_three_levels = len(node) + 3 == self.problem.max_depth
        bounds = penalties + 2 * leaf_cost  # as if both children were leaves with no error
        to_try = np.unique(counts.attribute)
        for one in progress_bar("searching", None, "attribute", to_try) if node == ROOT else to_try:
            block = np.flatnonzero(counts.attribute == one)
            pairs = [children_of(node, split) for split in splits[block].tolist()]
            children = list(chain(*pairs))
            is_wanted = bounds[block[0]] <= best + self.rounding
            if has_three_levels and is_wanted and not self._least.keys() >= set(children):
                # One batch solves the children of all this attribute's splits.
                least = counts.least_of_children(block, self.used(node) | {one}, self.problem)
                self._least.update(zip(children, least.tolist()))
            for place, pair in zip(block, pairs):
                for child in pair:
                    # Unless the bound already rules the split out, put a true cost in for a leaf's.
                    if bounds[place] <= best + self.rounding:
                        bounds[place] += self.least(child) - leaf_cost
                best = min(best, bounds[place])
        return bounds
