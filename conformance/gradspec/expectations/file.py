"""The expectations file: what a backend is known not to pass."""

from __future__ import annotations

import re
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeVar

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version
from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, model_validator

from gradspec.analysis.features import FEATURES
from gradspec.documents.document import Document, Strict, describe
from gradspec.documents.storage import check_format
from gradspec.errors import ERROR_KINDS
from gradspec.expectations.patterns import fits, matches
from gradspec.ir.table import SIGNATURES
from gradspec.ir.types import DTYPES
from gradspec.results.records import BackendRecord, Item, Result, Status
from gradspec.text import option_text
from gradspec.worker.job import START_UP

FORMAT = 1
NAMES = {*FEATURES, *SIGNATURES, *DTYPES, *ERROR_KINDS, "op_counts"}
"""All that an item's features can hold."""


def as_list(value: Any) -> list[Any]:
    """A key that takes a list may have one value instead, or none."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


T = TypeVar("T")
OneOrMore = Annotated[list[T], BeforeValidator(as_list)]


class Listing(NamedTuple):
    """An item of `cases`: `pattern`, or `pattern: symptom`."""

    pattern: str
    symptom: str | None = None

    @staticmethod
    def parse(written: object) -> Listing:
        if isinstance(written, str):
            return Listing(written)
        if isinstance(written, dict) and len(written) == 1:
            ((pattern, symptom),) = written.items()
            if isinstance(symptom, str) and symptom:
                return Listing(pattern, symptom)
        hint = "; put it in quotes" if isinstance(written, int | float) else ""
        raise ValueError(
            f"an item of 'cases' must be NAME or 'NAME: SYMPTOM', but is {describe(written)}{hint}"
        )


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


def _check_condition(name: str) -> str:
    if not re.fullmatch(r"device|version|options(\.\w+)?", name):
        raise ValueError(f"'{name}' is not a condition: device, version, options, or options.NAME")
    return name


def _option_values(written: object) -> list[str]:
    values = written if isinstance(written, list) else [written]
    if not values or any(isinstance(value, dict | list) for value in values):
        raise ValueError("an option needs one value, or a list of them")
    return list(map(option_text, values))


class When(Strict):
    """All of the conditions that are given must hold."""

    device: OneOrMore[str] = Field(default=[])
    dtype: OneOrMore[Literal["f16", "bf16", "f32", "f64"]] = Field(default=[])
    version: Annotated[str, AfterValidator(_check_version)] | None = None
    options: dict[str, Annotated[list[str], PlainValidator(_option_values)]] = Field(default={})

    def holds_for(self, backend: BackendRecord) -> bool:
        device = backend.named_device
        devices = {device, device.partition(":")[0]}  # "cuda" covers "cuda:1".
        if self.device and devices.isdisjoint(self.device):
            return False
        if any(backend.option(name) not in values for name, values in self.options.items()):
            return False
        if self.version is None or not self.version.startswith(tuple("<>=!~")):
            return self.version in (None, backend.version)
        try:
            return SpecifierSet(self.version).contains(Version(backend.version), prereleases=True)
        except InvalidVersion:
            return False

    def holds_in(self, item: Item) -> bool:
        return not self.dtype or item.variant in self.dtype


class Statement(Strict):
    """Something that the file says of a backend, with why and when it is so."""

    reason: Annotated[str, Field(min_length=1)]
    when: When = When()


class Corruption(Statement):
    """One case can spoil the engine's process, so another may fail that does not fail alone."""


class Entry(Statement):
    """The items that a pattern of `cases` matches or that use one of `features`, but `except`."""

    listings: OneOrMore[Annotated[Listing, PlainValidator(Listing.parse)]] = Field(
        default=[], alias="cases"
    )
    features: OneOrMore[str] = Field(default=[])
    except_: OneOrMore[str] = Field(default=[], alias="except")

    @model_validator(mode="after")
    def _selects_something(self) -> Self:
        if not self.listings and not self.features:
            raise ValueError("an entry needs 'cases' or 'features'")
        return self

    @cached_property
    def cases(self) -> list[str]:
        return [listing.pattern for listing in self.listings]

    def concerns(self, item: Item) -> bool:
        """Whether the dtype condition and `except` let the entry speak of an item."""
        return self.when.holds_in(item) and not any(matches(text, item) for text in self.except_)

    def names(self, item: Item) -> bool:
        """Whether `cases` or `features` has the item."""
        uses_feature = any(feature in item.features for feature in self.features)
        return uses_feature or any(matches(pattern, item) for pattern in self.cases)

    def selects(self, item: Item) -> bool:
        return self.names(item) and self.concerns(item)


class Known(Entry):
    status: Annotated[OneOrMore[Status], Field(min_length=1)]
    phase: Annotated[str, AfterValidator(_check_phase)] | None = None
    symptom: OneOrMore[str] = Field(default=[])

    def admits(self, result: Result) -> bool:
        pinned = self.symptoms_of(result)
        as_pinned = not (pinned and result.symptom) or any(fits(p, result.symptom) for p in pinned)
        return self.admits_outcome(result) and as_pinned

    def admits_outcome(self, result: Result) -> bool:
        """Whether the status and the phase are as listed, whatever the symptom."""
        if result.status not in self.status or result.phase == START_UP:
            return False
        phase = result.phase or ""
        return result.status == "passed" or self.phase in (None, phase, phase.partition(" ")[0])

    def symptoms_of(self, item: Item) -> list[str]:
        """The symptoms that are pinned for an item: its own, or else the entry's."""
        own = [
            each.symptom for each in self.listings if each.symptom and matches(each.pattern, item)
        ]
        return own or self.symptom

    def describe(self) -> str:
        return " or ".join(self.status) + (f" in {self.phase}" if self.phase else "")


class Override(Entry):
    rtol: Annotated[float, Field(ge=0, allow_inf_nan=False)]
    atol: Annotated[float, Field(ge=0, allow_inf_nan=False)]

    @model_validator(mode="after")
    def _pins_nothing(self) -> Self:
        if any(listing.symptom for listing in self.listings):
            raise ValueError("a symptom belongs under 'known', not under 'tolerances'")
        return self


class ExpectationsFile(Strict):
    format: Literal[1]
    suite: Annotated[int, Field(ge=0)]
    pin: OneOrMore[Annotated[str, AfterValidator(_check_condition)]] = Field(default=[])
    corrupts_process: OneOrMore[Corruption] = Field(default=[])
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
