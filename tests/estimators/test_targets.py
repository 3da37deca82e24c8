"""Rows are never paired by guess, and a y that cannot be learnt is refused with its cause."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import dtexplain as dx

X = pd.DataFrame({"x": np.arange(40.0)})
y = (X.x > 19).astype(int)
ones = pd.Series(1.0, X.index)
REMEDIES = r"different orders.*\.loc\[.*\.to_numpy\(\)"

CALLS = {
    "fit": lambda model, y, weights: model.fit(X, y, weights),
    "score": lambda model, y, weights: model.score(X, y, weights),
    "refit_leaves": lambda model, y, weights: model.refit_leaves(X, y, weights),
    "path": lambda model, y, weights: model.cost_complexity_pruning_path(X, y, weights),
    "frontier": lambda model, y, weights: dx.frontier(X, y, [0.1], sample_weight=weights, cv=2),
    "rules": lambda model, y, _: model.rules(X, y),
    "prune": lambda model, y, _: dx.pruning.prune_on_validation(model, X, y),
}


@pytest.mark.parametrize("learner", [dx.CARTClassifier, dx.CARTRegressor])
@pytest.mark.parametrize("name", CALLS)
def test_one_index_in_two_orders_is_refused_wherever_rows_are_paired(learner, name):
    model = learner().fit(X, y)
    with pytest.raises(ValueError, match=f"X and y .*{REMEDIES}"):
        CALLS[name](model, y[::-1], ones)
    if name not in ("rules", "prune"):
        with pytest.raises(ValueError, match=f"X and sample_weight .*{REMEDIES}"):
            CALLS[name](model, y, ones[::-1])
    assert model.score(X, y) == 1  # the refusal lost nothing


def test_both_remedies_work():
    backwards = y[::-1]
    assert dx.CARTClassifier().fit(X, backwards.loc[X.index]).score(X, y) == 1
    assert dx.CARTClassifier().fit(X, backwards.to_numpy()).score(X, y) == 0


def test_y_and_the_weights_are_compared_when_x_has_no_index():
    with pytest.raises(ValueError, match="y and sample_weight"):
        dx.CARTClassifier().fit(X.to_numpy(), y, ones[::-1])


def test_the_folds_of_a_cross_validation_are_refused_too():
    shuffled = X.sample(frac=1, random_state=0)
    with pytest.raises(ValueError, match=REMEDIES):
        cross_val_score(dx.CARTClassifier(), shuffled, y[::-1], error_score="raise")


def test_indexes_that_do_not_contradict_each_other_are_paired_by_position():
    sample = X.sample(20, random_state=0)
    renumbered = sample.reset_index(drop=True)
    assert dx.CARTClassifier().fit(renumbered, y[sample.index]).get_n_leaves() == 2
    assert dx.CARTClassifier().fit(X[1:-1], y[2:]).get_n_leaves() == 2  # tomorrow's y


def test_thousands_of_whole_number_labels_are_refused_before_memory_runs_out():
    rng = np.random.default_rng(0)
    with pytest.raises(ValueError, match="ShortRuleRegressor or CARTRegressor"):
        dx.CARTClassifier().fit(rng.random((20_000, 2)), rng.integers(0, 20_000, 20_000))


@pytest.mark.parametrize("dtype", [str, object, "T"])
def test_a_regressor_names_the_value_that_is_no_number(dtype):
    with pytest.raises(ValueError, match="such as 'ten', and a regressor needs numbers"):
        dx.CARTRegressor().fit([[0], [1]], np.array(["9", "ten"], dtype))


def test_a_y_too_small_to_square_is_named():
    with pytest.raises(ValueError, match="y varies by only 1e-170"):
        dx.ShortRuleRegressor().fit(X, y * 1e-170)
    assert dx.CARTRegressor().fit(X, y * 1e-90).get_n_leaves() == 2


def test_a_warning_names_the_users_line_even_through_a_pipeline():
    with pytest.warns(dx.ColumnWarning, match="'yes' and 'Yes'") as caught:
        make_pipeline(dx.CARTClassifier()).fit([[0], [1], [2]], ["yes", "Yes", "no"])
    assert caught[0].filename == __file__
