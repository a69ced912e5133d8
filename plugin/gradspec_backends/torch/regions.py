"""Writes branches and loops as `cond`, `while_loop` and `scan`."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager

from gradspec import Block, Op, Program, Value
from gradspec_backends.torch.source import Code
from gradspec_backends.torch.tensors import CLONE, TensorWriter


class RegionWriter(TensorWriter):
    """Unless `public` is set, every loop calls the operator behind `torch.while_loop`."""

    def __init__(self, program: Program, features: frozenset[str], public: bool) -> None:
        super().__init__(program, features)
        self.public = public
        self.is_traced = False
        """Whether torch traces or transforms what is being written, rather than just run it."""

    def lower_if(self, op: Op) -> Sequence[Code]:
        with self.entering(op, op.captures()) as ((predicate,), captured), self.tracing():
            then, otherwise = (self.region("branch", block, op.captures()) for block in op.regions)
        call = f"torch.cond{(predicate, then, otherwise, captured)}"
        return self.out.unpack(call, len(op.results))

    def lower_while(self, op: Op) -> Sequence[Code]:
        (condition, body), outer = op.regions, op.captures()
        with self.entering(op, outer, carries=op.operands) as (initial, captured), self.tracing():
            with self.function(test := self.out.name("test"), [*condition.args, *outer]):
                self.block(condition, self.get(condition.args))
                self.out.write(f"return {self.yielded(condition)[0]}.reshape(())")
            trip = self.region("trip", body, outer)
        return self.while_loop(test, trip, initial, captured)

    def lower_for(self, op: Op) -> Sequence[Code]:
        if self._suits_scan(op):
            return self._scan(op)
        (trips, *carries), (body,) = op.operands, op.regions
        outer = list(dict.fromkeys([trips, *op.captures()]))
        with self.entering(op, outer, carries) as (operands, captured), self.tracing():
            with self.function(test := self.out.name("test"), [*body.args, *outer]):
                self.out.write(f"return {self.values[body.args[0]]} < {self.values[trips]}")
            trip = self.region("trip", body, outer, counted=True)
        initial = Code("torch.zeros((), dtype=torch.int64, device=device)"), *operands[1:]
        return self.while_loop(test, trip, initial, captured)[1:]

    def _suits_scan(self, op: Op) -> bool:
        """torch's `scan` needs a carry, and a positive count that is known before it runs."""
        trips, *carries = op.operands
        if "array" in self.features and not all(carry.type.is_float for carry in carries):
            return False  # It fails at an integer carry, and an array's length is our own doing.
        return self.public and bool(carries) and self.constants.get(trips, 0) > 0

    def _scan(self, op: Op) -> list[Code]:
        (trips, *carries), (body,) = op.operands, op.regions
        with self.entering(op, op.captures(), carries) as (operands, captured), self.tracing():
            trip = self.region("trip", body, op.captures())
        initial = self.apart(operands[1:], captured)
        indices = Code(f"torch.arange({self.constants[trips]}, device=device)")
        call = f"runtime.scan{(trip, indices, initial, captured)}"
        return self.out.unpack(call, len(initial))

    def apart(self, carries: Sequence[Code], captured: Sequence[Code]) -> tuple[Code, ...]:
        """The initial carries, cloned where the loop gets the same tensor a second time."""
        initial: list[Code] = []
        for carry in carries:
            if carry.isidentifier() and carry in (*initial, *captured):
                self.work_around("aliased_carry")
                carry = Code(carry + CLONE)
            initial.append(carry)
        return tuple(initial)

    def while_loop(
        self, test: Code, trip: Code, initial: Sequence[Code], captured: Sequence[Code]
    ) -> list[Code]:
        loop = "runtime.while_loop" if self.public else "torch.ops.higher_order.while_loop"
        return self.out.unpack(f"{loop}{(test, trip, initial, captured)}", len(initial))

    def region(self, prefix: str, block: Block, outer: list[Value], counted: bool = False) -> Code:
        """Write a function of the block's arguments and then of `outer`, and give its name."""
        with self.function(name := self.out.name(prefix), [*block.args, *outer]):
            self.block(block, args := self.get(block.args))
            index = [Code(f"{args[0]} + 1")] if counted else []
            self.out.write(f"return {(*index, *self.yielded(block))}")
        return name

    @contextmanager
    def tracing(self) -> Iterator[None]:
        was_traced, self.is_traced = self.is_traced, True
        yield
        self.is_traced = was_traced

    @contextmanager
    def entering(
        self, op: Op, outer: list[Value], carries: Sequence[Value] = ()
    ) -> Iterator[tuple[tuple[Code, ...], ...]]:
        """The operands and the captured values, cloned where torch would refuse them."""
        names = {value: self.values[value] for value in (*op.operands, *outer)}
        shared = self.memory.shared_inputs(names)
        for value, name in names.items():
            if value in shared:
                self.values[value] = self.out.let(name + CLONE)
            elif value in carries and value in self.memory.strided:
                self.values[value] = self.packed(name)
        yield tuple(self.get(op.operands)), tuple(self.get(outer))
        self.values.update(names)

    def yielded(self, block: Block, copied: Container[Value] = ()) -> list[Code]:
        """What a region yields, cloned where torch would refuse it."""
        results = []
        for value, shared in zip(block.results, self.memory.shared_results(block), strict=True):
            name = self.values[value]
            if shared or value in copied:
                name = Code(name + CLONE)
            elif value in self.memory.strided:
                name = self.packed(name)
            results.append(name)
        return results
