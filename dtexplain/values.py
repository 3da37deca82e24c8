"""Functions that change what a tree's nodes predict, and leave its splits alone."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from dtexplain.tree import Array, Tree

_LEAST_PROBABILITY = 1e-9
_DOUBT = 10.0  # a difference that a search has picked is half believed at √10 standard errors


def believed(difference: Array, variance: Array, doubt: float = _DOUBT) -> Array:
    """What proportion of each difference to keep, given the variance that chance gives it.

    A difference of √doubt standard errors is half believed.
    """
    squared = np.square(difference)
    doubted = squared + doubt * variance
    share: Array = np.divide(squared, doubted, out=np.zeros(doubted.shape), where=doubted > 0)
    return share


def corrected(tree: Tree, prior: Array) -> Tree:
    """In regression, move each node's value from ``prior`` to its mean, as far as is believable.

    So a mean that one wild row has made stays at its prior, and that of rows which agree is kept.
    """
    nodes = tree.statistics
    difference = nodes.mean - prior
    # The difference itself counts as one more squared error, or a single row would be certain.
    variance = (nodes.squares + np.square(difference)) / np.square(nodes.weight)
    value = prior + difference * believed(difference, variance)
    return replace(tree, estimates=value[:, None])


def shrunk(tree: Tree, shrinkage: float) -> Tree:
    """Pull each node's value towards its parent's, as if ``shrinkage`` more rows had that value.

    So a light leaf moves far and a heavy one hardly at all, and a leaf with no rows takes its
    parent's value. With any shrinkage, no probability is 0 or 1.
    """
    value = np.nan_to_num(tree.value)
    weight = tree.statistics.weight[:, None]
    pull = np.divide(shrinkage, weight + shrinkage, out=np.ones(weight.shape), where=weight > 0)
    for level in tree.levels[1:]:
        value[level] = (1 - pull[level]) * value[level] + pull[level] * value[tree.parent[level]]
    if shrinkage and len(tree.classes) > 1:
        value = np.maximum(value, _LEAST_PROBABILITY)
        value /= value.sum(axis=1, keepdims=True)
    return replace(tree, estimates=value)


def monotone(tree: Tree, direction: Array | None) -> Tree:
    """Clip the values, from the root down, so that they follow each attribute's ``direction``.

    Whatever is then pruned, no row's value moves against the direction as its attribute grows.
    """
    if direction is None:
        return tree
    value = tree.value[:, -1].copy()
    bounds = np.tile([-np.inf, np.inf], (tree.n_nodes, 1))
    # A missing value has no place in the order, so "is missing" binds nothing.
    sign = np.where(np.isfinite(tree.threshold), direction[tree.attribute], 0)
    for level in tree.levels[1:]:
        parents = tree.parent[level][::2]
        bounds[level] = bounds_below(bounds[parents], sign[parents], value[level])
        value[level] = value[level].clip(*bounds[level].T)
    estimates = value[:, None] if tree.is_regression else np.column_stack([1 - value, value])
    is_clipped = value != tree.value[:, -1]
    return replace(tree, estimates=np.where(is_clipped[:, None], estimates, tree.value))


def bounds_below(bounds: Array, direction: Array, value: Array) -> Array:
    """(children, 2): the least and greatest value below each child, given two children a parent.

    As in scikit-learn, a split on a constrained attribute parts its node's range at the middle of
    its children's values, so that not even cousins can cross.
    """
    below = bounds.repeat(2, axis=0)
    middle = value.clip(*below.T).reshape(-1, 2).mean(axis=1)
    bound = np.flatnonzero(direction)
    lower_child = 2 * bound + (direction[bound] < 0)
    below[lower_child, 1] = below[lower_child ^ 1, 0] = middle[bound]
    return below
