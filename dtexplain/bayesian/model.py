"""The prior over trees, and the likelihood of a tree.

A node at depth d splits with probability σ(1 + d)^(−φ), or 0 if no split separates its rows. Here a
tree is a dict from each inner node's number to its split. The root is 1, and the children of node v
are 2v and 2v + 1, so that a node keeps its number when the tree changes elsewhere.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache
from math import inf, log
from random import Random
from typing import TypeAlias

import numpy as np

from dtexplain.bayesian.node_rows import NodeRows, Split, as_node
from dtexplain.training import Training
from dtexplain.tree import Node, Tree

Splits: TypeAlias = dict[int, Split]
Draw: TypeAlias = tuple[int, float, bool]  # a node's depth, its draw z, and whether it split

_REMEMBERED_ROWS = 2_000_000  # bounds the memory held by remembered divisions


@dataclass(frozen=True, slots=True, eq=False)
class State:
    """A tree and its scores.

    Attributes
    ----------
    splits : The split of each inner node.
    regions : The rows of each node, level by level.
    log_chances : For each inner node, the log probability that the prior gives it its split.
    growable : The leaves that could split.
    log_prior, log_likelihood : Their sum is the log posterior, up to a constant.
    """

    splits: Splits
    regions: dict[int, NodeRows]
    log_chances: dict[int, float]
    growable: list[int]
    log_prior: float
    log_likelihood: float

    @property
    def prunable(self) -> list[int]:
        """The nodes whose children are both leaves."""
        return [v for v in self.splits if 2 * v not in self.splits and 2 * v + 1 not in self.splits]

    def tree(self) -> Tree:
        """The same tree, ready to predict."""
        nodes = {v: Node(weights=r.counts, samples=len(r.rows)) for v, r in self.regions.items()}
        for v in sorted(self.splits, reverse=True):  # so children come before their parents
            left = 2 * v
            right = left + 1
            children = [nodes[left], nodes[right]]
            nodes[v] = as_node(self.splits[v], self.regions[left], self.regions[right], children)
        return Tree.from_nodes(nodes[1], self.regions[1].training.classes)


class TreeModel:
    """The prior and the likelihood on some training rows.

    Parameters
    ----------
    training : Training
        The rows.
    sigma : float
        σ, the probability that the root splits.
    phi : float
        φ, how fast that probability falls with depth.
    max_depth : int or None, default=None
        No node at this depth splits.
    max_leaves : int or None, default=None
        A tree with more leaves than this is ruled out.
    """

    def __init__(
        self,
        training: Training,
        sigma: float,
        phi: float,
        max_depth: int | None = None,
        max_leaves: int | None = None,
    ) -> None:
        self.sigma = float(sigma)
        self.phi = float(phi)
        self.max_depth = max_depth or inf
        self.max_leaves = max_leaves or inf
        X = np.ascontiguousarray(np.where(np.isnan(training.X), inf, training.X))
        self._root = NodeRows(replace(training, X=X), np.arange(len(X)))
        # A move changes one part of a tree, so most of its divisions have been made before.
        n_remembered = 64 + min(10_000, _REMEMBERED_ROWS // len(X))
        self._divide = lru_cache(n_remembered)(NodeRows.divide)

    def split_probability(self, depth: int, region: NodeRows) -> float:
        """The chance that a node splits."""
        if depth >= self.max_depth or not region.attributes:
            return 0.0
        return float(self.sigma * (1 + depth) ** -self.phi)

    def draw(self, coins: Random, choices: Random) -> tuple[State, list[Draw]]:
        """Grow a tree from the prior, level by level, stopping at ``max_leaves``.

        The i-th node that could split takes the i-th number z of ``coins``, and splits if z is
        below its probability. So σ and φ act only through these tosses, which are returned too.
        """
        splits: Splits = {}
        draws: list[Draw] = []
        depth = 0
        while True:
            state = self.score(splits)
            assert state  # a drawn split is always on offer
            level = [v for v in state.growable if v >= 2**depth]
            if not level:
                return state, draws
            for v in level:
                if len(splits) + 1 < self.max_leaves:
                    z = coins.random()
                    does_split = z < self.split_probability(depth, state.regions[v])
                    draws.append((depth, z, does_split))
                    if does_split:
                        splits[v] = state.regions[v].draw(choices)
            depth += 1

    def score(self, splits: Splits) -> State | None:
        """The tree with its scores, or None if it is too large or some split is not on offer."""
        if len(splits) >= self.max_leaves:
            return None
        nodes = [(1, self._root)]
        log_chances = {}
        growable = []
        log_prior = 0.0
        log_likelihood = 0.0
        for v, region in nodes:  # the list grows as we walk it
            chance = self.split_probability(v.bit_length() - 1, region)
            if v not in splits:
                log_prior += log(1 - chance) if chance < 1 else -inf
                log_likelihood += region.log_marginal
                if chance:
                    growable.append(v)
            elif chance and (division := self._divide(region, splits[v])):
                left, right, log_chances[v] = division
                nodes += [(2 * v, left), (2 * v + 1, right)]
                log_prior += log(chance) + log_chances[v]
            else:
                return None
        return State(splits, dict(nodes), log_chances, growable, log_prior, log_likelihood)
