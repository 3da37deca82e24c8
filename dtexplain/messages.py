"""How the library speaks to its user: warnings, progress bars and counts in words."""

from __future__ import annotations

import inspect
import os
import sys
import traceback
import warnings
from typing import Any

from tqdm import tqdm

# The user's call may reach us through a pipeline or a search, which are not the user's code either.
_LIBRARIES = ("dtexplain", "sklearn", "joblib", "tqdm")
_PATIENCE = 3  # seconds; quicker work shows no progress bar


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn, and name the nearest line of the call stack that is not in a library."""
    level = 1
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _LIBRARIES:
            break
        level += 1
    warnings.warn(message, category, stacklevel=level)


def progress_bar(title: str, total: int | None, unit: str, items: Any = None) -> Any:
    """A tqdm bar that appears unasked when work is slow, in a terminal or a notebook.

    ``TQDM_DISABLE=1`` in the environment hides it.
    """
    is_watched = "ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty())
    is_hidden = not is_watched or bool(os.environ.get("TQDM_DISABLE"))
    return tqdm(items, title, total, unit=unit, delay=_PATIENCE, leave=False, disable=is_hidden)


def count_text(number: Any, noun: str) -> str:
    """A count of things, such as "1 row" or "1,200 rows"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
