"""JAX: one jitted function per program, with `lax.cond`, `scan`, `while_loop` and `jax.vjp`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import jax

from gradspec import Array, Backend, Executable, Feed, NoGradient, Program, Unsupported
from gradspec.adapting import PureExecutable, Refusal, requests_inner_leaf, translating
from gradspec_backends.jax.counting import backward_counts
from gradspec_backends.jax.staging import StagedStep
from gradspec_backends.jax.tracing import FORWARD_MODE, DrawCounter

REFUSALS = (
    Refusal("Differentiation rule for (.*?) not implemented", NoGradient, r"no JVP rule for \1"),
    Refusal(
        "carry input and carry output must have equal types.*the shapes do not match",
        Unsupported,
        "the carries of scan and while_loop keep their shape",
    ),
    Refusal(
        "branches must have equal output types.*the shapes do not match",
        Unsupported,
        "both branches of lax.cond give one shape",
    ),
    Refusal(
        "Abstract tracer value encountered.*jnp.arange",
        Unsupported,
        "inside a region, no shape can depend on a value",
    ),
)


class Jax(Backend):
    version = jax.__version__
    expectations = Path(__file__).with_name("expectations.yaml")
    emulated = {  # noqa: RUF012
        **PureExecutable.EMULATED,
        **dict.fromkeys(FORWARD_MODE, "uses forward mode, since while_loop has no reverse mode"),
        "grad_in_region": "replays the outer ops inside the function that it differentiates",
        "grad_of_intermediate": "replays from the value, or from a zero added to it",
        "sparse_gradient": "computes it dense",
    }

    def __init__(self, device: str = "cpu") -> None:
        super().__init__(device)
        platform, _, index = device.partition(":")
        self._device = jax.devices(platform)[int(index or 0)]

    def compile(self, program: Program) -> Executable:
        return JaxExecutable(program, self._device)


class JaxExecutable(PureExecutable):
    def __init__(self, program: Program, device: Any) -> None:
        self._device = device
        super().__init__(program)

    def prepare(self, program: Program) -> Program:
        draws = "dropout" in program.features
        return super().prepare(DrawCounter(program).rewrite() if draws else program)

    def build(self, program: Program) -> Callable[..., Sequence[Any]]:
        forward_mode = not FORWARD_MODE.isdisjoint(self.program.features)
        self._staged = StagedStep(program, forward_mode)
        return self._staged

    def to_engine(self, array: Array) -> Any:
        with jax.enable_x64(True):
            return jax.device_put(array, self._device)

    def run(self, feed: Feed, fetch: Sequence[str]) -> Mapping[str, Array]:
        with jax.enable_x64(True), jax.default_device(self._device), translating(REFUSALS):
            return super().run(feed, fetch)

    def synchronize(self) -> None:
        jax.block_until_ready(self.results)

    def dump(self) -> str:
        return str(self._jaxpr())

    def op_counts(self) -> Mapping[str, int]:
        if not FORWARD_MODE.isdisjoint(self.program.features):
            raise Unsupported("JAX builds no backward for while_loop")
        if "parallel_do" in self.program.features:
            raise Unsupported("on one device, each place has a backward of its own")
        if requests_inner_leaf(self.program):
            raise Unsupported("a value inside a region cannot be an argument of jax.vjp")
        if self._staged.ranges:
            raise Unsupported("JAX cannot trace a shape that depends on a value before a run")
        return backward_counts(self._jaxpr())

    def _jaxpr(self) -> Any:
        with jax.enable_x64(True), translating(REFUSALS):
            return self._staged.jaxpr()
