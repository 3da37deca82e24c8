"""A tree as indented text, and a model's summary for a notebook."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from dtexplain.arguments import whole_numbers
from dtexplain.columns import Column
from dtexplain.explain.conditions import branch_condition, columns_for
from dtexplain.explain.explanations import probabilities
from dtexplain.explain.regions import leaf_regions
from dtexplain.explain.wording import Wording
from dtexplain.messages import count_text
from dtexplain.metrics import measure
from dtexplain.tree import Tree

MAX_RULES_SHOWN = 20


def to_text(tree: Tree, names: Iterable[Any] | None = None, *, max_depth: int = 20) -> str:
    """A tree as text.

    Parameters
    ----------
    tree : The tree.
    names : The name of each attribute; by default x0, x1, and so on.
    max_depth : The most splits to show on a path. Deeper subtrees are counted and not shown.

    Returns
    -------
    A line for each branch, indented by depth, under a line for the threshold if there is one.

    Examples
    --------
    >>> from dtexplain import Node, Tree
    >>> root = Node(0, 1.5, [Node(), Node(0, 2.5, [Node(), Node()])])
    >>> print(to_text(Tree.from_nodes(root).fitted_to([[1], [2], [3]], list("aba")), ["dose"]))
    dose ≤ 1.5 → a (100% of 1 row)
    dose > 1.5
    │   dose ≤ 2.5 → b (100% of 1 row)
    │   dose > 2.5 → a (100% of 1 row)
    """
    whole_numbers(1).check("max_depth", max_depth)
    columns = columns_for(tree, names)
    predictions = prediction_texts(tree)
    probability = probabilities(tree)
    n_leaves = tree.summed_up(tree.is_leaf.astype(int))
    lines = [] if tree.cutoff is None else [threshold_text(tree)]
    stack = list(reversed(tree.children(0))) or [0]
    while stack:
        node = stack.pop()
        branch = branch_condition(tree, node, columns) if node else "always"
        line = "│   " * (tree.depth[node] - 1) + str(branch)
        if tree.is_leaf[node]:
            line += f" → {predictions[node]}{_support(tree, node, probability[node])}"
        elif tree.depth[node] == max_depth:
            line += f" … {n_leaves[node]:,} leaves not shown"
        else:
            stack.extend(reversed(tree.children(node)))
        lines.append(line)
    return "\n".join(lines)


def _support(tree: Tree, leaf: int, probability: float) -> str:
    """What follows a leaf's prediction: its probability and its rows."""
    rows = count_text(tree.samples[leaf], "row")
    if tree.is_regression:
        return f" ({rows})"
    if tree.estimates is not None:  # the probability is no proportion of the rows
        return f" ({percent(probability)}; {rows})"
    return f" ({percent(probability)} of {rows})" if tree.samples[leaf] else ""


def threshold_text(tree: Tree) -> str:
    """The tree's threshold and the class that it speaks of, or nothing if it has none."""
    if tree.cutoff is None:
        return ""
    label = tree.classes[tree.flagged]
    return f"Threshold: {label} where P({label}) ≥ {tree.cutoff:.6g}"


def prediction_texts(tree: Tree) -> list[str]:
    """Each node's label; or its number, with four digits beyond those that all leaves share."""
    if not tree.is_regression:
        return list(map(str, tree.prediction))
    at_leaves = tree.prediction[tree.leaves]
    ratio = np.abs(at_leaves).max() / (np.ptp(at_leaves) or np.inf)
    digits = 4 + int(np.log10(max(ratio, 1)))
    forms = [".0f" if abs(value) >= 10**digits else f".{digits}g" for value in tree.prediction]
    return [f"{float(text):,}".removesuffix(".0") for text in map(format, tree.prediction, forms)]


def percent(proportion: float) -> str:
    """A whole percentage, which is 100 only for a pure leaf."""
    return f"{min(proportion, 0.99) if proportion < 1 else proportion:.0%}"


def to_html(tree: Tree, columns: Sequence[Column], title: str) -> str:
    """A title, the tree's threshold and sizes, and a table of the rules that cover most rows."""
    by_rows = tree.leaves[np.argsort(-tree.samples[tree.leaves], kind="stable")]
    shown = by_rows[:MAX_RULES_SHOWN]
    boxes = dict(leaf_regions(tree, shown))
    wording = Wording(tree, columns)
    lines = pd.DataFrame(index=shown)
    lines["rule"] = [wording.text(boxes[leaf], {}) for leaf in shown]
    lines["prediction"] = pd.Series(prediction_texts(tree))
    if not tree.is_regression:
        lines["probability"] = list(map(percent, probabilities(tree)[shown]))
    lines["samples"] = list(map("{:,}".format, tree.samples[shown]))

    sizes = measure(tree)
    summary = (
        f"{count_text(sizes.n_leaves, 'rule')}; explanation size {sizes.expl_avg:.2f} on average "
        f"and {sizes.expl_wc} at most."
    )
    if len(shown) < sizes.n_leaves:
        summary += f" Here are the {len(shown)} that cover the most rows; rules() lists them all."
    if tree.cutoff is not None:
        summary = f"{verbatim(threshold_text(tree))}<br>{summary}"
    table = html_table(lines, "dataframe")
    return f'<div style="overflow-x:auto"><p>{verbatim(title)}<br>{summary}</p>{table}</div>'


def verbatim(text: object) -> str:
    """Text that a notebook reads neither as HTML nor, since it is code, as maths."""
    style = "white-space:pre-wrap;font:inherit;color:inherit;background:none;border:none;padding:0"
    return f'<code style="{style}">{escape(str(text))}</code>'


def html_table(frame: pd.DataFrame, css_class: str = "") -> str:
    """A frame without its index. A cell with nothing in it shows a dash."""
    head = _row("th", frame.columns)
    body = "".join(_row("td", cells) for cells in frame.fillna("–").itertuples(index=False))
    return f'<table class="{css_class}"><thead>{head}</thead><tbody>{body}</tbody></table>'


def _row(tag: str, cells: Iterable[object]) -> str:
    tagged = [f'<{tag} style="text-align:left">{verbatim(cell)}</{tag}>' for cell in cells]
    return f"<tr>{''.join(tagged)}</tr>"
