"""Every splitter obeys every constraint."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import dtexplain as dx
from dtexplain import pruning
from dtexplain.explain.regions import Region, leaf_regions

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
LOOKAHEAD = [dx.ShortRuleClassifier, dx.RiskRuleClassifier, dx.ShortRuleRegressor]
MONOTONIC = [dx.CARTClassifier, dx.CARTRegressor, *LOOKAHEAD]
SEARCHING = [*MONOTONIC, dx.SERDTClassifier, dx.EC2Classifier]


def wavy(seed, n=600):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.integers(0, 12, (n, 3)), columns=list("abc")).astype(float)
    X["town"] = rng.choice(list("pqrs"), n)
    score = np.sin(X.a) + X.a / 6 + np.cos(X.b) * (X.c > 5) - X.b / 6 + (X.town == "p")
    return X.mask(rng.random(X.shape) < 0.08), 1 * (score + rng.normal(0, 0.5, n) > 0.3)


def overlap(first, second):
    """Whether two regions share a value, or the missing value."""
    codes = [*first.listed, *second.listed, np.inf]
    share_a_code = np.dot(first.admits(codes), second.admits(codes))
    share_a_range = max(first.low, second.low) < min(first.high, second.high)
    return (share_a_code and share_a_range) or (first.missing and second.missing)


def crossings(tree, direction):
    """The pairs of leaves between which a row can move, along one attribute, the wrong way."""
    found = 0
    for (one, box), (other, next_box) in product(leaf_regions(tree), repeat=2):
        for attribute, sign in direction.items():
            low, high = box.get(attribute, Region()), next_box.get(attribute, Region())
            shared = box.keys() & next_box.keys() - {attribute}
            is_below = low.has_values and high.has_values and low.high <= high.low
            if is_below and all(overlap(box[a], next_box[a]) for a in shared):
                found += sign * (tree.value[other, -1] - tree.value[one, -1]) < 0
    return found


@pytest.mark.parametrize("learner", MONOTONIC)
@pytest.mark.parametrize("seed", range(3))
def test_no_pair_of_leaves_breaks_a_monotonic_constraint(learner, seed):
    (X, y), (X2, y2), direction = wavy(seed), wavy(seed + 10, 80), {0: 1, 1: -1}
    options = {"max_depth": 5} | ({"leaf_cost": 1} if learner in LOOKAHEAD else {})
    assert crossings(learner(**options).fit(X, y).tree_, direction)
    model = learner(monotonic_cst={"a": 1, 1: -1}, **options).fit(X, y)
    assert {0, 1} <= set(model.tree_.attribute)
    refitted = model.refit_leaves(X2, 1 - y2)
    pruned = [pruning.prune_cost_complexity(m.tree_, 0.004) for m in (model, refitted)]
    for tree in (model.tree_, refitted.tree_, *pruned):
        assert not crossings(tree, direction)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("is_regression", [False, True])
def test_monotonic_cst_means_what_it_does_in_scikit_learn(is_regression, sign):
    rng = np.random.default_rng(0)
    X, weights = rng.random((700, 3)).astype(np.float32), rng.random(700) + 0.1
    y = sign * (np.sin(9 * X[:, 0]) + 2 * X[:, 0]) + np.cos(7 * X[:, 1]) + rng.normal(size=700)
    options = {"max_depth": 4, "min_samples_leaf": 15, "monotonic_cst": [sign, 0, 0]}
    options["random_state"] = 0
    if is_regression:
        ours, theirs = dx.CARTRegressor(**options), DecisionTreeRegressor(**options)
    else:
        ours, theirs = (
            dx.CARTClassifier(merge_leaves=False, **options),
            DecisionTreeClassifier(**options),
        )
        y = y > np.median(y)
    method = "predict" if is_regression else "predict_proba"
    np.testing.assert_allclose(*(getattr(m.fit(X, y, weights), method)(X) for m in (ours, theirs)))


@pytest.mark.parametrize("sign", [1, -1])
def test_a_missing_value_has_no_place_in_the_order(sign):
    X, y = [[1], [2], [np.nan], [np.nan]], [0, 0, 1, 1]
    assert dx.CARTClassifier(monotonic_cst=[sign]).fit(X, y).predict(X).tolist() == y


@pytest.mark.parametrize(
    ("constraint", "n_classes", "message"),
    [
        ({"z": 1}, 2, "holds 'z'"),
        ({"a": 2}, 2, "must be 1, 0 or -1"),
        ([1], 2, "each of the 4 columns"),
        ({"town": 1}, 2, "no order"),
        ({"a": 1}, 3, "two classes"),
    ],
)
def test_a_bad_monotonic_constraint_is_named(constraint, n_classes, message):
    with pytest.raises(ValueError, match=message):
        dx.CARTClassifier(monotonic_cst=constraint).fit(wavy(0, 30)[0], np.arange(30) % n_classes)


@pytest.mark.parametrize("learner", [*SEARCHING, dx.BayesianTreeClassifier])
def test_no_condition_lists_too_many_categories_or_a_rare_one(learner):
    rng = np.random.default_rng(0)
    code = rng.geometric(0.12, 900)
    X = pd.DataFrame({"shop": [f"s{each}" for each in code], "x": rng.integers(0, 3, 900) / 2})
    y, rows = 1 * (np.sin(2.0 * code) + X.x > 0.5), X.shop.value_counts()

    def lists(**limits):
        rules = learner(max_depth=5, **limits).fit(X, y).rules(conditions=True)
        return [c.among or c.not_among for rule in rules.conditions for c in rule]

    free = lists(max_categories=None, min_category_weight=0)
    assert max(map(len, free)) > 3 and min(rows[s] for each in free for s in each) < 25
    assert max(map(len, lists(max_categories=3, min_category_weight=0))) in (1, 2, 3)
    listed = lists(max_categories=None, min_category_weight=25)
    assert min(rows[shop] for each in listed for shop in each) >= 25


def test_the_search_finds_the_best_split_that_may_be_listed():
    """One common category is listed although it is the heavier side."""
    X = pd.DataFrame({"x": ["common"] * 30 + list("abcde") * 2})
    model = dx.CARTClassifier(max_depth=1, max_categories=1).fit(X, X.x == "common")
    assert model.rules().rule.tolist() == ["x in {common}", "x not in {common}"]


@pytest.mark.parametrize("learner", SEARCHING)
def test_leaf_minimums_hold(learner):
    X, y = wavy(0, 300)
    options = {"max_depth": 5} | ({"leaf_cost": 0} if learner in LOOKAHEAD else {})
    assert learner(**options).fit(X, y).tree_.samples.min() < 30
    for limit in ({"min_samples_leaf": 30}, {"min_weight_fraction_leaf": 0.1}):
        assert 30 <= learner(**options, **limit).fit(X, y).tree_.samples.min() < 150
    tree = learner(min_samples_split=0.4, **options).fit(X, y).tree_
    assert tree.samples[~tree.is_leaf].min() >= 120


def three_way_table():
    """No split is balanced, and the majority class changes below the first split."""
    counts = {"a": [2, 0, 6], "b": [60, 62, 0], "c": [1, 0, 0], "d": [1, 1, 0]}
    rows = [(x, y) for x, each in counts.items() for y, n in enumerate(each) for _ in range(n)]
    return pd.DataFrame({"x": [x for x, _ in rows]}), [y for _, y in rows]


def test_a_three_way_split_keeps_its_order_of_categories():
    tree = dx.SERDTClassifier(max_depth=2, merge_leaves=False).fit(*three_way_table()).tree_
    assert sorted(tree.samples[tree.leaves]) == [3, 8, 122]


def test_a_three_way_split_orders_categories_by_the_largest_class():
    """By class 0, a and b both come before the heavy category. By either other, it parts them."""
    X = pd.DataFrame({"x": np.repeat(["heavy", "a", "b"], [120, 3, 5])})
    y = np.repeat([0, 1, 2, 1, 2], [50, 40, 30, 3, 5])
    tree = dx.SERDTClassifier(max_depth=1, merge_leaves=False).fit(X, y).tree_
    assert sorted(tree.samples[tree.leaves]) == [8, 120]


def test_a_three_way_split_keeps_to_the_budget():
    """Columns that are nearly all zero offer no balanced split."""
    rng = np.random.default_rng(0)
    X, y = 1 * (rng.random((200, 5)) < 0.05), rng.integers(0, 2, 200)
    sizes = [dx.SERDTClassifier(max_explanation=k).fit(X, y).metrics().expl_wc for k in (2, None)]
    assert sizes[0] <= 2 < sizes[1]


@pytest.mark.parametrize("limit", [{"min_samples_leaf": 4}, {"max_categories": 2}])
def test_a_three_way_split_whose_second_half_is_forbidden_is_not_begun(limit):
    model = dx.SERDTClassifier(max_depth=2, merge_leaves=False, **limit).fit(*three_way_table())
    assert model.tree_.samples.min() >= limit.get("min_samples_leaf", 1)
    listed = [c.among or c.not_among for r in model.rules(conditions=True).conditions for c in r]
    assert max(map(len, listed)) <= limit.get("max_categories", 4)
