"""Rewrites the stand-in device's table of the dtypes that each op has on the CPU and not on CUDA.

The source is torch's OpInfo tables, whose module needs the `expecttest` package. Importing it
freezes torch's global flags, so the stand-in cannot read them itself.
"""

from __future__ import annotations

import importlib
import json
from pathlib import Path

import torch

from gradspec_reference.runtime.device import TORCH_DTYPES

TABLE = Path(__file__).parents[1] / "tests/reference/stand_in/cuda_lacks.json"
UP_TO_AMPERE = (53, 60, 70, 75, 80)


def main() -> None:
    # The tables ask which GPU is present, and without one they would leave out bfloat16.
    capabilities = importlib.import_module("torch.testing._internal.common_cuda")
    for capability in UP_TO_AMPERE:
        setattr(capabilities, f"SM{capability}OrLater", True)
    tables = importlib.import_module("torch.testing._internal.common_methods_invocations")
    lacks = {}
    for op in tables.op_db:
        only_on_cpu = set(op.supported_dtypes("cpu")) - set(op.supported_dtypes("cuda"))
        dtypes = [name for name, dtype in TORCH_DTYPES.items() if dtype in only_on_cpu]
        if dtypes and not op.variant_test_name and hasattr(torch.ops.aten, op.aten_name):
            lacks[op.aten_name] = " ".join(dtypes)
    table = {"torch": torch.__version__.partition("+")[0], "ops": dict(sorted(lacks.items()))}
    TABLE.write_text(json.dumps(table, indent=2) + "\n")


if __name__ == "__main__":
    main()
