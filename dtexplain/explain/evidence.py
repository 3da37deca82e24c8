"""What test rows say of a rule or a group: their mean or rate, with a 95% interval.

Weighted rows count as Kish's effective number, (Σw)² / Σw², so the scale of the weights is nothing.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from dtexplain.explain.explanations import probabilities
from dtexplain.tree import Array, Tree

_TAIL = 0.025  # on each side of a 95% interval


class Trial:
    """Test rows, and what a tree says of them. Each array has an entry for each row.

    Attributes
    ----------
    is_regression : Whether the tree predicts numbers.
    y, weights : The truth, and the weights.
    leaves, predicted : The leaf that the row reaches, and its prediction.
    label : The class that is spoken of. None stands for each row's predicted class.
    stated : The probability of that class, or a regressor's estimate.
    outcome : What ``stated`` estimates: whether the row is of that class, or its number.
    """

    def __init__(self, tree: Tree, X: Array, y: Array, weights: Array, label: Any) -> None:
        index = None if label is None else tree.index_of(label)
        self.label = None if index is None else tree.classes.tolist()[index]
        self.is_regression = tree.is_regression
        self.weights = weights
        self.leaves = tree.apply(X)
        self.stated = probabilities(tree, index)[self.leaves]
        self.predicted = tree.prediction[self.leaves]
        self.y = self.outcome = y
        if not tree.is_regression:
            self.y = y.astype(object)  # so that labels of any two types can be compared
            self.outcome = self.y == (self.predicted if label is None else self.label)


def proportion_interval(hits: Any, total: Any) -> tuple[Array, Array]:
    """The Clopper–Pearson interval for a proportion. The counts need not be whole.

    >>> np.round(proportion_interval(3, 10), 3).tolist()
    [0.067, 0.652]
    """
    misses = total - hits
    low = np.where(hits > 0, stats.beta.ppf(_TAIL, hits, misses + 1), 0.0)
    high = np.where(misses > 0, stats.beta.isf(_TAIL, hits + 1, misses), 1.0)
    return low, high


def evidence(outcome: Array, groups: Any, weights: Any = 1, predicted: Any = ()) -> pd.DataFrame:
    """The weighted mean of an outcome in each group of rows, with an interval.

    Parameters
    ----------
    outcome : For each row, a boolean or a number.
    groups : Each row's group.
    weights : Each row's weight. A row of weight 0 is absent.
    predicted : Other values that the outcome can take, such as a model's estimates.

    Returns
    -------
    ``test_samples``, ``observed``, ``low`` and ``high``, indexed by group. For an outcome of 0 or 1
    the interval is Clopper and Pearson's. Otherwise it is Student's, which stops at 0 if no value
    is negative, and at 1 too if none is greater.
    """
    rows = pd.DataFrame({"y": np.asarray(outcome, float), "w": weights, "group": groups})
    rows = rows[rows.w > 0]
    y = rows.y
    w = rows.w / rows.w.max()
    possible = np.append(y, predicted)
    is_amount = np.all(possible >= 0)
    is_proportion = is_amount and np.all(possible <= 1)

    def summed(values: pd.Series) -> pd.Series:
        return values.groupby(rows.group).sum()

    total = summed(w)
    mean = summed(w * y) / total
    size = total**2 / summed(w**2)
    table = pd.DataFrame({"test_samples": summed(w > 0), "observed": mean})
    if is_proportion and y.isin([0, 1]).all():
        table["low"], table["high"] = proportion_interval(mean * size, size)
        return table

    variance = summed((w * (y - rows.group.map(mean))) ** 2) / total**2  # of the mean
    margin = stats.t.isf(_TAIL, size - 1) * np.sqrt(variance * size / (size - 1))
    table["low"] = mean - margin
    table["high"] = mean + margin
    if is_amount:
        # Rare events spread little, or not at all if none happened, so Student's upper end is too
        # low for them. Fay and Feuer's (1997) allows for one more event, and is a gamma quantile.
        events = (w * y)[y > 0]
        zeros = summed(w * (y == 0)) / total
        one_more = zeros * events.mean() / total
        scale = (variance + one_more**2) / (mean + one_more)
        upper = stats.gamma.isf(_TAIL, (mean + one_more) / scale.where(scale > 0)) * scale
        # With no event in any group, one has no known size, and the upper end is NaN.
        table["high"] = table.high.mask(zeros > 0, np.maximum(upper, table.high))
        table["low"] = table.low.clip(lower=0)
    if is_proportion:
        table["high"] = table.high.clip(upper=1)
    return table
