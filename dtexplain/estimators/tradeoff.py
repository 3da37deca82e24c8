"""What each step of shortness costs in accuracy, by cross-validation."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import clone, is_regressor
from sklearn.metrics import check_scoring
from sklearn.model_selection import KFold, StratifiedKFold, check_cv
from sklearn.utils import _safe_indexing
from tqdm import tqdm

from dtexplain.estimators.base import TreeEstimator
from dtexplain.estimators.short_rules import ShortRuleClassifier, SingleLeafWarning
from dtexplain.estimators.targets import check_index

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COSTS = (0.0, 0.005, 0.01, 0.022, 0.05, 0.1, 0.2)


@dataclass(frozen=True, eq=False)
class Frontier:
    """Test score against explanation size.

    Attributes
    ----------
    table : A row for each ``explanation_cost``: the mean test ``score`` and its ``std`` over
        folds, the mean test ``expl_avg``, the mean ``n_leaves``, and whether the row is
        ``efficient``, which means that no other is as good on both counts and better on one.
    models : For each ``explanation_cost``, the model fitted on all rows.
    scoring : What the score is.
    """

    table: pd.DataFrame
    models: dict[float, Any] = field(repr=False)
    scoring: str = "accuracy"

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw every point with its spread over folds, and join the efficient ones."""
        import matplotlib.pyplot as plt

        from dtexplain.plot import LEARNER_COLOURS

        ax = ax or plt.subplots()[1]
        table = self.table
        colour = LEARNER_COLOURS["ShortRule"]
        best = table[table.efficient].sort_values("expl_avg", kind="stable")
        ax.errorbar(table.expl_avg, table.score, table["std"], fmt="o", c=colour, mfc="w", lw=1)
        ax.plot(best.expl_avg, best.score, "o-", color=colour, zorder=3)
        for i, (cost, row) in enumerate(best.drop_duplicates(["expl_avg", "score"]).iterrows()):
            offset, align = ((-5, 7), "right") if i % 2 else ((5, -14), "left")
            text = f"λ = {cost:g}"
            at = row.expl_avg, row.score
            ax.annotate(text, at, offset, textcoords="offset points", ha=align, size="small")
        ax.set(xlabel="average explanation size", ylabel=f"cross-validated {self.scoring}")
        ax.margins(0.12)
        return ax


def frontier(
    X: Any,
    y: Any,
    explanation_costs: Iterable[float] = COSTS,
    *,
    estimator: TreeEstimator | None = None,
    sample_weight: Any = None,
    cv: Any = 5,
    scoring: Any = None,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Frontier:
    """Cross-validate a short-rule learner at several values of ``explanation_cost``.

    Parameters
    ----------
    X, y : The table and its labels or numbers, as for ``fit``.
    explanation_costs : The values to try; by default seven, from 0 to 0.2.
    estimator : A :class:`ShortRuleClassifier`, which is the default, a :class:`RiskRuleClassifier`
        or a :class:`ShortRuleRegressor`. It supplies the other parameters.
    sample_weight : Weights for fitting, and for the test score and size.
    cv : A number of folds, shuffled in a fixed way and stratified by class, or a splitter.
    scoring : A scikit-learn scorer or its name, such as "roc_auc"; by default accuracy, or R².
    n_jobs : How many fits joblib runs at once.
    progress : Whether to show a progress bar.

    Returns
    -------
    The scores, and a model for each cost.

    Examples
    --------
    >>> from dtexplain.datasets import load
    >>> found = frontier(*load("iris"), [0.01, 0.3], cv=3)
    >>> found.models[0.3].metrics().expl_wc
    1
    """
    costs = list(dict.fromkeys(explanation_costs))
    template = estimator or ShortRuleClassifier()
    if not costs:
        raise ValueError("explanation_costs is empty; give at least one cost.")
    if not hasattr(template, "explanation_cost"):
        kinds = "ShortRuleClassifier, RiskRuleClassifier or ShortRuleRegressor"
        raise TypeError(f"estimator must be a {kinds}, not {template!r}.")
    scoring = scoring or ("r2" if is_regressor(template) else "accuracy")
    if isinstance(cv, int):
        kind = KFold if is_regressor(template) else StratifiedKFold
        cv = kind(cv, shuffle=True, random_state=0)
    check_index(X, y=y, sample_weight=sample_weight)
    data = X, y, None if sample_weight is None else np.asarray(sample_weight)
    learners = [clone(template).set_params(explanation_cost=cost) for cost in costs]

    def run(title: str, calls: list[Any]) -> list[Any]:
        results = Parallel(n_jobs, return_as="generator")(calls)
        return list(tqdm(results, title, len(calls), unit="fit", disable=not progress))

    # Fitting on all rows comes first, so that a bad table gets the estimator's own message.
    models = run("models", [delayed(_fitted)(learner, data) for learner in learners])
    folds = check_cv(cv).split(np.zeros(len(y)), np.asarray(y))
    results = run("folds", [delayed(_tested)(data, scoring, *p) for p in product(learners, folds)])
    score, size, leaves = np.reshape(results, (len(costs), -1, 3)).T  # each is (folds, costs)
    means = {
        "score": score.mean(axis=0),
        "std": score.std(axis=0),
        "expl_avg": size.mean(axis=0),
        "n_leaves": leaves.mean(axis=0),
    }
    table = pd.DataFrame(means, costs).rename_axis("explanation_cost")
    # A point is efficient if every point that is as good on both counts is the same point.
    merit = np.c_[table.score, -table.expl_avg].round(12)
    table["efficient"] = [(merit[(merit >= point).all(axis=1)] == point).all() for point in merit]
    name = getattr(getattr(scoring, "_score_func", scoring), "__name__", str(scoring))
    return Frontier(table, dict(zip(costs, models)), name.replace("_", " "))


def _fitted(learner: TreeEstimator, data: Any) -> Any:
    with warnings.catch_warnings(action="ignore", category=SingleLeafWarning):  # the table shows it
        return clone(learner).fit(*data)


def _rows_of(data: Any, rows: Any) -> list[Any]:
    """Some rows of X, of y, and of the weights if there are any."""
    return [None if part is None else _safe_indexing(part, rows) for part in data]


def _tested(data: Any, scoring: Any, learner: TreeEstimator, fold: Any) -> tuple[float, ...]:
    """One fold's test score and explanation size, and its number of leaves."""
    train, test = fold
    model = _fitted(learner, _rows_of(data, train))
    X, y, weights = _rows_of(data, test)
    weighted = {} if weights is None else {"sample_weight": weights}
    score = check_scoring(model, scoring)(model, X, y, **weighted)
    size = np.average(model.tree_.explanation_size[model.apply(X)], weights=weights)
    return score, size, model.get_n_leaves()
