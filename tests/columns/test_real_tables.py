"""What real tables contain, and the right result for each case."""

import datetime
import decimal
import html
import io
import pickle
import tracemalloc

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers.literal import assert_views_agree, in_duckdb, in_sqlite, mixed_table, reloaded

import dtexplain as dx
from dtexplain.columns import ColumnWarning

pytestmark = pytest.mark.filterwarnings("error::dtexplain.columns.ColumnWarning")

NAN = np.nan
SIZES = pd.CategoricalDtype(["small", "medium", "large"], ordered=True)


def table(x):
    return pd.DataFrame({"x": x})


def fit(x, y, sample_weight=None, **parameters):
    return dx.CARTClassifier(**parameters).fit(table(x), y, sample_weight)


def rules(model):
    return model.rules()["rule"].tolist()


def dates(*texts):
    return pd.to_datetime(list(texts), format="ISO8601")


@pytest.mark.parametrize("learner", [dx.CARTClassifier, dx.SERDTClassifier, dx.EC2Classifier])
@pytest.mark.parametrize(
    ("x", "cut"),
    [
        ([0, 5e-8], "2.5e-08"),
        ([20240103, 20240104], "20240103.5"),
        ([2**53, 2**53 + 1], "9007199254740992"),
        ([-(2**63), -(2**63) + 1], "-9223372036854775808"),
        ([0.3, 0.30000000000000004], "0.3"),
        ([0.30000000000000004, 0.3000000000000001], "0.30000000000000004"),
        ([0.001, 0.003], "0.002"),
        (dates("2024-01-03", "2024-01-04"), "2024-01-03"),
        (dates("2024-01-01 09:30", "2024-01-09 17:00"), "2024-01-05 00:00:00"),
        (dates("2024-01-01 09:30", "2024-01-01 10:20"), "2024-01-01 10:00:00"),
        (dates("2024-01-01", "2024-01-01 00:00:00.000000001"), "2024-01-01 00:00:00"),
        (dates("2024-03-30", "2024-04-02").tz_localize("Europe/Oslo"), "2024-03-31 00:00:00+01:00"),
        (np.array(["1500-01-01", "9999-12-31"], "M8[s]"), "5749-12-31"),
    ],
)
def test_two_values_get_an_exact_cut(learner, x, cut):
    model = learner().fit(table(x), [0, 1])
    assert rules(model) == [f"x ≤ {cut}", f"x > {cut}"]
    assert model.predict(table(x)).tolist() == [0, 1]
    assert_views_agree(model, table(x))


def test_large_integers_stay_exact_in_every_container():
    big = [2**63 + 1, 2**63 + 2]
    for X in (np.array(big, "uint64")[:, None], [[v] for v in big], [[10**30], [10**30 + 1]]):
        assert dx.CARTClassifier().fit(X, [0, 1]).predict(X).tolist() == [0, 1]
    X = pl.DataFrame({"x": [2**53, 2**53 + 1, None], "other": [0.5] * 3})
    assert dx.CARTClassifier().fit(X, [0, 1, 1]).predict(X).tolist() == [0, 1, 1]


@pytest.mark.parametrize("x", [[2.0, 3.0], [0.0, 0.2], dates("2024-01-01", "2024-01-09")])
def test_the_threshold_itself_goes_left(x):
    model = fit(x, ["left", "right"])
    X = table([model.rules(conditions=True)["conditions"].iloc[0][0].at_most])
    assert model.predict(X).tolist() == ["left"]
    assert_views_agree(model, X)

    def picture(row):
        figure = model.plot(row=row).figure
        pixels = io.BytesIO()
        figure.savefig(pixels, format="raw", dpi=30)
        plt.close(figure)
        return pixels.getvalue()

    assert picture(X.iloc[0]) == picture({"x": x[0]}) != picture([x[1]])


@pytest.mark.parametrize("bad", [np.inf, -np.inf])
@pytest.mark.parametrize("dtype", [float, object, "category", "Float64"])
def test_infinity_is_an_error_that_names_the_column(bad, dtype):
    x = pd.Series([1.5, NAN, bad], dtype=dtype)
    with pytest.raises(ValueError, match="'x' holds infinity"):
        fit(x, [0, 1, 1])
    with pytest.raises(ValueError, match="'x' holds infinity"):
        fit([1, 2], [0, 1]).predict(table(x))


@pytest.mark.parametrize(
    "x",
    [
        [1, 2, NAN, NAN],
        pd.Series([1, 2, None, pd.NA], dtype=object),
        pd.array([True, False, None, None]),
        pd.Series(["small", "large", None, None], dtype=SIZES),
        dates("2024-01-01", "2024-02-01", None, None),
    ],
)
def test_a_gap_can_be_the_whole_rule(x):
    model = fit(x, [0, 0, 1, 1])
    assert sorted(rules(model)) == ["x is missing", "x is not missing"]
    assert_views_agree(model, table(x))


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        (["a", "b", None], ["x is missing", "x is not missing"]),
        (["a", None, None], ["x in {a}", "x not in {a} or missing"]),
    ],
)
def test_a_gap_in_text_is_one_more_category(x, expected):
    model = fit(x * 10, pd.isna(x * 10))
    assert rules(model) == expected  # a new category takes the heavier side in both
    with pytest.warns(ColumnWarning, match="new categories"):
        assert_views_agree(model, table([*x, "new"]))


def test_a_gap_joins_the_side_that_it_resembles():
    x = [1, 2, 8, 9, NAN]
    model = fit(x, [0, 0, 1, 1, 0])
    assert rules(model) == ["x ≤ 5 or missing", "x > 5"]
    assert model.predict(table([NAN])).tolist() == [0]
    assert model.to_text().startswith("x ≤ 5 or missing → 0")
    assert_views_agree(model, table(x))


@pytest.mark.parametrize(
    ("weights", "reason"), [([1, 1, 1], "x > 1.5 or missing"), ([5, 1, 1], "x ≤ 1.5 or missing")]
)
def test_a_gap_first_met_in_predict_takes_the_heavier_side(weights, reason):
    model, X = fit([1, 2, 3], [0, 1, 1], weights), table([NAN, 1, 3])
    assert rules(model) == ["x ≤ 1.5", "x > 1.5"]
    with pytest.warns(ColumnWarning, match=r"'x' had no blanks in fit.* 1 row \(index 0\)"):
        assert model.explain(X)["rule"].tolist() == [reason, "x ≤ 1.5", "x > 1.5"]
        assert_views_agree(model, X)


@pytest.mark.parametrize("gap", [None, NAN, pd.NA, pd.NaT])
@pytest.mark.parametrize(
    "x", [[1, 2], ["a", "b"], [False, True], dates("2024-01-01", "2024-02-01")]
)
def test_every_kind_of_gap_means_missing(gap, x):
    X = pd.DataFrame({"empty": [gap] * 3, "x": pd.Series([*x, gap], dtype=object)})
    model = dx.CARTClassifier().fit(X, [0, 1, 2])
    assert model.columns_[0].kind == "ignored"
    assert model.predict(X.assign(empty="anything")).tolist() == [0, 1, 2]
    assert model.predict(pd.DataFrame({"empty": [1], "x": [gap]})).tolist() == [2]


def test_masked_values_are_gaps():
    X = np.ma.masked_equal([[1], [2], [-9], [-9]], -9)
    assert "x0 is missing" in rules(dx.CARTClassifier().fit(X, [0, 0, 1, 1]))


def test_a_text_column_is_one_attribute():
    assert rules(fit(list("abcd"), [0, 1, 0, 1])) == ["x in {a, c}", "x not in {a, c}"]
    sizes = fit(list("abcd"), [0, 1, 2, 3]).metrics()
    assert (sizes.n_leaves, sizes.expl_wc) == (4, 1)


def test_a_new_category_takes_the_heavier_side():
    model, X = fit(list("aaab") * 10, [0, 0, 0, 1] * 10), table(["new"])
    with pytest.warns(ColumnWarning, match="new categories"):
        assert model.explain(X).loc[0, ["rule", "prediction"]].tolist() == ["x not in {b}", 0]
        assert_views_agree(model, X)


def test_categories_are_matched_by_value_and_not_by_code():
    model = fit(pd.Categorical(list("abb")), [0, 1, 1])
    assert model.predict(table(pd.Categorical(list("ab"), list("zba")))).tolist() == [0, 1]


def test_an_ordered_category_has_thresholds_in_its_order():
    model = fit(pd.Series(["large", "small", "medium"], dtype=SIZES), [1, 0, 0])
    assert rules(model) == ["x ≤ medium", "x > medium"]
    assert model.predict(table(["small", "large"])).tolist() == [0, 1]
    with pytest.raises(ValueError, match="'x' holds 'vast', which has no place in its order"):
        model.predict(table(["vast"]))


def test_bins_made_by_pandas_are_ordered_categories():
    x = pd.cut([1, 5, 20], [0, 2, 10, 30])
    model = reloaded(fit(x, [0, 0, 1]))
    assert rules(model)[0] == 'x ≤ "(2, 10]"'
    assert model.predict(table(x)).tolist() == [0, 0, 1]


@pytest.mark.parametrize("marks", [["x"], "x", [0], [True], np.array([0])])
def test_categorical_features_marks_integer_codes(marks):
    model = fit([1, 2, 3, 4] * 10, [0, 1, 0, 1] * 10, categorical_features=marks)
    assert rules(model)[0] == "x in {1, 3}"
    with pytest.warns(ColumnWarning, match="new categories in 1 row, such as 7"):
        assert_views_agree(model, table([1.0, 2.0, 7.0]))


@pytest.mark.parametrize("marks", [["y"], [1], [-1], [True, False], [0.0], [["x"]]])
def test_bad_marks_are_refused(marks):
    with pytest.raises(ValueError, match="categorical_features holds"):
        fit([1, 2], [0, 1], categorical_features=marks)


@pytest.mark.parametrize("dtype", [bool, "boolean", "bool[pyarrow]", object])
def test_a_boolean_reads_is_true(dtype):
    assert rules(fit(pd.Series([False, True], dtype=dtype), [0, 1])) == ["x is false", "x is true"]


@pytest.mark.parametrize("seed", range(8))
def test_arrow_and_polars_tables_give_the_same_model(seed):
    X, y = mixed_table(np.random.default_rng(seed), 60, gaps=0.2)
    expected = dx.CARTClassifier(max_depth=4).fit(X, y)
    arrow = pa.Table.from_pandas(X).to_pandas(types_mapper=pd.ArrowDtype)
    polars = pl.from_pandas(X)
    if "size" in X:
        polars = polars.with_columns(
            pl.col("size").cast(str).cast(pl.Enum(list(X["size"].cat.categories)))
        )
    for other, labels in ((arrow, pd.Series(y, dtype="string[pyarrow]")), (polars, pl.Series(y))):
        model = dx.CARTClassifier(max_depth=4).fit(other, labels)
        assert rules(model) == rules(expected)
        assert model.explain(other).equals(expected.explain(X))
        assert (expected.apply(other) == expected.apply(X)).all()


def test_dates_beside_numbers_in_any_unit():
    days = [datetime.date(2024, 1, 1), datetime.date(2024, 1, 11)] * 2
    X = pd.DataFrame(
        {"day": days, "price": [decimal.Decimal(v) for v in ("1.5", "1.5", "2.5", "2.5")]}
    )
    model = dx.CARTClassifier().fit(X, [0, 1, 2, 3])
    assert rules(model)[0] == "day ≤ 2024-01-06 and price ≤ 2"
    for unit in ("s", "ms", "us", "ns"):
        assert model.predict(X.astype({"day": f"M8[{unit}]"})).tolist() == [0, 1, 2, 3]


def test_a_date_and_its_midnight_are_one_value():
    x = [datetime.date(2024, 1, 1), datetime.datetime(2024, 1, 1), datetime.date(2024, 1, 3)]
    model = fit(pd.Series(x, dtype=object), [0, 1, 2])
    assert rules(model) == ["x ≤ 2024-01-02", "x > 2024-01-02"]


def test_time_zones_are_compared_as_instants():
    x = dates("2024-01-01 10:00Z", "2024-01-01 11:00Z")
    model = fit(x, [0, 1])
    assert model.predict(table(x.tz_convert("Asia/Tokyo"))).tolist() == [0, 1]
    assert model.predict(table([x[0].tz_convert("Asia/Tokyo"), x[1]])).tolist() == [0, 1]
    with pytest.raises(ValueError, match="'x' must have a time zone"):
        model.predict(table(x.tz_localize(None)))


@pytest.mark.parametrize(
    ("trained", "given"),
    [
        ([1, 2], ["1"]),
        ([1, 2], dates("2024-01-01")),
        (dates("2024-01-01", "2025-01-01"), ["2024-01-01"]),
        (dates("2024-01-01", "2025-01-01"), [3]),
        ([False, True], [2]),
    ],
)
def test_a_column_that_changes_its_kind_is_refused(trained, given):
    with pytest.raises(ValueError, match="Column 'x' held"):
        fit(trained, [0, 1]).predict(table(given))


def test_codes_that_turn_from_text_into_numbers_are_matched_with_a_warning():
    model = fit(["1", "2", "2"], [0, 1, 1], categorical_features=["x"])
    with pytest.warns(ColumnWarning, match="'x' held values such as '1'"):
        assert model.predict(table([1, 2])).tolist() == [0, 1]


@pytest.mark.parametrize("x", [pd.interval_range(0, 2), [1j, 2j]])
def test_other_types_are_refused_by_name(x):
    with pytest.raises(ValueError, match="Column 'x' holds .* Convert it first"):
        fit(x, [0, 1])
    assert len(rules(fit(pd.Series(x).astype(str), [0, 1]))) == 2


@pytest.mark.parametrize(
    ("x", "cure"),
    [
        (["1,5", "2,5", "3"], "decimal"),
        ([" 12 ", " 13 ", " 14 "], "pd.to_numeric"),
        (["1", "2", "?"], r"beside '\?'.*na_values"),
        ([1, 2.5, "?"], "na_values"),
        (["$1,200", "$15", "(30)"], "thousands"),
        (["12 %", "15 %", "1 %"], "pd.to_numeric"),
        (["North", "north", "south"], "str.lower"),
        (["new york", "new  york", "south"], "differ only in"),
        (["north", "?", "south"], "na_values"),
        *[
            ([date] * 3, "pd.to_datetime")
            for date in (
                "2024-01-03",
                "03/01/2024",
                "3.1.24",
                "3 Jan 2024",
                "January 3, 2024",
                "03-Jan-24",
                "2024-01-03T10:00:00Z",
            )
        ],
    ],
)
def test_doubtful_text_is_named_and_not_guessed(x, cure):
    with pytest.warns(ColumnWarning, match=f"Column 'x' .*{cure}") as caught:
        assert fit(x, [0, 1, 1]).columns_[0].kind == "category"
    assert len(caught) == 1
    fit(x, [0, 1, 1], categorical_features=["x"])  # warnings are errors in this file


@pytest.mark.parametrize(
    "x",
    [["May", "June", "July"], ["A1", "B2", "3"], ["1st", "2nd", "3rd"], ["0-9", "10-19", "20+"]],
)
def test_ordinary_text_passes_in_silence(x):
    assert fit(x, [0, 1, 1]).columns_[0].kind == "category"


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("price;town\n1,5;Ayr\n2,5;Rye\n", {}, "'price;town' looks like several columns"),
        ("price;town\n1,5;Ayr\n2,5;Rye\n", {"sep": ";"}, "'price' is text that looks like numbers"),
        ("Sales,\nprice,town\n1,Ayr\n2,Rye\n", {}, "'Unnamed: 1' had no name.*skiprows"),
        ("Sales\nprice,town,day\n1,Ayr,2\n", {}, "'Sales' is the only one.*skiprows"),
        ("price \n1\n2\n", {}, "'price ' has stray spaces in its name"),
        ("town\nMálaga\nMa\u0301laga\n", {}, "'town' holds .* differ only"),
        (",price\n0,1.5\n1,2.5\n", {}, "'Unnamed: 0' had no name.*index_col"),
        ("price,town\n1,Ayr\n2,Rye\nTotal,\n", {}, "'price' .* beside 'Total'"),
        ("price, town\n1, Ayr\n2, Rye\n", {}, "' town' has stray spaces in its name"),
        ("day,town\n01/02/2024,Ayr\n03/02/2024,Rye\n", {}, "'day' is text that looks like dates"),
    ],
)
def test_files_as_people_save_them_get_a_warning(text, options, message):
    X = pd.read_csv(io.StringIO(text), **options)
    with pytest.warns(ColumnWarning) as caught:
        assert rules(dx.CARTClassifier().fit(X, np.arange(len(X)) % 2))
    assert pd.Series([str(warning.message) for warning in caught]).str.contains(message).any()


def test_an_identifier_is_left_out_unless_it_is_marked():
    ids, y = [f"id{i}" for i in range(51)], np.arange(51) % 2
    with pytest.warns(ColumnWarning, match="'x' is left out.*categorical_features"):
        assert rules(fit(ids, y)) == ["always"]
    assert len(rules(fit(ids, y, categorical_features=["x"]))) == 2
    with pytest.warns(ColumnWarning, match="fewer than 20 rows each"):
        assert len(rules(fit(ids[:50], y[:50]))) == 2
        assert len(rules(fit(ids + ids[:6], [*y, *y[:6]]))) == 2  # distinct in 89% of rows


@pytest.mark.parametrize(
    "y",
    [
        ["no", "yes"],
        [False, True],
        [-7, 2**60],
        [3.0, 8.0],
        np.array([5, 1], "uint8"),
        pd.Categorical(["z", "a"], ["z", "a"]),
        pd.Categorical([10, 20]),
        pd.array([True, False]),
        pd.Series([7, 9], dtype=object),
    ],
)
def test_the_same_labels_come_back_everywhere(y):
    X, labels = table([1, 2]), pd.Series(y).tolist()
    model = fit([1, 2], y)
    for got in (
        model.predict(X),
        reloaded(model).predict(X),
        model.explain(X)["prediction"],
        model.rules()["prediction"],
    ):
        assert [(type(v), v) for v in got.tolist()] == [(type(v), v) for v in labels]
    assert reloaded(model).classes_.dtype == model.classes_.dtype
    assert f"→ {labels[0]} " in model.to_text()
    assert_views_agree(model, X)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (["a", None], "missing label .* position 1"),
        (["a", NAN], "missing label"),
        ([1, NAN], "missing label"),
        (pd.array([1, None]), "missing label"),
        (pd.Categorical(["a", None]), "missing label"),
        ([1, 2.5], "continuous. y holds 2.5"),
        (["a", 1], "all text, all whole"),
        ([0, 1, 0], "2 rows and y has 3"),
    ],
)
def test_bad_labels_say_what_is_wrong(y, message):
    with pytest.raises(ValueError, match=message):
        fit([1, 2], y)


def test_labels_that_nearly_match_get_a_warning():
    with pytest.warns(ColumnWarning, match="y holds 'Yes' and 'yes '"):
        fit([1, 2], ["Yes", "yes "])


def test_equal_rows_with_different_labels_end_in_a_mixed_leaf():
    assert fit([1, 1, 1, 2], [0, 0, 1, 1]).rules()["probability"].tolist() == [2 / 3, 1]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_a_weight_is_a_number_of_copies(seed, class_weight):
    rng = np.random.default_rng(seed)
    X, y = mixed_table(rng, 50, gaps=0.1)
    weights = rng.integers(0, 4, 50)
    copies = np.repeat(np.arange(50), weights)
    model = dx.SERDTClassifier(max_depth=4, class_weight=class_weight)
    weighted = model.fit(X, y, weights).rules().drop(columns="samples")
    pd.testing.assert_frame_equal(
        weighted, model.fit(X.iloc[copies], y[copies]).rules().drop(columns="samples")
    )


def test_a_row_of_weight_zero_leaves_no_trace():
    model = fit([1, 2, NAN, np.inf], ["a", "b", "c", None], [1, 1, 0, 0])
    assert (rules(model), model.classes_.tolist()) == (["x ≤ 1.5", "x > 1.5"], ["a", "b"])


@pytest.mark.parametrize("weights", [[0, 0], [1, -1], [1, NAN], [1, np.inf], [1, 1, 1]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        fit([1, 2], [0, 1], weights)


@pytest.mark.parametrize("class_weight", ["even", {0: -1, 1: 1}, {0: 0, 1: 0}, {"a": 2}, [1, 2]])
def test_bad_class_weights_are_refused(class_weight):
    with pytest.raises(ValueError, match="class_weight"):
        fit([1, 2], [0, 1], class_weight=class_weight)


def test_views_count_rows_apart_from_weights():
    model = fit([1, 1, 1, 2, 2], [0, 0, 0, 0, 1], class_weight="balanced")
    assert model.rules()[["samples", "probability"]].to_numpy().tolist() == [[3, 1], [2, 0.8]]
    assert model.to_text().endswith("(80% of 2 rows)")


@pytest.mark.parametrize("names", [["b", "a"], ["a"], ["a", "c"]])
def test_changed_columns_are_an_error(names):
    X = pd.DataFrame({"a": [1, 2], "b": ["p", "q"], "c": ["p", "q"]})
    model = dx.CARTClassifier().fit(X[["a", "b"]], [0, 1])
    for view in (model.predict, model.explain, model.metrics, reloaded(model).predict):
        with pytest.raises(ValueError, match="feature names should match"):
            view(X[names])


def test_numbered_columns_cannot_be_swapped_nor_names_repeated():
    X = pd.DataFrame([[1, 2], [2, 1]])
    with pytest.raises(ValueError, match="same order"):
        dx.CARTClassifier().fit(X, [0, 1]).predict(X[[1, 0]])
    with pytest.raises(ValueError, match="2 columns called 'a'"):
        dx.CARTClassifier().fit(X.set_axis(["a", "a"], axis=1), [0, 1])


def test_doubles_are_not_copied_or_changed():
    X = np.array([[1.0, NAN], [2.0, 3.0]])
    X.flags.writeable = False
    for given in (X, pd.DataFrame(X, copy=False)):
        assert np.shares_memory(dx.CARTClassifier().fit(given, [0, 1])._encode(given), X)


@pytest.mark.parametrize(("rows", "columns", "classes"), [(2000, 40, 1000), (40, 10_000, 2)])
def test_many_classes_and_many_columns(rows, columns, classes):
    X = pd.DataFrame(np.random.default_rng(0).random((rows, columns))).add_prefix("c")
    y = (X["c7"].rank().to_numpy(int) - 1) * classes // rows
    tracemalloc.start()
    model = dx.SERDTClassifier().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150e6  # rows × columns × classes would be 640 MB in the first case
    assert (model.explain(X)["prediction"] == y).all()


def test_a_very_deep_tree_has_every_view():
    X, y = table(range(5001)), np.arange(5001) % 2
    model = dx.CARTClassifier().fit(X, y)
    assert model.metrics().depth_wc == 5000
    assert (model.explain(X)["prediction"] == y).all()
    assert model.explain(X.tail(3), minimal=True)["rule"].iloc[1] == "4998.5 < x ≤ 4999.5"
    for copy in (pickle.loads(pickle.dumps(model)), reloaded(model)):
        assert (copy.predict(X.tail(9)) == y[-9:]).all()
    assert "not shown" in model.to_text()
    assert in_sqlite(model.to_sql(dialect="sqlite"), X.tail(9)) == [*y[-9:]]
    assert in_duckdb(model.to_sql(dialect="duckdb"), X.tail(9)) == [*y[-9:]]


@pytest.mark.parametrize(
    "text", ["R&D <5", "spend_$_per_$", 'size "XL"', "O'Brien", "größe", "年齢", "a\\b%"]
)
@pytest.mark.filterwarnings("ignore:Glyph")
def test_text_stays_text(text, tmp_path):
    X = pd.DataFrame({text: [text, "other", "other"]})
    model = dx.CARTClassifier().fit(X, [text, "no", "no"])
    rule = f"{text} in {{{text}}}"
    assert rules(model)[0] == rule
    assert model.to_text().startswith(f"{rule} → {text} ")
    assert f">{html.escape(rule)}</code>" in model._repr_html_()
    model.save(tmp_path / "model.json")
    assert text.replace("\\", "\\\\").replace('"', '\\"') in (tmp_path / "model.json").read_text(
        "utf-8"
    )
    assert_views_agree(model, X)
    figure, drawing = model.plot().figure, io.StringIO()
    with plt.rc_context({"svg.fonttype": "none"}):
        figure.savefig(drawing, format="svg")
    plt.close(figure)
    assert f">{text}<" in html.unescape(drawing.getvalue())


def test_values_that_a_list_would_blur_are_quoted():
    model = fit(["a, b", '"c"', "d", "d", "d"], [0, 0, 1, 1, 1], categorical_features=["x"])
    assert rules(model)[0] == 'x in {"""c""", "a, b"}'
