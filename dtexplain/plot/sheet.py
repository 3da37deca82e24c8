"""A sheet to draw on, in points, that shrinks with its lettering when its Axes is too small.

The scale is worked out whenever the figure is drawn. So things that were laid out clear of each
other stay clear, whatever a layout engine or a window later does to the Axes.
"""

from __future__ import annotations

from functools import lru_cache
from itertools import pairwise
from math import dist
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyBboxPatch, PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2DBase, Bbox

from dtexplain.plot.style import as_written
from dtexplain.tree import Array

_LINE_HEIGHT = 1.25  # as a multiple of the font size
_SLACK = 1.04  # drawn text can be a little wider than its outline
_BEND = 4.0  # the radius of a line's corners


_outline_size = lru_cache(4096)(text_to_path.get_text_width_height_descent)


def text_size(text: str, font_size: float) -> tuple[float, float]:
    """The width and height of a text, in points."""
    font = FontProperties(family=as_written()["family"], size=1)
    widths = [_outline_size(line, font, ismath=False)[0] for line in text.splitlines()]
    return max(widths, default=0) * font_size * _SLACK, len(widths) * font_size * _LINE_HEIGHT


def room_in(ax: Axes) -> Array:
    """The width and height of an Axes, in points."""
    return np.multiply(ax.bbox.size, 72 / ax.figure.dpi)


class Sheet(Affine2DBase):
    """The transform from a drawing's points, with y downward, to the top centre of an Axes."""

    def __init__(self, ax: Axes, size: Array) -> None:
        super().__init__()
        self.ax = ax
        self.size = size
        self.set_children(ax.bbox)

    def scale(self) -> float:
        """The proportion of its natural size at which the drawing appears."""
        return float(min(1, *room_in(self.ax) / self.size))

    def get_matrix(self) -> Array:
        """The matrix that takes points to pixels."""
        self._invalid = 0  # matplotlib's caches must follow the new matrix
        self._inverted = None
        room = self.ax.bbox
        pixels = self.scale() * self.ax.figure.dpi / 72
        left = room.x0 + (room.width - pixels * self.size[0]) / 2
        return np.array([[pixels, 0, left], [0, -pixels, room.y1], [0, 0, 1]])

    def write(self, centre: Array, text: str, font_size: float, colour: str) -> None:
        """Write a text exactly as given: a ``$`` is a dollar sign."""
        label = _Lettering(centre[0], centre[1], text, size=font_size, color=colour, **as_written())
        label.sheet = self
        label.full_size = font_size
        self._add(label, ha="center", va="center", zorder=5)

    def box(self, centre: Array, size: Array, radius: float, **style: Any) -> None:
        """Draw a box with rounded corners."""
        shape = f"round,pad=0,rounding_size={radius}"
        self._add(FancyBboxPatch(tuple(centre - size / 2), size[0], size[1], shape), **style)

    def line(self, points: Array, **style: Any) -> None:
        """Draw a line through the points, rounding its corners."""
        path = [(points[0], Path.MOVETO)]
        for start, end in pairwise(points):
            # Curve round the start of each stretch, and go straight until the next curve begins.
            bend = (end - start) * _BEND / max(dist(start, end), 2 * _BEND)
            path += [(start, Path.CURVE3), (start + bend, Path.CURVE3), (end - bend, Path.LINETO)]
        path.append((end, Path.LINETO))
        self._add(PathPatch(Path(*zip(*path)), fill=False), **style)

    def _add(self, artist: Any, **style: Any) -> None:
        self.ax.add_artist(artist).set(transform=self, clip_on=False, in_layout=False, **style)


class _Lettering(Text):
    """A text whose font follows the scale of its sheet."""

    sheet: Sheet
    full_size: float

    def draw(self, renderer: Any) -> None:
        self._follow_scale(renderer)
        super().draw(renderer)

    def get_window_extent(self, renderer: Any = None, dpi: float | None = None) -> Bbox:
        self._follow_scale(renderer)
        return super().get_window_extent(renderer, dpi)

    def _follow_scale(self, renderer: Any) -> None:
        font = self.get_fontproperties()
        size = self.full_size * self.sheet.scale()
        room = text_size(self.get_text(), size)[0] * self.sheet.ax.figure.dpi / 72
        font.set_size(max(1, size))
        while font.get_size() > 1 and super().get_window_extent(renderer).width > room + 2:
            font.set_size(max(1, 0.96 * font.get_size()))  # small letters snap to whole pixels
