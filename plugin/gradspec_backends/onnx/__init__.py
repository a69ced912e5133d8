"""Any runtime that loads ONNX models. This needs `onnx`, and no runtime in particular."""

from gradspec_backends.onnx.backend import OnnxBackend
from gradspec_backends.onnx.standard import Onnx

__all__ = ["Onnx", "OnnxBackend"]
