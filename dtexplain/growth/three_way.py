"""SER-DT's three-way split, for a node in which no split is balanced.

Take the attribute a* whose heaviest group of equal values has the least wpm, and the least value t*
at which the rows up to t* reach γ times the node's wpm. The first split parts the rows below t*
from the rest, and the second, a level further down, parts t* from the rows above it.

Such nodes are rare, so each is handled ``alone``, as a level of one node.
"""

from __future__ import annotations

import numpy as np

from dtexplain.criteria import pairs
from dtexplain.growth.candidates import Candidates
from dtexplain.growth.children import next_level, split
from dtexplain.growth.level import NONE, Level, Splits
from dtexplain.growth.masks import over_budget
from dtexplain.growth.search import best_splits
from dtexplain.statistics import ROUNDING, Array, Sets, Statistics, SummedSets


def wpm(sets: Sets) -> Array:
    """Each set's pairs of rows of different classes, times its weight."""
    product: Array = pairs(sets) * sets.weight
    return product


def with_three_way(level: Level, splits: Splits, gamma: float) -> Splits:
    """Finish the three-way splits that are under way, and begin one where ``splits`` has none."""
    ordering, threshold, _ = splits
    second_follows = np.zeros(len(level), dtype=bool)
    pending = np.full(len(level), NONE) if level.paths.pending is None else level.paths.pending
    is_wanted = (ordering == NONE) | (pending != NONE)
    nodes = np.flatnonzero(is_wanted)

    # The positions of the wanted nodes' rows, node after node.
    at = np.flatnonzero(is_wanted.take(level.node))
    at = at.take(level.node.take(at).argsort(kind="stable"))
    for node, own in zip(nodes, np.split(at, level.nodes.samples[nodes].cumsum())):
        alone = level.part(np.array([node]), own, np.zeros_like(own))
        if pending[node] != NONE:
            ordering[node] = pending[node]
            threshold[node] = _second_threshold(alone, pending[node])
        elif (first := _first_split(alone, gamma)) and _is_permitted(alone, *first):
            ordering[node], threshold[node], second_follows[node] = first
    return Splits(ordering, threshold, second_follows if second_follows.any() else None)


def _first_split(alone: Level, gamma: float) -> tuple[int, int, bool] | None:
    """The ordering, the threshold, and whether a second follows. None if rows are alike."""
    orderings = np.flatnonzero((alone.orderings.variant == 0) & ~over_budget(alone)[:, 0])
    ranks = alone.ranks(orderings)
    varying = np.flatnonzero(ranks.min(axis=1) < ranks.max(axis=1))
    if not len(varying):
        return None
    heaviest = np.array([wpm(_groups(alone, ranks[line])).max() for line in varying])
    best = varying[(heaviest <= heaviest.min() + ROUNDING * wpm(alone.sets)).argmax()]  # a*

    values = np.unique(ranks[best])
    so_far = wpm(SummedSets(_groups(alone, ranks[best]).sums.cumsum(axis=1)))
    middle = int((so_far >= gamma * so_far[-1] * (1 - ROUNDING)).argmax())  # t*

    # If t* is the least or the greatest value, one of the three parts is empty.
    last_on_left = max(middle - 1, 0)
    return int(orderings[best]), int(values[last_on_left]), 0 < middle < len(values) - 1


def _second_threshold(alone: Level, ordering: int) -> int:
    """After the first split, t* is the lowest value that is left."""
    return int(alone.ranks(np.array([ordering])).min())


def _groups(alone: Level, ranks: Array) -> Sets:
    """The sets of rows that share a rank, from the lowest rank to the highest."""
    values, group = np.unique(ranks, return_inverse=True)
    sums = Statistics.of(group, len(values), alone.y, len(alone.training.classes), alone.weights)
    return SummedSets(sums.weights.T)


def _is_permitted(alone: Level, ordering: int, threshold: int, second_follows: bool) -> bool:
    """Whether the constraints permit a split, and then the second below it if one follows."""
    if not alone.constraints.limits_thresholds:
        return True

    def only_this_threshold(candidates: Candidates) -> Array:
        return np.where(candidates.ranks == threshold, 0.0, np.inf)

    (best,) = best_splits(alone, only_this_threshold)
    if best.score[ordering, 0] == np.inf:
        return False
    if not second_follows:
        return True
    children = split(alone, Splits(np.array([ordering]), np.array([threshold]), np.array([True])))
    rest = next_level(alone, children, np.flatnonzero(children.paths.pending == ordering))
    return _is_permitted(rest, ordering, _second_threshold(rest, ordering), second_follows=False)
