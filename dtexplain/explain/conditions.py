"""What a rule asks of one column, as data and in words."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import floor, inf
from typing import Any

from dtexplain.columns import Column, plain_columns
from dtexplain.columns.column import RANKED
from dtexplain.columns.encoding import EXACT_BELOW
from dtexplain.explain.regions import Region, branch_region
from dtexplain.tree import Tree

# A row's *mark* on a column says whether its value there is like those in training.
USUAL = 0
MISSING = 1
UNUSUAL = 2  # a fraction among whole numbers, or a category that the model has no name for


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
        if not self.plain or self.among == ():
            return _in_symbols(self, f"{self.column.name} ")
        words = _plain_list(self) if self.among or self.not_among else _plain_bounds(self)
        if self.missing:  # without the comma, "not a or missing" might exclude both
            words += ", or missing" if self.not_among else " or missing"
        return f"{self.column.name} is {words}"


def stated(region: Region, column: Column, with_missing: bool) -> Region:
    """A region as a rule states it: silent on missing values that training lacked, unless asked."""
    if with_missing or column.has_gaps or not (region.missing and region.has_values):
        return region
    return Region(region.low, region.high, region.only, region.never, missing=False)


def decode(region: Region, column: Column) -> Condition:
    """A region of encoded values, as a condition on the column's own."""
    if not region.has_values:
        return Condition(column, among=(), missing=region.missing)
    above = None if region.low == -inf else column.value(region.low)
    at_most = None if region.high == inf else column.value(region.high)
    if column.kind == "boolean" and (above, at_most) != (None, None):
        return Condition(column, among=(at_most is None,), missing=region.missing)
    among = None if region.only is None else tuple(map(column.value, sorted(region.only)))
    not_among = tuple(map(column.value, sorted(region.never))) if region.never else ()
    return Condition(column, above, at_most, among, not_among, region.missing)


def _in_symbols(condition: Condition, subject: str) -> str:
    column = condition.column
    among = condition.among
    if among == ():
        return subject + ("is missing" if condition.missing else "in {}")
    if among and column.kind == "boolean":
        words = f"{subject}is {str(among[0]).lower()}"
    elif among and column.kind == "number":  # from a multiway split
        words = f"{subject}= {column.text(among[0])}"
    elif among or condition.not_among:
        words = f"{subject}{'in' if among else 'not in'} {_in_braces(condition)}"
    elif condition.at_most is not None:
        words = f"{subject}≤ {column.text(condition.at_most, among_words=True)}"
        if condition.above is not None:
            words = f"{column.text(condition.above, among_words=True)} < {words}"
    elif condition.above is not None:
        words = f"{subject}> {column.text(condition.above, among_words=True)}"
    else:
        words = f"{subject}is not missing"
    return f"{words} or missing" if condition.missing else words


def _in_braces(condition: Condition) -> str:
    texts = map(condition.column.text, condition.among or condition.not_among)
    return f"{{{', '.join(texts)}}}"


def in_plain_words(condition: Condition, is_usual: bool) -> Condition:
    """The condition in plain words, such as "Seniority is at most 2" for "Seniority ≤ 2.5".

    Only for a value like those in training do they speak of whole numbers, or turn a set round.
    """
    column = condition.column
    if not is_usual:
        return replace(condition, column=replace(column, whole=False, dummy=False), plain=True)
    listed = set(condition.among or condition.not_among)
    # To turn a set round, the model must know the name of every category outside it.
    if listed and column.categories is not None and not column.forgotten:
        rest = tuple(sorted(set(column.known) - listed))
        if condition.among and 0 < len(rest) < len(listed):
            return replace(condition, among=None, not_among=rest, plain=True)
        if condition.not_among and 0 < len(rest) <= len(listed):  # a tie goes to "is"
            return replace(condition, among=rest, not_among=(), plain=True)
    return replace(condition, plain=True)


def _plain_list(condition: Condition) -> str:
    listed = condition.among or condition.not_among
    if condition.column.kind == "boolean":
        return "yes" if listed[0] else "no"
    if len(listed) > 2:
        return f"{'one' if condition.among else 'none'} of {_in_braces(condition)}"
    texts = [condition.column.text(value, among_words=True) for value in listed]
    if condition.among:
        return " or ".join(texts)
    return f"not {texts[0]}" if len(texts) == 1 else f"neither {texts[0]} nor {texts[1]}"


def _plain_bounds(condition: Condition) -> str:
    column = condition.column
    low = condition.above
    high = condition.at_most
    if low is None and high is None:
        return "not missing"
    if column.dummy and column.kind == "number":
        return "no" if low is None else "yes"
    is_time = column.kind in ("date", "datetime", "time", "period")
    more = "after" if is_time else "more than"
    most = "no later than" if is_time else "at most"

    # Where values come in steps, the lower bound becomes the first value that meets it.
    if column.kind == "ordered" and low is not None:
        more = "at least"
        low = column.values[column.values.index(low) + 1]
    elif column.kind == "number" and column.whole and abs(high or low or 0) < EXACT_BELOW:
        more = "at least"
        low = None if low is None else floor(low) + 1
        high = None if high is None else floor(high)

    if low is None:
        return f"{most} {column.text(high, among_words=True)}"
    first = column.text(low, among_words=True)
    if high is None:
        return f"{more} {first}"
    last = column.text(high, among_words=True)
    if more != "at least":
        return f"{more} {first} but {most} {last}"
    return first if first == last else f"from {first} to {last}"


def rule_text(conditions: Sequence[Condition]) -> str:
    """Conditions joined by "and". A rule with none reads "always"."""
    if len(conditions) < 2:
        return str(conditions[0]) if conditions else "always"
    return " and ".join(map(clause_text, conditions))


def clause_text(condition: Condition) -> str:
    """A condition as it stands among others: in brackets, if it says "or"."""
    says_or_missing = condition.missing and condition.among != ()
    says_a_or_b = condition.plain and len(condition.among or ()) == 2
    return f"({condition})" if says_or_missing or says_a_or_b else str(condition)


def worded(columns: Sequence[Column], plain: bool, a: int, region: Region, mark: int) -> Condition:
    """The condition for attribute ``a``'s region, as it is put to a row with this mark there."""
    exact = decode(stated(region, columns[a], mark == MISSING), columns[a])
    return in_plain_words(exact, mark != UNUSUAL) if plain else exact


def spoken(columns: Sequence[Column], plain: bool = True) -> Sequence[Column]:
    """The columns for words put to one row. Plain words say "or missing" only to a row that is."""
    return [replace(column, has_gaps=False) for column in columns] if plain else columns


def can_be_plain(tree: Tree, columns: Sequence[Column]) -> bool:
    """Whether the model knows its columns well enough for plain words. Imported trees do not."""
    tested = [columns[a] for a in tree.used_attributes]
    has_facts = any(column.surveyed or column.spread or column.categories for column in tested)
    return has_facts or all(column.kind in RANKED for column in tested)


def branch_text(tree: Tree, child: int, columns: Sequence[Column]) -> str:
    """The label of the edge into ``child``, such as "≤ 30500" or "in {east, north} or missing"."""
    attribute = tree.attribute[tree.parent[child]]
    return _in_symbols(worded(columns, False, attribute, branch_region(tree, child), USUAL), "")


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
