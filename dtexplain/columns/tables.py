"""Bring any table to one of two forms, a numeric array or a pandas frame, and read its layout."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from dtexplain.tree import Array

Table: TypeAlias = Any  # a two-dimensional numeric array, or a pandas DataFrame

NUMERIC = "fiub"  # NumPy's letters for floats, signed and unsigned integers, and booleans


def as_table(X: Any, least_rows: int = 1) -> Table:
    """``X`` as a numeric array or a pandas frame, with a column and at least ``least_rows``."""
    if type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in NUMERIC:
        return X
    if isinstance(X, np.ma.MaskedArray):
        X = pd.DataFrame(X)  # the masked values become missing values
    if type(X).__name__ == "LazyFrame":
        raise ValueError("X is a polars LazyFrame, which holds no rows yet. Pass X.collect().")
    if hasattr(X, "to_pandas"):
        X = _from_polars(X)
    if isinstance(X, pd.DataFrame):
        _check_frame(X, least_rows)
        return X
    # As objects, the numbers in a list of mixed rows stay numbers.
    dtype = object if isinstance(X, list | tuple) else None
    X = check_array(
        X, dtype=dtype, ensure_all_finite=False, ensure_min_samples=least_rows, input_name="X"
    )
    return X if X.dtype.kind in NUMERIC else pd.DataFrame(X)


def _check_frame(X: pd.DataFrame, least_rows: int) -> None:
    problem = f"X has shape {X.shape}; it needs at least one row and one column."
    if len(X) < least_rows:
        raise ValueError(problem)
    if X.columns.empty:
        raise ValueError(
            f"{problem} If it is from a file with semicolons or tabs, give read_csv that sep."
        )
    if not X.columns.is_unique:
        counts = X.columns.value_counts()
        raise ValueError(
            f"X has {counts.max()} columns called {counts.idxmax()!r}; each needs its own name."
        )


def _from_polars(X: Any) -> pd.DataFrame:
    types = X.schema if hasattr(X, "dtypes") else {}  # an Arrow table comes this way too
    for name, dtype in types.items():
        if str(dtype).endswith("Int128"):
            raise ValueError(
                f"Column {name!r} is a polars {dtype}, which pandas cannot take. Cast it to Int64."
            )
    frame = X.to_pandas(integer_object_nulls=True)  # floats would round large integers
    for name, dtype in types.items():
        if type(dtype).__name__ == "Enum":  # not every version of polars passes on its order
            frame[name] = frame[name].cat.set_categories(list(dtype.categories), ordered=True)
    return frame


def labels_of(table: Table) -> list[Any]:
    """The label of each column. An array's columns are numbered."""
    return list(range(table.shape[1])) if isinstance(table, np.ndarray) else table.columns.tolist()


def letters_of(table: Table) -> list[str]:
    """NumPy's letter for the type of each column."""
    if isinstance(table, np.ndarray):
        return [table.dtype.kind] * table.shape[1]
    return [dtype.kind for dtype in table.dtypes.tolist()]


def index_of(table: Any) -> pd.Index:
    """The label of each row. An array's rows are numbered."""
    return table.index if isinstance(table, pd.DataFrame) else pd.RangeIndex(len(table))


def floats_of(table: Table, others: list[int]) -> Array:
    """The table as floats, with zeros in the ``others`` columns. If there are none, no copy."""
    if others:
        matrix = np.zeros(table.shape, order="F")
        numeric = np.delete(range(table.shape[1]), others)
        matrix[:, numeric] = floats_of(table.take(numeric, axis=1), [])
    elif isinstance(table, np.ndarray):
        matrix = table.astype(float, copy=False)
    else:
        matrix = table.to_numpy(dtype=float, na_value=np.nan)
    return matrix


def series_of(table: Table, position: int) -> pd.Series:
    """One column, with an Arrow type replaced by its plain equivalent."""
    if isinstance(table, np.ndarray):
        return pd.Series(table[:, position])
    series = table.iloc[:, position]
    if isinstance(series.dtype, pd.ArrowDtype):
        return series.array.__arrow_array__().to_pandas(integer_object_nulls=True)
    return series
