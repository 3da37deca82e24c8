"""The learners that minimise a loss and explanation size together, by lookahead.

All three measure the table's noise with a pilot tree, set their penalties by it, and search for the
tree of least loss plus penalties. They differ in the loss.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from dtexplain import values
from dtexplain.arguments import numbers, one_of, whole_numbers
from dtexplain.criteria import Criterion, Entropy, Error, Poisson, SquaredError
from dtexplain.estimators.base import TreeClassifier, TreeRegressor
from dtexplain.estimators.growing import constraints_of
from dtexplain.estimators.parameters import SHARED, Description, argument, learner
from dtexplain.growth import noise
from dtexplain.growth.constraints import Constraints
from dtexplain.growth.lookahead import Lookahead
from dtexplain.growth.short_tree import Search
from dtexplain.growth.teacher import Teacher, smoothed
from dtexplain.messages import progress_bar, warn
from dtexplain.objective import Objective
from dtexplain.training import Training
from dtexplain.tree import Tree

_MOST_LEAST = 1 / 20  # no limit that the noise sets is above this proportion of the rows


class Recipe(NamedTuple):
    """The settings in which the search for risks differs from that for numbers."""

    explanation_cost: float  # of the explained variance, for one more attribute in every rule
    leaf_cost: float  # the variances that a leaf must save, even if y is all the teacher's
    least_leaf: int  # in rows, even on a clean table
    n_bins: int  # in a rollout
    teacher: Teacher


# A number rewards finer thresholds than a label does. It may have a long tail, which easily passes
# for a clear effect, so its teacher needs much doubt.
NUMBERS = Recipe(
    explanation_cost=0.022,
    leaf_cost=3.8,
    least_leaf=0,
    n_bins=64,
    teacher=Teacher(rounds=12, least_depth=4, doubt=10.0),
)
# A label says less than a number, so its teacher needs more rounds and shallower trees. As that
# teacher doubts less, a leaf must save more. Under ten rows cannot show a probability.
RISKS = Recipe(
    explanation_cost=0.026,
    leaf_cost=5.2,
    least_leaf=10,
    n_bins=32,
    teacher=Teacher(rounds=20, least_depth=3, doubt=4.0),
)

COST = numbers() | one_of(None)
VARIANCE_COST = Description(
    COST,
    f"""The proportion of the explained variance that one more attribute in every rule must save.
    None means {NUMBERS.explanation_cost} for numbers and {RISKS.explanation_cost} for risks.""",
)
NOISE_COST = Description(
    COST,
    """The squared error that a leaf must save, in multiples of the variance that is left. None
    follows the noise.""",
)
MAX_LEAF_NODES = Description(whole_numbers(2) | one_of(None), "The most rules in the whole model.")
LEAST_LEAF = Description(
    SHARED["min_samples_leaf"].allowed | one_of(None),
    "The fewest training rows in a leaf. None follows the noise.",
)
LEAST_CATEGORY = Description(COST, SHARED["min_category_weight"].text + " None follows the noise.")
SHRINKAGE = """A node's value is its training mean, pulled towards its parent's value as if so many
    more rows had that. None smooths the values as far as the noise calls for."""


class SingleLeafWarning(UserWarning):
    """No split was worth its cost, so the model gives every row the same prediction."""


@learner
class ShortRuleClassifier(TreeClassifier):
    """A tree that is grown by lookahead to be both accurate and short to explain.

    It seeks the least ``error rate + explanation_cost * expl_avg + leaf_cost * leaves / n`` on the
    training rows, where n is their total weight. Each node tries a shortlist of splits, completes
    each one's subtree greedily, and keeps the best. Thresholds are then rounded where that costs
    little, and the tree is pruned exactly. The search is a heuristic, without SER-DT's guarantee.
    It counts errors, so its probabilities are crude: for those, use :class:`RiskRuleClassifier`.

    Attributes
    ----------
    explanation_cost_, leaf_cost_ : The penalties that were used, whether given or chosen.

    Examples
    --------
    The second attribute gives the best first split, but the first tells the whole story:

    >>> X = [[1, 0], [2, 1], [3, 0], [3, 1], [4, 1]]
    >>> ShortRuleClassifier(leaf_cost=0).fit(X, [0, 1, 0, 0, 1]).metrics().expl_wc
    1
    """

    explanation_cost: float | None = argument(
        None,
        COST,
        """The error rate that one more attribute in every row's rule must save. None follows the
        noise: a noisy table has less to save, and is charged less.""",
    )
    leaf_cost: float | None = argument(
        None,
        COST,
        """The training errors that a leaf must save. None follows the noise: just over 1 on a clean
        table, and more than a split would save by chance on a noisy one.""",
    )
    max_leaf_nodes: int | None = argument(None, *MAX_LEAF_NODES)
    max_attributes: int | None = None
    max_depth: int | None = 6
    max_explanation: int | None = None
    search_width: int = 4
    relative_weights: bool = True
    progress: bool | None = None
    min_samples_split: float = 2
    min_samples_leaf: float = 1
    min_weight_fraction_leaf: float = 0.0
    monotonic_cst: Any = None
    categorical_features: Any = None
    max_categories: int | None = None
    min_category_weight: float | None = argument(None, *LEAST_CATEGORY)
    class_weight: Any = None

    def grow(self, training: Training) -> Tree:
        rows = prepared(self, training)
        explanation_cost, chance = noise.label_penalties(rows)
        self.explanation_cost_ = given_or(self.explanation_cost, explanation_cost)
        self.leaf_cost_ = given_or(self.leaf_cost, chance)
        objective = Objective(Error(), self.explanation_cost_, self.leaf_cost_)
        limits = _limits(self, rows, handful=self.leaf_cost_)
        with _bar(self) as bar:
            lookahead = Lookahead(objective, self.search_width, advance=bar.update)
            search = Search(lookahead, Entropy(), limits, self.max_leaf_nodes, self.max_attributes)
            tree = search.tree(rows, chance)
        if tree.n_nodes == 1:
            warn(why_one_class(tree, self.leaf_cost_), SingleLeafWarning)
        return _finished(tree, rows, None)

    def _refitted(self, tree: Tree, training: Training) -> Tree:
        rows = prepared(self, training)
        return _finished(rows.tree(tree), rows, None)


@learner
class RiskRuleClassifier(TreeClassifier):
    """A tree with short rules whose leaves state probabilities that can be trusted.

    It is :class:`ShortRuleRegressor` for the indicator of each class, so its loss is the Brier
    score. Two leaves that predict the same class stay apart if their risks differ, until
    :meth:`with_threshold` turns the risks into a decision. No probability is 0 or 1. With more than
    two classes there is no teacher.

    Attributes
    ----------
    explanation_cost_, leaf_cost_ : The penalties that were used, whether given or chosen.

    Examples
    --------
    >>> X, y = [[0]] * 900 + [[1]] * 100, [1] * 18 + [0] * 882 + [1] * 25 + [0] * 75
    >>> RiskRuleClassifier().fit(X, y).predict_proba([[0], [1]])[:, 1].round(2).tolist()
    [0.02, 0.23]
    """

    explanation_cost: float | None = argument(None, *VARIANCE_COST)
    leaf_cost: float | None = argument(None, *NOISE_COST)
    max_leaf_nodes: int | None = argument(None, *MAX_LEAF_NODES)
    max_attributes: int | None = None
    shrinkage: float | None = argument(None, numbers(above=True) | one_of(None), SHRINKAGE)
    max_depth: int | None = 6
    max_explanation: int | None = None
    search_width: int = 4
    relative_weights: bool = True
    progress: bool | None = None
    min_samples_split: float = 2
    min_samples_leaf: float | None = argument(None, *LEAST_LEAF)
    min_weight_fraction_leaf: float = 0.0
    monotonic_cst: Any = None
    categorical_features: Any = None
    max_categories: int | None = 8
    min_category_weight: float | None = argument(None, *LEAST_CATEGORY)
    class_weight: Any = None

    def grow(self, training: Training) -> Tree:
        rows = prepared(self, training)
        if len(rows.classes) == 2:
            indicator = replace(rows, y=rows.y.astype(float), classes=np.empty(0))
            smooth, _ = _estimated(self, indicator, SquaredError(), RISKS)
            risk = smooth.value.clip(0, 1)
            tree = replace(rows.tree(smooth), estimates=np.hstack([1 - risk, risk]))
            pull = None
        else:
            tree, pull = _estimated(self, rows, self._criterion, RISKS)
        if self.shrinkage is not None:
            return _finished(rows.tree(tree), rows, self.shrinkage)
        return _finished(tree, rows, pull)

    def _refitted(self, tree: Tree, training: Training) -> Tree:
        rows = prepared(self, training)
        return _finished(rows.tree(tree), rows, self.shrinkage)


@learner
class ShortRuleRegressor(TreeRegressor):
    """A regression tree that is grown by lookahead to be both accurate and short to explain.

    It is :class:`ShortRuleClassifier` with squared error or Poisson deviance for its loss. A greedy
    pilot tree first parts the variance of y into what a tree explains and what is left, and the two
    penalties are measured in those. So the units of y do not matter.

    The tree is fitted to a smoothed y. The few wild values are drawn in, and each value is moved
    towards the estimate of a small boosted model, the *teacher*: the noisier the table, the
    further. A leaf's value returns to its rows' true mean as far as those rows agree.

    Attributes
    ----------
    explanation_cost_, leaf_cost_ : The penalties that were used, whether given or chosen.

    Examples
    --------
    >>> X = [[size] for size in range(100)]
    >>> model = ShortRuleRegressor().fit(X, [80] * 60 + [200] * 40)
    >>> model.predict([[10], [90]]).tolist()
    [80.0, 200.0]
    """

    criterion: str = argument(
        "squared_error",
        one_of("squared_error", "poisson"),
        """The loss. Poisson deviance suits counts, rates and skewed amounts, none of them negative.
        For counts over different exposures, fit the rates, and weigh each by its exposure.""",
    )
    explanation_cost: float | None = argument(None, *VARIANCE_COST)
    leaf_cost: float | None = argument(None, *NOISE_COST)
    max_leaf_nodes: int | None = argument(None, *MAX_LEAF_NODES)
    max_attributes: int | None = None
    shrinkage: float | None = argument(None, COST, SHRINKAGE)
    max_depth: int | None = 6
    max_explanation: int | None = None
    search_width: int = 4
    relative_weights: bool = True
    progress: bool | None = None
    min_samples_split: float = 2
    min_samples_leaf: float | None = argument(None, *LEAST_LEAF)
    min_weight_fraction_leaf: float = 0.0
    monotonic_cst: Any = None
    categorical_features: Any = None
    max_categories: int | None = 8
    min_category_weight: float | None = argument(None, *LEAST_CATEGORY)

    def grow(self, training: Training) -> Tree:
        self._criterion.check(training.y, training.weights)
        rows = prepared(self, training)
        smooth, _ = _estimated(self, noise.without_wild_values(rows), self._criterion, NUMBERS)
        tree = rows.tree(smooth)
        if self.shrinkage is None:
            tree = values.corrected(tree, smooth.statistics.mean)
        if isinstance(self._criterion, Poisson):  # rows with no event agree, but prove no rate of 0
            has_event = tree.statistics.value > 0
            tree = replace(tree, estimates=np.where(has_event, tree.value, smooth.value))
        return _finished(tree, rows, self.shrinkage or 0.0)

    def _refitted(self, tree: Tree, training: Training) -> Tree:
        rows = prepared(self, training)
        return _finished(rows.tree(tree), rows, self.shrinkage or 0.0)


def prepared(model: Any, training: Training) -> Training:
    """The rows, freed of their order, and of their weights' scale if that is not to matter."""
    rows = noise.in_order(training)
    return noise.effective(rows) if model.relative_weights else rows


def given_or(value: float | None, otherwise: float) -> float:
    """An argument's value, unless it is None."""
    return float(otherwise if value is None else value)


def _limits(model: Any, rows: Training, handful: float) -> Constraints:
    """The model's constraints. Where it leaves one to the noise, a ``handful`` of rows sets it."""
    most = _MOST_LEAST * rows.total_weight
    limits = replace(constraints_of(model, rows), doubts_sets=True)
    if model.min_samples_leaf is None:
        limits = replace(limits, min_weight=max(limits.min_weight, min(handful, most)))
    if model.min_category_weight is None:  # at least 2, so that no rule names a single row
        limits = replace(limits, min_category_weight=min(max(handful, 2), most))
    return limits


def _bar(model: Any) -> Any:
    is_one_search = not (model.max_leaf_nodes or model.max_attributes)
    total = model.max_depth if is_one_search else None
    if model.progress is None:
        return progress_bar("growing", total, "level")
    return tqdm(desc="growing", total=total, unit="level", disable=not model.progress)


def _estimated(
    model: Any, rows: Training, criterion: Criterion, recipe: Recipe
) -> tuple[Tree, float]:
    """The tree for a smoothed y, with that y's statistics; and how many rows are a handful."""
    found = noise.noise_of(rows, criterion)
    limits = _limits(model, rows, max(found.handful, recipe.least_leaf))
    taught = 0.0 if len(rows.classes) else found.taught
    chance = found.leaf_cost(recipe.leaf_cost, taught)
    model.explanation_cost_ = given_or(model.explanation_cost, recipe.explanation_cost)
    model.leaf_cost_ = given_or(model.leaf_cost, chance)
    objective = Objective(
        criterion, model.explanation_cost_ * found.explained, model.leaf_cost_ * found.left
    )
    with _bar(model) as bar:
        if taught:
            rows = smoothed(rows, taught, recipe.teacher, limits, bar.update)
        lookahead = Lookahead(objective, model.search_width, recipe.n_bins, advance=bar.update)
        search = Search(lookahead, criterion, limits, model.max_leaf_nodes, model.max_attributes)
        tree = search.tree(rows, chance * found.left)
    if tree.n_nodes == 1:
        why = "no split that was tried stands out from the noise. Lower leaf_cost to keep more."
        if not rows.statistics.is_mixed[0]:
            why = "every row has the same y."
        warn(f"The tree is a single leaf: {why}", SingleLeafWarning)
    return tree, max(found.handful, 1.0)


def _finished(tree: Tree, rows: Training, shrinkage: float | None) -> Tree:
    """The tree with its values shrunk and monotone.

    A shrinkage of None is one row's worth: enough that no probability is 0 or 1, and too little to
    change what a leaf of one class decides.
    """
    one_row = 1.0 if rows.weights is None else min(rows.weights.min(), 1.0)
    tree = values.shrunk(tree, given_or(shrinkage, one_row))
    return values.monotone(tree, rows.direction)


def why_one_class(tree: Tree, leaf_cost: float) -> str:
    """The message for a classifier that is a single leaf."""
    total = tree.weights.sum()
    majority = tree.weights.max()
    if majority == total:
        why = "the rows have only one class."
    elif total - majority <= leaf_cost:
        why = (
            f"the rows of the other classes weigh {total - majority:g} in all, and a new leaf "
            f"must save more than leaf_cost={leaf_cost:g}. Lower leaf_cost."
        )
    else:
        why = (
            f"that class has {majority / total:.1%} of the weight, and no split that was tried "
            "saved enough errors to pay its cost. If the rarer classes matter, use "
            "RiskRuleClassifier or class_weight='balanced'; otherwise lower explanation_cost or "
            "leaf_cost."
        )
    label = tree.classes.tolist()[tree.majority[0]]
    return f"The tree is a single leaf that always predicts {label!r}: {why}"
