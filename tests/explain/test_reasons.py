"""Reasons: worked by hand, and true of their rows."""

import numpy as np
import pandas as pd
import pytest

import dtexplain as dx


def applicants(*groups):
    """A table from groups of 20 rows: their records, their income and how many are bad."""
    X = pd.DataFrame([group[:2] for group in groups for _ in range(20)], columns=["records", "pay"])
    return X, ["bad" if i < bad else "good" for *_, bad in groups for i in range(20)]


def test_a_good_fact_on_the_path_is_no_reason_for_a_refusal():
    groups = [("yes", 50, 20), ("yes", 70, 20), ("no", 50, 12), ("no", 70, 2), ("no", 70, 2)]
    model = dx.CARTClassifier().fit(*applicants(*groups))
    rows = pd.DataFrame({"records": ["no", "no", "yes"], "pay": [50, 70, 70]}, index=list("aba"))
    assert model.explain(rows, plain=True).rule.iloc[0] == "records is no and pay is at most 60"
    found = model.reasons(rows, names={"pay": "income"})
    assert found.reset_index().to_numpy().tolist() == [
        ["a", 1, "income", "income is at most 60", pytest.approx(12 / 20 - 16 / 60)],
        ["b", 1, "records", "records is no", pytest.approx(44 / 60 - 44 / 100)],
        ["b", 2, "income", "income is at least 61", pytest.approx(36 / 40 - 44 / 60)],
        ["a", 1, "records", "records is yes", pytest.approx(1 - 56 / 100)],
    ]
    assert model.reasons(rows, most=1)["attribute"].tolist() == ["pay", "records", "records"]
    with pytest.raises(ValueError, match="most must be"):
        model.reasons(rows, most=0)


def test_only_the_splits_that_moved_a_row_its_way_are_summed_and_worded():
    X = pd.DataFrame({"x": [1, 2, 3, 4]})
    model = dx.CARTRegressor().fit(X, [0, 40, 50, 70])  # the means: 40; 0 and 53⅓; 45 and 70
    found = model.reasons(X)
    assert found["reason"].tolist()[::2] == ["x is at most 1", "x is at least 3"]
    assert found["effect"][[0, 2, 3]].tolist() == pytest.approx([40, 40 / 3 + 5, 30])
    assert found.loc[1, "reason"] == "the estimate is the one from which every row starts"


def test_a_row_that_no_split_moved_towards_its_outcome_is_told_so():
    X, y = applicants(("yes", 50, 12), ("no", 50, 6), ("no", 70, 6))
    model = dx.CARTClassifier().fit(X, y).with_threshold(0.25, label="bad")
    (row,) = model.reasons(X[20:21]).itertuples()
    assert row.reason == "no attribute raised the probability of bad, which starts at 40%"
    assert pd.isna(row.attribute) and pd.isna(row.effect)


@pytest.mark.filterwarnings("ignore::dtexplain.ColumnWarning")
def test_a_reason_is_true_of_a_missing_or_unusual_value():
    model = dx.CARTClassifier().fit(pd.DataFrame({"x": [1, 2, 3]}), list("abb"))
    found = model.reasons(pd.DataFrame({"x": [2, 1.7, np.nan]}))
    assert found["reason"].tolist() == ["x is at least 2", "x is more than 1.5", "x is missing"]


@pytest.mark.parametrize("threshold", [0.2, 0.5])
def test_no_refusal_on_the_loans_cites_a_clean_record(threshold):
    X, y = dx.datasets.load("loans")
    decision = dx.RiskRuleClassifier().fit(X, y).with_threshold(threshold, label="bad")
    refused = X[decision.predict(X) == "bad"]
    found = decision.reasons(refused)
    assert found.index.unique().equals(refused.index)
    assert "Records is yes" in set(found["reason"]) and "Records is no" not in set(found["reason"])
    assert found["effect"].min() > 0
    assert found.groupby(level=0)["effect"].is_monotonic_decreasing.all()


@pytest.mark.parametrize("levels", [["group"], ["rank", "reason"]])
def test_the_index_may_have_any_names_and_levels(levels):
    model = dx.CARTClassifier().fit(*applicants(("yes", 50, 20), ("no", 50, 2)))
    rows = pd.DataFrame({"records": ["yes", "no"], "pay": 50} | dict.fromkeys(levels, 7))
    rows = rows.set_index(levels)
    found = model.reasons(rows)
    pd.testing.assert_index_equal(found.index, rows.index)
    assert found["reason"].tolist() == ["records is yes", "records is no"]
