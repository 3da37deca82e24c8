"""Training rows in the form that every learner reads, and where a threshold goes between two."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from dtexplain.statistics import Array, Statistics
from dtexplain.tree import Node, Tree

_WIDEST_RATIO = 1e4  # of class weights that the search may treat as scaled counts
_BLOCK_CELLS = 2**15
_POWERS_OF_TEN = np.array([float(f"1e{exponent}") for exponent in range(309)])  # rounded rightly
_SLACK = 0.1 * (1 - 1e-9)  # of half the gap; just under, so that rounding error decides nothing


@dataclass(frozen=True)
class Training:
    """Validated, encoded training rows.

    Attributes
    ----------
    X : Floats of shape (rows, attributes), finite or NaN. A category is its code 0, 1, 2, ...
    y : Each row's class, as an index into ``classes``; in regression, its number.
    classes : The label of each class. In regression there are none.
    weights : Each row's positive weight, or None if all are 1.
    is_category : Whether each attribute is an unordered category.
    direction : Each attribute's monotonic constraint (1, 0 or -1), or None if there is none.
    is_rank : Whether each attribute holds ranks, as dates and ordered categories do, or None.
    """

    X: Array
    y: Array
    classes: Array
    weights: Array | None
    is_category: Array
    direction: Array | None = None
    is_rank: Array | None = None

    @classmethod
    def of(cls, X: ArrayLike, y: ArrayLike, weights: ArrayLike | None = None) -> Training:
        """Encode a table of numbers. For a raw table, an estimator's ``fit`` does this.

        Parameters
        ----------
        X : array of shape (rows, attributes)
            Finite numbers, or NaN where a value is missing.
        y : array of shape (rows,)
            Each row's label.
        weights : array of shape (rows,) or None, default=None
            Each row's weight, above 0.

        Returns
        -------
        Training
        """
        table = np.asarray(X, float)
        classes, codes = np.unique(np.asarray(y), return_inverse=True)
        if table.ndim != 2 or codes.shape != (len(table),) or np.isinf(table).any():
            raise ValueError("X must be a table of finite numbers or NaN, with a y for each row.")
        each = None if weights is None else np.asarray(weights, float)
        if each is not None and not (each.shape == codes.shape and (each > 0).all()):
            raise ValueError("weights must hold a positive number for each row.")
        return cls(table, codes, classes, each, np.zeros(table.shape[1], dtype=bool))

    def tree(self, splits: Node | Tree) -> Tree:
        """The tree that has these splits, and whose nodes predict from these rows."""
        tree = splits if isinstance(splits, Tree) else Tree.from_nodes(splits)
        return tree._filled(tree.apply(self.X), self.y, self.classes, self.weights)

    def only(self, attributes: Array) -> Training:
        """The same rows, with just these attributes."""
        return replace(
            self,
            X=self.X[:, attributes],
            is_category=self.is_category[attributes],
            direction=None if self.direction is None else self.direction[attributes],
            is_rank=None if self.is_rank is None else self.is_rank[attributes],
        )

    def weights_of(self, rows: Array) -> Array | None:
        """The weights of some of the rows, or None if all are 1."""
        return None if self.weights is None else self.weights.take(rows)

    @cached_property
    def statistics(self) -> Statistics:
        """The sums over all the rows, as one node."""
        root = np.zeros(len(self.y), dtype=np.intp)
        return Statistics.of(root, 1, self.y, len(self.classes), self.weights)

    @property
    def total_weight(self) -> float:
        """The weight of all rows."""
        return float(len(self.y) if self.weights is None else self.weights.sum())

    @cached_property
    def _class_weight(self) -> Array | None:
        """The weight of a row of each class, if rows are weighted by their class alone.

        The split search can then count rows and scale the counts, which is quicker than summing.
        """
        if self.weights is None or not len(self.classes):
            return None
        weight = np.full(len(self.classes), self.weights[0])
        weight[self.y] = self.weights
        is_close = weight.max() <= _WIDEST_RATIO * weight.min()
        return weight if is_close and (weight.take(self.y) == self.weights).all() else None


def by_column(X: Array, columns: list[int] | slice = slice(None)) -> Array:
    """A copy of ``X[:, columns].T``, so that each column's values lie side by side in memory."""
    # One column at a time would read a long table once for each. A block stays in the cache.
    copy = np.empty((len(X[0, columns]), len(X)))
    step = 1 + _BLOCK_CELLS // X.shape[1]
    for start in range(0, len(X), step):
        copy[:, start : start + step] = X[start : start + step].T[columns]
    return copy


def threshold_between(low: ArrayLike, high: ArrayLike) -> Array:
    """The shortest decimal within 5% of the gap from the midpoint, with ``low <= t < high``.

    A rule can then print its threshold in full, so the printed split is the real one.

    >>> threshold_between([1.9, 0.001, 30400], [3.05, 0.003, 30610]).tolist()
    [2.5, 0.002, 30500.0]
    """
    # The last axis will hold the options for each threshold, from the shortest to the longest.
    low = np.asarray(low, dtype=float)[..., None]
    high = np.asarray(high, dtype=float)[..., None]
    middle = low / 2 + high / 2  # halved first, so that nothing overflows
    half_gap = high / 2 - low / 2
    with np.errstate(all="ignore"):
        # Round to each power of ten near the gap's size. 10 is exact as a float and 0.1 is not, so
        # a negative power divides.
        exponent = np.floor(np.log10(half_gap)) + np.array([2, 1, 0, -1, -2])
        power = _POWERS_OF_TEN.take(np.abs(exponent).astype(np.intp), mode="clip")
        up = np.where(exponent < 0, power, 1)
        down = np.where(exponent < 0, 1, power)
        rounded = np.rint(middle * up / down) * down / up
        options = np.concatenate([rounded, middle, low], axis=-1)
        fits = (np.abs(options - middle) <= half_gap * _SLACK) & (low <= options) & (options < high)
    fits[..., -1] = True  # neighbouring doubles have nothing between them
    first = fits.argmax(axis=-1, keepdims=True)
    chosen: Array = np.take_along_axis(options, first, axis=-1)[..., 0]
    return chosen + 0.0  # never -0.0
