"""State and readers as the inputs and outputs of a pure function."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from gradspec.adapting.rewriter import Rewriter
from gradspec.analysis.effects import accesses, written_states
from gradspec.ir import inference
from gradspec.ir.control import Control
from gradspec.ir.functions import with_named_calls
from gradspec.ir.graph import Block, Op, State, Value, fresh
from gradspec.ir.program import Program
from gradspec.ir.requests import GradientRequest
from gradspec.ir.signature import Signature
from gradspec.ir.table import SIGNATURES
from gradspec.ir.types import Type


def _normalized(x: Type, mean: Type, var: Type, *affine: Any, **attrs: Any) -> tuple[Type, ...]:
    return inference.batch_norm(x, mean, var, *affine, **attrs), mean, var


NORMALIZE = Signature(
    "normalize",
    "`batch_norm` with its statistics as tensors; gives its result and the two new ones.",
    tuple(replace(operand, kind="tensor") for operand in SIGNATURES["batch_norm"].operands),
    SIGNATURES["batch_norm"].attributes,
    _normalized,
)


@dataclass(frozen=True)
class PureStep:
    """A step with no effects, and what its caller must keep between steps.

    The inputs of `program` are the source's inputs, its ragged inputs' lengths, each of `states`,
    and a batch for each of `reads`, in that order. Its outputs are the source's outputs, and then
    the new value of each of `states`.
    """

    program: Program
    states: Mapping[str, State]
    reads: tuple[str, ...]
    """The reader of each `read`, in program order."""


def thread_effects(program: Program) -> PureStep:
    """Pass state through regions as results, carries and arguments.

    `expand_minimize` must come first. The result may hold `normalize`.
    """
    return _Threader(program).purify()


class _Threader(Rewriter):
    adds = (NORMALIZE,)

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.current: dict[Value, Value] = {}
        """The value that each state has at this point, by handle."""
        self.anchored = _differentiated_after_write(program)
        reads = [op for op in program.body.ops if self.signatures[op.name].reads_data]
        self.batches = {op: Value(op.result.type, stop_gradient=True) for op in reads}

    def purify(self) -> PureStep:
        source = self.program
        states = {f"<state {name}>": self._enter(state) for name, state in source.states.items()}
        inputs = {
            **source.inputs,
            **{f"<lengths {name}>": value for name, value in source.lengths.items()},
            **states,
            **{f"<batch {k}>": value for k, value in enumerate(self.batches.values())},
        }
        outputs = self.block(source.body)
        program = Program(
            with_named_calls(self.out.block.close([*outputs, *self.current.values()])),
            inputs,
            (*source.output_names, *states),
            source=source.source,
            dtype=source.dtype,
            dialect=source.dialect,
        )
        return PureStep(program, source.states, tuple(op.attrs["reader"] for op in self.batches))

    def _enter(self, state: State) -> Value:
        """The input that holds a state's value at the start of the step."""
        handle = state.handle
        stopped = state.stops_gradient or handle in self.anchored
        self.current[handle] = Value(state.type, state.name, stopped or None)
        # As an operand of a gradient op, a handle becomes the value that its reads stem from.
        if handle in self.anchored:
            self.values[handle] = self.flagged(self.out.zeros(state.type), False, state.name)
        else:
            self.values[handle] = self.current[handle]
        return self.current[handle]

    def lower_declare(self, op: Op) -> Sequence[Value]:
        return ()

    def lower_read(self, op: Op) -> Sequence[Value]:
        return [self.batches[op]]

    def lower_read_state(self, op: Op) -> Sequence[Value]:
        (handle,) = op.operands
        if handle in self.anchored:
            # A gradient is the sum over all reads, so each is tied to one zero that collects it.
            return [self.out.emit("add", self.current[handle], self.values[handle])]
        return [self.out.emit("identity", self.current[handle])]

    def lower_assign(self, op: Op) -> Sequence[Value]:
        handle, value = op.operands[0], self.get(op.operands)[1]
        self.current[handle] = self.flagged(value, stop_gradient=True)
        return [self.current[handle]]

    def lower_batch_norm(self, op: Op) -> Sequence[Value]:
        x, _, _, *affine = self.get(op.operands)
        handles = op.operands[1:3]
        statistics = [self.flagged(self.current[handle], stop_gradient=True) for handle in handles]
        y, *moved = self.out.append(
            "normalize", (x, *statistics, *affine), fresh([op.result, *statistics]), **op.attrs
        )
        if op.attrs["training"]:
            self.current.update(zip(handles, moved, strict=True))
        return [y]

    def lower_while(self, op: Op) -> Sequence[Value]:
        """A condition yields no state, so one that writes runs before the loop and after a trip."""
        condition, body = op.regions
        if not written_states(condition.ops, self.signatures):
            return self.copy(op)
        initial = self.get(op.operands)
        (first,) = self.block(condition, initial)
        copier = Rewriter(self.program)
        with copier.out.region(op.name, fresh([first, *body.args])) as block:
            test = block.close([copier.out.emit("identity", block.args[0])])
        with copier.out.region(op.name, [Value(first.type), *body.args]) as block:
            block.ops += body.ops
            trip = block.close([*copier.block(condition, body.results), *body.results])
        results = Value(first.type), *op.results
        return self.copy(Op(op.name, (first, *initial), results, op.attrs, (test, trip)))[1:]

    def lower_parallel_do(self, op: Op) -> Sequence[Value]:
        """Every place yields the states that it wrote, and those of the first are kept."""
        (body,), before = op.regions, self.current
        handles = written_states([op], self.signatures)
        self.current = dict(before)
        with self.out.region(op.name, fresh(body.args)) as region:
            yielded = self.block(body, region.args)
            rows = [self.out.emit("expand_dims", self.current[h], axis=0) for h in handles]
        results, places = fresh(op.results), op.attrs["places"]
        stacks = [Value(Type(h.type.dtype, (places, *h.type.shape))) for h in handles]
        regions = [region.close([*yielded, *rows])]
        self.out.append(op.name, self.get(op.operands), (*results, *stacks), regions, **op.attrs)
        self.current = before | {
            handle: self.out.emit("take", stack, self.out.number(0, "i64"), axis=0)
            for handle, stack in zip(handles, stacks, strict=True)
        }
        return results

    def lower_call(self, op: Op) -> Sequence[Value]:
        """A state that may have changed is passed as an argument, so calls still share a body."""
        (body,), before = op.regions, self.current
        handles = written_states([op], self.signatures)
        used = dict.fromkeys(access.resource for access in accesses([op], self.signatures))
        changed = [h for h in before if h in used and (h in handles or self._has_changed(h))]
        args, passed = fresh(body.args), _tensors(changed)
        self.current = before | passed
        with self.out.region(op.name, [*args, *passed.values()]) as region:
            yielded = self.block(body, args)
            regions = [region.close([*yielded, *(self.current[handle] for handle in handles)])]
        operands = [*self.get(op.operands), *(before[handle] for handle in changed)]
        results, after = fresh(op.results), _tensors(handles)
        self.out.append(op.name, operands, (*results, *after.values()), regions, **op.attrs)
        self.current = before | after
        return results

    def _has_changed(self, handle: Value) -> bool:
        """Until it has, a gradient inside a call must reach the input that holds the state."""
        return handle in self.anchored or self.current[handle] is not self.values[handle]

    def lower_vmap(self, op: Op) -> Sequence[Value]:
        """Only `buffer_arrays` writes state in these regions, and such a write ends with them."""
        before, self.current = self.current, dict(self.current)
        results = super().copy(op)
        self.current = before
        return results

    lower_custom_gradient = lower_vmap

    def copy(self, op: Op) -> Sequence[Value]:
        handles = written_states([op], self.signatures)
        if not handles:
            return super().copy(op)
        control = self.signatures[op.name].control
        if control is None or control.splits:
            raise ValueError(f"this {op.name} writes state, so it must be rewritten first")
        before = self.current
        regions = [self._threaded(op, control, block, handles) for block in op.regions]
        operands = self.get(op.operands)
        if control.repeats:
            operands += [before[handle] for handle in handles]
        results, after = fresh(op.results), _tensors(handles)
        self.out.append(op.name, operands, (*results, *after.values()), regions, **op.attrs)
        self.current = before | after
        return results

    def _threaded(self, op: Op, control: Control, block: Block, handles: list[Value]) -> Block:
        """A region that also yields the written states, and in a loop takes them as carries."""
        before, args = self.current, fresh(block.args)
        carries = _tensors(handles) if control.repeats else {}
        self.current = before | carries
        with self.out.region(op.name, [*args, *carries.values()]) as region:
            yielded = self.block(block, args)
        if block in control.bodies(op):
            yielded += [self.current[handle] for handle in handles]
        self.current = before
        return region.close(yielded)


def _tensors(handles: Sequence[Value]) -> dict[Value, Value]:
    return {handle: Value(handle.type.tensor, handle.name) for handle in handles}


def _differentiated_after_write(program: Program) -> set[Value]:
    """The states for which a gradient may have to count a read that follows a write."""
    signatures = program.signatures
    written: set[Value] = set()
    found: set[Value] = set()
    for op in program.walk():
        signature = signatures[op.name]
        # A write anywhere in a loop comes before all that the next iteration does. A call takes
        # what it writes as an argument, at which a gradient inside would stop.
        if signature.control is None or signature.control.repeats or op.name == "call":
            written.update(written_states([op], signatures))
        if signature.requests_gradient:
            found |= written.intersection(GradientRequest.of(op).wrt)
    return found - {state.handle for state in program.states.values() if state.stops_gradient}
