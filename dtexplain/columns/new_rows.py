"""Read rows for a fitted tree, and speak up about those that training did not prepare it for."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from dtexplain.columns import tables
from dtexplain.columns.column import LEAST_ROWS, Column
from dtexplain.columns.data_warnings import gist, warn_of
from dtexplain.columns.encoding import encode, refuse_infinity
from dtexplain.columns.tables import Table
from dtexplain.messages import count_text
from dtexplain.tree import Array, Tree

_EXAMPLES = 5  # rows or values that a message names


def read_rows(table: Table, columns: Sequence[Column], tree: Tree) -> Array:
    """Encode new rows. Refuse empty ones, and warn of blanks and categories that are new.

    Parameters
    ----------
    table : The rows, with the columns of the training table.
    columns : Those columns.
    tree : The tree that will read them. A value matters only if its row meets a split on it.

    Returns
    -------
    The floats that the tree reads.
    """
    matrix = encode(table, columns)
    has_blanks = not np.isfinite(matrix).all()  # or infinities: one pass looks for both
    if has_blanks:
        refuse_infinity(matrix, columns)
        _refuse_empty_rows(table, columns, matrix)
    for i in tree.used_attributes:
        column = columns[i]
        if has_blanks and column.surveyed and not column.has_gaps:
            rows = _meeting_a_split(tree, i, matrix, np.isnan(matrix[:, i]))
            if len(rows):
                warn_of(
                    column.name,
                    f"had no blanks in fit, and is blank in {_rows_text(table, rows)}. A blank "
                    "takes the side that had more training weight.",
                )
        if column.kind == "category":
            rows = _meeting_a_split(tree, i, matrix, matrix[:, i] < 0)
            if len(rows):
                _check_unknown(column, tables.series_of(table, i).iloc[rows])
    return matrix


def _refuse_empty_rows(table: Table, columns: Sequence[Column], matrix: Array) -> None:
    """Refuse rows that have no value at all, unless training may have had such rows too."""
    read = [i for i, column in enumerate(columns) if column.kind != "ignored"]
    were_full = [i for i in read if columns[i].surveyed and not columns[i].has_gaps]
    if len(read) < 2 or not were_full:  # with one column, an empty row is only one blank
        return
    rows = np.flatnonzero(np.isnan(matrix[:, were_full[0]]))
    rows = rows[np.isnan(matrix[rows][:, read]).all(axis=1)]
    if len(rows):
        raise ValueError(
            f"X is empty in {_rows_text(table, rows)}, so there is nothing to predict from. Drop "
            "such rows, with X.dropna(how='all') for example."
        )


def _rows_text(table: Table, rows: Array) -> str:
    """How many rows these are, and the index of the first few."""
    listed = ", ".join(map(repr, tables.index_of(table)[rows[:_EXAMPLES]]))
    more = ", …" if len(rows) > _EXAMPLES else ""
    return f"{count_text(len(rows), 'row')} (index {listed}{more})"


def _check_unknown(column: Column, values: pd.Series) -> None:
    """Warn of categories that the model has no name for, unless training may have had them."""
    counts = values.astype(object).value_counts()
    known = {gist(name): name for name in column.known}
    slips = [
        f"{value!r} for {known[gist(value)]!r}" for value in counts.index if gist(value) in known
    ]
    if slips:
        spelt = ", ".join(slips[:_EXAMPLES])
        warn_of(
            column.name,
            f"has {spelt}: another case, spacing, encoding or full stop. Spell them as in fit, or "
            "they take 'not in'.",
        )
    if column.categories is None or len(slips) == len(counts):
        return
    what = "new categories"
    if column.forgotten:
        # The rare names were forgotten, so these may be they, unless they are too many.
        spellings = set(map(gist, counts.index))
        if len(spellings) <= column.forgotten and counts.max() < LEAST_ROWS:
            return
        what = f"categories that are new, or that under {LEAST_ROWS} training rows had,"
    examples = ", ".join(map(repr, counts.index[:_EXAMPLES]))
    rows = count_text(len(values), "row")
    warn_of(column.name, f"has {what} in {rows}, such as {examples}. They take 'not in'.")


def _meeting_a_split(tree: Tree, attribute: int, matrix: Array, is_asked: Array) -> Array:
    """Those of the rows asked about whose path has a split on the attribute."""
    rows = np.flatnonzero(is_asked)
    if not len(rows):
        return rows
    return rows.compress(is_below_split(tree, attribute)[tree.apply(matrix[rows])])


def is_below_split(tree: Tree, attribute: int) -> Array:
    """Whether the attribute is tested above each node."""
    is_below: Array = tree.attribute[tree.parent] == attribute
    is_below[0] = False
    for level in tree.levels[1:]:
        is_below[level] |= is_below[tree.parent[level]]
    return is_below
