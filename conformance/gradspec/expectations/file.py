"""The expectations file: what a backend is known not to pass."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from gradspec.analysis.features import FEATURES
from gradspec.documents.document import Document, Strict
from gradspec.documents.storage import check_format
from gradspec.errors import ERROR_KINDS
from gradspec.expectations.patterns import matches
from gradspec.ir.table import SIGNATURES
from gradspec.ir.types import DTYPES
from gradspec.results.records import BackendRecord, Item, Result, Status
from gradspec.worker.job import START_UP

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
        device = backend.named_device
        devices = {device, device.partition(":")[0]}  # "cuda" covers "cuda:1".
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

    def concerns(self, item: Item) -> bool:
        """Whether the dtype condition and `except` let the entry speak of an item."""
        in_dtype = not self.when.dtype or item.variant in self.when.dtype
        return in_dtype and not any(matches(pattern, item) for pattern in self.except_)

    def selects(self, item: Item) -> bool:
        named = any(feature in item.features for feature in self.features) or any(
            matches(pattern, item) for pattern in self.cases
        )
        return named and self.concerns(item)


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


def blank_expectations(suite: int) -> str:
    return f"format: {FORMAT}\nsuite: {suite}\n"
