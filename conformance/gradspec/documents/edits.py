"""Edits YAML text in place, so that its comments, order and layout stay as they were written."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from gradspec.documents import notation
from gradspec.documents.document import LINE_BREAK, Document
from gradspec.documents.tree import Child, Node
from gradspec.errors import LoadError

_COMMENTS_ABOVE = re.compile(r"(?m)(^[ \t]*\n)?(^[ \t]*#.*\n)*\Z")
_COMMA = re.compile(r"\A((?:\s|#.*\n)*),")


class Splice(NamedTuple):
    """`text` in place of what stands from `start` to `end`."""

    start: int
    end: int
    text: str


def spliced(text: str, splices: Iterable[Splice], start: int = 0, end: int | None = None) -> str:
    """`text[start:end]` with the splices made. Insertions at one place keep their order."""
    pieces = []
    for splice in sorted(splices, key=lambda splice: (splice.start, splice.end)):
        pieces += [text[start : splice.start], splice.text]
        start = splice.end
    return "".join([*pieces, text[start:end]])


class Draft:
    """A document's data to change at will, and the smallest edit of its text that says the same.

        draft = Draft("cases: [a, b]  # Both.\\n", "known.yaml")
        draft.data["cases"].remove("a")
        assert draft.text() == "cases: [b]  # Both.\\n"

    A comment right above a removed line goes with it. No two parts of `data` are shared, so an
    alias is written out once it differs from its anchor. What is kept must keep its order.
    """

    def __init__(self, text: str, file: str) -> None:
        self._original = text
        self._document = Document(LINE_BREAK.sub("\n", text).removesuffix("\n") + "\n", file)
        self._origins: dict[int, tuple[object, Node]] = {}
        """Each copy and its node, by the copy's id. Holding the copy keeps that id unique."""
        self.data = self._copy(self._document.node(()))

    def text(self) -> str:
        document = self._document
        if self.data == document.data:
            return self._original
        splices = _Differ(document.text, self._origins).inside(document.node(()), self.data)
        text = spliced(document.text, splices)
        if Document(text, document.file).data != self.data:
            raise LoadError("its layout is too unusual to edit in place", file=document.file)
        line_break = LINE_BREAK.search(self._original)
        return text.replace("\n", line_break[0]) if line_break else text

    def _copy(self, node: Node) -> Any:
        if node.children is None:
            return node.value
        parts = {key: self._copy(child.node) for key, child in node.children.items()}
        copy = parts if isinstance(node.value, dict) else list(parts.values())
        self._origins[id(copy)] = copy, node
        return copy


class _Part(NamedTuple):
    """A key's value or a list's item in the new data, and the child that it was, if any."""

    key: str | None
    value: Any
    child: Child | None

    def block_text(self, column: int) -> str:
        """Its lines, for a place whose first line is already indented to `column`."""
        if self.key is None:
            lines = notation.block_item(self.value)
        else:
            lines = notation.block_pair(self.key, self.value)
        return ("\n" + " " * column).join(lines)

    def flow_text(self) -> str:
        if self.key is None:
            return notation.flow(self.value)
        return notation.flow_pair(self.key, self.value)


def _name(item: Any) -> Any:
    """What a list's item is known by, so that `a` and `a: b` can take each other's place."""
    return next(iter(item)) if isinstance(item, dict) and len(item) == 1 else item


class _Differ:
    """Walks the old tree beside the new data, in the order of the text."""

    def __init__(self, text: str, origins: dict[int, tuple[object, Node]]) -> None:
        self.text = text
        self.origins = origins
        self.intact: set[int] = set()
        """The ids of the nodes that still stand unchanged, and that an alias may thus refer to."""

    def inside(self, node: Node, new: Any) -> list[Splice]:
        """The splices that turn a list or a mapping into `new`."""
        old, parts = list((node.children or {}).values()), list(self._parts(node, new))
        if node.is_flow:
            return [self._flow(old, parts)]
        return list(self._block(old, parts, is_list=isinstance(new, list)))

    def _edits(self, child: Child, new: Any) -> list[Splice] | None:
        """The splices that turn a child into `new`; None if it must be written anew."""
        node, same = child.node, child.node.value == new
        if child.is_alias:
            return [] if same and id(node) in self.intact else None
        if node.merged or not node.children:
            splices: list[Splice] = []
            if not same or not self.intact.issuperset(map(id, node.merged)):
                return None
        elif new and type(new) is type(node.value):
            splices = self.inside(node, new)
        else:
            return None
        if same:
            self.intact.add(id(node))
        return splices

    def _parts(self, node: Node, new: Any) -> Iterator[_Part]:
        children = node.children or {}
        if isinstance(new, dict):
            yield from (_Part(key, value, children.get(key)) for key, value in new.items())
            return
        rest = list(children.values())
        for item in new:
            _, origin = self.origins.get(id(item), (None, None))
            for index, child in enumerate(rest):
                if child.node is origin or (
                    origin is None and _name(child.node.value) == _name(item)
                ):
                    yield _Part(None, item, child)
                    del rest[: index + 1]
                    break
            else:
                yield _Part(None, item, None)

    def _flow(self, old: Sequence[Child], parts: Sequence[_Part]) -> Splice:
        """All between the brackets anew. Each child keeps the spacing or the comment after it."""
        gaps = {
            before.place: _COMMA.sub(r"\1", self.text[before.end : after.place])
            for before, after in itertools.pairwise(old)
        }
        pieces: list[str] = []
        gap = " "
        for part in parts:
            if pieces:
                pieces += [",", gap]
            if part.child and (splices := self._edits(part.child, part.value)) is not None:
                pieces.append(spliced(self.text, splices, part.child.place, part.child.end))
            else:
                pieces.append(part.flow_text())
            gap = gaps.get(part.child.place, " ") if part.child else " "
        if "#" in gap:
            pieces.append(gap)
        return Splice(old[0].place, old[-1].end, "".join(pieces))

    def _block(
        self, old: Sequence[Child], parts: Sequence[_Part], *, is_list: bool
    ) -> Iterator[Splice]:
        starts = {c.place: self._dash(c.place) if is_list else c.place for c in old}
        first = starts[old[0].place]
        column = first - self._line_start(first)
        kept = {part.child.place for part in parts if part.child}
        position = self._comments_start(0, first) if kept else self._line_end(old[-1].end)
        for part in parts:
            if part.child is None:
                text, indent = part.block_text(column), " " * column
                if position < first and self._follows_a_dash(first):
                    yield Splice(first, first, f"{text}\n{indent}")
                else:
                    yield Splice(position, position, f"{indent}{text}\n")
                continue
            splices = self._edits(part.child, part.value)
            if splices is None:
                splices = [
                    Splice(starts[part.child.place], part.child.end, part.block_text(column))
                ]
            yield from splices
            position = self._line_end(part.child.end)
        for index, child in enumerate(old):
            if child.place in kept:
                continue
            start = starts[child.place]
            if self._follows_a_dash(start):
                yield Splice(start, child.end, "")
            else:
                floor = old[index - 1].end if index else 0
                yield Splice(self._comments_start(floor, start), self._line_end(child.end), "")

    def _follows_a_dash(self, start: int) -> bool:
        """Whether a child shares its line with the dash of its parent."""
        return bool(self.text[self._line_start(start) : start].strip())

    def _dash(self, item: int) -> int:
        """Where the dash before a list's item stands. A comment may come between them."""
        line = self._line_start(item)
        while "-" not in (code := self.text[line:item].partition("\n")[0].partition("#")[0]):
            line = self._line_start(line - 1)
        return line + code.rindex("-")

    def _comments_start(self, floor: int, offset: int) -> int:
        """The start of the line at `offset`, or of the comments and one blank line above it."""
        found = _COMMENTS_ABOVE.search(self.text, floor, self._line_start(offset))
        assert found is not None
        return found.start()

    def _line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1

    def _line_end(self, offset: int) -> int:
        return self.text.index("\n", offset) + 1
