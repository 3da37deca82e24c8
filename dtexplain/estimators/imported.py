"""Turn a fitted scikit-learn tree into one of our models."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from sklearn import ensemble
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.validation import check_is_fitted

from dtexplain.arguments import whole_numbers
from dtexplain.columns import Column
from dtexplain.columns.encoding import plain_values
from dtexplain.columns.naming import name_of
from dtexplain.estimators.base import TreeClassifier, TreeRegressor
from dtexplain.estimators.pipelines import Source, traced
from dtexplain.tree import LEAF, Array, Tree

_FORESTS = (
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
)


def _refuse_to_fit(self: Any, X: Any, y: Any, sample_weight: Any = None) -> NoReturn:
    raise ValueError(
        f"This tree was grown by {self.origin}, and cannot be refitted here. Fit the original."
    )


@dataclass(kw_only=True, eq=False, repr=False)
class ImportedTree(TreeClassifier):
    """A tree that was grown elsewhere. It predicts, explains and saves, but cannot be refitted."""

    origin: str = "scikit-learn"
    criterion: str = "gini"

    fit = _refuse_to_fit


@dataclass(kw_only=True, eq=False, repr=False)
class ImportedRegressor(TreeRegressor):
    """The same, for numbers."""

    origin: str = "scikit-learn"

    fit = _refuse_to_fit


def from_sklearn(model: Any, *, member: int | None = None, columns: Any = None) -> Any:
    """A fitted scikit-learn tree as a model with ``explain``, ``rules`` and the rest.

    The tree is kept as it is, and predicts exactly as the original does. scikit-learn rounds each
    value to 32 bits before it compares it, so the true thresholds have many digits.

    Parameters
    ----------
    model : A ``DecisionTreeClassifier`` or ``DecisionTreeRegressor``; a random forest; a search for
        one; or a pipeline that ends in one, if its earlier steps only select or one-hot encode
        columns. The result then takes the raw table, and a one-hot group is one attribute.
    member : For a forest, the number of the tree to import, with the forest's labels and names.
    columns : The labels of the training table's columns, if they were not text: scikit-learn does
        not record those. By default they are taken to be 0, 1, 2, and so on.

    Returns
    -------
    A fitted model, which cannot be fitted again.

    Examples
    --------
    >>> original = DecisionTreeClassifier().fit([[1], [2]], ["no", "yes"])
    >>> from_sklearn(original).rules()["rule"].tolist()
    ['x0 ≤ 1.5000000596046448', 'x0 > 1.5000000596046448']
    """
    steps, last = unwrapped(model)
    original = _the_tree(last, member)
    first = next((step for step in steps if hasattr(step, "n_features_in_")), last)
    names = getattr(first, "feature_names_in_", None)
    width = first.n_features_in_
    if columns is None:
        columns = range(width) if names is None else names
    elif names is not None:
        raise ValueError("columns is for a model without feature_names_in_, and this one has them.")
    labels = pd.Index(columns)
    if len(labels) != width or not labels.is_unique:
        raise ValueError(f"columns must hold {width} different labels, not {labels.tolist()}.")

    sources = [Source(i) for i in range(width)]
    for step in steps:
        sources = traced(step, sources)
    tree = _converted(original.tree_, getattr(last, "classes_", None), sources)

    imported: Any = ImportedRegressor()
    if not tree.is_regression:
        imported = ImportedTree(criterion=original.criterion)
    if names is not None:
        imported.feature_names_in_ = names.copy()
    return imported._keep(tree, _columns(labels, sources, tree))


def unwrapped(model: Any) -> tuple[list[Any], Any]:
    """The earlier steps of any pipelines and searches round an estimator, and that estimator."""
    steps: list[Any] = []
    while isinstance(model, Pipeline) or hasattr(model, "best_estimator_"):
        if isinstance(model, Pipeline):
            *earlier, model = (step for _, step in model.steps)
            steps += earlier
        else:
            model = model.best_estimator_
    return steps, model


def _the_tree(model: Any, member: int | None) -> Any:
    if not isinstance(model, (DecisionTreeClassifier, DecisionTreeRegressor, *_FORESTS)):
        raise TypeError(
            "from_sklearn takes a fitted decision tree or random forest, or a fitted search or "
            f"pipeline that ends in one, not a {type(model).__name__}. To explain another model, "
            "fit a short-rule tree to its predictions."
        )
    check_is_fitted(model)
    if isinstance(model, _FORESTS):
        if not whole_numbers(0, len(model) - 1).holds(member):
            raise TypeError(
                f"A {type(model).__name__} is not one tree. To import one from it, pass member, "
                f"from 0 to {len(model) - 1}; that tree's rules do not explain the forest."
            )
        model = model[member]
    elif member is not None:
        raise ValueError(f"member is {member!r}, but model is one tree and not a forest.")
    if model.n_outputs_ != 1:
        raise ValueError(f"model predicts {model.n_outputs_} outputs; from_sklearn takes one.")
    if np.any(getattr(model, "is_categorical_", None)):
        raise ValueError("model has categorical features; from_sklearn takes thresholds only.")
    return model


def _columns(labels: pd.Index, sources: list[Source], tree: Tree) -> list[Column]:
    """The raw table's columns, as the tree's inputs use them."""
    numbered = labels.inferred_type == "integer"
    columns = [Column(name_of(label), "ignored", numbered=numbered) for label in labels]
    with_missing = _attributes_with_missing(tree)
    first_form: dict[int, Any] = {}  # each column's categories, or None if it is used as it is
    for i, categories, _, _ in sources:
        if first_form.setdefault(i, categories) is not categories:
            raise TypeError(
                f"The pipeline gives the tree {columns[i].name!r} in two forms; keep only one."
            )
    for i, categories in first_form.items():
        if categories is None:
            columns[i] = replace(columns[i], kind="number", has_gaps=i in with_missing)
        else:
            values = tuple(plain_values(categories.dropna()))
            has_gaps = bool(categories.hasnans)
            columns[i] = replace(columns[i], kind="category", values=values, has_gaps=has_gaps)
    return columns


def _converted(old: Any, classes: Array | None, sources: list[Source]) -> Tree:
    """scikit-learn's tree, with its nodes level by level and its inputs traced to raw columns."""
    exact = _exact_thresholds(old.threshold)
    attribute = np.full(old.node_count, LEAF)
    threshold = np.full(old.node_count, np.nan)
    missing_left = np.zeros(old.node_count, dtype=bool)
    subsets = {}
    order = [0]  # scikit-learn's number for each of our nodes
    for ours, theirs in enumerate(order):  # the list grows as we walk it
        if old.feature[theirs] < 0:  # a leaf
            continue
        children = [old.children_left[theirs], old.children_right[theirs]]
        attribute[ours], categories, listed, is_one = sources[old.feature[theirs]]
        if categories is None:
            threshold[ours] = exact[theirs]
            missing_left[ours] = old.missing_go_to_left[theirs]
        else:
            subsets[ours] = tuple(np.flatnonzero(listed[categories.notna()]).tolist())
            missing_left[ours] = _lists_missing(categories, listed)
            if is_one:  # a 1 goes right, and our listed side is the left
                children.reverse()
        order += children

    weight = old.weighted_n_node_samples[order, None]
    value = old.value[order, 0]
    samples = old.n_node_samples[order]
    tree = Tree(attribute, threshold, missing_left, weight, samples, np.empty(0), subsets)
    if classes is not None:
        return replace(tree, weights=value * weight, classes=classes.copy())
    return replace(tree, moments=np.hstack([value, old.impurity[order, None].clip(0) * weight]))


def _lists_missing(categories: pd.Index, listed: Array) -> bool:
    """Whether a dummy's listed categories include the missing value."""
    flags = set(listed[categories.isna()])  # one for each way to write it
    if len(flags) > 1:
        raise ValueError(
            "The encoder took None and NaN for two categories, and the tree tells them apart. Here "
            "both mean missing. Fit the pipeline again on X.where(X.notna()), which has only NaN."
        )
    return any(flags)


def _exact_thresholds(thresholds: Array) -> Array:
    """For each threshold t, the largest double x with ``float32(x) <= t``."""
    below = thresholds.astype(np.float32)
    below = np.where(below > thresholds, np.nextafter(below, -np.inf), below)
    halfway = (below.astype(float) + np.nextafter(below, np.inf)) / 2
    rounds_up = halfway.astype(np.float32) > below
    exact: Array = np.where(rounds_up, np.nextafter(halfway, -np.inf), halfway)
    return exact


def _attributes_with_missing(tree: Tree) -> set[int]:
    """The attributes that must have had missing values, which otherwise go with most rows."""
    left = tree.samples[tree.first_child]
    right = tree.samples - left
    to_fewer = np.where(tree.missing_left, left < right, left > right)
    return set(tree.attribute[to_fewer | np.isinf(tree.threshold)]) - {LEAF}
