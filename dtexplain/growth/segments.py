"""Running sums along arrays in which each node has a stretch of the last axis to itself.

One sum carried across a whole level would let the rounding error of a large node drown a small
one that follows it, so each function here starts afresh in every segment.
"""

from __future__ import annotations

import numpy as np

from dtexplain.statistics import ROUNDING, Array

_WORTH_A_CALL = 256  # with fewer numbers than this, a call of NumPy costs more than its work


class Segments:
    """Consecutive, non-empty stretches of the given sizes."""

    def __init__(self, sizes: Array) -> None:
        self.sizes = sizes
        self.lasts = sizes.cumsum() - 1
        self.starts = self.lasts - (sizes - 1)

    def spread(self, values: Array) -> Array:
        """Repeat each segment's value at all of its positions."""
        return values.repeat(self.sizes, axis=-1)

    def whole_sums(self, steps: Array) -> tuple[Array, Array]:
        """Exact running sums of integers, made in place, and each segment's total.

        ``steps`` has the shape (..., lines, positions). All its lines must hold the same steps in
        each segment, in any order, so the totals are those of the first.
        """
        totals = np.add.reduceat(steps[..., :1, :], self.starts, axis=-1)
        steps[..., self.starts[1:]] -= totals[..., :-1]  # so the sum starts afresh in each segment
        return steps.cumsum(axis=-1, out=steps), totals

    def sums(self, steps: Array, *, backwards: bool = False) -> Array:
        """Running sums of floats, each accurate beside its own size, however small."""
        sums = np.empty(steps.shape)
        direction = -1 if backwards else 1

        # A long segment is summed alone.
        n_lines = steps.size // steps.shape[-1]
        is_long = self.sizes * n_lines >= _WORTH_A_CALL
        for start, size in zip(self.starts[is_long].tolist(), self.sizes[is_long].tolist()):
            part = np.s_[..., start : start + size]
            steps[part][..., ::direction].cumsum(axis=-1, out=sums[part][..., ::direction])

        # Short ones of like size are padded to a common width, and summed together.
        sizes = self.sizes[~is_long]
        origins = (self.lasts if backwards else self.starts)[~is_long]
        widths = 2 ** np.ceil(np.log2(sizes)).astype(np.intp)
        for width in np.unique(widths):
            alike = widths == width
            offset = np.arange(width)
            at = origins[alike, None] + direction * offset  # (segments, width)
            inside = offset < sizes[alike, None]
            padded = steps.take(at, axis=-1, mode="clip").cumsum(axis=-1)
            sums[..., at[inside]] = padded[..., inside]
        return sums

    def shifted(self, sums: Array, *, backwards: bool = False) -> Array:
        """Running sums without each position's own step."""
        shifted = np.roll(sums, -1 if backwards else 1, axis=-1)
        shifted[..., self.lasts if backwards else self.starts] = 0
        return shifted

    def first_least(self, scores: Array, scale: Array) -> tuple[Array, Array]:
        """Each line's least score in each segment, and the first position that ties with it.

        Positions count through the whole array, line after line.
        """
        least = np.minimum.reduceat(scores, self.starts, axis=1)
        ties = np.flatnonzero(scores <= self.spread(tie_limit(least, scale)))
        starts = np.arange(0, scores.size, scores.shape[1])[:, None] + self.starts
        return least, ties.take(ties.searchsorted(starts))


def tie_limit(score: Array, scale: Array) -> Array:
    """The largest score that equals ``score`` up to rounding error in numbers of size ``scale``."""
    limit: Array = score + ROUNDING * (scale + np.abs(score))
    return limit
