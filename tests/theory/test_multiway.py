"""Multiway trees and codes: Lemmas 1 to 3, Fact 1 and Theorem 1 of Souza et al."""

from dataclasses import replace
from itertools import pairwise, product
from math import ceil, log2

import numpy as np
import pytest

from dtexplain import Node, Tree, measure
from dtexplain.theory import (
    Instance,
    alphabetic_code,
    cart,
    code_lengths,
    entropy,
    node_entropies,
    optimal_tree,
    optimum,
    random_instance,
    to_multiway,
    to_threshold,
)
from dtexplain.theory.codes import balanced_code
from dtexplain.theory.multiway import CODES

ROUNDING = 1e-9


@pytest.fixture(scope="module")
def instances():
    """Random instances with whole or very uneven weights, some with many values an attribute."""
    rng, made = np.random.default_rng(0), []
    for number in range(120):
        n, m, values, classes = rng.integers([2, 1, 2, 2], [15, 5, 7, 5]).tolist()
        drawn = random_instance(n, m, values=values, classes=classes, random_state=rng)
        weights = rng.integers(1, 10, n) if number % 2 else np.exp(rng.normal(0, 3, n))
        made.append(Instance(drawn.X, drawn.y, weights))
    return made


def explanation_sizes(tree, instance):
    return tree.explanation_size[tree.apply(instance.X)]


def test_lemma_2(instances):
    for instance in instances:
        multiway = measure(optimal_tree(instance, "depth_wc", "multiway"))
        assert optimum(instance, "expl_wc") == multiway.expl_wc == multiway.depth_wc
        assert multiway.depth_wc <= optimum(instance, "depth_wc")


def test_lemma_3(instances):
    for instance in instances:
        multiway = measure(optimal_tree(instance, "depth_avg", "multiway"))
        assert optimum(instance, "expl_avg") == pytest.approx(multiway.depth_avg, abs=ROUNDING)
        assert multiway.expl_avg == multiway.depth_avg <= optimum(instance, "depth_avg") + ROUNDING


def test_the_least_depth_can_exceed_the_least_explanation_size():
    instance = Instance([[1], [2], [3]], [0, 1, 0])
    assert (optimum(instance, "depth_wc"), optimum(instance, "expl_wc")) == (2, 1)
    assert (optimum(instance, "depth_avg"), optimum(instance, "expl_avg")) == (5 / 3, 1)


@pytest.mark.parametrize("code", CODES)
def test_to_threshold_keeps_predictions_and_explanation_sizes(instances, code):
    for instance in instances[:60]:
        multiway = optimal_tree(instance, "depth_avg", "multiway")
        tree = to_threshold(multiway, code)
        unseen = np.random.default_rng(1).integers(-2, 14, (50, instance.m)) / 2
        assert not tree.branches
        assert (tree.predict(instance.X) == instance.y).all()
        assert (tree.predict(unseen) == multiway.predict(unseen)).all()
        assert (explanation_sizes(tree, instance) == explanation_sizes(multiway, instance)).all()


@pytest.mark.parametrize("max_depth", [0, 2, None])
def test_to_multiway_keeps_predictions_and_removes_repeats(instances, max_depth):
    repeats = 0
    for instance in instances[:40]:
        tree = cart(instance, max_depth=max_depth)
        wide, multiway = (to_multiway(tree, instance, keep_repeats=k) for k in (True, False))
        for converted in (wide, multiway):
            assert (converted.predict(instance.X) == tree.predict(instance.X)).all()
        assert (explanation_sizes(wide, instance) == explanation_sizes(tree, instance)).all()
        assert (explanation_sizes(multiway, instance) <= explanation_sizes(tree, instance)).all()
        assert (multiway.depth == multiway.explanation_size).all()
        assert (wide.n_children[wide.is_repeat] == 1).all()
        repeats += wide.is_repeat.sum()
    assert (repeats > 0) == (max_depth != 0)


def test_to_multiway_keeps_the_decisions_of_a_cutoff():
    instance = Instance([[1], [1], [1], [2]], [0, 0, 1, 0])
    tree = replace(cart(instance), cutoff=0.25)
    assert to_multiway(tree, instance).predict(instance.X).tolist() == [1, 1, 1, 0]


def test_conversions_refuse_the_wrong_kind_of_tree():
    instance = Instance([[0, 0], [0, 1], [0, 2]], [0, 1, 0])
    tree, multiway = cart(instance), optimal_tree(instance, "depth_wc", "multiway")
    with pytest.raises(ValueError, match="not multiway"):
        to_threshold(tree)
    with pytest.raises(ValueError, match="code must be .* not 'huffman'"):
        to_threshold(multiway, "huffman")
    with pytest.raises(ValueError, match="needs a row in every leaf"):
        to_threshold(multiway.fitted_to([[0, 0]], [0]), "count")
    with pytest.raises(ValueError, match="all must be threshold splits"):
        to_multiway(multiway, instance)
    with pytest.raises(ValueError, match="tests attribute 1; instance has 1"):
        to_multiway(tree, Instance([[0]], [0]))


def is_full_alphabetic_code(words):
    in_order = all(a < b and not b.startswith(a) for a, b in pairwise(words))
    return in_order and sum(2.0 ** -len(word) for word in words) == 1


def test_lemma_1():
    allowed = [
        lengths
        for count in range(1, 6)
        for lengths in product(range(1, 6), repeat=count)
        if sum(2.0**-d for d in lengths) <= 1 / 2
    ]
    assert len(allowed) > 500
    for lengths in allowed:
        words = alphabetic_code(lengths)
        assert is_full_alphabetic_code(words)
        assert all(len(word) <= d for word, d in zip(words, lengths, strict=True))


def test_one_half_cannot_become_one():
    both_trees = [(1, 2, 2), (2, 2, 1)]
    assert not any((np.array(depths) <= (2, 1, 2)).all() for depths in both_trees)
    with pytest.raises(ValueError, match="is 1, above 1/2"):
        alphabetic_code([2, 1, 2])


def test_code_leaves_can_be_shallower_than_their_lengths():
    assert code_lengths([5, 5]) == [2, 2]
    assert alphabetic_code([2, 2]) == ["0", "1"]


def test_code_lengths_are_exact():
    assert code_lengths([1, 2**60, 2**60]) == [63, 3, 3]  # a float total would lose the 1
    assert is_full_alphabetic_code(alphabetic_code(code_lengths([1e-9, 1, 0.1, 0.2, 0.7])))


@pytest.mark.parametrize(
    ("function", "argument"),
    [(code_lengths, [1, 0]), (alphabetic_code, []), (alphabetic_code, [2.5]), (entropy, [-1, 2])],
)
def test_bad_sizes_and_lengths_are_refused(function, argument):
    with pytest.raises(ValueError, match="must be"):
        function(argument)


def test_balanced_codes_are_as_shallow_as_can_be():
    for count in range(1, 40):
        words = balanced_code(count)
        assert is_full_alphabetic_code(words)
        assert (len(words), max(map(len, words))) == (count, ceil(log2(count)))


def test_fact_1(instances):
    for instance in instances[:60]:
        for tree in (optimal_tree(instance, "depth_avg", "multiway"), cart(instance)):
            at_leaves = entropy(tree.weights[tree.leaves].sum(axis=1))
            assert node_entropies(tree).sum() == pytest.approx(at_leaves)
            assert at_leaves <= log2(len(tree.leaves)) + ROUNDING
    with pytest.raises(ValueError, match="holds no rows"):
        node_entropies(Tree.from_nodes(Node()))


def test_theorem_1_worst_case(instances):
    for instance in instances:
        tree = to_threshold(optimal_tree(instance, "depth_wc", "multiway"), "count")
        assert measure(tree).expl_wc == optimum(instance, "expl_wc")
        assert measure(tree).depth_wc <= 2 * optimum(instance, "depth_wc") + log2(instance.n)
        leaves = tree.leaves
        bound = 2 * tree.explanation_size[leaves] + np.log2(instance.n / tree.samples[leaves])
        assert (tree.depth[leaves] <= bound).all()


def test_theorem_1_average(instances):
    for instance in instances:
        tree = to_threshold(optimal_tree(instance, "depth_avg", "multiway"), "weight")
        size, at_leaves = measure(tree), entropy(tree.weights[tree.leaves].sum(axis=1))
        assert size.expl_avg == pytest.approx(optimum(instance, "expl_avg"), abs=ROUNDING)
        assert size.depth_avg <= 2 * size.expl_avg + at_leaves
        assert size.depth_avg <= 2 * optimum(instance, "depth_avg") + log2(instance.n)


def test_a_balanced_search_misses_the_bound_that_the_code_meets():
    """Six tests of 32 values each, in which all values but the first lead to one row."""
    X = np.vstack([np.zeros((1, 6)), *(value * np.eye(6) for value in range(1, 32))])
    instance, node = Instance(X, np.arange(len(X))), Node()
    for a in reversed(range(6)):
        node = Node(a, children=[node] + [Node()] * 31, values=tuple(range(32)))
    multiway, bound = instance.tree(node), 2 * 6 + log2(len(X))
    assert measure(to_threshold(multiway, "balanced")).depth_wc == 30 > bound
    assert measure(to_threshold(multiway, "count")).depth_wc <= bound


def test_only_the_weight_code_follows_the_weights():
    instance = Instance(np.arange(64)[:, None], np.arange(64), [1e6] + [1] * 63)
    multiway = optimal_tree(instance, "depth_avg", "multiway")
    assert measure(to_threshold(multiway, "count")).depth_avg == pytest.approx(6)
    assert measure(to_threshold(multiway, "weight")).depth_avg < 2.01
