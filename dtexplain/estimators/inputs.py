"""Read the X of a model's methods: note its columns in ``fit``, and expect the same afterwards."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import validate_data

from dtexplain.columns import as_table, read_rows
from dtexplain.columns.naming import name_of
from dtexplain.columns.tables import Table, labels_of
from dtexplain.columns.tables import index_of as index_of
from dtexplain.tree import Array, Tree


def record_names(model: Any, table: Table) -> None:
    """Set ``n_features_in_``, and ``feature_names_in_`` if the columns' labels are text."""
    # scikit-learn's validate_data does the same, but would take a tenth of a small fit's time.
    labels = labels_of(table)
    model.n_features_in_ = len(labels)
    vars(model).pop("feature_names_in_", None)
    types = set(map(type, labels))
    if types == {str}:
        model.feature_names_in_ = np.array(labels, dtype=object)
    elif str in types:
        validate_data(model, table, skip_check_array=True)  # it refuses a mixture


def encoded(model: Any, table: Table, tree: Tree) -> Array:
    """The floats for one of the model's trees. No column may be absent, renamed or moved."""
    labels = labels_of(table)
    is_named = hasattr(model, "feature_names_in_")
    expected = list(model.feature_names_in_ if is_named else range(model.n_features_in_))
    if labels != expected:
        try:
            validate_data(model, table, skip_check_array=True, reset=False)
        except ValueError as error:
            if is_named and set(expected) <= set(labels):
                remedy = "Select the columns with X[model.feature_names_in_]."
                raise ValueError(f"{error}{remedy}") from None
            raise
    # scikit-learn does not look at columns that are numbered.
    if isinstance(table, pd.DataFrame) and not is_named:
        names = list(map(name_of, labels))
        fitted = [column.name for column in model.columns_]
        # Nor does it record their numbers, so a tree imported without them goes by position.
        is_unknown = hasattr(model, "origin") and fitted == list(map(name_of, expected))
        if names != fitted and set(names) == set(fitted) and not is_unknown:
            raise ValueError("Feature names must be in the same order as they were in fit.")
    return read_rows(table, model.columns_, tree)


def one_row(model: Any, row: Any) -> Array:
    """A Series, a dict, a list of values or a table of one row, as a vector of floats."""
    if isinstance(row, dict | pd.Series):
        row = pd.DataFrame([dict(row)])
    elif np.ndim(row) == 1:
        row = pd.DataFrame([list(row)], columns=getattr(model, "feature_names_in_", None))
    if np.ndim(row) != 2 or len(row) != 1:
        raise ValueError(f"row has shape {np.shape(row)}; pass one row, such as X.iloc[0].")
    vector: Array = model._encode(row)[0]
    return vector


def as_rows(X: Any) -> Table:
    """The table for a view, which may have no rows. A Series is one row."""
    if isinstance(X, pd.Series):
        X = pd.DataFrame([dict(X)], index=[0 if X.name is None else X.name])
    return as_table(X, least_rows=0)
