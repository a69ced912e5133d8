"""Traces a pure block: regions become `lax` control flow, and the rest JAX's transforms."""

from __future__ import annotations

import copy
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import jax
import jax.numpy as jnp
from jax import lax

from gradspec import Block, Op, Program, Type, Value, Walker
from gradspec.adapting import Operand, Rewriter, Signature
from gradspec_backends.jax.counting import scope_of
from gradspec_backends.jax.ops import OPS, Tensor

Function: TypeAlias = Callable[..., list[Tensor]]

KEYED_DROPOUT = Signature(
    "keyed_dropout",
    "`dropout` with a seed.",
    (Operand("x"), Operand("draw", shared=False)),
    infer=lambda x, draw, **attrs: x,
)

FORWARD_MODE = frozenset({"grad_through_while", "grad_through_dynamic_for"})
"""The features that rule out reverse mode: JAX cannot transpose `while_loop`."""


class DrawCounter(Rewriter):
    """Seeds each `dropout` from a counter in the state, since JAX has no stateful generator."""

    adds = (KEYED_DROPOUT,)

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.counter = self.variable("<draws>", Type("i64"))

    def lower_dropout(self, op: Op) -> Sequence[Value]:
        draw = self.out.emit("add", self.out.emit("read_state", self.counter), 1)
        operands = (*self.get(op.operands), self.out.emit("assign", self.counter, draw))
        return self.out.infer("keyed_dropout", *operands, **op.attrs)


class Tracer(Walker):
    ops = OPS

    def __init__(self, program: Program, forward_mode: bool) -> None:
        super().__init__(program)
        self.forward_mode = forward_mode
        self.jitted: dict[Hashable, Function] = {}
        """The functions that were called so far, by name and by what they close over."""

    def bind(self, value: Value, native: Any) -> None:
        super().bind(value, lax.stop_gradient(native) if value.stop_gradient else native)

    def lower(self, op: Op) -> Sequence[Any]:
        with jax.named_scope(scope_of(op)):
            return super().lower(op)

    def traced(self, values: Iterable[Value]) -> list[Value]:
        """Leaves out the constants, which NumPy holds."""
        return [value for value in values if isinstance(self.values[value], jax.Array)]

    def function(self, block: Block, passed: Sequence[Value] = ()) -> Function:
        """The block as a function of its arguments, and then of the captures in `passed`.

        JAX may trace a function again later, so it closes over what it captures now.
        """
        block = replace(block, args=(*block.args, *passed))
        captured = {value: self.values[value] for value in block.captures()}

        def call(*args: Tensor) -> list[Tensor]:
            tracer = copy.copy(self)
            tracer.values = dict(captured)
            return tracer.block(block, args)

        return call

    def lower_pow(self, op: Op) -> Any:
        """`x ** 2` is `lax.integer_pow`, whose derivatives are not those of `x ** 2.0`."""
        (x, exponent), written = self.get(op.operands), op.operands[1].literal
        is_whole = op.result.type.is_float and written in range(-16, 17)
        return [jnp.pow(x, int(written) if is_whole else exponent)]

    def lower_if(self, op: Op) -> Any:
        (predicate,) = self.get(op.operands)
        return self.branch(jnp.reshape(predicate, ()), *map(self.function, op.regions))

    def lower_while(self, op: Op) -> Any:
        condition, body = map(self.function, op.regions)
        trip, initial = self.carried(lambda _, *carries: body(*carries), self.get(op.operands))
        return lax.while_loop(
            lambda carries: jnp.reshape(condition(*carries)[0], ()),
            lambda carries: trip(None, *carries),
            initial,
        )

    def lower_for(self, op: Op) -> Any:
        """`fori_loop` is `scan` if the count is known while tracing, and else `while_loop`."""
        count, *initial = self.get(op.operands)
        trip, initial = self.carried(self.function(op.regions[0]), initial)
        count = count.astype("int64")
        return lax.fori_loop(0, count, lambda i, carries: trip(jnp.int64(i), *carries), initial)

    def lower_call(self, op: Op) -> Any:
        key = op.attrs["function"], *map(id, self.get(op.captures()))
        if key not in self.jitted:
            self.jitted[key] = jax.jit(self.function(op.regions[0]))
        return self.jitted[key](*self.get(op.operands))

    def lower_recompute(self, op: Op) -> Any:
        return jax.checkpoint(self.function(op.regions[0]))()

    def lower_vmap(self, op: Op) -> Any:
        return jax.vmap(self.function(op.regions[0]))(*self.get(op.operands))

    def lower_custom_gradient(self, op: Op) -> Any:
        """A rule cannot close over a tracer, so the captures are arguments with no gradient."""
        passed = self.traced(op.captures())
        body, rule = (self.function(region, passed) for region in op.regions)
        function = jax.custom_vjp(body)

        def forward(*args: Tensor) -> Any:
            results = function(*args)
            return results, (*results, *args)

        def backward(saved: Sequence[Tensor], cotangents: Sequence[Tensor]) -> Any:
            seeds = [g for g, y in zip(cotangents, op.results, strict=True) if y.type.is_float]
            found = iter(rule(*seeds, *saved))
            gradients = [next(found) if x.type.is_float else None for x in op.operands]
            return *gradients, *[None] * len(passed)

        function.defvjp(forward, backward)
        return function(*self.get((*op.operands, *passed)))

    def lower_pushforward(self, op: Op) -> Any:
        operands, count = self.get(op.operands), len(op.regions[0].args)
        return self.jvp(self.function(op.regions[0]), operands[:count], operands[count:])

    def lower_vjp(self, op: Op) -> Any:
        operands, count = self.get(op.operands), len(op.results)
        return self.vjp(self.function(op.regions[0]), operands[:count], operands[count:])

    # Inside `shard_map`, these have types to reconcile.

    def branch(self, predicate: Tensor, then: Function, otherwise: Function) -> Any:
        return lax.cond(predicate, then, otherwise)

    def carried(self, trip: Function, initial: list[Tensor]) -> tuple[Function, list[Tensor]]:
        """A loop's body, which takes the index first, and its initial carries."""
        return trip, initial

    def jvp(self, function: Function, primals: list[Tensor], tangents: list[Tensor]) -> Any:
        return jax.jvp(function, primals, list(map(jnp.asarray, tangents)))[1]

    def vjp(self, function: Function, primals: list[Tensor], seeds: list[Tensor]) -> Any:
        if not self.forward_mode:
            return jax.vjp(function, *primals)[1](seeds)

        def weighted(*args: Tensor) -> Tensor:
            return sum(jnp.sum(y * seed) for y, seed in zip(function(*args), seeds, strict=True))

        gradients = jax.jacfwd(weighted, argnums=tuple(range(len(primals))))(*primals)
        return [g.astype(x.dtype) for g, x in zip(gradients, primals, strict=True)]
