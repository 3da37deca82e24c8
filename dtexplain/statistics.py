"""Sums over rows, which are all that a criterion knows of them."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Term: TypeAlias = Callable[[Array], Array]

ROUNDING = 1e-12  # sums that differ by less than this part of their size are equal
TINY = np.finfo(float).tiny  # stands in for 0 under a logarithm
_FEW = 1024  # so many logarithms take no longer than looking them up
_MOST_LOOKED_UP = 2**20  # the table for counts up to this takes 8 MB


class Statistics(NamedTuple):
    """Sums over the rows of each of several nodes.

    Attributes
    ----------
    weights : (nodes, classes), the weight of each class. In regression it has one column.
    samples : The number of rows.
    moments : In regression (nodes, 2): the mean of y, and the sum of squared deviations from it.
    """

    weights: Array
    samples: Array
    moments: Array | None = None

    @classmethod
    def of(
        cls, node: Array, n_nodes: int, y: Array, n_classes: int, weights: Array | None
    ) -> Statistics:
        """Sum the rows by their ``node``. With no classes, ``y`` holds numbers and not codes."""
        if n_classes:
            cell = node * n_classes + y
            by_class = np.bincount(cell, weights, n_nodes * n_classes).reshape(n_nodes, n_classes)
            samples = by_class.sum(1) if weights is None else np.bincount(node, minlength=n_nodes)
            return cls(by_class.astype(float, copy=False), samples)

        def total(values: Array) -> Array:
            return np.bincount(node, values if weights is None else values * weights, n_nodes)

        samples = np.bincount(node, minlength=n_nodes)
        weight = samples.astype(float) if weights is None else np.bincount(node, weights, n_nodes)
        # Measured from one of its node's own values, a large y loses no digits, and equal values
        # have no deviation at all.
        origin = np.zeros(n_nodes)
        origin[node] = y
        deviation = y - origin.take(node)
        mean = total(deviation) / np.where(weight > 0, weight, 1)
        deviation -= mean.take(node)
        moments = np.column_stack([origin + mean, total(deviation**2)])
        return cls(weight[:, None], samples, moments)

    @classmethod
    def joined(cls, parts: list[Statistics]) -> Statistics:
        """The nodes of all the parts, one after another."""
        weights, samples, moments = zip(*parts)
        all_moments = None if moments[0] is None else np.concatenate(moments)
        return cls(np.concatenate(weights), np.concatenate(samples), all_moments)

    def take(self, nodes: Any) -> Statistics:
        """The statistics of some of the nodes."""
        moments = None if self.moments is None else self.moments[nodes]
        return Statistics(self.weights[nodes], self.samples[nodes], moments)

    @property
    def weight(self) -> Array:
        """The weight of each node."""
        weight: Array = self.weights.sum(axis=1)
        return weight

    @property
    def mean(self) -> Array:
        """In regression, each node's mean of y."""
        return self.value[:, 0]

    @property
    def squares(self) -> Array:
        """In regression, each node's sum of squared deviations from its mean."""
        assert self.moments is not None
        return self.moments[:, 1]

    @property
    def value(self) -> Array:
        """(nodes, classes): the class proportions, NaN if empty. Or (nodes, 1): the mean."""
        if self.moments is not None:
            return self.moments[:, :1]
        with np.errstate(invalid="ignore"):
            proportions: Array = self.weights / self.weight[:, None]
        return proportions

    @property
    def is_mixed(self) -> Array:
        """Whether each node's rows differ in y."""
        if self.moments is not None:
            return self.squares > 0
        is_mixed: Array = (self.weights > 0).sum(axis=1) > 1
        return is_mixed


class Sets(Protocol):
    """An array of sets of rows, such as the left sides of many splits."""

    @property
    def weight(self) -> Array:
        """The weight of each set."""

    @property
    def sums(self) -> Array:
        """Along the first axis, each class's weight; or in regression, each summand's sum."""

    def total(self, term: Term) -> Array:
        """For each set, the sum over classes of ``term(weight of the class)``."""


class SummedSets:
    """Sets whose sums are at hand. For classes, the weight follows from them."""

    def __init__(self, sums: Array, weight: Array | None = None) -> None:
        self.sums = sums
        self.weight: Array = sums.sum(axis=0) if weight is None else weight
        self._totals: dict[Term, Array] = {}

    def total(self, term: Term) -> Array:
        """For each set, the sum over classes of ``term(weight of the class)``."""
        if term not in self._totals:
            self._totals[term] = term(self.sums).sum(axis=0)
        return self._totals[term]


def x_log_x(x: Array) -> Array:
    """x ln x, which is 0 at 0."""
    # A logarithm is slow, and a search mostly asks about counts of rows. Those are looked up.
    if x.size > _FEW and (most := x.max()) < _MOST_LOOKED_UP:
        counts = x.astype(np.int32)
        if (counts == x).all():
            return _x_log_x_below(2 ** int(most).bit_length()).take(counts)
    product: Array = x * np.log(np.maximum(x, TINY))
    return product


@cache
def _x_log_x_below(limit: int) -> Array:
    counts = np.arange(limit)
    table: Array = counts * np.log(np.maximum(counts, 1))
    return table
