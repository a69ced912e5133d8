"""Generates programs and tries them on one backend, going on after each find."""

from __future__ import annotations

import random
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from gradspec.documents.storage import write_atomically
from gradspec.harness.runner import Runner
from gradspec_tools.fuzz.choices import Choices
from gradspec_tools.fuzz.finds import Find, traits
from gradspec_tools.fuzz.generate import generate
from gradspec_tools.fuzz.referee import Referee, Verdict
from gradspec_tools.fuzz.sample import Sample
from gradspec_tools.fuzz.shrink import shrink

SYMPTOM_SHARE = 0.2
"""The share of a campaign's time that may go to shrinking the failures of one symptom.

Past it, such a failure is shrunk only if no find explains it, and its tries cost no worker.
"""


def choices(seed: int, number: int) -> Choices:
    """The random choices for one program, which can thus be made again without the others."""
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
    """How many programs had each outcome. Those that were not run count as "avoided"."""
    declined: Counter[str] = field(default_factory=Counter)
    """How many programs the backend declined for each of its reasons."""
    finds: list[Find] = field(default_factory=list)
    started: float = field(default_factory=time.monotonic)
    _shrinking: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    """The seconds spent on shrinking, by symptom."""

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
        """Whether to skip a program. The more often its like has cost a worker, the likelier."""
        return any(
            choose.chance(min(90, 300 * find.failures // (find.suspects + 2)))
            for find in self._suspected(sample)
            if find.loses_worker
        )

    def _nearest(self, verdict: Verdict) -> Find | None:
        """Of the finds with this symptom, the one that lacks fewest traits, and then has most."""
        own = traits(verdict.sample)
        alike = (find for find in self.finds if find.has_symptom_of(verdict))
        return min(alike, key=lambda f: (len(f.traits - own), -len(f.traits)), default=None)

    def _is_worth_shrinking(self, verdict: Verdict, nearest: Find) -> bool:
        has_time = self._shrinking[verdict.symptom] < SYMPTOM_SHARE * self.seconds
        if not nearest.reproduced:
            return has_time
        if nearest.loses_worker:
            return has_time and not nearest.explains(verdict)
        # A large program has the traits of many finds, and may fail for none of their causes.
        return not nearest.is_telling and (has_time or not nearest.explains(verdict))

    def _account_for(self, verdict: Verdict) -> Find | None:
        nearest, started = self._nearest(verdict), time.monotonic()
        if nearest is None or self._is_worth_shrinking(verdict, nearest):
            verdict = shrink(verdict, partial(self.referee.test, self.backend), self.shrink_seconds)
            self._shrinking[verdict.symptom] += time.monotonic() - started
            nearest = self._nearest(verdict)
            if nearest is None or not (nearest.reproduced and nearest.explains(verdict)):
                return self._add(Find(verdict, self.programs - 1, self.folder))
        nearest.failures += 1
        return None

    def _add(self, find: Find) -> Find:
        if find.verdict.outcome == "failed":
            self.backend.retire()  # An earlier program may have spoilt the worker.
            again = self.referee.test(self.backend, find.verdict.sample)
            find.reproduced = again.outcome == "failed"
        write_atomically(find.file, find.case_file(self.backend.spec.name, self.seed))
        # A find that does not reproduce never replaces one that does.
        replaceable = [old for old in self.finds if find.reproduced or not old.reproduced]
        for larger in [old for old in replaceable if find.explains(old.verdict)]:
            find.failures += larger.failures
            find.suspects += larger.suspects
            self.finds.remove(larger)
            if larger.file != find.file:
                larger.file.unlink(missing_ok=True)
        self.finds.append(find)
        return find
