import numpy as np
import pytest

from dtexplain.growth.orderings import Orderings
from dtexplain.training import Training


@pytest.mark.parametrize("odd_one", [3.0, 2.5, -1.0, 1e300, np.nan])
@pytest.mark.parametrize("n_values", [5, 255, 256, 2000])
@pytest.mark.parametrize("n", [900, 3000])
def test_ranks_follow_the_values_however_they_are_found(odd_one, n_values, n):
    column = np.random.default_rng(0).permutation(np.arange(float(n)) % n_values)
    column[7] = odd_one
    orderings = Orderings.of(Training.of(column[:, None], np.arange(n) % 2))
    values = np.unique(column)
    np.testing.assert_array_equal(values[orderings.ranks[0]], column)
    assert orderings.n_ranks[0] == len(values)
    assert orderings.missing_last[0] == np.isnan(odd_one)


@pytest.mark.parametrize("n", [5, 200, 5000])
@pytest.mark.parametrize("n_values", [3, 10**6])
def test_ranks_tell_close_values_apart_but_not_signed_zeros_or_blanks(n, n_values):
    whole = np.random.default_rng(n).integers(n_values, size=n) - n_values // 2
    X = np.column_stack([whole * 1e-3, whole, whole, 3 * whole - 7, whole + 2.0**60])
    X[:5, 0] = [np.nan, 0.0, -np.nan, -0.0, 1 + 2e-16]
    X[1, 2] = 0.5
    found = Orderings.of(Training.of(X, whole > 0))
    assert found.attribute.tolist() == [0, 0, 1, 2, 3, 4]
    for attribute, variant, ranks in zip(found.attribute, found.variant, found.ranks):
        values = np.roll(np.unique(X[:, attribute]), variant)  # 1 has the missing values first
        np.testing.assert_array_equal(values[ranks], X[:, attribute])


def test_bins_keep_the_order_in_each_node_and_keep_missing_values_apart():
    rng = np.random.default_rng(0)
    x = np.where(rng.random(3000) < 0.1, np.nan, rng.normal(size=3000))
    node, exact = (x > 1).astype(int), Orderings.of(Training.of(x[:, None], x > 0))
    binned = exact.binned(np.arange(3000), node, 8)
    for ordering, missing_bin in enumerate([7, 0]):
        bins = binned.ranks[ordering].astype(int)
        assert ((bins == missing_bin) == np.isnan(x)).all()
        for inside in node == 0, node == 1:
            assert (np.diff(bins[inside][exact.ranks[ordering][inside].argsort()]) >= 0).all()
            assert 6 <= len(set(bins[inside])) <= 8
