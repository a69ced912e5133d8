"""A case without expected values: what is generated, and what is shrunk."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from gradspec import Feed, Ragged, parse
from gradspec.ir.program import Program
from gradspec.ir.types import Array, numpy_dtype
from gradspec.worker.job import Job, JobStep


@dataclass(frozen=True)
class SampleStep:
    feed: Feed = field(default_factory=dict)
    """The inputs as a case file would write them, in float64, int64 or bool."""
    fetch: tuple[str, ...] = ()
    state: tuple[str, ...] = ()
    rewind: tuple[str, ...] = ()

    def feeding(self, arrays: Mapping[str, Array | Ragged]) -> SampleStep:
        return replace(self, feed={**self.feed, **arrays})


@dataclass(frozen=True)
class Sample:
    source: str
    dtype: str
    steps: tuple[SampleStep, ...]

    @staticmethod
    def of(job: Job) -> Sample:
        steps = (
            SampleStep({k: as_written(x) for k, x in s.feed.items()}, s.fetch, s.state, s.rewind)
            for s in job.steps
        )
        return Sample(job.program.source, job.program.dtype, tuple(steps))

    @cached_property
    def program(self) -> Program:
        outputs = [name for step in self.steps for name in step.fetch]
        return parse(self.source, outputs, self.dtype)

    @cached_property
    def runs(self) -> tuple[JobStep, ...]:
        """The steps, with each feed in its input's dtype.

        Names that the program does not declare are left out, so that an edit may drop any.
        """
        return tuple(map(self._run, self.steps))

    @property
    def job(self) -> Job:
        return Job(self.program, self.runs)

    @property
    def lines(self) -> int:
        return len(self.source.splitlines())

    @cached_property
    def key(self) -> str:
        """A hash that equal samples share."""
        digest = hashlib.sha256(repr((self.source, self.dtype)).encode())
        for step in self.steps:
            digest.update(repr((list(step.feed), step.fetch, step.state, step.rewind)).encode())
            for fed in step.feed.values():
                for array in fed if isinstance(fed, Ragged) else [fed]:
                    digest.update(repr(array.shape).encode() + array.tobytes())
        return digest.hexdigest()

    def _run(self, step: SampleStep) -> JobStep:
        program, feed = self.program, {}
        for name, value in program.inputs.items():
            fed = step.feed[name]
            with np.errstate(over="ignore"):
                feed[name] = with_rows(fed, rows_of(fed).astype(numpy_dtype(value.type.dtype)))
        state = tuple(name for name in step.state if name in program.states)
        rewind = tuple(name for name in step.rewind if name in program.readers)
        return JobStep(feed, step.fetch, state, rewind)


def rows_of(fed: Array | Ragged) -> Array:
    return np.asarray(fed.values if isinstance(fed, Ragged) else fed)


def with_rows(fed: Array | Ragged, rows: Array) -> Array | Ragged:
    return Ragged(rows, fed.lengths) if isinstance(fed, Ragged) else np.asarray(rows)


def as_written(fed: Array | Ragged) -> Array | Ragged:
    """Each float as the shortest decimal that its dtype rounds to it: 0.1, not 0.10000000149."""
    rows = rows_of(fed)
    if rows.dtype.kind in "biu" or rows.dtype == np.float64:
        return fed
    printed = rows.astype(np.float32) if rows.dtype.name == "bfloat16" else rows
    return with_rows(fed, printed.astype(str).astype(np.float64))
