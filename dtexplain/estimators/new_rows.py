"""The former name of :mod:`dtexplain.estimators.inputs`."""

from dtexplain.estimators.inputs import as_rows, encoded, index_of, one_row

__all__ = ["as_rows", "encoded", "index_of", "one_row"]
