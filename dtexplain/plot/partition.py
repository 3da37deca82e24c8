"""The picture of the regions into which a tree divides the plane of two attributes.

The tree's thresholds divide the plane into a grid of cells. One point of each cell is sent down the
tree, and a border is drawn wherever two neighbouring cells reach different leaves.
"""

from __future__ import annotations

import textwrap
from dataclasses import replace
from functools import partial
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection

from dtexplain.columns import Column
from dtexplain.columns.column import RANKED
from dtexplain.plot.style import (
    CLASS_COLOURS,
    INK,
    PAPER,
    SLATE,
    as_written,
    node_colours,
    value_scale,
)
from dtexplain.plot.subject import encoded_row, heading, tree_and_columns
from dtexplain.tree import LEAF, Array, Tree

MOST_CELLS = 1_000_000

_MARKERS = "o^sDvP<X>"  # classes differ in shape as well as in colour
_MARGIN = 0.05  # round the data, as a proportion of its range
_SPREAD = 0.3  # how far the rows that share a category may be moved apart
_LINE = 50  # characters: a longer name is wrapped, and a longer legend goes beside the picture
_ABOVE = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": len(CLASS_COLOURS)}
_BESIDE = {"loc": "center left", "bbox_to_anchor": (1, 0.5)}


def plot_partition(
    tree_or_model: Any,
    X: Any,
    y: Any = None,
    *,
    ax: Axes | None = None,
    row: Any = None,
    names: Any = None,
    title: str | None = None,
    legend: bool = True,
) -> Axes:
    """Draw each leaf's region in the colour of its prediction, with rows on top.

    The tree may split on at most two attributes. Rows that lack either value are counted in a
    corner.

    Parameters
    ----------
    tree_or_model : A `Tree`, or a fitted model.
    X : The rows to draw, which also set the range of each axis.
    y : Their labels or numbers. Without them all rows are grey.
    ax : Where to draw; by default, a new figure.
    row : A row to mark with a star. Its leaf's region stands out.
    names : For a model, a dict of other names for its columns. For a `Tree`, a list of them all.
    title : A heading. A model's threshold is written under it.
    legend : Whether to name the classes, or give a regressor's scale.

    Returns
    -------
    The Axes.

    Examples
    --------
    >>> from dtexplain import Node, Tree
    >>> X, y = [[1, 5], [4, 2]], ["no", "yes"]
    >>> tree = Tree.from_nodes(Node(0, 2.5, [Node(), Node()])).fitted_to(X, y)
    >>> ax = plot_partition(tree, X, y, names=["age", "visits"])
    >>> ax.get_xlabel(), ax.get_ylabel()
    ('age', 'visits')
    >>> plt.close(ax.figure)
    """
    tree, columns = tree_and_columns(tree_or_model, names, least=2)
    rows = np.asarray(X, float) if tree is tree_or_model else tree_or_model._encode(X)
    pair = _two_attributes(tree, columns)
    if rows.ndim != 2 or not len(rows) or rows.shape[1] <= pair[1]:
        raise ValueError(f"X has shape {rows.shape}; it needs rows of {pair[1] + 1} columns.")
    n = len(rows)
    if y is not None and np.shape(y) != (n,):
        raise ValueError(f"y has shape {np.shape(y)}; X needs it to be ({n},).")
    lit = None
    if row is not None:  # it goes last
        rows = np.vstack([rows, encoded_row(tree_or_model, row)])
        lit = tree.apply(rows[n:])[0]

    # From here on there are only the attributes 0, across, and 1, up.
    tree = replace(tree, attribute=np.where(tree.is_leaf, LEAF, tree.attribute == pair[1]))
    columns = [columns[a] for a in pair]
    points = rows[:, pair]
    for x, column in zip(points.T, columns):
        if column.kind in ("category", "ordered"):  # those that no split lists share a cell
            x[x >= len(column.values)] = -1
    edges = [_edges(tree, a, columns[a], points[:, a]) for a in (0, 1)]
    leaf = _leaf_of_each_cell(tree, edges)

    ax = ax or plt.subplots(figsize=(5.4, 4.4), layout="constrained", facecolor=PAPER)[1]
    _draw_regions(ax, tree, edges, leaf, lit)
    # Rows that share a category are moved apart within their cell.
    jitter = np.random.default_rng(0).uniform(-_SPREAD, _SPREAD, (n, 2))
    dots = _draw_rows(ax, tree, points[:n] + jitter * [c.kind != "number" for c in columns], y)
    if legend:
        _draw_legend(ax, tree, dots)
    ax.plot(*points[n:].T, "*", ms=16, mfc=INK, mec=PAPER, mew=1, zorder=5)
    for axis, column, ends in zip((ax.xaxis, ax.yaxis), columns, edges):
        _label_axis(axis, column, ends)
    ax.set(xlim=edges[0][[0, -1]], ylim=edges[1][[0, -1]])
    if title := heading(tree, title):
        ax.set_title(title, pad=24 if legend and not tree.is_regression else None, **as_written())
    return ax


def _two_attributes(tree: Tree, columns: list[Column]) -> list[int]:
    """The attributes that the tree splits on, and others if there are fewer than two."""
    tested = tree.used_attributes
    others = [a for a, c in enumerate(columns) if c.kind != "ignored" and a not in tested]
    usable = tested + others
    if len(tested) > 2 or len(usable) < 2:
        raise ValueError(
            f"A partition shows two attributes, and this tree tests {len(tested)} of "
            f"{len(usable)}. Fit it on two columns, or draw it with plot_tree."
        )
    return sorted(usable[:2])


def _edges(tree: Tree, attribute: int, column: Column, x: Array) -> Array:
    """Where cells begin and end along one attribute, in increasing order."""
    x = x[np.isfinite(x)] if np.isfinite(x).any() else np.zeros(1)
    if column.kind != "number":  # a cell for each code
        return np.arange(x.min(), x.max() + 2) - 0.5
    margin = _MARGIN * (np.ptp(x) or max(1, abs(x[0])))
    low = x.min() - margin
    high = x.max() + margin
    cuts = [low, high]
    for node in np.flatnonzero(tree.attribute == attribute).tolist():
        cuts += [tree.threshold[node], *tree.branches.get(node, ())[:-1]]
        cuts += [code + side for code in tree.subsets.get(node, ()) for side in (-0.5, 0.5)]
    return np.unique([cut for cut in cuts if low <= cut <= high])


def _leaf_of_each_cell(tree: Tree, edges: list[Array]) -> Array:
    """The leaf of the middle of every cell, of shape (cells up, cells across)."""
    across, up = (ends[:-1] / 2 + ends[1:] / 2 for ends in edges)
    if len(across) * len(up) > MOST_CELLS:
        raise ValueError(
            f"The tree's cuts make {len(across)} × {len(up)} cells, and a partition shows at most "
            f"{MOST_CELLS:,}. Draw a smaller tree."
        )
    return tree.apply(np.dstack(np.meshgrid(across, up)).reshape(-1, 2)).reshape(len(up), -1)


def _draw_regions(ax: Axes, tree: Tree, edges: list[Array], leaf: Array, lit: int | None) -> None:
    # Neighbouring numbers differ less in colour than classes do, so their colours are stronger.
    usual, faint, bright = (0.6, 0.4, 0.8) if tree.is_regression else (0.2, 0.12, 0.42)
    strength = usual if lit is None else np.where(leaf == lit, bright, faint)[..., None]
    colours = 1 - strength * (1 - node_colours(tree)[leaf])
    ax.pcolormesh(*edges, colours, zorder=0, gid="regions")
    ax.add_collection(_borders(edges, leaf, colors=SLATE, lw=0.9))
    outline = _borders(edges, leaf == lit, colors=INK, lw=2.4, capstyle="projecting", zorder=4)
    ax.add_collection(outline).set(clip_on=False, gid="outline")


def _borders(edges: list[Array], kind: Array, **style: Any) -> LineCollection:
    """The sides between cells of different kinds. All round the grid the kind is 0."""
    corner = np.dstack(np.meshgrid(*edges))
    sides: list[Any] = []
    for kinds, corners in (kind, corner), (kind.T, corner.swapaxes(0, 1)):  # upright, then level
        line, place = np.diff(kinds, prepend=0, append=0).nonzero()
        sides += zip(corners[line, place], corners[line + 1, place])
    return LineCollection(sides, **style)


def _draw_rows(ax: Axes, tree: Tree, points: Array, y: Any) -> list[Any]:
    """Draw a dot for each row, and return each class's dots."""
    area = np.clip(450 / np.sqrt(len(points)), 6, 70)  # the more rows, the smaller each dot
    scatter = partial(ax.scatter, s=area, ec=PAPER, lw=area / 100, zorder=3)
    labels = np.full(len(points), y, dtype=object)
    dots = [
        scatter(*points[labels == label].T, color=colour, marker=marker)
        for label, colour, marker in zip(tree.classes, cycle(CLASS_COLOURS), cycle(_MARKERS))
    ]
    others: Any = SLATE
    if tree.is_regression and y is not None:
        others = value_scale(tree).to_rgba(labels.astype(float))
    scatter(*points[~np.isin(labels, tree.classes)].T, color=others)
    if gaps := (~np.isfinite(points)).any(axis=1).sum():
        note = f"not shown: {gaps:,} with a missing value"
        ax.text(0.99, 0.01, note, transform=ax.transAxes, ha="right", va="bottom", size=8)
    return dots


def _draw_legend(ax: Axes, tree: Tree, dots: list[Any]) -> None:
    """Give a regressor's scale, or name the classes if each has a colour of its own."""
    if tree.is_regression:
        ax.figure.colorbar(value_scale(tree), ax=ax, extend="both", label="prediction")
    elif len(dots) <= len(CLASS_COLOURS):
        place: Any = _BESIDE if sum(len(str(c)) + 4 for c in tree.classes) > _LINE else _ABOVE
        legend = ax.legend(
            dots,
            " " * len(dots),  # the labels are set afterwards, or one such as "_a" would be dropped
            borderaxespad=0,
            columnspacing=0.8,
            handletextpad=0,
            handlelength=1.5,
            frameon=False,
            **place,
        )
        for text, label in zip(legend.get_texts(), tree.classes):
            text.set(text=str(label), **as_written())


def _label_axis(axis: Axis, column: Column, edges: Array) -> None:
    axis.set_label_text(textwrap.fill(column.name, _LINE), **as_written())
    if column.kind == "number":
        return
    codes = ticks = edges[:-1] + 0.5
    if column.kind in RANKED:  # the column knows only its thresholds, which lie between the codes
        codes = codes[codes < len(column.values)]
        ticks = codes + 0.5
    texts = [column.text(column.value(code)) if code >= 0 else "any other" for code in codes]
    axis.set_ticks(ticks, texts, **as_written())
