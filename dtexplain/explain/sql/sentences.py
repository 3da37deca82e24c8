"""Each row's rule, in the words that ``explain`` gives it.

Rows in one leaf may get different words: a clause says "or missing" only to a row that is, and
plain words are only for a value like those in training. So SQL chooses each clause and joins them.
"""

from __future__ import annotations

from itertools import product

from dtexplain.explain.regions import Box, leaf_regions
from dtexplain.explain.sql.fields import Field
from dtexplain.explain.sql.syntax import Dialect, case
from dtexplain.explain.wording import MISSING, UNUSUAL, Wording

_MOST_PATTERNS = 200_000  # of missing values, over all leaves: a few seconds of work


def leaf_sentences(
    dialect: Dialect, fields: dict[int, Field], wording: Wording, minimal: bool
) -> dict[int, str]:
    """For each leaf, an expression that gives the rule of any row in it."""

    def sentence(box: Box) -> str:
        """The rule of a box, with each clause chosen by the row's mark."""
        said = []
        for marks in ({}, dict.fromkeys(box, MISSING), dict.fromkeys(box, UNUSUAL)):
            first, *rest = wording.clauses(box, marks)
            said.append([dialect.text(first), *(dialect.text(f" and {each}") for each in rest)])
        pieces = said[0]
        for i, (a, usual, missing, unusual) in enumerate(zip(box, *said)):
            whens = []
            if missing != usual:
                whens.append((f"{fields[a].x} IS NULL", missing))
            if unusual != usual:
                whens.append((fields[a].is_unusual(), unusual))
            pieces[i] = case(whens, usual)
        return dialect.joined(pieces)

    boxes = dict(leaf_regions(wording.tree))
    if not minimal:
        return {leaf: sentence(box) for leaf, box in boxes.items()}

    # A missing value widens a clause that was silent on it, and then other clauses may be needed.
    silent = {leaf: _silent(box, wording) for leaf, box in boxes.items()}
    if sum(2 ** len(attributes) for attributes in silent.values()) > _MOST_PATTERNS:
        raise dialect.refusal(
            f"minimal=True needs a rule for over {_MOST_PATTERNS:,} patterns of missing values. "
            "Leave it out, or fit a tree with shorter rules."
        )
    sentences = {}
    for leaf, box in boxes.items():
        usual = wording.minimal(leaf, box, {})
        whens = []
        for pattern in product(("IS NULL", "IS NOT NULL"), repeat=len(silent[leaf])):
            tests = dict(zip(silent[leaf], pattern))
            kept = wording.minimal(leaf, box, {a: MISSING for a in tests if tests[a] == "IS NULL"})
            if kept != usual:
                test = " AND ".join(f"{fields[a].x} {tests[a]}" for a in tests)
                whens.append((test, sentence(kept)))
        sentences[leaf] = case(whens, sentence(usual))
    return sentences


def _silent(box: Box, wording: Wording) -> list[int]:
    """The attributes in which a box admits a missing value that its usual rule does not promise."""
    admitting = [a for a, region in box.items() if region.missing and region.has_values]
    return [a for a in admitting if not wording.columns[a].has_gaps]
