"""Builds ops from ordinary-looking expressions, so that a gradient rule can be one line."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from gradspec import Block, Op, Type, Value
from gradspec.ir.builder import Builder
from gradspec_reference.dialect import SIGNATURES, StackType


class Emitter(Builder):
    """A builder of one block in the engine's dialect, in which equal numbers are one constant."""

    def __init__(self, line: int = 0) -> None:
        super().__init__(SIGNATURES, line)
        self._numbers: dict[tuple[str, float], Value] = {}

    def number(self, number: float, dtype: str) -> Value:
        if (dtype, number) not in self._numbers:
            self._numbers[dtype, number] = super().number(number, dtype)
        return self._numbers[dtype, number]

    def zero(self, type: Type) -> Value:
        return self.append("zero", (), [Value(type)])[0]


def _operator(name: str, *, reflected: bool = False) -> Callable[[Sym, SymOrNumber], Sym]:
    return lambda a, b: emit(name, b, a) if reflected else emit(name, a, b)


class Sym:
    """A value, and the emitter that takes the ops made from it."""

    __slots__ = ("emitter", "value")

    def __init__(self, emitter: Emitter, value: Value) -> None:
        self.emitter = emitter
        self.value = value

    @property
    def type(self) -> Type:
        return self.value.type

    @property
    def like(self) -> Sym:
        """A value of this shape. For a static one it is a constant, so nothing need be saved."""
        if not self.type.is_static:
            return self
        return Sym(self.emitter, self.emitter.zero(self.type.tensor))

    def zeros(self) -> Sym:
        return self.like if self.type.is_static else emit("zeros_like", self)

    def constant(self, number: float, dtype: str | None = None) -> Sym:
        return Sym(self.emitter, self.emitter.number(number, dtype or self.type.dtype))

    __add__, __radd__ = _operator("add"), _operator("add", reflected=True)
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", reflected=True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", reflected=True)
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", reflected=True)
    __pow__, __rpow__ = _operator("pow"), _operator("pow", reflected=True)
    __matmul__ = _operator("matmul")
    __lt__, __gt__ = _operator("less"), _operator("greater")
    __and__ = _operator("logical_and")

    def __neg__(self) -> Sym:
        return emit("negative", self)


SymOrNumber: TypeAlias = Sym | float


def emit_all(name: str, *operands: SymOrNumber, **attrs: Any) -> list[Sym]:
    """Emit an op. A number takes the dtype of the last operand that is not one."""
    out = next(operand.emitter for operand in reversed(operands) if isinstance(operand, Sym))
    values = out.as_values(*(x.value if isinstance(x, Sym) else x for x in operands))
    return [Sym(out, result) for result in out.infer(name, *values, **attrs)]


def emit(name: str, *operands: SymOrNumber, **attrs: Any) -> Sym:
    [result] = emit_all(name, *operands, **attrs)
    return result


def substituted(block: Block, mapping: Mapping[Value, Value]) -> Block:
    """The block with each use of a key of `mapping` replaced, in its regions too."""

    def values(old: Sequence[Value]) -> tuple[Value, ...]:
        return tuple(mapping.get(value, value) for value in old)

    def op(old: Op) -> Op:
        if not old.regions and mapping.keys().isdisjoint(old.operands):
            return old
        regions = tuple(substituted(region, mapping) for region in old.regions)
        return replace(old, operands=values(old.operands), regions=regions)

    return Block(block.args, tuple(map(op, block.ops)), values(block.results))


def cloned(block: Block) -> Block:
    """A copy of the block with new values, and with new stack types, since each has one push."""
    values: dict[Value, Value] = {}
    stacks: dict[Type, Type] = {}

    def new_type(type: Type) -> Type:
        if isinstance(type, StackType) and type not in stacks:
            stacks[type] = StackType(slots=tuple(map(new_type, type.slots)))
        return stacks.get(type, type)

    def defined(old: Sequence[Value]) -> tuple[Value, ...]:
        values.update((value, replace(value, type=new_type(value.type))) for value in old)
        return used(old)

    def used(old: Sequence[Value]) -> tuple[Value, ...]:
        return tuple(values.get(value, value) for value in old)

    def op(old: Op) -> Op:
        operands, regions = used(old.operands), tuple(map(region, old.regions))
        return replace(old, operands=operands, regions=regions, results=defined(old.results))

    def region(old: Block) -> Block:
        return Block(defined(old.args), tuple(map(op, old.ops)), used(old.results))

    return region(block)


def rewritten(block: Block, rewrite: Callable[[Op], Iterable[Op]]) -> Block:
    """The block with each op, innermost first, replaced by the ops that `rewrite` gives for it."""

    def ops(op: Op) -> Iterable[Op]:
        if op.regions:
            op = replace(op, regions=tuple(rewritten(region, rewrite) for region in op.regions))
        return rewrite(op)

    return Block(block.args, tuple(new for op in block.ops for new in ops(op)), block.results)
