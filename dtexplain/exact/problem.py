"""What the search is asked for, and how large a search may be."""

from __future__ import annotations

from dataclasses import dataclass
from math import comb, inf
from typing import Any

import numpy as np

from dtexplain.training import Training
from dtexplain.tree import Array

MAX_STEPS = 10**11  # a step is one cell of a table of pairs: about ten minutes in all
MAX_CELLS = 2 * 10**8  # in one array, so that the search needs no more than a few gigabytes
_STEPS_FOR_A_CALL = 20_000  # what Python itself spends on a table, however small
_STEPS_FOR_A_SEARCH = 200_000  # and on setting up the search of one set of attributes
_ROWS_IN_A_STEP = 50  # a product of matrices adds so many rows to a cell in the time of one step


@dataclass(frozen=True)
class Problem:
    """The penalties and the limits, as ``OptimalTreeClassifier`` describes them."""

    max_depth: int
    explanation_cost: float = 0.0  # λ
    leaf_cost: float = 0.0  # μ
    max_explanation: float = inf
    max_attributes: float = inf

    def for_leaves(self, weights: Array) -> Any:
        """The cost of leaves with these class weights, which lie along the first axis."""
        return weights.sum(axis=0) - weights.max(axis=0) + self.leaf_cost

    def for_new_attribute(self, n_used: Any, weight: Array) -> Array:
        """What one more attribute costs rows of this weight, whose rule has ``n_used`` already."""
        return np.where(n_used < self.max_explanation, self.explanation_cost * weight, inf)

    def attributes_at_once(self, n_attributes: int) -> int:
        """The size of the sets of attributes that are searched: all of them, unless a cap binds."""
        most_splits = 2 ** min(self.max_depth, n_attributes) - 1
        if self.max_attributes >= min(n_attributes, most_splits):
            return n_attributes
        return int(self.max_attributes)

    def check_size(self, training: Training, max_thresholds: int) -> None:
        """Raise a ValueError if the search would pass a limit, were no bound to shorten it."""
        n_rows, n_columns = training.X.shape
        gaps = np.array([len(np.unique(column)) - 1 for column in training.X.T])
        # Categories are cut in their order, and each can also be set against the rest.
        counts = np.minimum(gaps * (1 + training.is_category), max_thresholds).tolist()
        at_once = self.attributes_at_once(n_columns)
        m = sum(counts) * at_once // n_columns  # the splits in one search
        table = m ** min(self.max_depth, 2)
        cells = len(training.classes) * table

        # A node above the last two levels is a set of splits with a side of each, and has a table.
        # The tables of one attribute's splits count the rows of their parent once between them.
        for_rows = table * n_rows * at_once // (_ROWS_IN_A_STEP * m + 1)
        steps = n_rows * m + _STEPS_FOR_A_SEARCH
        for depth in range(min(max(self.max_depth - 2, 0), m) + 1):
            steps += comb(m, depth) * (2**depth * (cells + _STEPS_FOR_A_CALL) + for_rows)
        steps *= comb(n_columns, at_once)
        tables_at_once = 4 * max(counts) if self.max_depth > 2 else 4
        if steps > MAX_STEPS or max(tables_at_once * cells, n_rows * m) > MAX_CELLS:
            cap = "lower or remove max_attributes, " if at_once < n_columns else ""
            raise ValueError(
                f"An exact search of depth {self.max_depth}, over {sum(counts):,} splits of "
                f"{n_rows:,} rows, would take too much time or memory. Lower max_depth or "
                f"max_thresholds, {cap}pass fewer columns or rows, or use ShortRuleClassifier."
            )
