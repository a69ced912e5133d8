"""The keys of a case file. Editors get the same rules as a JSON Schema."""

from __future__ import annotations

from typing import Annotated, Any, Literal, TypeAlias

from pydantic import AfterValidator, Field, SkipValidation, TypeAdapter, field_validator

from gradspec.casefile.values import Count, Dense, Sequences
from gradspec.documents.document import BadValue, Strict, describe
from gradspec.documents.tree import as_name

FORMAT = 1
"""The newest version of the case-file format that this release reads."""

ErrorKind: TypeAlias = Literal["no_gradient", "end_of_data", "bad_feed"]
Dtype: TypeAlias = Literal["f16", "bf16", "f32", "f64"]
Name: TypeAlias = Annotated[str, AfterValidator(as_name)]
Bound: TypeAlias = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class WrittenTolerance(Strict):
    """An element passes if |actual - expected| <= atol + rtol * |expected|."""

    rtol: Bound
    atol: Bound


class WrittenStep(Strict):
    """One run of the executable."""

    # What a value may be depends on its type in the program, so the loader checks values.
    rewind: list[Name] = Field(default=[], description="Readers to restart before the run.")
    feed: dict[str, SkipValidation[Dense | Sequences]] = Field(
        default={}, description="Input values. An input keeps its value until it is fed again."
    )
    fetch: dict[str, SkipValidation[Dense | None]] = Field(
        default={},
        description="Top-level names and their expected values. `gradspec record` fills null.",
    )
    state: dict[str, SkipValidation[Dense | None]] = Field(
        default={}, description="States and their expected values after the run."
    )
    raises: ErrorKind | None = Field(default=None, description="The run must fail with this error.")


class WrittenCase(Strict):
    """A program, what to feed it, and what must come back."""

    about: str = Field(default="", description="One sentence on what the case shows.")
    rules: list[str] = Field(default=[], description="Ids of the spec rules that the case tests.")
    origin: str | None = Field(
        default=None, description="URL of the report that it was reduced from."
    )
    program: str = Field(description="The program, after `|`. It is never executed as Python.")
    dtypes: list[Dtype] = Field(
        default=["f32", "f64"], min_length=1, description="What `float` stands for; one test each."
    )
    steps: list[WrittenStep] = Field(
        default=[],
        min_length=1,
        description="Runs of one executable. Default: one run with no feed.",
    )
    ops: dict[str, Count] = Field(
        default={}, description="Backward-op counts, such as {relu_grad: 1}."
    )
    raises: ErrorKind | None = Field(
        default=None,
        description="Building the executable, or its first run, must fail with this error.",
    )
    tolerance: WrittenTolerance | None = Field(
        default=None, description="In place of the defaults."
    )
    since: int = Field(default=1, ge=1, description="The suite version that added the case.")
    work: dict[str, Count] = Field(
        default={}, description="What the last step processes, such as {tokens: 1024}."
    )

    @field_validator("origin")
    @classmethod
    def _is_web_address(cls, origin: str | None) -> str | None:
        if origin is not None and not origin.startswith(("https://", "http://")):
            raise BadValue(f"'origin' must be an http or https URL, but is {describe(origin)}")
        return origin

    @field_validator("dtypes")
    @classmethod
    def _are_distinct(cls, dtypes: list[Dtype]) -> list[Dtype]:
        for index, dtype in enumerate(dtypes):
            if dtype in dtypes[:index]:
                raise BadValue(f"the dtype '{dtype}' is listed twice", index)
        return dtypes


def json_schema() -> dict[str, Any]:
    cases = TypeAdapter(dict[str, WrittenCase]).json_schema()
    version = {"const": FORMAT, "description": "The version of the case-file format."}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "gradspec case file",
        "properties": {"format": {"anyOf": [version, cases["additionalProperties"]]}},
        **cases,
    }
