"""Replace values by ranks, so that every split is "rank <= threshold" in some ordering.

A plain numeric attribute has one *ordering*. One with missing values has two, with those last and
with those first, so that they are tried on both sides of each threshold. A category attribute has
one or a few, whose ranks are worked out afresh in each node.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dtexplain.growth.categories import MAX_ORDERINGS, distinct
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
        found = []  # (attribute, variant, ranks, n_ranks, missing_last) for each ordering
        for index, (values, ranks) in enumerate(map(_ranked, training.X.T)):
            n = len(values)
            has_missing = math.isnan(values[-1])
            found.append((index, 0, ranks, n, has_missing))
            if training.is_category[index]:
                found += [(index, other, ranks, n, has_missing) for other in range(1, for_category)]
            elif has_missing:
                found.append((index, 1, (ranks + 1) % n, n, False))
        attribute, variant, ranks, n_ranks, missing_last = map(np.array, zip(*found))
        is_category = training.is_category[attribute]
        all_rows = np.arange(len(training.y))
        return cls(attribute, variant, is_category, n_ranks, ranks, missing_last, all_rows)

    def binned(self, rows: Array, node: Array, n_bins: int) -> Orderings:
        """These orderings with fewer ranks: each node's range is cut into equal bins.

        The first and last ranks, which may be the missing values, keep bins to themselves.
        """
        is_binned = (self.n_ranks > n_bins) & ~self.is_category
        n_ranks = np.where(is_binned, n_bins, self.n_ranks)
        ranks = _narrow(self.ranks, n_ranks.max())  # those that do not fit are replaced below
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


def _ranked(column: Array) -> tuple[Array, Array]:
    """A column's distinct values in order, with NaN last, and each row's rank among them."""
    column = column.copy()  # now its values lie side by side in memory
    # Small whole numbers, such as codes and counts, are ranked without a sort.
    if column[0].is_integer() and 0 <= column.min() <= column.max() < len(column):
        whole = column.astype(np.intp)
        if (whole == column).all():
            values, ranks = distinct(whole, len(column))
            return values, _narrow(ranks, len(values))
    values, ranks = np.unique(column, return_inverse=True)
    return values, _narrow(ranks, len(values))


def _narrow(ranks: Array, n_ranks: int) -> Array:
    """The ranks in the smallest type of integer, since that is read fastest."""
    return ranks.astype(np.min_scalar_type(n_ranks))
