"""The picture of a tree.

A split is a box with its attribute's name, and each branch says which values take it. The box is
dark if the attribute is new on its path and hollow if it is a repeat, so a leaf's explanation size
is the number of dark boxes above it.
"""

from __future__ import annotations

import textwrap
from collections import Counter
from dataclasses import replace
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from dtexplain.arguments import one_of, whole_numbers
from dtexplain.columns import Column
from dtexplain.explain.conditions import branch_text
from dtexplain.explain.explanations import probabilities
from dtexplain.explain.text import percent, prediction_texts
from dtexplain.messages import count_text
from dtexplain.plot.layout import Layout, left_to_right, top_down
from dtexplain.plot.sheet import Sheet, room_in, text_size
from dtexplain.plot.style import GREY, INK, PAPER, SLATE, as_written, node_colours, tint
from dtexplain.plot.subject import encoded_row, heading, tree_and_columns
from dtexplain.tree import Array, Tree

MOST_LEAVES = 512

_FONT_SIZES = (10.0, 9.5, 8.5)  # of a box, a label and a note
_PADDING = ((10.0, 4.0), (4.0, 0.0), (0.0, 0.0))
_PAGE = np.array([540.0, np.inf])  # the room that a figure of its own should keep to, in points
_WORTH_TURNING = 1.15  # how much larger a tree must come out before it is turned on its side
_FADED = 0.55  # the strength of whatever is off a highlighted path
_LINE_LENGTH = 30  # characters
_MOST_LINES = 4  # of a name or label
_TITLE_HEIGHT = 24.0  # points, for each line


def plot_tree(
    tree_or_model: Any,
    *,
    ax: Axes | None = None,
    row: Any = None,
    names: Any = None,
    title: str | None = None,
    direction: str = "auto",
    max_leaves: int = 64,
    max_depth: int | None = None,
) -> Axes:
    """Draw a tree.

    A dark box tests an attribute for the first time on its path; a hollow one tests it again. A
    leaf shows its prediction, its training rows and its explanation size. "43 of 47 rows" means
    that 43 have its class; a tree fitted with weights shows the row count alone. A probability
    that was shrunk or refitted stands beside its class. A regressor's leaves run from yellow, for
    the least, to purple.

    Parameters
    ----------
    tree_or_model : A `Tree`, or a fitted model.
    ax : Where to draw. The tree shrinks to fit; by default it gets a figure of the size it needs.
    row : A row whose path is to stand out.
    names : For a model, a dict of other names for its columns. For a `Tree`, a list of them all.
    title : A heading. A model's threshold is written under it.
    direction : "down" puts the root on top, and "right" gives each leaf a line. "auto" draws
        downward unless the tree would be too wide to read.
    max_leaves : The most leaves to draw, up to 512. Past it the lightest subtrees are folded into
        boxes that say how many leaves they hide. A name or label past four lines ends in "…",
        unless two names would then look alike.
    max_depth : The most splits to draw on a path. Deeper subtrees are folded likewise.

    Returns
    -------
    The Axes.

    Examples
    --------
    >>> from dtexplain import Node, Tree
    >>> tree = Tree.from_nodes(Node(0, 2.5, [Node(), Node()])).fitted_to([[1], [4]], ["no", "yes"])
    >>> ax = plot_tree(tree, names=["age"], row=[3])
    >>> [text.get_text() for text in ax.texts][:4]
    ['age', 'no', '≤ 2.5', '1 row\\nsize 1']
    >>> plt.close(ax.figure)
    """
    one_of("auto", "down", "right").check("direction", direction)
    whole_numbers(1, MOST_LEAVES).check("max_leaves", max_leaves)
    (whole_numbers(0) | one_of(None)).check("max_depth", max_depth)
    tree, columns = tree_and_columns(tree_or_model, names)
    path = []
    if row is not None:
        x = encoded_row(tree_or_model, row)
        path = tree.path(tree.apply(x)[0])
        # The labels must say where the row's missing values go.
        columns = [replace(c, has_gaps=c.has_gaps or np.isnan(v)) for c, v in zip(columns, x[0])]
    shown, nodes = _folded(tree, max_leaves, max_depth, path)
    texts = _texts(tree, columns, nodes, shown.is_leaf)

    layout = top_down(shown, _sizes(texts))
    if direction != "down":
        in_lines = [(name, label, note.replace("\n", " · ")) for name, label, note in texts]
        turned = left_to_right(shown, _sizes(in_lines))
        room = _PAGE if ax is None else room_in(ax)
        gain = min(1, *room / turned.size) / min(1, *room / layout.size)
        if direction == "right" or gain > _WORTH_TURNING:
            layout = turned
            texts = in_lines

    title = heading(tree, title)
    ax = ax or _own_axes(layout.size, title)
    ax.set_axis_off()
    if title:
        ax.set_title(title, **as_written())
    _draw(Sheet(ax, layout.size), tree, nodes, texts, layout, path)
    return ax


def _folded(tree: Tree, max_leaves: int, depth: int | None, path: list[int]) -> tuple[Tree, Array]:
    """The part of the tree to draw, and the number that each of its nodes has in the whole."""
    is_open = np.zeros(tree.n_nodes, dtype=bool)
    shown = {0}
    spare = max_leaves - 1
    # The row's path is opened first, and then the heaviest nodes. A parent precedes its children.
    for node in dict.fromkeys([*path, *np.argsort(-tree.samples, kind="stable")]):
        children = tree.children(node)
        if node in shown and tree.depth[node] != depth and 0 < len(children) <= spare + 1:
            spare -= len(children) - 1
            is_open[node] = True
            shown.update(children)
    return tree.collapsed(~is_open), np.array(sorted(shown))


def _texts(tree: Tree, columns: list[Column], nodes: Array, is_end: Array) -> list[Any]:
    """What each of the nodes says in its box, on the branch that leads to it, and in its note."""
    predictions = prediction_texts(tree)
    if tree.estimates is not None and not tree.is_regression:
        predictions = list(map("{} ({})".format, predictions, map(percent, probabilities(tree))))
    counts_agreeing = tree.estimates is None and (tree.weights.sum(axis=1) == tree.samples).all()
    leaves_below = tree.summed_up(tree.is_leaf.astype(int))
    look_alike = Counter(map(_wrapped, {*predictions, *(column.name for column in columns)}))
    texts = []
    for node, has_note in zip(nodes, is_end):
        rows = tree.samples[node]
        note = count_text(rows, "row") if has_note and tree.samples[0] else ""
        if tree.is_leaf[node]:
            name = predictions[node]
            agreeing = tree.weights[node, tree.decision[node]]
            if counts_agreeing and agreeing < rows:
                note = f"{agreeing:,.0f} of {note}"
            note = f"{note}\nsize {tree.explanation_size[node]}".strip()
        elif has_note:
            name = f"… {leaves_below[node]:,} leaves"
        else:
            name = columns[tree.attribute[node]].name
        name = _wrapped(name, None if look_alike[_wrapped(name)] > 1 else _MOST_LINES)
        label = branch_text(tree, node, columns) if node else ""
        texts.append((name or " ", _wrapped(label), note))
    return texts


def _wrapped(text: str, most_lines: int | None = _MOST_LINES) -> str:
    if len(text) <= _LINE_LENGTH:
        return text
    return textwrap.fill(text, _LINE_LENGTH, max_lines=most_lines, placeholder=" …")


def _sizes(texts: list[Any]) -> Array:
    """(nodes, parts, 2): the room that each text needs. An empty one needs none."""
    return np.array([list(map(_size, parts, _FONT_SIZES, _PADDING)) for parts in texts])


def _size(text: str, font_size: float, padding: Any) -> Any:
    return np.add(text_size(text, font_size), padding) if text else (0, 0)


def _own_axes(size: Array, title: str) -> Axes:
    """An Axes in which the drawing has its natural size."""
    width = max(size[0], 1.15 * text_size(title, 12)[0])  # a title is bold, and so wider
    height = size[1] + _TITLE_HEIGHT * len(title.splitlines())
    figure = plt.figure(figsize=(width / 72, height / 72), facecolor=PAPER, layout="none")
    return figure.add_axes((0, 0, 1, size[1] / height))


def _draw(
    sheet: Sheet, tree: Tree, nodes: Array, texts: list[Any], layout: Layout, path: list[int]
) -> None:
    colours = node_colours(tree)
    for node, parts, centres, sizes, branch in zip(
        nodes, texts, layout.centres, layout.sizes, layout.branches
    ):
        _, label, note = parts
        is_lit = node in path
        strength = _FADED if path and not is_lit else 1
        inks = [tint(INK, (1 + strength) / 2)] * 3

        box: dict[str, Any] = {"radius": 2.5, "fc": PAPER, "ec": tint(SLATE, strength), "lw": 1.0}
        if tree.is_leaf[node]:
            edge = tint(colours[node], strength)
            box.update(
                radius=8, fc=tint(edge, 0.45 if tree.is_regression else 0.3), ec=edge, lw=1.2
            )
        elif note:  # a folded subtree
            box.update(fc=tint(GREY, 0.2), ls=":")
        elif not tree.is_repeat[node]:
            box["fc"] = box["ec"] = tint(SLATE, (1 + 2 * strength) / 3)
            inks[0] = PAPER
        if is_lit:
            box["lw"] *= 1.8
        sheet.box(centres[0], sizes[0], zorder=4, gid=f"node {node}", **box)

        if label:
            line = {"ec": INK, "lw": 2.4, "zorder": 2} if is_lit else {"ec": tint(GREY, strength)}
            sheet.line(branch, gid=f"branch {node}", **line)
            sheet.box(centres[1], sizes[1], 0, fc=PAPER, lw=0, zorder=3)  # it hides the line
        for centre, text, font_size, ink in zip(centres, parts, _FONT_SIZES, inks):
            if text:
                sheet.write(centre, text, font_size, ink)
