"""Give a node's categories an order, so that a subset of them becomes "rank <= threshold".

Categories, with "missing" as one more, are ranked by their mean of y, or by their proportion of one
class. In regression, and with two classes under any concave impurity, that order holds the best
subset (Breiman and others, 1984). With more classes, each of the node's largest gives an order.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dtexplain.growth.ranking import distinct
from dtexplain.statistics import Array, Statistics

MAX_ORDERINGS = 4  # of one attribute: each costs as much as another attribute would
_DECIMALS = 12  # means that agree to so many places are tied, whatever the order of the rows


class Categories(NamedTuple):
    """One attribute's categories, ranked 0, 1, 2, ... within each node."""

    rank: Array  # of each row
    n_ranks: Array  # in each node
    pool: Array  # in each node, the one rank that all its rare categories have; or -1

    @classmethod
    def of(
        cls, codes: Array, node: Array, target: Array, weights: Array | None, least: Array
    ) -> Categories:
        """Rank by the mean of ``target``. A category lighter than its node's ``least`` is rare."""
        # A *cell* is one category in one node, and its key is node * n_codes + code.
        pooled = int(codes.max()) + 1  # a spare code, for the rare ones together
        n_codes = pooled + 1
        keys, cell = distinct(node * n_codes + codes, len(least) * n_codes)
        if least.any():
            is_rare = np.bincount(cell, weights) < least.take(keys // n_codes)
            keys[is_rare] += pooled - keys[is_rare] % n_codes
            keys, merged = np.unique(keys, return_inverse=True)
            cell = merged.take(cell)
        cell_node, code = np.divmod(keys, n_codes)

        total = np.bincount(cell, target if weights is None else target * weights)
        mean = (total / np.bincount(cell, weights)).round(_DECIMALS)
        first_of_node = cell_node.searchsorted(cell_node)
        rank = np.empty(len(keys), dtype=codes.dtype)
        rank[np.lexsort((mean, cell_node))] = np.arange(len(keys)) - first_of_node

        pool = np.full(len(least), -1)
        pool[cell_node[code == pooled]] = rank[code == pooled]
        return cls(rank.take(cell), np.bincount(cell_node), pool)

    def listable(self, node: Array, threshold: Array, room: Array) -> tuple[Array, Array]:
        """Whether a condition may list the left side of each split, and whether the right.

        It may if the side has no rare category, and no more categories than there is ``room`` for.
        """
        pool = self.pool[node]
        n_left = threshold + 1.0
        n_right = self.n_ranks[node] - n_left
        left = (n_left <= room[node]) & ((pool < 0) | (pool > threshold))
        right = (n_right <= room[node]) & (pool <= threshold)
        return left, right


def leading_classes(nodes: Statistics) -> Array:
    """(nodes, a few): each node's largest classes, largest first."""
    return np.argsort(-nodes.value.round(_DECIMALS), axis=1, kind="stable")[:, :MAX_ORDERINGS]
