"""OpenVINO, through its ONNX front end."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import openvino

from gradspec import Array, Unsupported
from gradspec.adapting import Refusal, numpy_dtype, translating
from gradspec_backends.onnx import OnnxBackend

__all__ = ["OpenVino"]

BF16 = numpy_dtype("bf16")
REFUSALS = (
    Refusal(r"No conversion rule found for operations?: ([^\n]+)", Unsupported, r"no rule for \1"),
    Refusal("Training mode is not supported", Unsupported, "its Dropout is for inference only"),
    Refusal("sequence pattern is not supported", Unsupported, "it cannot carry this sequence"),
    # Its message starts with a check that is the same for every op that fails to convert.
    Refusal(r"validating ONNX node '<Node\((\w+)[^\n]*\n([^\n]+)", RuntimeError, r"\1: \2"),
)


class OpenVino(OnnxBackend):
    version = openvino.__version__.partition("-")[0]
    expectations = Path(__file__).with_name("expectations.yaml")
    unsupported = {  # noqa: RUF012
        **OnnxBackend.unsupported,
        "f64": "its documented precisions end at f32, in which it would compute",
    }

    def __init__(self, device: str = "cpu") -> None:
        super().__init__(device)
        self._core = openvino.Core()
        self._target = device.upper().replace(":", ".")
        # By default it computes f32 in bf16 or f16 wherever the hardware has those.
        self._core.set_property(self._target, {"EXECUTION_MODE_HINT": "ACCURACY"})

    def engine_packages(self) -> list[str]:
        return ["openvino"]

    def load(self, model: Any) -> Callable[[list[Array]], list[Array]]:
        with translating(REFUSALS):
            read = self._core.read_model(model.SerializeToString())
            request = self._core.compile_model(read, self._target).create_infer_request()

        def run(inputs: list[Array]) -> list[Array]:
            request.infer([_to_tensor(x) for x in inputs])
            return [_to_array(y) for y in request.output_tensors]

        return run


def _to_tensor(x: Array) -> Any:
    """Its Python passes the bits of bfloat16 as float16, in both directions."""
    if x.dtype != BF16:
        return x
    return openvino.Tensor(x.view("float16"), openvino.Shape(x.shape), openvino.Type.bf16)


def _to_array(y: Any) -> Array:
    array: Array = y.data.copy()
    return array.view(BF16) if y.element_type == openvino.Type.bf16 else array
