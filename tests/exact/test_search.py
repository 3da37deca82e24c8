"""The optimum, against brute force and against STreeD."""

import io
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from helpers.brute_force import cost_of, every_tree, parts_of, random_case
from tqdm import tqdm

from dtexplain import datasets, messages
from dtexplain.exact.problem import Problem
from dtexplain.exact.search import optimal_tree
from dtexplain.exact.splits import candidate_splits, goes_left
from dtexplain.training import Training


@pytest.mark.parametrize("seed", range(100))
def test_the_optimum_is_the_least_of_every_tree_and_has_the_fewest_leaves(seed):
    training, splits, problem = random_case(seed)
    costs = every_tree(training, splits, problem)
    least = min(costs.values())
    tree = optimal_tree(training, splits, problem)
    assert cost_of(tree, problem) == pytest.approx(least)
    assert costs[parts_of(tree, training.X)] == pytest.approx(least)
    assert len(tree.leaves) == min(len(parts) for parts in costs if costs[parts] < least + 1e-9)
    assert tree.depth[-1] <= problem.max_depth
    assert tree.explanation_size.max() <= problem.max_explanation
    assert len(set(tree.attribute[~tree.is_leaf])) <= problem.max_attributes


def plain_optimum(training, splits, problem):
    """The recursion with no bound and no two-level solver, for cases too large to list."""
    sides = [(split.attribute, goes_left(split, training.X)) for split in splits]

    @cache
    def least(rows, depth, above):
        rows = np.frombuffer(rows, dtype=int)
        totals = np.bincount(training.y[rows], training.weights[rows])
        best = totals.sum() * (1 + problem.explanation_cost * len(above)) - totals.max()
        best += problem.leaf_cost
        for attribute, left in sides if depth else ():
            parts = rows[left[rows]], rows[~left[rows]]
            used = above | {attribute}
            if all(map(len, parts)) and len(used) <= problem.max_explanation:
                best = min(best, sum(least(part.tobytes(), depth - 1, used) for part in parts))
        return best

    return least(np.arange(len(training.y)).tobytes(), problem.max_depth, frozenset())


@pytest.mark.parametrize("seed", range(16))
def test_bounds_lose_nothing_in_deep_searches(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(150, 4))
    signal = X[:, 0] * X[:, 1] + np.sin(3 * X[:, 2]) + rng.normal(size=150) * (seed % 3) / 3
    y = np.digitize(signal, [-0.5, 0.5][: 1 + seed % 2])
    weights = (
        rng.uniform(0.5, 2, 150) if seed % 4 == 1 else rng.integers(1, 10 ** (1 + seed % 7), 150)
    )
    training = Training.of(X, y, weights)
    splits = candidate_splits(training, 3)
    leaf_cost = rng.choice([0, 1, 3]) * weights.mean()
    problem = Problem(4 + seed // 8, rng.choice([0, 0.01, 0.05]), leaf_cost, rng.choice([2, 3, 9]))
    tree = optimal_tree(training, splits, problem)
    assert cost_of(tree, problem) == pytest.approx(plain_optimum(training, splits, problem))


@pytest.mark.parametrize("depth", [2, 3, 4])
@pytest.mark.parametrize("name", ["iris", "wine", "breast cancer"])
def test_the_optimum_is_streeds(name, depth):
    pystreed = pytest.importorskip("pystreed")
    X, y = datasets.load(name)
    training = Training.of(X.iloc[:, :8], y)
    splits = candidate_splits(training, 4)
    problem = Problem(depth, leaf_cost=1.5)
    F = np.array([goes_left(split, training.X) for split in splits], dtype=int).T
    peer = pystreed.STreeDClassifier(
        "cost-complex-accuracy", max_depth=depth, cost_complexity=1.5 / len(F)
    ).fit(F, training.y)
    theirs = (peer.predict(F) != training.y).sum() + 1.5 * peer.get_n_leaves()
    assert cost_of(optimal_tree(training, splits, problem), problem) == theirs


@pytest.mark.parametrize("seed", range(20))
def test_the_order_of_the_rows_changes_nothing(seed):
    training, _, problem = random_case(seed)
    order = np.random.default_rng(seed).permutation(len(training.y))
    weights = None if training.weights is None else training.weights[order]
    shuffled = replace(training, X=training.X[order], y=training.y[order], weights=weights)
    one, other = (optimal_tree(t, candidate_splits(t, 3), problem) for t in (training, shuffled))
    np.testing.assert_array_equal(one.attribute, other.attribute)
    np.testing.assert_array_equal(one.threshold, other.threshold)
    np.testing.assert_array_equal(one.missing_left, other.missing_left)
    assert one.subsets == other.subsets


def test_a_table_that_no_split_parts_gives_one_leaf():
    training = Training.of([[1, np.nan], [1, np.nan]], [0, 1])
    assert optimal_tree(training, candidate_splits(training, 8), Problem(3)).n_nodes == 1


@pytest.mark.parametrize(
    ("problem", "advice"),
    [(Problem(6), "max_depth or max_thresholds"), (Problem(3, max_attributes=6), "max_attributes")],
)
def test_a_search_that_is_too_large_is_refused_with_what_to_lower(problem, advice):
    rng = np.random.default_rng(0)
    training = Training.of(rng.normal(size=(50, 60)), rng.integers(0, 2, 50))
    with pytest.raises(ValueError, match=advice):
        problem.check_size(training, 8)
    problem.check_size(Training.of(training.X[:, :3], training.y), 8)


@pytest.mark.parametrize(
    ("problem", "steps"),
    [(Problem(3), 4), (Problem(2, max_attributes=2), 6)],
    ids=["attributes", "sets"],
)
def test_the_progress_bar_moves_to_its_end(problem, steps, monkeypatch):
    shown = io.StringIO()
    monkeypatch.setattr(messages, "tqdm", lambda *first, **_: tqdm(*first, file=shown))
    training = Training.of(*datasets.load("iris"))
    optimal_tree(training, candidate_splits(training, 2), problem)
    assert f" {steps}/{steps} " in shown.getvalue()
