"""Trees in order of cost, so that those near the optimum can be listed: the Rashomon set.

The optimum of every node is known, so the list never follows a dead end (Xin and others,
*TreeFARMS*, 2022). A node's next best subtree is a split with the i-th best subtree on its left and
the j-th best on its right, and it can be next only once (i, j - 1) or (i - 1, j) has been taken. So
each node keeps a heap of such pairs, and asks its children for no more than it needs.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from heapq import heappop, heappush, merge
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dtexplain.exact.problem import Problem
from dtexplain.exact.search import ROOT, Solver, Turns, children_of, solvers
from dtexplain.growth.rounding import heavier_for_missing
from dtexplain.training import Training
from dtexplain.tree import LEAF, Node, Tree

_SLACK = 1e-8  # a share of the weight that covers rounding, and what the search adds to break ties


class Subtree(NamedTuple):
    """A subtree, its cost, a hash of the rows of each of its leaves, and its class if it is one."""

    cost: float
    root: Node
    parts: frozenset[int]
    label: Any = None


def good_trees(
    training: Training, splits: Sequence[Node], problem: Problem, tolerance: float
) -> Iterator[Tree]:
    """The trees that cost at most ``1 + tolerance`` times the optimum, the best first.

    Trees that part the rows alike are one answer, and the cheapest stands for them. A tree with two
    sibling leaves of one class is left out, since it has the rules of a smaller tree.

    Parameters
    ----------
    training, splits, problem : As in ``optimal_tree``.
    tolerance : How much worse than the optimum a tree may be, as a proportion of it.

    Returns
    -------
    An iterator, which works only as far as it is read. The whole set may be huge.
    """
    close: list[Solver] = []  # there may be very many solvers, so keep only those within budget
    budget = np.inf
    for solver in solvers(training, splits, problem):
        budget = min(budget, solver.least(ROOT) * (1 + tolerance) + _SLACK * training.total_weight)
        close = [kept for kept in [*close, solver] if kept.least(ROOT) <= budget]
    rankings = (_ranked(solver, budget - solver.least(ROOT)) for solver in close)
    seen = set()
    for found in merge(*rankings, key=lambda found: found.cost):
        # Solvers of different attributes merge rows differently, so compare the real rows.
        tree = training.tree(found.root)
        leaves, _ = pd.factorize(tree.apply(training.X))  # numbered as the rows meet them
        parts = hash(leaves.tobytes())
        if parts not in seen:
            seen.add(parts)
            yield heavier_for_missing(tree, training.X)


def _ranked(solver: Solver, slack: float) -> Iterator[Subtree]:
    """The solver's trees, the best first, as far as they cost at most ``slack`` more than it."""

    @cache
    def nth(node: Turns, n: int) -> Subtree | None:
        """The node's n-th best subtree, if it has so many. They are asked for from 0 upward."""
        return next(subtrees(node), None)

    @cache  # so each node has one iterator, which goes on from where it stopped
    def subtrees(node: Turns) -> Iterator[Subtree]:
        rows = solver.rows(node)
        penalties = solver.penalties(node, rows)
        limit = solver.least(node) + slack
        # An entry is a lower bound on a cost, a split, and the ranks of the subtrees below it.
        heap = sorted((bound, split, 0, 0) for split, bound in solver.bounds(node).items())
        seen = set()
        while heap and heap[0][0] <= limit:
            bound, split, i, j = heappop(heap)
            if split == LEAF:
                label = solver.class_weights(rows).argmax()
                yield Subtree(bound, Node(), frozenset([hash(rows.tobytes())]), label)
                continue
            to_left, to_right = children_of(node, split)
            if not (left := nth(to_left, i)) or not (right := nth(to_right, j)):
                continue
            cost = penalties[split] + left.cost + right.cost
            if cost > bound + solver.rounding:  # its turn comes later
                heappush(heap, (cost, split, i, j))
                continue
            heappush(heap, (cost, split, i, j + 1))
            if j == 0:
                heappush(heap, (cost, split, i + 1, 0))
            parts = left.parts | right.parts
            is_idle = len(parts) == 2 and left.label == right.label
            if parts not in seen and not is_idle:
                seen.add(parts)
                root = replace(solver.splits[split], children=[left.root, right.root])
                yield Subtree(cost, root, parts)

    return subtrees(ROOT)
