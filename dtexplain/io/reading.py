"""Read a model file, and check every part of it. Nothing in a file is imported or run.

Each part is read in two steps: first the types of its members, and then what they mean.
"""

from __future__ import annotations

import json
import re
from contextlib import suppress
from dataclasses import replace
from inspect import formatannotation
from math import inf, nan
from types import SimpleNamespace, UnionType
from typing import Any, get_args, get_type_hints

import numpy as np
import pandas as pd

from dtexplain.columns import ranked
from dtexplain.columns.column import KINDS, RANKED, Column
from dtexplain.criteria import Tsallis
from dtexplain.io import migrations, writing
from dtexplain.pruning import merge_leaves
from dtexplain.tree import LEAF, Array, Tree

_OBJECTS = list[dict]  # type: ignore[type-arg]
_TEXTS_OR_NUMBERS = list[str] | list[int | float | bool]
_ROWS_OF_NUMBERS = list[list[float | int]]
_COLUMN = get_type_hints(Column) | {
    "values": _TEXTS_OR_NUMBERS,
    "categories": _TEXTS_OR_NUMBERS | None,
    "twins": list[str],
}


@np.errstate(all="ignore")  # a number that overflows will fail one of the checks
def read(data: bytes) -> tuple[str, dict[str, Any], dict[str, Any]]:
    """The model in a file of any version. A ValueError says what is wrong with a bad one.

    Returns
    -------
    The name of its class, its arguments, and its fitted attributes.
    """
    document = _parsed(data)
    # A migration reads these parts, so their types are checked first.
    _members(document, estimator=str, parameters=dict, columns=_OBJECTS, tree=dict)
    document = migrations.document(document)
    saved = _members(document, named=bool, merged=bool, chosen=dict, classes=dict)
    columns = tuple(map(_column, saved.columns))
    names = [column.name for column in columns]
    require(len(set(names)) == len(names) > 0, "columns need distinct names")
    tree = _tree(saved.tree, columns, _classes(saved.classes))
    # A tree from elsewhere need not add up: scikit-learn's does not, under monotonic_cst.
    is_foreign = saved.estimator.startswith("Imported") or "." in saved.estimator
    _check_statistics(tree, adds_up=not is_foreign)

    state = {key: value for key, value in saved.chosen.items() if key in writing.CHOSEN}
    _members(state, **dict.fromkeys(state, float))
    state |= {"grown_tree_": tree, "columns_": columns, "n_features_in_": len(columns)}
    state["tree_"] = merge_leaves(tree) if saved.merged else tree
    if saved.named:
        state["feature_names_in_"] = np.array(names, dtype=object)
    if not tree.is_regression:
        state["classes_"] = tree.classes.copy()
    if tree.cutoff is not None:
        state["_threshold"] = tree.cutoff, tree.classes.item(tree.flagged)
    parameters = {key: _parameter(value) for key, value in saved.parameters.items()}
    return saved.estimator, parameters, state


def require(holds: Any, problem: str) -> None:
    """Refuse a file, and say why."""
    if not holds:
        raise ValueError(problem)


def _parsed(data: bytes) -> Any:
    """The JSON object in an undamaged file of our format."""
    limit = writing.MAX_BYTES
    require(len(data) <= limit, f"it has more than {limit:,} bytes, and a file may have {limit:,}")
    try:
        document = json.loads(data)
        json.dumps(document, allow_nan=False)  # the parser lets NaN and infinity pass
    except RecursionError:
        raise ValueError("it is nested far more deeply than any model") from None
    except ValueError as error:
        raise ValueError(f"it is cut short, or is not JSON ({error})") from None
    is_ours = isinstance(document, dict) and document.get("format") == writing.FORMAT
    require(is_ours, "it is JSON, but not a dtexplain model")
    version = _members(document, version=int).version
    require(version <= writing.VERSION, f"its format, version {version}, needs a newer dtexplain")
    require(version >= 1, f"there is no version {version} of the format")
    if version > 1 or "checksum" in document:
        is_whole = _members(document, checksum=str).checksum == writing.checksum(document)
        require(is_whole, "it was damaged or edited after it was saved: its checksum is wrong")
    return document


def _members(record: Any, **types: Any) -> Any:
    """A JSON object's members, as attributes. Those named must be there, each of its type."""
    for name, kind in types.items():
        require(name in record, f"{name!r} is missing")
        require(_are_of([record[name]], kind), f"{name!r} must be of type {formatannotation(kind)}")
    return SimpleNamespace(**record)


def _are_of(values: list[Any], kind: Any) -> bool:
    """Whether all the values are exactly of a type such as ``list[int] | None``. True is no int."""
    options = kind.__args__ if isinstance(kind, UnionType) else [kind]
    item_types = [get_args(option)[0] for option in options if get_args(option)]
    return all(
        type(value) is list and any(_are_of(value, item_type) for item_type in item_types)
        for value in values
        if type(value) not in options
    )


def _parameter(saved: Any, nesting: int = 2) -> Any:
    """An argument's value, from its saved form, in which dicts may go ``nesting`` deep."""
    match saved:
        case {"tsallis": [alpha, beta]}:
            return Tsallis(alpha, beta)
        case {"pairs": [*pairs]} if nesting and all(type(p) is list and len(p) == 2 for p in pairs):
            return {_scalar(key): _parameter(item, nesting - 1) for key, item in pairs}
        case [*items]:
            return list(map(_scalar, items))
    return _scalar(saved)


def _scalar(saved: Any) -> Any:
    match saved:
        case {"unsaved": str(name)}:
            return writing.Unsaved(name)
        case {"float": "inf" | "-inf" | "nan" as text}:
            return float(text)
        case list() | dict():
            raise ValueError("a parameter is nested or of an unknown form")
    return saved


def _column(record: Any) -> Column:
    _members(record, **_COLUMN)
    members: Any = {key: tuple(v) if type(v := record[key]) is list else v for key in _COLUMN}
    column = Column(**members)
    about = f"column {column.name!r}"
    require(column.kind in KINDS, f"{about} is of the unknown kind {column.kind!r}")
    if column.kind in RANKED:
        column = replace(column, values=_ranked_values(column))
    elif column.values:
        require(column.kind in ("category", "ordered"), f"{about} may list no values")
    require(len(set(column.values)) == len(column.values), f"{about} lists a value twice")
    is_uniform = len({isinstance(value, str) for value in column.known}) <= 1
    has_scale = column.spread is None or column.spread > 0
    is_sound = is_uniform and has_scale and abs(column.monotonic) <= 1 and column.rare >= 0
    require(is_sound, f"{about} is unsound")
    return column


def _ranked_values(column: Column) -> Any:
    """The thresholds of a ranked column, which are as yet in their saved form."""
    with suppress(ValueError, TypeError, AttributeError):
        # Sorting fails on values that are not alike, such as times with a zone and without.
        values = sorted(ranked.from_json(each, column.kind) for each in column.values)
        # pandas also reads words such as "now", which would not be written back in the same way.
        written = tuple(map(ranked.as_json, values))
        if repr(written) == repr(column.values) and "NaT" not in written:
            return tuple(values)
    raise ValueError(f"the thresholds of {column.name!r} must be {column.kind}s, in order")


def _classes(record: Any) -> Array:
    saved = _members(record, type=str, values=list)
    if saved.type == "interval":
        values = list(map(_interval, saved.values))
    else:
        values = _members(record, values=list[str] | list[int] | list[float] | list[bool]).values
    kind = re.sub("^(interval|StringDType.*)$", "object", saved.type)
    is_known = re.fullmatch(r"str|object|bool|u?int(8|16|32|64)|float(16|32|64)", kind)
    require(is_known, f"the labels are of the unknown type {kind!r}")
    classes = np.array(values, dtype=kind)
    # Compared as text, since 1, 1.0 and True are equal.
    require(repr(classes.tolist()) == repr(values), f"the labels are not all of type {kind}")
    require(values == sorted(set(values)), "classes must be distinct and in order")
    return classes


def _interval(saved: Any) -> pd.Interval:
    match saved:
        case [left, right, str(closed)]:
            return pd.Interval(_scalar(left), _scalar(right), closed)
    raise ValueError("an interval needs two ends, and the name of its closed side")


def _tree(record: Any, columns: tuple[Column, ...], classes: Array) -> Tree:
    saved = _members(
        record,
        attribute=list[int],
        test=list[float | int | str | list[int] | None],
        missing_left=list[bool],
        samples=list[int],
        weights=_ROWS_OF_NUMBERS,
        moments=_ROWS_OF_NUMBERS | None,
        estimates=_ROWS_OF_NUMBERS | None,
        cutoff=float | None,
        flagged=int,
    )
    n_nodes = len(saved.attribute)
    is_even = n_nodes == len(saved.test) == len(saved.missing_left) == len(saved.samples)
    require(is_even, "the tree's lists differ in length")
    thresholds = [_threshold(a, test, columns) for a, test in zip(saved.attribute, saved.test)]
    n_weights = len(classes) or 1

    def table(name: str, width: int) -> Any:
        rows = record[name]
        if rows is None:
            return None
        fits = list(map(len, rows)) == [width] * n_nodes
        require(fits, f"{name!r} needs {width} numbers for each node")
        return np.array(rows, dtype=float)

    tree = Tree(
        np.array(saved.attribute, dtype=np.intp),
        np.array(thresholds),
        np.array(saved.missing_left),
        table("weights", n_weights),
        np.array(saved.samples, dtype=np.intp),
        classes,
        subsets={node: tuple(test) for node, test in enumerate(saved.test) if type(test) is list},
        moments=table("moments", 2),
        estimates=table("estimates", n_weights),
        cutoff=saved.cutoff,
        flagged=saved.flagged,
    )
    # The nodes do not name their children, which follow from their order.
    require(len(tree.parent) == n_nodes, "the tree does not have two children per test")
    require(all(tree.parent < range(n_nodes)), "the tree is cyclic: a node is its own ancestor")
    require(tree.is_regression != bool(len(classes)), "the tree needs either classes or moments")
    require(tree.cutoff is None or len(classes) == 2, "only two classes can have a cutoff")
    require(0 <= (tree.cutoff or 0) <= 1 and tree.flagged in (0, 1), "the cutoff is unsound")
    return tree


def _threshold(attribute: int, test: Any, columns: tuple[Column, ...]) -> float:
    """Check a node's split against its column, and give its threshold."""
    if attribute == LEAF:
        require(test is None, "a leaf has a test")
        return nan
    require(0 <= attribute < len(columns), "a node tests an unknown column")
    column = columns[attribute]
    places = len(column.values)
    if column.kind == "ordered":  # its last level has nothing above it
        places -= 1
    match column.kind, test:
        case kind, "present" if kind != "ignored":
            return inf
        case "category", list() if all(0 <= code < places for code in test):
            return nan
        case "number", int() | float():
            return float(test)
        case "boolean", int() | float() if 0 <= test < 1:
            return float(test)
        case kind, int() | float() if kind != "category" and 0 <= test == int(test) < places:
            return float(test)
    raise ValueError(f"a test does not suit the {column.kind} column {column.name!r}")


def _check_statistics(tree: Tree, adds_up: bool) -> None:
    """If the tree ``adds_up``, each node must weigh as much as its children."""
    rows = tree.samples
    require(rows.min() >= 0, "a node has fewer than no rows")
    require(all(tree.summed_up(rows) == rows), "a node's rows are not its children's")
    weights = tree.weights
    total = weights.sum(axis=1, keepdims=True)
    has_values = tree.estimates is not None or total.all()
    require(weights.min() >= 0 and has_values, "weights must be at least 0, and not all 0")
    is_close = np.allclose(tree.summed_up(weights), weights, rtol=0, atol=1e-8 * total)
    require(is_close or not adds_up, "a node's weights are not the sum of its children's")
    if not tree.is_regression:
        is_sound = tree.value.min() >= 0 and np.allclose(tree.value.sum(axis=1), 1)
        require(is_sound, "a node's probabilities must be at least 0, and add up to 1")
