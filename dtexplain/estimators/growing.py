"""From a learner's arguments to the algorithms in ``growth``: the work that learners share."""

from __future__ import annotations

from math import ceil
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import Bunch

from dtexplain import pruning
from dtexplain.estimators.targets import weighted_rows
from dtexplain.growth.best_first import grow_best_first
from dtexplain.growth.constraints import Constraints
from dtexplain.growth.grow import grow
from dtexplain.growth.level import Level
from dtexplain.growth.splitters import Splitter
from dtexplain.statistics import ROUNDING
from dtexplain.training import Training
from dtexplain.tree import Tree


def constraints_of(model: Any, training: Training) -> Constraints:
    """The limits that a learner's arguments put on a tree for these rows."""
    return Constraints(
        max_depth=model.max_depth or np.inf,
        max_explanation=model.max_explanation or np.inf,
        min_rows_to_split=row_count(model.min_samples_split, training),
        min_rows=row_count(model.min_samples_leaf or 1, training),
        min_weight=model.min_weight_fraction_leaf * training.total_weight,
        max_categories=model.max_categories or np.inf,
        min_category_weight=model.min_category_weight or 0.0,
        direction=training.direction,
    )


def row_count(given: float, training: Training) -> int:
    """As in scikit-learn, a whole number counts rows, and a float is a proportion of them."""
    return int(given) if isinstance(given, Integral) else ceil(given * len(training.y))


def grow_greedily(model: Any, training: Training, choose: Splitter) -> Tree:
    """Grow with one rule for choosing splits, then prune, as the learner's arguments say."""
    root = Level.root(training, constraints_of(model, training), model._criterion)

    def without_weak_splits(tree: Tree) -> Tree:
        if not model.min_impurity_decrease:
            return tree
        needed = model.min_impurity_decrease * training.total_weight
        return tree.collapsed(pruning.gains(tree, root.criterion) < needed * (1 - ROUNDING))

    if model.max_leaf_nodes is None:
        tree = without_weak_splits(grow(root, choose))
    else:
        tree = grow_best_first(root, choose, model.max_leaf_nodes, without_weak_splits)
    return _pruning_path(model, tree).subtree(model.ccp_alpha) if model.ccp_alpha else tree


def cost_complexity_pruning_path(self: Any, X: Any, y: Any, sample_weight: Any = None) -> Any:
    """Grow the whole tree, and find the values of ``ccp_alpha`` at which its pruning changes.

    Parameters
    ----------
    X, y, sample_weight : As in ``fit``.

    Returns
    -------
    An object with those ``ccp_alphas``, and the pruned tree's ``impurities`` at each.
    """
    whole = clone(self).set_params(ccp_alpha=0.0).fit(X, y, sample_weight)
    path = _pruning_path(self, whole.grown_tree_)
    impurities = path.costs
    if whole.tree_.is_regression:  # a loss may leave out a part that is the same for every tree
        _, numbers, _, weights = weighted_rows(whole, np.asarray(y), y, sample_weight)
        impurities += whole._criterion.constant(numbers, weights) / whole.tree_.weights[0, 0]
    return Bunch(ccp_alphas=path.alphas, impurities=impurities)


def _pruning_path(model: Any, tree: Tree) -> pruning.PruningPath:
    cost: pruning.Cost = "impurity" if tree.is_regression else model.ccp_cost
    return pruning.cost_complexity_path(tree, cost, model._criterion)
