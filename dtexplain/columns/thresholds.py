"""Thresholds on ranks are now put into their column's terms by ``facts.with_facts``."""

from dtexplain.columns.column import Column
from dtexplain.tree import Tree


def with_real_thresholds(tree: Tree, columns: list[Column]) -> tuple[Tree, list[Column]]:
    """The tree and the columns, as they are."""
    return tree, columns
