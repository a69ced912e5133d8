"""Importing this registers the torch device `standin`: CUDA's restrictions on the CPU's kernels.

    pytest --backend=reference --gradspec-device=standin \
        --gradspec-option import=tests.reference.stand_in

It refuses operands on different devices and the dtypes that CUDA lacks, rounds to TF32 where torch
is set to, and fails for good after an index out of range. It shows nothing about CUDA's own
kernels, or about work that is still queued.
"""

import weakref
from collections import Counter

import torch
from torch.utils._pytree import tree_leaves, tree_map_only
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

from . import rules

aten = torch.ops.aten
NAME = "standin"
COUNT = 4


class Driver:
    """`torch.standin`, with the part of `torch.cuda`'s interface that is used."""

    def __init__(self):
        self.asserted = False
        self.waits = 0
        """How often the host has waited for the device."""
        self._tensors_by_storage = Counter()
        self._allocated = self._peak = 0

    def is_available(self):
        return True

    def device_count(self):
        return COUNT

    def current_device(self):
        return 0

    def synchronize(self, device=None):
        self.waits += 1

    def max_memory_allocated(self, device=None):
        return self._peak

    def reset_peak_memory_stats(self, device=None):
        self._peak = self._allocated

    def hold(self, tensor, storage):
        key = storage.data_ptr(), storage.nbytes()
        if not self._tensors_by_storage[key]:
            self._allocated += storage.nbytes()
            self._peak = max(self._peak, self._allocated)
        self._tensors_by_storage[key] += 1
        weakref.finalize(tensor, self._release, key)

    def _release(self, key):
        self._tensors_by_storage[key] -= 1
        if not self._tensors_by_storage[key]:
            del self._tensors_by_storage[key]
            self._allocated -= key[1]


class OnDevice(torch.Tensor):
    """Says that it is on the device, and keeps its data in a host tensor."""

    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, held, device):
        index = device.index or 0
        if index >= COUNT:
            raise RuntimeError(f"invalid device ordinal {index}")
        self = torch.Tensor._make_wrapper_subclass(
            cls,
            held.shape,
            strides=held.stride(),
            storage_offset=held.storage_offset(),
            dtype=held.dtype,
            device=torch.device(NAME, index),
        )
        self.held = held
        driver.hold(self, held.untyped_storage())
        return self

    def __repr__(self):
        return f"{self.held!r} on {self.device}"

    @classmethod
    def __torch_dispatch__(cls, op, types, args=(), kwargs=None):
        return run(op, *args, **kwargs or {})


def run(op, *args, **kwargs):
    if driver.asserted:
        raise RuntimeError("device-side assert triggered")
    tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
    if tensors:
        rules.check_devices(op, tensors)
        rules.check_dtypes(op, tensors)
    device = kwargs.get("device") or next(t.device for t in tensors if isinstance(t, OnDevice))
    if op is aten.copy_.default and args[2:] == (True,):
        raise RuntimeError("a non_blocking copy may outlive its source")
    crosses = len({device.type, *(tensor.device.type for tensor in tensors)}) > 1
    if op is aten._local_scalar_dense.default or (crosses and op.overloadpacket in rules.TRANSFERS):
        driver.waits += 1

    wrappers = {id(getattr(tensor, "held", tensor)): tensor for tensor in tensors}
    args, kwargs = tree_map_only(OnDevice, lambda tensor: tensor.held, (args, kwargs))
    if "device" in kwargs:
        kwargs["device"] = torch.device("cpu")
    if rules.uses_tf32(op):
        args = tree_map_only(torch.Tensor, rules.rounded_to_tf32, args)
    try:
        made = op(*args, **kwargs)
    except (IndexError, RuntimeError) as error:
        if op.overloadpacket in rules.CHECK_INDICES_ON_DEVICE and "out of" in str(error):
            driver.asserted = True
            raise RuntimeError("device-side assert triggered") from None
        raise
    if device.type != NAME:
        return made
    if torch.Tag.inplace_view in op.tags:
        wrappers[id(made)].data = OnDevice(made, device)  # It takes on the new shape.
    if op._schema.is_mutable:
        return wrappers[id(made)]
    return tree_map_only(torch.Tensor, lambda held: OnDevice(held, device), made)


driver = Driver()
_setup_privateuseone_for_python_backend(NAME, driver)

# An op with no tensor operand reaches no subclass. torch builds the other factories from these.
_library = torch.library.Library("aten", "IMPL")
for _op in (aten.empty.memory_format, aten.empty_strided.default, aten.arange.default):
    _library.impl(_op, lambda *args, _op=_op, **kwargs: run(_op, *args, **kwargs), "PrivateUse1")
