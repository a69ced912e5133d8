"""Hands a step to a backend of `torch.compile`, and notes whatever runs outside that backend."""

from __future__ import annotations

import pkgutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch._dynamo import exc as dynamo_errors
from torch.autograd.function import BackwardCFunction
from torch.autograd.graph import Node

from gradspec import Unsupported
from gradspec.adapting import Refusal, translating
from gradspec_backends.torch import runtime

Compiler: TypeAlias = str | Callable[..., Any]
Function: TypeAlias = Callable[..., Sequence[Tensor]]

REGION_NODES = ("Cond", "WhileLoop", "Scan", "InvokeSubgraph", "ApplyTemplate")
"""How the names of the nodes begin by which eager autograd differentiates a region."""

NO_DOUBLE_BACKWARD = "a backward that AOTAutograd compiled cannot be differentiated"
LOST_PATH = Refusal(
    "does not require grad|not have been used in the graph",
    Unsupported,
    NO_DOUBLE_BACKWARD,
)


def find_compiler(name: str) -> Compiler:
    """The backend that is registered under `name`, or that it names as `module:callable`."""
    if name in torch.compiler.list_backends(()):
        return name
    module, _, attribute = name.partition(":")
    if not attribute or module.endswith(".py"):
        raise ValueError(
            "compiler must be 'none', module:callable or a backend of torch.compile, such as "
            f"'eager', 'aot_eager' or 'inductor', not '{name}'"
        )
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)  # It comes last, so that it shadows nothing that is installed.
    found: object = pkgutil.resolve_name(name)
    if not callable(found):
        raise ValueError(f"compiler '{name}' is of type {type(found).__name__}, and not callable")
    return found


class Stage:
    """A function that holds no gradient request, compiled as one graph if Dynamo can.

    By default, `torch.compile` runs what it cannot capture in Python and says nothing, and a loop
    that is differentiated is among those things. `fullgraph=True` captures that loop, and raises
    at anything else, so that `notes` can say what the default then leaves out.
    """

    def __init__(self, function: Function, compiler: Compiler, notes: dict[str, str]) -> None:
        self._function, self._compiler, self._notes = function, compiler, notes
        self._whole = torch.compile(function, backend=compiler, fullgraph=True)
        self._in_pieces: Function | None = None

    def __call__(self, *args: Tensor) -> Sequence[Tensor]:
        if self._in_pieces is None:
            try:
                return self._whole(*args)
            except (dynamo_errors.Unsupported, dynamo_errors.FailOnRecompileLimitHit) as error:
                cause = str(error).partition("\n")[0]
                self._notes["graph_break"] = f"part of the step ran outside the compiler: {cause}"
                self._in_pieces = torch.compile(self._function, backend=self._compiler)
        return self._in_pieces(*args)


class Backwards:
    """Takes the gradients of one step, and notes in `notes` a backward that the compiler lacks.

    A compiler that takes a backward over leaves a node of its own, as AOTAutograd does.
    """

    def __init__(self, notes: dict[str, str]) -> None:
        self._notes = notes
        self.gave_compiled_gradient = False
        """Whether a gradient that is to be differentiated again came from the compiler."""

    def __call__(self, targets: list[Tensor], *rest: Any, **options: Any) -> list[Tensor]:
        nodes = [node for node in _ancestors(targets) if node.next_functions]
        functions = [node.name() for node in nodes if isinstance(node, BackwardCFunction)]
        is_compiled = bool(functions) and not any(f.startswith(REGION_NODES) for f in functions)
        if nodes and not is_compiled:
            self._notes["eager_backward"] = "autograd ran a backward outside the compiler"
        if not self.gave_compiled_gradient:
            self.gave_compiled_gradient = is_compiled and "create_graph" in options
            return runtime.gradients(targets, *rest, **options)
        # Such a gradient may record no graph. Zeros for the lost path would be ours, not torch's.
        with translating([LOST_PATH]):
            return runtime.gradients(targets, *rest, **{**options, "allow_unused": False})


def _ancestors(tensors: Iterable[Tensor]) -> Iterator[Node]:
    pending, seen = [tensor.grad_fn for tensor in tensors], set()
    while pending:
        node = pending.pop()
        if node is not None and node not in seen:
            seen.add(node)
            yield node
            pending += (earlier for earlier, _ in node.next_functions)
