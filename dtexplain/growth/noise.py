"""How noisy a table is, and the penalties that follow from that.

A wide search finds gains in pure noise, so a split must save more than chance would. A *pilot*
tree measures how much that is. It is grown greedily and pruned so hard that few chance splits are
left in it. What it explains is taken for signal, and the rest for noise. No rows are held out, so
the answer depends on no seed and on no order of the rows.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dtexplain.criteria import Criterion, Entropy, Error, Poisson
from dtexplain.growth.constraints import Constraints
from dtexplain.growth.grow import grow
from dtexplain.growth.level import Level
from dtexplain.growth.lookahead import Lookahead
from dtexplain.growth.splitters import choose_reusing
from dtexplain.objective import Objective
from dtexplain.pruning import prune
from dtexplain.training import Training
from dtexplain.tree import Tree

# The best of some thousands of useless splits has about this χ², so a pilot's leaf must earn it.
_CHANCE = 16.0
_LABEL_DEPTH = 10  # of the pilot, since many classes need a deep tree
_NUMBER_DEPTH = 6
_PILOT_PASSES = 5  # of pruning and measuring, by when the estimate has nearly settled

_LEAST_ERRORS = 1.1  # even on a clean table, a leaf must save more than one row
_SLIVER = 1.1  # times the noise's share and the errors' cube root: what a sliver saves by chance
_MOST_SHARE = 0.6  # past this, more noise mostly means a rarer class, and brings no more slivers
_BLIND_SPLIT = 0.8  # times the errors' square root: what a split saves where there is no signal
_CLEAN_LABEL_COST = 0.027  # the error rate that an attribute must save on a clean table
_NOISY_DISCOUNT = 0.72  # noise leaves less for an attribute to save, so it costs this much less

_USUAL_ROWS = 10_000  # in a table of this size, the teacher's part of y is the noise's share
_MOST_TAUGHT = 0.8  # some of the true y always stays, for the patterns that a greedy teacher misses
_LEAST_TAUGHT = 0.1  # a smaller part is not worth the teacher's time
_RAW_LEAF_COST = 9.0  # more variances that a leaf must save, if all the noise is still in y
_HANDFUL = 1.6  # times the cube root of the rows: the least leaf in a table of pure noise
_FEW_ROWS = 5  # the least leaf in a clean table, so that one odd row cannot have its own ...
_FEW_PROPORTION = 1 / 200  # ... unless the table is so small that single rows count

_TAIL = 0.002  # the proportion of the weight at each end of y that may be wild ...
_TAIL_ROWS = 2.0  # ... or so many rows, if that is more ...
_WIDEST_TAIL = 0.019  # ... but never more than this, so that a tiny table is left as it is
_FENCE = 0.5  # a value is wild if it is beyond the other rows by this much of their range


class Noise(NamedTuple):
    """What a pilot tree finds in a table of numbers or risks, and the settings that follow."""

    explained: float  # the loss that it saves, for each row
    left: float  # the variance that it leaves
    unevenness: float  # the variance where most of the noise is, over the variance on average
    rows: float

    @property
    def handful(self) -> float:
        """So many rows are too few to believe: the least leaf."""
        in_noise = _HANDFUL * _share(self.left, self.explained) * np.cbrt(self.rows)
        return float(max(in_noise, min(_FEW_ROWS, _FEW_PROPORTION * self.rows)))

    @property
    def taught(self) -> float:
        """How far to move y towards the teacher's estimate, from 0 to 1."""
        # The more rows there are, the more of the noise a leaf's own mean averages away.
        share = _share(self.left * np.sqrt(_USUAL_ROWS / self.rows), self.explained)
        return min(share, _MOST_TAUGHT) if share >= _LEAST_TAUGHT else 0.0

    def leaf_cost(self, least: float, taught: float) -> float:
        """How many times the variance that is left a leaf must save, in a y that is so smoothed.

        It must save the ``least`` if y is all the teacher's, and the noise is even.
        """
        return self.unevenness * (least + _RAW_LEAF_COST * (1 - taught) ** 2)


def _share(noise: float, signal: float) -> float:
    """The proportion that is noise: near 0 on a clean table, and 1 if y is pure chance."""
    return float(noise / (noise + signal)) if noise else 0.0


def in_order(training: Training) -> Training:
    """The rows in an order that depends only on what they hold."""
    weights = training.weights
    keys = [training.y, *training.X.T] if weights is None else [weights, training.y, *training.X.T]
    order = keys[-1].argsort()
    if not (np.diff(keys[-1][order]) > 0).all():  # the last key alone leaves ties
        order = np.lexsort(keys)
    X = training.X[order]
    return replace(training, X=X, y=training.y[order], weights=training.weights_of(order))


def effective(training: Training) -> Training:
    """The rows, with weights that sum to Kish's effective number of rows, (Σ w)² / Σ w².

    The weights' own scale then drops out, and a heavy row does not pass for many rows.
    """
    if training.weights is None:
        return training
    weights = training.weights / training.weights.max()
    if (weights == 1).all():
        return replace(training, weights=None)
    return replace(training, weights=weights * (weights.sum() / np.square(weights).sum()))


def without_wild_values(training: Training) -> Training:
    """The rows, with the few values of y that lie far beyond all the others drawn in."""
    tail = min(max(_TAIL, _TAIL_ROWS / training.total_weight), _WIDEST_TAIL)
    ends = np.array([tail, 1 - tail]) + np.array([1e-9, -1e-9])  # just inside the tails
    low, high = np.quantile(training.y, ends, weights=training.weights, method="inverted_cdf")
    if low == high:  # the rare values are all that there is to learn from
        return training
    margin = _FENCE * (high - low)
    return replace(training, y=training.y.clip(low - margin, high + margin))


def label_penalties(training: Training) -> tuple[float, float]:
    """The default ``explanation_cost`` and ``leaf_cost`` of a tree that counts errors.

    Where the classes overlap, the errors that a search can save by chance grow as the cube root of
    their number.
    """
    in_bits = Objective(Entropy(), leaf_cost=_CHANCE / np.log(4))  # χ² is twice the gain in nats
    pilot = prune(_greedy(training, _LABEL_DEPTH, in_bits), in_bits)
    errors = Error().loss(pilot.statistics)
    left = errors[pilot.leaves].sum()
    share = _share(left, errors[0] - left)
    explanation_cost = _CLEAN_LABEL_COST * (1 - _NOISY_DISCOUNT * share)
    # A new label wins back the errors of only one rival class, though the luckiest of them.
    rivals = max(1 / np.square(pilot.value[0]).sum() - 1, 1)
    contested = errors[0] / np.sqrt(rivals)
    leaf_cost = _LEAST_ERRORS + _SLIVER * min(share, _MOST_SHARE) * np.cbrt(contested)
    if pilot.n_nodes == 1:
        leaf_cost = max(leaf_cost, _BLIND_SPLIT * np.sqrt(contested))
    return float(explanation_cost), float(leaf_cost)


def noise_of(training: Training, criterion: Criterion) -> Noise:
    """Part a squared error, a Brier score or a Poisson deviance into signal and noise."""
    grown = _greedy(training, _NUMBER_DEPTH, Objective(criterion))
    # The pruning needs the noise, and the noise is what the pruned tree leaves. So start from a
    # single leaf, in which all is noise, and let the tree grow back as the estimate falls.
    pilot = grown.collapsed([0])
    for _ in range(_PILOT_PASSES):
        chance = _CHANCE * _measured(pilot, criterion).left
        pilot = prune(grown, Objective(criterion, leaf_cost=chance))
    return _measured(pilot, criterion)


def _measured(pilot: Tree, criterion: Criterion) -> Noise:
    leaves = pilot.statistics.take(pilot.leaves)
    total = leaves.weight.sum()
    explained = criterion.loss(pilot.statistics)[0] - criterion.loss(leaves).sum()
    # Each leaf's squared error. A Poisson loss is half a deviance, so it takes half Pearson's χ².
    squares = criterion.most_gain(leaves) / (2 if isinstance(criterion, Poisson) else 1)
    left = squares.sum() / total
    unevenness = np.average(squares / leaves.weight / left, weights=squares) if left else 1.0
    return Noise(explained / total, left, unevenness, total)


def _greedy(training: Training, depth: int, objective: Objective) -> Tree:
    least = min(_FEW_ROWS, _FEW_PROPORTION * training.total_weight)
    limits = Constraints(max_depth=depth, min_category_weight=least, doubts_sets=True)
    root = Level.root(training, limits, objective.criterion)
    return grow(root, choose_reusing, Lookahead(objective).pre_prune)
