"""Best-first growth: always make the split that lowers the total loss most, up to a leaf cap.

A node's split does not depend on when it is made. So the tree can still be grown a level at a time,
and the order of the splits settled afterwards. A split's *priority* is the least gain on the way
down to it, its own included. Splits of higher priority are made earlier, so there is no need to
grow below a split once enough others come before it.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dtexplain.growth.grow import Step, grow
from dtexplain.growth.level import Level
from dtexplain.growth.splitters import Splitter
from dtexplain.pruning import gains
from dtexplain.statistics import Array
from dtexplain.tree import Tree

_DECIMALS = 12  # gains that agree to so many places of the root's loss are tied


def grow_best_first(
    root: Level, choose: Splitter, max_leaves: int, stop_early: Callable[[Tree], Tree]
) -> Tree:
    """The best ``max_leaves`` leaves of what ``stop_early`` keeps. Ties go to the earlier node."""
    max_splits = max_leaves - 1
    criterion = root.criterion
    scale = criterion.scale(root.nodes)[0] or 1.0
    highest: list[float] = []  # the priorities of the best splits so far, from the highest down
    inherited = np.array([np.inf])  # for each open node, its parent's priority

    def pre_prune(step: Step) -> Array:
        nonlocal highest, inherited
        parents = step.children.parents
        below = criterion.loss(step.children.nodes)
        gain = criterion.loss(step.level.nodes)[parents] - (below[::2] + below[1::2])
        priority = np.minimum(inherited[parents], (gain / scale).round(_DECIMALS))
        highest = heapq.nlargest(max_splits, highest + priority.tolist())
        needed = highest[-1] if len(highest) == max_splits else -np.inf
        opened: Array = step.opened[priority[step.opened // 2] >= needed]
        inherited = priority[opened // 2]
        return opened

    limits = replace(root.constraints, max_depth=min(root.constraints.max_depth, max_splits))
    tree = stop_early(grow(replace(root, constraints=limits), choose, pre_prune))

    # Replay the growth in its true order. The heap holds the leaves so far, the best first.
    gain = np.where(tree.is_leaf, -np.inf, (gains(tree, criterion) / scale).round(_DECIMALS))
    leaves = [(-gain[0], 0)]
    while len(leaves) < min(max_leaves, len(tree.leaves)):
        _, best = heapq.heappop(leaves)
        for child in tree.children(best):
            heapq.heappush(leaves, (-gain[child], child))
    return tree.collapsed([node for _, node in leaves])
