"""The values that lead to a node: all the splits above it, merged into one region per attribute.

Together a node's regions are its *box*.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, lru_cache, partial, reduce
from math import inf
from operator import and_
from typing import NamedTuple

import numpy as np
import pandas as pd

from dtexplain.tree import Array, Tree

_SETS_KEPT = 4096  # neighbouring leaves ask for the same sets, and each takes a bit for every leaf


class Region(NamedTuple):
    """A set of one attribute's encoded values, and whether a missing value belongs to it.

    It holds the values with ``low < x <= high``: those that are ``listed`` if ``is_among``, and
    otherwise those that are not. ``Region()`` holds everything.
    """

    low: float = -inf
    high: float = inf
    listed: frozenset[float] = frozenset()
    is_among: bool = False
    missing: bool = True

    @property
    def has_values(self) -> bool:
        """Whether the region holds anything besides a missing value."""
        return self.low < self.high and (bool(self.listed) or not self.is_among)

    def admits(self, codes: list[float]) -> list[bool]:
        """Whether the list lets in each of these codes."""
        return [(code in self.listed) == self.is_among for code in codes]


_EVERYTHING = Region()
Box = dict[int, Region]  # by attribute, in the order of the first splits on them


def narrowed(box: Box, tree: Tree, child: int) -> Box:
    """The part of a box that the parent's split sends to ``child``."""
    parent = tree.parent.item(child)
    a = tree.attribute.item(parent)
    place = child - tree.first_child.item(parent)
    is_left = place == 0
    low, high, listed, is_among, missing = box.get(a, _EVERYTHING)
    missing = missing and tree.missing_left.item(parent) == is_left
    codes = tree.subsets.get(parent)
    if parent in tree.branches:  # each child is like the left one of a split that lists its value
        codes = (tree.branches[parent][place],)
        is_left = True
        missing = False

    if codes is None and is_left:
        high = min(high, tree.threshold.item(parent))
    elif codes is None:
        low = max(low, tree.threshold.item(parent))
    elif is_among:
        listed = listed.intersection(codes) if is_left else listed.difference(codes)
    else:
        listed = frozenset(codes) - listed if is_left else listed.union(codes)
        is_among = is_left
    return box | {a: Region(low, high, listed, is_among, missing)}


def leaf_regions(tree: Tree, leaves: Array | None = None) -> Iterator[tuple[int, Box]]:
    """Each leaf, or each of these, from left to right, with its box."""
    asked = np.bincount(tree.leaves if leaves is None else leaves, minlength=tree.n_nodes)
    is_on_way = tree.summed_up(asked).tolist()
    first = tree.first_child.tolist()
    end = (tree.first_child + tree.n_children).tolist()
    stack: list[tuple[int, Box]] = [(0, {})]
    while stack:
        node, box = stack.pop()
        if first[node] == end[node]:
            yield node, box
            continue
        for child in reversed(range(first[node], end[node])):
            if is_on_way[child]:
                stack.append((child, narrowed(box, tree, child)))


class Side:
    """What some leaves' boxes ask of one attribute. Many ask the same, so a region is held once.

    Attributes
    ----------
    regions : The different regions.
    place : For each box, the number of its region.
    low, high, missing : For each region, those fields of it.
    has_lists : Whether any region lists a code.
    codes : The codes that any region lists, and then one that stands for all others.
    admits : (regions, codes): whether the region's list lets the code in.
    """

    def __init__(self, boxes: dict[int, Box], a: int) -> None:
        asked = (box.get(a, _EVERYTHING) for box in boxes.values())
        self.place, self.regions = pd.factorize(np.fromiter(asked, object))
        self.low, self.high, listed, _, self.missing = map(np.array, zip(*self.regions))
        self.has_lists = any(listed)
        self.codes = [*set().union(*listed), inf]
        self.admits = np.array([region.admits(self.codes) for region in self.regions])

    def meets(self, region: Region, with_gaps: bool) -> int:
        """The boxes that share a value with a region, or if it is taken ``with_gaps``, a gap."""
        common = np.maximum(self.low, region.low) < np.minimum(self.high, region.high)
        if self.has_lists:
            common &= self.admits @ region.admits(self.codes)
        if region.missing and (with_gaps or not region.has_values):
            common |= self.missing
        return bits(common.take(self.place))


class Leaves:
    """Finds the leaves that rows in a box can reach. A set of them is the bits of an integer."""

    def __init__(self, tree: Tree) -> None:
        self.boxes = dict(sorted(leaf_regions(tree)))
        side = cache(partial(Side, self.boxes))
        self._met = lru_cache(_SETS_KEPT)(lambda a, region, gaps: side(a).meets(region, gaps))
        self._outcome = tree.prediction if tree.is_regression else tree.decision
        at_leaves = self._outcome[tree.leaves]
        self._rivals = lru_cache(_SETS_KEPT)(lambda outcome: bits(at_leaves != outcome))

    def reached(self, box: Box, among: int) -> int:
        """Those ``among`` some leaves that a row inside the box could reach."""
        return reduce(and_, (self._met(a, box[a], True) for a in box), among)

    def needed(self, leaf: int, box: Box, gaps: set[int]) -> Iterator[int]:
        """The attributes of a leaf's box, less those without which it still forces the prediction.

        It does so if it reaches no leaf that predicts otherwise. Attributes are tried from the root
        down. None of those left can go, though a smaller set may exist (Izza, Ignatiev and
        Marques-Silva, 2020). A rule is silent on missing values, except in the attributes ``gaps``.
        """
        rivals = self._rivals(self._outcome[leaf])  # those that the regions kept so far still meet
        later = [self._met(a, region, a in gaps) for a, region in box.items()]
        for a in box:
            own = later.pop(0)
            if reduce(and_, later, rivals):
                rivals &= own
                yield a


def bits(mask: Array) -> int:
    """A mask as the bits of an integer."""
    return int.from_bytes(np.packbits(mask).tobytes())
