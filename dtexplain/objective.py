"""What is minimised: a loss at each leaf, plus penalties for long explanations and for leaves."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dtexplain.criteria import Criterion
from dtexplain.statistics import Array, Statistics
from dtexplain.tree import Tree


@dataclass(frozen=True)
class Objective:
    """Loss + λ · (the rows' explanation sizes) + μ · leaves, as a sum over a tree's nodes."""

    criterion: Criterion
    explanation_cost: float = 0.0  # λ
    leaf_cost: float = 0.0  # μ

    def of_leaves(self, nodes: Statistics) -> Array:
        """What each node adds if it is a leaf."""
        return self.criterion.loss(nodes) + self.leaf_cost

    def of_splits(self, nodes: Statistics, is_new: Array) -> Array:
        """What each node adds if it is split: λ for each row, if its attribute is new there."""
        penalty: Array = self.explanation_cost * is_new * nodes.weight
        return penalty

    def of_tree(self, tree: Tree) -> float:
        """What all the nodes of a tree add."""
        as_leaf = self.of_leaves(tree.statistics)
        as_split = self.of_splits(tree.statistics, ~tree.is_repeat)
        return float(np.where(tree.is_leaf, as_leaf, as_split).sum())

    def may_gain(self, nodes: Statistics) -> Array:
        """Whether splitting each node could save enough to pay for one more leaf."""
        return self.criterion.most_gain(nodes) > self.leaf_cost
