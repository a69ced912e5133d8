"""Importing this turns off the cache of compiled graphs of torch's lazy device, on Linux.

The cache takes `a * b * b` for `a * a * b`, so a case's result would depend on those before it.
torch has no public switch for it.
"""

import ctypes
from pathlib import Path

import torch

_library = ctypes.CDLL(Path(torch.__file__).parent / "lib/libtorch_cpu.so")
ctypes.c_int.in_dll(_library, "FLAGS_torch_lazy_compilation_cache_size").value = 0
