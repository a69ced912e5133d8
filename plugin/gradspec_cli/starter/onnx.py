"""Runs gradspec's programs, backward graphs included, on a runtime that loads ONNX models.

ONNX Runtime stands in for yours. Replace it in `load` and in `version`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import onnxruntime

from gradspec import Array, Unsupported
from gradspec.adapting import Refusal, translating
from gradspec_backends.onnx import OnnxBackend

# An error that matches one of these is a stated limit. Any other counts as a failure.
REFUSALS = [
    Refusal(r"Could not find an implementation for (\w+)", Unsupported, r"no kernel for \1")
]


class StarterBackend(OnnxBackend):
    version = onnxruntime.__version__
    expectations = Path(__file__).with_name("expectations.yaml")
    unsupported = {**OnnxBackend.unsupported, "bf16": "no kernels for it yet"}  # noqa: RUF012

    def load(self, model: Any) -> Callable[[list[Array]], Sequence[Array]]:
        with translating(REFUSALS):
            session = onnxruntime.InferenceSession(model.SerializeToString())
        names = [declared.name for declared in model.graph.input]
        return lambda inputs: session.run(None, dict(zip(names, inputs, strict=True)))
