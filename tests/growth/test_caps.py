"""Caps on a whole model hold, and are met by choosing well."""

from itertools import combinations

import numpy as np
import pytest

import dtexplain as dx
from dtexplain.criteria import Error
from dtexplain.experiments import noisy_tables
from dtexplain.growth.caps import best_subtree
from dtexplain.objective import Objective

LEARNERS = (dx.ShortRuleClassifier, dx.RiskRuleClassifier, dx.ShortRuleRegressor)


@pytest.mark.parametrize("most", [2, 3, 5])
def test_the_best_subtree_is_the_best_of_all_within_the_cap(most):
    X, y, _ = noisy_tables.logistic(most, 300)
    tree = dx.CARTClassifier(max_depth=3).fit(X, y).grown_tree_
    objective = Objective(Error(), 0.01, 0.5)
    splits = np.flatnonzero(~tree.is_leaf)
    subtrees = [tree.collapsed(list(cut)) for k in range(5) for cut in combinations(splits, k)]
    least = min(objective.of_tree(each) for each in subtrees if len(each.leaves) <= most)
    found, _ = best_subtree(tree, objective, most)
    assert len(found.leaves) <= most
    assert objective.of_tree(found) == pytest.approx(least)


@pytest.mark.parametrize("learner", LEARNERS)
def test_both_caps_hold_for_the_whole_model(learner):
    X, y, _ = noisy_tables.logistic(1, 800)
    settings = {"leaf_cost": 1, "explanation_cost": 0, "monotonic_cst": {"x1": 1}}
    model = learner(max_leaf_nodes=5, max_attributes=2, **settings).fit(X, y)
    tree = model.grown_tree_
    assert 3 <= len(tree.leaves) <= 5
    assert set(tree.attribute[~tree.is_leaf]) == {0, 1}  # the two that matter most


@pytest.mark.parametrize("cap", [{"max_attributes": 2}, {"max_leaf_nodes": 4}])
def test_a_pair_that_works_only_together_beats_the_best_single_attribute(cap):
    random = np.random.default_rng(0)
    X = random.integers(0, 2, (600, 4))
    y = 2.0 * (X[:, 2] ^ X[:, 3]) + X[:, 0] + 0.5 * X[:, 1] + random.normal(0, 0.1, 600)
    tree = dx.ShortRuleRegressor(**cap).fit(X, y).tree_
    assert set(tree.attribute[~tree.is_leaf]) == {2, 3}
