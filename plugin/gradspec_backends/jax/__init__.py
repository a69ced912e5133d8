"""JAX: one jitted function per program, with `lax.cond`, `scan`, `while_loop` and `jax.vjp`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import jax

from gradspec import Array, Backend, Executable, Feed, NoGradient, Program, Unsupported
from gradspec.adapting import (
    PureExecutable,
    Refusal,
    expand_minimize,
    requests_inner_leaf,
    translating,
)
from gradspec_backends.jax.counting import backward_counts
from gradspec_backends.jax.placement import PlacedStep
from gradspec_backends.jax.places import devices_of
from gradspec_backends.jax.staging import StagedStep
from gradspec_backends.jax.tracing import FORWARD_MODE, DrawCounter, Tracer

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
        "Abstract tracer value encountered.*jnp.arange|Shapes must be 1D sequences of concrete"
        "|Array boolean indices must be concrete",
        Unsupported,
        "inside a region, no shape can depend on a value",
    ),
    Refusal(
        r"can't apply forward-mode autodiff \(jvp\) to a custom_vjp",
        Unsupported,
        "while_loop has only forward mode, and custom_vjp only reverse mode",
    ),
    Refusal(
        "Cannot do a non-empty jnp.take",
        Unsupported,
        "tracing refuses to index an empty axis, even in a region that does not run",
    ),
)


class Jax(Backend):
    """With `places=unrolled`, `parallel_do` never goes to `shard_map`."""

    version = jax.__version__
    expectations = Path(__file__).with_name("expectations.yaml")
    emulated = {  # noqa: RUF012
        **{key: how for key, how in PureExecutable.EMULATED.items() if key != "parallel_do"},
        **dict.fromkeys(FORWARD_MODE, "uses forward mode, since while_loop has no reverse mode"),
        "grad_in_region": "replays the outer ops inside the function that it differentiates",
        "grad_of_intermediate": "replays from the value, or from a zero added to it",
        "sparse_gradient": "computes it dense",
    }

    def __init__(self, device: str = "cpu", places: str = "native") -> None:
        if places not in ("native", "unrolled"):
            raise ValueError(f"places is native or unrolled, not '{places}'")
        platform, _, index = device.partition(":")
        present = {str(k): found for k, found in enumerate(devices_of(platform))}
        if (chosen := present.pop(index or "0", None)) is None:
            raise ValueError(f"JAX has no device {device}, only {len(present)} of that platform")
        super().__init__("cpu" if chosen.platform == "cpu" else str(chosen))
        jax.config.update("jax_traceback_filtering", "off")  # A failure shows JAX's own frames.
        self._devices = [chosen, *present.values()]
        self._native = places == "native"

    def engine_packages(self) -> list[str]:
        return ["jax"]

    def compile(self, program: Program) -> Executable:
        return JaxExecutable(program, self._devices, self._native)


class JaxExecutable(PureExecutable):
    _step: StagedStep | PlacedStep

    def __init__(self, program: Program, devices: Sequence[Any], native: bool) -> None:
        self._devices, self._native = devices, native
        self._forward_mode = not FORWARD_MODE.isdisjoint(program.features)
        super().__init__(program)

    def prepare(self, program: Program) -> Program:
        draws = "dropout" in program.features
        return expand_minimize(DrawCounter(program).rewrite() if draws else program)

    def build(self, program: Program) -> Callable[..., Sequence[Any]]:
        if "parallel_do" in self.program.features:
            self._step = PlacedStep(program, self._forward_mode, self._devices, self._native)
        else:
            self._step = StagedStep(program, partial(Tracer, forward_mode=self._forward_mode))
        return self._step

    def to_engine(self, array: Array) -> Any:
        with jax.enable_x64(True):
            return jax.device_put(array, self._devices[0])

    def run(self, feed: Feed, fetch: Sequence[str]) -> Mapping[str, Array]:
        with self._tracing():
            return super().run(feed, fetch)

    def synchronize(self) -> None:
        jax.block_until_ready(self.results)

    def emulations(self) -> Mapping[str, str]:
        return self._step.emulations

    def dump(self) -> str:
        with self._tracing():
            return str(self._step.jaxpr())

    def op_counts(self) -> Mapping[str, int]:
        if self._forward_mode:
            raise Unsupported("JAX builds no backward for while_loop")
        if requests_inner_leaf(self.program):
            raise Unsupported("a value inside a region cannot be an argument of jax.vjp")
        with self._tracing():
            jaxpr = self._step.jaxpr()
        if "parallel_do" in self.emulations():
            raise Unsupported("on one device, each place has a backward of its own")
        if "run_time_size" in self.emulations():
            raise Unsupported("JAX cannot trace a shape that depends on a value before a run")
        return backward_counts(jaxpr)

    @contextmanager
    def _tracing(self) -> Iterator[None]:
        """Off the CPU, the default precision would round `f32` operands to TF32 or `bf16`."""
        device = self._devices[0]
        precision = None if device.platform == "cpu" else "highest"
        with (
            jax.enable_x64(True),
            jax.default_device(device),
            jax.default_matmul_precision(precision),
            translating(REFUSALS),
        ):
            yield
