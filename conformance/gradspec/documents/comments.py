"""Keeps each comment of an edited YAML file above the line that it stood above.

ruamel.yaml hangs a comment on the item before it, so removing that item would take its neighbour's
comment along. Here the comment lines are lifted out before the edit, and put back after it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import Any

import yaml


class Comments:
    def __init__(self, text: str) -> None:
        self._above: dict[int, list[str]] = defaultdict(list)
        """The comment lines and blank ones, by the number in `bare` of the line below them."""
        self._lines: dict[Hashable, int] = {}
        kept: list[str] = []
        in_text = _lines_in_scalars(text)
        for number, line in enumerate(text.splitlines(keepends=True)):
            if number not in in_text and line.strip()[:1] in ("", "#"):
                self._above[len(kept)].append(line.rstrip("\n") + "\n")
            else:
                kept.append(line)
        self._end = self._above.pop(len(kept), [])
        self._start = self._above.pop(0, [])
        self.bare = "".join(kept)

    def attach(self, document: Any) -> None:
        """Note where each part stands in `document`, which is `bare` as ruamel.yaml loaded it."""
        self._lines = dict(reversed(list(_places(document, document))))
        self._parts = list(_containers(document))  # Held, so that no new part gets the id of one.

    def restored(self, document: Any, text: str, reloaded: Any) -> str:
        """`text`, which `document` was written as and which loads as `reloaded`, with comments.

        One that stood right above a removed line goes with it. One that a blank line set apart
        from it moves on to the next.
        """
        moved: dict[int, int] = {}
        for place, line in _places(document, reloaded):
            if place in self._lines:
                moved.setdefault(self._lines[place], line)
        lines = [*text.splitlines(keepends=True), ""]
        above: dict[int, list[str]] = defaultdict(list)
        for old, comment in self._above.items():
            if old not in moved:
                blanks = [k for k, line in enumerate(comment) if not line.strip()]
                comment = comment[: blanks[-1]] if blanks else []
                old = min((line for line in moved if line > old), default=-1)
            above[moved.get(old, len(lines) - 1)] += comment
        body = (part for number, line in enumerate(lines) for part in (*above[number], line))
        return "".join([*self._start, *body, *self._end])


def _lines_in_scalars(text: str) -> set[int]:
    """Those that continue a text, in which `#` starts no comment."""
    lines: set[int] = set()
    for token in yaml.scan(text):
        if isinstance(token, yaml.ScalarToken):
            first, span = token.start_mark.line, text[token.start_mark.index : token.end_mark.index]
            lines.update(range(first + 1, first + 1 + span.rstrip().count("\n")))
    return lines


def _containers(node: Any) -> Iterator[Any]:
    if isinstance(node, dict | list):
        yield node
        for child in node.values() if isinstance(node, dict) else node:
            yield from _containers(child)


def _places(node: Any, written: Any) -> Iterator[tuple[Hashable, int]]:
    """Each key and item under `node`, by what outlasts an edit, with its line in `written`."""
    if isinstance(node, dict):
        for key in node.keys() & (written.lc.data or {}).keys():
            yield (id(node), key), written.lc.key(key)[0]
            yield from _places(node[key], written[key])
    elif isinstance(node, list):
        for index, item in enumerate(node):
            if isinstance(item, dict | list):
                yield from _places(item, written[index])
            else:
                yield (id(node), item), written.lc.item(index)[0]
