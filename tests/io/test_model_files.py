"""Saving and loading, and files that are damaged."""

import copy
import json
import os
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers.literal import reloaded
from helpers.pages import page
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier

import dtexplain as dx
from dtexplain.experiments.faulty_ec2 import FaultyEC2Classifier
from dtexplain.io import writing

VERSION_1 = Path(__file__).with_name("model-version-1.json")


def visits():
    """The table of the version 1 file: eight rows, each picked out by one column, and two more."""
    X = pd.DataFrame(
        {
            "spend": [9.5] + [1.0] * 9,
            "town": ["Ayr", "Größe"] + ["Ayr"] * 8,
            "size": pd.Categorical(["S"] * 2 + ["L"] + ["S"] * 7, ["S", "M", "L"], ordered=True),
            "member": np.arange(10) == 3,
            "day": pd.to_datetime(["2024-03-01" if i == 4 else "2024-01-01" for i in range(10)]),
            "stamp": pd.to_datetime([f"2024-01-01 {9 + 8 * (i == 5)}:00+01:00" for i in range(10)]),
            "serial": 2**60 + (np.arange(10) == 6),
            "score": np.where(np.arange(10) == 7, np.nan, 3),
            "empty": np.nan,
        }
    )
    return X, np.array(list("abcdefghzz"))


def test_the_version_1_file_loads():
    model, (X, y) = dx.load(VERSION_1), visits()
    assert repr(model.criterion) == "Tsallis(alpha=2.0, beta=2.0)"
    assert model.predict(X).tolist() == y.tolist()
    assert model.explain(X)["rule"].iloc[-1] == (
        "spend ≤ 5 and town not in {Größe} and size ≤ M and member is false and day ≤ "
        "2024-01-31 and stamp ≤ 2024-01-01 13:00:00+01:00 and serial ≤ 1152921504606846976 and"
        " score is not missing"
    )


def test_the_file_on_the_reference_page_loads(tmp_path):
    (tmp_path / "model.json").write_text(page("model-files").split("```json")[1].split("```")[0])
    assert dx.load(tmp_path / "model.json").rules()["rule"].iloc[0] == "town in {Ayr}"


PARAMETERS = {
    "CARTClassifier": {"criterion": dx.Tsallis(0.5, 2), "class_weight": {0: 2.0, 1: 1.0}},
    "SERDTClassifier": {"max_depth": np.int64(3), "categorical_features": [1]},
    "EC2Classifier": {"class_weight": "balanced", "merge_leaves": False},
    "ShortRuleClassifier": {"max_depth": 2, "leaf_cost": 0},
    "BayesianTreeClassifier": {"random_state": 0},
    "CARTRegressor": {"monotonic_cst": {"x0": 1}},
    "RiskRuleClassifier": {"monotonic_cst": [1, 0], "leaf_cost": 1},
    "ShortRuleRegressor": {"max_categories": None},
}


@pytest.mark.parametrize("name", PARAMETERS)
def test_every_estimator_comes_back_and_can_be_refitted(name):
    model = getattr(dx, name)(**PARAMETERS[name])
    X = np.random.default_rng(0).integers(0, 4, (30, 2))
    y = (X[:, 0] > 1).astype(int)
    loaded = reloaded(model.fit(X, y))
    assert type(loaded) is type(model)
    assert loaded.get_params() == model.get_params()
    assert loaded.columns_ == model.columns_
    assert not hasattr(loaded, "feature_names_in_")
    assert (loaded.tree_.value == model.tree_.value).all()
    assert loaded.rules().equals(clone(loaded).fit(X, y).rules())


def test_a_function_is_saved_for_prediction_only():
    def error_rate(shares):
        return 1 - max(shares)

    X, y = [[1], [2]], [0, 1]
    loaded = reloaded(reloaded(dx.CARTClassifier(criterion=error_rate).fit(X, y)))
    with pytest.raises(ValueError, match="criterion was error_rate.*set_params"):
        loaded.fit(X, y)
    assert loaded.predict(X).tolist() == y
    assert loaded.set_params(criterion=error_rate).fit(X, y).score(X, y) == 1


class Mine(dx.CARTRegressor):
    pass


@pytest.mark.parametrize("learner", [Mine, FaultyEC2Classifier])
def test_a_subclass_loads_as_a_predictor_that_says_what_it_was(learner):
    X, y = [[1], [2]], [0, 1]
    loaded = reloaded(reloaded(learner().fit(X, y)))
    assert loaded.predict(X).tolist() == y
    assert learner.__name__ in repr(loaded)
    with pytest.raises(ValueError, match=f"{learner.__name__}, and cannot be refitted"):
        loaded.fit(X, y)


def test_no_flipped_bit_changes_a_model_unnoticed(tmp_path):
    path, (X, y), rng = tmp_path / "model.json", visits(), random.Random(0)
    model = dx.CARTClassifier().fit(X, y)
    model.save(path)
    data = path.read_bytes()
    for at in rng.sample(range(len(data)), 600):
        path.write_bytes(data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :])
        with pytest.raises(ValueError, match="Cannot load"):
            dx.load(path)
    path.write_text(json.dumps(json.loads(data), indent=3), newline="\r\n")
    assert dx.load(path).rules().equals(model.rules())


@pytest.mark.parametrize("version", [1, 3])
@pytest.mark.parametrize("part", ["weights", "samples"])
def test_children_must_add_up_to_their_parent(tmp_path, version, part):
    dx.load(VERSION_1).save(path := tmp_path / "model.json")
    document = json.loads((VERSION_1 if version == 1 else path).read_bytes())
    last = document["tree"][part][-1]
    document["tree"][part][-1] = last + 1 if part == "samples" else last[::-1]
    signed = {"checksum": writing.checksum(document)} if version == 3 else {}
    path.write_text(json.dumps(document | signed))
    with pytest.raises(ValueError, match="are not .*its children's"):
        dx.load(path)


@pytest.mark.parametrize(
    ("n_classes", "change", "message"),
    [
        (3, {"cutoff": 0.5}, "only two classes can have a cutoff"),
        (2, {"cutoff": 1.5}, "cutoff is unsound"),
        (2, {"cutoff": 0.5, "flagged": 2}, "cutoff is unsound"),
        (2, {"estimates": [[0.5, -2.0]] * 3}, "probabilities must be at least 0"),
        (2, {"estimates": [[3.0, -2.0]] * 3}, "probabilities must be at least 0"),
        (2, {"estimates": [[0.5, 0.2]] * 3}, "add up to 1"),
    ],
)
def test_a_right_checksum_does_not_excuse_a_wrong_tree(tmp_path, n_classes, change, message):
    path = tmp_path / "model.json"
    dx.CARTClassifier().fit(np.c_[:n_classes], range(n_classes)).save(path)
    document = json.loads(path.read_bytes())
    document["tree"] |= change
    path.write_text(json.dumps(document | {"checksum": writing.checksum(document)}))
    with pytest.raises(ValueError, match=message):
        dx.load(path)


def test_unusual_labels_and_dates_come_back():
    days = pd.date_range("1850-01-01", periods=2, freq="7D", tz="America/New_York")
    labels = [np.array([2**70, 2**70 + 1])]
    labels += [np.array(["a", "b"], "T")] if hasattr(np.dtypes, "StringDType") else []
    for y in labels:
        X = pd.DataFrame({"day": days})
        assert reloaded(dx.CARTClassifier().fit(X, y)).predict(X).tolist() == y.tolist()


def test_what_could_not_be_loaded_is_not_saved(tmp_path):
    original = DecisionTreeClassifier().fit([[0], [1], [1], [2]], [0, 1, 0, 1], [3, 3, -1, 3])
    with pytest.raises(ValueError, match="Cannot save.*at least 0"):
        dx.from_sklearn(original).save(tmp_path / "model.json")
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_saving_keeps_a_files_mode_and_respects_it(tmp_path):
    model, path = dx.load(VERSION_1), tmp_path / "model.json"
    for mode in (0o600, 0o664):
        path.touch()
        path.chmod(mode)
        model.save(path)
        assert path.stat().st_mode & 0o777 == mode
    path.write_text("old")
    path.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        model.save(path)
    assert path.read_text() == "old"


def test_a_model_keeps_no_values_beyond_its_tests():
    X = pd.DataFrame(
        {
            "day": pd.date_range("2024-01-01", periods=40, freq="7D"),
            "serial": 2**60 + np.arange(40) % 7,
            "name": [f"person {i % 9}" for i in range(40)],
        }
    )
    model = dx.CARTClassifier().fit(X, np.arange(40) < 10)
    assert [column.values for column in model.columns_] == [(pd.Timestamp("2024-03-07"),), (), ()]


def test_a_failed_save_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def fill_the_disk(path, data):
        path.write_text("{")
        raise OSError("No space left on device")

    path = tmp_path / "model.json"
    path.write_text("old")
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        dx.load(VERSION_1).save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
    with pytest.raises(FileNotFoundError, match="folder does not exist"):
        dx.load(VERSION_1).save(tmp_path / "absent" / "model.json")


def test_the_size_limit_holds_both_ways(tmp_path, monkeypatch):
    model = dx.load(VERSION_1)
    monkeypatch.setattr(writing, "MAX_BYTES", 1000)
    with pytest.raises(ValueError, match="may have 1,000"):
        model.save(tmp_path / "model.json")
    with pytest.raises(ValueError, match="more than 1,000 bytes"):
        dx.load(VERSION_1)


def changed(**parts):
    return json.dumps(json.loads(VERSION_1.read_bytes()) | parts).encode()


def test_a_bad_file_says_what_is_wrong(tmp_path):
    loop = {"attribute": [-1, 0, -1], "test": [None, 1, None], "missing_left": [False] * 3}
    day = {"name": "day", "kind": "date", "has_gaps": False}
    for data, message in [
        (VERSION_1.read_bytes()[:-40], "cut short"),
        (b"", "cut short"),
        (b"\x80\x04\x95 a pickle", "not JSON"),
        (b'{"cells": []}', "not a dtexplain model"),
        (b"[" * 200_000, "nested"),
        (changed(version=4), "version 4, needs a newer dtexplain"),
        (changed(version=2), "'checksum' is missing"),
        (changed(estimator="CARTRegressor", parameters={}), "does not suit"),
        (changed(parameters={"depth": 1}), "no parameters"),
        (changed(parameters={"max_depth": [[1]]}), "nested"),
        (changed(parameters={"max_depth": np.inf}), "not JSON"),
        (changed(classes={"type": "interval", "values": [[0, 1, 2]]}), "an interval needs"),
        (changed(columns=[day | {"values": ["now"]}]), "'day' must be dates"),
        (changed(columns=[day | {"values": ["2024-01-01T09:00:00"]}]), "'day' must be dates"),
        (changed(columns=[day | {"kind": "duration", "values": ["3"]}]), "'day' must be durations"),
        (changed(columns=[day | {"kind": "integer", "values": [2, 1]}]), "integers, in order"),
        (changed(tree=loop | {"samples": [1] * 3, "weights": [[1] * 9] * 3}), "cyclic"),
    ]:
        (tmp_path / "bad.json").write_bytes(data)
        with pytest.raises(ValueError, match=f"bad.json.*{message}"):
            dx.load(tmp_path / "bad.json")


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list) and key != "weights":
            yield from places(value[key])


def test_a_mutated_file_is_refused_or_is_a_working_model(tmp_path):
    rng, path = random.Random(0), tmp_path / "model.json"
    original, X = json.loads(VERSION_1.read_bytes()), visits()[0]
    odd = [None, True, -1, 0, 1, 2, 0.5, 10**400, 2**63, 1e308, np.nan, np.inf, "", "now", "NaT"]
    odd += [
        "present",
        "number",
        "ordered",
        "date",
        "ignored",
        [],
        [0],
        [[]],
        {},
        {"tsallis": [0, "a"]},
    ]
    n_loaded, columns = 0, dx.load(VERSION_1).columns_
    for _ in range(500):
        document = copy.deepcopy(original)
        weights = document["tree"]["weights"]
        spots = [*places(document), *[(weights, 1), (weights[1], 0)] * 5]
        (holder, key), (other, other_key) = rng.sample(spots, 2)
        if rng.random() < 0.1:
            del holder[key]
        else:
            holder[key] = copy.deepcopy(rng.choice(odd) if rng.random() < 0.7 else other[other_key])
        path.write_text(json.dumps(document))
        try:
            model = dx.load(path)
        except ValueError as error:
            assert str(error).startswith("Cannot load")
            continue
        n_loaded += 1
        assert len(model.rules()) == model.metrics().n_leaves
        assert model.to_text()
        if all(column.name for column in model.columns_):  # no database reads an empty name
            assert model.to_sql(dialect="duckdb")
        if model.columns_ == columns and hasattr(model, "feature_names_in_"):
            assert len(model.explain(X, minimal=True)) == len(X)
    assert 20 < n_loaded < 300
