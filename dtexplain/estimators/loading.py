"""Rebuild a model from its file."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import Any

from sklearn.base import is_regressor

from dtexplain import estimators
from dtexplain.estimators.imported import ImportedRegressor, ImportedTree
from dtexplain.io import reading, writing

_CLASSES = {name: getattr(estimators, name) for name in estimators.__all__}
_CLASSES |= {"ImportedTree": ImportedTree, "ImportedRegressor": ImportedRegressor}


def load(path: str | PathLike[str]) -> Any:
    """Read a model that ``save`` wrote, in this release or an earlier one. No code in it is run.

    Parameters
    ----------
    path : The file.

    Returns
    -------
    The fitted model. One of a class of your own comes back as an imported tree, whose ``origin``
    names the class.

    Raises
    ------
    ValueError
        If the file is cut short, damaged, too large, of another format or of a newer version.
    """
    with Path(path).open("rb") as file:
        data = file.read(writing.MAX_BYTES + 1)
    try:
        return _rebuilt(*reading.read(data))
    except (ValueError, OverflowError) as error:
        raise ValueError(f"Cannot load {str(path)!r}: {str(error).rstrip('.')}.") from None


def _rebuilt(name: str, parameters: dict[str, Any], state: dict[str, Any]) -> Any:
    is_regression = state["tree_"].is_regression
    if name in _CLASSES:
        model = _CLASSES[name]()
        unknown = sorted(parameters.keys() - model.get_params())
        reading.require(not unknown, f"{name} has no parameters {unknown}")
        model.set_params(**parameters)
    else:
        model = (ImportedRegressor if is_regression else ImportedTree)(origin=name)
    reading.require(is_regressor(model) == is_regression, f"the tree does not suit a {name}")
    vars(model).update(state)
    return model
