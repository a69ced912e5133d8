"""PaddlePaddle's static graph: PIR on Paddle 3, the legacy IR on Paddle 2."""

from __future__ import annotations

from pathlib import Path

import paddle

from gradspec import Backend, Executable, Program
from gradspec.adapting import unroll_places
from gradspec_backends.paddle.builder import Builder
from gradspec_backends.paddle.executable import PaddleExecutable
from gradspec_backends.paddle.legacy import LegacyBuilder


class Paddle(Backend):
    version = paddle.__version__
    expectations = Path(__file__).with_name("expectations.yaml")

    def __init__(self, device: str = "cpu") -> None:
        super().__init__(device)
        self.place = paddle.set_device(device.replace("cuda", "gpu"))
        paddle.enable_static()
        self.builder = Builder if paddle.framework.in_pir_mode() else LegacyBuilder
        self.unsupported = self.builder.unsupported
        self.emulated = self.builder.emulated

    def compile(self, program: Program) -> Executable:
        unrolled = unroll_places(program)
        self.builder.check(unrolled)
        return PaddleExecutable(program, self.builder(unrolled), self.place)
