"""State and readers as the inputs and outputs of a pure function."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from gradspec.adapting.rewriter import Rewriter, fresh, written_states
from gradspec.ir.gradients import GRADIENT_OPS, GradientRequest
from gradspec.ir.graph import Block, Op, Program, State, Value, walk
from gradspec.ops import SIGNATURES

NORMALIZE = replace(
    SIGNATURES["batch_norm"],
    name="normalize",
    doc="`batch_norm` with its statistics as tensors; gives its result and the two new ones.",
    effect=None,
)


@dataclass(frozen=True)
class PureProgram:
    """A step with no effects.

    `body` takes the source's inputs, then its ragged inputs' lengths, then each state, then a
    batch for each of `reads`. It yields the source's outputs, then each state.
    """

    body: Block
    states: Mapping[str, State]
    reads: tuple[str, ...]
    """The reader of each `read`, in program order."""


def thread_effects(program: Program) -> PureProgram:
    """Pass state through regions as results and carries. The result may hold `normalize`.

    The program must be free of `minimize` and `parallel_do`.
    """
    return _Threader(program).purify()


class _Threader(Rewriter):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.current: dict[Value, Value] = {}
        """The value that each state has at this point, by handle."""
        self.anchored = _differentiated_after_write(program)

    def purify(self) -> PureProgram:
        program = self.program
        for state in program.states.values():
            stopped = state.stops_gradient or state.handle in self.anchored
            self.current[state.handle] = Value(state.type, state.name, stopped or None)
            # As an operand of a gradient op, a handle becomes the value that its reads stem from.
            self.values[state.handle] = self.current[state.handle]
            if state.handle in self.anchored:
                leaf = Value(state.type, state.name, stop_gradient=False)
                self.append(Op("identity", (self.zeros(state.type),), (leaf,)))
                self.values[state.handle] = leaf
        reads = [op for op in program.body.ops if op.name == "read"]
        self.batches = {op: Value(op.result.type, stop_gradient=True) for op in reads}
        fed = [*program.inputs.values(), *program.lengths.values()]
        args = [*fed, *self.current.values(), *self.batches.values()]
        outputs = self.block(program.body)
        body = self.close(args, [*outputs, *self.current.values()])
        return PureProgram(body, program.states, tuple(op.attrs["reader"] for op in reads))

    def lower_declare(self, op: Op) -> Sequence[Value]:
        return ()

    def lower_read(self, op: Op) -> Sequence[Value]:
        return [self.batches[op]]

    def lower_read_state(self, op: Op) -> Sequence[Value]:
        (handle,) = op.operands
        if handle in self.anchored:
            # A gradient is the sum over all reads, so each is tied to one zero that collects it.
            return [self.emit("add", self.current[handle], self.values[handle])]
        return [self.emit("identity", self.current[handle])]

    def lower_assign(self, op: Op) -> Sequence[Value]:
        handle, value = op.operands[0], self.get(op.operands)[1]
        self.current[handle] = self._stopped(value)
        return [self.current[handle]]

    def lower_batch_norm(self, op: Op) -> Sequence[Value]:
        x, _, _, *affine = self.get(op.operands)
        handles = op.operands[1:3]
        statistics = [self._stopped(self.current[handle]) for handle in handles]
        y, moved = replace(op.result), fresh(statistics)
        self.append(Op("normalize", (x, *statistics, *affine), (y, *moved), op.attrs))
        if op.attrs["training"]:
            self.current.update(zip(handles, moved, strict=True))
        return [y]

    def lower_if(self, op: Op) -> Sequence[Value]:
        return self._threaded(op, self.get(op.operands), carried=False)

    def lower_for(self, op: Op) -> Sequence[Value]:
        return self._threaded(op, self.get(op.operands), carried=True)

    def lower_while(self, op: Op) -> Sequence[Value]:
        if written_states(op.regions[0].walk()):
            return self._rotated(op)
        return self._threaded(op, self.get(op.operands), carried=True)

    def _threaded(self, op: Op, operands: Sequence[Value], carried: bool) -> Sequence[Value]:
        handles, before, regions = written_states(walk([op])), self.current, []
        for block in op.regions:
            args, carries = fresh(block.args), _tensors(handles if carried else ())
            self.current = before | carries
            with self.nested():
                yielded = self.block(block, args)
                if op.name != "while" or block is op.regions[1]:
                    yielded += (self.current[handle] for handle in handles)
                regions.append(self.close([*args, *carries.values()], yielded))
        initial = [before[handle] for handle in handles if carried]
        results, after = fresh(op.results), _tensors(handles)
        self.current = before | after
        self.append(
            Op(op.name, (*operands, *initial), (*results, *after.values()), {}, (*regions,))
        )
        return results

    def _rotated(self, op: Op) -> Sequence[Value]:
        """A condition yields no state, so one that writes runs before the loop and after a trip."""
        (condition, body), initial = op.regions, self.get(op.operands)
        (first,) = self.block(condition, initial)
        idle, again = fresh([first, *body.args]), Value(first.type)
        test = Op("identity", idle[:1], (again,))
        trip = _with_condition(self.program, body, condition, Value(first.type))
        regions = Block(idle, (test,), (again,)), trip
        rotated = replace(op, results=(Value(first.type), *op.results), regions=regions)
        return self._threaded(rotated, [first, *initial], carried=True)[1:]

    def _stopped(self, value: Value) -> Value:
        return self.append(Op("identity", (value,), (Value(value.type, None, True),))).result


def _tensors(handles: Sequence[Value]) -> dict[Value, Value]:
    return {handle: Value(handle.type.tensor, handle.name) for handle in handles}


def _with_condition(program: Program, body: Block, condition: Block, flag: Value) -> Block:
    copier = Rewriter(program)
    (again,) = copier.block(condition, body.results)
    ops = (*body.ops, *copier.open_blocks[0])
    return Block((flag, *body.args), ops, (again, *body.results))


def _differentiated_after_write(program: Program) -> set[Value]:
    """The states for which a gradient may have to count a read that follows a write."""
    written: set[Value] = set()
    found: set[Value] = set()
    for op in program.walk():
        written.update(written_states(walk([op]) if op.name in ("while", "for") else [op]))
        if op.name in GRADIENT_OPS:
            found |= written.intersection(GradientRequest.of(op).wrt)
    return found - {state.handle for state in program.states.values() if state.stops_gradient}
