"""StableHLO modules as text files, and tensors as NumPy's `.npy` files."""

from __future__ import annotations

from io import BytesIO

import numpy as np

from gradspec import Array
from gradspec.adapting import numpy_dtype
from gradspec_backends.folders import Layout


def _encode(array: Array) -> bytes:
    file = BytesIO()
    np.save(file, np.array(array, order="C"))
    return file.getvalue()


def _decode(content: bytes) -> Array:
    """The format has no bfloat16, so NumPy writes one as two raw bytes."""
    array: Array = np.load(BytesIO(content))
    return array.view(numpy_dtype("bf16")) if array.dtype == "V2" else array


LAYOUT = Layout(
    model_file="model.mlir",
    tensor_suffix=".npy",
    encode_model=str.encode,
    encode_tensor=_encode,
    decode_tensor=_decode,
)
