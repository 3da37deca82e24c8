"""The candidate splits: at most ``max_thresholds`` for each attribute, chosen from all the rows.

*Numbers.* Two lists of cuts take turns. In one, each cut lowers Gini impurity most, given that
list's earlier cuts. In the other, each halves the heaviest interval (the median, the quartiles and
so on), since an attribute may matter only below some other split. Each threshold is the roundest
number that does its job about as well. If values are missing, the second split asks whether the
value is missing, and each threshold sends them to the side where they lower impurity more.

*Categories.* "Missing" counts as one. The ten heaviest stand alone, and so does any other whose
classes differ from the table's by more than chance. The rest stay together, or a column of many
small categories could spell out the labels. These groups are put in order of their classes, and cut
as numbers are. If there is room for more splits, they set one group against all the others.

A larger ``max_thresholds`` only adds splits, so it never makes the optimum worse.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, count, islice
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy.stats import chi2, chisquare
from scipy.stats.contingency import expected_freq

from dtexplain.criteria import Gini
from dtexplain.messages import progress_bar
from dtexplain.statistics import Statistics
from dtexplain.training import Training
from dtexplain.tree import Array, Node, Tree

_COMMON_CATEGORIES = 10  # so many cannot fit much noise, however they are grouped
_CHANCE = 0.05  # that any other category of a useless attribute stands alone
_NEARLY_HALF = 0.01  # a cut at 45% or 55% of an interval scores this much less than one at 50%
_DECIMALS = 9  # kept of a share of weight, so that the order of a sum decides nothing

#: From the class weights on the two sides of each cut, its score and the slack that is forgiven.
Judge: TypeAlias = Callable[[Array, Array], tuple[Array, Array]]


def candidate_splits(training: Training, max_thresholds: int) -> list[Node]:
    """The splits over which the search is exact, as nodes without children.

    Parameters
    ----------
    training : The rows. Their order does not matter.
    max_thresholds : The most splits of one attribute.

    Returns
    -------
    The splits, attribute by attribute, with each attribute's thresholds in increasing order.

    Examples
    --------
    >>> training = Training.of([[12], [17], [26], [48]], ["no", "yes", "yes", "yes"])
    >>> [split.threshold for split in candidate_splits(training, 2)]
    [14.0, 20.0]
    """
    splits = []
    columns = progress_bar("choosing splits", None, "attribute", training.X.T)
    for attribute, column in enumerate(columns):
        values, place = np.unique(column, return_inverse=True)  # NaN comes last, once
        sums = Statistics.of(
            place, len(values), training.y, len(training.classes), training.weights
        )
        choose = _subset_splits if training.is_category[attribute] else _threshold_splits
        chosen = islice(choose(attribute, values, sums.weights), max_thresholds)
        splits += sorted(chosen, key=lambda split: split.threshold)
    return splits


def goes_left(split: Node, X: Array) -> Array:
    """Whether the split sends each row to the left."""
    stump = Tree.from_nodes(replace(split, attribute=0, children=[Node(), Node()]))
    return np.asarray(stump.apply(X[:, [split.attribute]]) == 1)


def _threshold_splits(attribute: int, values: Array, weights: Array) -> Iterator[Node]:
    """Splits of numbers, the most wanted first. ``weights`` has each value's weight by class."""
    is_known = ~np.isnan(values)
    missing = weights[~is_known].sum(axis=0)

    def split_at(threshold: float) -> Node:
        left = weights[values <= threshold].sum(axis=0)
        right = weights[values > threshold].sum(axis=0)
        gain, _ = _for_classes(np.array([left, left + missing]), np.array([right + missing, right]))
        return Node(attribute, threshold, missing_left=bool(gain[1] > gain[0] + 10**-_DECIMALS))

    splits = map(split_at, _cuts(values[is_known], weights[is_known]))
    yield from islice(splits, 1)
    if missing.any() and is_known.any():
        yield Node(attribute, np.inf)
    yield from splits


def _subset_splits(attribute: int, codes: Array, weights: Array) -> Iterator[Node]:
    """Splits of categories, the most wanted first. ``weights`` has each one's weight by class."""
    share = (weights.sum(axis=1) / weights.sum()).round(_DECIMALS)
    surprise, _ = chisquare(weights, expected_freq(weights), axis=1)  # Pearson's statistic
    is_alone = surprise > chi2.isf(_CHANCE / len(codes), weights.shape[1] - 1)
    heaviest_first = np.argsort(-share, kind="stable")
    is_alone[heaviest_first[:_COMMON_CATEGORIES]] = True

    # Order the groups by their largest class, and then by their share of the first class.
    group = np.where(is_alone, np.arange(len(codes)), -1)
    groups = pd.DataFrame(weights).groupby(group).sum()
    mix = groups.div(groups.sum(axis=1), axis=0).round(_DECIMALS)
    groups = groups.iloc[np.lexsort((-mix[0], mix.idxmax(axis=1)))]
    rank = groups.index.get_indexer(group)

    prefixes = (rank <= cut for cut in _cuts(np.arange(len(groups)), groups.to_numpy()))
    inner_ranks = [r for r in pd.unique(rank[heaviest_first]) if 0 < r < rank.max()]
    for side in chain(prefixes, (rank == r for r in inner_ranks)):
        # A rule lists the lighter side, unless that would name the categories that stay together.
        is_listed = share[side].sum() <= 0.5 if is_alone.all() else is_alone[side].all()
        listed = codes[side == is_listed]
        subset = tuple(int(code) for code in listed if not np.isnan(code))
        if subset:
            yield Node(attribute, subset=subset, missing_left=len(subset) < len(listed))
        else:
            yield Node(attribute, np.inf)


def _cuts(values: Array, weights: Array) -> Iterator[float]:
    """Thresholds between increasing values, for the classes and for an even spread in turn."""
    seen = set()
    for pair in zip(_refine(values, weights, _for_classes), _refine(values, weights, _for_spread)):
        for threshold in pair:
            if (place := values.searchsorted(threshold, side="right")) not in seen:
                seen.add(place)
                yield threshold


def _refine(values: Array, weights: Array, judge: Judge) -> Iterator[float]:
    """Cut again and again where the judge likes best. Place i is just below ``values[i]``."""
    below = np.vstack([np.zeros(weights.shape[1]), weights.cumsum(axis=0)])
    places = np.arange(len(below))
    cuts = places[[0, -1]]
    while len(free := np.delete(places, cuts)):
        # From each free place, the class weights as far as the nearest cut on either side.
        after = cuts.searchsorted(free)
        left = below[free] - below[cuts[after - 1]]
        right = below[cuts[after]] - below[free]
        score, slack = judge(left, right)
        score = (score / weights.sum()).round(_DECIMALS)
        best = score.argmax()

        # Any threshold will do in the unbroken run of places that score nearly as well.
        is_as_good = score >= score[best] - slack[best] / weights.sum()
        stops = np.delete(places, free[is_as_good])
        end = stops.searchsorted(free[best])
        threshold = _roundest(values.item(stops[end - 1]), values.item(stops[end] - 1))
        cuts = np.union1d(cuts, values.searchsorted(threshold, side="right"))
        yield threshold


def _for_classes(left: Array, right: Array) -> tuple[Array, Array]:
    """The fall in Gini impurity, and how much of it may be chance: the impurity of one row."""
    impurity = Gini().impurity

    def total(side: Array) -> Any:
        return side.sum(axis=1) * impurity(side)

    fall = total(left + right) - (total(left) + total(right))
    return fall, np.minimum(impurity(left), impurity(right))


def _for_spread(left: Array, right: Array) -> tuple[Array, Array]:
    """A score that is highest for halving the heaviest interval, and the part that may be lost."""
    score = 1 / (1 / left.sum(axis=1) + 1 / right.sum(axis=1))
    return score, score * _NEARLY_HALF


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits such that ``low <= number < high``."""
    coarsest = -int(np.log10(max(abs(low), abs(high))))
    options = (round(x, digits) for digits in count(coarsest) for x in (low / 2 + high / 2, low))
    return next(option for option in options if low <= option < high) + 0.0  # never -0.0
