"""Warnings about columns that are probably not what their owner meant. Nothing is guessed."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from dtexplain.messages import warn
from dtexplain.tree import Array

_ID_VALUES = 50  # an identifier has more values than this,
_ID_PROPORTION = 0.9  # and they are distinct in more than this proportion of its rows
_LONGEST_NUMBER = 64  # characters; a longer text is prose, on which the patterns would be slow
_RARE = 20  # a category is rare below this many rows, and this many such are too many
UNIFY = ".str.normalize('NFKC').str.strip().str.rstrip('.。').str.lower()"

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d{1,2}(st|nd|rd|th|\.)?"
_DATE = re.compile(
    rf"([a-z]+,? )?(\d{{1,4}}([-/.]) ?\d{{1,2}}\3 ?\d{{1,4}}|\d{{4}}-\d\d|\d{{4}}年.*"
    rf"|{_DAY}[- /]?{_MONTH}[- /,]*\d{{2,4}}|{_MONTH}[- ]({_DAY},? )?\d{{2,4}})([ t,]+\d\d?:.*)?",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"['(]?[-+−–]?[$€£¥]?\s?[-+−]?[.,]?\d[\d.,'’\s]*(e[-+]?\d+)?[%$€£¥)-]?", re.I)
_MISSING_MARKS = {"", "?", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "nan", "null", r"\n"}


class ColumnWarning(UserWarning):
    """A column was left out, or its values may not mean what they seem to."""


def warn_of(name: str, message: str) -> None:
    """Warn about the column with this name."""
    warn(f"Column {name!r} {message}", ColumnWarning)


def check_text(name: str, texts: Sequence[str], counts: Array) -> bool:
    """Warn about a column of text, and say whether to leave it out as an identifier.

    ``counts`` says how many rows have each of its distinct ``texts``.
    """
    problem = _doubt(texts, counts)
    n_rows = int(counts.sum())
    is_id = len(texts) > max(_ID_VALUES, _ID_PROPORTION * n_rows)
    if is_id:
        remedy = f"It {problem}" if problem else "Name it in categorical_features to keep it."
        warn_of(
            name,
            f"is left out: with {len(texts)} different texts in {n_rows} rows it looks like an "
            f"identifier. {remedy}",
        )
    elif problem:
        warn_of(
            name, f"{problem} To keep its values as categories, name it in categorical_features."
        )
    return is_id


def _doubt(texts: Sequence[str], counts: Array) -> str | None:
    """Why the texts may not be the categories that they seem, if there is a reason."""
    bare = [text.strip() for text in texts]
    is_value = np.array([text.casefold() not in _MISSING_MARKS for text in bare])
    for pattern, what, remedy in (
        (_DATE, "dates", "pd.to_datetime and the format that they are written in"),
        (_NUMBER, "numbers", "pd.to_numeric, or read_csv's decimal, thousands and na_values"),
    ):
        fits = np.array([len(t) < _LONGEST_NUMBER and bool(pattern.fullmatch(t)) for t in bare])
        # It is enough that most of the values fit, or the values of most rows.
        if 2 * fits.sum() > is_value.sum() or 2 * counts @ fits > counts @ is_value:
            stray = "" if fits.all() else f", beside {texts[int(fits.argmin())]!r}"
            return (
                f"is text that looks like {what}, such as {texts[int(fits.argmax())]!r}{stray}. "
                f"Convert it with {remedy}."
            )
    if twins := near_twins(texts):
        return f"holds {twins}. Unify them with {UNIFY}."
    if is_value.all():
        return None
    mark = texts[int(is_value.argmin())]
    return f"holds {mark!r}, which may mean missing. If so, give it to read_csv's na_values."


def gist(text: Any) -> str:
    """A text without its case, spaces, variant letters and final full stop."""
    return "".join(unicodedata.normalize("NFKC", str(text)).casefold().split()).rstrip(".。")


def near_twins(values: Sequence[str]) -> str | None:
    """Describe two of the values that are nearly the same, if there are any."""
    first: dict[str, str] = {}
    for value in values:
        if (twin := first.setdefault(gist(value), value)) != value:
            return (
                f"{twin!r} and {value!r}, which differ only in case, spaces or encoding, or by a "
                "full stop"
            )
    return None


def check_rare(name: str, counts: Array) -> None:
    """Warn if so many categories are rare that a split could learn them by heart."""
    rare = counts[counts < _RARE]
    if len(rare) > _RARE and 10 * rare.sum() > counts.sum():
        warn_of(
            name,
            f"has {len(rare)} categories with fewer than {_RARE} rows each. A split can sort those "
            f"by chance, and its rule may list hundreds. Set min_category_weight={_RARE}.",
        )


def check_header(names: Sequence[str], index: pd.Index) -> None:
    """Warn about names that show that a file's header or separator was misread."""
    if unnamed := [name for name in names if name.startswith("Unnamed: ")]:
        warn_of(
            unnamed[0],
            "had no name in its file. It may be a saved index, or a title may stand above the "
            "header: see read_csv's index_col and skiprows.",
        )
    elif len(names) == 1 and re.search(r"[;\t|]", names[0]):
        warn_of(names[0], "looks like several columns in one: see read_csv's sep.")
    elif len(names) == 1 and index.nlevels > 1 and not any(index.names):
        warn_of(
            names[0],
            "is the only one, and the rest of each row is in the index. A title may stand above "
            "the header: see read_csv's skiprows.",
        )
    elif padded := [name for name in names if name != name.strip()]:
        warn_of(padded[0], "has stray spaces in its name. Remove them with X.columns.str.strip().")
