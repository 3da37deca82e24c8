"""The rows of one node: how likely their labels are, and which splits the prior may give them.

The prior picks an attribute that can separate the rows, and then one of its splits, each uniformly.
An ordered attribute has a threshold after each of its values but the largest, and a category has
one for each partition of its values into two. If some of the rows lack the value, every threshold
comes twice, once for each side that they can take, and one more split asks only whether the value
is missing.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from math import inf, lgamma, log
from random import Random
from typing import NamedTuple

import numpy as np

from dtexplain.training import Training, threshold_between
from dtexplain.tree import Array, Node


class Split(NamedTuple):
    """A split, as the prior names it.

    Attributes
    ----------
    attribute : The column that is tested.
    left : The largest value that goes left, or the set of codes that go left, which holds the
        node's least code. Infinity sends left every value that is not missing.
    missing_left : Where missing values go, or None if the node has none.
    """

    attribute: int
    left: float | frozenset[float]
    missing_left: bool | None = None


class Offer(NamedTuple):
    """An attribute's values in a node, in order; whether any is missing; and its splits' number."""

    values: Array
    has_missing: bool
    n_splits: int


def log_marginal(counts: Sequence[float]) -> float:
    """The log probability of a leaf's labels, if all its class proportions were equally likely.

    This is the Dirichlet-multinomial law with all parameters 1.

    Parameters
    ----------
    counts : list of float
        The leaf's number of rows of each class, with 0 for a class that it lacks.

    Returns
    -------
    float

    Examples
    --------
    >>> round(1 / np.exp(log_marginal([2, 1])).item())
    12
    """
    classes = len(counts)
    return lgamma(classes) + sum(lgamma(k + 1) for k in counts) - lgamma(sum(counts) + classes)


class NodeRows:
    """Some training rows. In ``training.X`` a missing value is infinity, which equals itself."""

    def __init__(self, training: Training, rows: Array) -> None:
        self.training = training
        self.rows = rows
        self.counts = np.bincount(
            training.y[rows], training.weights_of(rows), len(training.classes)
        )
        self.log_marginal = log_marginal(self.counts.tolist())

    @cached_property
    def attributes(self) -> list[int]:
        """The attributes on which the rows differ."""
        X = self.training.X.take(self.rows, axis=0)
        return np.flatnonzero((X[0] != X).any(axis=0)).tolist()

    def offer(self, attribute: int) -> Offer:
        """What the prior can choose from, if the rows differ on this attribute."""
        values = np.unique(self.training.X[self.rows, attribute])
        has_missing = values[-1] == inf
        values = values[values < inf]
        places = len(values) - 1
        cuts = 2**places - 1 if self.training.is_category[attribute] else places
        return Offer(values, has_missing, 2 * cuts + 1 if has_missing else cuts)

    def draw(self, random: Random) -> Split:
        """A split from the prior."""
        attribute = random.choice(self.attributes)
        values, has_missing, n_splits = self.offer(attribute)
        cut = random.randrange(n_splits)
        missing_left = None
        if has_missing:  # the last choice is "is missing", and before it each cut comes twice
            if cut == n_splits - 1:
                return Split(attribute, inf, False)
            missing_left = cut % 2 == 1
            cut //= 2
        if not self.training.is_category[attribute]:
            return Split(attribute, values.item(cut), missing_left)
        bits = 2 * cut + 1  # a bit for each value; the least goes left, and not all do
        left = frozenset(code for i, code in enumerate(values.tolist()) if bits >> i & 1)
        return Split(attribute, left, missing_left)

    def divide(self, split: Split) -> tuple[NodeRows, NodeRows, float] | None:
        """The two sides and the log probability of the split; None if `draw` cannot give it."""
        attribute, left, missing_left = split
        values, has_missing, n_splits = self.offer(attribute)
        if attribute not in self.attributes or has_missing == (missing_left is None):
            return None
        x = self.training.X[self.rows, attribute]
        if isinstance(left, frozenset):
            is_offered = values[0] in left and left < set(values)
            goes_left = np.isin(x, list(left))
        else:
            is_offered = left == inf or left in values[:-1]
            goes_left = x <= left
        if not is_offered:
            return None
        goes_left[x == inf] = missing_left
        on_left = NodeRows(self.training, self.rows[goes_left])
        on_right = NodeRows(self.training, self.rows[~goes_left])
        return on_left, on_right, -log(len(self.attributes)) - log(n_splits)


def as_node(split: Split, on_left: NodeRows, on_right: NodeRows, children: list[Node]) -> Node:
    """The split as every tree states it: a short threshold, or the lighter set of categories."""
    attribute, left, missing_left = split
    left_is_heavier = on_left.counts.sum() > on_right.counts.sum()
    if isinstance(left, frozenset):
        lists_left = not left_is_heavier and min(left) >= 0  # a negative code is never listed
        listed = on_left if lists_left else on_right
        return Node(
            attribute,
            children=children if lists_left else children[::-1],
            subset=tuple(map(int, listed.offer(attribute).values)),
            missing_left=missing_left == lists_left,  # whether they go with the listed side
        )
    if left < inf:
        left = float(threshold_between(left, on_right.offer(attribute).values[0]))
    if missing_left is None:  # training saw none here, so they go to the heavier side
        missing_left = left_is_heavier
    return Node(attribute, left, children, missing_left=missing_left)
