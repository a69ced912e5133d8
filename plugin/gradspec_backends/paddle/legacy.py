"""What differs in the legacy IR of Paddle 2: in-place loops, constants and readers."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import paddle

from gradspec import Array, Op, Program
from gradspec_backends.paddle.builder import Builder, placeholder
from gradspec_backends.paddle.executable import to_paddle
from gradspec_backends.paddle.lowering import Condition, Region

COPIED_CARRIES = "copies each carry's initial value, which the legacy while_loop overwrites"


class LegacyBuilder(Builder):
    # Paddle 2 has no `stable` to ask for.
    ops: ClassVar[Mapping[str, Callable[..., Any]]] = {
        **Builder.ops,
        "sort": lambda x, axis, descending: paddle.sort(x, axis, descending),
        "argsort": lambda x, axis, descending: paddle.argsort(x, axis, descending),
    }
    unsupported: ClassVar[Mapping[str, str]] = {"vmap": Builder.unsupported["vmap"]}
    emulated: ClassVar[Mapping[str, str]] = {
        **Builder.emulated,
        "while": COPIED_CARRIES,
        "for": COPIED_CARRIES,
    }

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._read_ops: dict[str, Any] = {}

    def op_names(self) -> list[str]:
        return [op.type for block in self.main.blocks for op in block.ops]

    def tensor(self, array: Array) -> Any:
        if array.dtype == "float64" and array.ndim and array.size:  # assign would make it float32.
            elements = [paddle.full([], number, "float64") for number in array.ravel().tolist()]
            return paddle.reshape(paddle.stack(elements), array.shape)
        return super().tensor(array)

    def loop(self, condition: Condition, body: Region, carries: list[Any]) -> Sequence[Any]:
        array = paddle.base.core.VarDesc.VarType.LOD_TENSOR_ARRAY
        copies = [carry if carry.type == array else paddle.assign(carry) for carry in carries]
        return super().loop(condition, body, copies)

    def seed(self, seed: Any, target: Any) -> Any:
        """Here a seed must be declared with the same dynamic dimensions as its target."""
        if seed.shape != target.shape:
            self.emulations["seed_shape"] = "declares a seed with its target's dynamic dimensions"
            seed = paddle.assign(seed)
            seed.desc.set_shape(target.shape)
        return seed

    def is_sparse(self, native: Any) -> bool:
        return bool(native.type == paddle.base.core.VarDesc.VarType.SELECTED_ROWS)

    def lower_read(self, op: Op) -> Sequence[Any]:
        reader = self.program.readers[op.attrs["reader"]]
        batch = placeholder(paddle.utils.unique_name.generate("batch"), reader.type)
        batch.stop_gradient = True
        block = self.main.global_block()
        if reader.name not in self.loaders:
            # Making a loader appends its first read op.
            loader = paddle.base.io.DataLoader.from_generator(
                [batch], len(reader.batches) + 1, use_double_buffer=False, iterable=False
            )
            loader.set_batch_generator(lambda: ([to_paddle(array)] for array in reader.batches))
            self.loaders[reader.name] = loader
            self._read_ops[reader.name] = block.ops[-1]
        else:
            self.emulations["second_read"] = "appends a read op, since a loader makes only one"
            source = self._read_ops[reader.name].input("Reader")
            block.append_op(type="read", inputs={"Reader": source}, outputs={"Out": [batch]})
        return [batch]
