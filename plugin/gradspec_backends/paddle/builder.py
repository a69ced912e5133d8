"""Builds a Paddle program in PIR: regions, state and gradients."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import paddle
import paddle.nn.functional as F

from gradspec import Array, Block, GradientRequest, Op, Program, Type, Unsupported, Value, Walker
from gradspec.adapting import numpy_dtype
from gradspec_backends.paddle.arrays import still_read
from gradspec_backends.paddle.ops import ARITHMETIC, OPS, array_index

OPTIMIZERS: dict[str, Callable[..., Any]] = {
    "sgd": lambda lr, attrs: paddle.optimizer.SGD(lr),
    "momentum": lambda lr, attrs: paddle.optimizer.Momentum(lr, attrs["mu"]),
    "adam": lambda lr, attrs: paddle.optimizer.Adam(
        lr, attrs["beta1"], attrs["beta2"], attrs["eps"]
    ),
}


class Builder(Walker):
    ops = OPS
    unsupported: ClassVar[Mapping[str, str]] = {
        "reader": "PIR has no reader op; its DataLoader feeds from Python",
    }
    emulated: ClassVar[Mapping[str, str]] = {
        "parallel_do": "builds a copy of the body for each place, on one device",
    }

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.main, self.startup = paddle.static.Program(), paddle.static.Program()
        self.feed_names = {value: f"input_{k}" for k, value in enumerate(program.externals)}
        self.state_names = {s.handle: f"state_{k}" for k, s in enumerate(program.states.values())}
        self.loaders: dict[str, Any] = {}
        self._still_read = set(still_read(program))
        self._sparse_tables = {op.operands[0] for op in program.walk() if op.attrs.get("sparse")}

    def build(self) -> dict[str, Any]:
        """Fill `main` and `startup`, and return the outputs by name."""
        with paddle.static.program_guard(self.main, self.startup), paddle.utils.unique_name.guard():
            for value in (*self.program.inputs.values(), *self.program.lengths.values()):
                self.bind(value, placeholder(self.feed_names[value], value.type))
            outputs = self.block(self.program.body)
        return dict(zip(self.program.output_names, outputs, strict=True))

    def op_names(self) -> list[str]:
        """The name of every op that was built, in every block."""

        def names(block: Any) -> Iterable[str]:
            for op in block.ops:
                yield op.name().removeprefix("pd_op.").rstrip("_")
                for region in op.blocks():
                    yield from names(region)

        return list(names(self.main.global_block()))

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
        if op.name == "clip":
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

    # Arrays

    def taken(self, taker: Op | Block, values: Sequence[Value]) -> list[Any]:
        """The natives, with a copy of each array that is read again after `taker` has it."""
        return [
            paddle.assign(native) if (taker, value) in self._still_read else native
            for value, native in zip(values, self.get(values), strict=True)
        ]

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
        results = paddle.static.nn.cond(
            *self.get(op.operands),
            lambda: self.region(then) or None,
            lambda: self.region(otherwise) or None,
        )
        return results or ()

    def lower_while(self, op: Op) -> Sequence[Any]:
        condition, body = op.regions
        if not op.operands:  # while_loop demands a carry.
            unused = [paddle.zeros([], "int64")]
            self.loop(lambda _: self.block(condition)[0], lambda c: [*self.block(body), c], unused)
            return ()
        return self.loop(
            lambda *carries: self.block(condition, carries)[0],
            lambda *carries: self.region(body, carries),
            self.taken(op, op.operands),
        )

    def lower_for(self, op: Op) -> Sequence[Any]:
        (body,), (count, *carries) = op.regions, self.taken(op, op.operands)
        count = array_index(count)

        def trip(i: Any, *carries: Any) -> list[Any]:
            yielded = self.region(body, (i, *carries))
            return [i + 1, *yielded]

        return self.loop(lambda i, *_: i < count, trip, [paddle.zeros([], "int64"), *carries])[1:]

    def loop(
        self, condition: Callable[..., Any], body: Callable[..., Any], carries: list[Any]
    ) -> Sequence[Any]:
        return list(paddle.static.nn.while_loop(condition, body, carries))

    # State

    def state(self, handle: Value) -> Any:
        """Created on first mention, which is its declaration unless parallel_do was unrolled."""
        if handle not in self.values:
            (state,) = (state for state in self.program.states.values() if state.handle is handle)
            # The executable loads the initial value into the scope, as from a checkpoint.
            zeros = paddle.nn.initializer.Constant(0)
            attr = paddle.ParamAttr(self.state_names[handle], zeros, trainable=state.trainable)
            shape, dtype = list(state.type.shape), numpy_dtype(state.type.dtype).name
            self.bind(handle, paddle.static.create_parameter(shape, dtype, attr=attr))
        return self.values[handle]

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
        if attrs["training"] and attrs["unbiased"]:
            raise Unsupported("Paddle's batch_norm stores only the biased variance")
        shape = op.result.type.shape
        if attrs["training"] and not attrs["skip_single"] and {shape[0], *shape[2:]} == {1}:
            raise Unsupported("Paddle's batch_norm always skips a single element")
        x, mean, var, *affine = self.get(op.operands)
        given = dict(zip(attrs["present"], affine, strict=True))
        scale, bias = given.get("scale"), given.get("bias")
        settings = attrs["training"], attrs["momentum"], attrs["eps"]
        return [F.batch_norm(x, mean, var, scale, bias, *settings)]

    # Gradients

    def lower_grad(self, op: Op) -> Sequence[Any]:
        request = GradientRequest.of(op)
        targets, wrt = self.get(request.targets), self.get(request.wrt)
        seeds = list(map(self.seed, self.get(request.seeds), targets))
        gradients = paddle.static.gradients(targets, wrt, seeds or None, self.get(request.no_grad))
        return list(map(self.dense, gradients or [None], wrt))

    def seed(self, seed: Any, target: Any) -> Any:
        return seed

    def lower_append_backward(self, op: Op) -> Sequence[Any]:
        request = GradientRequest.of(op)
        leaves = self.get(request.wrt)
        pairs = paddle.static.append_backward(self.loss(request), leaves, self.get(request.no_grad))
        found = {id(leaf): gradient for leaf, gradient in pairs}
        return [self.dense(found.get(id(leaf)), leaf) for leaf in leaves]

    def lower_minimize(self, op: Op) -> Sequence[Any]:
        request = GradientRequest.of(op)
        (rate,) = request.learning_rate
        optimizer = OPTIMIZERS[op.attrs["optimizer"]](float(rate.literal or 0), op.attrs)
        # An optimizer's rate must be a number, but a parameter's own rate may be a tensor.
        rated = self.get(request.wrt) if rate.literal is None else []
        for parameter in rated:
            parameter.optimize_attr["learning_rate"] = paddle.cast(
                self.values[rate], parameter.dtype
            )
        # To Paddle, any state that does not stop gradients is trainable.
        variables = [s.handle for s in self.program.states.values() if not s.trainable]
        enabled = [v for v in variables if v.stop_gradient is False and v in self.values]
        optimizer.minimize(self.loss(request), no_grad_set=self.get([*request.no_grad, *enabled]))
        for parameter in rated:
            parameter.optimize_attr["learning_rate"] = 1.0
        return ()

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


def placeholder(name: str, type: Type) -> Any:
    shape = [-1 if n is None else n for n in type.shape]
    data = paddle.static.data(name, shape, numpy_dtype(type.dtype).name)
    data.stop_gradient = not type.is_float
    return data
