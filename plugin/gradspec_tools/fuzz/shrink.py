"""Cuts a failing sample down, for as long as it fails in the same way.

It edits the source rather than the generator's choices. So it serves any case, and one try can drop
all dead code or lift a body out of its region, where each try may cost an engine a compilation.
"""

from __future__ import annotations

import ast
import itertools
import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from gradspec.errors import LoadError
from gradspec.worker.job import step_phase
from gradspec_tools.fuzz import feeds
from gradspec_tools.fuzz.edits import BOLD, COSTLY, FINE, Edit
from gradspec_tools.fuzz.left_open import is_left_open
from gradspec_tools.fuzz.referee import GENERATED, Standard, Verdict
from gradspec_tools.fuzz.sample import Sample, SampleStep, rows_of
from gradspec_tools.fuzz.syntax import TypedTree, changed, uncounted_loops, without_dead_code

Pass = Callable[[Sample], Iterator[Sample]]
Test = Callable[[Sample, Standard], Verdict]


@dataclass
class Shrinker:
    best: Verdict
    """On the smallest sample so far. It is the answer too if the shrinking is interrupted."""
    test: Test
    standard: Standard = GENERATED
    avoided: Collection[str] = ()
    tries: int = 0
    """How many candidates were run."""
    _seen: set[str] = field(default_factory=set)

    def shrink(self, seconds: float) -> bool:
        """Whether it came to an end in time."""
        deadline = time.monotonic() + seconds
        for candidate in _focused(self.best):
            self._improves(candidate)
        passes: list[Pass] = [_fewer_steps, _fewer_checks, _boldest_first, _cut_off]
        passes += [partial(_edited, edit) for edit in (feeds.smaller_sizes, *FINE)]
        before = None
        while self.best is not before:
            before = self.best
            for candidates in (*passes, feeds.fewer_rows):
                self._exhaust(candidates, deadline)
        self._exhaust(feeds.plainer_feeds, deadline)
        return time.monotonic() < deadline

    def _exhaust(self, candidates: Pass, deadline: float) -> None:
        """After a success it resumes at the same position, so as not to retry what failed."""
        position = 0
        while time.monotonic() < deadline:
            for candidate in itertools.islice(candidates(self.best.sample), position, None):
                if time.monotonic() > deadline or self._improves(candidate):
                    break
                position += 1
            else:
                return

    def _improves(self, candidate: Sample) -> bool:
        best = self.best
        if candidate.key in self._seen:
            return False
        self._seen.add(candidate.key)
        try:
            if any(name not in candidate.steps[0].feed for name in candidate.program.inputs):
                return False  # An input has left the helper whose call gave it its name.
            candidate = feeds.refitted(candidate, best.sample)
            if _size(candidate) >= _size(best.sample) or not self._is_fair(candidate):
                return False
        except LoadError:
            return False
        self.tries += 1
        # An edit may have made a loop endless.
        verdict = self.test(candidate, replace(self.standard, most_work=3 * best.work + 500))
        is_alike = (verdict.outcome, verdict.signature) == (best.outcome, best.signature)
        if is_alike and _checks_something(verdict):
            self.best = verdict
        return self.best is verdict

    def _is_fair(self, candidate: Sample) -> bool:
        """Whether it asks nothing of an engine that the sample before it did not."""
        before = self.best.sample
        loops = [uncounted_loops(ast.parse(each.source)) for each in (candidate, before)]
        if loops[0] > loops[1] or not candidate.program.features.isdisjoint(self.avoided):
            return False
        return not is_left_open(candidate.program) or is_left_open(before.program)


def _checks_something(verdict: Verdict) -> bool:
    case = verdict.case
    if case is None or case.raises:
        return True
    return any(step.fetch or step.state or step.raises for step in case.variants[0].steps)


def _size(sample: Sample) -> tuple[int, ...]:
    nodes = list(ast.walk(ast.parse(sample.source)))
    words = [node.id for node in nodes if isinstance(node, ast.Name)]
    literals = [node.value for node in nodes if isinstance(node, ast.Constant)]
    fed = [rows_of(step.feed[name]) for step in sample.steps for name in sample.program.inputs]
    return (
        len(sample.steps),
        sum(len(step.fetch + step.state + step.rewind) for step in sample.runs),
        sample.lines,
        len(nodes) + 3 * sum(word in COSTLY for word in words) + literals.count(None),
        sum(literal for literal in literals if type(literal) is int),
        sum(x.size for x in fed),
        sum(int(np.sum(x[np.isfinite(x)] % 0.5 != 0)) for x in fed),
    )


def _focused(failed: Verdict) -> Iterator[Sample]:
    """What the verdict itself suggests: end at the failing step, and check the failing name."""
    sample, result = failed.sample, failed.result
    assert result is not None
    phases = {step_phase(index): index for index in range(len(sample.steps))}
    sample = replace(sample, steps=sample.steps[: phases.get(result.phase or "", 0) + 1])
    yield from _pruned(sample, ast.parse(sample.source))
    for mismatch in result.mismatches[:1]:
        kind, _, name = mismatch.subject.partition(" ")
        if kind == "fetch":
            yield from _checking(sample, (name,), ())
        elif kind == "state":
            yield from _checking(sample, (), (name,))


def _checking(sample: Sample, fetch: tuple[str, ...], state: tuple[str, ...]) -> Iterator[Sample]:
    steps = tuple(replace(step, fetch=fetch, state=state) for step in sample.steps)
    yield from _pruned(replace(sample, steps=steps), ast.parse(sample.source))


def _pruned(sample: Sample, tree: ast.Module) -> Iterator[Sample]:
    """The sample with a new source: first without the code that is now dead, then with it."""
    checked = [name for step in sample.steps for name in (*step.fetch, *step.state)]
    for text in dict.fromkeys(map(source_of, [without_dead_code(tree, checked), tree])):
        yield replace(sample, source=text)


def source_of(tree: ast.Module) -> str:
    return "\n".join(filter(None, ast.unparse(tree).splitlines()))


def _fewer_steps(sample: Sample) -> Iterator[Sample]:
    steps = sample.steps
    if len(steps) > 1:
        yield replace(sample, steps=steps[-1:])
        for index in range(len(steps)):
            yield replace(sample, steps=steps[:index] + steps[index + 1 :])


def _fewer_checks(sample: Sample) -> Iterator[Sample]:
    """Checks one name alone, even one that is not checked yet, or else all names but one."""
    fetch, state = sample.program.output_names, tuple(sample.program.states)
    for name in dict.fromkeys([*reversed(fetch), *_top_level_names(sample)]):
        yield from _checking(sample, (name,), ())
    for name in state:
        yield from _checking(sample, (), (name,))
    for name in (*fetch, *state):
        steps = tuple(_without(step, name) for step in sample.steps)
        yield from _pruned(replace(sample, steps=steps), ast.parse(sample.source))


def _without(step: SampleStep, name: str) -> SampleStep:
    fetch, state = (tuple(n for n in names if n != name) for names in (step.fetch, step.state))
    return replace(step, fetch=fetch, state=state)


def _top_level_names(sample: Sample) -> list[str]:
    results = (result for op in sample.program.body.ops for result in op.results)
    return [value.name for value in results if value.name and value.type.kind == "tensor"]


def _boldest_first(sample: Sample) -> Iterator[Sample]:
    """The smallest candidates first, since each one that still crashes costs a restart."""
    source = TypedTree(sample)
    trees = (changed(source.tree, changes) for edit in BOLD for changes in edit(source))
    candidates = (candidate for tree in trees for candidate in _pruned(sample, tree))
    return iter(sorted(candidates, key=lambda candidate: (candidate.lines, len(candidate.source))))


def _cut_off(sample: Sample) -> Iterator[Sample]:
    for candidate in feeds.values_as_inputs(sample):
        yield from _pruned(candidate, ast.parse(candidate.source))


def _edited(edit: Edit, sample: Sample) -> Iterator[Sample]:
    source = TypedTree(sample)
    for changes in edit(source):
        yield from _pruned(sample, changed(source.tree, changes))
