"""How nbval runs the chapters."""

import pytest

# nbval compares no pictures, so the kernel sends only each figure's line of text. The book's build
# renders them all. The kernel also looks for garbage less often, as in tests/conftest.py.
BEFORE_A_CHAPTER = """
get_ipython().config.InlineBackend.figure_formats = set()
__import__("gc").set_threshold(100_000)
"""


def pytest_collectstart(collector):
    """Compare only the plain text of each output, which is all that a chapter stores."""
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html", "text/markdown")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    """Start each kernel with progress bars off, or a slow machine would add an output."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TQDM_DISABLE", "1")
        yield
    if getattr(item, "cell_num", None) == 0:
        item.parent.kernel.kc.execute(BEFORE_A_CHAPTER, silent=True)
