"""The whole expression: a WHEN for each split, so that a row meets only the splits on its path."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from dtexplain.arguments import one_of
from dtexplain.columns import Column
from dtexplain.explain.explanations import probabilities
from dtexplain.explain.regions import Region, narrowed
from dtexplain.explain.sql.dialects import DIALECTS
from dtexplain.explain.sql.fields import Field, tested_fields
from dtexplain.explain.sql.sentences import leaf_sentences
from dtexplain.explain.sql.syntax import case
from dtexplain.explain.wording import Wording
from dtexplain.tree import Tree

_INDENT = "  "


def to_sql(
    tree: Tree,
    columns: Sequence[Column],
    database: Any,
    table: str | None,
    output: str,
    label: Any,
    minimal: bool,
    wording: Wording,
) -> str:
    """A tree as SQL.

    Parameters
    ----------
    tree, columns : The tree, and the columns that it was fitted on.
    database : The name of the dialect.
    table, output, label, minimal : As in a model's ``to_sql``.
    wording : How to put a rule into words.

    Returns
    -------
    An expression whose value for each row is that row's ``output``.
    """
    one_of(*DIALECTS).check("dialect", database)
    dialect = DIALECTS[database]
    fields = tested_fields(tree, columns, dialect, table)
    if tree.is_regression:
        one_of("prediction", "leaf", "rule").check("A regressor's output", output)
    one_of("prediction", "probability", "leaf", "rule").check("output", output)
    if label is not None and output != "probability":
        raise ValueError(f'label needs output="probability", not {output!r}.')
    if (wording.plain or minimal or wording.columns != list(columns)) and output != "rule":
        raise ValueError(f'plain, minimal and names need output="rule", not {output!r}.')

    around = "{x}"
    if output == "rule":
        results = leaf_sentences(dialect, fields, wording, minimal)
    else:
        index = None if label is None else tree.index_of(label)
        of_nodes = {
            "leaf": np.arange(tree.n_nodes),
            "prediction": tree.prediction,
            "probability": probabilities(tree, index),
        }
        values = of_nodes[output][tree.leaves]
        results = dict(zip(tree.leaves, map(dialect.result, values.tolist())))
        if values.dtype.kind == "f":
            around = dialect.floats
    sql = around.format(x=_nested_cases(tree, fields, results))
    dialect.check_limits(sql)
    return sql


def _nested_cases(tree: Tree, fields: dict[int, Field], results: dict[int, str]) -> str:
    """An expression whose value is the result of the leaf that a row reaches.

    Databases limit how deeply expressions nest. So the child that needs the most nesting carries on
    in its parent's CASE, and only the other opens a new one. A binary tree then has at most
    log₂(leaves) levels, in the SQL and in the recursion that writes it.
    """
    levels = np.zeros(tree.n_nodes)  # of CASE, in each node's subtree
    children = {}  # of each inner node, in the order in which they are tested
    for node in np.flatnonzero(~tree.is_leaf)[::-1]:
        children[node] = list(tree.children(node))
        if node not in tree.branches:
            children[node].sort(key=levels.item)
        *opened, last = children[node]
        levels[node] = max(levels[last], *levels[opened] + 1)

    def written(node: int, gap: str, whens: list[tuple[str, str]]) -> str:
        while node in children:
            *opened, node = children[node]
            whens += [(_test(tree, fields, c), written(c, gap + _INDENT, [])) for c in opened]
        return case(whens, results[node], gap, _INDENT)

    refused = [(test, "NULL") for field in fields.values() for test in field.refused()]
    return written(0, "\n", refused[::-1])


def _test(tree: Tree, fields: dict[int, Field], child: int) -> str:
    """What sends a row to a child, given that it went to none of those tested before."""
    a, region = narrowed({}, tree, child).popitem()
    if tree.parent[child] in tree.branches:  # a number that is not listed joins the next that is
        region = Region(high=max(region.listed), missing=False)
    return fields[a].is_in(region)
