"""Between NumPy's arrays and torch's tensors. Each direction copies."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

from gradspec.ir.types import NUMPY_NAMES, Array, numpy_dtype

TORCH_DTYPES: dict[str, torch.dtype] = {
    dtype: getattr(torch, name) for dtype, name in NUMPY_NAMES.items()
}


def to_torch(array: Array, dtype: str) -> Tensor:
    rounded = np.array(array, numpy_dtype(dtype), order="C")
    if dtype == "bf16":  # torch and ml_dtypes agree on the bits, but do not know each other.
        return torch.from_numpy(rounded.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(rounded)


def to_numpy(tensor: Tensor) -> Array:
    if tensor.dtype is torch.bfloat16:
        return tensor.detach().float().numpy().astype(numpy_dtype("bf16"), order="C")
    return tensor.detach().numpy().copy()


def widened(tensor: Tensor) -> Tensor:
    """Half-precision ops compute in f32 and round once."""
    return tensor.float() if tensor.dtype in (torch.float16, torch.bfloat16) else tensor
