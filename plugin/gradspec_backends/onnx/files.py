"""ONNX models and tensors as files."""

from __future__ import annotations

import numpy as np
import onnx
from onnx import numpy_helper

from gradspec_backends.folders import Layout

LAYOUT = Layout(
    model_file="model.onnx",
    tensor_suffix=".pb",
    encode_model=lambda model: model.SerializeToString(),
    encode_tensor=lambda array: numpy_helper.from_array(np.asarray(array)).SerializeToString(),
    decode_tensor=lambda content: numpy_helper.to_array(onnx.load_tensor_from_string(content)),
)
