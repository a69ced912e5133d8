"""PaddlePaddle: the static graph of Paddle 3 or 2, or Paddle 3's `to_static`."""

from __future__ import annotations

import os
from pathlib import Path

import paddle

from gradspec import Backend, Executable, Program
from gradspec.adapting import unroll_places
from gradspec_backends.paddle.builder import Builder
from gradspec_backends.paddle.executable import PaddleExecutable
from gradspec_backends.paddle.expansion import expand
from gradspec_backends.paddle.legacy import LegacyBuilder
from gradspec_backends.paddle.stages import plan
from gradspec_backends.paddle.to_static import DynamicLowering, ToStaticExecutable

MODES = ("static", "to_static", "prim")


class Paddle(Backend):
    """`mode` says how a program reaches Paddle.

    "static" builds it with `paddle.static`. "to_static" writes it as dynamic-graph code under
    `paddle.jit.to_static`, and "prim" does so with ops decomposed into primitives.
    """

    version = paddle.__version__
    expectations = Path(__file__).with_name("expectations.yaml")

    def __init__(self, device: str = "cpu", mode: str = "static") -> None:
        if mode not in MODES:
            raise ValueError(f"mode must be one of {', '.join(MODES)}, not '{mode}'")
        self.place = paddle.set_device(device.replace("cuda", "gpu"))
        super().__init__(paddle.get_device().replace("gpu", "cuda"))
        if self.device.startswith("cuda"):  # These two switches allow TF32.
            paddle.base.core.set_cublas_switch(False)
            paddle.base.core.set_cudnn_switch(False)

        paddle.enable_static()
        self.builder = Builder if paddle.framework.in_pir_mode() else LegacyBuilder
        self.is_static = mode == "static"
        if not self.is_static:
            if self.builder is LegacyBuilder:
                raise ValueError(f"mode={mode} needs Paddle 3, and this is {self.version}")
            paddle.disable_static(self.place)
            # The converter would wrap each error in another, which starts with a line of source.
            os.environ["TRANSLATOR_DISABLE_NEW_ERROR"] = "1"
        if mode == "prim":
            # to_static sets both for itself where it has the CINN compiler, which needs a GPU.
            paddle.base.core._set_prim_all_enabled(True)
            paddle.set_flags({"FLAGS_prim_enable_dynamic": True})
        lowering = self.builder if self.is_static else DynamicLowering
        self.unsupported, self.emulated = lowering.unsupported, lowering.emulated

    def engine_packages(self) -> list[str]:
        return ["paddle"]

    def compile(self, program: Program) -> Executable:
        unrolled = unroll_places(program)
        if self.is_static:
            expanded, emulations = expand(unrolled)
            self.builder.check(expanded)
            builder = self.builder(expanded)
            builder.emulations |= emulations
            return PaddleExecutable(program, builder, self.place)
        DynamicLowering.check(expand(unrolled)[0])
        return ToStaticExecutable(program, plan(unrolled))
