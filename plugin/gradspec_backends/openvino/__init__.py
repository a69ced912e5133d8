"""OpenVINO, through its ONNX front end."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import openvino

from gradspec import Array, Unsupported
from gradspec.adapting import Refusal, translating
from gradspec_backends.onnx import OnnxBackend

__all__ = ["OpenVino"]

REFUSALS = (
    Refusal(
        r"No conversion rule found for operations?: ([\w, .-]+)", Unsupported, r"no rule for \1"
    ),
)


class OpenVino(OnnxBackend):
    version = openvino.__version__.partition("-")[0]
    expectations = Path(__file__).with_name("expectations.yaml")

    def __init__(self, device: str = "cpu") -> None:
        super().__init__(device)
        self._core = openvino.Core()
        self._target = device.upper().replace(":", ".")
        # By default it computes f32 in bf16 or f16 wherever the hardware has those.
        self._core.set_property(self._target, {"EXECUTION_MODE_HINT": "ACCURACY"})

    def load(self, model: Any) -> Callable[[list[Array]], Sequence[Array]]:
        with translating(REFUSALS):
            read = self._core.read_model(model.SerializeToString())
            compiled = self._core.compile_model(read, self._target)
        return lambda inputs: compiled(inputs).to_tuple()
