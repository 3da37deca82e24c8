"""Move each threshold to a round number, where the data cannot tell the two apart."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dtexplain.growth.constraints import Constraints
from dtexplain.objective import Objective
from dtexplain.statistics import ROUNDING, Array, Statistics
from dtexplain.training import Training
from dtexplain.tree import Tree

_WORTH = 1 / 4  # of a leaf's cost: the most loss that rounding one threshold may add
_DEEPEST = 16  # levels that are rounded: each routes every row twice, and nobody reads deeper
_DIGITS = 6  # powers of ten that are tried, down from the attribute's range


def rounded(tree: Tree, training: Training, objective: Objective, limits: Constraints) -> Tree:
    """The tree with the roundest thresholds that cost little and keep every node large enough.

    Thresholds are moved from the root down. A move is judged by the loss of the leaves below it,
    once the rows that change sides have been sent down their new side.
    """
    X = training.X
    is_roundable = np.isfinite(tree.threshold)
    if training.is_rank is not None:
        is_roundable &= ~training.is_rank[tree.attribute]
    extent = np.fmax.reduce(X) / 2 - np.fmin.reduce(X) / 2  # half of each attribute's range
    threshold = tree.threshold.copy()

    def leaves_with(nodes: Array, value: float) -> Array:
        """Each row's leaf, if these nodes had this threshold."""
        changed = threshold.copy()
        changed[nodes] = value
        return replace(tree, threshold=changed).apply(X)

    def judged(rows: Array, leaves: Array) -> tuple[Statistics, float]:
        """The leaves' statistics and their loss, if these rows were in these leaves."""
        weights = training.weights_of(rows)
        sums = Statistics.of(leaves, tree.n_nodes, training.y[rows], len(tree.classes), weights)
        return sums, objective.criterion.loss(sums).sum()

    for level in tree.levels[:_DEEPEST]:
        nodes = level.start + np.flatnonzero(is_roundable[level])
        if not len(nodes):
            continue
        if_left = leaves_with(nodes, np.inf)
        if_right = leaves_with(nodes, -np.inf)
        owner = _ancestors(tree, level).take(if_left)
        for node in nodes:
            rows = np.flatnonzero(owner == node)
            x = X[rows, tree.attribute[node]]
            sides = if_right[rows], if_left[rows]  # a missing value has the same leaf in both
            before, loss = judged(rows, np.where(x > threshold[node], *sides))
            slack = ROUNDING * objective.criterion.scale(before).sum()
            for option in _rounder(threshold[node], extent[tree.attribute[node]]):
                after, new_loss = judged(rows, np.where(x > option, *sides))
                is_cheap = new_loss <= loss + _WORTH * objective.leaf_cost + slack
                if is_cheap and _large_enough(tree, before, after, limits):
                    threshold[node] = option
                    break
    return heavier_for_missing(training.tree(replace(tree, threshold=threshold)), X)


def _rounder(threshold: float, largest_step: float) -> Iterator[float]:
    """Round numbers beside a threshold, the roundest first, as far as any is rounder than it.

    >>> list(_rounder(23.716, 40))
    [20.0, 30.0, 25.0, 24.0, 23.0, 23.5, 23.7, 23.8, 23.75, 23.72, 23.71, 23.715]
    """
    top = int(np.log10(max(largest_step, np.finfo(float).tiny)) // 1)
    seen: set[float] = set()
    for exponent in range(top, top - _DIGITS, -1):
        for digit in (5, 1):
            step = float(f"{digit}e{exponent}")
            if not 0 < step <= largest_step:
                continue
            below = int(threshold // step)
            # Read from text, 0.3 is the float that prints as 0.3, which 3 * 0.1 is not.
            beside = [float(f"{count * digit}e{exponent}") for count in (below, below + 1)]
            if threshold in beside:
                return
            yield from sorted(set(beside) - seen, key=lambda at: (abs(at - threshold), at))
            seen.update(beside)


def _ancestors(tree: Tree, level: slice) -> Array:
    """For each node below a level, the node of that level above it. Any other node has itself."""
    ancestor = np.arange(tree.n_nodes)
    for lower in tree.levels[tree.depth[level.start] + 1 :]:
        ancestor[lower] = ancestor[tree.parent[lower]]
    return ancestor


def _large_enough(tree: Tree, before: Statistics, after: Statistics, limits: Constraints) -> bool:
    """Whether every node that loses rows in a move still has as many as it must."""
    rows = tree.summed_up(after.samples)
    too_few = rows < np.where(tree.is_leaf, limits.min_rows, limits.min_rows_to_split)
    too_light = tree.is_leaf & (after.weight < limits.min_weight * (1 - ROUNDING))
    had_rows = tree.summed_up(before.samples) > 0
    return not np.any((too_few | too_light) & had_rows)


def heavier_for_missing(tree: Tree, X: Array) -> Tree:
    """Where training had no missing value, one must take the side that is now the heavier."""
    weight = tree.statistics.weight
    has_missing = np.isnan(X).sum(axis=0) > 0
    is_complete = ~tree.is_leaf & ~has_missing[tree.attribute]
    left = tree.first_child[is_complete]
    missing_left = tree.missing_left.copy()
    missing_left[is_complete] = weight[left] > weight[left + 1] * (1 + ROUNDING)
    return replace(tree, missing_left=missing_left)
