"""The recursion: a node's best subtree is a leaf, or a split with the best subtree on each side.

That subtree depends only on the conditions above the node, and not on their order, so each set of
conditions is solved once (Aglin, Nijssen and Schaus, *DL8.5*, 2020). A split is passed over when a
lower bound on its cost reaches the best cost so far.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from math import comb
from typing import Any, TypeAlias

import numpy as np

from dtexplain.exact.problem import Problem
from dtexplain.exact.splits import goes_left
from dtexplain.exact.two_levels import (
    are_new,
    as_leaves,
    count_pairs,
    tables_of_children,
    two_level_costs,
)
from dtexplain.growth.rounding import heavier_for_missing
from dtexplain.messages import progress_bar
from dtexplain.training import Training
from dtexplain.tree import Array, Node, Tree

#: The conditions above a node. Condition 2s is "left at split s", and 2s + 1 is "right at split s".
Path: TypeAlias = frozenset[int]
ROOT: Path = frozenset()

ROUNDING = 1e-12  # costs that differ by less than this share of the total weight are equal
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
    searches = solved_searches(training, splits, problem)
    best = next(searches)
    for search in searches:
        if search.least(ROOT) < best.least(ROOT) - best.rounding:
            best = search
    return heavier_for_missing(training.tree(best.subtree(ROOT)), training.X)


def solved_searches(
    training: Training, splits: Sequence[Node], problem: Problem
) -> Iterator[Search]:
    """One search, or under ``max_attributes`` one for each set of so many attributes.

    A cap on the whole tree ties the two sides of a split together, which the recursion cannot do.
    """
    attribute = np.array([split.attribute for split in splits], dtype=int)
    attributes = np.unique(attribute)
    left = np.array([goes_left(split, training.X) for split in splits], dtype=bool)
    weights = np.ones(len(training.y)) if training.weights is None else training.weights
    left, y, weights = _merged(left.reshape(-1, len(weights)).T, training.y, weights)

    at_once = problem.attributes_at_once(len(attributes))
    with progress_bar("searching", comb(len(attributes), at_once) * at_once, "attribute") as bar:
        for some in combinations(attributes, at_once):
            kept = np.flatnonzero(np.isin(attribute, some)).tolist()
            search = Search([splits[s] for s in kept], *_merged(left[:, kept], y, weights), problem)
            search.bounds(ROOT, bar.update)
            yield search


def _merged(left: Array, y: Array, weights: Array) -> tuple[Array, Array, Array]:
    """The rows sorted by class, with those that no split and no label tells apart made one."""
    order = np.lexsort([*np.packbits(left, axis=1).T, y])
    left = left[order]
    y = y[order]
    differs = (left[1:] != left[:-1]).any(axis=1) | (y[1:] != y[:-1])
    starts = np.flatnonzero(np.append(True, differs))
    return left[starts], y[starts], np.add.reduceat(weights[order], starts)


class Search:
    """The best subtree of every node that is asked for, over one list of splits.

    ``left`` is (rows, splits) and says who goes left. The rows are sorted by their class ``y``.
    """

    def __init__(
        self, splits: Sequence[Node], left: Array, y: Array, weights: Array, problem: Problem
    ) -> None:
        total = weights.sum()
        self.splits = splits
        self.attribute = np.array([split.attribute for split in splits], dtype=int)
        self.left = left
        self.y = y
        self.weights = weights
        self.problem = replace(problem, leaf_cost=problem.leaf_cost + _TIE_BREAK * total)
        self.rounding = ROUNDING * total
        # Small whole numbers are exact in short types, of which a processor adds many at once.
        is_count = total < 2**24 and (weights % 1 == 0).all()
        self._float: Any = np.float32 if is_count else np.float64
        self._count = np.min_scalar_type(-int(total) - 1) if is_count else np.float64
        self._least: dict[Path, float] = {}
        self._bounds: dict[Path, Array] = {}

    def rows(self, path: Path) -> Array:
        """The rows that meet the conditions."""
        meets = np.ones(len(self.y), dtype=bool)
        for condition in path:
            meets &= self.left[:, condition // 2] != bool(condition % 2)
        return np.flatnonzero(meets)

    def class_weights(self, rows: Array) -> Array:
        """The weight of each class among the rows."""
        return np.bincount(self.y[rows], self.weights[rows])

    def as_leaf(self, path: Path) -> float:
        """The node's cost as a leaf."""
        return float(as_leaves(self.class_weights(self.rows(path)), self.problem))

    def majority(self, path: Path) -> int:
        """The class that the node predicts as a leaf."""
        return int(self.class_weights(self.rows(path)).argmax())

    def penalties(self, path: Path, rows: Array) -> Array:
        """What each split of the node, which has these rows, adds for explanations."""
        used = self.used(path)
        is_new = are_new(self.attribute, used)
        return self.problem.for_attributes(is_new, used, self.weights[rows].sum())

    def least(self, path: Path) -> float:
        """The cost of the node's best subtree."""
        if path not in self._least:
            self._least[path] = self.bounds(path).min(initial=self.as_leaf(path))
        return self._least[path]

    def subtree(self, path: Path) -> Node:
        """The node's best subtree."""
        enough = self.least(path) + self.rounding
        if self.as_leaf(path) <= enough:
            return Node()
        split = int(np.argmax(self.bounds(path) <= enough))
        children = [self.subtree(child) for child in children_of(path, split)]
        return replace(self.splits[split], children=children)

    def used(self, path: Path) -> frozenset[int]:
        """The attributes that the conditions test."""
        return frozenset(self.splits[condition // 2].attribute for condition in path)

    def bounds(self, path: Path, advance: Callable[[], object] = lambda: None) -> Array:
        """For each split of the node, a lower bound on its cost that is exact if the split is best.

        It is infinite if the split is forbidden, leaves a side empty or parts rows of one class.
        ``advance`` is called as each attribute is done.
        """
        if path not in self._bounds:
            bounds = np.full(len(self.splits), np.inf)
            if len(path) < self.problem.max_depth:
                rows = self.rows(path)
                left = self.left[rows]
                parting = np.flatnonzero(left.any(axis=0) & ~left.all(axis=0))
                if len(parting) and self.y[rows[0]] != self.y[rows[-1]]:
                    bounds[parting] = self._solve(path, rows, parting, advance)
            self._bounds[path] = bounds
        return self._bounds[path]

    def _solve(
        self, path: Path, rows: Array, splits: Array, advance: Callable[[], object]
    ) -> Array:
        """The bounds of those splits that part the node's rows."""
        problem = self.problem
        levels = problem.max_depth - len(path)
        used = self.used(path)
        attribute = self.attribute[splits]
        penalty = self.penalties(path, rows)[splits]

        # The node's own table: who goes left at each split, and where each class's rows start.
        F = self.left[rows][:, splits].astype(self._float, order="C")
        weights = self.weights[rows].astype(self._float)
        classes, starts = np.unique(self.y[rows], return_index=True)
        totals = self.class_weights(rows)[classes, None].astype(self._count)
        left = np.add.reduceat(F * weights[:, None], starts).astype(self._count)
        sides = np.stack([left, totals - left], axis=2)  # (classes, splits, left and right)

        if levels == 1:
            return np.asarray(penalty + as_leaves(sides, problem).sum(axis=1))
        if levels <= 3:
            pairs = count_pairs(F, weights, starts).astype(self._count)
        if levels == 2:
            (costs,) = two_level_costs(pairs[:, :, None], totals, attribute, used, problem)
            return np.asarray(costs)

        bounds = penalty + 2 * problem.leaf_cost  # at least two leaves lie below a split
        best = self.as_leaf(path)
        for one in np.unique(attribute).tolist():
            block = np.flatnonzero(attribute == one)
            children = [child for s in splits[block].tolist() for child in children_of(path, s)]
            is_wanted = bounds[block[0]] <= best + self.rounding
            if levels == 3 and is_wanted and not self._least.keys() >= set(children):
                # Two levels are left below, so one batch solves the children of all these splits.
                tables = tables_of_children(F, weights, starts, pairs, block)
                sizes = sides[:, block].reshape(len(classes), -1)
                costs = two_level_costs(tables, sizes, attribute, used | {one}, problem)
                least = np.minimum(costs.min(axis=1), as_leaves(sizes, problem))
                self._least.update(zip(children, least.tolist()))
            for place, *both in zip(block, children[::2], children[1::2]):
                for child in both:
                    # Unless the bound already rules the split out, put a true cost in for a leaf's.
                    if bounds[place] <= best + self.rounding:
                        bounds[place] += self.least(child) - problem.leaf_cost
                best = min(best, bounds[place])
            advance()
        return bounds


def children_of(path: Path, split: int) -> tuple[Path, Path]:
    """The paths of a node's left and right child."""
    return path | {2 * split}, path | {2 * split + 1}
