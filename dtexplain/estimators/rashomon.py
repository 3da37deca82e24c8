"""The models that are nearly as good as the optimal one, and what they agree on."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from dtexplain.arguments import numbers, whole_numbers
from dtexplain.estimators.inputs import as_rows, index_of
from dtexplain.estimators.optimal import OptimalTreeClassifier
from dtexplain.exact.rashomon import good_trees
from dtexplain.messages import progress_bar, warn

MAX_TREES = 100_000  # a model takes some kilobytes, and some milliseconds to make


def rashomon_set(
    model: OptimalTreeClassifier,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    tolerance: float = 0.02,
    max_trees: int = 1000,
) -> RashomonSet:
    """Every tree whose objective is at most ``1 + tolerance`` times the optimum, the best first.

    Trees that part the training rows alike count once. A tree with two sibling leaves of one class
    does not count, since it has the rules of a smaller tree.

    Parameters
    ----------
    model : An :class:`OptimalTreeClassifier`, fitted or not, whose arguments say which trees there
        are and what each costs. It is not changed.
    X, y, sample_weight : As in ``fit``.
    tolerance : How much worse than the optimum a tree may be, as a proportion of the optimum.
    max_trees : The most trees to return, up to 100,000. If there are more, the best so many come
        with a warning, and ``is_complete`` is False.

    Returns
    -------
    A :class:`RashomonSet`, which is a sequence of fitted models.

    Examples
    --------
    >>> X = pd.DataFrame({"age": [20, 30, 40, 50, 60, 70], "debt": [1, 4, 2, 3, 5, 6]})
    >>> stump = OptimalTreeClassifier(max_depth=1, explanation_cost=0, leaf_cost=1)
    >>> good = rashomon_set(stump, X, list("aaabbb"), tolerance=0.5)
    >>> good[0].rules().rule.tolist()
    ['age ≤ 40', 'age > 40']
    >>> len(good), len(good.without("age"))
    (4, 1)
    """
    if not isinstance(model, OptimalTreeClassifier):
        raise TypeError(f"model must be an OptimalTreeClassifier, not a {type(model).__name__}.")
    numbers().check("tolerance", tolerance)
    whole_numbers(1, MAX_TREES).check("max_trees", max_trees)
    model = clone(model)
    training, columns = model._read(X, y, sample_weight)
    trees = good_trees(*model._question(training), tolerance)
    models = []
    for tree in progress_bar("listing", None, "tree", islice(trees, max_trees + 1)):
        each = copy(model)
        models.append(each._finish(each._scored(tree), training, columns))
    if len(models) > max_trees:
        reached = models[-1].objective_ / (models[0].objective_ or 1) - 1
        warn(
            f"More than max_trees={max_trees:,} trees are within tolerance={tolerance:g}. These "
            f"are the best {max_trees:,}, which reach a tolerance of {max(reached, 0):.2g}. For a "
            "whole set, lower the tolerance or raise max_trees."
        )
    names = tuple(column.name for column in columns)
    return RashomonSet(tuple(models[:max_trees]), names, len(models) <= max_trees)


@dataclass(frozen=True, repr=False)
class RashomonSet(Sequence[OptimalTreeClassifier]):
    """Fitted models in order of their ``objective_``, as :func:`rashomon_set` makes them.

    Attributes
    ----------
    models : The models. The set itself can be indexed, looped over and measured with ``len``.
    names : The names of the table's columns.
    is_complete : False if ``max_trees`` cut the set short.
    """

    models: tuple[OptimalTreeClassifier, ...]
    names: tuple[str, ...]
    is_complete: bool

    def __len__(self) -> int:
        return len(self.models)

    def __getitem__(self, index: Any) -> Any:
        return self.models[index]

    def __repr__(self) -> str:
        return f"RashomonSet(trees={len(self)}, is_complete={self.is_complete})"

    def summary(self) -> pd.DataFrame:
        """A row for each model: its ``objective``, ``expl_avg``, ``leaves`` and ``attributes``."""
        rows = [(m.objective_, m.metrics().expl_avg, m.get_n_leaves(), _used(m)) for m in self]
        return pd.DataFrame(rows, columns=["objective", "expl_avg", "leaves", "attributes"])

    def predictions(self, X: Any) -> pd.DataFrame:
        """Each row's label, on the index of ``X``, with a column for each model."""
        X = as_rows(X)
        return pd.DataFrame(dict(enumerate(model.predict(X) for model in self)), index_of(X))

    def disagreement(self, X: Any) -> pd.Series:
        """For each row, the proportion of the models whose label is not the best model's."""
        labels = self.predictions(X)
        return labels.ne(labels.iloc[:, 0], axis=0).mean(axis=1).rename("disagreement")

    def attributes(self) -> pd.DataFrame:
        """How much the models need each column.

        Returns
        -------
        ``used_by``, the proportion of the models that test the column, which is 1 if all need it
        and 0 if none does; and its ``least_importance`` and ``most_importance`` in any of them, by
        ``feature_importances_``.
        """
        used = [np.isin(self.names, _used(model)) for model in self]
        importance = pd.DataFrame([m.feature_importances_ for m in self], columns=self.names)
        table = {
            "used_by": pd.DataFrame(used, columns=self.names).mean(),
            "least_importance": importance.min(),
            "most_importance": importance.max(),
        }
        return pd.DataFrame(table).sort_values("used_by", ascending=False, kind="stable")

    def without(self, *names: str) -> RashomonSet:
        """The models that test none of these columns, the best first. There may be none."""
        if unknown := [name for name in names if name not in self.names]:
            raise ValueError(f"There is no column {unknown[0]!r}; there are {list(self.names)}.")
        return replace(self, models=tuple(m for m in self if set(names).isdisjoint(_used(m))))


def _used(model: OptimalTreeClassifier) -> tuple[str, ...]:
    """The names of the columns that a model tests."""
    return tuple(model.columns_[a].name for a in model.tree_.used_attributes)
