"""YAML text to a tree that remembers where each value stood.

The tree is built from the parser's events, so nothing recurses and no tag constructs an object.
Scalars are typed here, since YAML 1.1 reads `no` as false, `1e-5` as text and `010` as eight.
"""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import yaml

MAX_NESTING = 64
"""The most lists and mappings that may stand inside one another."""

MAX_ALIAS_EXPANSION = 2**22
"""The most characters that a file's aliases may stand for, all together."""

_TOO_DEEP = f"lists and mappings nest past the limit of {MAX_NESTING} levels"
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_UNPRINTABLE = re.compile(
    "[^\t\n\r\x20-\x7e\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd\U00010000-\U0010ffff]"
)
_FALSE_SPACE = re.compile(r"^ *(- +|-)?(\w+:)?(?=\xa0)", re.MULTILINE)
_BAD_ESCAPE = re.compile(r"\\(u|U0000)[dD][89a-fA-F]|\\U(?!000|0010)")
_INTEGER = re.compile(r"\+?0|[-+]?[1-9](_?[0-9]){0,300}")
_FLOAT = re.compile(r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_WORDS: dict[str, Any] = {
    spelling: value
    for word, value in {
        "": None,
        "~": None,
        "null": None,
        "true": True,
        "false": False,
        **{f"{dot}nan": math.nan for dot in ("", ".")},
        **{sign + dot + "inf": float(sign + "inf") for sign in ("", "+", "-") for dot in ("", ".")},
    }.items()
    for spelling in (word, word.title(), word.upper(), word.replace("nan", "NaN"))
}


class YamlError(Exception):
    def __init__(self, cause: str, offset: int) -> None:
        super().__init__(cause)
        self.cause = cause
        self.offset = offset


@dataclass(slots=True)
class Node:
    value: Any
    """Plain data: a dict with text keys, a list, text, a number, a boolean or None."""
    start: int
    end: int
    style: str = ""
    """A scalar's opening mark: a quote, `|`, `>`, or nothing."""
    children: dict[str | int, Child] | None = None
    """A mapping's values by key, or a list's items by index."""
    is_flow: bool = False
    """It is a list or a mapping in brackets."""
    merged: tuple[Node, ...] = ()
    """The mappings that it takes keys from with `<<`."""
    height: int = 0
    weight: int = 1
    """Roughly its length in characters, with aliases written out."""


class Child(NamedTuple):
    """A node as its parent holds it. For an alias, `node` is the anchor's, and stands elsewhere."""

    node: Node
    place: int
    """The offset of its key, or of the item itself."""
    end: int
    """The offset after the last character that was written for it here."""
    is_alias: bool


@dataclass(slots=True)
class _Open:
    """A list or mapping whose end has not come yet."""

    start: int
    anchor: str | None
    is_mapping: bool
    is_flow: bool
    children: dict[str | int, Child] = field(default_factory=dict)
    key: Child | None = None
    end: int = 0

    def add(self, child: Child, text: str) -> None:
        node, self.end = child.node, child.end
        if not self.is_mapping:
            self.children[len(self.children)] = child
        elif self.key is None:
            if not isinstance(node.value, str):
                raise YamlError("a key must be a name, not a list or a mapping", child.place)
            if node.value in self.children:
                raise YamlError(f"duplicate key '{node.value}'", child.place)
            self.key = child
        else:
            key, self.key = self.key, None
            if node.value is None and ":" not in text[key.end : child.end]:
                raise YamlError(_without_value(key.node.value), key.place)
            self.children[key.node.value] = child._replace(place=key.place)

    def close(self, end: int) -> Node:
        """Without brackets it ends with its last child: the parser's end is past any comments."""
        children, sources = self.children, []
        if "<<" in children:
            merged, place, *_ = children.pop("<<")
            items = [child.node for child in (merged.children or {}).values()]
            sources = items if isinstance(merged.value, list) else [merged]
            for source in sources:
                if not isinstance(source.value, dict):
                    raise YamlError("'<<' merges a mapping, or a list of mappings", place)
                for key, child in (source.children or {}).items():
                    children.setdefault(key, child)
        nodes = [child.node for child in children.values()]
        values = [node.value for node in nodes]
        return Node(
            dict(zip(children, values, strict=True)) if self.is_mapping else values,
            self.start,
            end if self.is_flow else self.end,
            children=children,
            is_flow=self.is_flow,
            merged=tuple(sources),
            height=1 + max([node.height for node in nodes], default=0),
            weight=2 + sum([node.weight for node in nodes]),
        )


def read_tree(text: str) -> Node:
    """The one document in `text`. Offsets count its characters, a byte order mark included."""
    skipped = 1 if text.startswith("\ufeff") else 0
    if found := _UNPRINTABLE.search(text, skipped):
        raise YamlError(f"character U+{ord(found[0]):04X} is not allowed in YAML", found.start())
    if found := _FALSE_SPACE.search(text):
        raise YamlError("a no-break space (U+00A0) stands where a plain one belongs", found.end())
    try:
        return _build(yaml.parse(text[skipped:], _LOADER), text, skipped)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, skipped) from None
    except (OverflowError, ValueError):  # The pure-Python parser met an escape of no character.
        if found := _BAD_ESCAPE.search(text):
            raise YamlError("invalid YAML: invalid Unicode escape", found.start()) from None
        raise


def as_name(text: str) -> str:
    """A name as Python's parser spells it, so that the micro sign in a step finds a program's."""
    return unicodedata.normalize("NFKC", text) if text.isidentifier() else text


def _build(events: Iterator[Any], text: str, skipped: int) -> Node:
    root = Node(None, 0, 0)
    stack: list[_Open] = []
    anchors: dict[str, Node] = {}
    expansion = 0
    for event in events:
        kind = type(event)
        start, end = event.start_mark.index + skipped, event.end_mark.index + skipped
        if getattr(event, "tag", None):
            raise YamlError(f"tags are not read; remove '{event.tag}', or quote the text", start)
        if kind is yaml.ScalarEvent:
            event.value.encode()  # Raises for a lone surrogate.
            is_key = stack and stack[-1].is_mapping and stack[-1].key is None
            if is_key:
                value = as_name(event.value)
            else:
                value = event.value if event.style else _typed(event.value, start)
            node = Node(value, start, end, event.style or "", weight=1 + len(event.value))
            anchor = event.anchor
            if event.style in ("|", ">"):  # The parser's end is past the blank lines that follow.
                end = start + len(text[start:end].rstrip())
        elif kind is yaml.SequenceStartEvent or kind is yaml.MappingStartEvent:
            _check_nesting(len(stack) + 1, start)
            is_mapping = kind is yaml.MappingStartEvent
            stack.append(_Open(start, event.anchor, is_mapping, bool(event.flow_style)))
            continue
        elif kind is yaml.SequenceEndEvent or kind is yaml.MappingEndEvent:
            closing = stack.pop()
            node, anchor = closing.close(end), closing.anchor
            start, end = node.start, node.end
        elif kind is yaml.AliasEvent:
            if event.anchor not in anchors:
                raise YamlError(f"no complete value before this is named '&{event.anchor}'", start)
            node, anchor = anchors[event.anchor], None
            _check_nesting(len(stack) + node.height, start)
            expansion += node.weight
            if expansion > MAX_ALIAS_EXPANSION:
                cause = f"aliases expand past the limit of {MAX_ALIAS_EXPANSION:,} characters"
                raise YamlError(cause, start)
        else:
            continue
        if anchor:
            anchors[anchor] = node
        if stack:
            stack[-1].add(Child(node, start, end, kind is yaml.AliasEvent), text)
        elif root.value is None:
            root = node
        elif node.value is not None:
            raise YamlError("a second YAML document starts here; remove the '---' above", start)
    return root


def _typed(word: str, offset: int) -> Any:
    if word in _WORDS:
        return _WORDS[word]
    if _INTEGER.fullmatch(word):
        return int(word)
    if _FLOAT.fullmatch(word):
        if math.isinf(number := float(word)):
            raise YamlError("the number is too large for any dtype; infinity is 'inf'", offset)
        return number
    return word


def _check_nesting(depth: int, offset: int) -> None:
    if depth > MAX_NESTING:
        raise YamlError(_TOO_DEEP, offset)


def _without_value(key: str) -> str:
    if ":" in key:
        return f"'{key}' needs a space after its colon"
    if key[:1].isdigit():
        return f"'{key}' has no key; a list needs [ ], and a fraction a point, not a comma"
    return f"'{key}' has no value; inside {{ }}, text with a comma needs quotes"


_SYNTAX_HINTS: list[tuple[Callable[[str, str], object], str]] = [
    (lambda _, line: re.match(r" *\t", line), "indent with spaces, not tabs"),
    (lambda _, line: line.startswith("```"), "remove the Markdown fence"),
    (
        lambda problem, _: "mapping values" in problem,
        "check the indentation, quote text that holds ': ', and start a program with '|'",
    ),
]


def _syntax_error(error: yaml.MarkedYAMLError, text: str, skipped: int) -> YamlError:
    mark = error.problem_mark or error.context_mark
    offset = min(mark.index + skipped if mark else 0, len(text.rstrip()))
    if "nesting depth" in (error.problem or ""):  # Newer libyamls see it while looking ahead.
        return YamlError(_TOO_DEEP, offset)
    cause = f"invalid YAML: {error.problem}"
    if mark and (opening := error.context_mark) and opening.line != mark.line:
        cause += f" {error.context} from line {opening.line + 1}"
    line = text[text.rfind("\n", 0, offset) + 1 :].partition("\n")[0]
    hints = [hint for applies, hint in _SYNTAX_HINTS if applies(error.problem or "", line)]
    return YamlError("; ".join([cause, *hints[:1]]), offset)
