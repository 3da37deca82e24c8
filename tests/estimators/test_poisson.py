"""The Poisson criterion against scikit-learn, and in the lookahead."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_poisson_deviance
from sklearn.tree import DecisionTreeRegressor

import dtexplain as dx
from dtexplain import pruning
from dtexplain.criteria import Poisson
from dtexplain.growth.constraints import Constraints
from dtexplain.growth.grow import grow
from dtexplain.growth.level import Level
from dtexplain.growth.lookahead import Lookahead
from dtexplain.growth.splitters import choose_reusing
from dtexplain.objective import Objective


def claims(weighted, n=600):
    """Rates, of which about half are 0, and which take enough values that no splits tie.

    They are binary fractions, so that scikit-learn's sums are exact. Otherwise it can mistake a
    side whose y are all 0 for one with a tiny sum, choose that split, and then give the node up.
    """
    rng = np.random.default_rng(0)
    X = rng.random((n, 3)).astype(np.float32)
    y = rng.poisson(np.exp(3 * X[:, 0] - 2 * X[:, 1] - 1)) * rng.integers(1024, 2048, n) / 1024
    return X, y, rng.integers(100, 2048, n) / 1024 if weighted else None


def both(X, y, weights, **options):
    options = {"criterion": "poisson", "min_samples_leaf": 8} | options
    theirs = DecisionTreeRegressor(random_state=0, **options)
    return dx.CARTRegressor(**options).fit(X, y, weights), theirs.fit(X, y, weights)


@pytest.mark.usefixtures("method")
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {"max_depth": 5},
        {"min_impurity_decrease": 0.004},
        {"ccp_alpha": 0.004},
        {"max_leaf_nodes": 11},
        {"max_depth": 4, "monotonic_cst": [1, -1, 0]},
        {"max_depth": 4, "monotonic_cst": [0, 0, 1]},
    ],
    ids=str,
)
def test_it_grows_scikit_learns_tree(options, weighted):
    X, y, weights = claims(weighted)
    ours, theirs = both(X, y, weights, **options)
    assert ours.get_n_leaves() == theirs.get_n_leaves() > 5
    np.testing.assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-12)
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-9)
    squared = dx.CARTRegressor(min_samples_leaf=8, **options).fit(X, y, weights)
    assert not np.allclose(ours.predict(X), squared.predict(X))


@pytest.mark.parametrize("weighted", [False, True])
def test_its_pruning_path_is_scikit_learns(weighted):
    rows = claims(weighted)
    ours, theirs = (model.cost_complexity_pruning_path(*rows) for model in both(*rows, max_depth=4))
    np.testing.assert_allclose(ours.ccp_alphas, theirs.ccp_alphas, atol=1e-12)
    np.testing.assert_allclose(ours.impurities, theirs.impurities)


@pytest.mark.usefixtures("method")
@pytest.mark.parametrize("weighted", [False, True])
def test_no_leaf_has_a_mean_of_zero(weighted):
    X, y, weights = claims(weighted, n=200)
    table = pd.DataFrame({"a": np.where(X[:, 2] < 0.1, np.nan, X[:, 0]), "b": X[:, 1] * 9 // 1})
    model = dx.CARTRegressor(criterion="poisson", categorical_features=["b"])
    assert model.fit(table, y, weights).predict(table).min() > 0
    assert model.get_n_leaves() > 50


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_the_units_of_y_do_not_matter(scale):
    X, y, _ = claims(weighted=False)
    model = dx.CARTRegressor(criterion="poisson", max_leaf_nodes=20)
    np.testing.assert_allclose(
        model.fit(X, y * scale).predict(X) / scale, model.fit(X, y).predict(X)
    )


@pytest.mark.parametrize(
    ("y", "weights", "message"),
    [
        ([1, -2], None, "y holds -2"),
        ([0, 0], None, "every y is 0"),
        ([0, 3], [1, 0], "every y is 0"),
    ],
)
def test_a_y_that_is_no_count_is_refused(y, weights, message):
    with pytest.raises(ValueError, match=message):
        dx.CARTRegressor(criterion="poisson").fit([[0], [1]], y, weights)


@pytest.mark.parametrize("scale", [0.01, 100])  # the loss without its constant changes sign
def test_lookahead_beats_its_base_policy_on_the_true_deviance(scale):
    X, y, weights = claims(weighted=True)
    y = y * scale
    training = dx.Training(X.astype(float), y, np.empty(0), weights, np.zeros(3, dtype=bool))
    objective = Objective(Poisson(), leaf_cost=2 * scale)
    search = Lookahead(objective)
    limits = Constraints(max_depth=3)

    def cost(*how):
        tree = pruning.prune(grow(Level.root(training, limits, Poisson()), *how), objective)
        deviance = mean_poisson_deviance(y, tree.predict(X), sample_weight=weights) * weights.sum()
        loss = Poisson().loss(tree.statistics)[tree.leaves].sum() + Poisson().constant(y, weights)
        assert loss == pytest.approx(deviance / 2)
        return loss + objective.leaf_cost * len(tree.leaves)

    assert cost(search.choose, search.pre_prune) < cost(choose_reusing)
