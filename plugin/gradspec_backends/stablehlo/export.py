"""Traces a pure step with JAX, and gives its StableHLO."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import jax
from jax.interpreters import mlir

from gradspec import Array, NoGradient, Unsupported
from gradspec.adapting import translating
from gradspec_backends.jax import REFUSALS


def to_module(function: Callable[..., Any], inputs: Sequence[Array]) -> str:
    """The text of a module whose `main` takes the inputs, used or not, in their present shapes.

    What JAX cannot trace is `Unsupported`, so that no compiler is blamed for it.
    """
    # An array that is placed on a device would bring ops of the sharding dialect.
    specs = [jax.ShapeDtypeStruct(array.shape, array.dtype) for array in inputs]
    try:
        # Unlike `lower`, `export` expands the ops of CHLO, which are not part of StableHLO.
        with jax.enable_x64(True), translating(REFUSALS):
            exporter = jax.export.export(jax.jit(function, keep_unused=True), platforms=["cpu"])
            exported = exporter(*specs)
    except (NoGradient, Unsupported) as error:
        raise Unsupported(f"JAX, the front end: {error}") from error
    except Exception as error:
        raise Unsupported(f"JAX, the front end: {error!r:.200}") from error
    with mlir.make_ir_context():  # The default text would hold the path of each source file.
        return str(exported.mlir_module(serialized=False))


def output_count(module: str) -> int:
    with mlir.make_ir_context():
        parsed = mlir.ir.Module.parse(module)
        return len(mlir.ir.SymbolTable(parsed.operation)["main"].type.results)
