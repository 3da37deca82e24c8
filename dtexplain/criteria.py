"""Criteria: what a leaf predicts, how much it loses, and how good a split is.

A learner never looks at a node's rows one by one. It adds a few things up over them, such as the
weight of each class, and a *criterion* turns those sums into all that the learner needs:

=============  ===============================================================================
``value``      what a node predicts if it is a leaf;
``loss``       how wrong that prediction is, summed over the node's rows;
``cost``       what stands for the loss while splits are compared, for each side of a split;
``score``      how good a split is: the costs of its two sides together, so lower is better.
=============  ===============================================================================

For classes, the loss is the node's weight times an *impurity*, which says how mixed the class
proportions p are. For numbers, it measures how far y lies from the node's mean.

The sums come in the two forms of ``statistics.py``. ``Statistics`` are those of a tree's nodes:
``nodes.weights`` has each class's weight in each node, and ``nodes.weight`` their totals. ``Sets``
are the sides of the splits that a learner's *search* tries, which may be millions. Here is one set,
with 30 rows of one class and 10 of another:

>>> side = SummedSets(np.array([30.0, 10.0]))
>>> print(side.sums, side.weight, side.total(np.square))
[30. 10.] 40.0 1000.0
>>> print(Gini().cost(side))  # its weight of 40, times 1 − (0.75² + 0.25²)
15.0

To add a criterion, subclass :class:`Impurity` or :class:`RegressionCriterion`, and give it a name
in one of the two tables at the end of this file. That name then serves wherever an estimator or a
pruner takes a ``criterion``.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike

from dtexplain.arguments import numbers
from dtexplain.statistics import TINY, Array, Sets, Statistics, SummedSets, x_log_x

MAX_EXPONENT = 30  # a billion rows to this power still fit in a float
_NEAR_ONE = 0.1  # for an α this close to 1, 1 − Σ p^α would lose digits if computed as written


class Criterion(ABC):
    """What every criterion supplies. :class:`Gini`, below, is the simplest whole example.

    Read that first, and leave ``scale``, ``most_gain``, ``constant`` and ``check`` until later.

    ``loss`` and ``cost`` are apart because the search may rescale the weights or the y of each
    node, to keep its sums accurate. So costs can be compared only within one node.
    """

    def value(self, nodes: Statistics) -> Array:
        """What each node predicts: its class proportions, or its mean of y."""
        return nodes.value

    @abstractmethod
    def loss(self, nodes: Statistics) -> Array:
        """Each node's loss as a leaf, summed over its rows."""

    @abstractmethod
    def cost(self, sets: Sets) -> Array:
        """Each set's loss, give or take a part that no split changes. Infinity forbids the set."""

    def score(self, left: Sets, right: Sets) -> Array:
        """The score of each split, given its two sides."""
        score: Array = self.cost(left) + self.cost(right)
        return score

    @abstractmethod
    def scale(self, nodes: Statistics) -> Array:
        """The order of size of each node's loss, against which rounding error is judged."""

    def most_gain(self, nodes: Statistics) -> Array:
        """No subtree can take more than this off each node's loss."""
        return self.loss(nodes)

    def constant(self, y: Array, weights: Array | None) -> float:
        """What ``loss`` leaves out of a whole tree's loss, because no split can change it."""
        return 0.0

    def check(self, y: Array, weights: Array | None) -> None:  # noqa: B027
        """Raise a ValueError if the criterion has no meaning for this y."""


# Classes.


class Impurity(Criterion):
    """A criterion for classes. What is summed over a set's rows is the weight of each class.

    A subclass needs only ``cost``, which is weight times impurity. Where it can, it reads the
    classes through ``sets.total(term)``, which is Σ term(weight of the class). The search keeps
    such a total up to date as rows cross a threshold, in a time that does not depend on the number
    of classes.
    """

    def impurity(self, class_weights: ArrayLike) -> Array:
        """How mixed the classes are.

        Parameters
        ----------
        class_weights : array of shape (classes,) or (sets, classes)
            The count, the weight or the proportion of each class.

        Returns
        -------
        array
            The impurity of each set, and 0 for an empty one.
        """
        weights = np.asarray(class_weights, dtype=float)
        if not (np.isfinite(weights) & (weights >= 0)).all():
            raise ValueError("class_weights must be finite numbers, none of them negative.")
        by_class = np.moveaxis(weights, -1, 0)
        total = by_class.sum(axis=0)
        with np.errstate(divide="ignore", invalid="ignore"):
            impurity = self.cost(SummedSets(by_class / total))  # of a set whose weight is 1
        return np.where(total > 0, impurity, 0.0) + 0.0  # adding 0 turns -0.0 into 0.0

    def loss(self, nodes: Statistics) -> Array:
        loss: Array = nodes.weight * self.impurity(nodes.weights)
        return loss

    def scale(self, nodes: Statistics) -> Array:
        return nodes.weight


@dataclass(frozen=True)
class Gini(Impurity):
    """1 − Σ p²: the chance that two rows, drawn with replacement, differ in class.

    The loss is the squared error of the leaf's probabilities (the Brier score), summed over rows.
    """

    def cost(self, sets: Sets) -> Array:
        # With class weights w that add up to W, the cost is W (1 − Σ (w / W)²) = W − Σ w² / W.
        cost: Array = sets.weight - sets.total(np.square) / sets.weight
        return cost


@dataclass(frozen=True)
class Entropy(Impurity):
    """−Σ p log p, in bits. The loss is the log loss of the leaf's probabilities."""

    def cost(self, sets: Sets) -> Array:
        bits: Array = _cost_in_nats(sets) * np.log2(np.e)
        return bits


def _cost_in_nats(sets: Sets) -> Array:
    """Weight times entropy in *nats*, which is with natural logarithms: W ln W − Σ w ln w."""
    cost: Array = x_log_x(sets.weight) - sets.total(x_log_x)
    return cost


@dataclass(frozen=True)
class Error(Impurity):
    """1 − max p. The loss is the weight of the rows outside the majority class."""

    def cost(self, sets: Sets) -> Array:
        errors: Array = sets.weight - sets.sums.max(axis=0)
        return errors

    def loss(self, nodes: Statistics) -> Array:
        # With no detour through proportions, a count of errors stays a whole number.
        return self.cost(SummedSets(nodes.weights.T))


# Numbers.


class RegressionCriterion(Criterion):
    """A criterion for numbers.

    Sums of raw values would lose every digit that matters if y were 1e9 plus a little noise. So in
    each node the search first rescales y to z = (y − origin) / unit, and then sums functions of z.
    """

    @abstractmethod
    def units(self, nodes: Statistics) -> tuple[Array, Array]:
        """Each node's origin and unit. They should make its ``cost`` about its weight in size."""

    def summands(self, z: Array) -> Array:
        """(sums, rows): what is summed over a set's rows, by weight. The last is z itself."""
        return z[None]


@dataclass(frozen=True)
class SquaredError(RegressionCriterion):
    """Σ (y − mean)²."""

    def loss(self, nodes: Statistics) -> Array:
        return nodes.squares

    def scale(self, nodes: Statistics) -> Array:
        return nodes.squares

    def units(self, nodes: Statistics) -> tuple[Array, Array]:
        standard_deviation = np.sqrt(nodes.squares / nodes.weight)
        return nodes.mean, standard_deviation

    def cost(self, sets: Sets) -> Array:
        # A side's squared error is Σ z² − (Σ z)² / weight. The two sides' Σ z² add up to the node's
        # weight, as z is standardised, so each side's weight can stand in for its own Σ z². Each
        # cost is then wrong alone, but the two errors cancel in the score.
        cost: Array = sets.weight - np.square(sets.sums[-1]) / sets.weight
        return cost


# The rest is for a second reading: rarer criteria, and the names by which users ask for one.


@dataclass(frozen=True)
class Tsallis(Impurity):
    """The (α, β)-Tsallis impurity (1 − (Σ p^α)^β) / (α − 1), of Balcan and Sharma (2024).

    (2, 1) is Gini, (1, 1) is entropy in nats, and (1/2, 2) is the Kearns–Mansour criterion up to
    a factor. It is concave if α ≥ 1 or αβ ≤ 1.

    Parameters
    ----------
    alpha : float, default=2.0
        The power of each proportion: above 0, and at most 30.
    beta : float, default=1.0
        The power of their sum: from 1 to 30.

    Examples
    --------
    >>> float(Tsallis(alpha=2, beta=1).impurity([30, 10]))
    0.375
    """

    alpha: float = 2.0
    beta: float = 1.0

    def __post_init__(self) -> None:
        numbers(0, MAX_EXPONENT, above=True).check("alpha", self.alpha)
        numbers(1, MAX_EXPONENT).check("beta", self.beta)
        # Plain floats, so that Tsallis(2, 1) prints and saves as Tsallis(2.0, 1.0) does.
        object.__setattr__(self, "alpha", float(self.alpha))
        object.__setattr__(self, "beta", float(self.beta))

    def cost(self, sets: Sets) -> Array:
        if self.alpha == 1:  # the formula is 0/0, and this is its limit
            return self.beta * _cost_in_nats(sets)
        power_less_one = np.expm1(self.beta * self._log_sum(sets))  # (Σ p^α)^β − 1
        cost: Array = power_less_one * (sets.weight / (1 - self.alpha))
        return cost

    def _log_sum(self, sets: Sets) -> Array:
        """ln Σ p^α, where p is a class's weight over the set's."""
        whole = np.maximum(self._power(sets.weight), TINY)
        if abs(self.alpha - 1) < _NEAR_ONE:
            # The sum is close to 1, so work with its distance from 1.
            distance = (sets.total(self._rise) - self._rise(sets.weight)) / whole
            return np.asarray(np.log1p(distance))
        powers = np.maximum(sets.total(self._power), TINY)
        return np.asarray(np.log(powers / whole))

    def _power(self, x: Array) -> Array:
        return x**self.alpha

    def _rise(self, x: Array) -> Array:
        """x^α − x, without subtracting two numbers that are nearly equal."""
        rise: Array = x * np.expm1((self.alpha - 1) * np.log(np.maximum(x, TINY)))
        return rise


@dataclass(frozen=True)
class OfProportions(Impurity):
    """A user's function from a vector of class proportions to a number, called once per set."""

    function: Callable[[Array], float]

    def cost(self, sets: Sets) -> Array:
        by_set = np.moveaxis(sets.sums, 0, -1)  # classes last
        cost = np.zeros(by_set.shape[:-1])
        weight = by_set.sum(axis=-1)
        for index in map(tuple, np.argwhere(weight > 0)):
            cost[index] = weight[index] * self._checked(by_set[index] / weight[index])
        return cost

    def _checked(self, proportions: Array) -> float:
        value = self.function(proportions)
        is_number = np.ndim(value) == 0 and np.asarray(value).dtype.kind in "biuf"
        if not (is_number and np.isfinite(value)):
            raise ValueError(
                f"criterion gave {value!r} for the class proportions {proportions.tolist()}; "
                "it must give one finite number, also where a proportion is 0."
            )
        return value


@dataclass(frozen=True)
class Poisson(RegressionCriterion):
    """Half the Poisson deviance, Σ y ln(y / mean), for counts and rates.

    It judges an error against the size of the mean, as suits a y whose variance grows with its
    mean. A leaf whose mean is 0 would call any event impossible, so no split may make one.
    """

    def check(self, y: Array, weights: Array | None) -> None:
        if y.min() < 0:
            raise ValueError(
                f"criterion='poisson' needs counts or rates, but y holds {y.min():g}. Use "
                "criterion='squared_error' for a y that can be negative."
            )
        if not y.any():
            raise ValueError("criterion='poisson' needs some y above 0, but every y is 0.")

    def loss(self, nodes: Statistics) -> Array:
        # Σ y ln(y / mean) = Σ y ln y − weight · mean · ln mean. The first term is the `constant`.
        loss: Array = -nodes.weight * x_log_x(nodes.mean)
        return loss

    def constant(self, y: Array, weights: Array | None) -> float:
        return float(np.sum(x_log_x(y) if weights is None else x_log_x(y) * weights))

    def scale(self, nodes: Statistics) -> Array:
        total_y: Array = nodes.weight * nodes.mean
        return total_y

    def most_gain(self, nodes: Statistics) -> Array:
        # As ln r ≤ r − 1, the whole loss is at most Σ y (y / mean − 1) = Σ (y − mean)² / mean.
        bound: Array = nodes.squares / np.maximum(nodes.mean, TINY)
        return bound

    def units(self, nodes: Statistics) -> tuple[Array, Array]:
        return np.zeros_like(nodes.mean), nodes.mean  # a shift would change the loss

    def summands(self, z: Array) -> Array:
        return np.array([x_log_x(z), z])

    def cost(self, sets: Sets) -> Array:
        total_z_log_z, total_z = sets.sums
        cost = total_z_log_z - sets.weight * x_log_x(total_z / sets.weight)
        return np.where(total_z > 0, cost, np.inf)


def pairs(sets: Sets) -> Array:
    """The weight of each set's pairs of rows whose classes differ, for the fast SER-DT and EC²."""
    unlike: Array = (sets.weight**2 - sets.total(np.square)) / 2
    return unlike


# What the argument `criterion` may be.

CriterionLike: TypeAlias = str | Criterion | Callable[[Array], float]

FOR_CLASSES: dict[str, Criterion] = {
    "gini": Gini(),
    "entropy": Entropy(),
    "log_loss": Entropy(),
}
FOR_NUMBERS: dict[str, Criterion] = {
    "squared_error": SquaredError(),
    "friedman_mse": SquaredError(),  # scikit-learn's other name; it chooses the same splits
    "poisson": Poisson(),
}


@overload
def resolve(criterion: CriterionLike, is_regression: Literal[False] = False) -> Impurity: ...
@overload
def resolve(criterion: CriterionLike, is_regression: bool) -> Criterion: ...
def resolve(criterion: CriterionLike, is_regression: bool = False) -> Criterion:
    """Turn the argument ``criterion`` of a learner or a pruner into the object that it stands for.

    Parameters
    ----------
    criterion : str, Criterion or callable
        A name, a criterion such as ``Tsallis(2, 1)``, or a function of the class proportions.
    is_regression : bool, default=False
        Whether y holds numbers and not classes.

    Returns
    -------
    Criterion
        For classes, it has the method ``impurity(class_weights)``.

    Examples
    --------
    >>> resolve("entropy").impurity([[5, 5], [10, 0]]).tolist()
    [1.0, 0.0]
    """
    named = FOR_NUMBERS if is_regression else FOR_CLASSES
    if isinstance(criterion, str) and criterion in named:
        return named[criterion]
    if isinstance(criterion, RegressionCriterion if is_regression else Impurity):
        return criterion

    choices = ", ".join(map(repr, named))
    if is_regression:
        raise ValueError(f"criterion must be one of {choices}, not {criterion!r}.")
    if callable(criterion) and not isinstance(criterion, type):
        return OfProportions(criterion)
    raise ValueError(
        f"criterion must be {choices}, Tsallis(alpha, beta) or a function of the class "
        f"proportions, not {criterion!r}."
    )
