"""The step from one level to the next: send each row to its side, and sum up the children."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dtexplain.growth.level import NONE, Level, Paths, Splits
from dtexplain.statistics import ROUNDING, Array, Statistics
from dtexplain.values import bounds_below


class Children(NamedTuple):
    """The children of a level's splits: 2k and 2k + 1 are the left and right of ``parents[k]``.

    The rows of a node that is not split go to a spare pair of children, past the real ones.
    """

    parents: Array  # the nodes that were split
    of_row: Array  # each row's child
    rank: Array  # each row's rank in the ordering that its node chose
    nodes: Statistics
    paths: Paths


def split(level: Level, splits: Splits) -> Children:
    """Make a level's splits."""
    parents = np.flatnonzero(splits.ordering != NONE)
    n_children = 2 * len(parents)
    left_child = np.full(len(level), n_children)
    left_child[parents] = np.arange(0, n_children, 2)
    rank = _chosen_ranks(level, splits)
    child = left_child.take(level.node)
    child += rank > splits.threshold.astype(rank.dtype).take(level.node)
    nodes = summed(level, child, n_children)

    # A subset split lists its left side, so in some the two sides must change places.
    swapped = level.orderings.is_category[splits.ordering[parents]]
    if swapped.any():
        swapped &= _lists_right(level, splits, parents, child, nodes)
        new_number = np.arange(n_children + 2) ^ np.append(swapped, False).repeat(2)
        child = new_number.take(child)
        nodes = nodes.take(new_number[:-2])
    return Children(parents, child, rank, nodes, _inherited(level, splits, parents, swapped, nodes))


def next_level(level: Level, children: Children, opened: Array) -> Level:
    """The level of the children in ``opened``. The rows of the other children drop out."""
    number = np.full(len(children.nodes.samples) + 2, NONE)
    number[opened] = np.arange(len(opened))
    node = number.take(children.of_row)
    nodes = children.nodes.take(opened)
    rows = level.rows
    y = level.y
    if nodes.samples.sum() < len(rows):
        staying = np.flatnonzero(node != NONE)
        rows = rows.take(staying)
        node = node.take(staying)
        y = y.take(staying)
    paths = children.paths.take(opened)
    return replace(
        level, depth=level.depth + 1, rows=rows, node=node, y=y, nodes=nodes, paths=paths
    )


def summed(level: Level, child: Array, n_children: int) -> Statistics:
    """The statistics of the real children, given the child of each of the level's rows."""
    training = level.training
    weights = training.weights_of(level.rows)
    with_spares = Statistics.of(child, n_children + 2, level.y, len(training.classes), weights)
    return with_spares.take(slice(n_children))


def heavier_side(weight: Array) -> Array:
    """For each pair of children: -1 if the left one is heavier, 1 if the right one is, else 0."""
    left, right = weight.reshape(-1, 2).T
    side: Array = np.sign(right - left) * (np.abs(right - left) > ROUNDING * left)
    return side


def least_in(child: Array, ranks: Array, n_children: int) -> Array:
    """The least of the rows' ranks in each real child."""
    least = np.full(n_children + 2, ranks.max())
    np.minimum.at(least, child, ranks)
    return least[:n_children]


def _chosen_ranks(level: Level, splits: Splits) -> Array:
    """Each row's rank in the ordering that its node chose."""
    all_ranks = level.orderings.ranks
    cell = (splits.ordering * all_ranks.shape[1]).take(level.node)  # in the flattened ranks
    cell += level.rows
    rank: Array = all_ranks.take(cell)
    for ordering in set(splits.ordering.tolist()).intersection(level.orderings.of_categories):
        here = (splits.ordering == ordering).take(level.node)
        rank[here] = level.categories[ordering].rank[here]
    return rank


def _lists_right(
    level: Level, splits: Splits, parents: Array, child: Array, nodes: Statistics
) -> Array:
    """Whether each subset split should list its right side.

    It lists the lighter side, or in a tie the one with the first code, if the constraints let it.
    """
    codes = level.orderings.ranks[splits.ordering.take(level.node), level.rows]
    first_code = least_in(child, codes, len(nodes.samples))
    heavier = heavier_side(nodes.weight)
    lists_right = np.where(heavier == 0, first_code[1::2] < first_code[::2], heavier < 0)
    if level.constraints.limits_lists:
        for ordering in level.categories:
            at = np.flatnonzero(splits.ordering[parents] == ordering)
            left, right = level.listable(ordering, parents[at], splits.threshold[parents[at]])
            lists_right[at] = right & (lists_right[at] | ~left)
    return lists_right


def _inherited(
    level: Level, splits: Splits, parents: Array, swapped: Array, nodes: Statistics
) -> Paths:
    """The children's paths: each its parent's, with the split added."""
    ordering = splits.ordering[parents]
    attribute = level.orderings.attribute[ordering]
    parent = parents.repeat(2)  # of each child
    left = np.arange(0, len(parent), 2)  # of each split
    used, room, bounds, *_ = level.paths.take(parent)
    used[np.arange(len(parent)), attribute.repeat(2)] = True

    if room is not None:
        n_listed = splits.threshold[parents] + 1
        for each, categories in level.categories.items():
            at = swapped & (ordering == each)
            n_listed[at] = categories.n_ranks[parents[at]] - n_listed[at]
        # "in" starts the list afresh, and a run of "not in" lengthens it.
        room[left, attribute] = level.constraints.max_categories
        room[left + 1, attribute] -= n_listed

    if bounds is not None and level.constraints.direction is not None:
        direction = level.constraints.direction[attribute]
        for each in np.unique(ordering[direction != 0]):  # "is missing" has no direction
            on_missing = nodes.samples[left] == level.rows_before_missing(each)[parents]
            direction[on_missing & (ordering == each)] = 0
        bounds = bounds_below(bounds[left], direction, nodes.value[:, -1])

    if splits.second_follows is None:
        return Paths(used, room, bounds)
    follows = splits.second_follows[parents]
    high_ranks = np.where(swapped, left, left + 1)  # the child that holds the second split
    pending = np.full(len(parent), NONE)
    pending[high_ranks[follows]] = ordering[follows]
    return Paths(used, room, bounds, pending, level.leading[parent] if level.categories else None)
