"""The torch device, and the passage of arrays to and from it."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

from gradspec.ir.types import NUMPY_NAMES, Array, numpy_dtype

HOST = torch.device("cpu")
TORCH_DTYPES: dict[str, torch.dtype] = {
    dtype: getattr(torch, name) for dtype, name in NUMPY_NAMES.items()
}

# torch reports a missing device or dtype with any of these, depending on the device.
_REFUSALS = (RuntimeError, AssertionError, TypeError, ImportError)


def open_device(name: str) -> torch.device:
    """The device, proven to work and set to full precision. There is no fall-back."""
    try:
        device = torch.empty(1, device=name).device
    except _REFUSALS as error:
        cause = str(error).strip().partition("\n")[0].partition(". ")[0]
        raise ValueError(f"torch cannot use the device '{name}': {cause}") from None
    if device.type == "cuda":
        torch.backends.cuda.matmul.allow_tf32 = False
        torch.backends.cudnn.allow_tf32 = False
    return device


def missing_dtypes(device: torch.device) -> dict[str, str]:
    missing = {}
    for name, dtype in TORCH_DTYPES.items():
        try:
            one = torch.ones(1, dtype=dtype, device=device)
            torch.mul(one, one)
        except _REFUSALS:
            missing[name] = f"the device {device} has no {name}"
    return missing


def to_tensor(array: Array, device: torch.device) -> Tensor:
    """A copy, so that the caller's array and the engine's values cannot change each other."""
    copy = np.array(array, order="C")
    if copy.dtype.kind == "V":  # bfloat16, which torch cannot take from NumPy.
        return torch.from_numpy(copy.view(np.int16)).view(torch.bfloat16).to(device)
    return torch.from_numpy(copy).to(device)


def to_array(tensor: Tensor) -> Array:
    copy = tensor.to(HOST, copy=True, memory_format=torch.contiguous_format)
    if copy.dtype == torch.bfloat16:
        return copy.view(torch.int16).numpy().view(numpy_dtype("bf16"))
    return copy.numpy()


def host_scalar(number: int | bool) -> Tensor:
    return torch.full((), number, device=HOST)
