"""Strict reading of the YAML files that people write: every fault names its file and line."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from gradspec.documents.storage import MAX_FILE_SIZE, TOO_LARGE, read_text
from gradspec.documents.tree import Node, YamlError, read_tree
from gradspec.errors import LoadError, suggestion
from gradspec.text import one_line

Keys: TypeAlias = Sequence[str | int]
"""The way from a document's root to one of its values."""

Model = TypeVar("Model", bound=BaseModel)

LINE_BREAK = re.compile(r"\r\n?|\n")
_WANTED = {
    "bool_type": "true or false",
    "dict_type": "a mapping",
    "float_type": "a number",
    "int_type": "a whole number",
    "list_type": "a list",
    "model_type": "a mapping",
    "string_type": "text",
}
_SPELLINGS = {
    '"': re.compile(r"\\(?:x..|u.{4}|U.{8}|.)|\S", re.DOTALL),
    "'": re.compile(r"''|\S"),
}


class BadValue(ValueError):
    """What is wrong with a value, and the keys from it to the part at fault.

    A model's validators may raise it.
    """

    def __init__(self, cause: str, *keys: str | int) -> None:
        super().__init__(cause)
        self.cause = cause
        self.keys = keys


class Strict(BaseModel):
    """The base of a file format's models: nothing is coerced, and no unknown key is ignored."""

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if isinstance(data, dict):
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in data:
                if key not in known:
                    raise BadValue(unknown("key", key, known), key)
        return data


class Document:
    """A YAML text. `data` is its plain content, with every key as text."""

    def __init__(self, text: str, file: Path | str) -> None:
        self.text = text
        self.file = str(file)
        if len(text) > MAX_FILE_SIZE:
            raise LoadError(TOO_LARGE, file=self.file)
        try:
            self._root = read_tree(text)
        except YamlError as error:
            raise self.error_on(self._line_at(error.offset), error.cause) from None
        self.data = self._root.value

    @classmethod
    def read(cls, path: Path | str) -> Document:
        return cls(read_text(path), path)

    def validate(self, model: type[Model], keys: Keys = ()) -> Model:
        """The value at `keys`, as an instance of `model`."""
        try:
            return validate(model, self.node(keys).value, *keys)
        except BadValue as bad:
            raise self.error(bad.keys, bad.cause) from None

    def node(self, keys: Keys) -> Node:
        return self._find(keys)[1]

    def line(self, keys: Keys) -> int:
        """The line of the last of `keys` that the document has."""
        return self._line_at(self._find(keys)[0])

    def error(self, keys: Keys, cause: str) -> LoadError:
        return self.error_on(self.line(keys), cause)

    def error_on(self, line: int, cause: str) -> LoadError:
        text = LINE_BREAK.split(self.text[self._line_starts[line - 1] :], maxsplit=1)[0]
        return LoadError(one_line(cause), file=self.file, line=line, text=one_line(text))

    def line_in_text(self, keys: Keys, line: int) -> int:
        """The line of the file that holds line `line` of the text at `keys`.

        Folding, indentation and escapes change white space alone, so the place is found by
        counting the other characters back from the end.
        """
        node = self.node(keys)
        rest = "".join("".join(LINE_BREAK.split(node.value)[line - 1 :]).split())
        quote = 1 if node.style in _SPELLINGS else 0
        spelling = _SPELLINGS.get(node.style, re.compile(r"\S"))
        found = spelling.finditer(self.text, node.start + quote, node.end - quote)
        offsets = [match.start() for match in found if not _spells_space(match[0])]
        back = min(max(len(rest), 1), len(offsets))
        return self._line_at(offsets[-back] if offsets else node.start)

    def _line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def _find(self, keys: Keys) -> tuple[int, Node]:
        offset, node = self._root.start, self._root
        for key in keys:
            if child := (node.children or {}).get(key):
                offset, node = child.place, child.node
        return offset, node

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in LINE_BREAK.finditer(self.text))]


def validate(model: type[Model], data: Any, *keys: str | int) -> Model:
    """`data` as an instance of `model`, or its first `BadValue`, placed under `keys`."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise _explain(error.errors()[0], keys) from None


def unknown(kind: str, word: str, known: Iterable[str]) -> str:
    """The message for a `word` that is not among `known`: the nearest of them, or a few."""
    names = list(known)
    listing = f"; expected one of: {', '.join(names)}" if 0 < len(names) <= 12 else ""
    return f"unknown {kind} {describe(word)}{suggestion(word[:100], names) or listing}"


def describe(value: Any) -> str:
    """A value as a message quotes it."""
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    if value is None or isinstance(value, bool):
        return "empty" if value is None else str(value).lower()
    text = str(value) if len(str(value)) <= 80 else f"{str(value)[:77]}..."
    return f"'{text}'" if isinstance(value, str) else text


def _explain(error: Mapping[str, Any], outer: Keys) -> BadValue:
    keys = (*outer, *error["loc"])
    kind, found, context = error["type"], error["input"], error.get("ctx", {})
    name = next((f"'{key}'" for key in reversed(keys) if isinstance(key, str)), "the file")
    subject = f"an item of {name}" if keys and isinstance(keys[-1], int) else name
    if isinstance(raised := context.get("error"), ValueError):
        return BadValue(str(raised), *keys, *getattr(raised, "keys", ()))
    if kind == "missing":
        cause = f"the key {name} is missing"
    elif kind == "too_short" and not found:
        cause = f"{subject} must not be empty"
    elif kind == "literal_error":
        choices = re.findall(r"'([^']*)'", context["expected"])
        hint = suggestion(found[:100], choices) if isinstance(found, str) else ""
        cause = f"{subject} must be {context['expected']}, but is {describe(found)}{hint}"
    elif kind in _WANTED:
        cause = f"{subject} must be {_WANTED[kind]}, but is {describe(found)}"
        if kind == "string_type" and isinstance(found, int | float):
            cause += "; put it in quotes"
        elif kind in ("int_type", "float_type") and isinstance(found, str):
            cause += ", which is text"
    else:
        cause = f"{subject} {error['msg'].removeprefix('Input ')}, but is {describe(found)}"
    return BadValue(cause, *keys)


def _spells_space(spelling: str) -> bool:
    """Whether `spelling`, a character or an escape, stands for white space or for nothing."""
    if len(spelling) > 2:
        return chr(int(spelling[2:], 16)).isspace()
    return len(spelling) == 2 and spelling[1] in "tnvfrN_LP \t\r\n"
