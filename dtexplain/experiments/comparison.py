"""Compare learners of your own, on any data, under the published protocol."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_regressor
from sklearn.model_selection import train_test_split
from sklearn.tree import BaseDecisionTree

from dtexplain import datasets
from dtexplain.estimators.base import TreeEstimator
from dtexplain.estimators.targets import check_index
from dtexplain.experiments.protocol import DATASETS, SEEDS, TRAIN_SIZE, Dataset, coded, evaluate
from dtexplain.experiments.store import in_parallel
from dtexplain.messages import warn

_Run = tuple[str, int, str]  # the dataset, the seed and the learner


def compare(
    learners: Mapping[str, Any],
    data: Mapping[str, Dataset] | Sequence[str],
    *,
    seeds: Iterable[int] = SEEDS,
    probabilities: bool = False,
    n_jobs: int | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Run the protocol for each dataset, seed and learner.

    Parameters
    ----------
    learners : Unfitted estimators by name: any of this library's or a subclass, scikit-learn's
        trees, or a pipeline or search that ends in one of those.
    data : Names that `datasets.load` knows, or a dict from your own names to pairs (X, y).
    seeds : Each makes one split, which all learners share.
    probabilities : Score the classifiers' probabilities too. Those come from each tree as it was
        grown, so the sizes are then that tree's, with no leaves merged.
    n_jobs : How many fits joblib runs at once.
    progress : Whether to show a progress bar.

    Returns
    -------
    A row for each run, with accuracy and balanced accuracy in percent, the four sizes,
    ``n_leaves``, and the processor ``seconds`` of the fit. A regressor has ``r2`` in place of the
    accuracies, and ``probabilities`` adds ``brier_skill`` and ``auc``.

    Examples
    --------
    >>> import dtexplain as dx
    >>> stump = {"stump": dx.CARTClassifier(max_depth=1)}
    >>> compare(stump, ["wine"], seeds=[1, 2], progress=False)[["seed", "learner", "expl_avg"]]
       seed learner  expl_avg
    0     1   stump       1.0
    1     2   stump       1.0
    """
    if not isinstance(learners, Mapping) or not all(map(_ends_in_a_tree, learners.values())):
        raise TypeError(
            f"learners={learners!r}; it must be a dict from names to dtexplain estimators or "
            "scikit-learn trees, or to pipelines or searches that end in one."
        )
    if not isinstance(data, Mapping):
        data = _loaded(data)
    for X, y in data.values():
        check_index(X, y=y)
    runs = list(product(data, seeds, learners))
    if not runs:
        raise ValueError("learners, data and seeds must each hold at least one item.")
    calls = [
        joblib.delayed(_row)((name, seed, learner), learners[learner], data[name], probabilities)
        for name, seed, learner in runs
    ]
    rows = dict(in_parallel(calls, "compare", n_jobs, progress))
    return pd.DataFrame([rows[run] for run in runs])


def _ends_in_a_tree(learner: Any) -> bool:
    while hasattr(learner, "steps") or hasattr(learner, "refit"):
        learner = learner[-1] if hasattr(learner, "steps") else learner.estimator
    return isinstance(learner, TreeEstimator | BaseDecisionTree)


def _loaded(names: Sequence[str]) -> dict[str, Dataset]:
    if isinstance(names, str) or not all(isinstance(name, str) for name in names):
        raise TypeError("data must be a list of names, or a dict such as {'mine': (X, y)}.")
    if "iris" in names and len(set(names) & set(DATASETS)) > 1:
        warn("'iris' is scikit-learn's copy; the published and stored results use 'iris (paper)'.")
    return {name: datasets.load(name) for name in names}


def _row(run: _Run, learner: Any, dataset: Dataset, risks: bool) -> tuple[_Run, dict[str, Any]]:
    name, seed, learner_name = run
    X, y = dataset
    # The protocol's codes only settle ties. A learner that speaks of the labels must see them.
    if not is_regressor(learner) and not _speaks_of_labels(learner):
        y, _ = coded(y)
    parts = train_test_split(X, np.asarray(y), train_size=TRAIN_SIZE, random_state=seed)
    found = evaluate(learner, *parts, risks=risks)  # type: ignore[misc]
    return run, {"dataset": name, "seed": seed, "learner": learner_name, **found}


def _speaks_of_labels(value: Any, name: str = "") -> bool:
    """Whether a setting, or any in a pipeline or a grid, names a class or relies on their order."""
    if name.endswith(("class_weight", "monotonic_cst")):
        return not isinstance(value, str | None)
    if getattr(value, "_threshold", None):
        return True
    if isinstance(value, BaseEstimator):
        value = value.get_params(deep=False)
    if isinstance(value, Mapping):
        return any(_speaks_of_labels(item, str(key)) for key, item in value.items())
    return isinstance(value, list | tuple) and any(map(_speaks_of_labels, value))
