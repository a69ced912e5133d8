"""IREE, compiling StableHLO for the CPU."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from importlib import metadata
from pathlib import Path

import numpy as np
from iree import compiler, runtime

from gradspec import Array
from gradspec.adapting import Crashed, Refusal, translating
from gradspec_backends.stablehlo import StableHloBackend

__all__ = ["Iree"]

FLAGS = (
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=generic",
    # By default it changes the types of a module's arguments and results from f64 to f32.
    "--iree-input-demote-f64-to-f32=false",
)

# The compiler is a process of its own, and its Python raises one error whatever went wrong.
FAILURES = (
    Refusal(r"Error code: -(\d+)", Crashed, r"iree-compile was killed by signal \1"),
    Refusal(r"error: ([^\n]+)", RuntimeError, r"\1"),
)


class Iree(StableHloBackend):
    version = metadata.version("iree-base-compiler")
    expectations = Path(__file__).with_name("expectations.yaml")

    def __init__(self, device: str = "cpu") -> None:
        if device != "cpu":
            raise ValueError(f"this backend compiles for the CPU, and not for {device}")
        super().__init__(device)

    def engine_packages(self) -> list[str]:
        return ["iree"]

    def load(self, module: str) -> Callable[[list[Array]], Sequence[Array]]:
        with translating(FAILURES):
            binary = compiler.compile_str(module, input_type="stablehlo", extra_args=FLAGS)
        main = runtime.load_vm_flatbuffer(binary, driver="local-sync").main

        def run(inputs: list[Array]) -> Sequence[Array]:
            # Its Python gives None for no result, and a single one without a tuple.
            results = main(*inputs)
            if not isinstance(results, tuple):
                results = () if results is None else (results,)
            return [np.array(result.to_host()) for result in results]

        return run
