"""The API page is complete, its released names still import, and the manual's examples run."""

import re
from importlib import import_module
from pkgutil import resolve_name

import pytest
from helpers.pages import page, rows
from sklearn.base import BaseEstimator

import dtexplain as dx

API = page("api")
NAMED = set(re.findall(r"\.\. auto(?:class|function|exception):: ([\w.]+)", API))
WHOLE_MODULES = set(re.findall(r"\.\. automodule:: ([\w.]+)\n +:members:\n", API))

# The API page of version 0.1.0: each module or class, and its names. Never shorten this list.
RELEASED = {
    "dtexplain": """
        BayesianTreeClassifier CARTClassifier ColumnWarning EC2Classifier Frontier Metrics Node
        SERDTClassifier ShortRuleClassifier SingleLeafWarning Tree Tsallis from_sklearn frontier
        load measure
    """,
    "dtexplain.Tsallis": "impurity",
    "dtexplain.Frontier": "plot",
    "dtexplain.Tree": """
        n_nodes is_leaf leaves n_children first_child parent levels depth explanation_size is_repeat
        majority children path apply predict summed_up fitted_to collapsed from_nodes
    """,
    "dtexplain.estimators.base.TreeClassifier": """
        fit predict predict_proba apply explain rules metrics plot to_text to_sql save
    """,
    "dtexplain.columns": "Column",
    "dtexplain.criteria": "resolve",
    "dtexplain.tree": "Node Tree",
    "dtexplain.explain": "Condition rules to_text",
    "dtexplain.plot": "CLASS_COLOURS LEARNER_COLOURS plot_partition plot_tree use_book_style",
    "dtexplain.pruning": """
        PruningPath cost_complexity_path merge_leaves prune_cost_complexity prune_for_explanation
        prune_on_validation
    """,
    "dtexplain.theory": """
        HardInstance Instance adversary_path alphabetic_code cart code_lengths delta ec2 entropy
        find_counterexample lower_bound_avg lower_bound_wc node_entropies optimal_tree optimum
        peeling_tree potential random_instance round_weights ser_dt to_multiway to_threshold
        tradeoff_curve
    """,
    "dtexplain.bayesian": "Split State TreeModel log_marginal walk",
    "dtexplain.tuning": """
        Domain Task Tuning digit_tasks excess_loss judge landmine_tasks planted_tasks tune_criterion
        tune_jointly tune_prior tune_pruning
    """,
    "dtexplain.experiments": """
        DATASETS Study agreement compare drift example_tree means plot_comparison published run
        stored stored_versions table
    """,
    "dtexplain.datasets": "PAPER_DATASETS DatasetUnavailableError catalogue landmine_fields load",
    "dtexplain.course": "Verdict check explore show_source",
}

# What later releases add. A name goes here only when it is meant to be public.
ADDED = {
    "dtexplain": """
        CARTRegressor GreedyClassifier RiskRuleClassifier
        OptimalTreeClassifier RashomonSet rashomon_set
        ShortRuleRegressor Training TreeClassifier TreeRegressor
    """,
    "dtexplain.course": "Menu grow_it_yourself",
    "dtexplain.experiments": "factor_means published_means table_by_metric",
    "dtexplain.theory": "regression_tree",
    "dtexplain.Tree": """
        cutoff decision estimates flagged index_of is_regression moments prediction statistics value
        used_attributes
    """,
    "dtexplain.Training": "direction is_rank of only statistics total_weight tree weights_of",
}


@pytest.mark.parametrize("owner", sorted({*ADDED, *WHOLE_MODULES}))
def test_nothing_is_exported_by_accident(owner):
    found = resolve_name(owner)
    exported = getattr(found, "__all__", [name for name in dir(found) if name[0] != "_"])
    assert set(exported) == {*RELEASED.get(owner, "").split(), *ADDED.get(owner, "").split()}


def test_every_public_name_is_on_the_page():
    assert {f"dtexplain.{name}" for name in dx.__all__} <= NAMED
    assert {f"dtexplain.{name}" for name in dx._ON_DEMAND} == WHOLE_MODULES
    for module in map(import_module, WHOLE_MODULES):
        for name in module.__all__:  # autodoc leaves out constants, and what has no docstring
            found = getattr(module, name)
            assert found.__doc__ if callable(found) else f".. data:: {name}\n" in API, name


@pytest.mark.parametrize("name", dx.estimators.__all__)
def test_every_method_of_a_model_is_on_the_page(name):
    listed = set(", ".join(re.findall(r":members: (.+)", API)).split(", "))
    model = getattr(dx, name)
    own = set(dir(model)) - set(dir(BaseEstimator)) - {*model().get_params(), "class_weight"}
    assert {each for each in own if not re.fullmatch(r"_.*|set_\w+_request", each)} <= listed


@pytest.mark.parametrize("owner", RELEASED)
def test_the_released_names_still_import(owner):
    found = resolve_name(owner)
    for name in RELEASED[owner].split():
        assert hasattr(found, name), name
        assert name in getattr(found, "__all__", [name]), name


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["api", "explanations", "decisions", "sql", "scikit-learn"])
def test_the_examples_run_with_no_warning(name):
    exec("".join(re.findall(r"```python\n(.*?)```", page(name), re.S)), names := {})
    assert names["model"].score(names["X"], names["y"]) > (names["y"] == "good").mean()


LIMITS = {
    "A Bayesian search": ["estimators.bayesian:_MOST_STEPS"],
    "The tree picture": ["plot.trees:MOST_LEAVES"],
    "A name or label in the picture": ["plot.trees:_MOST_LINES"],
    "The partition picture": ["plot.partition:MOST_CELLS"],
    "A model shown in a notebook": ["explain.text:MAX_RULES_SHOWN"],
    "`theory.optimal_tree`": ["theory.optimal:MAX_ROWS", "theory.optimal:MAX_TESTS"],
    "A hard instance of chapter 6": ["theory.hard:MAX_CELLS"],
    "`Tsallis`": ["criteria:MAX_EXPONENT"],
    "Tuning the criterion": ["tuning.criterion:MAX_BISECTIONS"],
    "Tuning the prior": ["tuning.prior:MAX_TASKS", "tuning.prior:MAX_LEAVES"],
}


@pytest.mark.parametrize("what", LIMITS)
def test_a_stated_limit_is_the_one_in_the_code(what):
    (stated,) = (row[1] for row in rows("limits") if row[0] == what)
    for constant in LIMITS[what]:
        assert f"{resolve_name(f'dtexplain.{constant}'):,}" in re.findall(r"\d+(?:,\d+)*", stated)


def test_the_stated_defaults_for_categories_are_the_learners():
    stated = {row[0]: row[-1] for row in rows("formats")}
    for model in dx.ShortRuleRegressor(), dx.RiskRuleClassifier():
        assert stated["`max_categories`"].startswith(f"{model.max_categories} in ")
        assert model.min_category_weight is None
    assert "follows the noise" in stated["`min_category_weight`"]


def test_the_stated_costs_of_an_attribute_are_those_that_a_fit_chooses():
    (stated,) = (row for row in rows("short-rules") if row[0] == "`explanation_cost`")
    X = [[x] for x in range(100)]
    y = [0] * 60 + [1] * 40
    labels, risks, numbers = (
        learner().fit(X, y).explanation_cost_
        for learner in (dx.ShortRuleClassifier, dx.RiskRuleClassifier, dx.ShortRuleRegressor)
    )
    assert f"{labels:g} on a clean table" in stated[1]
    assert f"{numbers:g} for a number, {risks:g} for a risk" in stated[2]


def test_the_stated_limits_of_sql_are_those_in_the_code():
    text = page("sql").split("## Large trees")[1]
    stated = {int(number.replace(",", "")) for number in re.findall(r"\d+(?:,\d+)*", text)}
    assert resolve_name("dtexplain.explain.sql.sentences:_MOST_PATTERNS") in stated
    for dialect in resolve_name("dtexplain.explain.sql.dialects:DIALECTS").values():
        assert {dialect.max_name, dialect.max_nesting, dialect.max_terms} <= {*stated, float("inf")}
        assert {dialect.max_bytes / unit for unit in (1, 2**20, 10**9)} & {*stated, float("inf")}


def test_every_dialect_is_said_to_have_been_run_or_not():
    table = page("sql").split("## Dialects")[1].split("## ")[0]
    assert set(re.findall(r'`"(\w+)"`', table)) == set(
        resolve_name("dtexplain.explain.sql.dialects:DIALECTS")
    )
