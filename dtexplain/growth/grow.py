"""Split level after level until no node is open, and assemble the tree."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from dtexplain.growth.children import Children, heavier_side, least_in, next_level, split
from dtexplain.growth.level import Level, Splits
from dtexplain.growth.splitters import Splitter
from dtexplain.statistics import Array, Statistics
from dtexplain.training import threshold_between
from dtexplain.tree import LEAF, Tree
from dtexplain.values import monotone

Subsets: TypeAlias = dict[int, tuple[int, ...]]


class Step(NamedTuple):
    """A level, its splits, their children, and which of those make up the next level."""

    level: Level
    splits: Splits
    children: Children
    opened: Array


PrePruner: TypeAlias = Callable[[Step], Array]
"""Picks, from a step's opened children, those that are worth splitting."""


def steps(level: Level, choose: Splitter, pre_prune: PrePruner | None = None) -> Iterator[Step]:
    """Split the root, and then level after level, until no node is open."""
    may_split = level.constraints.may_split
    is_open = bool(may_split(level.nodes, 0).any())
    while is_open:
        splits = choose(level)
        children = split(level, splits)
        opened = np.flatnonzero(may_split(children.nodes, level.depth + 1))
        step = Step(level, splits, children, opened)
        if pre_prune:
            step = step._replace(opened=pre_prune(step))
        yield step
        is_open = len(step.opened) > 0
        if is_open:
            level = next_level(level, children, step.opened)


def grow(root: Level, choose: Splitter, pre_prune: PrePruner | None = None) -> Tree:
    """Grow a tree whose splits are picked by ``choose``, and whose values are the criterion's."""
    nodes = [root.nodes]  # the statistics of every node, level by level
    n_nodes = 1
    numbers = np.array([0])  # that the open nodes have in the tree
    made = []
    subsets: Subsets = {}
    for step in steps(root, choose, pre_prune):
        level_splits, level_subsets = _record(step, numbers[step.children.parents])
        made.append(level_splits)
        subsets |= level_subsets
        nodes.append(step.children.nodes)
        numbers = n_nodes + step.opened
        n_nodes += len(step.children.nodes.samples)
    tree = _assemble(made, subsets, Statistics.joined(nodes), root.training.classes)
    value = root.criterion.value(tree.statistics)
    if (value != tree.value).any():  # a tree stores only values that its statistics do not give
        tree = replace(tree, estimates=value)
    return monotone(tree, root.constraints.direction)


class _Made(NamedTuple):
    """Some splits, before their thresholds are placed."""

    node: Array  # its number in the tree
    attribute: Array
    beside: Array  # (splits, 2): the highest value that goes left, and the lowest that goes right
    missing_side: Array  # -1 if the node's missing values went left, 1 if right, 0 if it had none


def _record(step: Step, numbers: Array) -> tuple[_Made, Subsets]:
    """What the tree must remember of a level's splits, once the level's rows have moved on."""
    level, splits, children, _ = step
    orderings = level.orderings
    ordering = splits.ordering[children.parents]
    attribute = orderings.attribute[splits.ordering]  # of each node
    X = level.training.X
    beside = X[_rows_beside(level, children), attribute[children.parents, None]]
    missing_side = np.zeros(len(numbers) + 1)  # the last is for the spare pair of children
    subsets: Subsets = {}
    if len(orderings.missing_first) or len(orderings.of_categories):
        x = X[level.rows, attribute.take(level.node)]  # the value by which each row was sent
        with_missing = children.of_row[np.isnan(x)]
        missing_side[with_missing // 2] = np.where(with_missing % 2, 1, -1)
        subsets = _subsets(orderings.is_category[ordering], children.of_row, x, numbers)
    return _Made(numbers, attribute[children.parents], beside, missing_side[:-1]), subsets


def _rows_beside(level: Level, children: Children) -> Array:
    """(splits, 2): a row of the highest rank on the left, and one of the lowest on the right."""
    child = children.of_row
    wanted = least_in(child, children.rank, 2 * len(children.parents) + 2)  # with the spare pair
    highest = wanted.copy()
    np.maximum.at(highest, child, children.rank)
    wanted[::2] = highest[::2]
    at = np.flatnonzero(children.rank == wanted.take(child))
    rows = np.empty(len(wanted), dtype=np.intp)
    rows[child.take(at)] = level.rows.take(at)
    return rows[:-2].reshape(-1, 2)


def _subsets(on_category: Array, child: Array, x: Array, numbers: Array) -> Subsets:
    """The codes that went left in each of a level's splits on a category."""
    is_listed = np.append(on_category, False).take(child // 2) & (child % 2 == 0) & ~np.isnan(x)
    # One integer for each (code, split), so that repeats are quickly dropped.
    keys = np.unique(x[is_listed].astype(np.intp) * len(numbers) + child[is_listed] // 2)
    codes, splits = np.divmod(keys, len(numbers))
    subsets: dict[int, list[int]] = {node: [] for node in numbers[on_category].tolist()}
    for code, node in zip(codes.tolist(), numbers[splits].tolist()):
        subsets[node].append(code)
    return {node: tuple(listed) for node, listed in subsets.items()}


def _assemble(made: list[_Made], subsets: Subsets, nodes: Statistics, classes: Array) -> Tree:
    """The tree that has these splits, and these statistics in its nodes."""
    n_nodes = len(nodes.samples)
    attribute = np.full(n_nodes, LEAF)
    threshold = np.full(n_nodes, np.nan)
    missing_left = np.zeros(n_nodes, dtype=bool)
    if made:
        node, split_on, beside, missing_side = map(np.concatenate, zip(*made))
        attribute[node] = split_on
        below, above = beside.T
        # If only missing values go right, a threshold of infinity asks "is it missing?".
        threshold[node] = np.where(np.isnan(above), np.inf, threshold_between(below, above))
        threshold[list(subsets)] = np.nan
        # Missing values go where they went in training; if there were none, to the heavier side.
        heavier = heavier_side(nodes.weight[1:])
        missing_left[node] = np.where(missing_side == 0, heavier, missing_side) < 0
    return Tree(
        attribute, threshold, missing_left, classes=classes, subsets=subsets, **nodes._asdict()
    )
