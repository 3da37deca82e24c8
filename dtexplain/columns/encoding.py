"""Turn a table into the float matrix that a tree reads.

Numbers are converted together. Every other column is reduced to its distinct values, which are
given codes, so no Python code runs for each row.

Spaces round a text never count. Nor does its case, unless training held it in two cases.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from dtexplain.columns import data_warnings, tables
from dtexplain.columns.column import LEAST_ROWS, RANKED, Column
from dtexplain.columns.naming import name_of, positions
from dtexplain.columns.ranked import exact_values
from dtexplain.columns.tables import NUMERIC, Table
from dtexplain.tree import Array

EXACT_BELOW = 2**53  # floats hold every integer up to here
SPACES = " \t\r\n\u00a0\u3000"  # those that are trimmed from text, here and in SQL
_KIND_OF = {  # by the name that pandas gives to a set of values
    "floating": "number",
    "mixed-integer-float": "number",
    "decimal": "number",
    "integer": "integer",
    "boolean": "boolean",
    "string": "category",
    "mixed": "category",
    "mixed-integer": "category",
    "date": "datetime",
    "datetime": "datetime",
    "datetime64": "datetime",
    "timedelta": "duration",
    "timedelta64": "duration",
    "time": "time",
    "period": "period",
}
_READ_AS_IT_IS = {"number": NUMERIC, "boolean": "b"}  # the types that a kind takes without codes
_ALSO_TAKES = {  # the kinds of new values that a kind takes, besides its own
    "number": ["integer", "boolean"],
    "boolean": ["integer", "number"],
    "integer": ["number"],
    "date": ["datetime"],
}

# A column never changes, so many fits on one table can share it, which is quicker than making it.
_column = lru_cache(maxsize=1024)(Column)


def learn_columns(
    table: Table, categorical_features: Any = None, pools_rare: bool = True
) -> tuple[Array, list[Column]]:
    """Decide what each column of a training table is, and encode it.

    Parameters
    ----------
    table : The training rows.
    categorical_features : The columns to take as categories, whatever they hold.
    pools_rare : Whether the learner guards against rare categories. If not, many of them warn.

    Returns
    -------
    The floats that a tree reads, and the columns, each with all its values in ``values``.

    Examples
    --------
    >>> matrix, columns = learn_columns(pd.DataFrame({"age": [30, 41], "town": ["Rye", "Ayr "]}))
    >>> matrix.tolist(), columns[1].values
    ([[30.0, 1.0], [41.0, 0.0]], ('Ayr', 'Rye'))
    """
    names = list(map(name_of, tables.labels_of(table)))
    letters = tables.letters_of(table)
    is_frame = isinstance(table, pd.DataFrame)
    numbered = is_frame and table.columns.inferred_type == "integer"
    columns = [
        _column(name, "boolean" if letter == "b" else "number", numbered=numbered, surveyed=True)
        for name, letter in zip(names, letters)
    ]
    marked = set(positions(categorical_features, columns, "categorical_features"))
    coded = [i for i, letter in enumerate(letters) if letter not in NUMERIC or i in marked]
    matrix = tables.floats_of(table, coded)

    # Most tables have no NaN and no huge number, and this one test shows it.
    if not -EXACT_BELOW < matrix.min() <= matrix.max() < EXACT_BELOW:
        refuse_infinity(matrix, columns)
        is_huge = (np.abs(matrix) >= EXACT_BELOW).any(axis=0)
        coded += [i for i in np.flatnonzero(is_huge).tolist() if letters[i] in "iu"]
        is_missing = np.isnan(matrix)
        for i in np.flatnonzero(is_missing.any(axis=0)).tolist():
            kind = "ignored" if is_missing[:, i].all() else columns[i].kind
            columns[i] = replace(columns[i], kind=kind, has_gaps=True)

    for i in coded:
        series = tables.series_of(table, i)
        matrix[:, i], columns[i] = _learn_column(series, columns[i], i in marked, pools_rare)
    if is_frame:
        data_warnings.check_header(names, table.index)
    return matrix, columns


def _learn_column(
    series: pd.Series, column: Column, is_marked: bool, pools_rare: bool
) -> tuple[Any, Column]:
    """The codes of a column that is not plain numbers, and what it is."""
    rows, distinct = factorize(series, column)
    if distinct.empty:
        kind = "ignored"
    elif is_marked:
        kind = "category"
    elif series.dtype == "category":
        kind = "ordered" if series.cat.ordered else "category"
    else:
        kind = _kind(distinct, column)
    column = replace(column, kind=kind, has_gaps=bool(rows.min() < 0))

    if kind in RANKED:
        ranks, values = exact_values(distinct, column).factorize(sort=True)
        if kind == "datetime" and values.tz is None and values.is_normalized:
            kind = "date"
        return by_row(ranks, rows), replace(column, kind=kind, values=values)
    if kind == "ordered":
        names = tuple(dict.fromkeys(_trimmed(plain_values(series.cat.categories))))
    elif kind == "category":
        names = tuple(sorted(set(_trimmed(plain_values(distinct)))))
    else:  # numbers or booleans that were held as objects, or no values at all
        return by_row(_codes(distinct, column), rows), column

    column = replace(column, values=names, twins=_twins(names))
    codes = by_row(_codes(distinct, column), rows)
    counts = np.bincount(codes[rows >= 0].astype(int), minlength=len(names))
    if kind == "category" and not is_marked:
        if isinstance(names[0], str) and data_warnings.check_text(column.name, names, counts):
            return 0, replace(column, kind="ignored")
        if not pools_rare:
            data_warnings.check_rare(column.name, counts)
    common = tuple(compress(names, counts >= LEAST_ROWS))
    return codes, replace(column, categories=common, rare=len(names) - len(common))


def _twins(names: Sequence[Any]) -> tuple[Any, ...]:
    """The names that differ from another only in case."""
    spellings = Counter(str(name).lower() for name in names)
    return tuple(name for name in names if spellings[str(name).lower()] > 1)


def _trimmed(values: Sequence[Any]) -> list[Any]:
    """The values without the spaces round them."""
    return [value.strip(SPACES) if isinstance(value, str) else value for value in values]


def encode(table: Table, columns: Sequence[Column]) -> Array:
    """Encode new rows as the training rows were."""
    letters = tables.letters_of(table)
    coded = [i for i, c in enumerate(columns) if letters[i] not in _READ_AS_IT_IS.get(c.kind, "")]
    matrix = tables.floats_of(table, coded)
    for i in coded:
        if columns[i].kind != "ignored":
            rows, distinct = factorize(tables.series_of(table, i), columns[i])
            matrix[:, i] = by_row(_codes(distinct, columns[i]), rows)
    return matrix


def refuse_infinity(matrix: Array, columns: Sequence[Column]) -> None:
    """Refuse an infinite value, and name its column."""
    is_infinite = np.isinf(matrix)
    if is_infinite.any():
        column = columns[int(is_infinite.any(axis=0).argmax())]
        raise ValueError(
            f"Column {column.name!r} holds infinity. Replace it with a finite number, or with NaN "
            "if the value is missing."
        )


def factorize(series: pd.Series, column: Column) -> tuple[Array, pd.Index]:
    """Each row's place among the distinct values (-1 at a missing value), and those values."""
    try:
        rows, distinct = pd.factorize(series)
    except TypeError as error:
        raise TypeError(
            f"Column {column.name!r} holds a list, a dict or the like. Each value in the X "
            "argument must be a string, a number, a boolean or a date."
        ) from error
    if isinstance(distinct, pd.CategoricalIndex):
        distinct = distinct.categories.take(distinct.codes)
    if distinct.dtype.kind == "f":
        refuse_infinity(distinct.to_numpy(dtype=float)[:, None], [column])
    return rows, distinct


def by_row(codes: Any, rows: Array) -> Array:
    """Give each row the code of its distinct value, and NaN at a missing value."""
    return np.append(codes, np.nan).take(rows)


def _kind(distinct: pd.Index, column: Column) -> str:
    found = pd.api.types.infer_dtype(distinct)
    if found not in _KIND_OF:
        raise ValueError(
            f"Column {column.name!r} holds {found} values; a column may hold real numbers, text, "
            "categories, booleans, dates, times or durations. Convert it first, with .astype(str) "
            "for example."
        )
    if found == "integer" and distinct.min() > -EXACT_BELOW and distinct.max() < EXACT_BELOW:
        return "number"
    return _KIND_OF[found]


def plain_values(distinct: pd.Index) -> list[Any]:
    """Categories as Python's own numbers and booleans if all are such, and otherwise as text."""
    values = [v.item() if isinstance(v, np.number | np.bool_) else v for v in distinct.tolist()]
    values = [int(v) if isinstance(v, float) and v.is_integer() else v for v in values]
    are_numbers = all(isinstance(v, int | float) and abs(v) != np.inf for v in values)
    return values if are_numbers else list(map(str, values))


def _codes(distinct: pd.Index, column: Column) -> Any:
    """The float that stands for each of some distinct values."""
    if distinct.empty:
        return []
    if column.kind in ("category", "ordered"):
        return _category_codes(plain_values(distinct), column)
    if _kind(distinct, column) not in [column.kind, *_ALSO_TAKES.get(column.kind, [])]:
        example = next((value for value in distinct if isinstance(value, str)), distinct[0])
        raise ValueError(
            f"Column {column.name!r} held {column.kind}s in fit, and now holds "
            f"{type(example).__name__} values such as '{example}'. Convert it as you did for fit, "
            "with pd.to_numeric or pd.to_datetime for example."
        )
    if column.kind in RANKED:
        # There are few thresholds and many values, so each threshold is placed among the values.
        ranks, values = exact_values(distinct, column).factorize(sort=True)
        at_or_below = [bisect_right(values, threshold) for threshold in column.values]
        return np.searchsorted(at_or_below, ranks, side="right")
    numbers = distinct.to_numpy(dtype=float)
    refuse_infinity(numbers[:, None], [column])
    if column.kind == "boolean" and not np.isin(numbers, (0, 1)).all():
        raise ValueError(f"Column {column.name!r} held booleans in fit, and now holds numbers.")
    return numbers


def _category_codes(values: list[Any], column: Column) -> list[int]:
    """The place of each value among the known categories, or -1."""
    known = column.known
    if not known:  # no split reads this column
        return [-1] * len(values)
    if isinstance(known[0], str) != isinstance(values[0], str):
        data_warnings.warn_of(
            column.name,
            f"held values such as {known[0]!r} in fit, and now holds {values[0]!r}. They are "
            "matched as text; give the column the same type both times.",
        )
        known = tuple(map(str, known))
        values = list(map(str, values))
    code = {key: i for i, key in enumerate(_keys(known, column))}
    codes = [code.get(key, -1) for key in _keys(values, column)]
    if column.kind == "ordered" and -1 in codes:
        raise ValueError(
            f"Column {column.name!r} holds {values[codes.index(-1)]!r}, which has no place in its "
            f"order {list(column.values)}. Use one of those, or a missing value."
        )
    return codes


def _keys(values: Sequence[Any], column: Column) -> Sequence[Any]:
    """The values in a form that is equal for all the spellings of one category."""
    if not (column.surveyed and isinstance(values[0], str)):
        return values
    cased = {twin.lower() for twin in column.twins}
    return [text if text.lower() in cased else text.lower() for text in _trimmed(values)]
