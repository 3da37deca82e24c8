"""Replace each value by its rank among the distinct values of its column, with NaN last.

That is ``np.unique(column, return_inverse=True)``. But ranking is a quarter of a shallow fit, so
there are short cuts for the two cases in which that call is slow: short columns, and repeats.
"""

from __future__ import annotations

import numpy as np
import pandas as pd

from dtexplain.statistics import Array
from dtexplain.training import by_column

_MANY_ROWS = 2500  # with fewer, a call of NumPy for each column costs as much as its work
_SAMPLED = 256  # so many of a column's values are enough to show whether it repeats itself ...
_MOST_DISTINCT = 0.85  # ... which it does if no more than this proportion of them are distinct
_KEYS_PER_ROW = 4  # up to this many, counting every possible key beats sorting the rows


def ranked(X: Array) -> Array:
    """(columns, rows): each value's rank."""
    columns = by_column(X)
    if len(X) < _MANY_ROWS:
        return _ranked_together(columns)
    return np.array([_ranked_alone(column) for column in columns])


def _ranked_alone(column: Array) -> Array:
    sample = column[:: len(column) // _SAMPLED]
    if len(np.unique(sample)) > _MOST_DISTINCT * len(sample):
        return _narrow(np.unique(column, return_inverse=True)[1])
    # Equal values sort slowly. Small whole numbers can be counted, and others found by hashing.
    if 0 <= column.min() <= column.max() < len(column):
        whole = column.astype(np.intp)
        if (whole == column).all():
            return distinct(whole, len(column))[1]
    codes, values = pd.factorize(column, use_na_sentinel=False)
    rank_of_code = values.argsort().argsort()  # each value's place in the sorted order
    ranks: Array = _narrow(rank_of_code).take(codes)
    return ranks


def _ranked_together(columns: Array) -> Array:
    """Sort all the columns at once, and count how often each one's value has changed so far."""
    order = columns.argsort(axis=1)
    order += np.arange(0, columns.size, columns.shape[1])[:, None]  # now in the flattened array
    values = columns.take(order)
    # NaN differs even from itself, but all the missing values must share one rank.
    changes = (values[:, 1:] != values[:, :-1]) & ~np.isnan(values[:, :-1])
    ranks = np.zeros(columns.shape, dtype=np.intp)
    ranks.reshape(-1)[order[:, 1:]] = changes.cumsum(axis=1)
    return _narrow(ranks)


def _narrow(ranks: Array) -> Array:
    """The ranks in a small type of integer, which is read fastest, with room to add 1 to each."""
    return ranks.astype(np.min_scalar_type(ranks.max() + 1))


def distinct(keys: Array, n_keys: int) -> tuple[Array, Array]:
    """As ``np.unique`` with its inverse, but by counting if there are few possible keys."""
    if n_keys > _KEYS_PER_ROW * len(keys):
        return np.unique(keys, return_inverse=True)
    occurs = np.bincount(keys) > 0
    return np.flatnonzero(occurs), _narrow(occurs.cumsum() - 1).take(keys)
