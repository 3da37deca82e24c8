"""A teacher: smooth a noisy y by boosting, so that a wide search has less noise to fit.

The idea is that of Breiman and Shang's born-again trees. The teacher is made of our own trees, so
that it reads weights, categories and missing values as its pupil does. It follows a split only as
far as the split stands out from the noise, so it needs no rows held out to tell it when to stop.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dtexplain.criteria import SquaredError
from dtexplain.growth.constraints import Constraints
from dtexplain.growth.grow import steps
from dtexplain.growth.level import Level
from dtexplain.growth.splitters import choose_cart
from dtexplain.statistics import Array, Statistics
from dtexplain.training import Training
from dtexplain.values import believed

_TOTAL_RATE = 5.5  # the rounds' learning rates together, which leaves under 1% of a clear effect
_LEAF_ROWS = 128  # the trees are as deep as leaves of about this size allow ...
_MOST_DEPTH = 6  # ... but no deeper than their pupil
_BINS = 256  # of each attribute: quicker to search than its values, and nearly as fine


class Teacher(NamedTuple):
    """How a teacher is boosted."""

    rounds: int
    least_depth: int  # of its trees, however small the table
    doubt: float  # see `values.believed`


def smoothed(
    training: Training,
    part: float,
    teacher: Teacher,
    limits: Constraints,
    advance: Callable[[int], object],
) -> Training:
    """The rows, with each y moved a ``part`` of the way to a boosted model's estimate of it.

    The teacher keeps to the least sizes in ``limits``, and calls ``advance(0)`` after each round.
    """
    depth = np.log2(training.total_weight / _LEAF_ROWS).round()
    own_limits = Constraints(
        max_depth=depth.clip(teacher.least_depth, _MOST_DEPTH),
        min_weight=limits.min_weight,
        min_category_weight=limits.min_category_weight,
        doubts_sets=True,
    )
    root = Level.root(training, own_limits, SquaredError())
    root = replace(root, orderings=root.orderings.binned(root.rows, root.node, _BINS))
    y = training.y
    residual = y - training.statistics.mean
    for _ in range(teacher.rounds):
        nodes = Statistics.of(root.node, 1, residual, 0, training.weights)
        correction = _correction(replace(root, y=residual, nodes=nodes), teacher.doubt)
        residual = residual - _TOTAL_RATE / teacher.rounds * correction
        advance(0)
    fitted = (y - residual).clip(y.min(), y.max())
    return replace(training, y=y + part * (fitted - y))


def _correction(root: Level, doubt: float) -> Array:
    """Grow one greedy tree, and sum for each row the believable moves from node to child."""
    correction = np.zeros(len(root.rows))
    for level, _, children, _ in steps(root, choose_cart):
        nodes = children.nodes
        parents = level.nodes.take(children.parents.repeat(2))
        move = nodes.mean - parents.mean
        # A few rows may agree by chance, so a child is taken to be as noisy as its parent at least.
        variance = np.maximum(nodes.squares / nodes.weight, parents.squares / parents.weight)
        of_move = variance * (1 / nodes.weight - 1 / parents.weight)
        share = believed(move, of_move, doubt).reshape(-1, 2).min(axis=1)  # one for both sides
        moves = np.append(move * share.repeat(2), [0, 0])  # none in a node that was not split
        correction[level.rows] += moves.take(children.of_row)
    return correction
