"""From a box to a rule, in symbols or in plain words.

Rows that reach the same leaf share its rule, so the words are written once per leaf. The only
rows that need more are *marked*: they lack a value where the rule is silent on that, or they have
one that plain words would misdescribe.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache

import numpy as np
import pandas as pd

from dtexplain.columns import Column
from dtexplain.columns.column import RANKED
from dtexplain.columns.new_rows import is_below_split
from dtexplain.explain.conditions import Condition, decode, turned_round
from dtexplain.explain.regions import Box, Leaves, Region
from dtexplain.tree import Array, Tree

# A row has a mark on each column where its value is unlike those in training.
MISSING = "missing"
UNUSUAL = "unusual"  # a fraction among whole numbers, or a category that the model has no name for
Marks = dict[int, str]  # by attribute
Groups = dict[int, dict[int, Marks]]  # for each leaf, the marks of each group of rows in it

# Neighbouring leaves share clauses. To keep every one would slow the garbage collector.
_CLAUSES_KEPT = 256


class Wording:
    """How a tree's boxes are put into words.

    Attributes
    ----------
    tree : The tree.
    columns : Its columns, under the names that rules call them.
    plain : Whether to say "Seniority is at most 2" for "Seniority ≤ 2.5", and "or missing" only to
        a row that is.
    condition : The condition for an attribute's region, as it is put to a row with a mark there.
    """

    def __init__(self, tree: Tree, columns: Sequence[Column], plain: bool = False) -> None:
        self.tree = tree
        self.columns = columns
        self.plain = plain
        self.condition = cache(self._condition)
        self._clause = lru_cache(_CLAUSES_KEPT)(self._bracketed)

    def _condition(self, a: int, region: Region, mark: str | None) -> Condition:
        column = self.columns[a]
        says_missing = mark == MISSING or (column.has_gaps and not self.plain)
        condition = decode(region, column, says_missing)
        if not self.plain:
            return condition
        # Only to a value like those in training may we speak of whole numbers or turn a list round.
        if mark == UNUSUAL:
            return replace(condition, column=replace(column, whole=False, dummy=False), plain=True)
        return replace(turned_round(condition), plain=True)

    def _bracketed(self, a: int, region: Region, mark: str | None) -> str:
        """A condition as it stands among others: in brackets, if it says "or"."""
        condition = self._condition(a, region, mark)
        says_or_missing = condition.missing and condition.among != ()
        says_a_or_b = self.plain and len(condition.among or ()) == 2
        return f"({condition})" if says_or_missing or says_a_or_b else str(condition)

    def rule(self, box: Box, marks: Marks) -> tuple[Condition, ...]:
        """The conditions for a box, as they are put to a row with these marks."""
        return tuple(map(self.condition, box, box.values(), map(marks.get, box)))

    def clauses(self, box: Box, marks: Marks) -> list[str]:
        """The words for each of those conditions. A rule with none reads "always"."""
        if len(box) > 1:
            return list(map(self._clause, box, box.values(), map(marks.get, box)))
        return list(map(str, self.rule(box, marks))) or ["always"]

    def text(self, box: Box, marks: Marks) -> str:
        """The whole rule in words."""
        return " and ".join(self.clauses(box, marks))

    @cached_property
    def _finder(self) -> Leaves:
        return Leaves(self.tree)

    def minimal(self, leaf: int, box: Box, marks: Marks) -> Box:
        """The regions of a leaf's box that a minimal rule keeps, for a row with these marks."""
        gaps = {a for a in box if self.columns[a].has_gaps or marks.get(a) == MISSING}
        return {a: box[a] for a in self._finder.needed(leaf, box, gaps)}

    def grouped(self, X: Array, leaves: Array) -> tuple[Array, Groups]:
        """Group the encoded rows that get the same words: one leaf, and the same marks on its path.

        Returns
        -------
        The number of each row's group, and the groups that have rows.
        """
        # At first each node is a group. Rows with a mark then leave theirs for a new one.
        group = leaves.copy()
        leaf_of = list(range(self.tree.n_nodes))
        marks_of: list[Marks] = [{}] * len(leaf_of)
        for a, mark, is_marked in self._marks(X):
            if is_marked.any():
                is_marked &= is_below_split(self.tree, a)[leaves]
                new, old = pd.factorize(group[is_marked])
                group[is_marked] = len(leaf_of) + new
                leaf_of += [leaf_of[number] for number in old]
                marks_of += [marks_of[number] | {a: mark} for number in old]
        in_leaf: Groups = defaultdict(dict)
        for number in np.flatnonzero(np.bincount(group)).tolist():
            in_leaf[leaf_of[number]][number] = marks_of[number]
        return group, in_leaf

    def _marks(self, X: Array) -> Iterator[tuple[int, str, Array]]:
        """Each attribute and mark that would change the words, with a mask of the rows it fits."""
        has_blanks = np.isnan(X.min(initial=0))
        for a in self.tree.used_attributes:
            column = self.columns[a]
            x = X[:, a]
            if has_blanks and (self.plain or not column.has_gaps):
                yield a, MISSING, np.isnan(x)
            if self.plain and column.kind == "category":
                yield a, UNUSUAL, x < 0
            if self.plain and column.dummy:
                yield a, UNUSUAL, (x < 0) | (x > 1)
            if self.plain and column.whole:
                yield a, UNUSUAL, np.floor(x) < x


def can_be_plain(tree: Tree, columns: Sequence[Column]) -> bool:
    """Whether the model knows its columns well enough for plain words. Imported trees do not."""
    tested = [columns[a] for a in tree.used_attributes]
    has_facts = any(column.surveyed or column.spread or column.categories for column in tested)
    return has_facts or all(column.kind in RANKED for column in tested)
