"""Which splits the constraints forbid. Every splitter obeys these masks, and knows no more."""

from __future__ import annotations

import numpy as np
from scipy.special import gammaln

from dtexplain.criteria import Entropy
from dtexplain.growth.candidates import Candidates
from dtexplain.growth.level import Level
from dtexplain.statistics import ROUNDING, Array

_FEW_SETS = 35.5  # to pick from so many sets is no more of a search than to pick a threshold
_FEW_CATEGORIES = 7  # have no more sets of one size than that


def over_budget(level: Level) -> Array:
    """(orderings, nodes): whether any split would pass ``max_explanation``."""
    is_full = level.paths.used.sum(axis=1) >= level.constraints.max_explanation
    over: Array = is_full & ~level.reuses
    return over


def forbidden(level: Level, candidates: Candidates) -> Array:
    """(orderings in the block, positions): whether the position is no permitted split."""
    limits = level.constraints
    spread = candidates.segments.spread
    mask = candidates.is_invalid
    if limits.min_rows > 1:
        right_rows = spread(level.nodes.samples) - candidates.left_rows
        mask = mask | (np.minimum(candidates.left_rows, right_rows) < limits.min_rows)
    if limits.min_weight > 0:
        lighter = np.minimum(candidates.left.weight, candidates.right.weight)
        mask = mask | (lighter < spread(level.in_units(limits.min_weight)))
    if limits.limits_lists and level.categories:
        mask = mask | _unlistable(level, candidates)
    if limits.doubts_sets and level.categories and len(_many_categories(level, candidates)):
        mask = mask | _within_chance(level, candidates)
    if limits.direction is not None:
        mask = mask | _not_monotone(level, candidates, limits.direction)
    return mask


def _unlistable(level: Level, candidates: Candidates) -> Array:
    """The splits of categories of which neither side may be listed."""
    unlistable = np.zeros(candidates.is_invalid.shape, dtype=bool)
    node = candidates.node
    for line in np.flatnonzero(level.orderings.is_category[candidates.block]):
        left, right = level.listable(candidates.block[line], node, candidates.ranks[line])
        unlistable[line] = ~(left | right)
    return unlistable


def _many_categories(level: Level, candidates: Candidates) -> Array:
    """The block's lines whose categories can be put into sets in many ways."""
    has_many = level.orderings.is_category & (level.orderings.n_ranks > _FEW_CATEGORIES)
    return np.flatnonzero(has_many[candidates.block])


def _within_chance(level: Level, candidates: Candidates) -> Array:
    """The sets of categories that are no better than chance would make the best of their size.

    The best of m useless splits seldom has a χ² above 2 ln m, and k of n categories can be picked
    in very many ways.
    """
    needed = np.full(candidates.is_invalid.shape, -np.inf)
    node = candidates.node
    for line in _many_categories(level, candidates):
        n = level.categories[candidates.block[line]].n_ranks[node]
        k = np.minimum(candidates.ranks[line] + 1.0, n)
        log_ways = gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
        needed[line] = np.where(log_ways > np.log(_FEW_SETS), 2 * log_ways, -np.inf)
    too_weak: Array = _chi_squared(level, candidates) < needed
    return too_weak


def _chi_squared(level: Level, candidates: Candidates) -> Array:
    """How far the two sides of each split differ, as a χ² with one degree of freedom."""
    left = candidates.left
    right = candidates.right
    nodes = level.nodes
    spread = candidates.segments.spread
    if nodes.moments is None:
        bits = spread(Entropy().cost(level.sets)) - Entropy().score(left, right)
        further_classes = np.count_nonzero(nodes.weights, axis=1) - 2  # each adds 1 on average
        return np.asarray(np.log(4) * bits * spread(level.unit) - spread(further_classes))
    deviation = level.rescaled(nodes.mean + np.sqrt(nodes.squares / nodes.weight))
    deviation -= level.rescaled(nodes.mean)  # now the standard deviation of the rescaled y
    difference = left.sums[-1] / left.weight - right.sums[-1] / right.weight
    precision = spread(level.unit) / (1 / left.weight + 1 / right.weight)
    return np.asarray(np.square(difference / spread(deviation)) * precision)


def _not_monotone(level: Level, candidates: Candidates, direction: Array) -> Array:
    """The splits whose sides go the wrong way, or leave the bounds that their node inherited."""
    assert level.paths.bounds is not None
    spread = candidates.segments.spread
    sign = direction[level.orderings.attribute[candidates.block], None]
    # Each side's value: its proportion of the last class, or its mean of the rescaled y.
    left = candidates.left.sums[-1] / candidates.left.weight
    right = candidates.right.sums[-1] / candidates.right.weight

    goes_wrong_way: Array = (right - left) * sign < -ROUNDING
    left_rows = np.broadcast_to(candidates.left_rows, goes_wrong_way.shape)
    for line in np.flatnonzero(sign):  # "is missing" has no direction
        present = level.rows_before_missing(candidates.block[line])
        goes_wrong_way[line] &= left_rows[line] != spread(present)

    low, high = spread(level.rescaled(level.paths.bounds.T))
    too_low = np.minimum(left, right) < low - ROUNDING
    too_high = np.maximum(left, right) > high + ROUNDING
    is_bound = level.constraints.stays_in_bounds | (sign != 0)
    return np.asarray(goes_wrong_way | (is_bound & (too_low | too_high)))
