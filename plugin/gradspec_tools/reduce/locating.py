"""Finds the first value of a failing program that differs from the oracle's.

The program is run again with its top-level values as further outputs. If the first wrong one is a
gradient, it is run once more with that gradient taken at every value on its paths.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from gradspec.analysis.effects import written_states
from gradspec.analysis.paths import active_values
from gradspec.case import Tolerance
from gradspec.harness.judge import judge
from gradspec.ir.graph import Op, Value, fresh
from gradspec.ir.program import Program
from gradspec.ir.requests import GradientRequest, with_request
from gradspec.results.records import Difference
from gradspec.worker.job import Job
from gradspec_tools.fuzz.referee import RunsJobs, expecting
from gradspec_tools.fuzz.watching import Watch

MOST_LONE_PROBES = 30
"""Each costs a compilation."""

Probing = Callable[[Sequence[Value]], tuple[Program, Sequence[Value]]]
"""For some values, a program and what must be fetched from it to see whether each is right."""


class Culprit(NamedTuple):
    what: str
    """Such as "the gradient at a, from the backward of for"."""
    line: int
    difference: Difference
    is_certain: bool
    """False if the fault goes away as soon as more values are fetched."""


@dataclass
class Locator:
    backend: RunsJobs
    job: Job
    tolerance: Tolerance | None

    def culprit(self, difference: Difference) -> Culprit:
        """`difference` is the wrong fetch or state that the job itself shows."""
        program = self.job.program
        makers = {value: op for op in program.body.ops for value in op.results}
        computed = [v for v, op in makers.items() if op.name != "constant" and _is_tensor(v)]
        kind, _, name = difference.subject.partition(" ")
        checked = program.outputs[name] if kind == "fetch" else program.states[name].handle
        found = self._first_wrong(computed, lambda values: (program, values))
        value, difference = found or (checked, difference)
        op = makers.get(value)
        if op and op.name == "read_state":
            (value,) = op.operands
        is_state = value.type.kind == "state"
        if is_state:  # No value before it was wrong, so its write is.
            writers = (
                w for w in program.body.ops if value in written_states([w], program.signatures)
            )
            op = next(writers, None)
        if op is None:
            return Culprit(f"{value.name or name}, which no op computes", 0, difference, True)
        if program.signatures[op.name].requests_gradient and (inner := self._in_gradient(op)):
            return inner
        what = f"{value.name or 'a value'}, from {op.name}"
        return Culprit(what, op.line, difference, is_certain=is_state or found is not None)

    def _in_gradient(self, op: Op) -> Culprit | None:
        """Reverse mode meets the last value first, and forward mode the first."""
        program, request = self.job.program, GradientRequest.of(op)
        before = program.body.ops[: program.body.ops.index(op)]
        active = active_values(before, request, program.signatures)
        makers = {value: earlier for earlier in before for value in earlier.results}
        on_paths = [value for value in makers if value in active and _is_tensor(value)]
        if program.signatures[op.name].forward_mode:
            if found := self._first_wrong(on_paths, lambda values: self._asking(op, values)):
                value, maker = found[0], makers[found[0]]
                what = f"the tangent of {value.name or 'a value'}, from {maker.name}"
                return Culprit(what, maker.line, found[1], True)
            return None
        sources = [value for value in request.wrt if value in active and value not in makers]
        users = {
            value: [user for user in before if value in user.uses() and active & set(user.results)]
            for value in (*reversed(on_paths), *sources)
        }
        ordered = [value for value in users if users[value]]  # The others get only their seeds.
        if not (found := self._first_wrong(ordered, lambda values: self._asking(op, values))):
            return None
        value, difference = found
        at = value.name or f"the result of {makers[value].name}"
        through = " or ".join(dict.fromkeys(user.name for user in users[value]))
        what = f"the gradient at {at}, from the backward of {through}"
        return Culprit(what, users[value][-1].line, difference, True)

    def _asking(self, op: Op, values: Sequence[Value]) -> tuple[Program, Sequence[Value]]:
        """The program in which the gradient op also answers for `values`."""
        program, request = self.job.program, GradientRequest.of(op)
        is_forward = program.signatures[op.name].forward_mode
        own = (request.targets if is_forward else request.wrt) if op.name in ("grad", "jvp") else ()
        added = [value for value in values if value not in own]
        asked = (*own, *added)
        results = (*op.results[: len(own)], *fresh(Value(v.type.tensor) for v in added))
        if is_forward:
            ops = [with_request(replace(op, results=results), request._replace(targets=asked))]
        else:
            # `minimize` and `append_backward` choose what they answer for, so a `grad` is added.
            grad = Op("grad", results=results, line=op.line)
            ops = [with_request(grad, request._replace(wrt=asked, learning_rate=()))]
            ops += [] if own else [op]
        body = tuple(new for old in program.body.ops for new in (ops if old is op else [old]))
        answers = dict(zip(asked, results, strict=True))
        return replace(program, body=replace(program.body, ops=body)), [answers[v] for v in values]

    def _first_wrong(
        self, values: Sequence[Value], probing: Probing
    ) -> tuple[Value, Difference] | None:
        """Fetching a value may undo a faulty fusion, so each is tried alone if that hides it."""
        for batch in (values, *([value] for value in values[:MOST_LONE_PROBES])):
            program, probes = probing(batch)
            names = [f"probed_{index}" for index in range(len(probes))]
            wrong = self._differences(program, dict(zip(names, probes, strict=True)))
            subjects = {f"fetch {name}": value for name, value in zip(names, batch, strict=True)}
            if first := next((each for each in wrong if each.subject in subjects), None):
                return subjects[first.subject], first
            if wrong and batch is values:
                return None
        return None

    def _differences(self, program: Program, probes: dict[str, Value]) -> Sequence[Difference]:
        """The probes come first, in their order. The job's own checks stay, as they may matter."""
        body = replace(program.body, results=(*probes.values(), *program.body.results))
        program = replace(program, body=body, output_names=(*probes, *program.output_names))
        job = Job(program, tuple(replace(s, fetch=(*probes, *s.fetch)) for s in self.job.steps))
        case = expecting(job, Watch().run(job))
        if case.raises:
            return ()
        return judge(case, case.variants[0], self.backend.run(job), self.tolerance).mismatches


def _is_tensor(value: Value) -> bool:
    return value.type.kind == "tensor"
