"""Generates programs and tries them on one backend, going on after each find."""

from __future__ import annotations

import random
import time
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

from gradspec.case import Case, Variant
from gradspec.casefile import case_files, load_file, read_text
from gradspec.documents.storage import write_atomically
from gradspec.results.causes import Signature, explains, signature, traits
from gradspec.results.records import Result
from gradspec_tools.fuzz.bench import Bench, Benches
from gradspec_tools.fuzz.case_text import case_text, replay_command, said
from gradspec_tools.fuzz.choices import Choices
from gradspec_tools.fuzz.finds import Find, Kind, file_name
from gradspec_tools.fuzz.generate import generate
from gradspec_tools.fuzz.known import KnownFaults
from gradspec_tools.fuzz.referee import Verdict
from gradspec_tools.fuzz.sample import Sample

ORIGIN = "Shrunk from program"
"""The comment by which a find is told from the other files of its folder."""
SIGNATURE_SHARE = 0.2
"""The share of a campaign's time that may go to shrinking the failures of one signature.

Past it, such a failure is shrunk only if no find explains it, and its tries cost no worker.
"""


def choices(seed: int, number: int) -> Choices:
    """The random choices for one program, which can thus be made again without the others."""
    return Choices(random.Random(f"{seed}/{number}").randrange)


class Campaign:
    def __init__(self, bench: Bench, seed: int, folder: Path, shrink_seconds: float) -> None:
        self.backend = bench.backend
        self.benches: Benches = bench
        """What does the work. A pool of benches like the first may take its place."""
        self.seed, self.folder, self.shrink_seconds = seed, folder, shrink_seconds
        self.excluded = bench.avoided.union(self.backend.info.unsupported)
        self.programs = 0
        self.outcomes: Counter[str] = Counter()
        """How many programs had each outcome of a verdict, were "known", or were "avoided"."""
        self.declined: Counter[str] = Counter()
        """How many programs the backend declined for each of its reasons."""
        self.finds: list[Find] = []
        self.known: dict[tuple[str, str], Kind] = {}
        """The listed faults that were met, by their reason and their example's id."""
        self.fixed: list[str] = []
        """The earlier finds that now pass."""
        self.started = time.monotonic()
        self._listed = KnownFaults(bench.gate, self._check)
        self._shrinking: dict[Signature, float] = defaultdict(float)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    def resume(self) -> None:
        """Run the finds that are in the folder, so that their like is not shrunk again."""
        for file in (file for file in case_files(self.folder) if ORIGIN in read_text(file)):
            for case in load_file(file):
                for variant in case.variants:
                    result = self._check(case, variant, f"{file}::{case.name}[{variant.name}]")
                    if result.status == "passed":
                        self.fixed.append(result.id)
                    elif result.status != "unsupported" and not self._is_listed(result):
                        self.finds.append(Find(example=result, file=file, is_earlier=True))
        self.started = time.monotonic()

    def try_next(self) -> Find | None:
        """Try one more program. A find of a new kind is saved, and returned."""
        number, choose = self.programs, choices(self.seed, self.programs)
        sample = generate(choose, self.excluded)
        self.programs += 1
        if self._avoids(sample, choose):
            self.outcomes["avoided"] += 1
            return None
        verdict = self.benches.run(partial(Bench.test, sample=sample))
        for kind in self._suspected(sample):
            kind.suspects += 1
        if verdict.outcome == "declined" and verdict.result:
            self.declined[verdict.result.headline] += 1
        if self._is_known(verdict):
            self.outcomes["known"] += 1
            return None
        self.outcomes[verdict.outcome] += 1
        return self._account_for(verdict, number) if verdict.signature else None

    def _check(self, case: Case, variant: Variant, id: str) -> Result:
        return self.benches.run(partial(Bench.check, case=case, variant=variant, id=id))

    def _is_listed(self, earlier: Result) -> bool:
        return self._listed.add(earlier) or self._listed.example_for(earlier) is not None

    def _is_known(self, verdict: Verdict) -> bool:
        """Whether it is a listed fault, in which case it is counted."""
        if verdict.outcome != "failed" or verdict.result is None:
            return False
        if example := self._listed.example_for(verdict.result):
            key = str(example.known), example.id
            self.known.setdefault(key, Kind(example=example)).failures += 1
        return example is not None

    def _suspected(self, sample: Sample) -> list[Kind]:
        kinds = (*self.finds, *self.known.values())
        return [kind for kind in kinds if kind.traits <= sample.program.features]

    def _avoids(self, sample: Sample, choose: Choices) -> bool:
        """Whether to skip a program. The more often its like has cost a worker, the likelier."""
        return any(
            choose.chance(min(90, 300 * kind.failures // (kind.suspects + 3)))
            for kind in self._suspected(sample)
            if kind.signature.loses_worker
        )

    def _nearest(self, verdict: Verdict) -> Find | None:
        """Of the finds with this signature, the one that lacks fewest traits, and then has most."""
        own, is_ours = traits(_result(verdict)), verdict.outcome == "ours"
        alike = (f for f in self.finds if (f.signature, f.is_ours) == (verdict.signature, is_ours))
        return min(alike, key=lambda f: (len(f.traits - own), -len(f.traits)), default=None)

    def _is_worth_shrinking(self, failure: Result, nearest: Find) -> bool:
        has_time = self._shrinking[nearest.signature] < SIGNATURE_SHARE * self.seconds
        is_explained = explains(nearest.example, failure)
        if not nearest.reproduced:
            return has_time
        if nearest.signature.loses_worker:
            return has_time and not is_explained
        # A large program has the traits of many finds, and may fail for none of their causes.
        return not nearest.signature.names_the_cause and (has_time or not is_explained)

    def _account_for(self, verdict: Verdict, number: int) -> Find | None:
        nearest, started = self._nearest(verdict), time.monotonic()
        if nearest is None or self._is_worth_shrinking(_result(verdict), nearest):
            shrink = partial(Bench.shrunk, failed=verdict, seconds=self.shrink_seconds)
            verdict = self.benches.run(shrink)
            self._shrinking[signature(_result(verdict))] += time.monotonic() - started
            if self._is_known(verdict):
                self.outcomes.update(failed=-1, known=1)
                return None
            nearest = self._nearest(verdict)
            if not (nearest and nearest.reproduced and explains(nearest.example, _result(verdict))):
                return self.add(verdict, number)
        nearest.failures += 1
        return None

    def add(self, verdict: Verdict, number: int) -> Find:
        """Save a shrunk failure, in place of the finds of this campaign that it makes needless."""
        file, is_ours = self.folder / file_name(verdict), verdict.outcome == "ours"
        text = case_text(file.stem, verdict, self._comments(verdict, number, file))
        write_atomically(file, text)
        find = Find(example=_result(verdict), file=file, is_ours=is_ours, failures=1, suspects=1)
        if not is_ours:
            again = self.benches.run(partial(Bench.replay, text=text, file=str(file)))
            find.reproduced = again.is_fault
        for old in [old for old in self.finds if _replaces(find, old)]:
            find.failures += old.failures
            find.suspects += old.suspects
            self.finds.remove(old)
            if old.file != file:
                old.file.unlink(missing_ok=True)
        self.finds.append(find)
        return find

    def _comments(self, verdict: Verdict, number: int, file: Path) -> list[str]:
        origin = f"{ORIGIN} {number} of seed {self.seed}."
        if verdict.outcome == "ours":
            return [origin, *said("reference" if verdict.case else "eager", verdict)]
        who = f"{self.backend.spec.name} {self.backend.info.version}"
        return [origin, *said(who, verdict), f"Replay: {replay_command(self.backend, file)}"]


def _replaces(new: Find, old: Find) -> bool:
    """A wrong value that reproduces always stays, since fewer traits may mean another cause."""
    has_same_cause = new.reproduced and old.signature.names_the_cause
    may_go = not old.is_earlier and (has_same_cause or not old.reproduced)
    return may_go and new.is_ours == old.is_ours and explains(new.example, old.example)


def _result(verdict: Verdict) -> Result:
    assert verdict.result is not None
    return verdict.result
