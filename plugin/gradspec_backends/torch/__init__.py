"""torch's graph mode: `torch.cond` and `torch.while_loop`, with their own autograd."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from gradspec import Array, Backend, Executable, Feed, NoGradient, Program, Unsupported
from gradspec.adapting import PureExecutable, Refusal, numpy_dtype, outline_gradients, translating
from gradspec_backends.torch.writer import GLOBALS, Writer

NO_COMPILER = "none"

REPLAYED = {
    "grad_in_region": "replays the outer ops inside torch.func.vjp",
    "no_grad": "replays the ops between the requested values and the targets",
}

REFUSALS = (
    Refusal(r"derivative for (\S+) is not implemented", NoGradient, r"no derivative for \1"),
    Refusal(
        r"^<TransformType\.Grad",
        Unsupported,
        "a region differentiates only by torch.func, which has no rule for cond or while_loop",
    ),
    Refusal(  # A dynamic carry shows only at run time whether it changes its shape.
        r"carried_inputs and body_output to have same metadata.*\n.*differ in 'shape"
        r"|^stack expects each tensor to be equal size",  # It stacks the carries of all trips.
        Unsupported,
        "the carries of while_loop keep their shape",
    ),
    Refusal(
        "aot_autograd does not currently support double backward",
        Unsupported,
        "a backward that AOTAutograd compiled cannot be differentiated",
    ),
)


class Torch(Backend):
    """`compiler` is a backend of `torch.compile` for the whole step.

    With "none" nothing is compiled: `cond` and `while_loop` go straight to their operators, which
    trace a region only to differentiate it.
    """

    version = str(torch.__version__).partition("+")[0]
    expectations = Path(__file__).with_name("expectations.yaml")
    unsupported = {  # noqa: RUF012
        "op_counts": "autograd builds no backward before a run",
        "shape_changing_carry": "the carries of while_loop keep their shape",
    }
    emulated = {  # noqa: RUF012
        **PureExecutable.EMULATED,
        **REPLAYED,
        "aliased_result": "clones it, since a region may not yield an input or one tensor twice",
        "aliased_view": "clones it, since a region's inputs and results may not share memory",
    }

    def __init__(self, device: str = "cpu", compiler: str = NO_COMPILER) -> None:
        super().__init__(device)
        # Listing them imports Dynamo, whose seconds would else count against the first case.
        if compiler not in (NO_COMPILER, *torch.compiler.list_backends(())):
            raise ValueError(
                f"compiler must be '{NO_COMPILER}' or a backend of torch.compile, such as "
                f"'eager', 'aot_eager' or 'inductor', not '{compiler}'"
            )
        self.compiler = compiler
        self._device = torch.empty(0, device=device).device

    def compile(self, program: Program) -> Executable:
        if self.compiler != NO_COMPILER:
            torch.compiler.reset()  # What Dynamo saw of one program changes how it traces the next.
        return TorchExecutable(program, self._device, self.compiler)


class TorchExecutable(PureExecutable):
    def __init__(self, program: Program, device: torch.device, compiler: str) -> None:
        self._device, self._compiler = device, compiler
        super().__init__(program)

    def build(self, program: Program) -> Callable[..., Sequence[Any]]:
        if not self.program.features.isdisjoint(REPLAYED):
            program = outline_gradients(
                program, lambda request, depth: bool(depth or request.no_grad)
            )
        self._source = Writer(program, self.program.features).source
        namespace: dict[str, Any] = {**GLOBALS, "device": self._device}
        exec(compile(self._source, "<step>", "exec"), namespace)
        step: Callable[..., Sequence[Any]] = namespace["step"]
        return (
            step if self._compiler == NO_COMPILER else torch.compile(step, backend=self._compiler)
        )

    def to_engine(self, array: Array) -> torch.Tensor:
        if array.dtype.name == "bfloat16":
            return self.to_engine(array.astype(np.float32)).bfloat16()
        # NumPy gives an empty array strides of 0, which while_loop would hold a carry to.
        return torch.tensor(array, device=self._device).clone(memory_format=torch.contiguous_format)

    def to_numpy(self, tensor: torch.Tensor) -> Array:
        if tensor.dtype == torch.bfloat16:
            return self.to_numpy(tensor.float()).astype(numpy_dtype("bf16"))
        return tensor.numpy(force=True)

    def run(self, feed: Feed, fetch: Sequence[str]) -> Mapping[str, Array]:
        # Left to itself, torch.cond starts Dynamo on its branches, at ten times the cost.
        stance = "force_eager" if self._compiler == NO_COMPILER else "default"
        with torch.compiler.set_stance(stance), translating(REFUSALS):
            return super().run(feed, fetch)

    def synchronize(self) -> None:
        torch.get_device_module(self._device).synchronize(self._device)

    def dump(self) -> str:
        return self._source
