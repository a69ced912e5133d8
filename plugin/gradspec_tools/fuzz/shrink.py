"""Cuts a failing sample down, for as long as it fails in the same way.

It edits the source rather than the generator's choices. Each try may cost an engine a compilation
or a restart, and only this way can one try drop all dead code, or lift a body out of its region.
"""

from __future__ import annotations

import ast
import itertools
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from gradspec.errors import LoadError
from gradspec.ir.types import Array, Shape
from gradspec_tools.fuzz.edits import BOLD, FINE, SMOOTH, Edit, terminates, without_dead_code
from gradspec_tools.fuzz.left_open import is_left_open
from gradspec_tools.fuzz.referee import Verdict
from gradspec_tools.fuzz.sample import Sample, SampleStep

Pass = Callable[[Sample], Iterator[Sample]]


def shrink(failed: Verdict, test: Callable[[Sample], Verdict], seconds: float) -> Verdict:
    """The verdict on the smallest sample that was found in time."""
    deadline, best = time.monotonic() + seconds, failed
    tried: set[str] = set()

    def improves(candidate: Sample) -> bool:
        nonlocal best
        if candidate.key in tried:
            return False
        tried.add(candidate.key)
        if not _is_valid(candidate) or _size(candidate) >= _size(best.sample):
            return False
        verdict = test(candidate)
        if (verdict.outcome, verdict.symptom) == (failed.outcome, failed.symptom):
            best = verdict
        return best is verdict

    def exhaust(candidates: Pass) -> None:
        """After a success it resumes at the same position, so as not to retry what failed."""
        position = 0
        while time.monotonic() < deadline:
            for candidate in itertools.islice(candidates(best.sample), position, None):
                if time.monotonic() > deadline or improves(candidate):
                    break
                position += 1
            else:
                return

    for candidate in _focused(failed):
        improves(candidate)
    passes: list[Pass] = [_fewer_steps, _fewer_checks, _boldest_first]
    passes += [partial(_edited, edit) for edit in FINE]
    before = None
    while best is not before:
        before = best
        for candidates in passes:
            exhaust(candidates)
    exhaust(_plainer_feeds)
    return best


def _is_valid(sample: Sample) -> bool:
    try:
        return terminates(ast.parse(sample.source)) and not is_left_open(sample.job.program)
    except (LoadError, SyntaxError, KeyError):  # A KeyError is an input that is not fed.
        return False


def _size(sample: Sample) -> tuple[int, ...]:
    nodes = list(ast.walk(ast.parse(sample.source)))
    words = [node.id for node in nodes if isinstance(node, ast.Name)]
    fed = [x for step in sample.job.steps for x in map(np.asarray, step.feed.values())]
    return (
        len(sample.steps),
        sum(len(step.fetch + step.state + step.rewind) for step in sample.job.steps),
        sample.lines,
        len(nodes) + 3 * sum(word in (*SMOOTH, "adam", "momentum") for word in words),
        sum(
            node.value
            for node in nodes
            if isinstance(node, ast.Constant) and type(node.value) is int
        ),
        sum(int(np.sum(x * 2 % 1 != 0)) for x in fed),
    )


def _focused(failed: Verdict) -> Iterator[Sample]:
    """What the verdict itself suggests: end at the failing step, and check the failing name."""
    sample, result = failed.sample, failed.result
    assert result is not None
    number = (result.phase or "").removeprefix("step ")
    steps = sample.steps[: int(number) if number.isdecimal() else 1]
    sample = replace(sample, steps=steps)
    yield sample
    if result.mismatches and result.mismatches[0].subject != "raises":
        kind, name = result.mismatches[0].subject.split()
        if kind == "fetch":
            yield from _checking(sample, (name,), ())
        else:
            yield from _checking(sample, (), (name,))


def _checking(sample: Sample, fetch: tuple[str, ...], state: tuple[str, ...]) -> Iterator[Sample]:
    steps = tuple(replace(step, fetch=fetch, state=state) for step in sample.steps)
    yield from _with_source(replace(sample, steps=steps), sample.source)


def _with_source(sample: Sample, source: str) -> Iterator[Sample]:
    """The sample with a new source: first without the code that is now dead, then with it."""
    checked = [name for step in sample.steps for name in (*step.fetch, *step.state)]
    try:
        alive = without_dead_code(source, checked)
    except SyntaxError:
        return
    for text in dict.fromkeys([alive, source]):
        yield replace(sample, source=text)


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
        if any(step.fetch or step.state for step in replace(sample, steps=steps).job.steps):
            yield from _with_source(replace(sample, steps=steps), sample.source)


def _without(step: SampleStep, name: str) -> SampleStep:
    fetch, state = (tuple(n for n in names if n != name) for names in (step.fetch, step.state))
    return replace(step, fetch=fetch, state=state)


def _top_level_names(sample: Sample) -> list[str]:
    results = (result for op in sample.program.body.ops for result in op.results)
    return [value.name for value in results if value.name and value.type.is_float]


def _boldest_first(sample: Sample) -> Iterator[Sample]:
    """The smallest candidates first, since each one that still crashes costs a restart."""
    candidates = (candidate for edit in BOLD for candidate in _edited(edit, sample))
    return iter(sorted(candidates, key=lambda candidate: (candidate.lines, len(candidate.source))))


def _edited(edit: Edit, sample: Sample) -> Iterator[Sample]:
    for source in edit(ast.parse(sample.source)):
        yield from _with_source(_refitted(sample, source), source)


def _refitted(sample: Sample, source: str) -> Sample:
    """The sample with feeds of the shapes that `source` declares."""
    shapes: dict[str, Shape] = {"float": (), "float[2]": (2,), "float[3, 2]": (3, 2)}
    declared = {
        name: shape
        for name in sample.program.inputs
        for type, shape in shapes.items()
        if f"{name} = data({type})" in source
    }

    def fitted(name: str, x: Array) -> Array:
        return np.resize(x, [n or 0 for n in declared[name]]) if name in declared else x

    steps = (replace(s, feed={k: fitted(k, x) for k, x in s.feed.items()}) for s in sample.steps)
    return replace(sample, steps=tuple(steps))


def _plainer_feeds(sample: Sample) -> Iterator[Sample]:
    """Small whole numbers of the same signs, with which a reader can follow the arithmetic."""
    for index, step in enumerate(sample.steps):
        for offset, name in enumerate(sample.program.inputs):
            x = step.feed[name]
            if x.dtype == float:
                counting = np.sign(x) * (np.arange(x.size).reshape(x.shape) + 2 + offset % 2)
                for plain in counting, np.ceil(np.abs(x) * 2) / 2 * np.sign(x):
                    edited = replace(step, feed={**step.feed, name: np.asarray(plain)})
                    steps = (*sample.steps[:index], edited, *sample.steps[index + 1 :])
                    yield replace(sample, steps=steps)
