"""A model's attributes as plain data, so that its pickle names no inner class that may move."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from dtexplain.columns import Column
from dtexplain.io import migrations
from dtexplain.io.writing import VERSION
from dtexplain.tree import Tree


def packed(attributes: dict[str, Any]) -> dict[str, Any]:
    """What to pickle for a model that has these attributes."""
    state = attributes | {"_format": VERSION}
    if "tree_" in attributes:
        is_merged = attributes["tree_"] is not attributes["grown_tree_"]
        state["tree_"] = asdict(attributes["tree_"]) if is_merged else None
        state["grown_tree_"] = asdict(attributes["grown_tree_"])
        state["columns_"] = list(map(vars, attributes["columns_"]))
    return state


def unpacked(kind: type, state: dict[str, Any]) -> dict[str, Any]:
    """The attributes of a model of this class, from what this or an earlier release pickled."""
    attributes = dict(state)
    version = attributes.pop("_format", None)
    if version is None:
        return migrations.state(kind, attributes)
    if version > VERSION:
        raise ValueError(f"This pickle's format, version {version}, needs a newer dtexplain.")
    if "tree_" in state:
        grown = attributes["grown_tree_"] = Tree(**state["grown_tree_"])
        attributes["tree_"] = Tree(**state["tree_"]) if state["tree_"] else grown
        attributes["columns_"] = tuple(Column(**column) for column in state["columns_"])
    return attributes
