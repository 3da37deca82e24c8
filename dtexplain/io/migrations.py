"""All that it takes to open a model stored by an earlier release.

Format 1 is that of release 0.1.0, and format 2 that of 0.2.0. Their pickles carry no number, and
are read alike. Nothing else in the library knows of older releases.
"""

from __future__ import annotations

import sys
from collections.abc import Mapping
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# A pickle names the module of each class in it. These modules are gone, and their classes moved.
_MOVED = {
    "dtexplain.estimators.estimates": "dtexplain.estimators.short_rules",
    "dtexplain.estimators.frontier": "dtexplain.estimators.tradeoff",
    "dtexplain.explain.saving": "dtexplain.io.writing",
    "dtexplain.tuning.frontier": "dtexplain.estimators.tradeoff",
}

# The arguments that a learner no longer has.
_REMOVED: dict[str, set[str]] = {
    "ImportedRegressor": {"criterion"},
    "RiskRuleClassifier": {"min_weight_leaf"},
    "ShortRuleClassifier": {"merge_leaves"},
    "ShortRuleRegressor": {"min_weight_leaf"},
}

# What an old file may not say of a column, and of its tree.
_NO_FACTS: Any = {
    "numbered": False,
    "monotonic": 0,
    "spread": None,
    "whole": False,
    "dummy": False,
    "categories": None,
    "rare": 0,
    "twins": [],
    "one_hot": False,
    "surveyed": False,
}
_NO_VALUES = {"moments": None, "estimates": None, "cutoff": None, "flagged": 1}


def parameters(learner: str, old: Mapping[str, Any]) -> dict[str, Any]:
    """An old model's arguments as they are now. One that it lacks takes today's default."""
    return {name: value for name, value in old.items() if name not in _REMOVED.get(learner, ())}


def document(old: dict[str, Any]) -> dict[str, Any]:
    """The JSON object of a model file, in the present format."""
    if old["version"] >= 3:
        return old
    return old | {
        "merged": False,  # the file holds the tree of the rules, and not the one that was grown
        "chosen": {},
        "parameters": parameters(old["estimator"], old["parameters"]),
        "columns": [_NO_FACTS | column for column in old["columns"]],
        "tree": _NO_VALUES | old["tree"],
    }


def state(kind: type, old: dict[str, Any]) -> dict[str, Any]:
    """The attributes of a model that was pickled before pickles had a format."""
    new = {name: value for name, value in old.items() if name != "_blurred"}
    for ancestor in kind.__mro__:  # the model may be of a user's subclass
        new = parameters(ancestor.__name__, new)
    if "tree_" in old:
        tree = new["grown_tree_"] = old["tree_"]
        if tree.cutoff is not None:
            new["_threshold"] = tree.cutoff, None
    return new


class _MovedModules(Loader):
    """Python asks this last for a module that it cannot find, and gets the classes' new home."""

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in _MOVED else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(_MOVED[module.__name__])


sys.meta_path.append(_MovedModules())
