"""Replaces each of the engine's ops, and passes containers through regions leaf by leaf."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest

from gradspec import Block, Op, Program, Value
from gradspec.analysis.paths import reachable
from gradspec_reference.dialect import DIALECT, SIGNATURES
from gradspec_reference.emitter import Emitter, Sym
from gradspec_reference.flow import move_edges
from gradspec_reference.lowering.containers import CONTAINER_OPS, Containers
from gradspec_reference.lowering.products import prod_derivative
from gradspec_reference.lowering.tensors import TENSOR_OPS, widened
from gradspec_reference.lowering.windows import WINDOW_OPS

LOWERINGS = {**TENSOR_OPS, **WINDOW_OPS, "prod_derivative": widened(prod_derivative)}


def without_dialect(differentiated: Program, source: Program) -> Block:
    """The body of `differentiated` in the language's ops. It keeps the values of `source`."""
    return _Lowerer(differentiated, source).block(differentiated.body)


def _true_arrays(program: Program) -> set[Value]:
    """The arrays that stem from an `array` op. They stay arrays; every other one is a cotangent."""
    ops = list(program.walk())
    writes = ((op.operands[0], op.result) for op in ops if op.name == "array_write")
    empty = (op.result for op in ops if op.name == "array")
    return reachable(empty, [*move_edges(ops), *writes], lambda value: True)


class _Lowerer:
    def __init__(self, differentiated: Program, source: Program) -> None:
        self.containers = Containers(differentiated.body)
        blocks = [source.body, *(region for op in source.walk() for region in op.regions)]
        self.written = {value for block in blocks for value in block.defined()}
        """The source's own values."""
        self.arrays = _true_arrays(differentiated)
        self.leaves: dict[Value, list[Value]] = {}
        """What stands for a value, where that is not the value itself."""

    def block(self, block: Block, added: Sequence[bool] = ()) -> Block:
        """`added` says, for each yielded value, whether autodiff made the region yield it."""
        out, args = Emitter(), self._define(block.args)
        self._ops(out, block)
        # Runtimes go wrong where a region yields a value twice, or one that it did not compute.
        # Only a source that does so itself should meet that.
        unshared = {result for op in out.ops for result in op.results}
        unshared.difference_update(
            self._get(value for value, new in zip(block.results, added, strict=False) if not new)
        )
        results = []
        for value, is_added in zip_longest(block.results, added):
            for leaf in self._get([value]):
                results.append(
                    out.emit("identity", leaf) if is_added and leaf not in unshared else leaf
                )
                unshared.discard(leaf)
        return Block(args, tuple(out.ops), tuple(results))

    def _ops(self, out: Emitter, block: Block) -> None:
        for op in block.ops:
            out.line = op.line
            if op.name in ("block", "recompute"):
                self._inline(out, op)
            elif op.name in DIALECT:
                self._lower(out, op)
            else:
                self._copy(out, op)

    def _inline(self, out: Emitter, op: Op) -> None:
        """With no gradient op left, nothing tells such a region from its statements."""
        (body,) = op.regions
        self._hand_on(out, op.operands, body.args)
        self._ops(out, body)
        self._hand_on(out, body.results, op.results)

    def _hand_on(self, out: Emitter, values: Sequence[Value], receivers: Sequence[Value]) -> None:
        for value, receiver in zip(values, receivers, strict=True):
            if receiver.type.kind == "tensor":
                out.append("identity", self._get([value]), [receiver])
            else:
                self.leaves[receiver] = list(self._get([value]))

    def _get(self, values: Iterable[Value]) -> tuple[Value, ...]:
        return tuple(leaf for value in values for leaf in self.leaves.get(value, [value]))

    def _define(self, values: Sequence[Value]) -> tuple[Value, ...]:
        for value in values:
            if value.type.kind != "tensor" and value not in self.arrays:
                self.leaves[value] = list(map(Value, self.containers.leaf_types(value.type)))
        return self._get(values)

    def _copy(self, out: Emitter, op: Op) -> None:
        control = SIGNATURES[op.name].control
        bodies = control.bodies(op) if control else ()
        added = [result not in self.written for result in op.results]
        regions = tuple(self.block(r, added if r in bodies else ()) for r in op.regions)
        operands, results = self._get(op.operands), self._define(op.results)
        out.insert(replace(op, operands=operands, results=results, regions=regions))

    def _lower(self, out: Emitter, op: Op) -> None:
        operands = [[Sym(out, leaf) for leaf in self._get([value])] for value in op.operands]
        if op.name in CONTAINER_OPS:
            made = getattr(self.containers, op.name)(out, op, *operands)
        else:
            arguments = DIALECT[op.name].arguments([x for [x] in operands], op.attrs)
            tensors = LOWERINGS[op.name](*arguments, **op.attrs)
            made = [[x] for x in (tensors if isinstance(tensors, list) else [tensors])]
        for result, leaves in zip(op.results, made, strict=True):
            values = [leaf.value for leaf in leaves]
            if result.type.kind == "tensor" and values[0].type != result.type:
                out.append("identity", values, [result])  # Later ops were typed against this one.
            else:
                self.leaves[result] = values
