"""Every split of every node of a level, for a block of orderings.

A block's splits form an array with a line for each ordering. Along a line each node has a segment,
with its splits from the lowest threshold to the highest. There are two ways to fill it. A
*histogram search* has a position for each rank, and suits attributes with few values. A *sorted
scan* has a position for each row, and suits the rest. They give the same splits.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dtexplain.growth.segments import Segments
from dtexplain.statistics import Array, Sets


@dataclass(eq=False)
class Candidates:
    """A block's splits. The arrays of the two sides broadcast to (orderings, positions)."""

    block: Array  # the ordering of each line
    segments: Segments
    left: Sets
    right: Sets
    left_rows: Array
    is_invalid: Array  # positions that are no split: within equal values, or with an empty side
    width: int  # the most ranks in any ordering of the block
    keys: Array | None = None  # in a sorted scan, each position's rank + a multiple of width

    @property
    def node(self) -> Array:
        """The node of each position along a line."""
        return self.segments.spread(np.arange(len(self.segments.sizes)))

    def rank_at(self, positions: Array) -> Array:
        """The highest rank on the left of the splits at these positions of the flattened block."""
        return (positions if self.keys is None else self.keys.take(positions)) % self.width

    @cached_property
    def ranks(self) -> Array:
        """(orderings, positions): that rank for every split."""
        return self.rank_at(np.arange(self.is_invalid.size).reshape(self.is_invalid.shape))
