"""Replace values by ranks, so that every split is "rank <= threshold" in some ordering.

A plain numeric attribute has one *ordering*. One with missing values has two, with those last and
with those first, so that they are tried on both sides of each threshold. A category attribute has
one or a few, whose ranks are worked out afresh in each node.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dtexplain.growth.categories import MAX_ORDERINGS
from dtexplain.growth.ranking import ranked
from dtexplain.statistics import Array
from dtexplain.training import Training


@dataclass(frozen=True)
class Orderings:
    """All the orderings of a table, by attribute. Each array has an entry for each ordering."""

    attribute: Array
    variant: Array  # numbers: 1 if missing values come first; categories: which leading class
    is_category: Array
    n_ranks: Array
    ranks: Array  # (orderings, rows); for a category, the ranks of its codes
    missing_last: Array  # whether the last rank is that of the missing values
    all_rows: Array  # 0, 1, 2, ...: a level that holds this very array has every row

    @classmethod
    def of(cls, training: Training) -> Orderings:
        """Rank every attribute of the training rows."""
        n_classes = len(training.classes)
        for_category = min(n_classes, MAX_ORDERINGS) if n_classes > 2 else 1
        ranks = ranked(training.X)
        n_ranks = ranks.max(axis=1).astype(np.intp) + 1
        has_missing = np.isnan(training.X[ranks.argmax(axis=1), np.arange(len(ranks))])

        n_orderings = np.where(training.is_category, for_category, 1 + has_missing)
        attribute = np.repeat(np.arange(len(ranks)), n_orderings)
        variant = np.arange(len(attribute)) - attribute.searchsorted(attribute)
        is_category = training.is_category[attribute]
        n_ranks = n_ranks[attribute]
        ranks = ranks[attribute]
        missing_last = has_missing[attribute]
        for ordering in np.flatnonzero((variant == 1) & ~is_category):
            ranks[ordering] = (ranks[ordering] + 1) % n_ranks[ordering]  # the last rank comes first
            missing_last[ordering] = False
        all_rows = np.arange(len(training.y))
        return cls(attribute, variant, is_category, n_ranks, ranks, missing_last, all_rows)

    def binned(self, rows: Array, node: Array, n_bins: int) -> Orderings:
        """These orderings with fewer ranks: each node's range is cut into equal bins.

        The first and last ranks, which may be the missing values, keep bins to themselves.
        """
        is_binned = (self.n_ranks > n_bins) & ~self.is_category
        n_ranks = np.where(is_binned, n_bins, self.n_ranks)
        ranks = self.ranks.astype(np.min_scalar_type(n_ranks.max()))  # any too large are replaced
        for ordering in np.flatnonzero(is_binned):
            rank = self.ranks[ordering].take(rows).astype(np.intp)
            last = self.n_ranks[ordering] - 1
            low = np.full(node.max() + 1, last)  # each node's least rank
            high = np.zeros_like(low)  # and its greatest
            np.minimum.at(low, node, rank)
            np.maximum.at(high, node, rank)
            inner = (rank - low.take(node)) * (n_bins - 2.0) / (high - low + 1.0).take(node)
            inner += rank > 0
            inner[rank == last] = n_bins - 1
            ranks[ordering][rows] = inner  # the fraction is dropped
        return replace(self, ranks=ranks, n_ranks=n_ranks)

    @cached_property
    def varying(self) -> Array:
        """The orderings that have two ranks or more, from the most ranks to the fewest."""
        return (-self.n_ranks).argsort(kind="stable")[: np.count_nonzero(self.n_ranks > 1)]

    @cached_property
    def of_categories(self) -> Array:
        """The orderings of category attributes."""
        return np.flatnonzero(self.is_category)

    @cached_property
    def missing_first(self) -> Array:
        """The orderings that begin with the missing values."""
        return np.flatnonzero((self.variant == 1) & ~self.is_category)
