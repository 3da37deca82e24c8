"""The histogram search: one ``bincount`` over (class, node, rank), and a running sum over ranks."""

from __future__ import annotations

import numpy as np

from dtexplain.growth.candidates import Candidates
from dtexplain.growth.level import Level
from dtexplain.growth.segments import Segments
from dtexplain.statistics import Array, SummedSets


class Histograms:
    """What all the blocks of a level share."""

    def __init__(self, level: Level) -> None:
        self.level = level
        # A row's group is its (class, node). In regression all rows are of one class.
        self.group = level.y * len(level) + level.node if level.summands is None else level.node
        # What is summed in each cell: rows; weights, if a row's class does not tell its weight;
        # and in regression, the criterion's summands.
        self.amounts: list[Array | None] = [None]
        if level.weights is not None and level.class_scale is None:
            self.amounts.append(level.weights)
        if level.summands is not None:
            self.amounts.extend(level.summands)

    def candidates(self, block: Array) -> Candidates:
        """The splits of these orderings, of which the first has the most ranks."""
        level = self.level
        width = int(level.orderings.n_ranks[block[0]])
        tables = self._tables(block, width)

        counts = _sides(tables[0], by_difference=True)
        left, right = map(SummedSets, counts)
        left_rows = left.weight
        if level.class_scale is not None:
            left, right = (SummedSets(side * level.class_scale[:, None, None]) for side in counts)
        elif level.weights is not None:
            left, right = map(SummedSets, _sides(tables[1], by_difference=False))
        if level.summands is not None:
            sums = _sides(tables[-len(level.summands) :, 0], by_difference=level.weights is None)
            left = SummedSets(sums[0], left.weight)
            right = SummedSets(sums[1], right.weight)

        # A rank that a node lacks repeats the split before it, and loses the tie.
        is_invalid = (left.weight == 0) | (right.weight == 0)
        segments = Segments(np.full(len(level), width))
        return Candidates(block, segments, left, right, left_rows, is_invalid, width)

    def _tables(self, block: Array, width: int) -> Array:
        """(amounts, classes, orderings, nodes, ranks): each amount's sum in each cell."""
        n_cells = self.level.nodes.weights.size * width
        first_cell = self.group * width
        if len(self.amounts) == 1:  # small integers add faster, but each bincount must widen them
            first_cell = first_cell.astype(np.min_scalar_type(n_cells))
        tables = []
        for ranks in self.level.ranks(block):
            cell = first_cell + ranks
            tables.append([np.bincount(cell, amount, n_cells) for amount in self.amounts])
        shape = (len(block), len(self.amounts), -1, len(self.level), width)
        return np.array(tables).reshape(shape).transpose(1, 2, 0, 3, 4)


def _sides(table: Array, by_difference: bool) -> tuple[Array, Array]:
    """From sums in cells of shape (k, orderings, nodes, ranks), those on each side of each split.

    Both results have the shape (k, orderings, positions).
    """
    left = table.cumsum(axis=-1).astype(float, order="C", copy=False)
    if by_difference:
        right = left[..., -1:] - left
    else:  # a difference would lose a light side beside a heavy one, so sum from the far end
        right = np.zeros(left.shape)
        right[..., :-1] = table[..., :0:-1].cumsum(axis=-1)[..., ::-1]
    shape = (*table.shape[:2], -1)
    return left.reshape(shape), right.reshape(shape)
