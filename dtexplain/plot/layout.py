"""Where the nodes of a tree go on the page, given the room that each one needs.

Lengths are in points, x grows to the right and y grows downward. A node has three *parts*: a box,
the label of the branch that leads to it and, if it is a leaf, a note. Their widths and heights come
as an array of shape (nodes, parts, 2), and a layout gives their centres in the same shape.

Both layouts work alike. One coordinate follows from a node's ancestors. Along the other, the nodes
are taken in order, and each is pushed just far enough to clear those that are already placed.
"""

from __future__ import annotations

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from dtexplain.tree import Array, Tree

_BESIDE = 7.0  # between neighbours on one level
_FORK = 8.0  # from a box to the bar that joins its branches, and from the bar to a label
_STEM = 9.0  # from the left side of a box to the line that carries its branches
_SPACE = 2.5  # between any other two things
_GAP = 2 * _SPACE


class Layout(NamedTuple):
    """The parts' centres and sizes, the corners of each node's branch, and the whole size."""

    centres: Array
    sizes: Array
    branches: Array
    size: Array


def top_down(tree: Tree, sizes: Array) -> Layout:
    """The root on top, and each subtree pushed as close to its neighbour as it will go."""
    widths, heights = sizes.T
    box, label, note = heights
    y = np.zeros(tree.n_nodes)
    bar = y.copy()  # the height at which the branch into each node forks
    for above, level in pairwise(tree.levels):
        bottom = (y + box / 2)[above].max()
        between = max(2 * _FORK + label[level].max(), note[above].max()) + _GAP
        y[level] = bottom + between + box[level].max() / 2
        bar[level] = bottom + _FORK
    last_level = tree.depth + tree.is_leaf  # a leaf's note hangs into the level below
    x = _side_by_side(tree, _clearances(tree.depth, last_level + 1, widths.max(axis=0) + _BESIDE))
    up = tree.parent
    centres = [(x, y), (x, y - (box + label) / 2 - _GAP), (x, y + (box + note) / 2 + _SPACE)]
    return _framed(centres, sizes, [(x[up], y[up]), (x[up], bar), (x, bar), (x, y)])


def left_to_right(tree: Tree, sizes: Array) -> Layout:
    """The root on the left and a leaf on each line, with each split between its branches."""
    widths, heights = sizes.T
    box, label, note = widths
    stem = np.zeros(tree.n_nodes)  # where the branch into each node starts,
    left = stem.copy()  # and where it ends
    order = [0]  # from the first leaf to the last, each split after the first half of its branches
    for node in np.flatnonzero(~tree.is_leaf).tolist():
        children = list(tree.children(node))
        stem[children] = left[node] + _STEM
        left[children] = stem[children] + label[children].max() + _STEM + _GAP
        children.insert(len(children) // 2, node)
        at = order.index(node)
        order[at : at + 1] = children
    right = left + box
    end = np.where(tree.is_leaf, np.inf, right + _BESIDE)
    clearance = _clearances(stem, end, heights.max(axis=0) + _SPACE)
    y = np.full(tree.n_nodes, -np.inf)
    for node in order:
        y[node] = max(0, y.max(), (y + clearance[node]).max())
    centres = [(left + box / 2, y), ((stem + left) / 2, y), (right + note / 2 + _GAP, y)]
    return _framed(centres, sizes, [(stem, y[tree.parent]), (stem, y), (left + _SPACE, y)])


def _clearances(start: Array, end: Array, size: Array) -> Array:
    """(nodes, nodes): how far apart any two centres must be along the axis of ``size``.

    On the other axis a node lies from ``start`` to ``end``. Two that do not overlap there can never
    collide, and their clearance is -inf.
    """
    starts_sooner = np.less.outer(start, end)
    return np.where(starts_sooner & starts_sooner.T, np.add.outer(size, size) / 2, -np.inf)


def _side_by_side(tree: Tree, clearance: Array) -> Array:
    """The x of each node, midway over its children (after Reingold and Tilford, 1981)."""
    x = np.zeros(tree.n_nodes)
    subtree = [[node] for node in range(tree.n_nodes)]
    for node in np.flatnonzero(~tree.is_leaf)[::-1]:
        children = tree.children(node)
        placed = subtree[children[0]]
        for child in children[1:]:
            moving = subtree[child]
            x[moving] += (x[placed, None] + clearance[np.ix_(placed, moving)] - x[moving]).max()
            placed += moving
        x[node] = (x[children[0]] + x[children[-1]]) / 2
        subtree[node] += placed
    return x


def _framed(centres: Any, sizes: Array, corners: Any) -> Layout:
    """Move a drawing so that its top left corner is at (0, 0), with a thin margin.

    ``centres`` has a pair of arrays, x and y, for each part, and ``corners`` one for each corner.
    """
    centres = np.moveaxis(centres, 2, 0)
    is_shown = sizes.all(axis=2)
    low = (centres - sizes / 2)[is_shown].min(axis=0) - _SPACE
    high = (centres + sizes / 2)[is_shown].max(axis=0) + _SPACE
    return Layout(centres - low, sizes, np.moveaxis(corners, 2, 0) - low, high - low)
