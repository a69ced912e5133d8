"""The patterns by which an expectations file names items."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache

from gradspec.results.records import Item


@dataclass(frozen=True)
class Pattern:
    """`name`, `name[variant]` or a node id, with `*` and `?`. Brackets are literal."""

    path: str
    name: str
    variant: str

    @staticmethod
    @cache
    def parse(text: str) -> Pattern:
        path, _, item = text.rpartition("::")
        if not path and ("/" in item or item.endswith((".yaml", ".yml"))):
            path, item = item, "*"
        name, _, variant = item.removesuffix("]").partition("[")
        # A case that is named outright is found in whichever file it has moved to.
        return Pattern(path if is_glob(name) else "", name, variant or "*")

    def covers(self, path: str, name: str) -> bool:
        if not fits(self.name, name):
            return False
        return not self.path or fits(self.path, path) or fits(self.path.rstrip("/") + "/*", path)


def matches(text: str, item: Item) -> bool:
    if text in (item.name, item.key):  # A name such as conv/strided is no path.
        return True
    pattern = Pattern.parse(text)
    covered = pattern.covers(item.id.rpartition("::")[0], item.name)
    return covered and fits(pattern.variant, item.variant)


def is_glob(text: str) -> bool:
    return "*" in text or "?" in text


def fits(glob: str, text: str) -> bool:
    return glob == text or (is_glob(glob) and _regex(glob).fullmatch(text) is not None)


@cache
def _regex(glob: str) -> re.Pattern[str]:
    return re.compile(re.escape(re.sub(r"\*+", "*", glob)).replace(r"\*", ".*").replace(r"\?", "."))
