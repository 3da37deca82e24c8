"""The progress bar shows only to someone who is watching, and only after a while."""

import sys

import pytest

from dtexplain import messages


@pytest.mark.parametrize("place", ["terminal", "notebook", "file", "stored page"])
@pytest.mark.parametrize("is_slow", [False, True])
def test_slow_work_shows_in_a_terminal_or_a_notebook(place, is_slow, monkeypatch, capsys):
    monkeypatch.setattr(messages, "_PATIENCE", 0 if is_slow else 60)
    monkeypatch.setenv("TQDM_DISABLE", "1" if place == "stored page" else "")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: place == "terminal")
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    if place in ("terminal", "file"):
        del sys.modules["ipykernel"]
    with messages.progress_bar("searching", 2, "step") as bar:
        bar.update()
    assert ("searching" in capsys.readouterr().err) == (
        is_slow and place in ("terminal", "notebook")
    )
