"""From multiway trees to threshold trees and back.

A *multiway split* has a child for each value that its attribute takes among the rows at the node.
It learns all there is to know about the attribute, so no path needs that attribute again, and a
row's depth is the size of its explanation.

The learners of ``learners.py`` grow no such trees. They are a tool for proofs, since depth is
easier to reason about than explanation size.

``to_threshold`` turns a multiway tree of depth d into a threshold tree whose explanations have at
most d attributes. ``to_multiway`` turns a threshold tree whose explanations have at most d
attributes into a multiway tree of depth at most d. Where leaves predict their majority class,
neither changes a training row's prediction. So the least explanation size of a threshold tree is
the least depth of a multiway tree (chapter 4). And a good multiway tree gives a threshold tree that
is both short to explain and shallow (chapter 5).
"""

from __future__ import annotations

import numpy as np

from dtexplain.arguments import one_of
from dtexplain.theory.codes import alphabetic_code, balanced_code, code_lengths
from dtexplain.theory.instance import Instance
from dtexplain.tree import Array, Node, Tree

CODES = ("balanced", "count", "weight")


def to_threshold(multiway_tree: Tree, code: str = "balanced") -> Tree:
    """Replace each multiway split by a tree of threshold splits on the same attribute.

    The shape of that small tree is a *code*: a word for each child, which spells the way to it with
    0 for left and 1 for right. The words 0, 10, 110 and 111 ask "is it the first value?", then "the
    second?", then "the third?". The words 00, 01, 10 and 11 are a binary search. A code must be
    *alphabetic*: its words stand in the order of the values, so that thresholds can part them.
    Each threshold is the highest value that goes left.

    Parameters
    ----------
    multiway_tree : Tree
        A tree that has only multiway splits.
    code : "balanced", "count" or "weight", default="balanced"
        "balanced" is a binary search among the values. "count" gives a child that has a
        proportion p of the rows a word of at most log(1 / p) + 2 bits. On n rows, the logarithms
        along a path add up to at most log n, so depth_wc is at most twice the multiway tree's plus
        log n. "weight" does the same for the children's weight, and for depth_avg.

    Returns
    -------
    Tree
        A threshold tree with the same leaves, and no new attribute on the way to any.

    Examples
    --------
    >>> instance = Instance([[1], [2], [3], [4]], [0, 1, 0, 1])
    >>> multiway = instance.tree(Node(0, children=[Node()] * 4, values=(1, 2, 3, 4)))
    >>> to_threshold(multiway).threshold[:3].tolist()
    [2.0, 1.0, 3.0]
    """
    tree = multiway_tree
    one_of(*CODES).check("code", code)
    if len(tree.branches) + len(tree.leaves) != tree.n_nodes:
        raise ValueError("multiway_tree has a split that is not multiway; see to_multiway.")
    size = tree.samples if code == "count" else tree.statistics.weight
    if code != "balanced" and not size.all():
        raise ValueError(f"code={code!r} needs a row in every leaf; this tree has an empty one.")

    def convert(node: int) -> Node:
        if tree.is_leaf[node]:
            return Node(weights=tree.weights[node], samples=tree.samples[node])
        children = tree.children(node)
        if code == "balanced":
            words = balanced_code(len(children))
        else:
            words = alphabetic_code(code_lengths(size[children]))
        subtrees = [convert(child) for child in children]
        return search_tree(tree.attribute[node], tree.branches[node], words, subtrees)

    return Tree.from_nodes(convert(0), tree.classes)


def search_tree(
    attribute: int, values: tuple[float, ...], words: list[str], subtrees: list[Node]
) -> Node:
    """Threshold splits that take ``values[i]`` along the path ``words[i]`` to ``subtrees[i]``."""
    if len(values) == 1:
        return subtrees[0]
    # The code is alphabetic, so the values that go left are the lowest ones.
    n_left = sum(word.startswith("0") for word in words)
    threshold = values[n_left - 1]
    rest = [word[1:] for word in words]
    left = search_tree(attribute, values[:n_left], rest[:n_left], subtrees[:n_left])
    right = search_tree(attribute, values[n_left:], rest[n_left:], subtrees[n_left:])
    return Node(attribute, threshold, [left, right])


def to_multiway(tree: Tree, instance: Instance, *, keep_repeats: bool = False) -> Tree:
    """Widen each threshold split to a multiway split, and drop those that have one child.

    Below a multiway split, only one value of its attribute remains. So a repeated split has only
    one child, and no path of the result tests an attribute twice.

    Parameters
    ----------
    tree : Tree
        A tree that has only threshold splits.
    instance : Instance
        The rows whose values the multiway splits will list.
    keep_repeats : bool, default=False
        Keep the splits that have one child, to show the tree between the two steps.

    Returns
    -------
    Tree
        A multiway tree. Each leaf counts all its rows under the class that ``tree`` predicts for
        them, so even wrong predictions are kept.

    Examples
    --------
    >>> instance = Instance([[1], [2], [3]], [0, 1, 0])
    >>> tree = instance.tree(Node(0, 1.5, [Node(), Node(0, 2.5, [Node(), Node()])]))
    >>> to_multiway(tree, instance)
    Tree(leaves=3, depth=1)
    """
    if tree.branches or tree.subsets:
        raise ValueError("tree has a multiway or subset split; all must be threshold splits.")
    if tree.attribute.max() >= instance.m:
        raise ValueError(f"tree tests attribute {tree.attribute.max()}; instance has {instance.m}.")

    def convert(node: int, rows: Array) -> Node:
        if tree.is_leaf[node]:
            weights = np.zeros(len(tree.classes))
            weights[tree.decision[node]] = instance.weight(rows)
            return Node(weights=weights, samples=len(rows))

        # Widen: each value gets its own copy of the subtree that its rows went to.
        attribute = tree.attribute[node]
        left, right = tree.children(node)
        groups = instance.groups(attribute, rows)
        children = []
        for value, group in groups.items():
            side = left if value <= tree.threshold[node] else right
            children.append(convert(side, group))

        # Remove: a split with one child tells nothing about these rows.
        if len(children) == 1 and not keep_repeats:
            return children[0]
        return Node(attribute, children=children, values=tuple(groups))

    return Tree.from_nodes(convert(0, instance.rows), tree.classes)
