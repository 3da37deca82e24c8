"""The whole search of a short-rule learner: grow by lookahead, meet the caps, round and prune."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

from dtexplain.criteria import Criterion
from dtexplain.growth import caps
from dtexplain.growth.constraints import Constraints
from dtexplain.growth.grow import grow
from dtexplain.growth.level import Level
from dtexplain.growth.lookahead import Lookahead
from dtexplain.growth.rounding import rounded
from dtexplain.growth.splitters import choose_reusing
from dtexplain.objective import Objective
from dtexplain.pruning import prune
from dtexplain.training import Training
from dtexplain.tree import Tree


@dataclass(frozen=True)
class Search:
    """A search for the tree of least objective within some limits."""

    lookahead: Lookahead
    greedy: Criterion  # by which candidates are listed and rollouts are completed
    limits: Constraints
    max_leaves: int | None
    max_attributes: int | None

    def tree(self, training: Training, chance: float) -> Tree:
        """The best tree that the search finds for these rows.

        ``chance`` is the loss that a split may save by luck. Rounding gives up only a part of it.
        """
        objective = self.lookahead.objective
        tree = self._within_leaves(training)
        if self.max_attributes:
            tree = caps.within_attributes(
                tree, training, objective, self.max_attributes, self._sketch, self._within_leaves
            )
        for_rounding = replace(objective, leaf_cost=min(objective.leaf_cost, chance))
        return prune(rounded(tree, training, for_rounding, self.limits), objective)

    def _within_leaves(self, training: Training) -> Tree:
        objective = self.lookahead.objective
        if self.max_leaves:
            return caps.within_leaves(partial(self._grown, training), objective, self.max_leaves)
        return prune(self._grown(training, objective), objective)

    def _grown(self, training: Training, objective: Objective) -> Tree:
        lookahead = replace(self.lookahead, objective=objective)
        return grow(self._root(training), lookahead.choose, lookahead.pre_prune)

    def _sketch(self, training: Training) -> Tree:
        """A greedy tree, pruned: a quick guess at what the search would make of these rows."""
        lookahead = self.lookahead
        tree = grow(self._root(training), choose_reusing, lookahead.pre_prune)
        lookahead.advance(0)
        if self.max_leaves:
            return caps.best_subtree(tree, lookahead.objective, self.max_leaves)[0]
        return prune(tree, lookahead.objective)

    def _root(self, training: Training) -> Level:
        depth = self.limits.max_depth
        limits = replace(
            self.limits,
            max_depth=min(depth, self.max_leaves - 1) if self.max_leaves else depth,
            direction=training.direction,  # of the attributes that are left
            stays_in_bounds=True,  # the objective must see the values that the tree will have
        )
        return Level.root(training, limits, self.greedy)
