"""The open nodes of one depth, with their rows, as the split search reads them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from dtexplain.criteria import Criterion, RegressionCriterion
from dtexplain.growth.categories import Categories, leading_classes
from dtexplain.growth.constraints import Constraints
from dtexplain.growth.orderings import Orderings
from dtexplain.statistics import ROUNDING, Array, Statistics, SummedSets
from dtexplain.training import Training

NONE = -1  # in place of an ordering or a node


class Splits(NamedTuple):
    """A split for each node of a level: rows of rank <= ``threshold`` in ``ordering`` go left."""

    ordering: Array  # NONE where the node becomes a leaf
    threshold: Array
    second_follows: Array | None = None  # marks the first split of a three-way split


class Paths(NamedTuple):
    """What each node inherits from the splits above it. A part that nothing needs is None."""

    used: Array  # (nodes, attributes): whether the attribute is on the node's path
    room: Array | None = None  # (nodes, attributes): how many more categories its rule may list
    bounds: Array | None = None  # (nodes, 2): the least and greatest value that keep it monotone
    pending: Array | None = None  # the ordering in which to finish a three-way split, or NONE
    leading: Array | None = None  # there, the classes by which its parent ranked categories

    def take(self, nodes: Array) -> Paths:
        """The paths of some of the nodes."""
        parts: list[Any] = [None if part is None else part[nodes] for part in self]
        return Paths(*parts)


@dataclass(frozen=True, eq=False)
class Level:
    """Nodes that may still be split, numbered 0, 1, 2, ... None of them is empty or pure.

    scikit-learn keeps each node's rows together by moving them. Here they stay in table order, and
    ``node`` says where each is.
    """

    training: Training
    orderings: Orderings
    constraints: Constraints
    criterion: Criterion
    depth: int
    rows: Array  # the rows that are in some node, as positions in the table
    node: Array  # the node of each of those
    y: Array  # and its y
    nodes: Statistics
    paths: Paths

    @classmethod
    def root(cls, training: Training, constraints: Constraints, criterion: Criterion) -> Level:
        """The level that holds only the root, with every row."""
        criterion.check(training.y, training.weights)
        paths = Paths(used=np.zeros((1, training.X.shape[1]), dtype=bool))
        if constraints.limits_lists:
            paths = paths._replace(
                room=np.full(paths.used.shape, constraints.max_categories, float)
            )
        if constraints.direction is not None:
            paths = paths._replace(bounds=np.array([[-np.inf, np.inf]]))
        orderings = Orderings.of(training)
        return cls(
            training,
            orderings,
            constraints,
            criterion,
            depth=0,
            rows=orderings.all_rows,
            node=np.zeros_like(orderings.all_rows),
            y=training.y,
            nodes=training.statistics,
            paths=paths,
        )

    def __len__(self) -> int:
        return len(self.nodes.samples)

    def part(self, nodes: Array, at: Array, node: Array) -> Level:
        """The level of these nodes, in which the row at position ``at[i]`` is in ``node[i]``."""
        return replace(
            self,
            rows=self.rows.take(at),
            node=node,
            y=self.y.take(at),
            nodes=self.nodes.take(nodes),
            paths=self.paths.take(nodes),
        )

    def copies(self, wanted: Array) -> Level:
        """A level with a copy of node v for each true ``wanted[j, v]``, in the order of those."""
        number = np.cumsum(wanted).reshape(wanted.shape) - 1  # of each copy
        is_copied = wanted.take(self.node, axis=1)  # (lines, rows)
        at = np.concatenate([np.flatnonzero(line) for line in is_copied])
        node = number.take(self.node, axis=1)[is_copied]
        return self.part(np.nonzero(wanted)[1], at, node)

    @cached_property
    def reuses(self) -> Array:
        """(orderings, nodes): whether the ordering's attribute is already on the node's path."""
        return self.paths.used.T.take(self.orderings.attribute, axis=0)

    # Units. The search measures each node in units of its own, so that no number is too large or
    # too small to take a power of.

    @cached_property
    def unit(self) -> Array:
        """The weight that counts as 1 in each node: a row's if rows can be counted, or its own."""
        if self.training._class_weight is not None:
            return np.full(len(self), self.training._class_weight.max())
        return np.ones(len(self)) if self.training.weights is None else self.nodes.weight

    def in_units(self, least_weight: float) -> Array:
        """A lower limit on weight in each node's unit, with an allowance for rounding error."""
        return least_weight * (1 - ROUNDING) / self.unit

    @cached_property
    def weights(self) -> Array | None:
        """Each row's weight in its node's unit, or None if all are 1."""
        weights = self.training.weights_of(self.rows)
        return None if weights is None else weights / self.unit.take(self.node)

    @property
    def class_scale(self) -> Array | None:
        """If a row's class tells its weight, that weight for each class, in the nodes' unit."""
        weight = self.training._class_weight
        return None if weight is None else weight / weight.max()

    @cached_property
    def sets(self) -> SummedSets:
        """The nodes' class weights, each in its own unit."""
        return SummedSets(self.nodes.weights.T / self.unit)

    def rescaled(self, values: Array, node: Array | slice = slice(None)) -> Array:
        """Values of y in the units that the criterion gives their nodes. Proportions have none."""
        if not isinstance(self.criterion, RegressionCriterion):
            return values
        origin, unit = self.criterion.units(self.nodes)
        rescaled: Array = (values - origin[node]) / unit[node]
        return rescaled

    @cached_property
    def z(self) -> Array:
        """In regression, each row's rescaled y."""
        return self.rescaled(self.y, self.node)

    @cached_property
    def summands(self) -> Array | None:
        """In regression (sums, rows): what the criterion sums, times each row's weight."""
        if not isinstance(self.criterion, RegressionCriterion):
            return None
        summands = self.criterion.summands(self.z)
        return summands if self.weights is None else summands * self.weights

    # Ranks. Those of numbers are the table's, and those of categories differ from node to node.

    def ranks(self, block: Array) -> Array:
        """(orderings in the block, rows): each row's rank."""
        ranks: Array = self.orderings.ranks[block]
        if self.rows is not self.orderings.all_rows:
            ranks = ranks.take(self.rows, axis=1)
        if self.categories:
            for line in np.flatnonzero(self.orderings.is_category[block]):
                ranks[line] = self.categories[block[line]].rank
        return ranks

    def rows_before_missing(self, ordering: int) -> Array:
        """How many of each node's rows come before the missing values that end this ordering."""
        if not self.orderings.missing_last[ordering]:
            return self.nodes.samples
        last = self.orderings.n_ranks[ordering] - 1
        is_present = self.orderings.ranks[ordering].take(self.rows) != last
        return np.bincount(self.node, is_present, len(self))

    @cached_property
    def leading(self) -> Array:
        """(nodes, a few): the classes by whose proportions each node ranks its categories."""
        own = leading_classes(self.nodes)
        if self.paths.pending is None or self.paths.leading is None:
            return own
        # The second split of a three-way split must see the order that the first saw.
        return np.where((self.paths.pending == NONE)[:, None], own, self.paths.leading)

    @cached_property
    def categories(self) -> dict[int, Categories]:
        """The ranks in each ordering of a category attribute."""
        found = {}
        for ordering in self.orderings.of_categories.tolist():
            if self.nodes.moments is None:
                target = self.y == self.leading[:, self.orderings.variant[ordering]].take(self.node)
            else:
                target = self.z
            codes = self.orderings.ranks[ordering].take(self.rows)
            least = self.in_units(self.constraints.min_category_weight)
            found[ordering] = Categories.of(codes, self.node, target, self.weights, least)
        return found

    def listable(self, ordering: int, node: Array, threshold: Array) -> tuple[Array, Array]:
        """Whether a rule may list the left categories of each split, and whether the right."""
        assert self.paths.room is not None
        room = self.paths.room[:, self.orderings.attribute[ordering]]
        return self.categories[ordering].listable(node, threshold, room)
