"""Names and values in one dialect. In a template, ``{x}`` stands for a column or a value.

sqlglot quotes names and text. It does not promise that a translated expression has the same value
in every database, so whatever decides a row's branch is spelt out.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, groupby
from math import inf
from typing import Any

_MOST_PIECES = 100  # in one concatenation, since SQLite counts each as a level of the expression
_TEXTS_KEPT = 4096  # many leaves say the same words, and sqlglot is slow to quote them


@dataclass(frozen=True)
class Form:
    """How one kind of column is compared with a threshold.

    Attributes
    ----------
    column : The column's side of the comparison.
    value : The threshold's side. A time is given as ``{local}`` on its own clock, as ``{utc}``, and
        in ``{seconds}`` since 1970. A duration is given in ``{seconds}`` and as a ``{clock}``.
    unreadable : A test for a cell of another kind, if the database would not raise an error itself.
    """

    column: str = "{x}"
    value: str = "{x}"
    unreadable: str | None = None


@dataclass(frozen=True)
class Dialect:
    """One database's way of saying what a tree needs.

    Attributes
    ----------
    name, sqlglot : Our name for the dialect, and sqlglot's.
    number : A float, with NaN read as NULL. An exponent makes a literal a 64-bit float.
    flag : The same for a column of 0 and 1, which may be stored as booleans.
    integer : A whole number too large for a float.
    moment, instant : A date and time, without a time zone and with one.
    time, duration : A time of day and a length of time. The second is None if there is no type.
    as_text : A column as text that is compared character by character, whatever its collation.
    trimmed : That ``{text}`` without the spaces round it: those of ``columns.encoding.SPACES``.
    unpadded : Either side of a comparison of texts, so that a space at its end counts.
    unicode_lower : Text in lower case, if LOWER may know only the letters from A to Z.
    floats : A whole expression whose values are floats.
    floor : A whole number that equals a number only if that is whole.
    concatenation : What stands before, between and after pieces of text that are joined.
    has_booleans : Whether TRUE and FALSE are values.
    prefix : What stands before quoted text, so that it may hold any character.
    special : Characters that a setting or a client may read as commands, even inside quotes.
    character : One of those, by its code.
    max_name : The most characters in a column's name.
    max_bytes : The length of the longest statement, under the default settings.
    max_nesting, max_terms : The most levels of CASE, and names and constants, in an expression.
    """

    name: str
    sqlglot: str
    as_text: str
    trimmed: str
    unpadded: str = "{x}"
    number: Form = Form(value="{x}e0")
    flag: Form = Form()
    integer: Form = Form()
    moment: Form = Form(value="TIMESTAMP '{local}'")
    # An untyped literal takes the column's type, so a column with no zone is read as UTC. Adding
    # nothing makes a column of text an error, where it would have been compared as text.
    instant: Form = Form("({x} + INTERVAL '0 seconds')", "'{utc}+00:00'")
    time: Form = Form(value="TIME '{x}'")
    duration: Form | None = Form(value="INTERVAL '{seconds} seconds'")
    unicode_lower: str = "LOWER({x})"
    floats: str = "{x}"
    floor: str = "FLOOR({x})"
    concatenation: tuple[str, str, str] = ("(", " || ", ")")
    has_booleans: bool = True
    prefix: str = ""
    special: str = ""
    character: str = "CHAR({x})"
    max_name: float = inf
    max_bytes: float = inf
    max_nesting: float = inf
    max_terms: float = inf

    def refusal(self, cause: str) -> ValueError:
        """The error for a model that this database cannot run."""
        return ValueError(f"This model cannot be written for {self.name}: {cause}")

    def identifier(self, name: str) -> str:
        """The name of a column or a table, in quotes."""
        from sqlglot import exp  # slow to import, so not before it is needed

        if not name or "\0" in name or (self.name == "spark" and "${" in name):
            raise self.refusal(f"it cannot read the name {name!r}. Rename the column or table.")
        # SQLite reads an unknown name in double quotes as text, and in backticks as an error.
        style = "mysql" if self.name == "sqlite" else self.sqlglot
        return exp.to_identifier(name, quoted=True).sql(style)

    def result(self, value: Any) -> str:
        """A label or a number, as a value of the whole expression."""
        if isinstance(value, bool) and self.has_booleans:
            return str(value).upper()
        return self.literal(value, self.number.value)

    def literal(self, value: Any, decimal: str) -> str:
        """A number, with this template if it has a decimal point; or else the value's text."""
        if isinstance(value, int):
            return f"{value:d}"
        if not isinstance(value, float):
            return self.text(str(value))
        digits = str(value)
        # SQLite rounds twice, so it can miss the last bit of a long decimal without spare digits.
        if self.name == "sqlite" and ("e" in digits or round(value, 4) != value):
            return f"{value:#.18g}"
        return digits if "e" in digits else decimal.format(x=digits)

    def text(self, text: str) -> str:
        """Text that the database reads just as it is written."""
        if "\0" in text:
            raise self.refusal(f"SQL cannot hold the NUL character in {text!r}. Remove it.")
        pieces = []
        for is_special, run in groupby(text, self.special.__contains__):
            if is_special:
                pieces += [self.character.format(x=ord(letter)) for letter in run]
            else:
                pieces.append(self.prefix + _quoted("".join(run), self.sqlglot))
        return self.joined(pieces or ["''"])

    def joined(self, pieces: list[str]) -> str:
        """Pieces of text, one after another."""
        before, between, after = self.concatenation
        while len(pieces) > 1:
            starts = range(0, len(pieces), _MOST_PIECES)
            pieces = [before + between.join(pieces[i : i + _MOST_PIECES]) + after for i in starts]
        return pieces[0]

    def check_limits(self, sql: str) -> None:
        """Refuse an expression that is too large to run."""
        from sqlglot import TokenType, tokenize

        limits = [("bytes", len(sql.encode()), self.max_bytes)]
        if self.max_nesting < inf:
            tokens = [token.token_type for token in tokenize(sql, self.sqlglot)]
            steps = [(token is TokenType.CASE) - (token is TokenType.END) for token in tokens]
            terms = (
                TokenType.IDENTIFIER,
                TokenType.NUMBER,
                TokenType.STRING,
                TokenType.NATIONAL_STRING,
            )
            limits += [
                ("levels of CASE", max(accumulate(steps)), self.max_nesting),
                ("names and constants", sum(map(tokens.count, terms)), self.max_terms),
            ]
        for what, count, most in limits:
            if count > most:
                raise self.refusal(
                    f"the SQL has {count:,} {what}, and the limit is {most:,}. Fit a smaller tree, "
                    "with max_depth for example."
                )


@lru_cache(_TEXTS_KEPT)
def _quoted(text: str, dialect: str) -> str:
    from sqlglot import exp

    return exp.convert(text).sql(dialect)


def case(whens: list[tuple[str, str]], otherwise: str, gap: str = " ", indent: str = "") -> str:
    """The result of the first test that holds, or else ``otherwise``.

    A ``gap`` comes before each clause and before END, and an ``indent`` before each clause too.

    >>> case([("x < 1", "'low'")], "'high'")
    "CASE WHEN x < 1 THEN 'low' ELSE 'high' END"
    """
    if not whens:
        return otherwise
    clauses = [f"{indent}WHEN {test} THEN {result}" for test, result in whens]
    return gap.join(["CASE", *clauses, f"{indent}ELSE {otherwise}", "END"])
