"""Caps on a whole tree: so many leaves, and so many attributes in all.

The best small tree is seldom the top of the best large one, whose first splits prepare for later
ones. So under either cap the tree is grown again, and not merely cut.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dtexplain.objective import Objective
from dtexplain.pruning import gains
from dtexplain.statistics import Array
from dtexplain.training import Training
from dtexplain.tree import LEAF, Tree

_REGROWTHS = 3  # under a cap on leaves; more seldom find a better tree
_SPARE_ATTRIBUTES = 8  # beyond the cap, that are weighed against each other; the time is quadratic


def best_subtree(tree: Tree, objective: Objective, most_leaves: int) -> tuple[Tree, Array]:
    """The subtree of least objective within a cap, and the least objective for 1, 2, ... leaves."""
    as_leaf = objective.of_leaves(tree.statistics)
    as_split = objective.of_splits(tree.statistics, ~tree.is_repeat)
    # For each node and each number of leaves below it: the least cost, and which those leaves are.
    best = {node: {1: (as_leaf[node], [node])} for node in range(tree.n_nodes)}
    for node in np.flatnonzero(~tree.is_leaf)[::-1].tolist():
        left, right = (best.pop(child).values() for child in tree.children(node))
        for left_cost, left_leaves in left:
            for right_cost, right_leaves in right:
                found = as_split[node] + left_cost + right_cost, left_leaves + right_leaves
                if (size := len(found[1])) <= most_leaves:
                    best[node][size] = min(found, best[node].get(size, found))
    costs = np.array([cost for _, (cost, _) in sorted(best[0].items())])
    return tree.collapsed(best[0][int(costs.argmin()) + 1][1]), costs


def within_leaves(search: Callable[[Objective], Tree], objective: Objective, most: int) -> Tree:
    """The best of a few trees with at most so many leaves.

    A cap makes leaves scarce. So each search after the first is charged, for a leaf, what the last
    leaf within the cap saved in the search before.
    """
    found = []
    charged = objective
    for _ in range(1 + _REGROWTHS):
        tree, costs = best_subtree(search(charged), objective, most)
        found.append(tree)
        if len(tree.leaves) < most and charged is objective:  # the cap does not bind
            break
        last_saving = costs[-2] - costs[-1] if len(costs) == most else 0.0
        price = objective.leaf_cost + max(last_saving, 0.0)
        # If the price has settled, try whether a dearer leaf leads to better first splits.
        charged = replace(objective, leaf_cost=max(price, 1.5 * charged.leaf_cost))
    return min(found, key=objective.of_tree)


def within_attributes(
    tree: Tree,
    training: Training,
    objective: Objective,
    most: int,
    sketch: Callable[[Training], Tree],
    search: Callable[[Training], Tree],
) -> Tree:
    """A tree on at most so many of the attributes that ``tree`` uses.

    Attributes are dropped one at a time, each time the one that a quick ``sketch`` of the tree
    misses least. So two that say the same are not both kept, and two that work only together are.
    """
    splits = ~tree.is_leaf
    used = np.unique(tree.attribute[splits])
    if len(used) <= most:
        return tree
    gain = np.bincount(tree.attribute[splits], gains(tree, objective.criterion)[splits])
    kept = np.sort(used[np.argsort(-gain[used], kind="stable")[: most + _SPARE_ATTRIBUTES]])
    while len(kept) > most:
        options = [np.delete(kept, dropped) for dropped in range(len(kept))]
        costs = [objective.of_tree(sketch(training.only(option))) for option in options]
        kept = options[np.argmin(costs)]
    tree = search(training.only(kept))
    return replace(tree, attribute=np.where(tree.is_leaf, LEAF, kept[tree.attribute]))
