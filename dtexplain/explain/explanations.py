"""A rule for each leaf, and an explanation for each row.

Rows that reach the same leaf share its rule, so the words are written once per leaf. The only
rows that need more are *marked*: they lack a value where the rule is silent on that, or they have
one that plain words would misdescribe.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import starmap
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dtexplain.columns import Column
from dtexplain.columns.new_rows import is_below_split
from dtexplain.explain import conditions as words
from dtexplain.explain.conditions import MISSING, UNUSUAL, USUAL, rule_text, stated
from dtexplain.explain.frames import WideFrame
from dtexplain.explain.regions import Region, leaf_regions, minimiser
from dtexplain.tree import Array, Tree

# Neighbouring leaves share clauses. To keep every one would slow the garbage collector.
_CLAUSES_KEPT = 256


def rules(
    tree: Tree,
    names: Iterable[Any] | None = None,
    *,
    conditions: bool = False,
    plain: bool = False,
    label: int | None = None,
) -> pd.DataFrame:
    """A tree's rules.

    Parameters
    ----------
    tree : The tree.
    names : The name of each attribute; by default x0, x1, and so on.
    conditions : Add each rule as data, a tuple of :class:`Condition`.
    plain : Write words in place of symbols.
    label : The index of the class whose probability to give; by default, the predicted one.

    Returns
    -------
    A row for each leaf from left to right, indexed by the leaf's number.

    Examples
    --------
    >>> from dtexplain import Node, Tree
    >>> root = Node(0, 1.5, [Node(), Node(0, 2.5, [Node(), Node()])])
    >>> rules(Tree.from_nodes(root).fitted_to([[1], [2], [3]], ["a", "b", "a"]), ["dose"])
                      rule  size prediction  probability  samples
    leaf
    1           dose ≤ 1.5     1          a          1.0        1
    3     1.5 < dose ≤ 2.5     1          b          1.0        1
    4           dose > 2.5     1          a          1.0        1
    """
    condition = cache(partial(words.worded, words.columns_for(tree, names), plain))
    found = {
        leaf: tuple(condition(a, region, USUAL) for a, region in box.items())
        for leaf, box in leaf_regions(tree)
    }
    leaves = np.array(list(found))
    table = {
        "rule": list(map(rule_text, found.values())),
        "size": tree.explanation_size[leaves],
        **_predictions(tree, leaves, label),
        "samples": tree.samples[leaves],
    }
    if conditions:
        table["conditions"] = list(found.values())
    return WideFrame(table, index=pd.Index(leaves, name="leaf"))


def probabilities(tree: Tree, label: int | None = None) -> Array:
    """Each node's probability of the class with this index, or else of the one it predicts."""
    return np.asarray(
        tree.value[np.arange(tree.n_nodes), tree.decision if label is None else label]
    )


def _predictions(tree: Tree, leaves: Array, label: int | None) -> dict[str, Any]:
    """The ``prediction`` of each of these leaves, and a classifier's ``probability``."""
    table = {"prediction": pd.Series(tree.prediction).array.take(leaves)}
    if not tree.is_regression:
        table["probability"] = probabilities(tree, label)[leaves]
    return table


class Groups(NamedTuple):
    """Rows, in groups that get the same words: they have one leaf, and the same marks on its path.

    Attributes
    ----------
    of_row : Each row's group.
    leaves : Each group's leaf.
    marks : For the attributes on which some row is marked, each group's mark.
    """

    of_row: Array
    leaves: Array
    marks: dict[int, list[int]]

    def mark(self, group: int, attribute: int) -> int:
        """A group's mark on any attribute."""
        return self.marks[attribute][group] if attribute in self.marks else USUAL


def grouped(tree: Tree, columns: Sequence[Column], X: Array, leaves: Array, plain: bool) -> Groups:
    """Group encoded rows that reach these leaves."""
    marks = _marks(tree, columns, X, plain)
    key = leaves.copy()  # equal for the rows of a group
    n_keys = tree.n_nodes
    for attribute, mark in marks.items():
        rows = np.flatnonzero(mark)
        rows = rows[is_below_split(tree, attribute).take(leaves[rows])]
        new, distinct = pd.factorize(2 * key[rows] + (mark[rows] == MISSING))
        key[rows] = n_keys + new
        n_keys += len(distinct)
    example = np.full(n_keys, -1)  # a row with each key
    example[key] = np.arange(len(key))
    number = np.cumsum(example >= 0) - 1
    example = example[example >= 0]
    return Groups(
        number.take(key), leaves[example], {a: mark[example].tolist() for a, mark in marks.items()}
    )


def _marks(tree: Tree, columns: Sequence[Column], X: Array, plain: bool) -> dict[int, Array]:
    """Each row's mark, on the attributes where some rows need other words than their leaf's."""
    if not plain and not np.isnan(X.min(initial=0)):
        return {}
    marks = {}
    for a in tree.used_attributes:
        column = columns[a]
        if column.has_gaps:  # the rule says already where a missing value goes
            continue
        x = X[:, a]
        mark = np.int8(MISSING) * np.isnan(x)
        if plain and (column.kind == "category" or column.dummy):
            mark[x < 0] = UNUSUAL
        if plain and column.dummy:
            mark[x > 1] = UNUSUAL
        if plain and column.whole:
            mark[np.floor(x) < x] = UNUSUAL
        if mark.any():
            marks[a] = mark
    return marks


def explanations(
    tree: Tree,
    columns: Sequence[Column],
    X: Array,
    leaves: Array,
    *,
    minimal: bool,
    plain: bool,
    conditions: bool,
) -> pd.DataFrame:
    """The explanation of each encoded row of ``X``, given the leaves that they reach."""
    spoken = words.spoken(columns, plain)
    groups = grouped(tree, spoken, X, leaves, plain)
    word = partial(words.worded, spoken, plain)
    condition = cache(word)
    clause = lru_cache(_CLAUSES_KEPT)(lambda *part: words.clause_text(word(*part)))

    texts = [""] * len(groups.leaves)
    sizes = np.zeros(len(texts), dtype=np.intp)
    found = np.empty(len(texts), dtype=object)
    for group, parts in _parts(tree, columns, groups, minimal):
        sizes[group] = len(parts)
        if conditions or len(parts) < 2:
            found[group] = tuple(starmap(condition, parts))
        if len(parts) < 2:
            texts[group] = rule_text(found[group])
        else:
            texts[group] = " and ".join(starmap(clause, parts))

    table = _predictions(tree, leaves, None)
    table["rule"] = pd.Categorical(texts).take(groups.of_row)
    table["size"] = sizes.take(groups.of_row)
    table["leaf"] = leaves
    if conditions:
        table["conditions"] = found.take(groups.of_row)
    return WideFrame(table, copy=False)


def _parts(
    tree: Tree, columns: Sequence[Column], groups: Groups, minimal: bool
) -> Iterator[tuple[int, list[tuple[int, Region, int]]]]:
    """Each group's number, and the attribute, region and mark of each of its conditions."""
    shorten = minimiser(tree) if minimal else None
    order = np.argsort(groups.leaves).tolist()
    start = np.searchsorted(groups.leaves[order], np.arange(tree.n_nodes + 1)).tolist()
    for leaf, box in leaf_regions(tree, np.diff(start) > 0):
        for group in order[start[leaf] : start[leaf + 1]]:
            parts = [(a, region, groups.mark(group, a)) for a, region in box.items()]
            if shorten:
                said = {a: stated(region, columns[a], mark == MISSING) for a, region, mark in parts}
                kept = shorten(leaf, said)
                parts = [part for part in parts if part[0] in kept]
            yield group, parts
