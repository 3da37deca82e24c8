"""A tree as one SQL CASE expression.

``syntax`` writes names and values, and ``dialects`` says how the databases differ in that.
``fields`` writes the tests on one column, ``sentences`` each row's rule, and ``expression`` puts
them together as the tree does.
"""

from dtexplain.explain.sql.expression import to_sql

__all__ = ["to_sql"]
