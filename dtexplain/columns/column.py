"""What a model remembers about one column of its table."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

# These are read by rank, since a float cannot always hold their values exactly.
RANKED = ("integer", "date", "datetime", "duration", "time", "period")
KINDS = ("number", "boolean", "category", "ordered", *RANKED, "ignored")

# A category that fewer training rows had may be one person's name, so a model forgets it.
LEAST_ROWS = 10

# A value is quoted if a list would hide where it ends, or a sentence would take it for grammar.
_UNCLEAR_IN_A_LIST = re.compile(r'^$|^[\s"]|\s$|[,{}]')
_GRAMMAR = re.compile(r"\b(and|n?or|not|neither|missing|n?one of|at least|at most|to)\b", re.I)


@dataclass(frozen=True)
class Column:
    """A column's name, and the meaning of the floats that stand for its values.

    Attributes
    ----------
    name : What rules call the column.
    kind : A ``"number"`` is itself, and a ``"boolean"`` is 0 or 1. A ``"category"`` is its place
        in :attr:`known`, or -1 if it is not there. An ``"ordered"`` category, an ``"integer"``
        beyond 2**53, a ``"date"``, ``"datetime"``, ``"duration"``, ``"time"`` or ``"period"`` is
        the number of ``values`` below it, so that the threshold ``i`` means ``x <= values[i]``. An
        ``"ignored"`` column is never tested.
    values : The categories or thresholds in the tree, or the levels of an ordered category.
    has_gaps : Whether a training row lacked a value here.
    numbered : Whether a frame called it by a number, such as 0 for ``x0``.
    monotonic : 1 if the model's value may only rise with this column, -1 if only fall, or else 0.
    spread : Its standard deviation in training, to two digits. Times are measured in days.
    whole, dummy : Whether it held only whole numbers, and whether only 0 and 1.
    categories : The categories that at least ten training rows had.
    rare : How many other categories there were.
    twins : The names that training also held in another case, so that their case matters.
    one_hot : Whether it seems to be one of several dummies that were made from one column.
    surveyed : Whether ``fit`` recorded its spellings and blanks. An imported tree, or a model from
        before version 0.3.0, matches text exactly and accepts any blank, as its original did.

    Those from ``spread`` to ``one_hot`` are kept only for a column that the tree splits on.
    """

    name: str
    kind: str = "number"
    values: Any = ()
    has_gaps: bool = False
    numbered: bool = False
    monotonic: int = 0
    spread: float | None = None
    whole: bool = False
    dummy: bool = False
    categories: tuple[Any, ...] | None = None
    rare: int = 0
    twins: tuple[str, ...] = ()
    one_hot: bool = False
    surveyed: bool = False

    @property
    def known(self) -> tuple[Any, ...]:
        """Every category whose name is kept: those in ``values``, and then the others."""
        return tuple(dict.fromkeys([*self.values, *(self.categories or ())]))

    @property
    def forgotten(self) -> int:
        """How many of the training set's categories have no name in :attr:`known`."""
        return len(self.categories or ()) + self.rare - len(self.known)

    def value(self, code: float) -> Any:
        """A threshold or a listed category's code, in the column's own terms."""
        if self.kind == "number":
            return float(code)
        if self.kind == "boolean":
            return code >= 1
        return self.values[int(code)]

    def text(self, value: Any, among_words: bool = False) -> str:
        """A value written in full, and quoted if it could be misread.

        Parameters
        ----------
        value : A threshold or a category.
        among_words : Whether it stands in a sentence, and not between braces.

        Examples
        --------
        >>> Column("income").text(30500.0), Column("town", "category").text("Ayr, Scotland")
        ('30500', '"Ayr, Scotland"')
        >>> Column("job", "category").text("not employed", among_words=True)
        '"not employed"'
        """
        if self.kind == "date":
            return str(value.date())
        if self.kind == "duration":
            return _duration_text(value)
        if isinstance(value, float):
            return repr(value).removesuffix(".0")
        text = str(value)
        if _UNCLEAR_IN_A_LIST.search(text) or (among_words and _GRAMMAR.search(text)):
            return '"{}"'.format(text.replace('"', '""'))
        return text


def _duration_text(duration: Any) -> str:
    """A duration without its days or its clock time, where those are zero."""
    if duration.days < 0:  # pandas would write "-1 days +23:00:00"
        return f"-{_duration_text(-duration)}"
    return str(duration).removeprefix("0 days ").removesuffix(" 00:00:00")


def plain_columns(count: int) -> list[Column]:
    """So many numeric columns, called x0, x1, and so on."""
    return [Column(f"x{position}") for position in range(count)]
