"""The sorted scan: sort the rows by (node, rank), and let each row stand for the split after it.

As in scikit-learn's splitter, rows cross from the right side to the left one by one; but here a
running sum does the crossing. With many classes there is no running sum for each. A row that
crosses changes only its own class's term in a criterion's total, by a *step* that depends on how
much of that class went before it. A stable sort by class finds that for all the rows at once.

Running sums are taken in integers where they can be. That is exact, so one sum can run through all
the nodes of a level without a large node's rounding error spoiling a small one.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np

from dtexplain.growth.candidates import Candidates
from dtexplain.growth.level import Level
from dtexplain.growth.segments import Segments
from dtexplain.statistics import Array, Sets, SummedSets, Term, x_log_x

_MILD_TERMS = (np.positive, np.square, x_log_x)  # their steps are close enough in size for integers
_BITS = 62  # of a 64-bit integer, which leaves room for a sign and a difference


class SortedScan:
    """What all the blocks of a level share.

    A row's *position* is its place in the order by (node, rank). Unless said otherwise, that is
    what an array has on its last axis.
    """

    def __init__(self, level: Level) -> None:
        self.level = level
        self.n_classes = len(level.training.classes)
        self.n_rows = len(level.rows)
        self.segments = Segments(level.nodes.samples)
        spread = self.segments.spread
        self.left_rows = np.arange(1.0, self.n_rows + 1) - spread(self.segments.starts)
        self.right_rows = spread(level.nodes.samples) - self.left_rows
        # Where a row's class tells its weight, rows are counted, and the counts are scaled.
        self.scale = level.class_scale
        self.is_counted = self.n_classes and (self.scale is not None or level.weights is None)
        self._whole_steps: dict[Term, tuple[Array, Array]] = {}

    def candidates(self, block: Array) -> Candidates:
        """The splits of these orderings, of which the first has the most ranks."""
        width = int(self.level.orderings.n_ranks[block[0]])
        keys, tags = self._sorted(block, width)
        # No threshold lies between equal ranks, or after a node's last row.
        is_invalid = np.empty(keys.shape, dtype=bool)
        np.equal(keys[:, :-1], keys[:, 1:], out=is_invalid[:, :-1])
        is_invalid[:, self.segments.lasts] = True
        if self.level.summands is not None:
            left, right = self._regression_sides(tags, self.level.summands)
        elif self.is_counted and self.n_classes == 2:
            left, right = self._two_class_sides(tags)
        else:
            left, right = self._stepped_sides(tags)
        return Candidates(
            block, self.segments, left, right, self.left_rows, is_invalid, width, keys
        )

    def _sorted(self, block: Array, width: int) -> tuple[Array, Array]:
        """(orderings, positions): the keys node * width + rank in order, and their rows' tags.

        A *tag* is what must follow a row through the sort: its class if rows are counted, or else
        its place in the level. NumPy sorts values faster than it finds their order, so the tag
        rides in the key's low bits.
        """
        level = self.level
        ranks = level.ranks(block)
        first_key = level.node * width
        tag = level.y if self.is_counted else np.arange(self.n_rows)
        bits = ((self.n_classes if self.is_counted else self.n_rows) - 1).bit_length()
        largest = len(level) * width << bits
        if largest >= 2**63:  # key and tag do not fit in one integer
            order = (first_key + ranks).argsort(axis=1)
            return np.take_along_axis(first_key + ranks, order, axis=1), tag.take(order)
        keys: Array = ranks.astype(np.int32 if largest < 2**31 else np.int64)
        keys <<= bits
        keys += (first_key << bits | tag).astype(keys.dtype)
        keys.sort(axis=1)
        tags = keys & (2**bits - 1)
        keys >>= bits
        return keys, tags

    def side_sums(self, amounts: Array, is_right: bool) -> Array:
        """Sum over the rows on one side of each split. A position's own row is on the left."""
        sums = self.segments.sums(amounts, backwards=is_right)
        return self.segments.shifted(sums, backwards=True) if is_right else sums

    # Regression.

    def _regression_sides(self, order: Array, summands: Array) -> list[Sets]:
        if self.level.weights is not None:
            amounts = np.vstack([summands, self.level.weights]).take(order, axis=1)
            sides = [self.side_sums(amounts, is_right) for is_right in (False, True)]
            return [SummedSets(sums[:-1], sums[-1]) for sums in sides]
        whole, unit = self._whole_summands
        left, totals = self.segments.whole_sums(whole.take(order, axis=1))
        left = left * unit
        right = self.segments.spread(totals) * unit - left
        return [SummedSets(left, self.left_rows), SummedSets(right, self.right_rows)]

    @cached_property
    def _whole_summands(self) -> tuple[Array, Array]:
        """(sums, rows): the summands as integers. (sums, 1, positions): what 1 stands for."""
        assert self.level.summands is not None
        unit = np.array([_unit_for(line, self.level.node) for line in self.level.summands])
        whole = (self.level.summands / unit.take(self.level.node, axis=1)).astype(np.int64)
        return whole, self.segments.spread(unit[:, None])

    # Classes.

    def _two_class_sides(self, y: Array) -> list[Sets]:
        """With two classes, a running count of the second tells all."""
        left, right = np.empty((2, 2, *y.shape))
        left[1], totals = self.segments.whole_sums(y.astype(np.intp))
        np.subtract(self.left_rows, left[1], out=left[0])
        np.subtract(self.segments.spread(totals), left[1], out=right[1])
        np.subtract(self.right_rows, right[1], out=right[0])
        if self.scale is None:
            return [SummedSets(left, self.left_rows), SummedSets(right, self.right_rows)]
        left *= self.scale[:, None, None]
        right *= self.scale[:, None, None]
        return [SummedSets(left), SummedSets(right)]

    def _stepped_sides(self, tags: Array) -> list[Sets]:
        y = tags
        weights = None
        if self.level.weights is not None and not self.is_counted:
            y = self.level.y.take(tags)
            weights = self.level.weights.take(tags)
        # The positions of the flattened block, in order of (ordering, class, node, rank).
        class_order = y.astype(np.min_scalar_type(self.n_classes)).argsort(axis=1, kind="stable")
        class_order += np.arange(0, y.size, self.n_rows)[:, None]
        return [_Side(self, y, class_order, weights, is_right) for is_right in (False, True)]

    @cached_property
    def groups(self) -> tuple[Segments, Array, Array]:
        """In class order, the stretch of each (class, node) with rows; its class; and its node.

        They are the same in every line of a block.
        """
        level = self.level
        if level.weights is None:
            counts = level.nodes.weights.T.astype(np.intp).ravel()
        else:
            counts = np.bincount(level.y * len(level) + level.node)
        occupied = np.flatnonzero(counts)
        return Segments(counts[occupied]), *np.divmod(occupied, len(level))

    def counted_steps(self, term: Term) -> Array:
        """(2, rows), in class order: what each counted row adds to a left and a right total."""
        groups, group_class, _ = self.groups
        # How many rows of its group lie between the row and the side's outer end.
        ends = groups.spread(np.array([groups.starts, groups.lasts]))
        before = np.abs(np.arange(self.n_rows) - ends)
        if self.scale is None:  # the steps of every group are the same, so look them up
            terms = term(np.arange(groups.sizes.max() + 1.0))
            return (terms[1:] - terms[:-1]).take(before)
        weight = groups.spread(self.scale.take(group_class))
        steps: Array = term((before + 1) * weight) - term(before * weight)
        return steps

    def whole_steps(self, term: Term) -> tuple[Array, Array]:
        """The counted steps as integers, and what 1 stands for at each position."""
        if term not in self._whole_steps:
            groups, _, group_node = self.groups
            steps = self.counted_steps(term)
            node = groups.spread(group_node)
            unit = _unit_for(steps[0], node)  # the right has the same steps in another order
            whole = (steps / unit.take(node)).astype(np.int64)
            self._whole_steps[term] = (whole, self.segments.spread(unit))
        return self._whole_steps[term]


class _Side:
    """The left or the right sides of a block's splits, with totals that are summed on demand."""

    def __init__(
        self, scan: SortedScan, y: Array, class_order: Array, weights: Array | None, is_right: bool
    ) -> None:
        self.scan = scan
        self.y = y
        self.class_order = class_order
        self.weights = weights  # None if rows are counted
        self.is_right = is_right
        self._totals: dict[Term, Array] = {}
        self.weight: Array = scan.right_rows if is_right else scan.left_rows
        if weights is not None:
            self.weight = scan.side_sums(weights, is_right)
        elif scan.scale is not None:
            self.weight = self.total(np.positive)

    @cached_property
    def sums(self) -> Array:
        """Each class's weight. This takes a running sum for each class, so it is a last resort."""
        members = self.y == np.arange(self.scan.n_classes)[:, None, None]
        weights = self.weights if self.scan.scale is None else self.scan.scale[:, None, None]
        return self.scan.side_sums(members if weights is None else members * weights, self.is_right)

    def total(self, term: Term) -> Array:
        """For each side, the sum over classes of ``term(weight of the class)``."""
        if term not in self._totals:
            is_whole = self.weights is None and term in _MILD_TERMS
            self._totals[term] = self._whole_total(term) if is_whole else self._float_total(term)
        return self._totals[term]

    def _whole_total(self, term: Term) -> Array:
        """Sum the steps as integers."""
        steps, unit = self.scan.whole_steps(term)
        segments = self.scan.segments
        crossed, totals = segments.whole_sums(self._in_rank_order(steps[int(self.is_right)]))
        total: Array = (segments.spread(totals) - crossed if self.is_right else crossed) * unit
        return total

    def _float_total(self, term: Term) -> Array:
        """Sum the steps as floats, since a weight or a high power may span any range."""
        if self.weights is None:
            steps = self.scan.counted_steps(term)[int(self.is_right)]
        else:
            groups = self.scan.groups[0]
            weights = self.weights.take(self.class_order)
            with_row = term(groups.sums(weights, backwards=self.is_right))
            steps = with_row - groups.shifted(with_row, backwards=self.is_right)
        return self.scan.side_sums(self._in_rank_order(steps), self.is_right)

    def _in_rank_order(self, in_class_order: Array) -> Array:
        steps = np.empty(self.y.shape, dtype=in_class_order.dtype)
        steps.reshape(-1)[self.class_order] = in_class_order
        return steps


def _unit_for(amounts: Array, node: Array) -> Array:
    """For each node, the least power of two in whose multiples its sums fit in an integer."""
    _, exponent = np.frexp(np.bincount(node, np.abs(amounts)))
    unit: Array = np.ldexp(1.0, exponent - _BITS)
    return unit
