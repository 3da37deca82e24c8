r"""The tree, and the one function that routes rows through it.

A tree reads a float matrix with a column per attribute. NaN is a missing value, and a category is
its integer code. An inner node holds one of three splits:

- a *threshold* split sends ``x <= threshold`` left and the rest right;
- a *subset* split sends the listed category codes left and every other code right;
- a *multiway* split has a child for each listed value, in increasing order. Any other number joins
  the next listed value above it. If there is none, or the value is missing, it joins the last.

At the other two kinds, a missing value goes left where ``missing_left`` says so, and otherwise
right. So a threshold of infinity, with missing values going right, asks only "is it missing?".

Nodes are numbered level by level, left to right, from the root at 0. So a parent comes before its
children, siblings are neighbours, and no pass over a tree needs recursion. Here is a tree of five
nodes, and some of its arrays::

        0: x0 <= 1.5                node           0    1    2    3    4
        /          \                attribute      0   -1    1   -1   -1
    1: leaf    2: x1 <= 7           threshold    1.5  nan    7  nan  nan
               /        \           n_children     2    0    2    0    0
           3: leaf    4: leaf       first_child    1    1    3    3    4
                                    parent        -1    0    0    2    2

A row finds its leaf like this, and :meth:`Tree.apply` takes the same steps for many rows at once:

>>> tree = Tree.from_nodes(Node(0, 1.5, [Node(), Node(1, 7, [Node(), Node()])]))
>>> row = [2, 9]
>>> node = 0
>>> while not tree.is_leaf[node]:
...     left, right = tree.children(node)
...     node = left if row[tree.attribute[node]] <= tree.threshold[node] else right
>>> node, tree.apply([row]).tolist()
(4, [4])
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dtexplain.statistics import Array as Array
from dtexplain.statistics import Statistics

LEAF = -1  # stands for the attribute of a node that has no split
_BLOCK_ROWS = 8192  # rows routed together: few enough to stay in the processor's cache
_STEPS_BETWEEN_CHECKS = 8  # looking for rows that have arrived costs about as much as a step


@dataclass(eq=False)
class Node:
    """A node of a tree that is written by hand or by a plain algorithm; ``Node()`` is a leaf.

    A split has an ``attribute``, its ``children``, and one of these: a ``threshold``, the
    ``subset`` of codes that go left, or the ``values`` of a multiway split's children. A leaf may
    say how many ``samples`` (rows) it holds, and the ``weights`` of their classes.

    >>> root = Node(0, 2.5, [Node(), Node()])
    >>> tree = Tree.from_nodes(root).fitted_to([[1], [2], [3]], ["no", "no", "yes"])
    >>> tree.predict([[2.5], [2.6]]).tolist()
    ['no', 'yes']
    """

    attribute: int = LEAF
    threshold: float = np.nan
    children: list[Node] = field(default_factory=list, repr=False)
    values: tuple[float, ...] | None = None
    subset: tuple[int, ...] | None = None
    missing_left: bool = False
    weights: Array | None = None
    samples: int = 0


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """An immutable decision tree in flat arrays, with an entry for each node.

    Attributes
    ----------
    attribute : The attribute that the node splits on, or -1 at a leaf.
    threshold : The threshold of a threshold split, and NaN at any other node.
    missing_left : Whether a missing value goes to the node's first child.
    weights : The training weight of each class in the node, of shape (nodes, classes). A row of
        weight 3 counts as three rows. Unless rows were given weights, these are plain counts.
    samples : The number of training rows in the node.
    classes : The label of each class. A regression tree has none, and one column of ``weights``.
    subsets : For each node with a subset split, the codes that go left.
    branches : For each node with a multiway split, the value of each child.
    moments : In a regression tree, the mean of y in the node and the sum of squared deviations.
    estimates : Usually None. A learner that smooths its nodes' :attr:`value` stores that here.
    cutoff : Usually None. With two classes, the least probability at which one is predicted.
    flagged : The index of the class that ``cutoff`` speaks of.
    """

    attribute: Array
    threshold: Array
    missing_left: Array
    weights: Array
    samples: Array
    classes: Array
    subsets: Mapping[int, tuple[int, ...]] = field(default_factory=dict)
    branches: Mapping[int, tuple[float, ...]] = field(default_factory=dict)
    moments: Array | None = None
    estimates: Array | None = None
    cutoff: float | None = None
    flagged: int = 1

    def __repr__(self) -> str:
        return f"Tree(leaves={len(self.leaves)}, depth={self.depth[-1]})"

    @property
    def n_nodes(self) -> int:
        """The number of nodes, leaves included."""
        return len(self.attribute)

    @cached_property
    def is_leaf(self) -> Array:
        """Whether each node is a leaf."""
        return _read_only(self.attribute == LEAF)

    @cached_property
    def leaves(self) -> Array:
        """The numbers of the leaves, in increasing order."""
        return _read_only(np.flatnonzero(self.is_leaf))

    @cached_property
    def n_children(self) -> Array:
        """How many children each node has."""
        count = np.where(self.is_leaf, 0, 2)
        for node, values in self.branches.items():
            count[node] = len(values)
        return _read_only(count)

    @cached_property
    def first_child(self) -> Array:
        """Each node's leftmost child. A leaf points to itself."""
        # Before a node's children come the root, and the children of all the earlier nodes.
        first = 1 + np.cumsum(self.n_children) - self.n_children
        return _read_only(np.where(self.is_leaf, np.arange(self.n_nodes), first))

    @cached_property
    def parent(self) -> Array:
        """Each node's parent, and -1 for the root."""
        return _read_only(np.append(-1, np.repeat(np.arange(self.n_nodes), self.n_children)))

    @cached_property
    def levels(self) -> tuple[slice, ...]:
        """The nodes at each depth, from the root down."""
        # The next level ends where the children of this level's last node end.
        children_end = (1 + np.cumsum(self.n_children)).tolist()
        levels = [slice(0, 1)]
        while levels[-1].stop < self.n_nodes:
            start = levels[-1].stop
            levels.append(slice(start, children_end[start - 1]))
        return tuple(levels)

    @cached_property
    def depth(self) -> Array:
        """The number of splits above each node."""
        widths = [level.stop - level.start for level in self.levels]
        return _read_only(np.repeat(np.arange(len(widths)), widths))

    @cached_property
    def explanation_size(self) -> Array:
        """The number of distinct attributes tested above each node."""
        attribute = self.attribute.tolist()
        above = [0]  # for each node, an integer whose bit a is 1 if attribute a is tested above it
        for parent in self.parent[1:].tolist():
            above.append(above[parent] | (1 << attribute[parent]))
        return _read_only(np.array([bits.bit_count() for bits in above]))

    @cached_property
    def is_repeat(self) -> Array:
        """Whether each node tests an attribute that was already tested above it."""
        size = self.explanation_size  # a repeat is a split that does not add to it
        return _read_only(~self.is_leaf & (size[self.first_child] == size))

    @property
    def used_attributes(self) -> list[int]:
        """The attributes that the tree splits on, in increasing order."""
        return sorted(set(self.attribute[~self.is_leaf].tolist()))

    @property
    def is_regression(self) -> bool:
        """Whether the tree predicts numbers and not classes."""
        return self.moments is not None

    @property
    def statistics(self) -> Statistics:
        """Each node's ``weights``, ``samples`` and ``moments``, which is what a loss reads."""
        return Statistics(self.weights, self.samples, self.moments)

    # What a node says. Class weights of [10, 30] give the value [0.25, 0.75], the majority 1, and
    # so the decision 1, unless a cutoff says otherwise. The prediction is the label of class 1.

    @cached_property
    def majority(self) -> Array:
        """The index of each node's majority class; the first, if several tie."""
        return _read_only(self.weights.argmax(axis=1))

    @cached_property
    def value(self) -> Array:
        """(nodes, classes): each class's probability. In regression (nodes, 1): the estimate."""
        return _read_only(self.statistics.value if self.estimates is None else self.estimates)

    @cached_property
    def decision(self) -> Array:
        """The index of the class that each node predicts."""
        if self.cutoff is not None:
            is_flagged = self.value[:, self.flagged] >= self.cutoff
            return _read_only(np.where(is_flagged, self.flagged, 1 - self.flagged))
        return self.majority if self.estimates is None else _read_only(self.value.argmax(axis=1))

    @cached_property
    def prediction(self) -> Array:
        """The label or the number that each node predicts. Every view of a tree reads this."""
        return _read_only(self.value[:, 0] if self.is_regression else self.classes[self.decision])

    def index_of(self, label: Any) -> int:
        """The place of a label among the ``classes``."""
        labels: list[Any] = self.classes.tolist()
        if np.ndim(label) or label not in labels:
            allowed = f"the classes are {labels}" if labels else "a regressor has no classes"
            raise ValueError(f"label is {label!r}; {allowed}.")
        return labels.index(label)

    def children(self, node: int) -> range:
        """The children of a node, left to right."""
        return range(self.first_child[node], self.first_child[node] + self.n_children[node])

    def path(self, node: int) -> list[int]:
        """The nodes from the root down to ``node``, both included."""
        nodes = [int(node)]
        while nodes[-1]:
            nodes.append(int(self.parent[nodes[-1]]))
        return nodes[::-1]

    def apply(self, X: ArrayLike) -> Array:
        """Route rows through the tree.

        Parameters
        ----------
        X : Floats of shape (rows, attributes).

        Returns
        -------
        The number of the leaf that each row reaches.
        """
        X = np.asarray(X, dtype=float)
        if X.ndim != 2 or X.shape[1] <= self.attribute.max():
            raise ValueError(
                f"X has shape {X.shape}; this tree needs a table with at least "
                f"{self.attribute.max() + 1} columns."
            )
        leaves = np.zeros(len(X), dtype=np.intp)
        if self.n_nodes > 1:
            for start in range(0, len(X), _BLOCK_ROWS):
                block = slice(start, start + _BLOCK_ROWS)
                leaves[block] = self._route(X[block])
        return leaves

    def predict(self, X: ArrayLike) -> Array:
        """The prediction of the leaf that each row reaches."""
        predictions: Array = self.prediction[self.apply(X)]
        return predictions

    def summed_up(self, at_leaves: Array) -> Array:
        """Give every node the sum of the values of the leaves below it."""
        totals = at_leaves.copy()
        totals[~self.is_leaf] = 0
        for level in reversed(self.levels[1:]):
            # With +=, only one of the children that share a parent would be added.
            np.add.at(totals, self.parent[level], totals[level].copy())
        return totals

    def fitted_to(self, X: ArrayLike, y: ArrayLike, weights: ArrayLike | None = None) -> Tree:
        """Keep the splits, and count every node again from these rows.

        Parameters
        ----------
        X : Floats of shape (rows, attributes).
        y : Each row's label, or for a regression tree its number.
        weights : Each row's weight. By default all are 1.

        Returns
        -------
        A tree with these splits, and with the classes, weights and row counts of these rows.
        """
        if self.is_regression:
            classes = self.classes
            codes = np.asarray(y, dtype=float)
        else:
            classes, codes = np.unique(np.asarray(y), return_inverse=True)
        each = None if weights is None else np.broadcast_to(np.asarray(weights, float), len(codes))
        return self._filled(self.apply(X), codes, classes, each)

    def collapsed(self, nodes: ArrayLike) -> Tree:
        """Turn some nodes into leaves, and drop all that lies below them.

        Parameters
        ----------
        nodes : Their numbers, or a mask.

        Returns
        -------
        The smaller tree, with its nodes numbered afresh.
        """
        is_leaf = self.is_leaf.copy()
        if np.size(nodes):
            is_leaf[np.asarray(nodes)] = True
        kept = np.ones(self.n_nodes, dtype=bool)
        for level in self.levels[1:]:
            parent = self.parent[level]
            kept[level] = kept[parent] & ~is_leaf[parent]
        new_number = np.cumsum(kept) - 1
        still_splits = kept & ~is_leaf

        def renumbered(splits: Mapping[int, Any]) -> dict[int, Any]:
            return {int(new_number[node]): s for node, s in splits.items() if still_splits[node]}

        return replace(
            self,
            attribute=np.where(is_leaf, LEAF, self.attribute)[kept],
            threshold=np.where(is_leaf, np.nan, self.threshold)[kept],
            missing_left=(self.missing_left & ~is_leaf)[kept],
            weights=self.weights[kept],
            samples=self.samples[kept],
            subsets=renumbered(self.subsets),
            branches=renumbered(self.branches),
            moments=None if self.moments is None else self.moments[kept],
            estimates=None if self.estimates is None else self.estimates[kept],
        )

    @classmethod
    def from_nodes(cls, root: Node, classes: ArrayLike = (0,)) -> Tree:
        """Flatten linked nodes into arrays.

        Parameters
        ----------
        root : The first node. Weights and row counts are read at the leaves, and summed upward.
        classes : The label for each entry of a node's ``weights``.

        Returns
        -------
        The tree.
        """
        nodes = [root]
        for node in nodes:  # the list grows as we walk it, level by level
            needed = len(node.values) if node.values else 2
            if node.attribute == LEAF:
                needed = 0
            if len(node.children) != needed:
                raise ValueError(f"{node} needs {needed} children and has {len(node.children)}.")
            nodes.extend(node.children)
        empty = np.zeros(np.size(classes))
        tree = cls(
            attribute=np.array([node.attribute for node in nodes], np.intp),
            threshold=np.array([n.threshold if n.children else np.nan for n in nodes], float),
            missing_left=np.array([node.missing_left for node in nodes], bool),
            weights=np.array([empty if n.weights is None else n.weights for n in nodes], float),
            samples=np.array([node.samples for node in nodes], np.intp),
            classes=np.array(classes),
            subsets={i: node.subset for i, node in enumerate(nodes) if node.subset is not None},
            branches={i: node.values for i, node in enumerate(nodes) if node.values is not None},
        )
        weights = tree.summed_up(tree.weights)
        return replace(tree, weights=weights, samples=tree.summed_up(tree.samples))

    # The rest is for a second reading: what keeps a tree unchanged, and what makes it fast.

    def __post_init__(self) -> None:
        # What is derived from the arrays is cached below, so they must never change.
        for name, array in vars(self).items():
            if isinstance(array, np.ndarray):
                object.__setattr__(self, name, _read_only(array.view()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Tree, tuple(getattr(self, name) for name in self.__dataclass_fields__)

    def _filled(self, leaves: Array, y: Array, classes: Array, weights: Array | None) -> Tree:
        """The same splits, with the statistics of encoded rows that reach these leaves."""
        found = Statistics.of(leaves, self.n_nodes, y, len(classes), weights)
        totals = self.summed_up(found.weights)
        moments = found.moments
        if moments is not None:
            # A parent's squared deviations are those within its children, plus those between their
            # means. So treat each child as one row: its mean, with its weight.
            for level in reversed(self.levels[1:]):
                parents, parent = np.unique(self.parent[level], return_inverse=True)
                mean, within = moments[level].T
                weight = totals[level, 0]
                between = Statistics.of(parent, len(parents), mean, n_classes=0, weights=weight)
                moments[parents] = between.moments
                moments[parents, 1] += np.bincount(parent, within)
        return replace(
            self,
            weights=totals,
            samples=self.summed_up(found.samples),
            classes=classes,
            moments=moments,
            estimates=None,
            cutoff=self.cutoff if len(classes) == 2 else None,
        )

    def _route(self, X: Array) -> Array:
        """Move all the rows down a level at a time. A row in a leaf stays there."""
        # Picking from a flat array is quickest, so read the table in the order that it is stored.
        if X.strides[0] < X.strides[1]:
            cells = X.ravel("F")
            row_start = np.arange(len(X))
            column_start = np.maximum(self.attribute, 0) * len(X)
        else:
            cells = X.ravel("C")
            row_start = np.arange(len(X)) * X.shape[1]
            column_start = np.maximum(self.attribute, 0)
        has_missing = np.isnan(cells.min())
        leaves = np.zeros(len(X), dtype=np.intp)
        rows = np.arange(len(X))  # those that may still move ...
        node = np.zeros(len(X), dtype=np.intp)  # ... and where each of them is
        for depth in range(1, len(self.levels)):
            x = cells.take(row_start + column_start.take(node))
            node = self.first_child.take(node) + self._child_index(node, x, has_missing)
            if depth % _STEPS_BETWEEN_CHECKS == 0:  # set aside the rows that have arrived
                leaves[rows] = node
                moving = np.flatnonzero(~self.is_leaf.take(node))
                rows = rows[moving]
                row_start = row_start[moving]
                node = node[moving]
                if not len(rows):
                    break
        leaves[rows] = node
        return leaves

    def _child_index(self, node: Array, x: Array, has_missing: bool) -> Array:
        """Which child of ``node[i]`` takes the value ``x[i]``; 0 at a leaf."""
        # Other nodes have a NaN threshold, which nothing exceeds. The code below corrects them.
        index: Array = x > self.threshold.take(node)
        if self.subsets:
            at = np.flatnonzero(self._has_subset.take(node) & ~np.isnan(x))
            index[at] = ~np.isin(x[at].astype(np.intp) * self.n_nodes + node[at], self._listed)
        if has_missing:
            at = np.flatnonzero(np.isnan(x))
            index[at] = ~(self.missing_left | self.is_leaf).take(node[at])
        if self.branches:
            index = index.astype(np.intp)
            for multiway in self.branches.keys() & np.unique(node).tolist():
                here = node == multiway
                index[here] = np.searchsorted(self.branches[multiway][:-1], x[here])
        return index

    @cached_property
    def _has_subset(self) -> Array:
        """Whether each node holds a subset split."""
        return np.isin(np.arange(self.n_nodes), list(self.subsets))

    @cached_property
    def _listed(self) -> Array:
        """Each pair of a code and a node that sends it left, as one number."""
        pairs = [c * self.n_nodes + node for node, codes in self.subsets.items() for c in codes]
        return np.array(pairs, dtype=np.intp)


def _read_only(array: Array) -> Array:
    array.flags.writeable = False
    return array
