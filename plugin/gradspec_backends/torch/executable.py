"""Runs a written step, and turns torch's refusals into the language's."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch._functorch import config as aot_config

from gradspec import Array, Feed, NoGradient, Program, Unsupported
from gradspec.adapting import PureExecutable, Refusal, numpy_dtype, outline_gradients, translating
from gradspec_backends.torch import runtime
from gradspec_backends.torch.compiling import NO_DOUBLE_BACKWARD, Backwards, Compiler, Stage
from gradspec_backends.torch.stages import StageWriter
from gradspec_backends.torch.writer import GLOBALS, Writer

REPLAYED = {
    "grad_in_region": "replays the outer ops inside torch.func.vjp",
    "no_grad": "replays the ops between the requested values and the targets",
}

REFUSALS = (
    Refusal(r"derivative for (\S+) is not implemented", NoGradient, r"no derivative for \1"),
    Refusal(r"forward AD with (\S+) that does not support", NoGradient, r"no tangent for \1"),
    Refusal(
        r"<TransformType\.Jvp|meta conversion to view functorch tensor"
        r"|^Expected FakeTensor.*torch\.func\.jvp",
        Unsupported,
        "torch.func.jvp has no rule for cond or a loop",
    ),
    Refusal(
        r"<TransformType\.Vmap|Cannot access storage of BatchedTensorImpl.*while_loop",
        Unsupported,
        "torch.vmap has no rule for while_loop",
    ),
    Refusal(
        r"^<TransformType\.Grad|^Expected FakeTensor.*torch\.func\.vjp",
        Unsupported,
        "a region differentiates only by torch.func, which has no rule for cond or while_loop",
    ),
    Refusal(
        "vmap: We do not support batching operators that can .* dynamic shape",
        Unsupported,
        "the rows of torch.vmap have one shape",
    ),
    Refusal(
        "don't yet support saved tensor hooks",
        Unsupported,
        "torch.func.vjp cannot enter a checkpoint",
    ),
    Refusal(  # A dynamic carry shows only at run time whether it changes its shape.
        r"carried_inputs and body_output to have same metadata.*\n.*differ in 'shape"
        r"|^stack expects each tensor to be equal size",  # It stacks the carries of all trips.
        Unsupported,
        "the carries of while_loop keep their shape",
    ),
    Refusal("does not currently support double backward", Unsupported, NO_DOUBLE_BACKWARD),
    Refusal(
        "does not support sparse Tensors|Cannot access storage of SparseTensorImpl",
        Unsupported,
        "what torch traces cannot hold a sparse gradient",
    ),
    Refusal(
        "Could not guard on data-dependent expression",
        Unsupported,
        "tracing needs a size that only the run gives",
    ),
    Refusal(
        "pad should be at most half of effective kernel size",
        Unsupported,
        "a pool's padding may be at most half of its kernel",
    ),
)


class TorchExecutable(PureExecutable):
    def __init__(
        self, program: Program, device: torch.device, public: bool, compiler: Compiler | None
    ) -> None:
        self._device, self._public, self._compiler = device, public, compiler
        self._emulations: dict[str, str] = {}
        self._backwards = Backwards(self._emulations)
        super().__init__(program)

    def build(self, program: Program) -> Callable[..., Sequence[Any]]:
        features = self.program.features
        program = self._outlined(program)
        names: dict[str, Any] = {**GLOBALS, "device": self._device, "gradients": runtime.gradients}
        if self._compiler is None:
            self._writer = Writer(program, features, self._public)
        else:
            self._writer = StageWriter(program, features)
            names["compiled"] = partial(Stage, compiler=self._compiler, notes=self._emulations)
            names["gradients"] = self._backwards
        self._emulations.update(self._writer.workarounds)
        exec(compile(self._writer.source, "<step>", "exec"), names)
        step: Callable[..., Sequence[Any]] = names["step"]
        return step

    def _outlined(self, program: Program) -> Program:
        """`torch.func` takes a function, inside which any gradient must be its own too."""
        features = self.program.features
        if "jvp" in features or {"grad_in_region", "higher_order"} <= features:
            if "grad_of_intermediate" in features:
                self._emulations["grad_of_intermediate"] = REPLAYED["no_grad"]
            return outline_gradients(program)
        if features.isdisjoint(REPLAYED):
            return program
        return outline_gradients(program, lambda request, depth: bool(depth or request.no_grad))

    def to_engine(self, array: Array) -> Tensor:
        if array.dtype.name == "bfloat16":
            return self.to_engine(array.astype(np.float32)).bfloat16()
        # NumPy gives an empty array strides of 0, which while_loop would hold a carry to.
        return torch.tensor(array, device=self._device).clone(memory_format=torch.contiguous_format)

    def to_numpy(self, tensor: Tensor) -> Array:
        if tensor.dtype == torch.bfloat16:
            return self.to_numpy(tensor.float()).astype(numpy_dtype("bf16"))
        return tensor.numpy(force=True)

    def run(self, feed: Feed, fetch: Sequence[str]) -> Mapping[str, Array]:
        self._backwards.gave_compiled_gradient = False
        with translating(REFUSALS), ExitStack() as settings:
            if not self._public:
                # Left to itself, torch.cond starts Dynamo on its branches, at ten times the cost.
                settings.enter_context(torch.compiler.set_stance("force_eager"))
            if self._compiler is not None and self._writer.retains_graph:
                # A compiled backward that reuses its saved tensors refuses to keep its graph, and
                # names this setting as the remedy.
                settings.enter_context(aot_config.patch(donated_buffer=False))
            return super().run(feed, fetch)

    def emulations(self) -> Mapping[str, str]:
        return self._emulations

    def synchronize(self) -> None:
        torch.get_device_module(self._device).synchronize(self._device)

    def dump(self) -> str:
        return self._writer.source
