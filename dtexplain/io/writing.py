"""A model as JSON: its parameters, its columns, its labels and its tree."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from dtexplain.columns import Column
from dtexplain.columns.ranked import as_json
from dtexplain.criteria import Tsallis
from dtexplain.tree import Array, Tree

FORMAT = "dtexplain"
VERSION = 3
MAX_BYTES = 200_000_000
CHOSEN = ("explanation_cost_", "leaf_cost_", "objective_")  # numbers that a fit may have worked out


@dataclass(frozen=True)
class Unsaved:
    """Stands in a loaded model for a parameter that JSON cannot hold, such as a function."""

    name: str


def as_bytes(model: Any) -> bytes:
    """The contents of a fitted model's file, with a line for each part."""
    kind = type(model)
    is_ours = kind.__module__.startswith("dtexplain.estimators.")
    parameters = model.get_params(deep=False) if is_ours else {}
    document = {
        "format": FORMAT,
        "version": VERSION,
        "estimator": kind.__name__ if is_ours else f"{kind.__module__}.{kind.__name__}",
        "named": hasattr(model, "feature_names_in_"),
        "merged": model.tree_ is not model.grown_tree_,
        "parameters": {name: _parameter(value) for name, value in parameters.items()},
        "chosen": {name: float(getattr(model, name)) for name in CHOSEN if hasattr(model, name)},
        "columns": list(map(_column, model.columns_)),
        "classes": _classes(model.tree_.classes),
        "tree": _tree(model.grown_tree_),
    }
    lines = [
        f' "{name}": {json.dumps(part, ensure_ascii=False, allow_nan=False)}'
        for name, part in {**document, "checksum": checksum(document)}.items()
    ]
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def checksum(document: Mapping[str, Any]) -> str:
    """A digest of all the other parts, which no change of spacing or line ends alters."""
    rest = {name: part for name, part in document.items() if name != "checksum"}
    return hashlib.sha256(json.dumps(rest, sort_keys=True).encode()).hexdigest()


def _column(column: Column) -> dict[str, Any]:
    return asdict(column) | {"values": list(map(as_json, column.values))}


def _classes(classes: Array) -> dict[str, Any]:
    values = classes.tolist()
    if values and isinstance(values[0], pd.Interval):
        ends = [[_scalar(each.left), _scalar(each.right), each.closed] for each in values]
        return {"type": "interval", "values": ends}
    return {"type": "str" if classes.dtype.kind == "U" else classes.dtype.name, "values": values}


def _tree(tree: Tree) -> dict[str, Any]:
    arrays = ("attribute", "missing_left", "samples", "weights", "moments", "estimates")
    return {
        "test": [_test(tree, node) for node in range(tree.n_nodes)],
        **{name: np.asarray(getattr(tree, name)).tolist() for name in arrays},
        "cutoff": tree.cutoff,
        "flagged": tree.flagged,
    }


def _test(tree: Tree, node: int) -> Any:
    if node in tree.subsets:
        return list(tree.subsets[node])
    if tree.is_leaf[node]:
        return None
    return "present" if tree.threshold[node] == np.inf else tree.threshold.item(node)


def _parameter(value: Any) -> Any:
    """An argument's value. A dict becomes pairs, since JSON would turn its keys into text."""
    match value:
        case Tsallis():
            return {"tsallis": [value.alpha, value.beta]}
        case Mapping() | pd.Series():
            return {"pairs": [[_scalar(key), _parameter(item)] for key, item in value.items()]}
    return list(map(_scalar, value)) if np.ndim(value) == 1 else _scalar(value)


def _scalar(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    match value:
        case float() if not np.isfinite(value):
            return {"float": str(value)}
        case str() | int() | float() | None:
            return value
        case Unsaved(name):
            return {"unsaved": name}
    return {"unsaved": getattr(value, "__name__", type(value).__name__)}
