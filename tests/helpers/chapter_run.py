"""Run a chapter's cells in this process, and keep what each of them computed.

No kernel is started and no picture is rendered, so this costs less than nbval's run.
"""

import ast
import contextlib
import io
import json
import sys
import warnings
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType, SimpleNamespace
from unittest.mock import patch

import matplotlib.pyplot as plt
import pandas as pd
from helpers.pages import BOOK

from dtexplain import course


@dataclass
class Step:
    """A code cell after it ran: the notebook's names, what it printed, and its last value."""

    source: str
    names: dict
    printed: str
    value: object
    figures: list
    explorers: list  # of (draw, {argument: values})


@dataclass
class Run:
    """``run.X`` is the last value of ``X`` before the exercises, or else in their solutions."""

    cells: list
    steps: list

    def __getattr__(self, name):
        for step in self._search_order:
            if name in step.names and step.names[name] is not None:
                return step.names[name]
        raise AttributeError(f"The chapter never defines {name}.")

    def cell(self, code):
        """The step of the one cell that contains this code."""
        found = [step for step in self.steps if code in step.source]
        assert len(found) == 1, f"{len(found)} cells contain {code!r}"
        return found[0]

    def after(self, code):
        """The notebook's names just after the one cell that contains this code."""
        return SimpleNamespace(**self.cell(code).names)

    @cached_property
    def _search_order(self):
        first = next((i for i, c in enumerate(self.cells) if "{exercise}" in c["source"]), None)
        solutions = {cell["source"] for cell in self.cells[first:]} if first else set()
        lesson = [step for step in self.steps if step.source not in solutions]
        return [*lesson[::-1], *self.steps[::-1]]


def read_cells(name):
    """The cells of the chapter whose file name starts so."""
    (path,) = BOOK.glob(f"{name}*.ipynb")
    cells = json.loads(path.read_text("utf-8"))["cells"]
    return [{**cell, "source": "".join(cell["source"])} for cell in cells]


def prose(cells):
    """The text, captions and alt text, with each run of white space as one space."""
    pieces = [cell["source"] for cell in cells if cell["cell_type"] == "markdown"]
    for options in (cell["metadata"].get("mystnb", {}) for cell in cells):
        pieces += [options.get("figure", {}).get("caption", "")]
        pieces += [options.get("image", {}).get("alt", "")]
    return " ".join(" ".join(pieces).split())


def run_cells(cells):
    return Run(cells, list(steps_of(cells)))


def steps_of(cells, draw_frames=False):
    """Run the code cells one at a time, as their steps are asked for.

    With ``draw_frames``, each explorer draws its first and last frame.
    """
    module = ModuleType("__chapter__")
    explorers = []

    def explore(draw, /, *, alt, initial=None, **sliders):
        row = [course._explorer._slider(name, v, initial or {}) for name, v in sliders.items()]
        explorers.append((draw, {slider.name: slider.values for slider in row}))
        for end in (0, -1) if draw_frames else ():
            draw(**{slider.name: slider.values[end] for slider in row})

    with (
        patch.object(course, "explore", explore),
        patch.object(plt, "show"),
        plt.rc_context(),
        pd.option_context("display.max_colwidth", 50, "display.precision", 6),
        warnings.catch_warnings(),
    ):
        sys.modules[module.__name__] = module  # dataclasses look their module up
        module.display = lambda *values: print(*values)
        for number, cell in enumerate(cells):
            if cell["cell_type"] == "code":
                with contextlib.redirect_stdout(io.StringIO()) as printed:
                    value = _execute(cell["source"], f"<cell {number}>", vars(module))
                figures = [plt.figure(each) for each in plt.get_fignums()]
                plt.close("all")
                names = dict(vars(module))
                yield Step(cell["source"], names, printed.getvalue(), value, figures, explorers[:])
                explorers.clear()


def _execute(source, name, namespace):
    """Run a cell, and give the value of its last line, as Jupyter does."""
    code = ast.parse(source)
    last = code.body.pop() if code.body and isinstance(code.body[-1], ast.Expr) else None
    exec(compile(code, name, "exec"), namespace)
    return last and eval(compile(ast.Expression(last.value), name, "eval"), namespace)
