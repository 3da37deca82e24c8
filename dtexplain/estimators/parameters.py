"""The learners' arguments: what each may hold, and its description.

A learner is a class whose annotated attributes are its arguments. It describes its own with
:func:`argument`. Those that several learners take are described once, in ``SHARED``, and the
learner gives only a default.
"""

from __future__ import annotations

import inspect
import re
import textwrap
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, TypeVar, dataclass_transform

import numpy as np

from dtexplain.arguments import Allowed, numbers, one_of, whole_numbers

Learner = TypeVar("Learner", bound=type)


class Description(NamedTuple):
    """What an argument may hold, and what it does."""

    allowed: Allowed
    text: str


def checked_later(words: str) -> Allowed:
    """Values that the code which reads them checks, often against the table."""
    return Allowed(words, lambda value: True)


LIMIT = whole_numbers(1) | one_of(None)
FLAG = one_of(True, False)
PROPORTION = Allowed(
    "a proportion above 0 and at most 1.0",
    lambda value: isinstance(value, float | np.floating) and 0 < value <= 1,
)

SHARED = {
    "criterion": Description(
        checked_later("'gini', 'entropy' (or 'log_loss'), a Tsallis, or a function"),
        """The impurity. A function takes one vector of class proportions and returns a number. It
        is called for every candidate split, so it suits small tables.""",
    ),
    "max_depth": Description(LIMIT, "The most splits on a path."),
    "max_explanation": Description(
        LIMIT, "The most distinct attributes on a path. No rule ever uses more."
    ),
    "max_leaf_nodes": Description(
        whole_numbers(2) | one_of(None),
        "Grow best-first, always making the split that lowers impurity most, up to so many leaves.",
    ),
    "max_attributes": Description(LIMIT, "The most attributes that the whole model may use."),
    "search_width": Description(
        whole_numbers(1, 32),
        """How widely to search. A node tries up to 6 splits at 1, 27 at 4 and 552 at 32. Above the
        default, a fit takes much longer and gains little on average.""",
    ),
    "relative_weights": Description(
        FLAG,
        """Whether only the ratios of the weights matter. They are then scaled, class weights
        included, to sum to the effective number of rows. Set it to False if a weight counts
        identical rows.""",
    ),
    "progress": Description(
        one_of(True, False, None),
        """Show a progress bar. None shows one in a terminal or a notebook, once a fit has been
        slow.""",
    ),
    "min_samples_split": Description(
        whole_numbers(2) | PROPORTION, "The fewest training rows in a node that is split."
    ),
    "min_samples_leaf": Description(
        whole_numbers(1) | PROPORTION, "The fewest training rows in a leaf."
    ),
    "min_weight_fraction_leaf": Description(
        numbers(0, 0.5), "The least proportion of the training weight in a leaf."
    ),
    "min_impurity_decrease": Description(
        numbers(),
        "The least that a split must take off the mean impurity of all rows, as in scikit-learn.",
    ),
    "ccp_alpha": Description(
        numbers(),
        "The penalty for a leaf in cost-complexity pruning, as in scikit-learn. 0 prunes nothing.",
    ),
    "ccp_cost": Description(
        one_of("impurity", "error"),
        "What ``ccp_alpha`` is traded against: the leaves' impurity or the training error rate.",
    ),
    "max_features": Description(
        whole_numbers(1) | PROPORTION | one_of("sqrt", "log2", None),
        "How many attributes each node draws to choose from. None means all of them.",
    ),
    "splitter": Description(
        one_of("best"), "Each node takes its best split. scikit-learn's 'random' is not offered."
    ),
    "random_state": Description(
        checked_later("a whole number, a RandomState, or None"),
        "Fixes the draws of ``max_features``. Nothing else is random.",
    ),
    "monotonic_cst": Description(
        checked_later("a dict, a list with an entry for each column, or None"),
        """For a column, 1 if the prediction may only rise with it, and -1 if it may only fall. A
        classifier needs two classes, and the prediction is the probability of ``classes_[1]``, or
        of the class that is named, as in ``{"Income": {"bad": -1}}``. It says nothing of missing
        values.""",
    ),
    "max_categories": Description(
        LIMIT, "The most categories that a rule may list for one attribute."
    ),
    "min_category_weight": Description(
        numbers(),
        """A category with less weight than this in a node is not listed there. All such categories
        go one way, with those that training never saw.""",
    ),
    "categorical_features": Description(
        checked_later("a list of columns, a mask, or None"),
        "Columns to read as unordered categories, although they hold numbers or look like ids.",
    ),
    "class_weight": Description(
        checked_later("a dict from labels to weights, 'balanced', or None"),
        """Multiplies the weights of each class's rows. That distorts the probabilities, whereas
        :meth:`~dtexplain.TreeClassifier.with_threshold` moves the decision and leaves them
        alone.""",
    ),
    "merge_leaves": Description(
        FLAG,
        """Merge sibling leaves that predict the same class into one rule. That changes no
        prediction and no probability.""",
    ),
}


def argument(default: Any, allowed: Allowed, text: str) -> Any:
    """An argument that is a learner's own, with its default, its values and its description."""
    return field(default=default, metadata={"description": Description(allowed, text)})


@dataclass_transform(kw_only_default=True, eq_default=False)
def learner(cls: Learner) -> Learner:
    """Give a learner its ``__init__``, and list its arguments and methods in its docstring."""
    made: Any = dataclass(kw_only=True, eq=False, repr=False)(cls)
    made._allowed = {}
    lines = ["Parameters", "----------"]
    for each in fields(made):
        allowed, text = each.metadata.get("description") or SHARED[each.name]
        made._allowed[each.name] = allowed
        lines.append(f"{each.name} : default={each.default!r}")
        lines.append(_indented(f"{text} It takes {allowed.words}."))
    base = "TreeClassifier" if hasattr(cls, "predict_proba") else "TreeRegressor"
    lines += ["", "See Also", "--------"]
    lines.append("dtexplain.estimators.base.TreeEstimator : ``fit``, ``explain`` and the rest.")
    lines.append(f"dtexplain.{base} : The methods that only this kind of model has.")
    # These sections go between the opening paragraphs and the first heading.
    opening, *rest = re.split(r"\n\n(?=\w+\n---)", inspect.cleandoc(cls.__doc__ or ""))
    cls.__doc__ = "\n\n".join([opening, "\n".join(lines), *rest])
    return cls


def _indented(text: str) -> str:
    return textwrap.indent(textwrap.fill(" ".join(text.split()), 92), "    ")
