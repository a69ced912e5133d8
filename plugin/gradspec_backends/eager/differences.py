"""Checks the oracle's own gradients against finite differences.

A step is run once and logged. It is then replayed with one requested value moved a little, while
everything that the gradient treats as constant is pinned to its logged content: stopped values,
`no_grad`, the enclosing carries, state writes, predicates and dropout masks. So a difference is
meaningful across stops and inside regions. A kink or a non-finite number defeats it, and so does a
gradient that is too small to show above the rounding of its targets. A gradient that follows a
custom rule is no derivative of its targets, and is not compared.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Literal, NamedTuple

import torch
from torch import Tensor

from gradspec.backend import Feed
from gradspec.case import Step
from gradspec.errors import BadFeed, EndOfData
from gradspec.ir.graph import Block, Op, Value
from gradspec.ir.program import Program
from gradspec.ir.types import FLOATS
from gradspec_backends.eager.backend import EagerExecutable
from gradspec_backends.eager.interpreter import Interpreter, Native
from gradspec_backends.eager.tape import Question
from gradspec_backends.eager.tensors import TORCH_DTYPES

STEP = 1e-6
RTOL = 1e-5
ROUNDING = 1e-14
"""The relative error that a step's arithmetic is assumed to leave in its targets."""
RESOLUTION = 0.01
"""A number counts as confirmed only if an error of this share of it would have shown."""

Verdict = Literal["agrees", "differs", "lost", "inconclusive", "custom"]
"""`lost` is too small for the method; `inconclusive` is at a kink, or not finite; `custom` follows
a custom rule."""


class Probe(NamedTuple):
    """One gradient or tangent, summed with random weights, which tests all its elements at once."""

    step: int
    line: int
    verdict: Verdict
    by_autograd: float
    by_difference: float
    elements: int
    confirmed: int
    """How many of the elements are large enough for the agreement to vouch for them."""


def probe_gradients(program: Program, steps: Sequence[Step]) -> Iterator[Probe]:
    """Probe each gradient op at its first, second and last execution in every step."""
    executable, directions = EagerExecutable(program, seed=0), torch.Generator().manual_seed(0)
    for index, step in enumerate(steps):
        for reader in step.rewind:
            executable.rewind(reader)
        try:
            executable.check(step.feed)
        except (BadFeed, EndOfData):
            continue
        log = _Log(executable, step.feed)
        logged = _Logging(log)
        logged.step(step.feed)
        for op, calls in log.calls.items():
            for call in {call.number: call for call in (*calls[:2], calls[-1])}.values():
                experiments = _of_tangents if op.name == "jvp" else _of_gradients
                for experiment in experiments(log, call, directions):
                    if experiment.terms.numel():
                        yield Probe(index, op.line, *_probe(log, call, experiment))
        executable.memory = logged.memory


class _Call(NamedTuple):
    """One execution of a gradient op. Gates go by their position in the log."""

    number: int
    seeds: Sequence[Tensor]
    targets: Sequence[Tensor]
    wrt: Sequence[int]
    cut: frozenset[int]
    answers: Sequence[Tensor]
    follows_rule: bool


class _Experiment(NamedTuple):
    """Along `directions`, the targets times `weights` should change by the sum of `terms`."""

    directions: Sequence[tuple[int, Tensor]]
    """Gates, each with the way in which it moves."""
    weights: Sequence[Tensor]
    terms: Tensor


@dataclass
class _Log:
    executable: EagerExecutable
    feed: Feed
    stops: list[Tensor] = field(default_factory=list)
    gates: list[Tensor] = field(default_factory=list)
    sites: dict[int, int] = field(default_factory=dict)
    """From the id of a gate to its position."""
    calls: defaultdict[Op, list[_Call]] = field(default_factory=lambda: defaultdict(list))
    rules_followed: int = 0


class _InF64(Interpreter):
    dtypes = TORCH_DTYPES | dict.fromkeys(FLOATS, torch.float64)

    def __init__(self, log: _Log) -> None:
        executable = log.executable
        super().__init__(executable.program, executable.paths, executable.memory.copy())
        self.log = log
        # Iterators, so that the places of a parallel_do share them.
        self.call_numbers = count()


class _Logging(_InF64):
    def stop(self, x: Tensor) -> Tensor:
        self.log.stops.append(super().stop(x))
        return self.log.stops[-1]

    def gate(self, x: Tensor) -> Tensor:
        gated = super().gate(x)
        self.log.sites[id(gated)] = len(self.log.gates)
        self.log.gates.append(gated)
        return gated

    def differentiate(self, op: Op, question: Question) -> list[Tensor]:
        # A custom rule may take a gradient of its own, so the number is drawn first.
        number, rules_before = next(self.call_numbers), self.log.rules_followed
        answers, sites = super().differentiate(op, question), self.log.sites
        call = _Call(
            number,
            question.seeds,
            question.targets,
            [sites[id(x)] for x in question.wrt],
            frozenset(sites[id(x)] for x in question.cut),
            answers,
            follows_rule=self.log.rules_followed > rules_before,
        )
        self.log.calls[op].append(call)
        return answers

    def follow_rule(
        self, rule: Block, captured: Mapping[Value, Native], args: Iterable[Tensor]
    ) -> list[Tensor]:
        self.log.rules_followed += 1
        return super().follow_rule(rule, captured, args)


class _Arrived(Exception):
    """A replay needs nothing past the call that it probes."""


class _Replay(_InF64):
    def __init__(self, log: _Log, call: _Call, shifts: Sequence[tuple[int, Tensor]]) -> None:
        super().__init__(log)
        self.asking, self.shifts = call, shifts
        self.stops, self.gates = iter(log.stops), enumerate(log.gates)
        self.targets: list[Tensor] = []

    def stop(self, x: Tensor) -> Tensor:
        return next(self.stops)

    def gate(self, x: Tensor) -> Tensor:
        site, logged = next(self.gates)
        if site in self.asking.cut:  # Pinned, yet open to the gradients that earlier calls take.
            x = logged.detach() + (x - x.detach()).nan_to_num()
        return super().gate(sum((shift for moved, shift in self.shifts if moved == site), x))

    def differentiate(self, op: Op, question: Question) -> list[Tensor]:
        if next(self.call_numbers) == self.asking.number:
            self.targets += question.targets
            raise _Arrived
        return super().differentiate(op, question)


def _weights(like: Tensor, random: torch.Generator) -> Tensor:
    """No element is left near zero, where a wrong derivative would hide."""
    noise = torch.randn(like.shape, generator=random, dtype=torch.float64)
    return noise.sign() * (0.5 + noise.abs() / 2)


def _reach(log: _Log, site: int) -> Tensor:
    """A large value moves further, or rounding would swallow its step."""
    return log.gates[site].detach().abs().nan_to_num(nan=1, posinf=1).clamp(min=1)


def _of_gradients(log: _Log, call: _Call, random: torch.Generator) -> Iterator[_Experiment]:
    """The seeds weigh the targets, and each requested value moves in a random direction."""
    for site, gradient in zip(call.wrt, call.answers, strict=True):
        direction = _weights(gradient, random) * _reach(log, site)
        yield _Experiment([(site, direction)], call.seeds, gradient.detach() * direction)


def _of_tangents(log: _Log, call: _Call, random: torch.Generator) -> Iterator[_Experiment]:
    """The requested values move along their tangents, and each target has random weights."""
    tangents = [(site, t.detach()) for site, t in zip(call.wrt, call.seeds, strict=True)]
    speeds = [(t.abs() / _reach(log, site)).max().item() for site, t in tangents if t.numel()]
    fastest = max(speeds, default=0) or 1
    directions = [(site, tangent / fastest) for site, tangent in tangents]
    for position, answer in enumerate(call.answers):
        weights = [torch.zeros_like(target) for target in call.targets]
        weights[position] = _weights(answer, random)
        yield _Experiment(directions, weights, answer.detach() * weights[position] / fastest)


def _slope(log: _Log, call: _Call, experiment: _Experiment, step: float) -> float:
    """The one-sided difference of the weighted sum of the targets."""
    replay = _Replay(log, call, [(site, step * way) for site, way in experiment.directions])
    with suppress(_Arrived):
        replay.step(log.feed)
    moved = zip(experiment.weights, replay.targets, call.targets, strict=True)
    return sum((weight * (new - old)).sum().item() for weight, new, old in moved) / step


def _probe(
    log: _Log, call: _Call, experiment: _Experiment
) -> tuple[Verdict, float, float, int, int]:
    terms = experiment.terms
    by_autograd, size = terms.sum().item(), terms.norm().item()
    if call.follows_rule:
        return "custom", by_autograd, math.nan, terms.numel(), 0
    right, left = (_slope(log, call, experiment, step) for step in (STEP, -STEP))
    central = (left + right) / 2
    weighted = zip(experiment.weights, call.targets, strict=True)
    rounding = ROUNDING * sum((weight * y).abs().sum().item() + 1 for weight, y in weighted) / STEP
    error, allowed = abs(central - by_autograd), RTOL * size + rounding

    verdict: Verdict
    confirmed = 0
    if not math.isfinite(error + allowed):
        verdict = "inconclusive"
    elif error <= allowed:
        confirmed = int((RESOLUTION * terms.abs() > allowed).sum())
        verdict = "agrees" if confirmed else "lost"
    elif abs(right - left) > error / 100:
        # The two sides of a kink differ about as much as the error; at a smooth point, barely.
        verdict = "inconclusive"
    else:
        verdict = "differs"
    return verdict, by_autograd, central, terms.numel(), confirmed
