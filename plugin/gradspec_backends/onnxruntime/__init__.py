"""ONNX Runtime: an `InferenceSession` with the default graph optimizations."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from onnx import helper

from gradspec import Array, Unsupported
from gradspec.adapting import Refusal, translating
from gradspec_backends.onnx import OnnxBackend

__all__ = ["OnnxRuntime"]

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
PROVIDERS = {"cpu": CPU, "cuda": CUDA}

REFUSALS = (Refusal(r"NOT_IMPLEMENTED : (?:.* : )?(.*)", Unsupported, r"\1"),)


class OnnxRuntime(OnnxBackend):
    version = onnxruntime.__version__
    expectations = Path(__file__).with_name("expectations.yaml")
    emulated = {  # noqa: RUF012
        **OnnxBackend.emulated,
        "dropout": "turns off the optimizer that would remove a Dropout, even in training mode",
    }

    def __init__(self, device: str = "cpu", provider: str | None = None) -> None:
        kind, _, index = device.partition(":")
        self.provider = provider or PROVIDERS.get(kind, f"for device {device}")
        available = onnxruntime.get_available_providers()
        if self.provider not in available:
            others = ", ".join(available)
            raise ValueError(f"no execution provider {self.provider}; there are {others}")
        self._settings = (
            {"device_id": index or "0", "use_tf32": "0"} if self.provider == CUDA else {}
        )
        super().__init__({CPU: "cpu", CUDA: f"cuda:{index or 0}"}.get(self.provider, device))

    def engine_packages(self) -> list[str]:
        return ["onnxruntime"]

    def load(self, model: Any) -> Callable[[list[Array]], list[Array]]:
        options = onnxruntime.SessionOptions()
        if hasattr(os, "sched_getaffinity"):  # Its default counts cores that we may not have.
            options.intra_op_num_threads = len(os.sched_getaffinity(0))
        providers = [(self.provider, self._settings)]
        with translating(REFUSALS):
            session = onnxruntime.InferenceSession(
                model.SerializeToString(),
                options,
                providers,
                enable_fallback=False,
                disabled_optimizers=["EliminateDropout"],
            )
        if self.provider not in session.get_providers():  # It warns, and would run on the CPU.
            raise RuntimeError(f"{self.provider} did not start")
        names = [declared.name for declared in model.graph.input]
        ends = (*session.get_inputs(), *session.get_outputs())
        has_bf16 = any(end.type == "tensor(bfloat16)" for end in ends)

        def run(inputs: list[Array]) -> list[Array]:
            named = dict(zip(names, inputs, strict=True))
            with translating(REFUSALS):
                return _run_with_bf16(session, named) if has_bf16 else session.run(None, named)

        return run


def _run_with_bf16(session: Any, inputs: Mapping[str, Array]) -> list[Array]:
    """`session.run` converts no bfloat16 array, so this passes the bytes."""
    wrap = onnxruntime.OrtValue.ortvalue_from_numpy_with_onnx_type
    tensors = {
        name: wrap(x, helper.np_dtype_to_tensor_dtype(x.dtype)) for name, x in inputs.items()
    }
    return [
        np.frombuffer(
            ctypes.string_at(y.data_ptr(), y.tensor_size_in_bytes()),
            helper.tensor_dtype_to_np_dtype(y.element_type()),
        ).reshape(y.shape())
        for y in session.run_with_ort_values(None, tensors)
    ]
