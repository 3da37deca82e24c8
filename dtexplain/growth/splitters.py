"""CART, EC² and SER-DT: three ways to choose a split for each node of a level."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.random import RandomState

from dtexplain.criteria import pairs
from dtexplain.growth.candidates import Candidates
from dtexplain.growth.level import NONE, Level, Splits
from dtexplain.growth.search import Score, best_splits, criterion_score, least_of
from dtexplain.growth.segments import tie_limit
from dtexplain.growth.three_way import with_three_way, wpm
from dtexplain.statistics import ROUNDING, Array, Sets

Splitter: TypeAlias = Callable[[Level], Splits]


def choose_least(level: Level, score: Score) -> Splits:
    """The permitted split of least score."""
    (best,) = best_splits(level, score)
    return least_of(level, *best)


def choose_cart(level: Level) -> Splits:
    """CART: the split that the criterion scores lowest."""
    return choose_least(level, criterion_score(level))


def choose_among_drawn(level: Level, n_drawn: int, random: RandomState) -> Splits:
    """CART among so many attributes, which each node draws from those that can split it."""
    (best,) = best_splits(level, criterion_score(level))
    attribute = level.orderings.attribute
    # (attributes, nodes): a random ticket, or infinity if there is no split. The lowest ones win.
    ticket = np.full((attribute[-1] + 1, len(level)), np.inf)
    np.minimum.at(ticket, attribute, np.where(best.score < np.inf, 0, np.inf))
    ticket += random.random_sample(ticket.shape)
    loses = ticket > np.sort(ticket, axis=0)[n_drawn - 1]
    best.score[loses[attribute]] = np.inf
    return least_of(level, *best)


def choose_reusing(level: Level, factor: float = 0.95) -> Splits:
    """CART with SER-DT's discount for an attribute that is already on the path."""
    (best,) = best_splits(level, criterion_score(level))
    best.score[level.reuses] *= factor
    return least_of(level, *best)


def choose_ec2(level: Level) -> Splits:
    """EC²: the split of least wpm(left) + wpm(right)."""

    def score(candidates: Candidates) -> Array:
        weight = candidates.left.weight + candidates.right.weight
        # wpm grows with the cube of the weight, and a score should grow as the weight does.
        score: Array = (wpm(candidates.left) + wpm(candidates.right)) / weight**2
        return score

    return choose_least(level, score)


def choose_by_function(level: Level, function: Callable[[Array, Array, Array], Any]) -> Splits:
    """The split that a user's ``function(left, right, reused)`` scores lowest."""

    def score(candidates: Candidates) -> Array:
        line, position = np.nonzero(~candidates.is_invalid)
        node = candidates.node.take(position)
        # (splits, classes): the class weights of each side, in the table's units.
        left = (candidates.left.sums[:, line, position] * level.unit[node]).T
        right = (candidates.right.sums[:, line, position] * level.unit[node]).T
        given = np.asarray(function(left, right, level.reuses[candidates.block[line], node]))
        are_numbers = given.shape == node.shape and given.dtype.kind in "biuf"
        if not (are_numbers and (given > -np.inf).all()):
            raise ValueError(
                f"split_score gave {given!r:.80} for {len(node)} splits; it must give an array "
                "with a number for each, none of them NaN or -inf."
            )
        scores = np.full(candidates.is_invalid.shape, np.inf)
        scores[line, position] = given * level.sets.weight[node]
        return scores

    return choose_least(level, score)


def choose_ser_dt(level: Level, gamma: float, factor_expl: float) -> Splits:
    """SER-DT: the best balanced split, favouring attributes on the path; or a three-way split."""
    most_wpm = gamma * pairs(level.sets) * level.sets.weight

    def score_if_balanced(candidates: Candidates) -> Array:
        limit = candidates.segments.spread(most_wpm)
        is_unbalanced = _exceeds(candidates.left, limit) | _exceeds(candidates.right, limit)
        score = level.criterion.score(candidates.left, candidates.right)
        np.putmask(score, is_unbalanced, np.inf)
        return score

    (best,) = best_splits(level, score_if_balanced)
    # The discount must not let a split that gains nothing beat one that gains something.
    helps = tie_limit(best.score, level.sets.weight) < level.criterion.cost(level.sets)
    best.score[~helps & helps.any(axis=0)] = np.inf
    best.score[level.reuses] *= factor_expl
    splits = least_of(level, *best)
    if splits.ordering.min() != NONE and level.paths.pending is None:
        return splits

    splits = with_three_way(level, splits, gamma)
    stuck = splits.ordering == NONE  # the constraints forbid the three-way split
    if stuck.any():
        splits.ordering[stuck], splits.threshold[stuck], _ = choose_cart(level.copies(stuck[None]))
    return splits


def _exceeds(side: Sets, limit: Array) -> Array:
    """Whether wpm > limit, rearranged so that most of the work is shared by all orderings."""
    fewest_squares: Array = (1 - ROUNDING) * side.weight**2 - 2 * limit / side.weight
    return side.total(np.square) < fewest_squares
