"""Generates programs and tries them on one backend, going on after each find."""

from __future__ import annotations

import random
import time
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from gradspec.fuzz.choices import Choices
from gradspec.fuzz.finds import Find, traits
from gradspec.fuzz.generate import generate
from gradspec.fuzz.referee import Referee, Verdict
from gradspec.fuzz.sample import Sample
from gradspec.fuzz.shrink import shrink
from gradspec.harness.runner import Runner
from gradspec.harness.storage import write_atomically

SECOND_LOOK_SHARE = 0.2
"""Of the time, for shrinking failures that look like an earlier find: some are new after all."""


def choices(seed: int, number: int) -> Choices:
    """Each program has a stream of its own, so that it can be made again alone."""
    return Choices(random.Random(f"{seed}/{number}").randrange)


@dataclass
class Campaign:
    backend: Runner
    referee: Referee
    seed: int
    folder: Path
    shrink_seconds: float
    programs: int = 0
    outcomes: Counter[str] = field(default_factory=Counter)
    """By verdict, and "avoided" for the programs that were not run."""
    declined: Counter[str] = field(default_factory=Counter)
    """By the backend's reason."""
    finds: list[Find] = field(default_factory=list)
    started: float = field(default_factory=time.monotonic)
    _second_look_seconds: float = 0.0

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    def try_next(self) -> Find | None:
        """Try one more program. A find of a new kind is saved, and returned."""
        choose = choices(self.seed, self.programs)
        sample = generate(choose, self.backend.info.unsupported)
        self.programs += 1
        if self._avoids(sample, choose):
            self.outcomes["avoided"] += 1
            return None
        verdict = self.referee.test(self.backend, sample)
        self.outcomes[verdict.outcome] += 1
        if verdict.outcome == "declined" and verdict.result:
            self.declined[verdict.result.message.partition("\n")[0]] += 1
        for find in self._suspected(sample):
            find.suspects += 1
        return self._account_for(verdict) if verdict.symptom else None

    def _suspected(self, sample: Sample) -> list[Find]:
        return [find for find in self.finds if find.traits <= traits(sample)]

    def _avoids(self, sample: Sample, choose: Choices) -> bool:
        """The likelier it is to lose the worker in a known way, the rarer it is worth a restart."""
        return any(
            choose.chance(min(90, 300 * find.failures // (find.suspects + 2)))
            for find in self._suspected(sample)
            if find.verdict.symptom.startswith(("crashed", "timeout"))
        )

    def _known(self, verdict: Verdict) -> Find | None:
        alike = (find for find in self.finds if find.explains(verdict))
        return max(alike, key=lambda find: len(find.traits), default=None)

    def _account_for(self, verdict: Verdict) -> Find | None:
        known, started = self._known(verdict), time.monotonic()
        has_time = self._second_look_seconds < SECOND_LOOK_SHARE * self.seconds
        if known is None or (has_time and not known.is_telling):
            verdict = shrink(verdict, partial(self.referee.test, self.backend), self.shrink_seconds)
            if known := self._known(verdict):
                self._second_look_seconds += time.monotonic() - started
        if known:
            known.failures += 1
            return None
        return self._add(Find(verdict, self.programs - 1, self.folder))

    def _add(self, find: Find) -> Find:
        if find.verdict.outcome == "failed":
            self.backend.retire()  # An earlier program may have spoilt the worker.
            again = self.referee.test(self.backend, find.verdict.sample)
            find.reproduced = again.outcome == "failed"
        write_atomically(find.file, find.case_file(self.backend.spec.name, self.seed))
        for larger in [earlier for earlier in self.finds if find.explains(earlier.verdict)]:
            find.failures += larger.failures
            find.suspects += larger.suspects
            self.finds.remove(larger)
            larger.file.unlink(missing_ok=True)
        self.finds.append(find)
        return find
