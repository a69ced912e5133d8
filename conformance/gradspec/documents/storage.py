"""What the stored formats share: atomic writes and version checks."""

from __future__ import annotations

import os
import shutil
import uuid
from pathlib import Path

from gradspec.errors import LoadError


def write_atomically(path: Path, text: str) -> None:
    """A reader sees the old file or the new one, whenever we are killed."""
    if path.exists() and not path.is_file():  # /dev/stdout or a pipe, which a rename would replace.
        path.write_text(text, encoding="utf-8")
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_format(found: object, newest: int, file: str) -> None:
    if isinstance(found, int) and found > newest:
        cause = f"format {found} is newer than this gradspec reads ({newest}); upgrade gradspec"
        raise LoadError(cause, file=file)
