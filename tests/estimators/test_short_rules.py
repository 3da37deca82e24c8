import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold, cross_val_score

import dtexplain as dx
from dtexplain import experiments, messages, pruning
from dtexplain.criteria import Entropy, Error
from dtexplain.experiments import noisy_tables
from dtexplain.experiments.studies import short_rules as study
from dtexplain.growth import lookahead
from dtexplain.growth.children import split
from dtexplain.growth.constraints import Constraints
from dtexplain.growth.grow import grow
from dtexplain.growth.level import Level
from dtexplain.growth.splitters import choose_reusing
from dtexplain.objective import Objective
from dtexplain.training import Training

pytestmark = pytest.mark.filterwarnings("ignore::dtexplain.SingleLeafWarning")


def objective(tree, explanation_cost, leaf_cost):
    weights = tree.weights[tree.leaves]
    errors = weights.sum() - weights.max(axis=1).sum()
    sizes = weights.sum(axis=1) @ tree.explanation_size[tree.leaves]
    return errors + explanation_cost * sizes + leaf_cost * len(weights)


def mixed_table(seed, n=80):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 5, (n, 4)).astype(float)
    y = (X[:, 0] // 2 + X[:, 1] % 2 + (X[:, 2] > 2) + (rng.random(n) < 0.2)).astype(int) % 3
    X[rng.random(X.shape) < 0.05] = np.nan
    return X, y, rng.integers(1, 4, n)


@pytest.mark.parametrize("seed", range(12))
def test_a_rollout_is_the_pruned_greedy_tree_and_lookahead_is_never_worse(seed):
    X, y, weights = mixed_table(seed)
    training = Training(X, y, np.arange(3), weights * 1.0, np.arange(4) == 1)
    limits, costs = Constraints(max_depth=4), {"explanation_cost": 0.04, "leaf_cost": 1}
    greedy = grow(Level.root(training, limits, Entropy()), choose_reusing)
    greedy_value = objective(pruning.prune_for_explanation(greedy, **costs), **costs)

    root = Level.root(training, limits, Entropy())
    search = lookahead.Lookahead(Objective(Error(), **costs))
    first = choose_reusing(root)
    rollout = search._rollout_costs(root, first, split(root, first), search.horizon)
    as_leaf = objective(greedy.collapsed([0]), **costs)
    assert min(rollout[0], as_leaf) == pytest.approx(greedy_value)

    tree = grow(Level.root(training, limits, Entropy()), search.choose, search.pre_prune)
    assert objective(pruning.prune_for_explanation(tree, **costs), **costs) <= greedy_value + 1e-9


def test_lookahead_finds_xor_behind_a_decoy():
    rng = np.random.default_rng(0)
    bits = rng.integers(0, 2, (400, 2))
    y = bits[:, 0] ^ bits[:, 1]
    X = np.c_[y ^ (rng.random(400) < 0.3), bits]
    assert dx.CARTClassifier(max_depth=2).fit(X, y).score(X, y) < 0.8
    assert dx.ShortRuleClassifier(max_depth=2).fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("learner", [dx.ShortRuleClassifier, dx.CARTClassifier, dx.SERDTClassifier])
@pytest.mark.parametrize("budget", [1, 2])
def test_no_rule_passes_the_budget(learner, budget):
    for seed in range(3):
        X, y, weights = mixed_table(seed, 800)
        assert learner().fit(X, y, weights).metrics().expl_wc > budget
        rules = learner(max_explanation=budget).fit(X, y, weights).rules()
        assert rules["size"].max() == budget


def test_a_weight_is_that_many_copies_in_any_batches(monkeypatch):
    model = dx.ShortRuleClassifier(max_depth=4, categorical_features=[1], relative_weights=False)
    for seed in range(5):
        X, y, copies = mixed_table(seed, 150)
        weighted = model.fit(X, y, copies).rules().rule
        with monkeypatch.context() as patch:
            patch.setattr(lookahead, "_ROWS_AT_ONCE", 100)
            assert (
                model.fit(X.repeat(copies, axis=0), y.repeat(copies)).rules().rule.equals(weighted)
            )


def test_a_tree_may_be_deeper_than_the_horizon():
    x = np.arange(24)
    model = dx.ShortRuleClassifier(max_depth=None, leaf_cost=0).fit(x[:, None], x % 2)
    assert model.score(x[:, None], x % 2) == 1


def test_a_rollout_looks_six_levels_down():
    """Each supplier's three faulty rows take a split of their own."""

    def cost(suppliers):
        X = np.r_[np.eye(suppliers).repeat(3, axis=0), np.zeros((100, suppliers))]
        training = Training.of(X, X.any(axis=1))
        search = lookahead.Lookahead(Objective(Error(), 0, 1.5))
        root = Level.root(training, Constraints(), Entropy())
        first = choose_reusing(root)
        return search._rollout_costs(root, first, split(root, first), search.horizon)[0]

    assert cost(6) == 1.5 * 7
    assert cost(7) == 1.5 * 7 + 3


def test_rollouts_on_a_sample_find_nearly_as_good_a_tree(monkeypatch):
    rng = np.random.default_rng(0)
    bits = rng.integers(0, 2, (4000, 2))
    y = bits[:, 0] ^ bits[:, 1] ^ (rng.random(4000) < 0.1)
    X = pd.DataFrame(
        {
            "decoy": y ^ (rng.random(4000) < 0.3),
            "a": bits[:, 0],
            "b": np.array(["p", "q"])[bits[:, 1]],
        }
    )
    monkeypatch.setattr(lookahead, "_SAMPLE_ROWS", 400)
    monkeypatch.setattr(lookahead, "_LEAST_SAMPLE", 50)
    for learner in (dx.ShortRuleClassifier, dx.ShortRuleRegressor):
        model = learner(max_depth=2).fit(X, y)
        assert model.feature_importances_[0] == 0 and model.get_n_leaves() == 4
        assert model.tree_.samples[model.tree_.leaves].sum() == 4000


@pytest.mark.parametrize("seed", range(4))
def test_bins_keep_each_nodes_order_and_leave_missing_values_apart(seed):
    rng = np.random.default_rng(seed)
    X, node = rng.normal(size=(600, 1)), rng.integers(0, 3, 600)
    X[:, 0] += 10 * node
    X[rng.random(600) < 0.1] = np.nan
    level = Level.root(Training.of(X, node % 2), Constraints(), Entropy())
    binned, is_missing = level.orderings.binned(level.rows, node, 8), np.isnan(X[:, 0])
    for exact, bins in zip(level.orderings.ranks, binned.ranks.astype(int)):
        assert bins.max() < 8 and not set(bins[is_missing]) & set(bins[~is_missing])
        for v in range(3):
            assert (np.diff(bins[node == v][exact[node == v].argsort()]) >= 0).all()
            assert len(set(bins[node == v])) >= 3


def test_binned_rollouts_still_give_exact_thresholds(monkeypatch):
    X = np.random.default_rng(0).random((3000, 3))
    y = (X[:, 0] > 0.317) & (X[:, 1] > 0.709)
    monkeypatch.setattr(lookahead, "_EXACT_VALUES", 0)
    model = dx.ShortRuleClassifier(max_depth=2).fit(X, y)
    assert model.score(X, y) == 1


def test_the_base_policy_favours_attributes_that_are_on_the_path():
    X, y = dx.datasets.load("digits")
    training = Training(X.to_numpy(float), y.to_numpy(), np.arange(10), None, np.zeros(64, bool))
    tree = grow(Level.root(training, Constraints(max_depth=6), Entropy()), choose_reusing)
    plain = dx.CARTClassifier(criterion="entropy", max_depth=6, merge_leaves=False).fit(X, y)
    assert dx.measure(tree).expl_avg < plain.metrics().expl_avg


def test_a_wider_search_tries_more_splits_and_finds_a_better_tree():
    X, y = dx.datasets.load("digits")
    costs = [
        objective(
            dx.ShortRuleClassifier(max_depth=3, search_width=width).fit(X[:400], y[:400]).tree_,
            0.022,
            1.5,
        )
        for width in (1, 8)
    ]
    assert costs[1] < costs[0]


def test_frontier_weighs_the_sizes_of_the_test_rows():
    X, y, weights = mixed_table(3, 200)
    weights, train, test = weights**4, np.arange(120), np.arange(120, 200)
    model = dx.ShortRuleClassifier(max_depth=4, explanation_cost=0.01)
    found = dx.frontier(X, y, [0.01], estimator=model, cv=[(train, test)], sample_weight=weights)
    sizes = model.fit(X[train], y[train], weights[train]).explain(X[test])["size"]
    assert found.table.expl_avg[0.01] == pytest.approx(np.average(sizes, weights=weights[test]))
    assert found.table.expl_avg[0.01] != pytest.approx(sizes.mean())


@pytest.mark.parametrize(
    ("y", "weights", "advice"),
    [
        (np.arange(200) % 40 == 7, None, "class_weight='balanced'"),
        (np.arange(200) < 100, np.full(200, 1 / 200), "weigh 0.5 in all"),
        (np.zeros(200, dtype=int), None, "only one class"),
    ],
)
def test_a_single_leaf_warns_and_says_why(y, weights, advice):
    with pytest.warns(dx.SingleLeafWarning, match=advice):
        dx.ShortRuleClassifier(relative_weights=False).fit(np.arange(200)[:, None], y, weights)


@pytest.mark.parametrize("learner", [dx.ShortRuleClassifier, dx.ShortRuleRegressor])
def test_a_slow_fit_shows_progress_unasked_but_only_in_a_terminal(learner, capsys, monkeypatch):
    X, y, _ = mixed_table(0)

    def shown(**settings):
        learner(max_depth=2, leaf_cost=0, **settings).fit(X, y)
        return capsys.readouterr().err

    assert "2/2" in shown(progress=True)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    with monkeypatch.context() as slow:
        slow.setattr(messages, "_PATIENCE", 0)
        assert shown() == ""
        monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
        assert "growing" in shown()
        assert shown(progress=False) == ""
    monkeypatch.setattr(messages, "_PATIENCE", 1000)
    assert shown() == ""


@pytest.mark.parametrize(
    "learner", [dx.ShortRuleClassifier, dx.RiskRuleClassifier, dx.ShortRuleRegressor]
)
def test_the_chosen_penalties_are_shown_and_give_the_same_model_again(learner):
    X, y, _ = noisy_tables.logistic(0, 600)
    model = learner().fit(X, y)
    chosen = {"explanation_cost": model.explanation_cost_, "leaf_cost": model.leaf_cost_}
    assert learner(**chosen).fit(X, y).rules().equals(model.rules())
    assert learner(leaf_cost=2, explanation_cost=0.01).fit(X, y).leaf_cost_ == 2


def test_a_given_leaf_cost_is_the_errors_that_a_leaf_must_save():
    X = np.arange(100)[:, None]
    y = X[:, 0] < 7
    for leaf_cost, leaves in (6.9, 2), (7.1, 1):
        model = dx.ShortRuleClassifier(leaf_cost=leaf_cost, explanation_cost=0).fit(X, y)
        assert model.get_n_leaves() == leaves


def test_noise_raises_the_cost_of_a_leaf():
    X, y, truth = noisy_tables.flipped_rules(0)
    assert dx.ShortRuleClassifier().fit(X, truth > 0.5).leaf_cost_ < 1.5
    assert dx.ShortRuleClassifier().fit(X, y).leaf_cost_ > 4


def test_frontier_is_cross_validation_with_models_and_a_plot():
    X, y = dx.datasets.load("penguins")
    template = dx.ShortRuleClassifier(max_depth=3)
    found = dx.frontier(X, y, [0.01, 0.3, 0.9, 2], estimator=template, cv=3)
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    scores = cross_val_score(template.set_params(explanation_cost=0.3), X, y, cv=folds)
    assert found.table.score[0.3] == pytest.approx(scores.mean())
    assert found.models[0.3].rules().equals(template.fit(X, y).rules())
    assert found.table.expl_avg[0.01] > found.table.expl_avg[0.3] > found.table.expl_avg[0.9] == 0
    assert found.table.efficient.all()
    assert [text.get_text() for text in found.plot().texts] == ["λ = 0.9", "λ = 0.3", "λ = 0.01"]


def test_frontier_marks_a_point_that_another_beats():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((200, 3)), index=rng.permutation(200))
    y = (X[0] > 0.5) ^ (rng.random(200) < 0.15)
    template = dx.ShortRuleClassifier(leaf_cost=0, max_depth=4)
    found = dx.frontier(X, y, [0, 0.2], estimator=template, cv=3, sample_weight=np.full(200, 2))
    assert found.table.efficient.tolist() == [False, True]


def stored_means(names):
    runs = experiments.stored("short-rules")
    return runs[runs.dataset.isin(names)].groupby("learner").mean(numeric_only=True)


def test_defaults_are_more_accurate_and_shorter_than_ser_dt():
    ours = stored_means(experiments.DATASETS).loc["ShortRule"]
    assert ours.accuracy >= 85.95
    assert ours.balanced_accuracy >= 79
    assert ours.expl_avg <= 2.26
    adult = stored_means(["adult"]).accuracy
    assert adult["ShortRule"] >= adult["CART"] - 0.5


def test_stored_rows_on_embedded_data_have_not_drifted():
    assert experiments.drift(study.DEFAULTS.where(dataset=["wine", "digits"], seed=[4])) == []


@pytest.mark.usefixtures("data_folder")
def test_the_stored_widths_have_not_drifted():
    assert experiments.drift(study.WIDTHS.where(dataset=["banknote"], seed=[1])) == []


@pytest.mark.usefixtures("data_folder")
def test_stored_rows_on_the_papers_data_have_not_drifted():
    names = ["cardiotocography", "occupancy room", "adult"]
    assert experiments.drift(study.DEFAULTS.where(dataset=names, seed=[7])) == []
    assert (
        experiments.drift(study.TRADE_OFFS.where(dataset=["banknote", "obs network"], seed=[2]))
        == []
    )
    assert experiments.drift(study.TRADE_OFFS.where(dataset=["banknote"], seed=[2])) == []
