"""The limits on a tree. ``masks`` turns them into the splits that no splitter may choose."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dtexplain.statistics import ROUNDING, Array, Statistics


@dataclass(frozen=True, kw_only=True)
class Constraints:
    """The limits on a tree. The defaults permit everything."""

    max_depth: float = np.inf
    max_explanation: float = np.inf
    min_rows_to_split: int = 2
    min_rows: int = 1  # in a leaf
    min_weight: float = 0.0  # in a leaf
    max_categories: float = np.inf  # that a rule lists for one attribute
    min_category_weight: float = 0.0  # in a node, for the category to be listed there
    doubts_sets: bool = False  # whether a set of categories must do better than chance would
    # For each attribute: 1 if the value may only rise with it, -1 if only fall, and otherwise 0.
    direction: Array | None = None
    # Whether splits on free attributes must keep to the monotonic bounds as well. scikit-learn
    # lets them leave the bounds, and clips their values afterwards.
    stays_in_bounds: bool = False

    @property
    def limits_lists(self) -> bool:
        """Whether some subsets of categories may not be listed."""
        return self.max_categories < np.inf or self.min_category_weight > 0

    @property
    def limits_thresholds(self) -> bool:
        """Whether a split can be forbidden although its attribute is allowed."""
        limits_leaves = self.min_rows > 1 or self.min_weight > 0
        limits_sets = self.limits_lists or self.doubts_sets
        return limits_leaves or limits_sets or self.direction is not None

    def may_split(self, nodes: Statistics, depth: int) -> Array:
        """Which nodes are open: mixed, large enough, and above the depth limit."""
        if depth >= self.max_depth:
            return np.zeros(len(nodes.samples), dtype=bool)
        fewest_rows = max(self.min_rows_to_split, 2 * self.min_rows)
        is_open: Array = nodes.is_mixed & (nodes.samples >= fewest_rows)
        if self.min_weight:
            is_open &= nodes.weight >= 2 * self.min_weight * (1 - ROUNDING)
        return is_open
