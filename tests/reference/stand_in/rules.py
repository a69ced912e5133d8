"""What CUDA does that the CPU does not, as checks on one call of an ATen op."""

import json
from pathlib import Path

import torch

from gradspec_reference.runtime.device import TORCH_DTYPES

aten = torch.ops.aten

LACKS = {
    op: {TORCH_DTYPES[dtype] for dtype in dtypes.split()}
    for op, dtypes in json.loads(Path(__file__).with_name("cuda_lacks.json").read_text())[
        "ops"
    ].items()
}
TRANSFERS = (aten.copy_, aten._to_copy)
CHECK_INDICES_ON_DEVICE = (aten.index_select, aten.index_add_, aten.gather, aten.scatter_add_)
TF32_SETTINGS = {
    **dict.fromkeys((aten.mm, aten.bmm), torch.backends.cuda.matmul),
    **dict.fromkeys((aten.convolution, aten.convolution_backward), torch.backends.cudnn.conv),
}


def check_devices(op, tensors):
    """All operands are on one device, but that an elementwise op may read host scalars."""
    if op.overloadpacket in TRANSFERS:
        return
    written = tensors[0] if op._schema.is_mutable else None
    devices = {
        tensor.device
        for tensor in tensors
        if not (torch.Tag.pointwise in op.tags and is_host_scalar(tensor) and tensor is not written)
    }
    if len(devices) > 1:
        found = " and ".join(sorted(map(str, devices)))
        raise RuntimeError(f"{op} expected all tensors on the same device, but found {found}")


def is_host_scalar(tensor):
    return tensor.device.type == "cpu" and tensor.ndim == 0


def check_dtypes(op, tensors):
    if tensors[0].dtype in LACKS.get(op.overloadpacket.__name__, ()):
        raise NotImplementedError(f"{op} is not implemented for {tensors[0].dtype} on CUDA")


def uses_tf32(op):
    setting = TF32_SETTINGS.get(op.overloadpacket)
    return setting is not None and setting.fp32_precision == "tf32"


def rounded_to_tf32(tensor):
    """TF32 keeps 10 of float32's 23 bits of mantissa."""
    if tensor.dtype != torch.float32:
        return tensor
    return ((tensor.view(torch.int32) + 2**12) & -(2**13)).view(torch.float32)
