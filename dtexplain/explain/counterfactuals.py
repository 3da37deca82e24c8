"""The fewest attributes that a row must change to get another prediction.

To enter a leaf, a row must change just those attributes on which it lies outside the leaf's box.
So the least such set over the leaves with the wanted prediction is exact. The changes are counted
for every box, and then measured only for the boxes that tie for the fewest.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from dtexplain.columns import Column, encoding, tables
from dtexplain.columns.column import RANKED
from dtexplain.columns.data_warnings import warn_of
from dtexplain.columns.facts import amounts, one_hot_columns
from dtexplain.columns.naming import by_position, positions
from dtexplain.columns.tables import Table
from dtexplain.explain.conditions import UNUSUAL, USUAL, rule_text, spoken, worded
from dtexplain.explain.frames import WideFrame
from dtexplain.explain.regions import Region, Regions, Side, leaf_regions, leaves_met
from dtexplain.messages import progress_bar
from dtexplain.tree import Array, Tree

_BLOCK_CELLS = 2**22  # pairs of a row and a box or region that are held at once, a byte each
_FIXED = 0  # the way in which a fixed column may move
_NO_LEAF = -1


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
    """Which nodes are leaves that predict a label, one of several, or a number in a range."""
    given = list(to) if np.ndim(to) else [to]
    if not tree.is_regression:
        labels = tree.classes.tolist()
        if not given or any(label not in labels for label in given):
            raise ValueError(f"to is {to!r}; it must be one of {labels}, or a list of them.")
        return tree.is_leaf & np.isin(tree.decision, list(map(labels.index, given)))
    ends = [end if bound is None else bound for bound, end in zip(given, (-np.inf, np.inf))]
    if len(given) != 2 or not all(isinstance(end, Real) for end in ends) or not ends[0] <= ends[1]:
        raise ValueError(f"to is {to!r}; it must be a range (low, high), with None for no bound.")
    return tree.is_leaf & (ends[0] <= tree.prediction) & (tree.prediction <= ends[1])


def counterfactuals(
    tree: Tree,
    columns: Sequence[Column],
    table: Table,
    X: Array,
    to: Any,
    ways: Mapping[int, int],
    plain: bool,
) -> pd.DataFrame:
    """The change for each row of a ``table``, which is ``X`` once encoded."""
    wanted = _wanted(tree, to)
    leaves = tree.apply(X)
    boxes = dict(sorted(leaf_regions(tree, wanted))) if wanted.any() else {}
    attributes = sorted(set().union(*boxes.values()))
    moves = {a: _Moves(boxes, a, columns[a], table, X[:, a], ways.get(a)) for a in attributes}

    # Each row's answer is a leaf, and the attributes that must change for it to get there.
    answers: list[Any] = [(leaf if wanted[leaf] else _NO_LEAF, ()) for leaf in leaves.tolist()]
    for row, leaf, changed in _nearest(boxes, moves, np.flatnonzero(~wanted[leaves])):
        answers[row] = (leaf, changed)
    group, distinct = pd.factorize(np.fromiter(answers, object))
    _check_dummies(columns, X, set().union(*(changed for _, changed in distinct)))

    condition = cache(partial(worded, spoken(columns), plain))
    found: list[Any] = []
    for leaf, changed in distinct:
        if leaf == _NO_LEAF:
            found.append(("no change can work", None, None, ()))
            continue
        # "Is not c" in place of "is a or b" would invite a new category, which does not work.
        rule = tuple(
            condition(a, region, UNUSUAL if region.only else USUAL)
            for a, region in _widened(tree, wanted, boxes[leaf], changed).items()
            if a in changed
        )
        found.append((rule_text(rule) if rule else "no change is needed", len(rule), leaf, rule))
    frame = WideFrame(found, columns=["change", "size", "leaf", "conditions"])
    return frame.astype({"change": "category", "size": "Int64", "leaf": "Int64"}).take(group)


def _widened(tree: Tree, wanted: Array, box: Regions, changed: Sequence[int]) -> Regions:
    """The box, less any bound on a changed attribute beyond which every leaf is wanted too.

    Advice to earn "from 91 to 100" would otherwise suggest that 101 is too much.
    """
    for a in changed:
        region = box[a]
        if np.isinf(region.low) or np.isinf(region.high):
            continue
        above = Region(low=region.high, missing=False)
        below = Region(high=region.low, missing=False)
        if all(wanted[leaf] for leaf in leaves_met(tree, box | {a: above})):
            box = box | {a: region._replace(high=np.inf)}
        elif all(wanted[leaf] for leaf in leaves_met(tree, box | {a: below})):
            box = box | {a: region._replace(low=-np.inf)}
    return box


class _Moves(Side):
    """What it takes to move the rows' values of one attribute into the regions that boxes ask."""

    def __init__(
        self,
        boxes: Mapping[int, Regions],
        attribute: int,
        column: Column,
        table: Table,
        x: Array,
        way: int | None,
    ) -> None:
        super().__init__(boxes.values(), attribute)
        self.x = x
        self.way = way

        # No value is asked to go missing, nor to become a category that training never saw.
        admits = self.admits
        if column.categories is not None and len(column.categories) + column.rare == len(
            self.codes
        ):
            admits = admits[:, :-1]
        self.is_open = (self.low < self.high) & admits.any(axis=1) & (way != _FIXED)

        # Distances are measured on the values themselves, of which ranks say nothing.
        self.amount = x
        ends = np.array([self.low, self.high])
        is_finite = np.isfinite(ends)
        if column.kind in RANKED and column.values:
            rows, distinct = encoding.factorize(tables.series_of(table, attribute), column)
            values = encoding.exact_values(distinct, column) if len(distinct) else []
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
        can_move = self.is_open[:, None]
        # A missing value may be any value, so only a region with no far end is sure to lie its way.
        if self.way == 1:
            can_move = can_move & (np.where(np.isnan(x), np.inf, x) <= self.high[:, None])
        elif self.way == -1:
            can_move = can_move & ((x > self.low[:, None]) | (self.low[:, None] == -np.inf))
        return np.asarray(~self.holds(x) * np.where(can_move, barred.dtype.type(1), barred))

    def distances(self, regions: Array, rows: Array) -> Array:
        """How far each value is from its region, in spreads; 1 where that has no measure."""
        x = self.amount[rows]
        with np.errstate(all="ignore"):
            distance = np.maximum(self.first[regions] - x, x - self.last[regions]) / self.spread
        return np.asarray(np.nan_to_num(distance, nan=1, posinf=1e300, neginf=1).clip(0))


def _nearest(
    boxes: Mapping[int, Regions], moves: Mapping[int, _Moves], rows: Array
) -> Iterator[tuple[int, int, tuple[int, ...]]]:
    """Each of these rows that can enter a box, the nearest such leaf, and what must change."""
    if not moves:
        return
    leaves = list(boxes)
    attributes = np.array(list(moves))
    # A barred move counts for more than any box can ask, in the least type that holds a box's sum.
    most = max(map(len, boxes.values()))
    barred = np.min_scalar_type(most * (most + 1)).type(most + 1)
    step = 1 + _BLOCK_CELLS // (len(boxes) + sum(len(each.low) for each in moves.values()))

    starts = range(0, len(rows), step)
    for start in progress_bar("counterfactuals", len(starts), "block", starts):
        block = rows[start : start + step]
        counts = [each.counts(block, barred) for each in moves.values()]
        total = sum(count[each.place] for count, each in zip(counts, moves.values()))
        fewest = np.min(total, axis=0)
        box, row = np.nonzero((total == fewest) & (fewest < barred))  # the pairs that tie

        is_changed = np.empty((len(box), len(moves)), dtype=bool)
        distance = np.zeros(len(box))
        for k, each in enumerate(moves.values()):
            regions = each.place[box]
            is_changed[:, k] = counts[k][regions, row]
            distance += is_changed[:, k] * each.distances(regions, block[row])

        order = np.lexsort((box, distance, row))
        _, first = np.unique(row[order], return_index=True)
        for pair in order[first].tolist():
            yield block[row[pair]], leaves[box[pair]], tuple(attributes[is_changed[pair]].tolist())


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
