"""The expectations file: what a backend is known not to pass, and the gate built on that."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from gradspec.casefile.document import Document, Strict
from gradspec.errors import ERROR_KINDS
from gradspec.harness.job import START_UP
from gradspec.harness.results import BackendRecord, Result, Status, ToleranceOverride
from gradspec.harness.storage import check_format
from gradspec.ir.features import FEATURES
from gradspec.ir.types import DTYPES
from gradspec.ops import SIGNATURES

FORMAT = 1
NAMES = {*FEATURES, *SIGNATURES, *DTYPES, *ERROR_KINDS, "op_counts"}
"""All that an item's features can hold."""

T = TypeVar("T")
OneOrMore = Annotated[
    list[T], BeforeValidator(lambda v: v if isinstance(v, list) else [] if v is None else [v])
]


def _check_version(condition: str) -> str:
    if condition.startswith(tuple("<>=!~")):
        try:
            SpecifierSet(condition)
        except InvalidSpecifier:
            raise ValueError(f"'{condition}' is not a version range such as '>=3,<4'") from None
    return condition


def _check_phase(phase: str) -> str:
    if not re.fullmatch(r"compile|op counts|step( [1-9]\d*)?", phase):
        raise ValueError(f"'{phase}' is not a phase: compile, op counts, step, or step N")
    return phase


class When(Strict):
    """All of the conditions that are given must hold."""

    device: OneOrMore[str] = Field(default=[])
    dtype: OneOrMore[Literal["f16", "bf16", "f32", "f64"]] = Field(default=[])
    version: Annotated[str, AfterValidator(_check_version)] | None = None

    def holds_for(self, backend: BackendRecord) -> bool:
        devices = {backend.device, backend.device.partition(":")[0]}  # "cuda" covers "cuda:1".
        if self.device and devices.isdisjoint(self.device):
            return False
        if self.version is None or not self.version.startswith(tuple("<>=!~")):
            return self.version in (None, backend.version)
        try:
            return SpecifierSet(self.version).contains(Version(backend.version), prereleases=True)
        except InvalidVersion:
            return False


class Entry(Strict):
    """The items that a pattern of `cases` matches or that use one of `features`, but `except`."""

    reason: Annotated[str, Field(min_length=1)]
    cases: OneOrMore[str] = Field(default=[])
    features: OneOrMore[str] = Field(default=[])
    except_: OneOrMore[str] = Field(default=[], alias="except")
    when: When = When()

    @model_validator(mode="after")
    def _selects_something(self) -> Self:
        if not self.cases and not self.features:
            raise ValueError("an entry needs 'cases' or 'features'")
        return self

    def concerns(self, result: Result) -> bool:
        """Whether the dtype condition and `except` let the entry speak of an item."""
        in_dtype = not self.when.dtype or result.variant in self.when.dtype
        return in_dtype and not any(matches(pattern, result) for pattern in self.except_)

    def selects(self, result: Result) -> bool:
        named = any(feature in result.features for feature in self.features) or any(
            matches(pattern, result) for pattern in self.cases
        )
        return named and self.concerns(result)


class Known(Entry):
    status: Annotated[OneOrMore[Status], Field(min_length=1)]
    phase: Annotated[str, AfterValidator(_check_phase)] | None = None

    def admits(self, result: Result) -> bool:
        if result.status not in self.status or result.phase == START_UP:
            return False
        phase = result.phase or ""
        return result.status == "passed" or self.phase in (None, phase, phase.partition(" ")[0])

    def describe(self) -> str:
        return " or ".join(self.status) + (f" in {self.phase}" if self.phase else "")


class Override(Entry):
    rtol: Annotated[float, Field(ge=0, allow_inf_nan=False)]
    atol: Annotated[float, Field(ge=0, allow_inf_nan=False)]


class ExpectationsFile(Strict):
    format: Literal[1]
    suite: Annotated[int, Field(ge=0)]
    pin: OneOrMore[Literal["device", "version"]] = Field(default=[])
    known: OneOrMore[Known] = Field(default=[])
    tolerances: OneOrMore[Override] = Field(default=[])

    @classmethod
    def parse(cls, text: str, file: Path | str) -> Self:
        document = Document(text, file)
        if isinstance(document.data, dict):
            check_format(document.data.get("format"), FORMAT, str(file))
        return document.validate(cls)


class Scope(IntEnum):
    """How much a run saw, and so which entries it may judge as a whole."""

    ITEMS = 0
    FILES = 1
    """Every item of the files that it ran."""
    SUITE = 2
    """Every item of the shipped suite."""


def blank_expectations(suite: int) -> str:
    return f"format: {FORMAT}\nsuite: {suite}\n"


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
        if not _fits(self.name, name):
            return False
        return not self.path or _fits(self.path, path) or _fits(self.path.rstrip("/") + "/*", path)


def matches(text: str, result: Result) -> bool:
    if text in (result.name, result.key):  # A name such as conv/strided is no path.
        return True
    pattern = Pattern.parse(text)
    covered = pattern.covers(result.id.rpartition("::")[0], result.name)
    return covered and _fits(pattern.variant, result.variant)


def is_glob(text: str) -> bool:
    return "*" in text or "?" in text


def _fits(glob: str, text: str) -> bool:
    return glob == text or (is_glob(glob) and _regex(glob).fullmatch(text) is not None)


@cache
def _regex(glob: str) -> re.Pattern[str]:
    return re.compile(re.escape(re.sub(r"\*+", "*", glob)).replace(r"\*", ".*").replace(r"\?", "."))


class Gate:
    """Decides which results fail a run. Without a file, every failure does and no decline does."""

    def __init__(self, file: ExpectationsFile | None, backend: BackendRecord) -> None:
        self.file = file
        self.known = [e for e in (file.known if file else ()) if e.when.holds_for(backend)]
        self.overrides = [e for e in (file.tolerances if file else ()) if e.when.holds_for(backend)]
        # Most patterns name one case, and a long file must not slow every item down.
        self._by_name: dict[str, set[int]] = {}
        for index, entry in enumerate(self.known):
            names = [Pattern.parse(text).name for text in entry.cases]
            for name in ["*"] if entry.features or any(map(is_glob, names)) else names:
                self._by_name.setdefault(name, set()).add(index)

    def tolerance(self, result: Result) -> ToleranceOverride | None:
        """The last override that selects the item."""
        for entry in reversed(self.overrides):
            if result.variant != "ops" and entry.selects(result):
                return ToleranceOverride(rtol=entry.rtol, atol=entry.atol, reason=entry.reason)
        return None

    def entries(self, result: Result) -> list[Known]:
        indices = self._by_name.get("*", set()) | self._by_name.get(result.name, set())
        return [self.known[i] for i in sorted(indices) if self.known[i].selects(result)]

    def apply(self, result: Result, *, recorded: bool = True) -> Result:
        """The result with `known`, `new` and `unexpected` filled in.

        `recorded` is false for a case that the file's author cannot have seen, so that being
        unlisted does not mean that it used to run.
        """
        return result.model_copy(update=self._rule(result, recorded))

    def _rule(self, result: Result, recorded: bool) -> dict[str, Any]:
        entries = self.entries(result)
        if met := next((entry for entry in entries if entry.admits(result)), None):
            return {"known": met.reason}
        if self.file and result.since > self.file.suite and result.phase != START_UP:
            return {"new": True}
        if entries:
            prefix = "unexpected pass" if result.status == "passed" else result.outcome
            listed = f"listed as {entries[0].describe()} ({entries[0].reason})"
            return {"unexpected": f"{prefix}, but {listed}"}
        if result.status == "unsupported":
            held = self.file is not None and recorded
            return {"unexpected": "unsupported, but expected to run"} if held else {}
        return {} if result.status == "passed" else {"unexpected": result.outcome}

    def stale(self, results: Iterable[Result], absent: Iterable[tuple[str, str]]) -> Iterator[str]:
        """Unknown features, and patterns that match neither a result nor an absent (path, name)."""
        results, absent = list(results), list(absent)
        keys = {key for result in results for key in (result.name, result.key)}
        for entry in (*self.known, *self.overrides):
            yield from (f"{name} ({entry.reason})" for name in entry.features if name not in NAMES)
            for text in entry.cases:
                if text in keys or any(matches(text, result) for result in results):
                    continue
                if not any(Pattern.parse(text).covers(*case) for case in absent):
                    yield f"{text} ({entry.reason})"
