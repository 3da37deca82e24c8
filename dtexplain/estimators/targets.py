"""Check that labels and weights belong with their rows, and encode them."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_regressor
from sklearn.utils import column_or_1d
from sklearn.utils.class_weight import compute_class_weight

from dtexplain.columns.data_warnings import UNIFY, ColumnWarning, near_twins
from dtexplain.messages import warn
from dtexplain.tree import Array

_MANY_CLASSES = 2000  # more than this may be refused
_MOST_CELLS = 50_000_000  # rows times classes: a full tree holds about twice as many numbers
_LARGEST_Y = 1e100  # so that sums of squares stay finite, and its inverse so that they stay above 0


def check_index(X: Any, **others: Any) -> None:
    """Refuse pandas objects whose rows would pair in one way by position and another by index.

    Parameters
    ----------
    X : The table.
    others : Whatever has an entry for each of its rows, by the name of its argument.
    """
    indexes = {
        name: given.index
        for name, given in {"X": X, **others}.items()
        if isinstance(given, pd.Series | pd.DataFrame)
    }
    for first, second in combinations(indexes, 2):
        if _disagree(indexes[first], indexes[second]):
            raise ValueError(
                f"{first} and {second} have their index in different orders, so it is not clear "
                f"which rows belong together. To pair them by index, pass {second}.loc[{first}"
                f".index]. To pair them by position, pass {second}.to_numpy()."
            )


def _disagree(first: pd.Index, second: pd.Index) -> bool:
    """Whether the labels that two indexes share come in different orders."""
    if first.equals(second) or len(first) != len(second) or first.nlevels != second.nlevels:
        return False
    shared_in_first = first[first.isin(second)]
    shared_in_second = second[second.isin(first)]
    # A fresh index, 0, 1, 2, ..., shares some labels with a sample's by chance alone.
    fresh = pd.RangeIndex(len(first))
    if len(shared_in_first) < len(first) and (first.equals(fresh) or second.equals(fresh)):
        return False
    return list(shared_in_first) != list(shared_in_second)


def weighted_rows(
    model: Any, table: Any, y: Any, sample_weight: Any
) -> tuple[Any, Array, Array, Array | None]:
    """The rows that have weight, as a learner reads them.

    Returns
    -------
    Their table; their y, as numbers or as indexes into the classes; the classes, of which a
    regressor has none; and their weights, class weights included, or None if all are 1.
    """
    y = checked_labels(y, len(table))
    weights = None
    if sample_weight is not None:
        weights = checked_weights(sample_weight, len(table))
        table, y, weights = _without_weightless(table, y, weights)
    if is_regressor(model):
        classes = np.empty(0)
        y = checked_numbers(y)
    else:
        classes, y = encode_labels(y)
        _check_class_count(classes, len(y))
        if model.class_weight is not None:
            weights = _with_class_weight(model.class_weight, classes, y, weights)
            table, y, weights = _without_weightless(table, y, weights)
    return table, y, classes, None if weights is None or (weights == 1).all() else weights


def checked_outcomes(y: Any, n_rows: int, classes: Array) -> Array:
    """A test set's y, for a model with these classes. Some labels may be new, but not all."""
    labels = checked_labels(y, n_rows)
    if not len(classes):
        return checked_numbers(labels)
    if set(encode_labels(labels)[0]).isdisjoint(classes):
        raise ValueError(f"y holds {labels.item(0)!r}; the model's classes are {classes.tolist()}.")
    return labels


def checked_labels(y: Any, n_rows: int) -> Array:
    """``y`` as an array with a label for each row."""
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None.")
    labels = np.asarray(y)
    if labels.dtype.kind == "U" and isinstance(y, list | tuple) and set(map(type, y)) != {str}:
        labels = np.array(y, dtype=object)  # NumPy would turn a NaN among text into "nan"
    if labels.ndim != 1:
        labels = column_or_1d(labels, warn=True)
    if len(labels) != n_rows:
        raise ValueError(f"X has {n_rows} rows and y has {len(labels)} labels; they must match.")
    if labels.dtype.kind in "fO" and pd.isna(labels[0]) and pd.isna(labels).all():
        raise ValueError(
            "y has a missing label (NaN) in every row. If it is a file's last column, each line "
            "may end in a separator: give read_csv index_col=False, and take y by its name."
        )
    return labels


def _check_class_count(classes: Array, n_rows: int) -> None:
    """Refuse more classes than a tree has memory for, and warn of labels that may be amounts."""
    n = len(classes)
    if n <= 20:
        return
    found = f"y has {n:,} different values in {n_rows:,} rows, and each would be a class."
    advice = "For amounts, use ShortRuleRegressor or CARTRegressor."
    if n > _MANY_CLASSES and (n > 0.9 * n_rows or n * n_rows > _MOST_CELLS):
        raise ValueError(f"{found} Is it an identifier, or an amount? {advice}")
    are_numbers = classes.dtype.kind in "iuf"
    is_spread_out = are_numbers and n > 50 and float(classes[-1]) - float(classes[0]) > 2 * n
    if n > n_rows / 2 or is_spread_out:
        warn(f"{found} {advice}", ColumnWarning)


def encode_labels(labels: Array) -> tuple[Array, Array]:
    """The classes in sorted order, and each row's index among them."""
    if labels.dtype.kind in "iu" and labels.min() >= 0 and labels.max() <= len(labels):
        # Small whole numbers can be counted, which is quicker than hashing them.
        small = labels.astype(np.intp, copy=False)
        occurs = np.bincount(small) > 0
        return np.flatnonzero(occurs).astype(labels.dtype), (occurs.cumsum() - 1).take(small)
    codes, classes = pd.factorize(labels)
    if codes.min() < 0:
        raise ValueError(
            f"y has a missing label (NaN or None) at position {codes.argmin()}, and "
            f"{(codes < 0).sum()} in all. Drop those rows, or give them a label."
        )
    classes = _checked_classes(classes.astype(labels.dtype))
    order = classes.argsort()
    return classes[order], order.argsort().take(codes)


def _checked_classes(classes: Array) -> Array:
    """The distinct labels, in NumPy's own type if they are numbers."""
    match pd.api.types.infer_dtype(classes):
        case "string" if twins := near_twins(classes.tolist()):
            warn(f"y holds {twins}. They are kept apart; {UNIFY} joins them.", ColumnWarning)
        case "string" | "interval":
            pass
        case "boolean" | "integer" | "floating" | "mixed-integer-float":
            if classes.dtype == object:
                classes = np.array(classes.tolist())
        case found:
            raise ValueError(
                f"Unknown label type: y holds {found} values; labels must be all text, all whole "
                "numbers or all booleans."
            )
    if classes.dtype.kind == "f":
        for label in classes:
            if not label.is_integer():
                raise ValueError(
                    f"Unknown label type: continuous. y holds {label}, and a classifier needs "
                    "classes: text, whole numbers or booleans. Use ShortRuleRegressor or "
                    "CARTRegressor, or turn amounts into classes with pd.cut."
                )
    return classes


def checked_numbers(y: Array) -> Array:
    """A regressor's ``y`` as floats."""
    kind = pd.api.types.infer_dtype(y)
    if kind not in ("floating", "integer", "mixed-integer-float", "decimal", "boolean", "empty"):
        at = (pd.isna(pd.to_numeric(list(map(str, y)), errors="coerce")) & pd.notna(y)).argmax()
        raise ValueError(
            f"Unknown label type: y holds {kind} values such as {y.item(at)!r}, and a "
            "regressor needs numbers. Convert them with pd.to_numeric, or use a classifier."
        )
    numbers = np.where(pd.isna(y), np.nan, y).astype(float)
    if (bad := ~(np.abs(numbers) <= _LARGEST_Y)).any():
        raise ValueError(
            f"y holds {numbers[bad][0]} at position {bad.argmax()}, and {bad.sum()} such in all. "
            f"It may hold no NaN, no infinity and nothing above {_LARGEST_Y:g}: drop those rows."
        )
    if 0 < np.ptp(numbers) < 1 / _LARGEST_Y:
        raise ValueError(
            f"y varies by only {np.ptp(numbers):.3g}, and the square of that is too small to "
            f"compute with. Scale y up, so that it varies by {1 / _LARGEST_Y:g} or more."
        )
    return numbers


def places_among(classes: Array, labels: Array) -> Array:
    """The index of each label among a fitted model's classes."""
    place = {label: i for i, label in enumerate(classes.tolist())}
    try:
        return np.array([place[label] for label in labels.tolist()])
    except KeyError as label:
        raise ValueError(f"y holds {label}; the model's classes are {list(place)}.") from None


def _without_weightless(table: Any, y: Array, weights: Array) -> tuple[Any, Array, Array]:
    """The rows whose weight is above 0."""
    if weights.all():
        return table, y, weights
    kept = np.flatnonzero(weights)
    return table.take(kept, axis=0), y[kept], weights[kept]


def checked_weights(sample_weight: Any, n_rows: int) -> Array:
    """``sample_weight`` as a float for each row."""
    weights = np.asarray(sample_weight, dtype=float)
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}; it must be ({n_rows},).")
    _check_range(weights, "sample_weight")
    return weights


def _with_class_weight(class_weight: Any, classes: Array, y: Array, weights: Array | None) -> Array:
    """Each row's weight, multiplied by the weight of its class."""
    if isinstance(class_weight, Mapping):
        factor = compute_class_weight(dict(class_weight), classes=classes, y=classes)
    elif isinstance(class_weight, str) and class_weight == "balanced":
        totals = np.bincount(y, weights)
        factor = totals.mean() / totals
    else:
        raise ValueError(
            f"class_weight is {class_weight!r}; it must be None, 'balanced' or a dict from labels "
            "to weights."
        )
    _check_range(factor, "class_weight")
    product: Array = factor[y] if weights is None else factor[y] * weights
    return product


def _check_range(weights: Array, name: str) -> None:
    if (bad := ~np.isfinite(weights) | (weights < 0)).any():
        raise ValueError(f"{name} holds {weights[bad][0]}; weights must be finite and at least 0.")
    if not weights.any():
        raise ValueError(f"{name} is all zero; at least one weight must be above zero.")
