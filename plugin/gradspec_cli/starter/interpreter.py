"""A gradspec backend. NumPy stands in for the engine: replace it with yours, op by op."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import gradspec

NUMPY_NAMES = {"f32": "float32", "f64": "float64", "i32": "int32", "i64": "int64", "bool": "bool"}

SAME_IN_NUMPY = """
    add subtract multiply divide floor_divide remainder negative abs sign square sqrt exp expm1 log
    log1p sin cos tanh floor ceil maximum minimum equal not_equal less less_equal greater
    greater_equal logical_and logical_or logical_xor logical_not isnan isfinite matmul
"""
REDUCTIONS = "sum prod mean max min any all argmax argmin"


def reduction(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, axis, keepdims: function(x, axis=axis, keepdims=keepdims)


def log_softmax(x: Any, axis: int) -> Any:
    shifted = x - x.max(axis, keepdims=True, initial=-np.inf)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


# One line per op: its operands, then its attributes by name. What is absent here is declined.
OPS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in SAME_IN_NUMPY.split()},
    **{name: reduction(getattr(np, name)) for name in REDUCTIONS.split()},
    **dict.fromkeys(["identity", "stop_gradient", "opaque"], lambda x: x),
    "constant": lambda value: value,
    "pow": np.power,
    "where": np.where,
    "clip": lambda x, low, high: x if low is None and high is None else np.clip(x, low, high),
    "var": lambda x, axis, correction, keepdims: x.var(axis, ddof=correction, keepdims=keepdims),
    "reshape": lambda x, shape: x.reshape(shape),
    "permute_dims": lambda x, axes: x.transpose(axes),
    "expand_dims": lambda x, axis: np.expand_dims(x, axis),
    "squeeze": lambda x, axis: x.squeeze(axis),
    "broadcast_to": lambda x, shape: np.broadcast_to(x, shape),
    "concat": lambda xs, axis: np.concatenate(xs, axis),
    "stack": lambda xs, axis: np.stack(xs, axis),
    "flip": lambda x, axis: np.flip(x, axis),
    "take": lambda x, indices, axis: np.take(x, indices, axis),
    "take_along_axis": lambda x, indices, axis: np.take_along_axis(x, indices, axis),
    "slice": lambda x, slices: x[tuple(slice(*bounds) for bounds in slices)],
    "full": lambda value, shape: np.full(shape, value),
    "zeros_like": lambda x: np.zeros_like(x),
    "ones_like": lambda x: np.ones_like(x),
    "arange": lambda start, stop, step: np.arange(start, stop, step),
    "astype": lambda x, dtype: x.astype(NUMPY_NAMES[dtype]),
    "dim": lambda x, axis: x.shape[axis],
    "relu": lambda x: np.maximum(x, 0),
    "sigmoid": lambda x: np.exp(-np.logaddexp(0, -x)),
    "softmax": lambda x, axis: np.exp(log_softmax(x, axis)),
    "log_softmax": log_softmax,
    "array": lambda element: [],
    "array_write": lambda array, i, value: [*array[:i], value, *array[i + 1 :]],
    "array_read": lambda array, i: array[i],
    "array_length": lambda array: len(array),
}


class Interpreter(gradspec.Walker):
    """Evaluates one step. For an engine that builds a graph, start from `--template graph`."""

    ops = OPS

    def __init__(self, program: gradspec.Program, batches: Mapping[str, list[Any]]) -> None:
        super().__init__(program)
        self.batches = batches

    def bind(self, value: gradspec.Value, native: Any) -> None:
        if value.type.kind == "tensor":  # NumPy widens some results, and gives scalars for rank 0.
            native = np.asarray(native, NUMPY_NAMES[value.type.dtype])
        super().bind(value, native)

    def lower_if(self, op: gradspec.Op) -> list[Any]:
        (predicate,), (then, otherwise) = self.operands(op), op.regions
        return self.block(then if predicate else otherwise)

    def lower_while(self, op: gradspec.Op) -> list[Any]:
        carries, (condition, body) = self.operands(op), op.regions
        while self.block(condition, carries)[0]:
            carries = self.block(body, carries)
        return carries

    def lower_for(self, op: gradspec.Op) -> list[Any]:
        count, *carries = self.operands(op)
        for index in range(count.item()):
            carries = self.block(op.regions[0], [index, *carries])
        return carries

    def lower_array_stack(self, op: gradspec.Op) -> list[Any]:
        (array,) = self.operands(op)
        return [np.stack(array) if array else np.zeros([n or 0 for n in op.result.type.shape])]

    def lower_read_state(self, op: gradspec.Op) -> list[Any]:
        return self.operands(op)

    def lower_assign(self, op: gradspec.Op) -> list[Any]:
        state, value = op.operands
        self.bind(state, self.values[value])
        return [self.values[value]]

    def lower_read(self, op: gradspec.Op) -> list[Any]:
        if not (batches := self.batches[op.attrs["reader"]]):
            raise gradspec.EndOfData(op.attrs["reader"])
        return [batches.pop(0)]


class Executable(gradspec.Executable):
    def __init__(self, program: gradspec.Program) -> None:
        self.program = program
        self.states = {name: state.initial for name, state in program.states.items()}
        self.batches = {name: list(reader.batches) for name, reader in program.readers.items()}

    def run(self, feed: Mapping[str, Any], fetch: Sequence[str]) -> dict[str, Any]:
        program = self.program
        step = Interpreter(program, self.batches)
        for name, value in program.inputs.items():
            if not value.type.admits(feed[name].shape):
                raise gradspec.BadFeed(f"{name} is {value.type}, not of shape {feed[name].shape}")
            step.bind(value, feed[name])
        for name, state in program.states.items():
            step.bind(state.handle, self.states[name])
        with np.errstate(all="ignore"):
            outputs = dict(zip(program.outputs, step.block(program.body), strict=True))
        # Only now, so that a step which raises changes no state.
        self.states = {name: step.values[state.handle] for name, state in program.states.items()}
        return {name: outputs[name] for name in fetch}

    def state(self) -> dict[str, Any]:
        return self.states

    def rewind(self, reader: str) -> None:
        self.batches[reader] = list(self.program.readers[reader].batches)


class StarterBackend(gradspec.Backend):
    version = np.__version__
    expectations = Path(__file__).with_name("expectations.yaml")
    unsupported = {  # noqa: RUF012
        "gradient": "forward only",
        "parallel_do": "one device only",
        "ragged": "dense tensors only",
        "f16": "no half precision",
        "bf16": "no half precision",
    }

    def __init__(self, device: str = "cpu") -> None:
        if device != "cpu":  # Or the results would credit a device that never ran.
            raise ValueError(f"NumPy runs on the cpu only, not on {device}")
        super().__init__(device)

    def compile(self, program: gradspec.Program) -> Executable:
        Interpreter.check(program)
        return Executable(program)
