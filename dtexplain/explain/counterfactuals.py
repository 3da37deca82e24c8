"""The fewest attributes that a row must change to get another prediction.

To enter a leaf, a row must change just those attributes on which it lies outside the leaf's box.
So the least such set over the leaves with the wanted prediction is exact. The changes are counted
for every box, and then measured only for the boxes that tie for the fewest.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import compress
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from dtexplain.columns import Column, encoding, tables
from dtexplain.columns.column import RANKED
from dtexplain.columns.data_warnings import warn_of
from dtexplain.columns.facts import one_hot_columns
from dtexplain.columns.naming import by_position, positions
from dtexplain.columns.ranked import amounts, exact_values
from dtexplain.columns.tables import Table
from dtexplain.explain.frames import WideFrame
from dtexplain.explain.regions import Box, Leaves, Region, Side, bits
from dtexplain.explain.wording import UNUSUAL, Wording
from dtexplain.messages import progress_bar
from dtexplain.tree import Array, Tree

_BLOCK_CELLS = 2**22  # pairs of a row and a node that are held at once, a byte or two each
_FIXED = 0  # the way in which a fixed column may move
_COLUMNS = {"change": "category", "size": "Int64", "leaf": "Int64", "conditions": object}
_NO_WAY = ("no change can work", None, None, ())


def permitted_ways(columns: Sequence[Column], fixed: Any, one_way: Any) -> dict[int, int]:
    """For the columns that are not free: 1 if one may only rise, -1 only fall, 0 not change."""
    ways = by_position(one_way, columns, "one_way")
    for a, way in ways.items():
        if way not in (1, -1) or columns[a].kind == "category":
            raise ValueError(
                f"one_way gives {columns[a].name!r} {way!r}; it takes 1 or -1, for a column whose "
                "values have an order."
            )
    return ways | dict.fromkeys(positions(fixed, columns, "fixed"), _FIXED)


def _wanted(tree: Tree, to: Any) -> Array:
    """Which nodes predict a label, one of several, or a number in a range."""
    given = list(to) if np.ndim(to) else [to]
    if not tree.is_regression:
        labels = tree.classes.tolist()
        if not given or any(label not in labels for label in given):
            raise ValueError(f"to is {to!r}; it must be one of {labels}, or a list of them.")
        return np.isin(tree.decision, list(map(labels.index, given)))
    ends = [end if bound is None else bound for bound, end in zip(given, (-np.inf, np.inf))]
    if len(given) != 2 or not all(isinstance(end, Real) for end in ends) or not ends[0] <= ends[1]:
        raise ValueError(f"to is {to!r}; it must be a range (low, high), with None for no bound.")
    return (ends[0] <= tree.prediction) & (tree.prediction <= ends[1])


def counterfactuals(
    wording: Wording, table: Table, X: Array, to: Any, ways: dict[int, int]
) -> pd.DataFrame:
    """The change for each row of a ``table``, which is ``X`` once encoded."""
    tree = wording.tree
    columns = wording.columns
    wanted = _wanted(tree, to)
    finder = Leaves(tree)
    goals = {leaf: box for leaf, box in finder.boxes.items() if wanted[leaf]}
    attributes = sorted(set().union(*goals.values()))
    moves = {a: _Moves(goals, a, columns[a], table, X[:, a], ways.get(a)) for a in attributes}
    unwanted = bits(~wanted[tree.leaves])
    moved: set[int] = set()  # the attributes that any row is told to change

    @cache
    def advice(leaf: int, changed: tuple[int, ...]) -> tuple[Any, ...]:
        """A line of the result, for any row that enters this leaf by changing these attributes."""
        moved.update(changed)
        box = _widened(goals[leaf], changed, finder, unwanted)
        change = {a: region._replace(missing=False) for a, region in box.items() if a in changed}
        # "Is not c" in place of "is a or b" would invite a new category, which does not work.
        marks = {a: UNUSUAL for a in change if change[a].is_among}
        text = wording.text(change, marks) if change else "no change is needed"
        return text, len(change), leaf, wording.rule(change, marks)

    leaves = tree.apply(X)
    found = [advice(leaf, ()) if leaf in goals else _NO_WAY for leaf in leaves.tolist()]
    rows = np.flatnonzero(~wanted[leaves])
    blocks = np.array_split(rows, 1 + len(rows) * tree.n_nodes // _BLOCK_CELLS) if moves else []
    for block in progress_bar("counterfactuals", len(blocks), "block", blocks):
        for row, leaf, changed in _nearest(list(goals), moves, block):
            found[row] = advice(leaf, changed)
    _check_dummies(columns, X, moved)
    return WideFrame(found, columns=list(_COLUMNS)).astype(_COLUMNS)


def _widened(box: Box, changed: Sequence[int], finder: Leaves, unwanted: int) -> Box:
    """The box, less any bound on a changed attribute beyond which every leaf is wanted too.

    Advice to earn "from 91 to 100" would otherwise suggest that 101 is too much.
    """
    for a in changed:
        region = box[a]
        if np.isinf(region.low) or np.isinf(region.high):
            continue
        above = Region(low=region.high, missing=False)
        below = Region(high=region.low, missing=False)
        if not finder.reached(box | {a: above}, unwanted):
            box = box | {a: region._replace(high=np.inf)}
        elif not finder.reached(box | {a: below}, unwanted):
            box = box | {a: region._replace(low=-np.inf)}
    return box


class _Moves(Side):
    """What it takes to move the rows' values of one attribute into the regions that boxes ask."""

    def __init__(
        self,
        boxes: dict[int, Box],
        attribute: int,
        column: Column,
        table: Table,
        x: Array,
        way: int | None,
    ) -> None:
        super().__init__(boxes, attribute)
        self.x = x
        self.way = way

        # No value is asked to go missing, nor to become a category that training never saw.
        n_seen = None if column.categories is None else len(column.categories) + column.rare
        is_open = [r.has_values and (r.is_among or len(r.listed) != n_seen) for r in self.regions]
        self.is_open = np.array(is_open) & (way != _FIXED)

        # Distances are measured on the values themselves, of which ranks say nothing.
        self.amount = x
        ends = np.array([self.low, self.high])
        is_finite = np.isfinite(ends)
        if column.kind in RANKED and column.values:
            rows, distinct = encoding.factorize(tables.series_of(table, attribute), column)
            values = exact_values(distinct, column) if len(distinct) else []
            self.amount = encoding.by_row(amounts(values, column), rows)
            ends[is_finite] = amounts(column.values, column)[ends[is_finite].astype(int)]
        # A model that never saw its training rows has only its thresholds for a scale.
        self.spread = column.spread or np.ptp(ends[is_finite] if is_finite.any() else 0) or np.nan
        self.first, self.last = ends
        if column.whole or column.kind in ("integer", "date", "period"):
            self.first = np.floor(self.first) + 1
            self.last = np.floor(self.last)

    def counts(self, rows: Array, barred: Any) -> Array:
        """(regions, rows): 0 if the value is inside, 1 if it can move there, or else ``barred``."""
        x = self.x[rows]
        low = self.low[:, None]
        high = self.high[:, None]
        is_inside = (low < x) & (x <= high)
        if self.has_lists:
            is_inside &= self.admits[:, pd.Index(self.codes).get_indexer(x)]  # -1 is the last code
        is_inside[:, np.isnan(x)] = self.missing[:, None]

        can_move = self.is_open[:, None]
        # A missing value may be any value, so only a region with no far end is sure to lie its way.
        if self.way == 1:
            can_move = can_move & ((x <= high) | np.isinf(high))
        elif self.way == -1:
            can_move = can_move & ((low < x) | np.isinf(low))
        return np.asarray(~is_inside * np.where(can_move, 1, barred))

    def distances(self, regions: Array, rows: Array) -> Array:
        """How far each value is from its region, in spreads; 1 where that has no measure."""
        x = self.amount[rows]
        with np.errstate(all="ignore"):
            distance = np.maximum(self.first[regions] - x, x - self.last[regions]) / self.spread
        return np.asarray(np.nan_to_num(distance, nan=1, posinf=1e300, neginf=1).clip(0))


def _nearest(
    leaves: list[int], moves: dict[int, _Moves], rows: Array
) -> Iterator[tuple[int, int, tuple[int, ...]]]:
    """Each of these rows that can enter one of the leaves, the nearest, and what must change."""
    # A barred move counts for more than all others together, in the least type that holds any sum.
    most = len(moves)
    barred = np.array(most + 1, np.min_scalar_type(most * (most + 1)))
    counts = {each: each.counts(rows, barred) for each in moves.values()}
    total: Any = sum(count[each.place] for each, count in counts.items())  # (leaves, rows)
    box, row = np.nonzero((total == total.min(axis=0)) & (total < barred))  # the pairs that tie

    is_changed = np.empty((len(box), len(moves)), dtype=bool)
    distance = np.zeros(len(box))
    for k, (each, count) in enumerate(counts.items()):
        regions = each.place[box]
        is_changed[:, k] = count[regions, row]
        distance += is_changed[:, k] * each.distances(regions, rows[row])

    # Each row's pairs are in the order of their leaves, so a tie goes to the lowest.
    for pair in pd.Series(distance).groupby(row).idxmin():
        yield rows[row[pair]], leaves[box[pair]], tuple(compress(moves, is_changed[pair]))


def _check_dummies(columns: Sequence[Column], X: Array, changed: set[int]) -> None:
    """Object to advice that changes one dummy of a column as if the others could stay."""
    message = (
        "looks like one of the dummies that pd.get_dummies makes, and these cannot change one at a "
        "time. Fit on the original column, which may hold text, or name all its dummies in fixed."
    )
    for a in sorted(changed):
        if columns[a].one_hot:
            raise ValueError(f"Column {columns[a].name!r} {message}")
    # Without the training rows there are only these to judge by, which is too little to refuse.
    guessed = one_hot_columns(columns, X, [a for a in changed if not columns[a].surveyed])
    if guessed:
        warn_of(columns[min(guessed)].name, message)
