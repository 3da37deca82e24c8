"""Names, values and conditions in one dialect.

A comparison with NULL is never true, so a condition that admits a missing value must say so.
"""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from dtexplain.arguments import one_of
from dtexplain.columns import Column
from dtexplain.columns.encoding import EXACT_BELOW
from dtexplain.explain.conditions import Condition
from dtexplain.explain.sql.dialects import BIGQUERY, DIALECTS, POSTGRESQL, SPARK, SQLITE, Form
from dtexplain.tree import Tree

_MOST_PIECES = 100  # in one concatenation, since SQLite counts each as a level of the expression
_POSTGRESQL_NAME_BYTES = 63  # it ignores the rest of a name


class Writer:
    """Writes the parts of one tree's SQL.

    Parameters
    ----------
    tree, columns : The tree, and the columns that it was fitted on.
    dialect : The name of the database.
    table : The table's name or alias, to put before each column's, or None.
    """

    def __init__(
        self, tree: Tree, columns: Sequence[Column], dialect: str | None, table: str | None
    ) -> None:
        one_of(*DIALECTS).check("dialect", dialect)
        self.tree = tree
        self.columns = columns
        self.database = str(dialect)
        self.dialect = DIALECTS[self.database]
        self.tested = tree.used_attributes
        if table is not None and not (isinstance(table, str) and all(table.split("."))):
            raise ValueError(f"table must be a name such as 't' or 'schema.t', not {table!r}.")
        path = table.split(".") if table else []
        if self.dialect is BIGQUERY:  # there a column cannot be qualified by its dataset
            path = path[-1:]
        # Rules call a frame's column 0 "x0", but pandas stores it as "0".
        self._column_names = [c.name[1:] if c.numbered else c.name for c in columns]
        self.names = {a: ".".join(map(self._quoted, [*path, self._stored(a)])) for a in self.tested}
        self.forms = {a: self._form(a) for a in self.tested}
        self.text = cache(self._text)

    def refusal(self, cause: str) -> ValueError:
        """The error for a model that this database cannot run."""
        return ValueError(f"This model cannot be written for {self.database}: {cause}")

    def _stored(self, a: int) -> str:
        """What the database calls a column, which must be a name that it can tell from the rest."""
        name = self._column_names[a]
        if len(name) > self.dialect.max_name:
            raise self.refusal(f"{name!r} has over {self.dialect.max_name} characters. Rename it.")
        for other in self._column_names:
            if other != name and self._as_read(other) == self._as_read(name):
                raise self.refusal(f"it takes {name!r} and {other!r} for one name. Rename one.")
        return name

    def _as_read(self, name: str) -> bytes:
        if self.dialect is POSTGRESQL:
            return name.encode()[:_POSTGRESQL_NAME_BYTES]
        return name.encode().lower()

    def _quoted(self, name: str) -> str:
        from sqlglot import exp  # slow to import, so not before it is needed

        if not name or "\0" in name or (self.dialect is SPARK and "${" in name):
            raise self.refusal(f"it cannot read the name {name!r}. Rename the column or table.")
        # SQLite reads an unknown name in double quotes as text, and in backticks as an error.
        style = "mysql" if self.dialect is SQLITE else self.dialect.sqlglot
        return exp.to_identifier(name, quoted=True).sql(style)

    def _form(self, a: int) -> Form:
        """The form in which a column is compared."""
        column = self.columns[a]
        dialect = self.dialect
        if column.kind in ("date", "datetime", "period"):
            has_zone = any(getattr(value, "tz", None) for value in column.values)
            return dialect.instant if has_zone else dialect.moment
        if column.kind == "time":
            return dialect.time
        if column.kind == "duration":
            if dialect.duration is None:
                cure = f"Fit on X[{column.name!r}].dt.total_seconds()."
                raise self.refusal(f"it has no type for durations. {cure}")
            return dialect.duration
        known = column.known
        if column.kind in ("category", "ordered") and all(isinstance(v, str) for v in known):
            trimmed = dialect.trimmed.replace("{text}", dialect.text)
            return Form(trimmed if column.surveyed else dialect.text)
        if column.kind == "integer" or any(abs(value) >= EXACT_BELOW for value in known):
            return dialect.integer
        # An imported tree does not know its dummies, but it parts them at about a half.
        thresholds = self.tree.threshold[self.tree.attribute == a]
        is_dummy = column.kind == "number" and np.allclose(thresholds[np.isfinite(thresholds)], 0.5)
        has_booleans = column.kind == "boolean" or bool in map(type, known)
        return dialect.flag if is_dummy or has_booleans else dialect.number

    def column(self, a: int) -> str:
        """A column, as it is compared. It is NULL where the value is missing."""
        return self.forms[a].column.format(x=self.names[a])

    def literal(self, value: Any) -> str:
        """A label, a number or a sentence, as a value of the whole expression."""
        if isinstance(value, float):
            return self._number(value, self.dialect.number)
        if isinstance(value, bool) and self.dialect.has_booleans:
            return str(value).upper()
        return f"{value:d}" if isinstance(value, int) else self.text(str(value))

    def _number(self, value: float, form: Form) -> str:
        if isinstance(value, int):
            return f"{value:d}"
        text = repr(float(value))
        # SQLite rounds twice, so it can miss the last bit of a long decimal without spare digits.
        if self.dialect is SQLITE and ("e" in text or round(value, 4) != value):
            return f"{value:#.18g}"
        return text if "e" in text else form.value.format(x=text)

    def _text(self, text: str) -> str:
        from sqlglot import exp

        if "\0" in text:
            raise self.refusal(f"SQL cannot hold the NUL character in {text!r}. Remove it.")
        dialect = self.dialect
        pieces = []
        for is_special, run in groupby(text, dialect.special.__contains__):
            if is_special:
                pieces += [dialect.character.format(x=ord(letter)) for letter in run]
            else:
                pieces.append(dialect.prefix + exp.convert("".join(run)).sql(dialect.sqlglot))
        return self.joined(pieces or ["''"])

    def joined(self, pieces: list[str]) -> str:
        """Pieces of text, one after another."""
        before, between, after = self.dialect.concatenation
        while len(pieces) > 1:
            starts = range(0, len(pieces), _MOST_PIECES)
            pieces = [before + between.join(pieces[i : i + _MOST_PIECES]) + after for i in starts]
        return pieces[0]

    def _value(self, a: int, value: Any) -> str:
        """A threshold, or a category that is not text."""
        form = self.forms[a]
        if isinstance(value, int | float):
            return self._number(value, form)
        if isinstance(value, pd.Period):  # so that any moment of a period can stand for it
            value = value.asfreq(value.freq.base, "start").end_time.floor("us")
        if not isinstance(value, pd.Timestamp | pd.Timedelta):
            return form.value.format(x=value.isoformat("microseconds"))
        if value != value.as_unit("us"):
            name = self.columns[a].name
            cure = f"Fit on X[{name!r}].dt.floor('us')."
            raise self.refusal(f"a split parts times within one microsecond. {cure}")
        return form.value.format(column=self.names[a], **_time_fields(value))

    def is_among(self, a: int, values: Sequence[Any]) -> str:
        """A test of whether a column holds one of some categories, in any of their spellings."""
        x = self.column(a)
        if not isinstance(values[0], str):
            return f"{x} IN ({', '.join(self._value(a, value) for value in values)})"
        column = self.columns[a]
        exact = [value for value in values if value in column.twins or not column.surveyed]
        loose = [value for value in values if value not in column.twins and column.surveyed]
        tests = []
        if exact:
            unpadded = self.dialect.unpadded
            listed = ", ".join(unpadded.format(x=self.text(value)) for value in exact)
            tests.append(f"{unpadded.format(x=x)} IN ({listed})")
        if loose:
            tests.append(self._is_among_in_any_case(x, loose))
        return tests[0] if len(tests) == 1 else f"({' OR '.join(tests)})"

    def _is_among_in_any_case(self, x: str, values: list[str]) -> str:
        is_ascii = all(map(str.isascii, values))
        if self.dialect is SQLITE and not is_ascii:  # only its patterns know other alphabets
            return f"1 IN ({', '.join(f'{x} GLOB {self.text(_pattern(v))}' for v in values)})"
        # The database lowers both sides, so the spelling of training matches in any language.
        lower = "LOWER({x})" if is_ascii else self.dialect.unicode_lower
        listed = ", ".join(lower.format(x=self.text(value)) for value in values)
        return f"{lower.format(x=x)} IN ({listed})"

    def test(self, a: int, condition: Condition) -> str:
        """What one side of a split asks of a column."""
        x = self.column(a)
        is_left = condition.at_most is not None
        threshold = condition.at_most if is_left else condition.above
        if condition.among == ():
            return f"{x} IS NULL" if condition.missing else "1 = 0"
        if condition.among:
            test = self.is_among(a, condition.among)
        elif condition.not_among:
            test = f"NOT ({self.is_among(a, condition.not_among)})"
        elif threshold is None:
            test = f"{x} IS NOT NULL"
        elif self.columns[a].kind == "ordered":  # the database does not know the order
            levels = self.columns[a].values
            cut = levels.index(threshold) + 1
            test = self.is_among(a, levels[:cut] if is_left else levels[cut:])
        else:
            test = f"{x} {'<=' if is_left else '>'} {self._value(a, threshold)}"
        return f"{test} OR {x} IS NULL" if condition.missing else test


def _time_fields(value: pd.Timestamp | pd.Timedelta) -> dict[str, str]:
    """A moment or a duration, in each of the ways that a :class:`Form` may ask for."""
    microseconds = int(value.as_unit("us").asm8.view(np.int64))
    fields = {"seconds": f"{Decimal(microseconds).scaleb(-6):f}"}
    if isinstance(value, pd.Timedelta):
        minutes, rest = divmod(abs(microseconds), 60 * 10**6)
        sign = "-" if microseconds < 0 else ""
        fields["clock"] = f"{sign}{minutes // 60}:{minutes % 60}:{rest / 10**6:f}"
    else:
        fields["local"] = value.tz_localize(None).isoformat(timespec="microseconds")
        fields["utc"] = str(np.datetime64(microseconds, "us"))
    return fields


def _pattern(text: str) -> str:
    """A GLOB pattern that matches a text in any case.

    >>> _pattern("Öl 5*")
    '[Öö][Ll] 5[*]'
    """
    parts = []
    for letter in text:
        cases = sorted(
            {case for case in (letter, letter.lower(), letter.upper()) if len(case) == 1}
        )
        needs_brackets = len(cases) > 1 or letter in "*?["
        parts.append(f"[{''.join(cases)}]" if needs_brackets else letter)
    return "".join(parts)
