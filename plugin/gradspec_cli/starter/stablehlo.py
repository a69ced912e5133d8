"""Runs gradspec's programs, backward graphs included, on a compiler that takes StableHLO.

IREE stands in for yours. Replace it in `load` and in `version`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from importlib import metadata
from pathlib import Path

from iree import compiler, runtime

from gradspec import Array
from gradspec_backends.stablehlo import StableHloBackend


class StarterBackend(StableHloBackend):
    version = metadata.version("iree-base-compiler")
    expectations = Path(__file__).with_name("expectations.yaml")
    unsupported = {  # noqa: RUF012
        **StableHloBackend.unsupported,
        **dict.fromkeys(["f64", "bf16"], "not set up for it yet"),
    }

    def load(self, module: str) -> Callable[[list[Array]], Sequence[Array]]:
        binary = compiler.compile_str(module, input_type="stablehlo", target_backends=["llvm-cpu"])
        main = runtime.load_vm_flatbuffer(binary, driver="local-sync").main

        def run(inputs: list[Array]) -> Sequence[Array]:
            results = main(*inputs)
            return [y.to_host() for y in (results if isinstance(results, tuple) else [results])]

        return run
