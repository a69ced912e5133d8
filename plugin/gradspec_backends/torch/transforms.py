"""Writes calls, recomputation, custom gradients, `vmap` and forward mode, each in torch's form."""

from __future__ import annotations

from collections.abc import Sequence

from gradspec import Block, Op, Program, Value
from gradspec_backends.torch.regions import RegionWriter
from gradspec_backends.torch.source import Code


class TransformWriter(RegionWriter):
    def __init__(self, program: Program, features: frozenset[str], public: bool) -> None:
        super().__init__(program, features, public)
        self._functions: dict[tuple[str, bool], Code] = {}
        """A function is written once for the calls that torch traces, and once for the others."""

    def lower_call(self, op: Op) -> Sequence[Code]:
        """Dynamo traces a nested compile region once, and reuses it for each call."""
        key = op.attrs["function"], self.is_traced
        with self.entering(op, op.captures()) as (operands, captured):
            if key not in self._functions:
                with self.aside() as lines:
                    self.out.write("@torch.compiler.nested_compile_region")
                    self._functions[key] = self._body("function", op, op.captures())
                self.definitions += lines
        return self.out.unpack(f"{self._functions[key]}{(*operands, *captured)}", len(op.results))

    def lower_recompute(self, op: Op) -> Sequence[Code]:
        with self.entering(op, op.captures()) as (_, captured):
            block = self._body("block", op, op.captures())
        call = f"runtime.checkpoint({', '.join((block, *captured))}, use_reentrant=False)"
        return self.out.unpack(call, len(op.results))

    def lower_custom_gradient(self, op: Op) -> Sequence[Code]:
        """The class stands outside the step, since Dynamo cannot trace its definition."""
        (body, rule), outer = op.regions, op.captures()
        with self.entering(op, outer) as (operands, captured), self.aside() as lines:
            forward, backward = self.region("body", body, outer), self.region("rule", rule, outer)
            name = self.out.name("Custom")
            with self.out.under(f"class {name}(runtime.CustomGradient)"):
                self.out.write(f"forward = staticmethod({forward})")
                self._backward(op, backward)
        self.definitions += lines
        return self.out.unpack(f"{name}.apply{(*operands, *captured)}", len(op.results))

    def _backward(self, op: Op, rule: Code) -> None:
        """torch has a seed for every result and a gradient for every input, integers included."""
        seeds = {result: self.out.name() for result in op.results}
        self.out.write("@staticmethod")
        with self.out.under(f"def backward({', '.join(('ctx', *seeds.values()))})"):
            taken = [seed for result, seed in seeds.items() if result.type.is_float]
            call = f"{rule}({', '.join((*taken, '*ctx.saved_tensors'))})"
            found = iter(self.out.unpack(call, len(op.regions[1].results)))
            gradients = [next(found) if x.type.is_float else None for x in op.operands]
            self.out.write(f"return {(*gradients, *(None for _ in op.captures()))}")

    def lower_vmap(self, op: Op) -> Sequence[Code]:
        if not op.results:
            return []  # The body has no effects, and torch.vmap needs a result.
        with self.tracing():
            body = self._body("row", op, outer=[])
        call = f"torch.vmap({body}){tuple(self.get(op.operands))}"
        return [self.packed(result) for result in self.out.unpack(call, len(op.results))]

    def _body(self, prefix: str, op: Op, outer: list[Value]) -> Code:
        """Autograd sees into this function, so a result that feeds another leaves it as a copy."""
        (block,) = op.regions
        used = {value for inner in block.ops for value in inner.uses()}
        used.update(value for value in block.results if block.results.count(value) > 1)
        with self.function(name := self.out.name(prefix), [*block.args, *outer]):
            self.block(block, self.get(block.args))
            self.out.write(f"return {tuple(self.yielded(block, copied=used))}")
        return name

    def lower_pushforward(self, op: Op) -> Sequence[Code]:
        (block,), operands = op.regions, self.get(op.operands)
        primals, tangents = operands[: len(block.args)], operands[len(block.args) :]
        call = f"runtime.tangents{(self.replay(block), primals, tangents)}"
        return self.out.unpack(call, len(op.results))

    def replay(self, block: Block) -> Code:
        """Write the function that `torch.func` differentiates, and give its name."""
        with self.function(name := self.out.name("replay"), block.args), self.tracing():
            self.out.write(f"return {tuple(self.block(block, self.get(block.args)))}")
        return name
