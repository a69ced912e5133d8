"""What the stored formats share: reading text, atomic writes and version checks."""

from __future__ import annotations

import json
import os
import shutil
import uuid
from pathlib import Path

from gradspec.errors import LoadError
from gradspec.text import one_line

MAX_FILE_SIZE = 2**24
"""The most bytes in a file that people write."""
TOO_LARGE = f"the file is larger than the limit of {MAX_FILE_SIZE >> 20} MiB"


def read_text(path: Path | str) -> str:
    """The text of a file in UTF-8, UTF-16 or UTF-32, with its line ends as they are."""
    try:
        with Path(path).open("rb") as stream:
            raw = stream.read(MAX_FILE_SIZE + 1)
    except OSError as error:
        raise LoadError(f"cannot read the file: {error.strerror}", file=str(path)) from None
    if len(raw) > MAX_FILE_SIZE:
        raise LoadError(TOO_LARGE, file=str(path))
    try:
        return raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        byte, encoding = error.object[error.start], error.encoding.upper()
        lines = error.object[: error.end].decode(encoding, "replace").splitlines()
        cause = f"byte 0x{byte:02x} is not {encoding}; save the file as UTF-8"
        raise LoadError(cause, file=str(path), line=len(lines), text=one_line(lines[-1])) from None


def write_edited(path: Path, text: str) -> None:
    """Replace a file that people write, in the encoding that it has."""
    before = path.read_bytes() if path.is_file() else b""
    write_atomically(path, text.encode(json.detect_encoding(before)))


def write_atomically(path: Path, content: str | bytes) -> None:
    """A reader sees the old file or the new one, whenever we are killed. Text is UTF-8."""
    data = content.encode() if isinstance(content, str) else content
    try:
        if path.exists() and not path.is_file():  # A rename would replace /dev/stdout, or a pipe.
            path.write_bytes(data)
        else:
            _replace(path.resolve(), data)
    except OSError as error:  # It names the draft, or for a full disk no file at all.
        raise OSError(error.errno, error.strerror, str(path)) from None


def _replace(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(data)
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
