"""Values, arrays, regions and state, as every mode of the adapter writes them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, TypeAlias

import numpy as np
import paddle
import paddle.nn.functional as F

from gradspec import Array, Block, GradientRequest, Op, Program, Unsupported, Value, Walker
from gradspec.adapting import differentiated_values, merge_index, numpy_dtype
from gradspec_backends.paddle.arrays import still_read
from gradspec_backends.paddle.custom_gradients import as_pylayer
from gradspec_backends.paddle.ops import ARITHMETIC, OPS, array_index

OPTIMIZERS: dict[str, Callable[..., Any]] = {
    "sgd": lambda lr, attrs, parameters: paddle.optimizer.SGD(lr, parameters),
    "momentum": lambda lr, attrs, parameters: paddle.optimizer.Momentum(
        lr, attrs["mu"], parameters
    ),
    "adam": lambda lr, attrs, parameters: paddle.optimizer.Adam(
        lr, attrs["beta1"], attrs["beta2"], attrs["eps"], parameters
    ),
}

Region: TypeAlias = Callable[..., list[Any]]
Condition: TypeAlias = Callable[..., Any]


class Lowering(Walker, ABC):
    """A subclass says where a state lives and how a gradient is asked for."""

    ops: ClassVar[Mapping[str, Callable[..., Any]]] = OPS
    unsupported: ClassVar[Mapping[str, str]] = {
        "reader": "PIR has no reader op; its DataLoader feeds from Python",
        "vmap": "Paddle has no vmap",
    }
    emulated: ClassVar[Mapping[str, str]] = {
        "parallel_do": "builds a copy of the body for each place, on one device",
    }

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.emulations: dict[str, str] = {}
        self.differentiated = differentiated_values(program)
        self._still_read = set(still_read(program))
        self._sparse_tables = {op.operands[0] for op in program.walk() if op.attrs.get("sparse")}

    @classmethod
    def check(cls, program: Program) -> None:
        super().check(program)
        copied = {array for _, array in still_read(program)}
        if copied and not copied.isdisjoint(differentiated_values(program)):
            raise Unsupported("Paddle writes an array in place, and has no copy with a gradient")
        for op in program.walk():
            if op.name == "batch_norm" and op.attrs["training"]:
                if op.attrs["unbiased"]:
                    raise Unsupported("Paddle's batch_norm stores only the biased variance")
                shape = op.result.type.shape
                if not op.attrs["skip_single"] and {shape[0], *shape[2:]} == {1}:
                    raise Unsupported("Paddle's batch_norm always skips a single element")

    # Values

    def bind(self, value: Value, native: Any) -> None:
        if value.stop_gradient is not None:
            native.stop_gradient = value.stop_gradient
        super().bind(value, native)

    def get(self, values: Iterable[Value]) -> list[Any]:
        natives = [self.state(v) if v.type.kind == "state" else self.values[v] for v in values]
        return [self.tensor(n) if isinstance(n, np.ndarray) else n for n in natives]

    def operands(self, op: Op) -> list[Any]:
        numbers = [isinstance(value.literal, int | float) for value in op.operands]
        if op.name in ("clip", "index_update"):
            numbers[0] = False
        elif op.name not in ARITHMETIC or all(numbers):
            return self.get(op.operands)
        return [
            self.values[value].item() if is_number else self.get([value])[0]
            for value, is_number in zip(op.operands, numbers, strict=True)
        ]

    def tensor(self, array: Array) -> Any:
        if not array.ndim or not array.size:
            return paddle.full(array.shape, array.item() if array.size else 0, array.dtype.name)
        if array.dtype.itemsize == 2:  # assign takes no array of 16-bit floats.
            return paddle.cast(self.tensor(array.astype("float32")), array.dtype.name)
        return paddle.assign(array)

    def lower_constant(self, op: Op) -> Sequence[Any]:
        # A literal operand stays an array until its op shows that it needs a tensor.
        array = op.attrs["value"]
        return [self.tensor(array) if op.result.literal is None else np.asarray(array)]

    def lower_full(self, op: Op) -> Sequence[Any]:
        (fill,), shape = op.operands, list(op.attrs["shape"])
        if fill.literal is None:  # paddle.full gives its fill value no gradient.
            return [paddle.broadcast_to(self.values[fill], shape)]
        return [paddle.full(shape, self.values[fill].item(), numpy_dtype(fill.type.dtype).name)]

    def lower_index_update(self, op: Op) -> Sequence[Any]:
        x, value, *indices = self.operands(op)
        # Paddle updates in place, and the old value may be named, or saved for a backward.
        return [self.update(paddle.assign(x), merge_index(op.attrs["slices"], indices), value)]

    @abstractmethod
    def update(self, x: Any, index: tuple[Any, ...], value: Any) -> Any: ...

    # Arrays

    def taken(self, taker: Op | Block, values: Sequence[Value]) -> list[Any]:
        """The natives, with a copy of each array that is read again after `taker` has it."""
        return [
            self.array_copy(native) if (taker, value) in self._still_read else native
            for value, native in zip(values, self.get(values), strict=True)
        ]

    def array_copy(self, array: Any) -> Any:
        self.emulations["array_copy"] = "copies an array, since Paddle writes arrays in place"
        return paddle.assign(array)

    def lower_array(self, op: Op) -> Sequence[Any]:
        array = paddle.tensor.create_array(numpy_dtype(op.result.type.dtype).name)
        array.stop_gradient = not op.result.type.is_float
        return [array]

    def lower_array_write(self, op: Op) -> Sequence[Any]:
        array, i, element = self.taken(op, op.operands)
        return [paddle.tensor.array_write(element, array_index(i), array)]

    # Regions

    def region(self, block: Block, args: Iterable[Any] = ()) -> list[Any]:
        self.block(block, args)
        return self.taken(block, block.results)

    def lower_if(self, op: Op) -> Sequence[Any]:
        then, otherwise = op.regions
        (predicate,) = self.get(op.operands)
        return self.branch(predicate, lambda: self.region(then), lambda: self.region(otherwise))

    def lower_while(self, op: Op) -> Sequence[Any]:
        condition, body = op.regions
        if not op.operands:  # while_loop demands a carry.
            unused = [paddle.zeros([], "int64")]
            self.loop(lambda _: self.block(condition)[0], lambda c: [*self.block(body), c], unused)
            return ()
        return self.loop(
            lambda *carries: self.block(condition, carries)[0],
            lambda *carries: self.region(body, carries),
            self.carries(op, op.operands),
        )

    def lower_for(self, op: Op) -> Sequence[Any]:
        # Under to_static too it gets a counter, since `for` over a constant range is unrolled.
        (body,), (count,) = op.regions, map(array_index, self.get(op.operands[:1]))

        def trip(i: Any, *carries: Any) -> list[Any]:
            yielded = self.region(body, (i, *carries))
            return [i + 1, *yielded]

        carries = self.carries(op, op.operands[1:])
        return self.loop(lambda i, *_: i < count, trip, [paddle.zeros([], "int64"), *carries])[1:]

    def carries(self, loop: Op, initial: Sequence[Value]) -> list[Any]:
        """What a loop starts from."""
        return self.taken(loop, initial)

    @abstractmethod
    def branch(self, predicate: Any, then: Region, otherwise: Region) -> Sequence[Any]: ...

    @abstractmethod
    def loop(self, condition: Condition, body: Region, carries: list[Any]) -> Sequence[Any]: ...

    # State

    @abstractmethod
    def state(self, handle: Value) -> Any:
        """The tensor that holds a state."""

    def lower_declare(self, op: Op) -> Sequence[Any]:
        self.get(op.operands)
        return ()

    def lower_read_state(self, op: Op) -> Sequence[Any]:
        (state,) = self.get(op.operands)
        # A sparse gradient reaches the optimizer only from a lookup in the parameter itself.
        is_table = op.result in self._sparse_tables and op.result.name is None
        return [state if is_table else paddle.assign(state)]

    def lower_assign(self, op: Op) -> Sequence[Any]:
        state, value = self.get(op.operands)
        stopped, flag = value.detach(), state.stop_gradient
        paddle.assign(stopped, state)
        state.stop_gradient = flag  # The legacy IR passes the flag of `stopped` on to the state.
        return [stopped]

    def lower_batch_norm(self, op: Op) -> Sequence[Any]:
        attrs = op.attrs
        x, mean, var, *affine = self.get(op.operands)
        given = dict(zip(attrs["present"], affine, strict=True))
        scale, bias = given.get("scale"), given.get("bias")
        settings = attrs["training"], attrs["momentum"], attrs["eps"]
        return [F.batch_norm(x, mean, var, scale, bias, *settings)]

    # Gradients

    def lower_custom_gradient(self, op: Op) -> Sequence[Any]:
        return as_pylayer(self, op, closure=False)

    def loss(self, request: GradientRequest) -> Any:
        """Paddle's losses have one element, and the gradient of a sum is the seed of ones."""
        (loss,) = self.get(request.targets)
        return loss if request.targets[0].type.size == 1 else paddle.sum(loss)

    def dense(self, gradient: Any, x: Any) -> Any:
        """A gradient as the language gives it: zeros for none, and all rows of a sparse one."""
        if gradient is None:
            return paddle.zeros_like(x)
        return (
            paddle.add_n([paddle.zeros_like(x), gradient]) if self.is_sparse(gradient) else gradient
        )

    def is_sparse(self, native: Any) -> bool:
        return bool(native.is_selected_row_type())
