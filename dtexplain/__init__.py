"""Decision trees with short explanations.

A row's *explanation* is what the tree asked about it. "age > 30 and age ≤ 50" takes two splits but
speaks of one attribute, so its *size* is 1. This is the library of a textbook on such trees.

The package has two halves. ``import dtexplain`` loads the library: the learners, and what a fitted
model can do. The book's own packages load only when they are used: ``course`` (sliders and
checkers), ``experiments`` (the studies), ``theory`` (Part II) and ``tuning`` (Part IV).

To learn how it works, read these files in order. They come to about 1,500 lines, if you
stop in each where it says that the rest is for a second reading.

1. ``tree.py``: a tree as flat arrays, and how a row finds its leaf.
2. ``metrics.py``: depth and explanation size.
3. ``criteria.py``: how good a leaf is, and how good a split.
4. ``theory/learners.py``: CART, SER-DT and EC², written plainly.
5. ``theory/multiway.py``: from a multiway tree to a threshold tree with the same explanations.
6. ``pruning.py``: four ways to make a tree smaller.

``growth`` then makes the same trees fast, and ``estimators`` fits them to raw tables.
"""

from importlib import import_module
from types import ModuleType

from dtexplain.columns import ColumnWarning
from dtexplain.criteria import Tsallis
from dtexplain.estimators import (
    BayesianTreeClassifier,
    CARTClassifier,
    CARTRegressor,
    EC2Classifier,
    GreedyClassifier,
    OptimalTreeClassifier,
    RiskRuleClassifier,
    SERDTClassifier,
    ShortRuleRegressor,
)
from dtexplain.estimators.base import TreeClassifier, TreeRegressor
from dtexplain.estimators.imported import from_sklearn
from dtexplain.estimators.loading import load
from dtexplain.estimators.rashomon import RashomonSet, rashomon_set
from dtexplain.estimators.short_rules import ShortRuleClassifier, SingleLeafWarning
from dtexplain.estimators.tradeoff import Frontier, frontier
from dtexplain.metrics import Metrics, measure
from dtexplain.training import Training
from dtexplain.tree import Node, Tree

__version__ = "0.3.0"

__all__ = [
    "BayesianTreeClassifier",
    "CARTClassifier",
    "CARTRegressor",
    "ColumnWarning",
    "EC2Classifier",
    "Frontier",
    "GreedyClassifier",
    "Metrics",
    "Node",
    "OptimalTreeClassifier",
    "RashomonSet",
    "RiskRuleClassifier",
    "SERDTClassifier",
    "ShortRuleClassifier",
    "ShortRuleRegressor",
    "SingleLeafWarning",
    "Training",
    "Tree",
    "TreeClassifier",
    "TreeRegressor",
    "Tsallis",
    "from_sklearn",
    "frontier",
    "load",
    "measure",
    "rashomon_set",
]

_ON_DEMAND = (
    "bayesian",
    "course",
    "datasets",
    "experiments",
    "explain",
    "plot",
    "pruning",
    "theory",
    "tuning",
)


def __getattr__(name: str) -> ModuleType:
    """Import a subpackage when it is first used, so that fitting never loads matplotlib."""
    if name in _ON_DEMAND:
        return import_module(f"dtexplain.{name}")
    raise AttributeError(f"module 'dtexplain' has no attribute {name!r}")
