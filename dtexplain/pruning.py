"""Pruning: functions from a tree to one of its subtrees.

Here a *subtree* is not what hangs below a node. It keeps the root, and turns some nodes into
leaves, each of which predicts from all the training rows that reach it. There are four ways:

- `merge_leaves` drops the splits that change no prediction;
- `prune_on_validation` drops those that do not help on rows which the tree has not seen;
- `prune_for_explanation` makes every leaf, and every attribute of an explanation, pay its way;
- `prune_cost_complexity` charges for leaves alone, and can list its answers for all penalties.

Every function takes threshold and multiway trees alike, and prefers the smaller tree when two are
equally good. In a regression tree, error means squared error.
"""

from __future__ import annotations

import heapq
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from dtexplain.arguments import numbers, one_of
from dtexplain.criteria import Criterion, CriterionLike, Error, SquaredError, resolve
from dtexplain.objective import Objective
from dtexplain.statistics import ROUNDING, Statistics
from dtexplain.tree import Array, Tree

__all__ = [
    "PruningPath",
    "cost_complexity_path",
    "merge_leaves",
    "prune_cost_complexity",
    "prune_for_explanation",
    "prune_on_validation",
]

Cost: TypeAlias = Literal["impurity", "error"]

_SAME_PENALTY = 1e-10  # relative: breakpoints this close differ by rounding error alone


# Merging leaves


def merge_leaves(tree: Tree) -> Tree:
    """Merge sibling leaves that predict the same class, repeatedly.

    Parameters
    ----------
    tree : The tree.

    Returns
    -------
    The smallest subtree that makes the same predictions.

    Examples
    --------
    >>> from dtexplain import Node, Tree
    >>> root = Node(0, 1.5, [Node(), Node(0, 2.5, [Node(), Node()])])
    >>> merge_leaves(Tree.from_nodes(root).fitted_to([[1], [2], [3]], ["a", "b", "b"]))
    Tree(leaves=2, depth=1)
    """
    is_needed = _needed_splits(tree)
    return tree if is_needed.sum() == np.sum(~tree.is_leaf) else tree.collapsed(~is_needed)


def merged_into(tree: Tree) -> Array:
    """For each node, the one that stands for it after merging: itself, or one above it."""
    is_needed = _needed_splits(tree)
    into = np.arange(tree.n_nodes)
    for level in tree.levels[1:]:
        parent = tree.parent[level]
        into[level] = np.where(is_needed[parent], into[level], into[parent])
    return into


def _needed_splits(tree: Tree) -> Array:
    """Whether some node below each node predicts otherwise than it does."""
    differs = tree.prediction != tree.prediction[tree.parent]  # the root's entry is never read
    is_needed = np.zeros(tree.n_nodes, dtype=bool)
    for level in reversed(tree.levels[1:]):
        matters = differs[level] | is_needed[level]
        parents = tree.parent[level][matters]
        is_needed[parents] = True
    return is_needed


# Pruning on a validation set


def prune_on_validation(tree: Any, X: Any, y: Any, *, decimals: int | None = None) -> Any:
    """Merge sibling leaves, bottom-up and left first, unless accuracy on ``X``, ``y`` falls.

    This is the pruning of Souza, Cicalese, Laber and Molinaro (2022, section E.8). It is a variant
    of Quinlan's reduced-error pruning, which may also replace a whole subtree in one step.

    Parameters
    ----------
    tree : A tree, or a fitted model.
    X, y : The validation rows: floats for a tree, or a raw table for a model.
    decimals : Compare accuracies after rounding them so. The paper's tables use 3.

    Returns
    -------
    The subtree, or a new model.

    Examples
    --------
    >>> from dtexplain import Node, Tree
    >>> root = Node(0, 1.5, [Node(), Node(0, 2.5, [Node(), Node()])])
    >>> tree = Tree.from_nodes(root).fitted_to([[1], [2], [2], [3]], ["a", "b", "b", "a"])
    >>> prune_on_validation(tree, [[1], [2], [3]], ["a", "b", "b"])
    Tree(leaves=2, depth=1)
    """
    if not isinstance(tree, Tree):
        return tree._pruned_on_validation(X, y, decimals)
    return tree.collapsed(cut_on_validation(tree, X, y, decimals))


def cut_on_validation(tree: Tree, X: ArrayLike, y: ArrayLike, decimals: int | None) -> list[int]:
    """The nodes that `prune_on_validation` turns into leaves."""
    hits = _hits(tree, X, y).tolist()

    def merit(correct: float) -> float:
        """What is compared: the number of correct rows, or the rounded accuracy."""
        return correct if decimals is None else round(correct / np.size(y), decimals)

    cut = []
    is_leaf = tree.is_leaf.tolist()
    correct = sum(hits[leaf] for leaf in tree.leaves)
    for node in _splits_in_postorder(tree):
        children = tree.children(node)
        if all(is_leaf[child] for child in children):
            correct_after = correct + hits[node] - sum(hits[child] for child in children)
            if merit(correct_after) >= merit(correct):
                cut.append(node)
                is_leaf[node] = True
                correct = correct_after
    return cut


def _splits_in_postorder(tree: Tree) -> list[int]:
    """The inner nodes, each after all that lie below it or to its left."""
    order = []
    stack = [0]
    while stack:
        node = stack.pop()
        if not tree.is_leaf[node]:
            order.append(node)
            stack.extend(tree.children(node))
    return order[::-1]


def _hits(tree: Tree, X: ArrayLike, y: ArrayLike) -> Array:
    """For each node, how many of its rows it predicts rightly; or minus their squared error."""
    leaves = tree.apply(X)
    y = np.asarray(y)
    if y.shape != leaves.shape or not len(leaves):
        raise ValueError(
            f"X has {len(leaves)} rows and y has shape {y.shape}; "
            "give at least one row, and one label for each."
        )
    if tree.is_regression:
        y = y.astype(float)
        if not np.isfinite(y).all():
            raise ValueError("y has a missing or infinite value. Drop those rows.")
        # The error is the rows' own spread, plus the distance from their mean to the prediction.
        rows = tree._filled(leaves, y, tree.classes, None).statistics
        offset = rows.value[:, 0] - tree.prediction
        hits: Array = -SquaredError().loss(rows) - rows.weight * offset**2
        return hits
    by_class = [np.bincount(leaves[y == label], minlength=tree.n_nodes) for label in tree.classes]
    counts = tree.summed_up(np.column_stack(by_class))
    if not counts.any():
        raise ValueError(f"y has none of the tree's classes, which are {tree.classes.tolist()}.")
    return counts[np.arange(tree.n_nodes), tree.decision]


# Pruning for short explanations


def prune_for_explanation(tree: Tree, explanation_cost: float, leaf_cost: float) -> Tree:
    """The subtree of least ``error rate + explanation_cost * expl_avg + leaf_cost * leaves / n``.

    Errors are training errors, and n is the total weight.

    Parameters
    ----------
    tree : The tree.
    explanation_cost : The error rate that one more attribute in every explanation must save.
    leaf_cost : The number of errors that a leaf must save.

    Returns
    -------
    The smallest such subtree.

    Examples
    --------
    >>> from dtexplain import Node, Tree
    >>> root = Node(0, 0.5, [Node(), Node(1, 0.5, [Node(), Node()])])
    >>> X = [[0, 0]] * 10 + [[1, 0]] * 9 + [[1, 1]]
    >>> tree = Tree.from_nodes(root).fitted_to(X, [0] * 10 + [1] * 9 + [0])
    >>> prune_for_explanation(tree, explanation_cost=0.2, leaf_cost=0)
    Tree(leaves=2, depth=1)
    """
    numbers().check("explanation_cost", explanation_cost)
    numbers().check("leaf_cost", leaf_cost)
    return prune(tree, Objective(_criterion(tree, "error"), explanation_cost, leaf_cost))


def prune(tree: Tree, objective: Objective) -> Tree:
    """The smallest subtree of least objective.

    A leaf adds its loss and ``leaf_cost`` to the objective. A split lengthens each of its rows'
    explanations by one if its attribute is new on the path, and then adds ``explanation_cost``
    times their weight. Neither depends on what is pruned elsewhere, so one pass up is exact::

        best(node) = min(what it adds as a leaf, what it adds as a split + Σ best(child))
    """
    nodes = _statistics(tree)
    as_leaf = objective.of_leaves(nodes)
    # At first this is the cost of the split alone. Each child then adds the least that it can.
    as_split = np.where(tree.is_leaf, np.inf, objective.of_splits(nodes, ~tree.is_repeat))
    for level in reversed(tree.levels[1:]):
        np.add.at(as_split, tree.parent[level], np.minimum(as_leaf[level], as_split[level]))
    return tree.collapsed(as_leaf <= as_split + ROUNDING * objective.criterion.scale(nodes))


# Cost-complexity pruning


def prune_cost_complexity(
    tree: Tree, alpha: float, cost: Cost = "impurity", criterion: CriterionLike = "gini"
) -> Tree:
    """The smallest subtree that minimises ``cost + alpha * leaves``.

    Parameters
    ----------
    tree : The tree.
    alpha : The penalty for a leaf. At 0, only splits that lower the cost by nothing are removed.
    cost : "impurity" is the leaves' mean impurity, as in scikit-learn. "error" is the training
        error rate, as in Breiman, Friedman, Olshen and Stone (1984).
    criterion : The impurity, as for the CART learners. For a regression tree, squared error by
        default.

    Returns
    -------
    The subtree.
    """
    return cost_complexity_path(tree, cost, criterion).subtree(alpha)


@dataclass(frozen=True, eq=False)
class PruningPath:
    """Every result of cost-complexity pruning on one tree: nested subtrees, largest first.

    Attributes
    ----------
    tree : The unpruned tree.
    alphas : Increasing penalties, from 0. Subtree i is best from ``alphas[i]`` up to the next one.
    step : For each node, the first subtree in which it no longer holds a split.
    node_costs : For each node, what it adds to the cost of a subtree in which it is a leaf.
    """

    tree: Tree
    alphas: Array
    step: Array
    node_costs: Array

    def subtree(self, alpha: float) -> Tree:
        """The subtree that is best at the penalty ``alpha``."""
        numbers().check("alpha", alpha)
        return self.tree.collapsed(self.alphas[self.step] <= alpha)

    @property
    def n_leaves(self) -> Array:
        """The number of leaves of each subtree."""
        return self.sum_over_leaves(np.ones(self.tree.n_nodes, dtype=np.intp))

    @property
    def costs(self) -> Array:
        """The training cost of each subtree."""
        return self.sum_over_leaves(self.node_costs)

    def error_rates(self, X: ArrayLike, y: ArrayLike) -> Array:
        """The proportion of the rows that each subtree gets wrong, or its mean squared error."""
        most_hits = 0 if self.tree.is_regression else np.size(y)
        rates: Array = (most_hits - self.sum_over_leaves(_hits(self.tree, X, y))) / np.size(y)
        return rates

    def sum_over_leaves(self, values: Array) -> Array:
        """For each subtree, the sum over its leaves of ``values``, which has an entry per node."""
        change = np.zeros(len(self.alphas), dtype=values.dtype)
        np.add.at(change, self.step, values)  # a node is a leaf from its own step ...
        np.subtract.at(change, self.step[self.tree.parent[1:]], values[1:])  # ... to its parent's
        return np.cumsum(change)


def cost_complexity_path(
    tree: Tree, cost: Cost = "impurity", criterion: CriterionLike = "gini"
) -> PruningPath:
    """The penalties at which `prune_cost_complexity` changes its answer, and the answers.

    Turning a node into a leaf raises the cost and saves some leaves. The *weakest link* is the node
    at which the cost rises least for each leaf saved, and that ratio is the penalty at which it
    goes. Cutting the weakest link again and again gives every answer. Links that are equally weak
    go together, so no penalty is repeated or negative. The time is O(L log² L) for L leaves.

    Parameters
    ----------
    tree, cost, criterion : As for `prune_cost_complexity`.

    Returns
    -------
    The nested subtrees, with their penalties.

    Examples
    --------
    Cutting either split of this tree makes one of the four rows wrong. Cutting the root saves two
    leaves for that, and the lower split only one. So the root is the weakest link, at 0.25 / 2.

    >>> from dtexplain import Node, Tree
    >>> root = Node(0, 1.5, [Node(), Node(0, 2.5, [Node(), Node()])])
    >>> tree = Tree.from_nodes(root).fitted_to([[0], [1], [2], [3]], [0, 0, 1, 0])
    >>> path = cost_complexity_path(tree, cost="error")
    >>> path.alphas.tolist(), path.n_leaves.tolist()
    ([0.0, 0.125], [3, 1])
    >>> cost_complexity_path(tree, cost="impurity").alphas.tolist()
    [0.0, 0.1875]
    """
    nodes = _statistics(tree)
    judge = _criterion(tree, cost, criterion)
    penalty = _penalties_that_prune(tree, judge)  # at which each split goes
    for level in tree.levels[1:]:  # a split goes no later than the split above it
        penalty[level] = np.minimum(penalty[level], penalty[tree.parent[level]])
    # Sort the penalties and number them: [0.2, 0, 0.1] gives the steps [2, 0, 1].
    distinct, position = np.unique(penalty, return_inverse=True)
    is_new = np.append(True, np.diff(distinct) > _SAME_PENALTY * distinct[1:])
    step = np.cumsum(is_new)[position] - 1
    total_weight = nodes.weight[0]
    costs = judge.loss(nodes) / total_weight
    return PruningPath(tree, distinct[is_new] / total_weight, step, costs)


def gains(tree: Tree, criterion: Criterion) -> Array:
    """How much each node's split lowers the loss; 0 at a leaf."""
    loss = criterion.loss(tree.statistics)
    of_children = np.bincount(tree.parent[1:], loss[1:], tree.n_nodes)
    return np.where(tree.is_leaf, 0, loss - of_children)


# The rest is for a second reading: how the weakest links are found without a search for each.


class _Link(NamedTuple):
    """Splits that are pruned together, once the penalty reaches ``saved / added``."""

    minus_penalty: float  # a heap gives its least entry first, and we want the highest penalty
    saved: float  # the cost that the splits save
    added: int  # the leaves that they add


def _penalties_that_prune(tree: Tree, criterion: Criterion) -> Array:
    """For each node, the least penalty at which it is best as a leaf, whatever happens above it.

    Alone, a split would go when the penalty reaches what it saves for each leaf that it adds. But
    to cut it is to cut all that lies below it too. So a link below it with a higher penalty holds
    it up, and the two become one link, which goes at their joint saving for each leaf.
    """
    saving = gains(tree, criterion)
    negligible = ROUNDING * criterion.scale(tree.statistics)
    penalty = np.zeros(tree.n_nodes)
    links_below: dict[int, list[_Link]] = {}
    for node in reversed(np.flatnonzero(~tree.is_leaf).tolist()):
        # Pour the children's smaller heaps into the largest, so that a link seldom has to move.
        heaps = [links_below.pop(child, []) for child in tree.children(node)]
        *smaller, links = sorted(heaps, key=len)
        for heap in smaller:
            for link in heap:
                heapq.heappush(links, link)
        saved = float(saving[node])
        added = len(heaps) - 1
        while links and -links[0].minus_penalty >= saved / added:
            highest = heapq.heappop(links)
            saved += highest.saved
            added += highest.added
        if saved > negligible[node]:
            penalty[node] = saved / added
            heapq.heappush(links, _Link(-saved / added, saved, added))
            links_below[node] = links
    return penalty


def _criterion(tree: Tree, cost: Cost, criterion: CriterionLike = "gini") -> Criterion:
    """The criterion that a pruner's ``cost`` names."""
    one_of("impurity", "error").check("cost", cost)
    if not tree.is_regression:
        return Error() if cost == "error" else resolve(criterion)
    if cost == "error" or criterion == "gini":  # the default, which is for classes
        return SquaredError()
    return resolve(criterion, is_regression=True)


def _statistics(tree: Tree) -> Statistics:
    if not tree.weights[0].any():
        raise ValueError("The tree has no training rows to prune by: use tree.fitted_to(X, y).")
    return tree.statistics
