"""How the databases differ."""

from __future__ import annotations

from dataclasses import replace

from dtexplain.columns.encoding import SPACES
from dtexplain.explain.sql.syntax import Dialect, Form


def _sqlite_time(text: str, value: str) -> Form:
    """SQLite has no type for times, so ISO 8601 text of any form is rewritten in one form.

    Its functions round to the millisecond. So they are given the whole seconds and the offset, and
    the fraction, which starts at the 20th character, is put back afterwards.
    """
    rest = f"substr({text}, 20)"
    without_fraction = f"substr({text}, 1, 19) || ltrim({rest}, '.0123456789')"
    seconds = f"strftime('%Y-%m-%dT%H:%M:%S', {without_fraction})"
    fraction = f"substr(printf('%.9f', '0' || {rest}), 2)"
    # SQLite would take a number for a Julian day, though it may well count seconds.
    unreadable = f"{{x}} NOT GLOB '[0-9]*[-:]*' OR ({{x}} IS NOT NULL AND {seconds} IS NULL)"
    return Form(f"{seconds} || {fraction}", value, unreadable)


_SQLITE_NUMBER = Form(unreadable="typeof({x}) = 'text'")
# MySQL is given this pattern in hexadecimal, since what a backslash means there depends on a mode.
_OUTER_SPACES = f"\\A[{SPACES}]+|[{SPACES}]+\\z".encode().hex()

SQLITE = Dialect(
    name="sqlite",
    sqlglot="sqlite",
    as_text="CAST({x} AS TEXT) COLLATE BINARY",
    trimmed="TRIM({x}, CHAR(32, 9, 10, 13, 160, 12288))",
    number=_SQLITE_NUMBER,
    flag=_SQLITE_NUMBER,
    integer=_SQLITE_NUMBER,
    moment=_sqlite_time("{x}", "'{local}000'"),
    # SQLAlchemy drops the offset and stores the local time.
    instant=_sqlite_time(
        "{x}", "CASE WHEN {column} GLOB '*:*[-+Z]*' THEN '{utc}000' ELSE '{local}000' END"
    ),
    time=_sqlite_time("'2000-01-01 ' || {x}", "'2000-01-01T{x}000'"),
    duration=None,
    floor="ROUND({x})",  # FLOOR is not in every build
    max_bytes=10**9,
)
DUCKDB = Dialect(
    name="duckdb",
    sqlglot="duckdb",
    as_text="(CAST({x} AS TEXT) COLLATE C)",
    trimmed="TRIM({text}, E' \\t\\n\\r' || CHR(160) || CHR(12288))",
    number=Form("NULLIF(CAST({x} AS DOUBLE), 'NaN')", "{x}e0"),
    flag=Form("NULLIF(CAST({x} AS DOUBLE), 'NaN')"),
)
POSTGRESQL = Dialect(
    name="postgresql",
    sqlglot="postgres",
    as_text='(CAST({x} AS TEXT) COLLATE "C")',
    trimmed="BTRIM({text}, E' \\t\\n\\r\\u00a0\\u3000')",
    number=Form("NULLIF(CAST({x} AS FLOAT8), 'NaN')"),
    flag=Form(
        "NULLIF(CAST(REPLACE(REPLACE(CAST({x} AS TEXT), 'true', '1'), 'false', '0') AS FLOAT8), "
        "'NaN')"
    ),
    unicode_lower='LOWER({x} COLLATE "und-x-icu")',
    floats="CAST({x} AS FLOAT8)",  # a literal is a decimal there, even with an exponent
    special="\\",
    character="CHR({x})",
    max_bytes=10**9,
)
MYSQL = Dialect(
    name="mysql",
    sqlglot="mysql",
    as_text="CONVERT({x} USING utf8mb4) COLLATE utf8mb4_0900_bin",
    trimmed=f"REGEXP_REPLACE({{text}}, _utf8mb4 X'{_OUTER_SPACES}', '')",
    # UNIX_TIMESTAMP reads a TIMESTAMP whatever the connection's zone, even in the hour that comes
    # twice. It gives 0 or NULL for a DATETIME outside its range, such as one before 1970.
    instant=Form(
        "COALESCE(NULLIF(UNIX_TIMESTAMP({x}), 0), "
        "TIMESTAMPDIFF(MICROSECOND, FROM_UNIXTIME(0), {x}) * 0.000001)",
        "{seconds}",
    ),
    duration=None,
    concatenation=("CONCAT(", ", ", ")"),
    special="\\\a\b\t\n\v\f\r",  # sqlglot would escape these, and a mode turns escapes off
    character="CHAR({x} USING ascii)",
    max_name=64,
    max_bytes=64 * 2**20,
)
MARIADB = replace(
    MYSQL,
    name="mariadb",
    as_text="CONVERT({x} USING utf8mb4) COLLATE utf8mb4_nopad_bin",
    max_bytes=16 * 2**20,
)
SPARK = Dialect(
    name="spark",
    sqlglot="spark",
    as_text="CAST({x} AS STRING)",
    trimmed="BTRIM({text}, ' \\t\\n\\r\\u00a0\\u3000')",
    number=Form("NANVL(CAST({x} AS DOUBLE), NULL)", "{x}e0"),
    flag=Form("NANVL(CAST({x} AS DOUBLE), NULL)"),
    instant=Form(value="TIMESTAMP '{utc}+00:00'"),
    time=Form(
        "CAST('2000-01-01 ' || CAST({x} AS STRING) AS TIMESTAMP)", "TIMESTAMP '2000-01-01 {x}'"
    ),
    special="$",  # ${name} is replaced by a setting's value
)
BIGQUERY = Dialect(
    name="bigquery",
    sqlglot="bigquery",
    as_text="COLLATE(CAST({x} AS STRING), '')",
    trimmed="TRIM({text}, ' \\t\\n\\r\\u00a0\\u3000')",
    number=Form("IF(IS_NAN({x}), NULL, CAST({x} AS FLOAT64))"),
    flag=Form(
        "CAST(NULLIF(REPLACE(REPLACE(LOWER(CAST({x} AS STRING)), 'true', '1'), 'false', '0'), "
        "'nan') AS FLOAT64)"
    ),
    moment=Form("CAST({x} AS DATETIME)", "DATETIME '{local}'"),
    instant=Form("CAST({x} AS TIMESTAMP)", "TIMESTAMP '{utc}+00:00'"),
    duration=Form(value="INTERVAL '{clock}' HOUR TO SECOND"),
    max_name=300,
    max_bytes=1_024_000,
)
SQLSERVER = Dialect(
    name="sqlserver",
    sqlglot="tsql",
    as_text="CAST({x} AS NVARCHAR(MAX)) COLLATE Latin1_General_100_BIN2",
    trimmed="TRIM(N' ' + NCHAR(9) + NCHAR(10) + NCHAR(13) + NCHAR(160) + NCHAR(12288) FROM {text})",
    unpadded="({x} + N'.')",
    # With a T, a date is read the same way in every language.
    moment=Form(value="CAST('{local}' AS DATETIME2)"),
    instant=Form(value="CAST('{utc}+00:00' AS DATETIMEOFFSET)"),
    time=Form(value="CAST('{x}' AS TIME)"),
    duration=None,
    concatenation=("(CAST(N'' AS NVARCHAR(MAX)) + ", " + ", ")"),  # or it is cut at 4,000
    has_booleans=False,
    prefix="N",
    special="\\$",  # a backslash can join two lines, and sqlcmd replaces $(name)
    character="NCHAR({x})",
    max_name=128,
    max_bytes=2**27,  # half of the largest batch, because it is sent in UTF-16
    max_nesting=10,
    max_terms=65_535,
)

DIALECTS = {
    each.name: each
    for each in (SQLITE, DUCKDB, POSTGRESQL, MYSQL, MARIADB, SPARK, BIGQUERY, SQLSERVER)
}
