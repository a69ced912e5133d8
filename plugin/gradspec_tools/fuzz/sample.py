"""A case without expected values: what is generated, and what is shrunk."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from gradspec import parse
from gradspec.ir.program import Program
from gradspec.ir.types import Array, numpy_dtype
from gradspec.worker.job import Job, JobStep


@dataclass(frozen=True)
class SampleStep:
    feed: Mapping[str, Array] = field(default_factory=dict)
    """The inputs, in float64, int64 or bool."""
    fetch: tuple[str, ...] = ()
    state: tuple[str, ...] = ()
    rewind: tuple[str, ...] = ()


@dataclass(frozen=True)
class Sample:
    source: str
    dtype: str
    steps: tuple[SampleStep, ...]

    @cached_property
    def program(self) -> Program:
        outputs = [name for step in self.steps for name in step.fetch]
        return parse(self.source, outputs, self.dtype)

    @cached_property
    def job(self) -> Job:
        """Names that the program does not declare are left out, so that an edit may drop any."""
        return Job(self.program, tuple(map(self._job_step, self.steps)))

    @property
    def lines(self) -> int:
        return len(self.source.splitlines())

    @cached_property
    def key(self) -> str:
        """A text that equal samples share."""
        steps = [
            ({k: x.tolist() for k, x in s.feed.items()}, s.fetch, s.state, s.rewind)
            for s in self.steps
        ]
        return repr((self.source, self.dtype, steps))

    def _job_step(self, step: SampleStep) -> JobStep:
        program = self.program
        feed: dict[str, Any] = {
            name: np.asarray(step.feed[name], numpy_dtype(value.type.dtype))
            for name, value in program.inputs.items()
        }
        state = tuple(name for name in step.state if name in program.states)
        rewind = tuple(name for name in step.rewind if name in program.readers)
        return JobStep(feed, step.fetch, state, rewind)
