"""torch's graph mode: `cond`, `while_loop` and `scan`, with their own autograd."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

from gradspec import Backend, Executable, Program
from gradspec.adapting import PureExecutable
from gradspec_backends.torch.compiling import find_compiler
from gradspec_backends.torch.executable import REPLAYED, TorchExecutable

NO_COMPILER = "none"

SKIPS_DYNAMO = dict.fromkeys(
    ("if", "while", "for"), "calls the operator without Dynamo; api=public runs what users run"
)


class Torch(Backend):
    """`api` is "public" for the functions that users call, or "operators" for a quicker way in.

    The operators behind `cond` and `while_loop` have the same autograd, and skip Dynamo and its
    checks. `compiler` is a backend of `torch.compile`, by its name or as `module:callable`, and
    implies the public functions.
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

    def __init__(
        self, device: str = "cpu", compiler: str = NO_COMPILER, api: str | None = None
    ) -> None:
        if api not in (None, "public", "operators"):
            raise ValueError(f"api must be 'public' or 'operators', not '{api}'")
        if api == "operators" and compiler != NO_COMPILER:
            raise ValueError(
                "a compiler gets its regions through Dynamo, which api=operators skips"
            )
        self.compiler = compiler
        self._compiler = None if compiler == NO_COMPILER else find_compiler(compiler)
        self._public = api == "public" or self._compiler is not None

        self._device = torch.empty(0, device=device).device  # It turns "cuda" into "cuda:0".
        super().__init__(str(self._device))
        if self._device.type == "cuda":
            keep_full_precision()

        if self._compiler is not None:
            self.expectations = Path(__file__).with_name("expectations-compiled.yaml")
        elif self._public:
            self.expectations = Path(__file__).with_name("expectations-public.yaml")
        else:
            self.emulated = {**self.emulated, **SKIPS_DYNAMO}

    def engine_packages(self) -> list[str]:
        return ["torch"]

    def compile(self, program: Program) -> Executable:
        if self._public:
            forget_earlier_programs()
        return TorchExecutable(program, self._device, self._public, self._compiler)


def forget_earlier_programs() -> None:
    torch.compiler.reset()  # What Dynamo saw of one program changes how it traces the next.
    # A traced torch.func.jvp that raises leaves its levels open, and every later one would fail.
    torch._C._functorch.pop_dynamic_layer_stack_and_undo_to_depth(0)
    with suppress(RuntimeError):
        torch._C._exit_dual_level(level=0)


def keep_full_precision() -> None:
    """Turn off TF32, and the half-precision accumulators of matrix products, on CUDA."""
    matmul = torch.backends.cuda.matmul
    cudnn: Any = torch.backends.cudnn  # Its settings are made at run time.
    # The newer settings decide, but torch raises when it reads an older flag that disagrees.
    matmul.allow_tf32 = cudnn.allow_tf32 = False
    matmul.fp32_precision = cudnn.conv.fp32_precision = cudnn.rnn.fp32_precision = "ieee"
    matmul.allow_fp16_reduced_precision_reduction = False
    matmul.allow_bf16_reduced_precision_reduction = False
