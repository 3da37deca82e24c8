"""Imports point down the layers that CONTRIBUTING.md lists, and never go round in a circle.

Every import counts, including those inside functions and under ``TYPE_CHECKING``.
"""

import ast
import re
import subprocess
import sys
from importlib.util import resolve_name

import numpy as np
import pytest
from helpers.pages import ROOT
from scipy.sparse.csgraph import connected_components

import dtexplain

CONTRIBUTING = (ROOT / "CONTRIBUTING.md").read_text("utf-8")
TABLE = CONTRIBUTING.split("| Layer |")[1].split("\n\n")[0]
LAYERS = [re.findall(r"`(\w+)`", row) for row in TABLE.splitlines()[2:]]  # the top one first
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer}


def import_graph(package):
    """For each module of the package in this folder, the package's modules that it imports."""
    paths = {}
    for path in sorted(package.rglob("*.py")):
        parts = path.relative_to(package.parent).with_suffix("").parts
        paths[".".join(parts).removesuffix(".__init__")] = path
    return {module: imports(module, paths) & paths.keys() - {module} for module in paths}


def imports(module, paths):
    path = paths[module]
    parent = module if path.stem == "__init__" else module.rpartition(".")[0]
    found = set()
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), parent)
            for alias in node.names:
                submodule = f"{source}.{alias.name}"
                found.add(submodule if submodule in paths else source)
    return found


def circles(graph):
    """The groups of modules in which each one imports all the others, in one step or several."""
    edges = np.array([[other in graph[module] for other in graph] for module in graph])
    count, group_of = connected_components(edges, connection="strong")
    groups = [{m for m, group in zip(graph, group_of) if group == each} for each in range(count)]
    return [group for group in groups if len(group) > 1]


def depth_of(module):
    """The package's own top level offers the estimators, so it stands with them."""
    return DEPTH["estimators" if module == "dtexplain" else module.split(".")[1]]


@pytest.fixture(scope="module")
def graph():
    return import_graph(ROOT / "dtexplain")


def test_the_table_lists_every_part_of_the_package(graph):
    assert DEPTH.keys() == {module.split(".")[1] for module in graph if "." in module}


def test_no_import_points_up(graph):
    upward = [
        f"{module} imports {other}"
        for module, others in graph.items()
        for other in sorted(others)
        if depth_of(other) < depth_of(module)
    ]
    assert upward == []


def test_no_modules_import_each_other(graph):
    assert circles(graph) == []


def test_a_circle_is_seen_through_functions_type_checking_and_packages(tmp_path):
    sources = {
        "__init__": "from p.a import A",
        "a": "def later():\n    from p import b",
        "b": "if TYPE_CHECKING:\n    from .c import C",
        "c": "from p import A",
        "outside": "import p.a",
    }
    (tmp_path / "p").mkdir()
    for name, source in sources.items():
        (tmp_path / "p" / f"{name}.py").write_text(source)
    assert circles(import_graph(tmp_path / "p")) == [{"p", "p.a", "p.b", "p.c"}]


def test_importing_and_fitting_load_neither_the_books_packages_nor_matplotlib():
    program = """
import sys, dtexplain as dx
for name in dx.estimators.__all__:
    getattr(dx, name)().fit([[0], [1]] * 9, [0, 1] * 9).rules()
print(*sys.modules)
"""
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "dtexplain.estimators" in loaded
    assert loaded & {"matplotlib", *(f"dtexplain.{name}" for name in LAYERS[0])} == set()


def test_contributors_get_the_reading_path_of_the_packages_docstring():
    step = r"(?m)^\d\. `+([\w/.]+)`"
    path = re.findall(step, dtexplain.__doc__)
    assert path == re.findall(step, CONTRIBUTING)
    assert path and all((ROOT / "dtexplain" / file).is_file() for file in path)


def test_the_reading_path_is_as_long_as_it_says():
    said = int(re.search(r"about ([\d,]+) lines", dtexplain.__doc__)[1].replace(",", ""))
    files = re.findall(r"(?m)^\d\. ``([\w/.]+)``", dtexplain.__doc__)
    texts = [(ROOT / "dtexplain" / file).read_text() for file in files]
    lines = sum(text.partition("for a second reading")[0].count("\n") for text in texts)
    assert lines == pytest.approx(said, rel=0.1)
