"""A Bayesian tree as a scikit-learn classifier."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain, islice
from random import Random
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state
from tqdm import tqdm

from dtexplain.arguments import numbers, one_of, whole_numbers
from dtexplain.bayesian.chain import Search, merit, walk
from dtexplain.bayesian.model import Draw, TreeModel
from dtexplain.estimators.base import TreeClassifier
from dtexplain.estimators.parameters import FLAG, LIMIT, SHARED, argument, learner
from dtexplain.training import Training
from dtexplain.tree import Tree

_TRACE = ["restart", "step", "move", "accepted", "n_leaves", "log_likelihood", "log_posterior"]
_MOST_STEPS = 10_000_000  # in all walks together, since the trace has a row for each
_ROUNDING = 1e-9  # a later tree must be better by more than this, so ties go to the first visited


@learner
class BayesianTreeClassifier(TreeClassifier):
    """The best tree met on a random walk, after Chipman, George and McCulloch (1998).

    Each walk starts at a tree drawn from the prior, and takes Metropolis-Hastings steps that grow,
    prune, change or swap splits. It proposes splits blindly, so a wide table needs many steps. A
    row of weight k is as much evidence as k rows, so weights that sum to 1 say almost nothing
    against the prior.

    Attributes
    ----------
    trace_ : A DataFrame with a row for each start and each step: the move, whether it was accepted,
        and the current tree's leaves, log likelihood and log posterior (up to a constant).
    tosses_ : How the starting trees were drawn: for each node that could split, its depth, its
        random number, and whether it split.

    Examples
    --------
    >>> model = BayesianTreeClassifier().fit([[1], [2], [3]] * 9, [0, 1, 0] * 9)
    >>> model.metrics()
    Metrics(expl_avg=1.00, expl_wc=1, depth_avg=1.67, depth_wc=2, n_leaves=3)
    """

    sigma: float = argument(
        0.95, numbers(0, 1, above=True), "The prior probability that the root splits."
    )
    phi: float = argument(
        1.0,
        numbers(0, 50),
        "In the prior, a node at depth d splits with probability ``sigma * (1 + d) ** -phi``.",
    )
    search: Search = argument(
        "posterior",
        one_of("posterior", "likelihood"),
        """What steps are accepted on, and what the returned tree has most of. With "likelihood"
        the prior only chooses where a walk starts.""",
    )
    n_steps: int = argument(
        400, whole_numbers(0), "The steps in each walk. With 0, only the starts are visited."
    )
    n_restarts: int = argument(
        5,
        whole_numbers(1),
        """The number of walks. Once a walk fits the rows well it seldom changes its first split,
        so only a new start is likely to find a better one.""",
    )
    random_state: Any = argument(
        0, SHARED["random_state"].allowed, "Fixes the starting trees and the walks."
    )
    progress: bool = argument(False, FLAG, "Show a progress bar, which counts steps.")
    max_depth: int | None = None
    max_leaf_nodes: int | None = argument(
        None,
        SHARED["max_leaf_nodes"].allowed,
        """No tree with more leaves is visited. Set this or ``max_depth`` if ``phi`` is near 0 and
        ``sigma`` above 0.5, or the starting tree can have a leaf for nearly every row.""",
    )
    max_categories: int | None = argument(
        None, LIMIT, "Rules list only so many of a column's categories: the heaviest."
    )
    min_category_weight: float = argument(
        0.0, numbers(), "Rules list no category with less weight than this in the whole table."
    )
    categorical_features: Any = None
    class_weight: Any = None
    merge_leaves: bool = True

    def grow(self, training: Training) -> Tree:
        total = int(self.n_restarts) * (int(self.n_steps) + 1)
        if total > _MOST_STEPS:
            raise ValueError(
                f"n_restarts={self.n_restarts} and n_steps={self.n_steps} come to {total:,} steps; "
                f"a search may take {_MOST_STEPS:,}."
            )
        training = _pooled(training, self.max_categories, self.min_category_weight)
        model = TreeModel(training, self.sigma, self.phi, self.max_depth, self.max_leaf_nodes)
        # Three streams for each walk, so that a change of prior leaves the other draws as they are.
        seeds = check_random_state(self.random_state).randint(2**31 - 1, size=(self.n_restarts, 3))
        best = None
        trace = []
        self.tosses_: list[Draw] = []
        bar = tqdm(desc="walking", total=total, unit="step", disable=not self.progress)
        for restart, streams in enumerate(seeds.tolist()):
            coins, tests, moves = map(Random, streams)
            start, draws = model.draw(coins, tests)
            self.tosses_ += draws
            steps = islice(walk(model, start, moves, self.search), self.n_steps)
            for step, (state, move, accepted) in enumerate(chain([(start, "start", True)], steps)):
                scores = state.log_likelihood, merit(state, "posterior")
                trace.append((restart, step, move, accepted, len(state.splits) + 1, *scores))
                bar.update()
                if not best or merit(state, self.search) > merit(best, self.search) + _ROUNDING:
                    best = state
        bar.close()
        assert best
        self.trace_ = pd.DataFrame(trace, columns=_TRACE)
        return best.tree()


def _pooled(training: Training, max_categories: int | None, least_weight: float) -> Training:
    """The rows, with the one code -1 for all the categories that may not be listed."""
    X = training.X.copy()
    row_weights = 1.0 if training.weights is None else training.weights
    for attribute in np.flatnonzero(training.is_category):
        codes = X[:, attribute]
        weight = pd.Series(row_weights, codes).groupby(level=0).sum()
        listed = weight[weight >= least_weight].nlargest(max_categories or len(codes))
        codes[~np.isin(codes, listed.index) & ~np.isnan(codes)] = -1
    return replace(training, X=X)
