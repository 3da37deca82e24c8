"""Lookahead: judge each of a node's promising splits by the whole subtree that it leads to.

A *rollout* makes one split, completes the subtree with a greedy *base policy*, and prunes it for
the objective. A node takes the split of its best rollout. A level's rollouts all run together, as
copies of its nodes in one larger level, so the split search sees nothing new.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import islice, pairwise

import numpy as np

from dtexplain.growth.candidates import Candidates
from dtexplain.growth.children import Children, next_level, split, summed
from dtexplain.growth.grow import Step
from dtexplain.growth.level import NONE, Level, Splits
from dtexplain.growth.orderings import Orderings
from dtexplain.growth.search import Best, Score, best_splits, least_of
from dtexplain.growth.segments import tie_limit
from dtexplain.growth.splitters import choose_reusing
from dtexplain.objective import Objective
from dtexplain.statistics import ROUNDING, Array

_OPEN_HORIZON = 4  # with no limit on depth, where every one of many levels pays for its rollouts
_MOST_CLASSES = 32  # for which errors are counted in the search, since each class takes a pass
_ROWS_PER_CLASS = 200  # with fewer, the last nodes are so small that those passes would dominate
_ROWS_AT_ONCE = 2**16
_EXACT_VALUES = 2**16  # a level is binned if more values than this would go into bins
_SAMPLE_ROWS = 2**16  # in a larger level, the rollouts see a sample of this size ...
_LEAST_SAMPLE = 1024  # ... except in nodes that would have fewer rows in it than this
_GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly, whatever period a table's rows may have

# Among the splits that send between these proportions of the weight to the left, the best split of
# so many attributes, and of so many that are already on the path. The counts are for a width of 4.
_SHORTLISTS = ((0.0, 1.0, 8, 3), (0.15, 0.4, 3, 2), (0.4, 0.6, 4, 2), (0.6, 0.85, 3, 2))


@dataclass(frozen=True)
class Lookahead:
    """Chooses splits for an objective. The base policy and shortlists use the level's criterion."""

    objective: Objective
    width: int = 4
    n_bins: int = 32  # in a large level, a rollout tries only so many thresholds of an attribute
    horizon: int = 6  # the most levels that a rollout looks down
    advance: Callable[[int], object] = lambda levels: None  # moves a progress bar; 0 redraws it

    def choose(self, level: Level) -> Splits:
        """For each node, the candidate whose rollout ends with the least objective."""
        ordering, threshold = self._candidates(self._judged(level))
        cost = np.full(ordering.shape, np.inf)
        binned = _for_rollouts(level, self.n_bins)
        horizon = self.horizon if level.constraints.max_depth < np.inf else _OPEN_HORIZON
        for now, sampled in _batches(level, ordering != NONE):
            copies = level.copies(now[now.any(axis=1)])
            first = Splits(ordering[now], threshold[now])
            children = split(copies, first)  # by exact ranks, whatever the later splits see
            copies = replace(copies, orderings=binned)
            cost[now] = self._rollout_costs(copies, first, children, horizon, sampled)
            self.advance(0)
        self.advance(1)
        ties = cost <= tie_limit(cost.min(axis=0), self.objective.criterion.scale(level.nodes))
        best = ties.argmax(axis=0), np.arange(len(level))
        return Splits(ordering[best], threshold[best])

    def pre_prune(self, step: Step) -> Array:
        """A node whose loss cannot pay for one more leaf is not worth splitting."""
        opened: Array = step.opened[self.objective.may_gain(step.children.nodes)[step.opened]]
        return opened

    def _judged(self, level: Level) -> Level:
        """Impurity stands in for what later splits will gain. The last has none, so takes the loss.

        With two classes the two mostly agree, and the loss would only fit more noise.
        """
        is_last = level.depth + 1 == level.constraints.max_depth
        most_classes = min(_MOST_CLASSES, level.training.total_weight / _ROWS_PER_CLASS)
        if is_last and 2 < len(level.training.classes) <= most_classes:
            return replace(level, criterion=self.objective.criterion)
        return level

    def _rollout_costs(
        self, level: Level, first: Splits, children: Children, horizon: int, sampled: float = 1
    ) -> Array:
        """Each node's objective if it is split so, completed and pruned; infinite with no split."""
        parents = children.parents
        below = self.objective.of_leaves(children.nodes)
        if horizon > 1 and sampled == 1:
            below -= self._savings(level, children, horizon - 1)
        elif horizon > 1:  # the first split is judged on all rows, and the rest on the sample
            scaled = replace(self.objective, leaf_cost=self.objective.leaf_cost * sampled)
            sample = _sampled(level, children, sampled)
            below -= replace(self, objective=scaled)._savings(*sample, horizon - 1) / sampled
        is_new = ~level.reuses[first.ordering[parents], parents]
        cost = np.full(len(level), np.inf)
        cost[parents] = self.objective.of_splits(level.nodes.take(parents), is_new)
        cost[parents] += below[::2] + below[1::2]
        return cost

    def _savings(self, level: Level, children: Children, horizon: int) -> Array:
        """How much less than a leaf each child's greedy subtree costs, once it is pruned."""
        is_open = level.constraints.may_split(children.nodes, level.depth + 1)
        opened = np.flatnonzero(is_open & self.objective.may_gain(children.nodes))
        savings = np.zeros(len(is_open))
        if len(opened):
            below = next_level(level, children, opened)
            splits = choose_reusing(self._judged(below))
            as_split = self._rollout_costs(below, splits, split(below, splits), horizon)
            savings[opened] = np.maximum(self.objective.of_leaves(below.nodes) - as_split, 0)
        return savings

    def _candidates(self, level: Level) -> tuple[Array, Array]:
        """(candidates, nodes): the orderings and thresholds to roll out, with NONE for repeats."""
        lists = [(*ends, n * self.width / 4, k * self.width / 4) for *ends, n, k in _SHORTLISTS]
        if self.width > 4:  # a wide search tries more thresholds, as well as more attributes
            lists += [(*ends, 4, 2) for ends in pairwise(np.linspace(0, 1, 2 * self.width - 7))]
        bests = best_splits(level, *_scores_within(level, [ends for *ends, _, _ in lists]))
        found: list[Splits] = []
        for (score, threshold), (*_, n_any, n_on_path) in zip(bests, lists):
            on_path = Best(np.where(level.reuses, score, np.inf), threshold)
            found += islice(_by_merit(level, Best(score, threshold)), round(n_any))
            found += islice(_by_merit(level, on_path), round(n_on_path))
        ordering, threshold = np.array([splits[:2] for splits in found]).swapaxes(0, 1)
        for j in range(1, len(found)):
            is_repeat = (ordering[:j] == ordering[j]) & (threshold[:j] == threshold[j])
            ordering[j, is_repeat.any(axis=0)] = NONE
        return ordering, threshold


def _scores_within(level: Level, ranges: list[list[float]]) -> list[Score]:
    """For each range, the impurity of the splits that send such a proportion of the weight left."""

    @lru_cache(maxsize=1)  # every range asks about one block before the next block comes
    def measured(candidates: Candidates) -> tuple[Array, Array]:
        left = candidates.left
        right = candidates.right
        return level.criterion.score(left, right), left.weight / (left.weight + right.weight)

    def score(low: float, high: float, candidates: Candidates) -> Array:
        impurity, proportion = measured(candidates)
        within = (low - ROUNDING <= proportion) & (proportion <= high + ROUNDING)
        return np.where(within, impurity, np.inf)

    return [partial(score, low, high) for low, high in ranges]


def _sampled(level: Level, children: Children, proportion: float) -> tuple[Level, Children]:
    """A level and its children, as if it held only a proportion of its rows."""
    multiples = level.rows * _GOLDEN
    at = np.flatnonzero(multiples - np.floor(multiples) < proportion)
    sample = level.part(np.arange(len(level)), at, level.node[at])
    child = children.of_row[at]
    nodes = summed(sample, child, len(children.nodes.samples))
    return sample, children._replace(of_row=child, rank=children.rank[at], nodes=nodes)


def _for_rollouts(level: Level, n_bins: int) -> Orderings:
    """The orderings that the base policy sees: binned, if that saves much of a large search."""
    orderings = level.orderings
    is_last = level.depth + 1 == level.constraints.max_depth
    n_fine = np.count_nonzero((orderings.n_ranks > n_bins) & ~orderings.is_category)
    if is_last or n_fine * len(level.rows) <= _EXACT_VALUES or 2 * n_fine < len(orderings.varying):
        return orderings
    return orderings.binned(level.rows, level.node, n_bins)


def _batches(level: Level, is_tried: Array) -> Iterator[tuple[Array, float]]:
    """Masks of the rollouts to run together, each with the proportion of rows that they see."""
    sampled = min(1, _SAMPLE_ROWS / len(level.rows))
    is_large = (level.nodes.samples * sampled >= _LEAST_SAMPLE) & (sampled < 1)
    for tried, proportion in ((is_tried & ~is_large, 1), (is_tried & is_large, sampled)):
        batch = np.cumsum(tried @ level.nodes.samples) // _ROWS_AT_ONCE
        for number in np.unique(batch[tried.any(axis=1)]):
            yield tried & (batch == number)[:, None], proportion


def _by_merit(level: Level, best: Best) -> Iterator[Splits]:
    """Each node's best attribute, then its second best, and so on. This uses up the scores."""
    attribute = level.orderings.attribute
    while True:
        yield (splits := least_of(level, *best))
        best.score[attribute[:, None] == attribute[splits.ordering]] = np.inf
        if best.score.min() == np.inf:
            return
