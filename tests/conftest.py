import ast
import gc
import json
import os
from pathlib import Path

import matplotlib
import pytest
from helpers.growing import method  # noqa: F401
from helpers.pages import BOOK, ROOT

matplotlib.use("Agg")
# By default Python looks for garbage after every 700 new objects, and mostly finds none.
gc.set_threshold(100_000)


@pytest.fixture(scope="session")
def data_folder():
    """The folder of large datasets that DTEXPLAIN_DATA names."""
    folder = os.environ.get("DTEXPLAIN_DATA")
    if not folder:
        pytest.skip("needs the large datasets: set DTEXPLAIN_DATA to their folder")
    if not Path(folder).is_dir():
        _missing(f"DTEXPLAIN_DATA is {folder}, which is not a folder")
    return Path(folder)


@pytest.fixture(scope="session")
def data_file(data_folder):
    """``data_file(name)`` is the path of a file in that folder. No test downloads one."""

    def find(name):
        if not (data_folder / name).is_file():
            _missing(f"{name} is not in {data_folder}")
        return data_folder / name

    return find


@pytest.fixture(scope="session")
def built_site():
    """The folder of the site that ``make book`` built."""
    if not (ROOT / "_build/html/index.html").is_file():
        _missing("needs the site: run make book")
    return ROOT / "_build/html"


def _missing(reason):
    """Skip, except in CI, where a test that was promised its files must not pass by skipping."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.fixture(scope="session")
def solution():
    """``solution(4, "kraft_sum")`` is the function as chapter 4's solution defines it.

    The chapter is not run: only the imports, definitions and assignments that the function needs.
    """

    def load(chapter, name):
        (path,) = BOOK.glob(f"{chapter:02}-*.ipynb")
        statements = []
        end = None
        for cell in json.loads(path.read_text("utf-8"))["cells"]:
            if cell["cell_type"] == "code":
                body = ast.parse("".join(cell["source"])).body
                statements += body
                if "solution" in cell["metadata"].get("tags", []) and name in _bound(*body):
                    end = len(statements)
        assert end, f"no solution cell of {path.name} defines {name}"
        namespace = {"__name__": "__main__"}
        exec(compile(ast.Module(_needed(statements[:end], name), []), path.name, "exec"), namespace)
        return namespace[name]

    return load


def _bound(*statements):
    """The names that top-level statements define."""
    names = set()
    for node in statements:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            names |= {(alias.asname or alias.name).split(".")[0] for alias in node.names}
        elif isinstance(node, ast.Assign):
            names |= _names(node, ast.Store)
    return names


def _names(node, context):
    found = (n for n in ast.walk(node) if isinstance(n, ast.Name))
    return {n.id for n in found if isinstance(n.ctx, context)}


def _needed(statements, name):
    """The statements that the last definition of a name depends on, in order."""
    wanted = {name}
    kept = []
    for node in reversed(statements):
        if wanted & _bound(node):
            used = _names(node, ast.Load)
            if isinstance(node, ast.FunctionDef):
                used -= _names(node, ast.Store) | {node.name}
                used -= {n.arg for n in ast.walk(node) if isinstance(n, ast.arg)}
            wanted = (wanted - _bound(node)) | used
            kept.append(node)
    return kept[::-1]
