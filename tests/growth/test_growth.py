"""The fast search against the plain learners, and against brute force where they have no say."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from helpers.growing import assert_same, shares, tied_table

import dtexplain as dx
from dtexplain import criteria, theory

LEARNERS = {
    "cart": (dx.CARTClassifier, theory.cart, {}),
    "cart-entropy": (dx.CARTClassifier, theory.cart, {"criterion": "entropy"}),
    "ec2": (dx.EC2Classifier, theory.ec2, {}),
    "ser-dt": (dx.SERDTClassifier, theory.ser_dt, {"factor_expl": 0.97}),
    "ser-dt-large-discount": (dx.SERDTClassifier, theory.ser_dt, {"factor_expl": 0.3}),
    "ser-dt-entropy": (
        dx.SERDTClassifier,
        theory.ser_dt,
        {"criterion": "entropy", "factor_expl": 0.8, "gamma": 0.6, "max_depth": 4},
    ),
}
GREEDY = [dx.CARTClassifier, dx.SERDTClassifier, dx.EC2Classifier]


def grown(estimator, X, y, sample_weight=None, **options):
    return estimator(merge_leaves=False, **options).fit(X, y, sample_weight).tree_


def leaf_cost(tree, criterion="gini"):
    weights = tree.weights[tree.leaves]
    return criteria.resolve(criterion).impurity(weights) @ weights.sum(axis=1)


@pytest.mark.parametrize("name", LEARNERS)
def test_fast_search_grows_the_plain_tree(name, method):
    fast, plain, options = LEARNERS[name]
    for seed in range(30):
        X, y = tied_table(seed)
        assert_same(grown(fast, X, y, **options), plain(theory.Instance(X, y), **options))


@pytest.mark.parametrize("estimator", GREEDY)
def test_a_weight_is_that_many_copies(estimator, method):
    for seed in range(20):
        X, y = tied_table(seed)
        rng = np.random.default_rng(seed)
        X[rng.random(X.shape) < 0.1] = np.nan
        copies, options = rng.integers(1, 4, len(y)), {"categorical_features": [1]}
        X[:, 1] = np.ceil(X[:, 1])
        scaled = grown(estimator, X, y, copies * 10.0 ** rng.choice([-150, -1, 150]), **options)
        repeated = grown(estimator, X.repeat(copies, axis=0), y.repeat(copies), **options)
        assert_same(scaled, repeated)
        assert scaled.subsets == repeated.subsets


@pytest.mark.parametrize("criterion", ["gini", "entropy", dx.Tsallis(4, 1), dx.Tsallis(12, 2)])
def test_skewed_weights_give_the_plain_tree(criterion, method):
    rng = np.random.default_rng(0)
    X, y, weights = rng.random((60, 2)), rng.integers(0, 3, 60), 10 ** rng.uniform(-3, 3, 60)
    impurity = criteria.resolve(criterion).impurity
    plain = theory.cart(theory.Instance(X, y, weights), criterion=lambda p: float(impurity(p)))
    assert_same(grown(dx.CARTClassifier, X, y, weights, criterion=criterion), plain)


@pytest.mark.parametrize("criterion", ["entropy", dx.Tsallis(4, 1), dx.Tsallis(10, 1)])
def test_a_small_node_is_not_swamped_by_a_large_one(criterion):
    """Twelve rows beside 20,000 get the subtree that they get alone."""
    rng = np.random.default_rng(1)
    X, y = rng.random((20012, 2)), np.r_[np.arange(20000) % 2, rng.integers(2, 5, 12)]
    X[:20000, 0], X[20000:, 0] = 0, 1
    X[:20000:2] = X[1:20000:2]  # no test helps in the large node, so the root parts the two
    both = grown(dx.CARTClassifier, X, y, criterion=criterion, max_depth=4)
    alone = grown(dx.CARTClassifier, X[20000:], y[20000:], criterion=criterion, max_depth=3)
    assert both.attribute[0] == 0
    small = [node for node in range(both.n_nodes) if 2 in both.path(node)]
    np.testing.assert_array_equal(both.threshold[small], alone.threshold)


@pytest.mark.parametrize("X", [np.eye(8), 1 - np.eye(8), np.eye(8)[:, :4] - np.eye(8)[:, 4:]])
def test_three_way_split_fits_tables_with_no_balanced_test(X):
    y = np.arange(8) % 2
    instance = theory.Instance(X, y)
    assert not theory.learners.balanced_splits(instance, instance.rows)
    tree = grown(dx.SERDTClassifier, X, y, factor_expl=1)
    assert_same(tree, theory.ser_dt(instance))
    assert (tree.predict(X) == y).all()


def test_a_missing_value_that_training_never_saw_goes_to_the_heavier_side():
    X, y = [[0], [1], [2]], ["low", "low", "high"]
    for weights, heavier in (None, "low"), ([1, 1, 3], "high"):
        assert dx.CARTClassifier().fit(X, y, weights).tree_.predict([[np.nan]]) == [heavier]


def test_three_way_split_on_a_category_isolates_its_commonest_value():
    x = ["a"] + ["b"] * 14 + ["c", "c"]
    y = [0] + [0, 1] * 7 + [1, 1]
    model = dx.SERDTClassifier(merge_leaves=False).fit(pd.DataFrame({"x": x}), y)
    assert sorted(model.tree_.samples[model.tree_.leaves]) == [1, 2, 14]


@pytest.mark.parametrize("estimator", GREEDY)
def test_limits_hold_and_growth_stops_only_where_it_must(estimator, method):
    for seed in range(25):
        X, y = tied_table(seed)
        weights = np.random.default_rng(seed).integers(1, 5, len(y))
        limits = {"min_samples_leaf": 2, "min_weight_fraction_leaf": 0.1, "max_explanation": 2}
        tree = grown(estimator, X, y, weights, **limits)
        assert tree.samples.min() >= 2
        assert shares(tree).sum(axis=1).min() >= 0.1 - 1e-9
        assert tree.explanation_size.max() <= 2
        for leaf in tree.leaves[(tree.weights[tree.leaves] > 0).sum(axis=1) > 1]:
            rows, used = tree.apply(X) == leaf, set(tree.attribute[tree.path(leaf)[:-1]])
            for a in used if len(used) == 2 else range(X.shape[1]):
                for t in X[rows, a]:
                    sides = [rows & (X[:, a] <= t), rows & (X[:, a] > t)]
                    assert any(s.sum() < 2 or weights[s].sum() * 10 < weights.sum() for s in sides)


def cost_of(left, y):
    counts = np.array([np.bincount(y[side], minlength=y.max() + 1) for side in (left, ~left)])
    return criteria.Gini().impurity(counts) @ counts.sum(axis=1)


def test_gaps_are_tried_on_both_sides_of_every_threshold(method):
    for seed in range(40):
        rng = np.random.default_rng(seed)
        x, y = rng.choice([1, 2, 3, 4, np.nan], 15), rng.integers(0, 3, 15)
        tree = grown(dx.CARTClassifier, x[:, None], y, max_depth=1)
        tests = [(x <= t) | (np.isnan(x) & side) for t in range(5) for side in (False, True)]
        assert leaf_cost(tree) == pytest.approx(min(cost_of(left, y) for left in tests))
        assert cost_of(tree.apply(x[:, None]) == 1, y) == pytest.approx(leaf_cost(tree))


def test_with_two_classes_the_best_subset_of_categories_is_found(method):
    for seed in range(40):
        rng = np.random.default_rng(seed)
        code, y = rng.integers(0, 6, 25), rng.integers(0, 2, 25)
        X = np.where(code == 5, np.nan, code)[:, None]
        model = dx.CARTClassifier(max_depth=1, merge_leaves=False, categorical_features=[0])
        tree = model.fit(X, y).tree_
        subsets = [subset for size in (1, 2, 3) for subset in combinations(range(6), size)]
        assert leaf_cost(tree) == pytest.approx(min(cost_of(np.isin(code, s), y) for s in subsets))
        assert np.bincount(model.apply(X))[1:].tolist() == tree.samples[1:].tolist()
        assert tree.samples[1] <= tree.samples[2]


def test_categories_are_ordered_by_each_of_the_four_largest_classes():
    for seed in range(25):
        rng = np.random.default_rng(seed)
        code, y = rng.integers(0, 7, 120), rng.choice(6, 120, p=np.arange(3, 9) / 33)
        proportions = pd.crosstab(code, y, normalize="index")
        largest = np.argsort(-np.bincount(y), kind="stable")[:4]
        orders = [proportions[k].round(12).sort_values(kind="stable").index for k in largest]
        best = min(cost_of(np.isin(code, order[:n]), y) for order in orders for n in range(1, 7))
        tree = grown(dx.CARTClassifier, code[:, None], y, max_depth=1, categorical_features=[0])
        assert leaf_cost(tree) == pytest.approx(best)


@pytest.mark.parametrize("criterion", ["gini", "entropy", dx.Tsallis(3, 2)])
@pytest.mark.parametrize("estimator", [dx.CARTClassifier, dx.SERDTClassifier])
def test_class_weights_are_that_many_copies(estimator, criterion, method):
    for seed in range(8):
        X, y = tied_table(seed)
        weighted = grown(estimator, X, y, (y + 1) / 7, criterion=criterion)
        assert_same(
            weighted, grown(estimator, X.repeat(y + 1, 0), y.repeat(y + 1), criterion=criterion)
        )


@pytest.mark.parametrize("estimator", GREEDY)
def test_routing_sends_each_training_row_where_growth_did(estimator):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X, y = (
            rng.choice([0, 1, 2, 3, np.nan], (200, 4), p=[0.05, 0.7, 0.1, 0.05, 0.1]),
            rng.integers(0, 5, 200),
        )
        model = estimator(merge_leaves=False, categorical_features=[0, 2]).fit(X, y)
        np.testing.assert_array_equal(
            model.tree_.fitted_to(model._encode(X), y).weights, model.tree_.weights
        )


def test_best_first_growth_makes_the_best_split_each_time():
    from sklearn.tree import DecisionTreeClassifier

    rng = np.random.default_rng(0)
    X = rng.random((600, 3)).astype(np.float32)
    y, weights = (X.sum(axis=1) + rng.normal(0, 0.4, 600)).round().astype(int), rng.random(600)
    for leaves in (2, 3, 7, 12, 20):
        ours = grown(dx.CARTClassifier, X, y, weights, max_leaf_nodes=leaves)
        theirs = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0).fit(X, y, weights)
        assert len(ours.leaves) == leaves
        assert len(set(zip(ours.apply(X), theirs.apply(X)))) == leaves


@pytest.mark.parametrize("estimator", GREEDY)
def test_a_generous_leaf_cap_changes_nothing(estimator):
    for seed in range(10):
        X, y = tied_table(seed)
        assert_same(grown(estimator, X, y, max_leaf_nodes=100), grown(estimator, X, y))


def test_wpm_beyond_64_bits_gives_the_right_tree():
    """Five million rows, in which wpm passes 2**63 and the purest test is not balanced."""
    rng = np.random.default_rng(0)
    small = rng.integers(0, 300, (500, 1)) * 1.5
    y = (rng.random(500) < np.where(small[:, 0] < 30, 1, 0.45)).astype(np.int8)
    copies = 10_000
    assert theory.Instance(small, y).wpm(np.arange(500)) * copies**3 > 2**63
    tree = grown(dx.SERDTClassifier, np.tile(small, (copies, 1)), np.tile(y, copies), max_depth=2)
    assert_same(tree, theory.ser_dt(theory.Instance(small, y), max_depth=2))
    assert tree.threshold[0] != grown(dx.CARTClassifier, small, y, max_depth=1).threshold[0]


def test_thresholds_part_the_rows_as_the_search_did_even_if_scores_are_random():
    rng = np.random.default_rng(0)
    X = rng.integers(8, size=(4000, 2)).astype(float)
    X[:, 1] = np.where(X[:, 0] < 4, X[:, 1] // 3 * 3, X[:, 1])  # so some nodes lack some values
    y = rng.integers(2, size=len(X))
    model = dx.GreedyClassifier(split_score=lambda left, *_: rng.random(len(left)))
    tree = model.fit(X, y).grown_tree_
    np.testing.assert_array_equal(tree.fitted_to(X, y).weights, tree.weights)
