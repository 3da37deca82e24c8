"""The learner that finds the exact optimum."""

from __future__ import annotations

from dataclasses import replace
from math import inf
from typing import Any

import numpy as np

from dtexplain import values
from dtexplain.arguments import whole_numbers
from dtexplain.criteria import Error
from dtexplain.estimators.base import TreeClassifier
from dtexplain.estimators.parameters import LIMIT, argument, learner
from dtexplain.estimators.short_rules import (
    COST,
    SingleLeafWarning,
    given_or,
    prepared,
    why_one_class,
)
from dtexplain.exact.problem import Problem
from dtexplain.exact.search import optimal_tree
from dtexplain.exact.splits import candidate_splits
from dtexplain.growth.noise import label_penalties
from dtexplain.messages import warn
from dtexplain.objective import Objective
from dtexplain.training import Training
from dtexplain.tree import Node, Tree


@learner
class OptimalTreeClassifier(TreeClassifier):
    """The best tree there is, among those that a fixed list of splits can make.

    It finds the exact minimum of ``error rate + explanation_cost * expl_avg + leaf_cost * leaves /
    n`` on the training rows, where n is their total weight. :class:`ShortRuleClassifier` seeks the
    same minimum by a heuristic, which can go deeper and try any threshold. Each further level
    multiplies the time by about the number of splits, and a search that might take more than about
    ten minutes is refused at once.

    The splits are chosen before the search, from all the rows. For a number, the thresholds that
    lower Gini impurity most take turns with the median, the quartiles and so on, each rounded. For
    categories, they are sets with similar classes. :ref:`The manual <candidate-splits>` has the
    exact list. ``objective_`` is the minimum, and ``explanation_cost_`` and ``leaf_cost_`` are the
    penalties that were used.

    Examples
    --------
    Neither attribute says anything alone, so a greedy learner would see no reason to begin:

    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]] * 25
    >>> model = OptimalTreeClassifier(explanation_cost=0.01, leaf_cost=1).fit(X, [0, 1, 1, 0] * 25)
    >>> model.get_n_leaves(), round(model.objective_, 2)
    (4, 0.06)
    """

    max_depth: int = argument(3, whole_numbers(1), "The most splits on a path.")
    explanation_cost: float | None = argument(
        None,
        COST,
        """The error rate that one more attribute in every row's rule must save. None chooses it
        from the table's noise, as :class:`ShortRuleClassifier` does.""",
    )
    leaf_cost: float | None = argument(
        None,
        COST,
        "The training errors that a leaf must save. None chooses it from the table's noise.",
    )
    max_thresholds: int = argument(
        8,
        whole_numbers(1, 10_000),
        "The most splits of one attribute that the search may choose from.",
    )
    max_explanation: int | None = None
    max_attributes: int | None = argument(
        None,
        LIMIT,
        "The most attributes in the whole tree. Every set of so many is searched, which is slower.",
    )
    relative_weights: bool = True
    categorical_features: Any = None
    class_weight: Any = None

    def grow(self, training: Training) -> Tree:
        tree = optimal_tree(*self._question(training))
        if tree.n_nodes == 1:
            warn(why_one_class(tree, self.leaf_cost_), SingleLeafWarning)
        return self._scored(tree)

    def _question(self, training: Training) -> tuple[Training, list[Node], Problem]:
        """What the search is asked: the weighted rows, the splits, and the penalties and limits."""
        limits = Problem(
            int(self.max_depth),
            max_explanation=self.max_explanation or inf,
            max_attributes=self.max_attributes or inf,
        )
        limits.check_size(training, self.max_thresholds)
        rows = prepared(self, training)
        explanation_cost, leaf_cost = label_penalties(rows)
        self.explanation_cost_ = given_or(self.explanation_cost, explanation_cost)
        self.leaf_cost_ = given_or(self.leaf_cost, leaf_cost)
        problem = replace(
            limits, explanation_cost=self.explanation_cost_, leaf_cost=self.leaf_cost_
        )
        return rows, candidate_splits(rows, self.max_thresholds), problem

    def _scored(self, tree: Tree) -> Tree:
        """Note the tree's objective, and give it its probabilities."""
        objective = Objective(Error(), self.explanation_cost_, self.leaf_cost_)
        self.objective_ = objective.of_tree(tree) / float(tree.weights[0].sum())
        return _smoothed(tree)

    def _refitted(self, tree: Tree, training: Training) -> Tree:
        return _smoothed(prepared(self, training).tree(tree))


def _smoothed(tree: Tree) -> Tree:
    """Share one more row evenly among the classes, so that no probability is 0 or 1.

    Shrinking towards the parent could change a leaf's class, and the tree would not be optimal.
    """
    rows = np.maximum(tree.statistics.weight, 1)[:, None]
    shares = values.shrunk(tree, 0).value
    return replace(tree, estimates=(shares * rows + 1 / len(tree.classes)) / (rows + 1))
