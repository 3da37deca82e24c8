import numpy as np
import pytest

from dtexplain.growth.orderings import Orderings
from dtexplain.training import Training


@pytest.mark.parametrize("odd_one", [3.0, 2.5, -1.0, 1e300, np.nan])
@pytest.mark.parametrize("n_values", [5, 256, 600])
def test_ranks_follow_the_values_however_they_are_found(odd_one, n_values):
    column = np.random.default_rng(0).permutation(np.arange(900.0) % n_values)
    column[7] = odd_one
    orderings = Orderings.of(Training.of(column[:, None], np.arange(900) % 2))
    values = np.unique(column)
    np.testing.assert_array_equal(values[orderings.ranks[0]], column)
    assert orderings.n_ranks[0] == len(values)
    assert orderings.missing_last[0] == np.isnan(odd_one)
