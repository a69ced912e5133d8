"""The torch device, and the passage of arrays to and from it."""

from __future__ import annotations

from contextlib import AbstractContextManager
from functools import cache

import numpy as np
import torch
import torch._lazy.ts_backend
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
        if torch.device(name).type == "lazy":
            _start_lazy()
        device = torch.empty(1, device=name).device
    except _REFUSALS as error:
        cause = str(error).strip().partition("\n")[0].partition(". ")[0]
        raise ValueError(f"torch cannot use the device '{name}': {cause}") from None
    if device != HOST:
        _require_full_precision()
    return device


@cache
def _start_lazy() -> None:
    torch._lazy.ts_backend.init()  # type: ignore[no-untyped-call]


def _require_full_precision() -> None:
    """By default, CUDA and the devices that follow its flags trade digits for speed."""
    matmul, cudnn = torch.backends.cuda.matmul, torch.backends.cudnn
    matmul.allow_fp16_reduced_precision_reduction = False
    matmul.allow_bf16_reduced_precision_reduction = False
    matmul.allow_tf32 = cudnn.allow_tf32 = False
    if torch.__version__ >= "2.7":
        matmul.allow_fp16_accumulation = False
    if torch.__version__ >= "2.9":  # These outrank `allow_tf32`.
        matmul.fp32_precision = "ieee"
        cudnn.conv.fp32_precision = cudnn.rnn.fp32_precision = "ieee"  # type: ignore[attr-defined]


def without_autograd(device: torch.device) -> AbstractContextManager[object]:
    """Inference mode makes each call cheaper, but devices that trace their ops fail under it."""
    return torch.inference_mode() if device == HOST else torch.no_grad()


def synchronize(device: torch.device) -> None:
    """Wait until the device has done all that it was given."""
    if device.type == "lazy":
        torch._lazy.mark_step(wait=True)
    elif device.type == "mps":
        torch.mps.synchronize()
    elif module := getattr(torch, device.type, None):  # Not all support `torch.accelerator`.
        module.synchronize(device)


def take_peak_memory(device: torch.device) -> int | None:
    """The most bytes in tensors since the last call, if the device counts them as CUDA does."""
    module = getattr(torch, device.type, None)
    if module is None or not hasattr(module, "reset_peak_memory_stats"):
        return None
    peak: int = module.max_memory_allocated(device)
    module.reset_peak_memory_stats(device)
    return peak


def missing_dtypes(device: torch.device) -> dict[str, str]:
    missing = {}
    for name, dtype in TORCH_DTYPES.items():
        try:
            one = torch.ones(1, dtype=dtype, device=device)
            torch.mul(one, one)
        except _REFUSALS:
            missing[name] = f"the device {device} has no {name}"
    return missing


def to_tensor(array: Array, device: torch.device, *, borrowed: bool = False) -> Tensor:
    """A copy, so that the caller's array and the engine's values cannot change each other.

    An array that is only `borrowed` is not copied, if torch can take it as it is.
    """
    # NumPy calls a reversed axis of one element contiguous, but torch takes no negative stride.
    if borrowed and min(array.strides, default=0) >= 0:
        copy = np.require(array, requirements=("C", "A", "W"))
    else:
        copy = np.array(array, order="C")
    if copy.dtype.kind == "V":  # bfloat16, which torch cannot take from NumPy.
        return torch.from_numpy(copy.view(np.int16)).view(torch.bfloat16).to(device)
    return torch.from_numpy(copy).to(device)


def to_array(tensor: Tensor, *, handed_over: bool = False) -> Array:
    """A copy, unless the engine has no further use for the tensor."""
    copy = tensor.to(HOST, copy=not handed_over, memory_format=torch.contiguous_format).contiguous()
    if copy.dtype == torch.bfloat16:
        return copy.view(torch.int16).numpy().view(numpy_dtype("bf16"))
    return copy.numpy()


def scalar_to_device(scalar: Tensor, device: torch.device) -> Tensor:
    """A copy would wait for the device, or with `non_blocking` outlive its source. A fill takes the
    number along as an argument."""
    if scalar.device != HOST or device == HOST:
        return scalar
    return torch.full((), scalar.item(), dtype=scalar.dtype, device=device)


def host_scalar(number: int | bool) -> Tensor:
    return torch.full((), number, device=HOST)
