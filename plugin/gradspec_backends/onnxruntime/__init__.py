"""ONNX Runtime, forward only: `If`, `Loop` and sequences."""

from __future__ import annotations

import ctypes
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from onnx import helper, printer
from onnxruntime.capi import onnxruntime_pybind11_state as errors

from gradspec import Array, Backend, BadFeed, Executable, Program, Unsupported
from gradspec.adapting import PureExecutable
from gradspec_backends.onnxruntime.export import Exporter

__all__ = ["OnnxRuntime"]

PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


class OnnxRuntime(Backend):
    version = onnxruntime.__version__
    expectations = Path(__file__).with_name("expectations.yaml")
    unsupported = {"gradient": "ONNX Runtime has no autodiff"}  # noqa: RUF012
    emulated = {  # noqa: RUF012
        "end_of_data": "ONNX has no readers, so the adapter feeds the batches and finds their end",
        "captured_result": "copies an outer value that a region yields, as ONNX Runtime demands",
        "parallel_do": "runs a copy of the body for each place, on one device",
    }

    def __init__(self, device: str = "cpu", provider: str | None = None) -> None:
        super().__init__(device)
        self.provider = provider or PROVIDERS.get(device)
        available = onnxruntime.get_available_providers()
        if self.provider not in available:  # ONNX Runtime would warn, and run on the CPU.
            wanted = self.provider or f"for device {device}"
            raise ValueError(f"no execution provider {wanted}; there are {', '.join(available)}")

    def compile(self, program: Program) -> Executable:
        return OnnxExecutable(program, self.provider)


class OnnxExecutable(PureExecutable):
    buffers_arrays = False
    checks_shapes = False

    def __init__(self, program: Program, provider: str | None) -> None:
        self.provider = provider
        super().__init__(program)

    def build(self, program: Program) -> Callable[..., Sequence[Array]]:
        self.model = Exporter(program).model()
        options = onnxruntime.SessionOptions()
        if hasattr(os, "sched_getaffinity"):  # Its default counts cores that we may not have.
            options.intra_op_num_threads = len(os.sched_getaffinity(0))
        with _translated_errors():
            self.session = onnxruntime.InferenceSession(
                self.model.SerializeToString(), options, [self.provider], enable_fallback=False
            )
        return self._call

    def _call(self, *arrays: Array) -> list[Array]:
        names = (declared.name for declared in self.model.graph.input)
        inputs = dict(zip(names, arrays, strict=True))
        with _translated_errors():
            if "bf16" in self.program.features:
                return _run_with_bf16(self.session, inputs)
            return list(self.session.run(None, inputs))

    def dump(self) -> str:
        return str(printer.to_text(self.model))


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


@contextmanager
def _translated_errors() -> Iterator[None]:
    try:
        yield
    except errors.NotImplemented as error:
        raise Unsupported(str(error).rpartition(" : ")[2]) from error
    except errors.InvalidGraph as error:
        if "seq(tensor(bfloat16))" in str(error):
            raise Unsupported("ONNX has no sequences of bfloat16") from error
        raise
    except errors.InvalidArgument as error:
        if re.search(r"(Got invalid dimensions|Invalid rank) for input", str(error)):
            raise BadFeed(str(error)) from error
        raise
