"""A model's columns as the fields of a database: their names, and the tests on them.

A comparison with NULL is never true, so a test that admits a missing value must say so.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from dtexplain.columns import Column
from dtexplain.columns.encoding import EXACT_BELOW
from dtexplain.explain.conditions import decode
from dtexplain.explain.regions import Region
from dtexplain.explain.sql.dialects import BIGQUERY, POSTGRESQL, SQLITE
from dtexplain.explain.sql.syntax import Dialect, Form
from dtexplain.tree import Array, Tree

_POSTGRESQL_NAME_BYTES = 63  # it ignores the rest of a name


def tested_fields(
    tree: Tree, columns: Sequence[Column], dialect: Dialect, table: str | None
) -> dict[int, Field]:
    """A field for each attribute that the tree splits on, in the ``table`` if that is named."""
    if table is not None and not (isinstance(table, str) and all(table.split("."))):
        raise ValueError(f"table must be a name such as 't' or 'schema.t', not {table!r}.")
    path = table.split(".") if table else []
    if dialect is BIGQUERY:  # there a column cannot be qualified by its dataset
        path = path[-1:]
    # Rules call a frame's column 0 "x0", but pandas stores it as "0".
    names = [column.name[1:] if column.numbered else column.name for column in columns]
    as_read = [
        name[:_POSTGRESQL_NAME_BYTES] if dialect is POSTGRESQL else name.lower()
        for name in map(str.encode, names)
    ]
    fields = {}
    for a in tree.used_attributes:
        name = names[a]
        if len(name) > dialect.max_name:
            raise dialect.refusal(f"{name!r} has over {dialect.max_name} characters. Rename it.")
        for other, read in zip(names, as_read):
            if other != name and read == as_read[a]:
                raise dialect.refusal(f"it takes {name!r} and {other!r} for one name. Rename one.")
        quoted = ".".join(map(dialect.identifier, [*path, name]))
        fields[a] = Field(dialect, quoted, columns[a], tree.threshold[tree.attribute == a])
    return fields


def _form(dialect: Dialect, column: Column, thresholds: Array) -> Form:
    """The form in which a column is compared with its thresholds."""
    kind = column.kind
    known = column.known
    if kind in ("date", "datetime", "period"):
        has_zone = any(getattr(value, "tz", None) for value in known)
        return dialect.instant if has_zone else dialect.moment
    if kind == "time":
        return dialect.time
    if kind == "duration":
        if dialect.duration is None:
            raise dialect.refusal(
                f"it has no type for durations. Fit on X[{column.name!r}].dt.total_seconds()."
            )
        return dialect.duration
    if kind in ("category", "ordered") and all(isinstance(value, str) for value in known):
        trimmed = dialect.trimmed.replace("{text}", dialect.as_text)
        return Form(trimmed if column.surveyed else dialect.as_text)
    if kind == "integer" or any(abs(value) >= EXACT_BELOW for value in known):
        return dialect.integer
    # An imported tree does not know its dummies, but it parts them at about a half.
    is_dummy = kind == "number" and np.allclose(thresholds[np.isfinite(thresholds)], 0.5)
    has_booleans = kind == "boolean" or bool in map(type, known)
    return dialect.flag if is_dummy or has_booleans else dialect.number


class Field:
    """Writes the tests on one column.

    Attributes
    ----------
    dialect, name : The database, and the column's name there, in quotes.
    column : What the model knows of it.
    form : How it is compared with its thresholds.
    x : Its side of a comparison, which is NULL where the value is missing.
    """

    def __init__(self, dialect: Dialect, name: str, column: Column, thresholds: Array) -> None:
        self.dialect = dialect
        self.name = name
        self.column = column
        self.form = _form(dialect, column, thresholds)
        self.x = self.form.column.format(x=name)

    def is_in(self, region: Region) -> str:
        """A test for one side of a split."""
        x = self.x
        condition = decode(region, self.column)
        is_left = condition.at_most is not None
        threshold = condition.at_most if is_left else condition.above
        if not region.has_values:
            return f"{x} IS NULL" if region.missing else "1 = 0"
        if condition.among:
            test = self._is_among(condition.among)
        elif condition.not_among:
            test = f"NOT ({self._is_among(condition.not_among)})"
        elif threshold is None:
            test = f"{x} IS NOT NULL"
        elif self.column.kind == "ordered":  # the database does not know the order
            levels = self.column.values
            cut = levels.index(threshold) + 1
            test = self._is_among(levels[:cut] if is_left else levels[cut:])
        else:
            test = f"{x} {'<=' if is_left else '>'} {self._value(threshold)}"
        return f"{test} OR {x} IS NULL" if region.missing else test

    def is_unusual(self) -> str:
        """A test for a value unlike those in training, which plain words would misdescribe."""
        x = self.x
        if self.column.kind == "category":
            return f"NOT ({self._is_among(self.column.known)})"
        return (
            f"{x} NOT IN (0, 1)"
            if self.column.dummy
            else f"{x} <> {self.dialect.floor.format(x=x)}"
        )

    def refused(self) -> Iterator[str]:
        """Tests for the cells that ``predict`` would refuse, which must not get an answer here."""
        levels = self.column.values  # there are none if the tree asks only about gaps
        if self.column.kind == "ordered" and levels:
            yield f"NOT ({self._is_among(levels)})"
        if self.form.unreadable:
            yield self.form.unreadable.format(x=self.name)

    def _is_among(self, values: Sequence[Any]) -> str:
        """A test for some categories, in any of their spellings."""
        if not isinstance(values[0], str):
            return self._is_listed(values, "{x}")
        column = self.column
        exact = [value for value in values if value in column.twins or not column.surveyed]
        loose = [value for value in values if value not in column.twins and column.surveyed]
        tests = [self._is_listed(exact, self.dialect.unpadded)] if exact else []
        if loose:
            tests.append(self._is_listed_in_any_case(loose))
        return tests[0] if len(tests) == 1 else f"({' OR '.join(tests)})"

    def _is_listed_in_any_case(self, values: list[str]) -> str:
        # The database lowers both sides, so the spelling of training matches in any language.
        if all(map(str.isascii, values)):
            return self._is_listed(values, "LOWER({x})")
        if self.dialect is not SQLITE:
            return self._is_listed(values, self.dialect.unicode_lower)
        # Only SQLite's patterns know other alphabets.
        matches = [f"{self.x} GLOB {self._value(_pattern(value))}" for value in values]
        return f"1 IN ({', '.join(matches)})"

    def _is_listed(self, values: Sequence[Any], template: str) -> str:
        """A test for some values, with the column and each of them put through one template."""
        x, *listed = (template.format(x=each) for each in (self.x, *map(self._value, values)))
        return f"{x} IN ({', '.join(listed)})"

    def _value(self, value: Any) -> str:
        """A threshold or a category."""
        template = self.form.value
        if isinstance(value, str | int | float):
            return self.dialect.literal(value, template)
        if isinstance(value, pd.Period):  # so that any moment of a period can stand for it
            value = value.asfreq(value.freq.base, "start").end_time.floor("us")
        if not isinstance(value, pd.Timestamp | pd.Timedelta):
            return template.format(x=value.isoformat("microseconds"))
        if value != value.as_unit("us"):
            raise self.dialect.refusal(
                "a split parts times within one microsecond. "
                f"Fit on X[{self.column.name!r}].dt.floor('us')."
            )
        return template.format(column=self.name, **_times(value))


def _times(value: pd.Timestamp | pd.Timedelta) -> dict[str, Any]:
    """A moment or a duration, in each of the ways that a :class:`Form` may ask for."""
    ticks = value.as_unit("us").asm8  # since 1970 in UTC, or since the start of the duration
    microseconds = int(ticks.view(np.int64))
    seconds = Decimal(microseconds).scaleb(-6)
    if isinstance(value, pd.Timestamp):
        local = value.tz_localize(None).isoformat(timespec="microseconds")
        return {"seconds": seconds, "local": local, "utc": ticks}
    minutes, rest = divmod(abs(seconds), 60)
    sign = "-" if seconds < 0 else ""
    return {"seconds": seconds, "clock": f"{sign}{minutes // 60}:{minutes % 60}:{rest}"}


def _pattern(text: str) -> str:
    """A GLOB pattern that matches a text in any case.

    >>> _pattern("Öl 5*")
    '[Öö][Ll] 5[*]'
    """
    pattern = ""
    for letter in text:
        cases = {case for case in (letter, letter.lower(), letter.upper()) if len(case) == 1}
        needs_brackets = len(cases) > 1 or letter in "*?["
        pattern += f"[{''.join(sorted(cases))}]" if needs_brackets else letter
    return pattern
