"""Poker hands dealt at random, in the format of Cattral and Oppacher's Poker Hand dataset.

A hand is five cards in the order dealt, each a suit (1 to 4) and a rank (1, the ace, to 13). Its
class runs from 0 (nothing) through pair, two pairs, three of a kind, straight, flush, full house,
four of a kind and straight flush to 9 (royal flush).
"""

from __future__ import annotations

from itertools import combinations

import numpy as np
import pandas as pd

from dtexplain.arguments import whole_numbers
from dtexplain.tree import Array

COLUMNS = [f"{part}_{card}" for card in range(1, 6) for part in ("suit", "rank")]

# Indexed by how many pairs of cards share a rank: a full house has 3 + 1, and 5 cannot happen.
_CLASS_BY_MATCHES = np.array([0, 1, 2, 3, 6, -1, 7], dtype=np.int8)


def deal(rows: int, random_state: int | None) -> pd.DataFrame:
    """Hands and their ``class``, each from a full deck. More rows extend the same sequence."""
    whole_numbers(1).check("rows", rows)
    left_in_deck = np.arange(52, 47, -1, dtype=np.uint32)
    rng = np.random.default_rng(random_state)
    cards = rng.integers(left_in_deck, size=(rows, 5), dtype=np.uint32).astype(np.int8)
    for earlier in range(3, -1, -1):  # turn places in the shrinking deck into places in the whole
        cards[:, earlier + 1 :] += cards[:, earlier + 1 :] >= cards[:, [earlier]]
    hands = np.stack(np.divmod(cards, 13), axis=-1).reshape(rows, 10) + 1
    table = pd.DataFrame(hands, columns=COLUMNS)
    table["class"] = classify(hands)
    return table


def classify(hands: Array) -> Array:
    """The class of each hand."""
    suits = hands[:, 0::2]
    ranks = np.sort(hands[:, 1::2], axis=1)
    matches = sum(first == second for first, second in combinations(ranks.T, 2))
    flush = np.ptp(suits, axis=1) == 0
    ace_high = (ranks == (1, 10, 11, 12, 13)).all(axis=1)
    straight = ace_high | (np.diff(ranks) == 1).all(axis=1)
    label: Array = _CLASS_BY_MATCHES[matches]
    label[straight] = 4
    label[flush] = 5
    label[straight & flush] = 8
    label[ace_high & flush] = 9
    return label
