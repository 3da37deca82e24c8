"""What a rule asks of one column, as data and in words."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import floor, inf
from typing import Any

from dtexplain.columns import Column, plain_columns
from dtexplain.columns.encoding import EXACT_BELOW
from dtexplain.explain.regions import Region, narrowed
from dtexplain.tree import Tree

# How to say a range that has only an upper end, only a lower end, or both. The name comes first.
_IN_SYMBOLS = ("{} ≤ {}", "{} > {}", "{1} < {0} ≤ {2}")
_OF_AMOUNTS = ("{} is at most {}", "{} is more than {}", "{} is more than {} but at most {}")
_OF_TIMES = ("{} is no later than {}", "{} is after {}", "{} is after {} but no later than {}")
_OF_STEPS = ("{} is at most {}", "{} is at least {}", "{} is from {} to {}")


@dataclass(frozen=True)
class Condition:
    """What a rule asks of one column, in that column's own terms. ``str`` gives it in words.

    Attributes
    ----------
    column : The column, with its ``name`` and ``kind``.
    above : The value must be greater than this, unless this is None.
    at_most : The value must be at most this, unless this is None.
    among : The value must be one of these, unless this is None. If empty, it must be missing.
    not_among : The value must be none of these.
    missing : Whether the rule says that a missing value meets the condition.
    plain : Whether ``str`` gives plain words and not symbols.
    """

    column: Column
    above: Any = None
    at_most: Any = None
    among: tuple[Any, ...] | None = None
    not_among: tuple[Any, ...] = ()
    missing: bool = False
    plain: bool = False

    def __str__(self) -> str:
        name = self.column.name
        if self.among == ():
            return f"{name} is missing" if self.missing else f"{name} in {{}}"
        if self.among or self.not_among:
            words = f"{name} {self._list_text()}"
        elif self.above is None and self.at_most is None:
            words = f"{name} is not missing"
        else:
            words = self._range_text()
        if not self.missing:
            return words
        # Without the comma, "not a or missing" might exclude both.
        return words + (", or missing" if self.plain and self.not_among else " or missing")

    @property
    def listed(self) -> tuple[Any, ...]:
        """The values that it lists, whether to ask for them or to rule them out."""
        return self.among or self.not_among

    def _list_text(self) -> str:
        column = self.column
        listed = self.listed
        if column.kind == "boolean":
            no, yes = ("no", "yes") if self.plain else ("false", "true")
            return f"is {yes if listed[0] else no}"
        in_braces = f"{{{', '.join(map(column.text, listed))}}}"
        if not self.plain and column.kind == "number":  # from a multiway split
            return f"= {column.text(listed[0])}"
        if not self.plain:
            return f"{'in' if self.among else 'not in'} {in_braces}"
        if len(listed) > 2:
            return f"is {'one' if self.among else 'none'} of {in_braces}"
        texts = [column.text(value, among_words=True) for value in listed]
        if self.among:
            return "is " + " or ".join(texts)
        return ("is not " if len(listed) == 1 else "is neither ") + " nor ".join(texts)

    def _range_text(self) -> str:
        column = self.column
        low = self.above
        high = self.at_most
        if not self.plain:
            phrases = _IN_SYMBOLS
        elif column.kind == "number" and column.dummy:
            return f"{column.name} is {'no' if low is None else 'yes'}"
        # Where values come in steps, the lower end becomes the first value that is inside.
        elif column.kind == "number" and column.whole and abs(high or low or 0) < EXACT_BELOW:
            phrases = _OF_STEPS
            low = None if low is None else floor(low) + 1
            high = None if high is None else floor(high)
        elif column.kind == "ordered" and low is not None:
            phrases = _OF_STEPS
            low = column.values[column.values.index(low) + 1]
        elif column.kind in ("date", "datetime", "time", "period"):
            phrases = _OF_TIMES
        else:
            phrases = _OF_AMOUNTS

        at_most, above, between = phrases
        if low is None:
            return at_most.format(column.name, column.text(high, among_words=True))
        first = column.text(low, among_words=True)
        if high is None:
            return above.format(column.name, first)
        if low == high:
            return f"{column.name} is {first}"
        return between.format(column.name, first, column.text(high, among_words=True))


def decode(region: Region, column: Column, says_missing: bool = True) -> Condition:
    """A region of encoded values, as a condition on the column's own.

    Unless it ``says_missing``, it is silent on a missing value, if the region holds anything else.
    """
    low, high, listed, is_among, missing = region
    if not region.has_values:
        return Condition(column, among=(), missing=missing)
    missing = missing and says_missing
    above = None if low == -inf else column.value(low)
    at_most = None if high == inf else column.value(high)
    if column.kind == "boolean" and (above, at_most) != (None, None):
        return Condition(column, among=(at_most is None,), missing=missing)
    values = tuple(map(column.value, sorted(listed))) if listed else ()
    if is_among:
        return Condition(column, above, at_most, values, (), missing)
    return Condition(column, above, at_most, None, values, missing)


def turned_round(condition: Condition) -> Condition:
    """The condition with the other categories of training as its list, if they are fewer."""
    column = condition.column
    listed = condition.listed
    # To turn a list round, the model must know the name of every category outside it.
    if listed and column.categories is not None and not column.forgotten:
        rest = tuple(sorted(set(column.known).difference(listed)))
        if condition.among and 0 < len(rest) < len(listed):
            return replace(condition, among=None, not_among=rest)
        if condition.not_among and 0 < len(rest) <= len(listed):  # a tie goes to "is"
            return replace(condition, among=rest, not_among=())
    return condition


def branch_condition(tree: Tree, child: int, columns: Sequence[Column]) -> Condition:
    """What the edge into ``child`` asks, in symbols."""
    a, region = narrowed({}, tree, child).popitem()
    return decode(region, columns[a], columns[a].has_gaps)


def branch_text(tree: Tree, child: int, columns: Sequence[Column]) -> str:
    """The label of the edge into ``child``, such as "≤ 30500" or "in {east, north} or missing"."""
    condition = branch_condition(tree, child, columns)
    return str(condition).removeprefix(f"{condition.column.name} ")


def columns_for(tree: Tree, names: Iterable[Any] | None, least: int = 0) -> Sequence[Column]:
    """At ``least`` so many columns for a bare tree, from names or columns; by default x0, x1, …"""
    needed = max(int(tree.attribute.max()) + 1, least)
    if names is None:
        return plain_columns(needed)
    listed = [names] if isinstance(names, str) else names
    columns = [name if isinstance(name, Column) else Column(str(name)) for name in listed]
    if len(columns) < needed:
        raise ValueError(f"names has {len(columns)} entries; this tree needs at least {needed}.")
    return columns
