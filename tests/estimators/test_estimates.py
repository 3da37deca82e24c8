"""Short rules for numbers and risks; thresholds; refitted leaves."""

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, make_scorer

import dtexplain as dx
from dtexplain import experiments, pruning
from dtexplain.criteria import Gini
from dtexplain.estimators.short_rules import RISKS
from dtexplain.experiments.studies import estimates
from dtexplain.growth.constraints import Constraints
from dtexplain.growth.teacher import smoothed

NEW = [dx.RiskRuleClassifier, dx.ShortRuleRegressor]
RARE_EVENT = [[0]] * 900 + [[1]] * 100, [1] * 18 + [0] * 882 + [1] * 25 + [0] * 75


def noisy(seed, n=500):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"a": rng.normal(size=n), "b": rng.integers(0, 5, n)})
    X["town"] = rng.choice(["Ayr", "Bath", "Rye"], n)
    return X, 1 * (X.a + (X.town == "Ayr") + rng.normal(0, 0.7, n) > 0.3)


def test_the_brier_loss_is_the_brier_score_of_the_proportions():
    X, y = noisy(0)
    model = dx.CARTClassifier(max_depth=3, merge_leaves=False).fit(X, y)
    loss = Gini().loss(model.tree_.statistics)[model.tree_.leaves].sum()
    assert loss == pytest.approx(2 * len(y) * brier_score_loss(y, model.predict_proba(X)[:, 1]))


@pytest.mark.parametrize("learner", NEW)
def test_a_weight_is_that_many_rows(learner):
    (X, y), copies = noisy(1, 200), np.random.default_rng(1).integers(1, 5, 200)
    weighted = learner(relative_weights=False).fit(X, y, copies)
    rows = X.index.repeat(copies)
    repeated = learner().fit(X.loc[rows], y[rows])
    assert weighted.get_n_leaves() > 2
    assert weighted.rules().rule.equals(repeated.rules().rule)
    np.testing.assert_allclose(weighted.tree_.value, repeated.tree_.value)


@pytest.mark.parametrize("learner", NEW)
def test_pure_noise_gives_few_leaves_and_many_rare_categories_are_ignored(learner):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"x": rng.normal(size=2000), "shop": [f"s{i}" for i in rng.integers(0, 1000, 2000)]}
    )
    with warnings.catch_warnings(action="error"):
        model = learner().fit(X, 1 * (X.x + rng.normal(size=2000) > 0))
    assert model.feature_importances_.tolist() == [1, 0]
    with warnings.catch_warnings(action="ignore"):
        assert learner().fit(X, rng.integers(0, 2, 2000)).get_n_leaves() <= 3


def test_the_teacher_brings_labels_near_the_true_risk():
    rng = np.random.default_rng(0)
    X = rng.random((2000, 3))
    risk = np.where(X[:, 0] > 0.5, 0.7, 0.2)
    y = 1.0 * (rng.random(2000) < risk)
    training = dx.Training(X, y, np.empty(0), None, np.zeros(3, bool))
    whole, half = (
        smoothed(training, part, RISKS.teacher, Constraints(min_weight=20), lambda _: None).y
        for part in (1, 0.5)
    )
    assert np.mean((whole - risk) ** 2) < np.mean((y - risk) ** 2) / 30
    np.testing.assert_allclose(half, (y + whole) / 2)


def test_a_given_shrinkage_takes_the_risks_from_the_true_labels():
    X, y = noisy(3)
    model = dx.RiskRuleClassifier(shrinkage=1e-9).fit(X, y)
    observed = y.groupby(model.apply(X)).transform("mean")
    assert model.get_n_leaves() > 2
    np.testing.assert_allclose(model.predict_proba(X)[:, 1], observed, atol=1e-6)


def test_no_probability_is_0_or_1():
    X = np.arange(300)[:, None]
    model = dx.RiskRuleClassifier(relative_weights=False).fit(X, X[:, 0] // 60, np.full(300, 1e12))
    assert model.get_n_leaves() == 5
    for each in (model, model.refit_leaves(X[:50], [0] * 50)):
        chances = each.predict_proba(X)
        assert ((chances > 0) & (chances < 1)).all()
        np.testing.assert_allclose(chances.sum(axis=1), 1)


def test_shrinkage_adds_rows_of_the_parents_value():
    tree = dx.RiskRuleClassifier(shrinkage=50).fit(*RARE_EVENT).tree_
    assert tree.value[2, 1] == pytest.approx((25 + 50 * 0.043) / 150)


def test_refitted_leaves_take_their_values_from_the_new_rows():
    (X, y), (X2, y2) = noisy(0), noisy(1, 25)
    model = dx.CARTRegressor(max_depth=5).fit(X, y)
    before, refitted = model.predict(X), model.refit_leaves(X2, y2)
    assert refitted.rules().rule.equals(model.rules().rule) and (model.predict(X) == before).all()
    np.testing.assert_allclose(refitted.predict(X2), y2.groupby(model.apply(X2)).transform("mean"))
    tree = refitted.tree_
    assert tree.moments[0] == pytest.approx([y2.mean(), y2.var(ddof=0) * 25])
    empty = np.flatnonzero(tree.samples == 0)
    assert len(empty) and (tree.value[empty] == tree.value[tree.parent[empty]]).all()


def test_refitting_keeps_the_models_classes():
    X = pd.DataFrame({"town": ["Ayr", "Bath", "Rye"]})
    model = dx.CARTClassifier().fit(X, ["a", "b", "c"])
    assert model.refit_leaves(X, ["c", "c", "b"]).predict(X).tolist() == ["c", "c", "b"]
    with pytest.raises(ValueError, match="y holds 'd'"):
        model.refit_leaves(X, ["a", "b", "d"])


def test_validation_pruning_takes_a_model_and_a_raw_table():
    model, (X, y) = dx.CARTClassifier().fit(*noisy(0)), noisy(1)
    pruned = pruning.prune_on_validation(model, X, y)
    assert pruned.get_n_leaves() < model.get_n_leaves()
    assert pruned.score(X, y) > model.score(X, y)


def test_frontier_takes_a_regressor_and_a_scorer():
    X, y = noisy(0, 300)
    found = dx.frontier(X, X.a + y, [0.01, 2], estimator=dx.ShortRuleRegressor(max_depth=2), cv=2)
    assert found.scoring == "r2" and found.table.score[0.01] > 0.7 > 0.01 > found.table.score[2]
    scorer = make_scorer(brier_score_loss, greater_is_better=False, response_method="predict_proba")
    options = {"estimator": dx.RiskRuleClassifier(max_depth=2), "cv": 2}
    own, named = (
        dx.frontier(X, y, [0.01], scoring=s, **options) for s in (scorer, "neg_brier_score")
    )
    assert own.table.equals(named.table) and own.scoring == "brier score loss"


def test_short_rules_beat_a_tuned_tree_in_the_stored_studies():
    numbers, risks = (experiments.stored(study.name) for study in estimates.STUDIES)
    ours = numbers[numbers.learner == "short rules"].mean(numeric_only=True)
    assert ours.r2 >= 0.720 and ours.expl_avg <= 2.65
    mean = risks.groupby("learner").mean(numeric_only=True)
    ours, tuned = mean.loc["short rules"], mean.loc["tuned tree"]
    assert ours.brier_skill >= 0.395 > tuned.brier_skill and ours.expl_avg <= 3.20
    assert risks.query("learner == 'short rules' and dataset == 'loans'").n_leaves.max() <= 25


@pytest.mark.parametrize(("study", "name"), list(zip(estimates.STUDIES, ["ames", "loans"])))
def test_stored_rows_have_not_drifted(study, name):
    assert experiments.drift(study.where(dataset=[name], seed=[2], learner=["short rules"])) == []
