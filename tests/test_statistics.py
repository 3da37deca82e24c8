import numpy as np
import pytest
from scipy.special import xlogy

from dtexplain.statistics import x_log_x


@pytest.mark.parametrize("most", [1, 1023, 1024, 2**20 - 1, 2**20, 2**40])
@pytest.mark.parametrize("odd_one", [1.0, 0.5])
def test_x_log_x_is_the_same_whether_or_not_it_is_looked_up(most, odd_one):
    x = np.random.default_rng(0).integers(0, most + 1, (3, 2000)).astype(float)
    x[0, :3] = [0, most, odd_one]
    np.testing.assert_allclose(x_log_x(x), xlogy(x, x), rtol=1e-14)
