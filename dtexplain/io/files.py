"""Write a file, such as a model's, whole or not at all."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from shutil import copymode
from typing import Any

from dtexplain.io import reading, writing


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a model file, unless it could not be read back. A failure leaves an old file whole."""
    try:
        data = writing.as_bytes(model)
        reading.read(data)
    except (ValueError, TypeError, OverflowError) as error:
        raise ValueError(f"Cannot save this model: {str(error).rstrip('.')}. Pickle it.") from None
    with replacing(path) as draft:
        draft.write_bytes(data)


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A draft to write to, which takes the file's place and its mode if nothing goes wrong.

    The draft lies beside the file, since on Windows it inherits its folder's permissions.
    """
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot save to {str(path)!r}: its folder does not exist.")
    exists = target.exists()
    if exists and not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
        raise PermissionError(f"Cannot save to {str(path)!r}: it is read-only.")
    draft = target.with_name(f".{token_hex(8)}.draft")
    try:
        draft.touch(0o600 if exists else 0o666, exist_ok=False)
        yield draft
        if exists:
            copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
