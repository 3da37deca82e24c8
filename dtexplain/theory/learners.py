"""CART, EC² and SER-DT as a textbook states them: one way to grow, and three ways to choose.

All three grow a tree from the root down, and never take a split back. They differ only in which
split they give a node:

- CART (classification and regression trees) takes the one that leaves the least impurity;
- EC² (equivalence class edge cutting) takes the one that leaves the fewest *mixed pairs*, which are
  pairs of rows of different classes, on average;
- SER-DT (short explainable rules decision tree) takes CART's choice among the *balanced* splits.
  If there is none, it makes two splits in a row, and so divides the rows three ways.

A split is balanced if neither side keeps more than half of the node's *wpm* (weighted pairwise
misclassification), which is its number of mixed pairs times its weight. A pure node has a wpm of 0,
and n rows of weight 1 have one below n³. So a path that halves the wpm at every split ends within
about 3 log₂ n splits. Few pairs bound the longest path, and little weight bounds the average.

An ``Instance`` is a whole training table, and a node's ``rows`` are an array of row numbers. This
is what the learners ask of it:

>>> instance = Instance([[1], [2], [3], [4]], ["a", "a", "b", "b"])
>>> rows = np.array([0, 1, 2])
>>> instance.pairs(rows), instance.weight(rows), instance.wpm(rows)
(2, 3.0, 6.0)
>>> for split in instance.splits(rows):
...     print(split.attribute, split.threshold, split.left, split.right)
0 1.5 [0] [1 2]
0 2.5 [0 1] [2]

The code here scores every split from scratch, so it suits tables of up to a few hundred rows. The
estimators make the same choices, fast, and are tested against it. Unlike this code, they then merge
neighbouring leaves that predict the same class.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from typing import TypeAlias, TypeVar

import numpy as np

from dtexplain.arguments import numbers, one_of, whole_numbers
from dtexplain.theory.instance import Instance, ThresholdSplit
from dtexplain.tree import Array, Node, Tree

ImpurityFunction: TypeAlias = Callable[[Array], float]  # of the class proportions
Option = TypeVar("Option")

ROUNDING = 1e-10  # two scores this close, relative to their size, are equal


def grow(
    instance: Instance,
    choose: Callable[[Array, list[int]], list[ThresholdSplit]],
    max_depth: int | None = None,
) -> Tree:
    """Grow a tree from the root down, until each leaf is pure, indivisible or at ``max_depth``.

    Parameters
    ----------
    instance : Instance
        The training rows.
    choose : callable
        ``choose(rows, path)`` sees a node's rows and the attributes tested above it. It returns a
        list of one split; or of two, in which case the second is for the right child.
    max_depth : int or None, default=None
        The most splits on a path.

    Returns
    -------
    Tree
    """
    (whole_numbers(0) | one_of(None)).check("max_depth", max_depth)

    def subtree(rows: Array, path: list[int], planned: list[ThresholdSplit]) -> Node:
        is_pure = instance.pairs(rows) == 0
        is_indivisible = (instance.X[rows] == instance.X[rows[0]]).all()
        if is_pure or is_indivisible or len(path) == max_depth:
            return Node()

        # The parent may already have planned this node's split: see three_way_split.
        splits = planned or choose(rows, path)
        split = splits[0]
        longer_path = [*path, split.attribute]
        left = subtree(split.left, longer_path, planned=[])
        right = subtree(split.right, longer_path, planned=splits[1:])
        return Node(split.attribute, split.threshold, [left, right])

    return instance.tree(subtree(instance.rows, path=[], planned=[]))


def cart(
    instance: Instance, *, criterion: str | ImpurityFunction = "gini", max_depth: int | None = None
) -> Tree:
    """CART (Breiman et al., 1984): always take the split that leaves the least impurity.

    Parameters
    ----------
    instance : Instance
        The training rows.
    criterion : "gini", "entropy" or callable, default="gini"
        The impurity, which is a function of the class proportions.
    max_depth : int or None, default=None
        The most splits on a path.

    Returns
    -------
    Tree
        Ties go to the first attribute, and then to the lowest threshold.

    Examples
    --------
    >>> cart(Instance([[1], [2], [3], [4]], [0, 0, 1, 1])).threshold[0].item()
    2.5
    """
    score = partial(split_cost, instance, _impurity_function(criterion))

    def choose(rows: Array, path: list[int]) -> list[ThresholdSplit]:
        return [least(instance.splits(rows), score)]

    return grow(instance, choose, max_depth)


def ec2(instance: Instance, *, max_depth: int | None = None) -> Tree:
    """EC² (Golovin, Krause and Ray, 2010): leave the least expected weight of mixed pairs.

    A mixed pair weighs the product of its two rows' weights. If every row has a weight of 1, a
    split's score is the sum of its two sides' wpm.

    Parameters
    ----------
    instance : Instance
        The training rows.
    max_depth : int or None, default=None
        The most splits on a path.

    Returns
    -------
    Tree

    Examples
    --------
    >>> ec2(Instance([[1], [2], [3], [4]], [0, 1, 0, 1]))
    Tree(leaves=4, depth=2)
    """

    def score(split: ThresholdSplit) -> float:
        # A row lands on a side with a probability that is in proportion to the side's weight.
        return sum(
            instance.weight(side) * _mixed_pairs(instance.class_weights(side))
            for side in (split.left, split.right)
        )

    def choose(rows: Array, path: list[int]) -> list[ThresholdSplit]:
        return [least(instance.splits(rows), score)]

    return grow(instance, choose, max_depth)


def ser_dt(
    instance: Instance,
    *,
    criterion: str | ImpurityFunction = "gini",
    max_depth: int | None = None,
    gamma: float = 0.5,
    factor_expl: float = 1.0,
) -> Tree:
    """SER-DT (Souza et al., 2022): take a balanced split, or else split three ways.

    Chapter 7 proves that with ``gamma=0.5`` and no limit on depth, depth and explanation size are
    within a logarithmic factor of the best possible, whichever balanced split is taken. SER-DT
    spends that freedom on low impurity, and on attributes that the path has already used.

    Parameters
    ----------
    instance : Instance
        The training rows.
    criterion : "gini", "entropy" or callable, default="gini"
        The impurity, which is a function of the class proportions.
    max_depth : int or None, default=None
        The most splits on a path.
    gamma : float, default=0.5
        The proportion of a node's wpm that each side of a balanced split may keep.
    factor_expl : float, default=1.0
        The impurity of a split on an attribute of the path is multiplied by this. Below 1, it is a
        *discount* for reusing an attribute.

    Returns
    -------
    Tree

    Examples
    --------
    >>> ser_dt(Instance([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]))
    Tree(leaves=4, depth=2)
    """
    numbers(0, 1, above=True).check("gamma", gamma)
    numbers(0, 1, above=True).check("factor_expl", factor_expl)
    g = _impurity_function(criterion)
    score = partial(split_cost, instance, g)

    def choose(rows: Array, path: list[int]) -> list[ThresholdSplit]:
        balanced = balanced_splits(instance, rows, gamma)
        if not balanced:
            return three_way_split(instance, rows, gamma)

        # The discount is the same for all of an attribute's splits, so only its best can win.
        by_attribute = groupby(balanced, lambda split: split.attribute)
        finalists = [least(list(splits), score) for _, splits in by_attribute]

        # The discount must not let a split that gains nothing beat one that gains something.
        before = cost(instance, g, rows)
        useful = [split for split in finalists if not at_most(before, score(split))]

        def discounted_score(split: ThresholdSplit) -> float:
            factor = factor_expl if split.attribute in path else 1
            return factor * score(split)

        return [least(useful or finalists, discounted_score)]

    return grow(instance, choose, max_depth)


def balanced_splits(instance: Instance, rows: Array, gamma: float = 0.5) -> list[ThresholdSplit]:
    """The splits that leave each side with at most ``gamma`` times the wpm of the rows."""
    limit = gamma * instance.wpm(rows)
    return [
        split
        for split in instance.splits(rows)
        if at_most(instance.wpm(split.left), limit) and at_most(instance.wpm(split.right), limit)
    ]


def three_way_split(instance: Instance, rows: Array, gamma: float = 0.5) -> list[ThresholdSplit]:
    r"""Set one value of one attribute apart from the values below it and those above it.

    No split is balanced. So as a threshold rises, too much of the wpm is on its right until it
    passes some *middle* value, and from then on too much is on its left. With ``gamma=0.5``, the
    rows below that value hold at most a quarter of the wpm, and so do the rows above it. Those at
    the value will never need the attribute again. Two splits part the three::

              x < middle?
              /        \
          below     x <= middle?
                     /       \
                 middle     above

    The paper and chapter 3 call the attribute a*, and the middle value t*.
    """
    splits = instance.splits(rows)

    # The rows of one value may hold much of the wpm. Take the attribute for which that is least so.
    def most_wpm_in_one_value(attribute: int) -> float:
        groups = instance.groups(attribute, rows).values()
        return max(instance.wpm(group) for group in groups)

    attributes = sorted({split.attribute for split in splits})
    attribute = least(attributes, most_wpm_in_one_value)

    # The middle value is the least at which the rows so far reach gamma times the wpm.
    x = instance.X[rows, attribute]
    limit = gamma * instance.wpm(rows)
    middle = min(t for t in x if at_most(limit, instance.wpm(rows[x <= t])))

    # If it is the lowest value or the highest, one part is empty, and one split is enough.
    plan = []
    if middle > x.min():
        below = [each for each in splits if each.attribute == attribute and each.threshold < middle]
        plan.append(below[-1])
    if middle < x.max():
        above = [each for each in instance.splits(rows[x >= middle]) if each.attribute == attribute]
        plan.append(above[0])
    return plan


def cost(instance: Instance, g: ImpurityFunction, rows: Array) -> float:
    """The rows' weight, times the impurity g of their class proportions."""
    weights = instance.class_weights(rows)
    proportions = weights / weights.sum()
    return float(weights.sum() * g(proportions))


def split_cost(instance: Instance, g: ImpurityFunction, split: ThresholdSplit) -> float:
    """The costs of a split's two sides together."""
    return cost(instance, g, split.left) + cost(instance, g, split.right)


def least(options: Sequence[Option], score: Callable[[Option], float]) -> Option:
    """The first option whose score is the least, up to rounding error."""
    scores = [score(option) for option in options]
    lowest = min(scores)
    return next(option for option, value in zip(options, scores) if at_most(value, lowest))


def at_most(a: float, b: float) -> bool:
    """Whether a <= b, up to rounding error."""
    return a <= b or math.isclose(a, b, rel_tol=ROUNDING)


# The rest is for a second reading. The impurities are written again, and not taken from
# criteria.py, so that the tests compare two programs that could not share a mistake.


def _mixed_pairs(class_weights: Array) -> float:
    """The sum of w_i · w_j over the pairs of classes: each class times all those before it."""
    before = class_weights.cumsum()[:-1]
    return float(class_weights[1:] @ before)


def _gini(proportions: Array) -> float:
    """1 − Σ p² is twice the sum of p_i · p_j over pairs, in which form no digits are lost."""
    return 2 * _mixed_pairs(proportions)


def _entropy(proportions: Array) -> float:
    """−Σ p log p, in bits, where 0 log 0 is 0."""
    present = proportions[proportions > 0]
    return float(-present @ np.log2(present))


def _impurity_function(criterion: str | ImpurityFunction) -> ImpurityFunction:
    if callable(criterion):
        return criterion
    if criterion == "gini":
        return _gini
    if criterion == "entropy":
        return _entropy
    raise ValueError(
        "criterion must be 'gini', 'entropy' or a function of the class proportions, "
        f"not {criterion!r}."
    )
