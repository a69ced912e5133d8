"""Plain data as YAML text that `read_tree` reads back."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from typing import Any

import yaml

from gradspec.documents.tree import YamlError, read_tree

INDENT = "  "


def flow(value: Any) -> str:
    """The value on one line, fit to stand inside brackets."""
    if isinstance(value, dict):
        return "{" + ", ".join(flow_pair(key, item) for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(flow, value)) + "]"
    return _scalar(value, in_brackets=True)


def flow_pair(key: str, value: Any) -> str:
    return f"{flow(key)}: {flow(value)}"


def block_pair(key: str, value: Any) -> Iterator[str]:
    """The lines of a key and its value. A list gets a line for each item."""
    if isinstance(value, list) and value:
        yield f"{_scalar(key)}:"
        yield from (INDENT + line for item in value for line in block_item(item))
    else:
        yield f"{_scalar(key)}: {_inline(value)}"


def block_item(value: Any) -> Iterator[str]:
    """The lines of a list's item, with its dash. A mapping gets a line for each key."""
    if isinstance(value, dict) and value:
        first, *rest = (line for key, item in value.items() for line in block_pair(key, item))
        yield f"- {first}"
        yield from (INDENT + line for line in rest)
    else:
        yield f"- {_inline(value)}"


def _inline(value: Any) -> str:
    return flow(value) if isinstance(value, dict | list) else _scalar(value)


def _scalar(value: Any, *, in_brackets: bool = False) -> str:
    if not isinstance(value, str):
        return json.dumps(value)
    if value.isprintable() and _needs_no_quotes(value, in_brackets):
        return value
    return yaml.safe_dump(value, default_style='"', width=sys.maxsize, allow_unicode=True).rstrip()


def _needs_no_quotes(text: str, in_brackets: bool) -> bool:
    if in_brackets and "?" in text:  # The two YAML parsers differ on this one.
        return False
    try:
        return bool(read_tree(f"[{text}]" if in_brackets else f"- {text}").value == [text])
    except YamlError:
        return False
