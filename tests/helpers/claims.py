"""The fixtures and the general tests of a chapter's claims. Each ``test_chNN.py`` imports all.

A claim quotes a figure or a comparison, and the few words that locate it. It fails if the chapter
no longer says that, and if it is no longer true::

    def test_the_day(ch, says):
        says(f"$n = {len(ch.X)}$")  # a number is written by the code that computed it
        says("lookout ... shallower", ch.ours.depth["lookout"] < ch.ours.depth["clock"])
        says(["CART is ahead", "by half a point"], 0.25 < lead < 0.75)  # each must be found

The rest of the sentence is the author's to change, so:

- A quotation has at most six words. Numbers, ``$formulas$`` and code are not counted.
- ``...`` stands for up to five words or signs of the same sentence, but never for a negation.
- Capitals, commas, emphasis, "the", "that", "which" and the forms of "be" and "have" are ignored.
- Words and numbers match whole: "3 points" is not found in "13 points" or "−3 points".
- It must be found in exactly one place. If the chapter states it twice, pass ``places=2``.

``EDITS`` lists runs of the chapter as a student might change it, each a dict from code to what
replaces it. ``FEWER``, if there is one, is such a dict that cuts the repeats of slow experiments.
It applies to those runs and to the unchanged run that they must differ from, never to the claims.
"""

import ast
import dis
from contextlib import closing
from copy import deepcopy
from pathlib import Path
from types import CodeType, FunctionType

import numpy as np
import pytest
from helpers.chapter_run import prose, read_cells, run_cells, steps_of
from helpers.quotations import check_quotation, tokens

__all__ = [
    "ch",
    "says",
    "test_a_student_can_change_the_cells",
    "test_each_claim_depends_on_a_value",
    "test_sliders_read_no_name_that_a_later_cell_rebinds",
]


@pytest.fixture(scope="module")
def ch(request):
    """The run of the chapter that the test module is named after."""
    return run_cells(_cells(request))


def _cells(request):
    return read_cells(request.path.stem.removeprefix("test_").removeprefix("ch"))


@pytest.fixture(scope="module")
def says(ch):
    text = tokens(prose(ch.cells))

    def check(words, *conditions, places=1):
        __tracebackhide__ = True
        for quotation in [words] if isinstance(words, str) else words:
            check_quotation(quotation, text, places)
        for number, condition in enumerate(conditions, 1):
            if not (np.size(condition) and np.all(condition)):
                pytest.fail(f"Condition {number} is false for: {words}")

    return check


def test_each_claim_depends_on_a_value(request):
    tree = ast.parse(Path(request.module.__file__).read_text("utf-8"))
    calls = [n for n in ast.walk(tree) if isinstance(n, ast.Call) and ast.unparse(n.func) == "says"]
    assert calls
    for call in calls:
        parts = [part for argument in call.args for part in getattr(argument, "elts", [argument])]
        assert not all(isinstance(part, ast.Constant) for part in parts), ast.unparse(call)


def test_sliders_read_no_name_that_a_later_cell_rebinds(ch):
    for at, step in enumerate(ch.steps):
        for draw, _ in step.explorers:
            read = _globals_read(draw, step.names, set())
            rebound = {
                n for s in ch.steps[at:] for n in read if s.names.get(n) is not step.names[n]
            }
            assert not rebound, f"{draw.__name__} reads {rebound}, which a later cell rebinds"


def _globals_read(function, names, found):
    """The notebook's names that a function reads, itself or through the functions that it calls."""
    function = getattr(function, "__wrapped__", getattr(function, "func", function))
    is_ours = isinstance(function, FunctionType) and function.__module__ == "__chapter__"
    codes = [function.__code__] if is_ours else []
    for code in codes:
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        loaded = {i.argval for i in dis.get_instructions(code) if i.opname == "LOAD_GLOBAL"}
        for name in (loaded & names.keys()) - found:
            found.add(name)
            if callable(names[name]):
                _globals_read(names[name], names, found)
    return found


@pytest.mark.slow
def test_a_student_can_change_the_cells(request):
    """An edited chapter runs to its end, shows a new result, and draws no empty panel."""
    assert request.module.EDITS
    unchanged = _edited(_cells(request), getattr(request.module, "FEWER", {}))
    for edits in request.module.EDITS:
        cells = _edited(unchanged, edits)
        shown = []
        with closing(steps_of(cells, draw_frames=True)) as steps:
            for step in steps:
                shown.append(_shown(step))
                for ax in (ax for figure in step.figures for ax in figure.axes):
                    assert _shows_its_data(ax), f"An empty panel under {edits}, in\n{step.source}"
        assert _differs(shown, unchanged), f"Nothing changed under {edits}"


def _edited(cells, edits):
    cells = deepcopy(cells)
    for old, new in edits.items():
        (cell,) = (c for c in cells if c["cell_type"] == "code" and old in c["source"])
        cell["source"] = cell["source"].replace(old, new)
    return cells


def _differs(shown, cells):
    """Whether these cells show anything else. They are run only as far as the first difference."""
    with closing(steps_of(cells)) as steps:
        return any(_shown(step) != other for step, other in zip(steps, shown))


def _shown(step):
    """What a cell showed. A default repr holds an address, which differs on every run."""
    value = repr(step.value)
    return step.printed, "" if " at 0x" in value else value


def _shows_its_data(ax):
    data = ax.dataLim
    if not np.isfinite(data.get_points()).all():
        return True  # nothing is drawn in the data's own coordinates
    return data.overlaps(ax.viewLim)
