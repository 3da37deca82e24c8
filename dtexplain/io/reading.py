"""Read a model file, and check every part of it. Nothing in a file is imported or run."""

from __future__ import annotations

import json
from itertools import pairwise
from math import inf, isfinite, nan
from types import NoneType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dtexplain.columns import ranked
from dtexplain.columns.column import KINDS, RANKED, Column
from dtexplain.criteria import Tsallis
from dtexplain.io import migrations, writing
from dtexplain.pruning import merge_leaves
from dtexplain.tree import LEAF, Array, Tree

_LABEL_TYPES = {
    "str": str,
    "object": str,
    "bool": bool,
    **{f"{sign}int{bits}": int for sign in ("", "u") for bits in (8, 16, 32, 64)},
    **{f"float{bits}": float for bits in (16, 32, 64)},
}
_PLAIN = (str, int, float, bool)
_FLAGS = ("has_gaps", "whole", "dummy", "numbered", "one_hot", "surveyed")  # of a column
_VALUE_TYPES = dict.fromkeys(RANKED, (str,)) | {
    "category": _PLAIN,
    "ordered": _PLAIN,
    "integer": (int,),
}


class Saved(NamedTuple):
    """What a model file holds: a class's name, its arguments, and the fitted attributes."""

    estimator: str
    parameters: dict[str, Any]
    state: dict[str, Any]


def read(data: bytes) -> Saved:
    """The model in a file of any version. A ValueError says what is wrong with a bad one."""
    document = _parsed(data)
    name = field(document, "estimator", str)
    columns = _columns(document)
    # A tree from elsewhere need not add up: scikit-learn's does not, under monotonic_cst.
    is_foreign = name.startswith("Imported") or "." in name
    tree = _tree(document, columns, adds_up=not is_foreign)
    chosen = field(document, "chosen", dict)
    state = {key: field(chosen, key, float) for key in writing.CHOSEN if key in chosen}
    state |= {"grown_tree_": tree, "columns_": columns, "n_features_in_": len(columns)}
    state["tree_"] = merge_leaves(tree) if field(document, "merged", bool) else tree
    if field(document, "named", bool):
        state["feature_names_in_"] = np.array([column.name for column in columns], dtype=object)
    if not tree.is_regression:
        state["classes_"] = tree.classes.copy()
    if tree.cutoff is not None:
        state["_threshold"] = tree.cutoff, tree.classes.tolist()[tree.flagged]
    saved = field(document, "parameters", dict)
    return Saved(name, {key: _parameter(value) for key, value in saved.items()}, state)


def _parsed(data: bytes) -> dict[str, Any]:
    """The JSON object in a file of our format, brought up to the present version."""
    require(len(data) <= writing.MAX_BYTES, f"it has more than {writing.MAX_BYTES:,} bytes")
    try:
        document = json.loads(data)
    except RecursionError:
        raise ValueError("it is nested far more deeply than any model") from None
    except ValueError as error:
        raise ValueError(f"it is cut short, or is not JSON ({error})") from None
    is_ours = isinstance(document, dict) and document.get("format") == writing.FORMAT
    require(is_ours, "it is JSON, but not a dtexplain model")
    version = field(document, "version", int)
    require(version <= writing.VERSION, f"its format, version {version}, needs a newer dtexplain")
    require(version >= 1, f"there is no version {version} of the format")
    if version > 1 or "checksum" in document:
        is_whole = field(document, "checksum", str) == writing.checksum(document)
        require(is_whole, "it was damaged or edited after it was saved: its checksum is wrong")
    # A migration reads these parts, so check their types first.
    field(document, "estimator", str)
    field(document, "parameters", dict)
    field(document, "tree", dict)
    _items(field(document, "columns", list), "columns", dict)
    return migrations.document(document)


def require(holds: Any, problem: str) -> None:
    """Refuse a file, and say why."""
    if not holds:
        raise ValueError(problem)


def field(record: Any, name: str, *kinds: type) -> Any:
    """A member of a JSON object, which must be there and be of the given type."""
    require(isinstance(record, dict) and name in record, f"{name!r} is missing")
    require(type(record[name]) in kinds, f"{name!r} must be of type {kinds[0].__name__}")
    return record[name]


def _items(items: Any, name: str, *kinds: type) -> list[Any]:
    fits = type(items) is list and set(map(type, items)) <= set(kinds)
    allowed = " or ".join(kind.__name__ for kind in kinds) or "nothing"
    require(fits, f"{name!r} must be a list of {allowed}")
    return list(items)


def _parameter(saved: Any, nesting: int = 2) -> Any:
    """An argument's value, from its saved form, in which dicts may go ``nesting`` deep."""
    match saved:
        case {"tsallis": [alpha, beta]}:
            return Tsallis(alpha, beta)
        case {"pairs": [*pairs]} if nesting and all(type(p) is list and len(p) == 2 for p in pairs):
            return {_scalar(key): _parameter(item, nesting - 1) for key, item in pairs}
        case [*items]:
            return [_scalar(item) for item in items]
    return _scalar(saved)


def _scalar(saved: Any) -> Any:
    match saved:
        case {"unsaved": str(name)}:
            return writing.Unsaved(name)
        case {"float": "inf" | "-inf" | "nan" as text}:
            return float(text)
    require(not isinstance(saved, list | dict), "a parameter is nested or of an unknown form")
    return saved


def _columns(document: Any) -> tuple[Column, ...]:
    """The columns of a saved model."""
    found = tuple(_column(record) for record in field(document, "columns", list))
    require(len({column.name for column in found}) == len(found) > 0, "columns need distinct names")
    return found


def _column(record: Any) -> Column:
    name = field(record, "name", str)
    kind = field(record, "kind", str)
    require(kind in KINDS, f"column {name!r} is of the unknown kind {kind!r}")
    values = _items(field(record, "values", list), "values", *_VALUE_TYPES.get(kind, ()))
    if kind in RANKED and kind != "integer":
        values = _moments(values, kind, name)
    if kind in RANKED:
        is_sorted = all(low < high for low, high in pairwise(values))
        require(is_sorted, f"the thresholds of {name!r} are out of order")
    require(len(set(values)) == len(values), f"column {name!r} lists a value twice")
    is_finite = all(isfinite(value) for value in values if isinstance(value, float))
    is_uniform = len({isinstance(value, str) for value in values}) <= 1
    require(is_finite and is_uniform, f"{name!r} must list only text or only finite numbers")
    facts = {key: field(record, key, bool) for key in _FLAGS}
    facts |= {key: field(record, key, int) for key in ("monotonic", "rare")}
    facts["spread"] = field(record, "spread", float, NoneType)
    facts["twins"] = tuple(_items(field(record, "twins", list), "twins", str))
    if field(record, "categories", list, NoneType) is not None:
        facts["categories"] = tuple(_items(record["categories"], "categories", *_PLAIN))
    column = Column(name, kind, tuple(values), **facts)
    is_sound = abs(column.monotonic) <= 1 and (column.spread is None or column.spread > 0)
    is_uniform = len({isinstance(value, str) for value in column.known}) <= 1
    require(is_sound and is_uniform and column.rare >= 0, f"column {name!r} is unsound")
    return column


def _moments(texts: list[str], kind: str, name: str) -> list[Any]:
    """A column's thresholds, if they are dates, times, durations or periods."""
    problem = f"column {name!r} has a threshold that is not a {kind}"
    values = [ranked.from_json(text, kind) for text in texts]
    # pandas also reads words such as "now", which would not be written back in the same way.
    require([ranked.as_json(value) for value in values] == texts and "NaT" not in texts, problem)
    # They must be comparable: all with a time zone or none, and periods of one length.
    forms = {(getattr(v, "tzinfo", None) is None, getattr(v, "freq", None)) for v in values}
    require(len(forms) <= 1, problem)
    if kind == "date":
        require(all(value.tz is None and value == value.normalize() for value in values), problem)
    return values


def _classes(record: Any) -> Array:
    kind = field(record, "type", str)
    values = field(record, "values", list)
    if kind == "interval":
        require(all(len(_items(v, "classes", *_PLAIN, dict)) == 3 for v in values), "bad interval")
        values = [pd.Interval(*map(_scalar, value)) for value in values]
        kind = "object"
    else:
        kind = "object" if kind.startswith("StringDType") else kind
        require(kind in _LABEL_TYPES, f"the labels are of the unknown type {kind!r}")
        is_large = kind == "object" and values and type(values[0]) is int
        _items(values, "classes", int if is_large else _LABEL_TYPES[kind])
    with np.errstate(over="ignore"):
        classes = np.array(values, dtype=kind)
    is_exact = classes.tolist() == values and not {inf, -inf} & set(values)
    require(is_exact and values == sorted(set(values)), "classes must be distinct and in order")
    return classes


def _tree(document: Any, columns: tuple[Column, ...], adds_up: bool) -> Tree:
    """The tree of a saved model. If it ``adds_up``, each node weighs as much as its children."""
    record = field(document, "tree", dict)
    classes = _classes(field(document, "classes", dict))
    attribute = _items(field(record, "attribute", list), "attribute", int)
    tests = _items(field(record, "test", list), "test", NoneType, int, float, str, list)
    missing_left = _items(field(record, "missing_left", list), "missing_left", bool)
    samples = _items(field(record, "samples", list), "samples", int)
    n = len(attribute)
    require(
        n == len(tests) == len(missing_left) == len(samples), "the tree's lists differ in length"
    )
    require(all(LEAF <= a < len(columns) for a in attribute), "a node tests an unknown column")
    require(all(count >= 0 for count in samples), "a node has fewer than no rows")
    _check_shape(np.array(attribute) != LEAF)
    tested = [None if a == LEAF else columns[a] for a in attribute]
    width = len(classes) or 1
    weights = _array(record, "weights", n, width)
    require(weights is not None, "'weights' must be of type list")
    found = Tree(
        np.array(attribute, dtype=np.intp),
        np.array([*map(_threshold, tests, tested)], dtype=float),
        np.array(missing_left),
        weights,
        np.array(samples, dtype=np.intp),
        classes,
        {node: tuple(test) for node, test in enumerate(tests) if type(test) is list},
        moments=_array(record, "moments", n, 2),
        estimates=_array(record, "estimates", n, width),
        cutoff=field(record, "cutoff", float, NoneType),
        flagged=field(record, "flagged", int),
    )
    require(found.is_regression != bool(len(classes)), "the tree needs either classes or moments")
    require(found.cutoff is None or len(classes) == 2, "only two classes can have a cutoff")
    require(0 <= (found.cutoff or 0) <= 1 and found.flagged in (0, 1), "the cutoff is unsound")
    _check_sums(found, adds_up)
    if not found.is_regression:
        is_sound = (found.value >= 0).all() and np.allclose(found.value.sum(axis=1), 1)
        require(is_sound, "a node's probabilities must be at least 0, and add up to 1")
    return found


def _array(record: Any, name: str, n_nodes: int, width: int) -> Any:
    if (rows := field(record, name, list, NoneType)) is None:
        return None
    fits = len(rows) == n_nodes and all(len(_items(row, name, int, float)) == width for row in rows)
    require(fits, f"{name!r} needs {width} numbers for each node")
    table = np.array(rows, float)
    with np.errstate(all="ignore"):
        require(np.isfinite(np.abs(table).sum()), f"{name} must be finite")
    return table


def _check_sums(tree: Tree, adds_up: bool) -> None:
    has_values = tree.estimates is not None or tree.weights.any(axis=1).all()
    require((tree.weights >= 0).all() and has_values, "weights must be at least 0, and not all 0")
    inner = ~tree.is_leaf
    rows = tree.samples
    weights = tree.weights
    require((rows[1::2] + rows[2::2] == rows[inner]).all(), "a node's rows are not its children's")
    excess = np.abs(weights[1::2] + weights[2::2] - weights[inner]).sum(axis=1)
    is_close = (excess <= 1e-8 * weights[inner].sum(axis=1)).all()
    require(is_close or not adds_up, "a node's weights are not the sum of its children's")


def _check_shape(is_inner: Array) -> None:
    """Children follow from the order of the nodes: the k-th split has nodes 2k + 1 and 2k + 2."""
    inner = np.flatnonzero(is_inner)
    require(len(is_inner) == 2 * len(inner) + 1, "the tree does not have two children per test")
    require(
        (inner <= 2 * np.arange(len(inner))).all(), "the tree is cyclic: a node is its own ancestor"
    )


def _threshold(test: Any, column: Column | None) -> float:
    """Check a node's split against its column, and give its threshold."""
    if column is None:
        require(test is None, "a leaf has a test")
        return nan
    problem = f"a test does not suit the {column.kind} column {column.name!r}"
    if test == "present" and column.kind != "ignored":
        return inf
    if column.kind == "category":
        require(all(0 <= code < len(column.values) for code in _items(test, "test", int)), problem)
        return nan
    require(type(test) in (int, float) and isfinite(test), problem)
    if column.kind == "boolean":
        require(0 <= test < 1, problem)
    elif column.kind != "number":
        places = len(column.values)
        if column.kind == "ordered":  # its last level has nothing above it
            places -= 1
        require(test == int(test) and 0 <= test < places, problem)
    return float(test)
