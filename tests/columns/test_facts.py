"""What a model notes about the columns that it splits on."""

import numpy as np
import pandas as pd
import pytest

import dtexplain as dx
from dtexplain.columns import facts

COLUMNS = {
    "dummy": ([0, 1], True, True),
    "count": ([0, 2], True, False),
    "sign": ([-1, 1], True, False),
    "share": ([0, 0.5], False, False),
    "gappy": ([0, 1, np.nan], True, True),
}


@pytest.mark.parametrize("cells", [1, 500, 100_000])
def test_the_facts_do_not_depend_on_how_many_columns_are_read_at_once(cells, monkeypatch):
    monkeypatch.setattr(facts, "_BLOCK_CELLS", cells)
    rng = np.random.default_rng(0)
    X = pd.DataFrame({name: rng.choice(values, 300) for name, (values, _, _) in COLUMNS.items()})
    for column in dx.CARTRegressor().fit(X, rng.random(300)).columns_:
        assert (column.whole, column.dummy) == COLUMNS[column.name][1:]
        assert column.spread == float(f"{X[column.name].std(ddof=0):.2g}")


@pytest.mark.parametrize("kind", [pd.Timestamp, pd.Timedelta])
def test_the_threshold_between_the_least_and_the_greatest_time_does_not_overflow(kind):
    model = dx.CARTClassifier().fit(pd.DataFrame({"x": [kind.min, kind.max]}), [0, 1])
    assert model.columns_[0].values == (kind(0),)
